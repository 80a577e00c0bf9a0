"""What this computer offers the engine. A child asks llama.cpp, so that a build that does not suit does no harm."""

import functools
import os
from pathlib import Path

import psutil

from deprisk_desktop.domain.hardware import Hardware
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference.worker import call_in_child


def cores() -> int:
    """Physical cores that this process may use: a core's second thread adds little to matrix products."""
    physical = psutil.cpu_count(logical=False) or 1
    return min(physical, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else physical


def hardware(job: Job) -> Hardware:
    return call_in_child(_hardware, job)


def architecture_of(gguf: Path, job: Job) -> str:
    """Raises an error with the cause if the file is not a language model that the engine can talk to."""
    return call_in_child(functools.partial(_architecture, gguf), job)


def _hardware() -> Hardware:
    from deprisk_desktop.inference.engine import find_hardware

    return find_hardware()


def _architecture(gguf: Path) -> str:
    from deprisk_desktop.inference.chat import Chat

    chat = Chat(gguf)
    chat.around([""])
    return chat.architecture
