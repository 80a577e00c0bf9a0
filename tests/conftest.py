"""Tests use real parts: encrypted files, real small models, widgets, a loopback hub. Models are downloaded once."""

import csv
import hashlib
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import huggingface_hub.constants  # noqa: F401 (it keeps the endpoint that it first sees, which must not be a test's)
import psutil
import pytest
import tiny_models
from hypothesis import settings
from PySide6.QtWidgets import QMessageBox
from window_user import User

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.gui.app import style
from deprisk_desktop.gui.main_window import MainWindow
from deprisk_desktop.library import language_files, starter_files
from deprisk_desktop.library.catalogue import encoders, language_models, starter
from deprisk_desktop.locations import shipped
from deprisk_desktop.study import encoding, importing, library, projects

PASSPHRASE = "four unrelated test words"
DEMO = shipped("resources", "demo", "posts.csv").read_text("utf-8")
SHORT_DEMO = "\n".join(DEMO.splitlines()[:151])
MIXED = Path(__file__).parent / "data" / "mixed.toml"
TIMELINES = MIXED.with_name("mind_timelines.csv").read_text("utf-8")
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=/nonexistent"  # keep away from the developer's own keyring
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def starter_folder():
    library.download_starter(Job())
    return starter_files.checkpoint_folder(starter()).parent


@pytest.fixture(scope="session")
def smollm2():
    installed = language_files.install(language_models()["smollm2-135m"], Job(), encoding.weight_type_here(Job()))
    return replace(installed, elsewhere=str(installed.path))  # so that it is found from each test's own home


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_models.write_model(tmp_path_factory.mktemp("gguf") / "tiny.gguf")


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
    for entry in encoders():
        for file in starter_folder.glob(f"{entry.identity}-*"):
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
            assert ok in (None, process.returncode == 0), process.err
            assert "Traceback" not in process.err
        return process

    return cli


@pytest.fixture
def hub(starter_folder, monkeypatch):
    """A loopback hub. It serves `files` by name, and the starter's real checkpoint."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.headers)
            server.methods.append(self.command)
            name = self.path.rpartition("/")[2]
            whole = server.files.get(name) or (starter_folder / "starter" / name).read_bytes()
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
            content = b"" if server.status else server.tamper(whole)[start:]
            self.send_response(server.status or (206 if start else 200))
            self.send_header("Content-Length", str(server.claimed_size or len(content)))
            self.send_header("ETag", f'"{hashlib.sha256(whole).hexdigest()}"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("X-Error-Code", server.error_code)
            self.end_headers()
            self.wfile.write(content * (self.command == "GET"))

        do_HEAD = do_GET  # noqa: N815

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.seen, server.methods, server.tamper, server.handle_error = (
            {},
            [],
            [],
            bytes,
            lambda *_: None,
        )
        server.status, server.error_code, server.claimed_size = None, "", 0
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_TOKEN", "hf_private")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def user(qapp, qtbot, request):
    if "project" in request.fixturenames:
        request.getfixturevalue("project")  # so that it is closed after the window that reads it
    style(qapp)
    window = MainWindow()
    window.resize(1366, 700)
    window.show()
    yield User(window, qtbot)
    unexpected = [box.text() for box in window.findChildren(QMessageBox) if box.isVisible()]
    window.close()
    window.deleteLater()
    qtbot.wait(1)
    assert not unexpected


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
