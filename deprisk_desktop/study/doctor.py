"""Check that this computer can do the work, by doing a little of it. Nothing is downloaded."""

import platform
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

from deprisk_desktop import __version__
from deprisk_desktop.domain.errors import DepRiskError, explain
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference.machine import cores, hardware
from deprisk_desktop.inference.worker import map_in_child
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.locations import home
from deprisk_desktop.study import encoding, projects, settings, shelf
from deprisk_desktop.study.schemes import find_scheme

PROBES = {"I feel so sad and alone, and I cry every night.": True, "The bus was on time, so we had tea.": False}


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str


def examine() -> list[Finding]:
    checks: dict[str, Callable[[], str]] = {
        "DepRisk": lambda: (
            f"{__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
        ),
        "Computer": lambda: f"{cores()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB of memory",
        "Data folder": _data_folder,
        "Encryption": _encryption,
        "Keyring": lambda: (
            "can remember keys" if projects.can_remember() else "none; projects ask for their passphrase"
        ),
        "Network": lambda: "off" if settings.offline.is_on() else "only for a model that you ask to download",
        "Engine": lambda: hardware(Job()).build,
        "Starter model": _starter_model,
        "Language models": _language_models,
    }
    findings = []
    for subject, check in checks.items():
        try:
            findings.append(Finding(subject, True, check()))
        except Exception as error:
            findings.append(Finding(subject, False, explain(error)))
    return findings


def _data_folder() -> str:
    home().mkdir(parents=True, exist_ok=True)
    return f"{home()} ({shutil.disk_usage(home()).free / 2**30:.1f} GB free)"


def _encryption() -> str:
    marker = "a marker that must not be readable"
    with tempfile.TemporaryDirectory() as folder:
        with projects.create_project(Path(folder, "check.deprisk"), "check") as project:
            project.set_setting("marker", marker)
        if any(marker.encode() in file.read_bytes() for file in Path(folder).iterdir()):
            raise DepRiskError("A test project was readable without its key. Reinstall DepRisk before using it.")
    return "SQLCipher, AES-256; a test project is unreadable without its key"


def _language_models() -> str:
    listed = shelf.shelf()
    here = [model for model in listed.models if model.installed and model.kind == shelf.LANGUAGE_MODEL]
    speeds = "; ".join(f"{model.name}, {model.speed_here or 'not timed yet'}" for model in here)
    return f"{listed.advice()} Installed: {speeds or 'none'}."


def _starter_model() -> str:
    entry = starter()
    if missing := encoding.download_needed():
        return f"not here yet; the first labelling downloads it ({missing / 1e6:.0f} MB)"
    started = time.monotonic()
    weight_type = encoding.weight_type_here(Job())
    rater = encoding.rater_maker(find_scheme(), weight_type, None, Job())
    ((_, replies),) = map_in_child(rater, [(None, list(PROBES))], Job())
    if [bool(rating.answers.any()) for rating, _ in replies] != list(PROBES.values()):
        raise DepRiskError("It gave wrong answers on two test posts. Reinstall llama-cpp-python on this computer.")
    seconds = time.monotonic() - started
    return f"{entry.identity} in {weight_type}; loaded and rated two test posts rightly in {seconds:.1f} s"
