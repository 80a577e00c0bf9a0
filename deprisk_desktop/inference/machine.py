"""What this computer offers the engine."""

import os
from collections.abc import Callable

import psutil

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference.worker import map_in_child


def cores() -> int:
    """Physical cores that this process may use: a core's second thread adds little to matrix products."""
    physical = psutil.cpu_count(logical=False) or 1
    return min(physical, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else physical


def engine_build(job: Job) -> str:
    """The engine's version and the processor features that it uses."""
    ((_, (build,)),) = map_in_child(_engine_describer, [(None, [None])], job)
    return build


def _engine_describer() -> Callable[[object], str]:
    """For the child process, where a build that does not suit the processor can do no harm."""
    from deprisk_desktop.inference.encoder import describe_build

    return lambda _: describe_build()
