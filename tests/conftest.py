"""Tests use real parts: encrypted files, the starter model, widgets. The model is downloaded once."""

import csv
import os
import shutil
import subprocess
import sys
import threading

import psutil
import pytest
from hypothesis import settings

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library import installed
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.study import importing, models, projects

PASSPHRASE = "four unrelated test words"
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=/nonexistent"  # keep away from the developer's own keyring
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def starter_folder():
    return installed.install(starter(), models.weight_type_here(starter(), Job()), Job()).parent


@pytest.fixture(autouse=True)
def home(starter_folder, tmp_path_factory, monkeypatch):
    """A home of its own for each test, with no model in it. It also checks that nothing is left running."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DEPRISK_HOME", str(folder))
    monkeypatch.delenv("DEPRISK_PASSPHRASE", raising=False)
    yield folder
    assert not psutil.Process().children()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("ThreadPool")]
    shutil.rmtree(folder)


@pytest.fixture
def model(home, starter_folder):
    (home / "models").mkdir()
    for file in starter_folder.glob(f"{starter().identity}-*"):
        shutil.copy2(file, home / "models")


@pytest.fixture
def project(tmp_path):
    with projects.create_project(tmp_path / "study.deprisk", PASSPHRASE) as opened:
        yield opened


@pytest.fixture
def add(project, tmp_path):
    """Import text or bytes as a file of the given name."""

    def add(content, name="posts.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return importing.import_file(project, path, importing.ImportOptions(**options))

    return add


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a process of its own."""

    def cli(*arguments, ok=True, wait=True, env=None, **popen):
        process = subprocess.Popen(
            [sys.executable, "-m", "deprisk_desktop", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"DEPRISK_PASSPHRASE": PASSPHRASE, "PYTHONUTF8": "1"} | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **popen,
        )
        if wait:
            process.out, process.err = process.communicate(timeout=120)
            assert (process.returncode == 0) == ok, process.err
            assert "Traceback" not in process.err
        return process

    return cli


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
