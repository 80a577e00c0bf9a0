"""Find schemes and runs by what the user calls them."""

import functools
import tomllib
from collections.abc import Collection
from itertools import count

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.locations import shipped
from deprisk_desktop.store import runs as stored
from deprisk_desktop.store.project import Project

DEFAULT_SCHEME = "emotions"


@functools.cache
def shipped_schemes() -> dict[str, Scheme]:
    files = sorted(shipped("resources", "schemes").glob("*.toml"))
    return {file.stem: Scheme.from_dict(tomllib.loads(file.read_text("utf-8"))) for file in files}


def find_scheme(name: str = DEFAULT_SCHEME) -> Scheme:
    if name not in shipped_schemes():
        raise DepRiskError(f'There is no scheme "{name}". Choose from: {", ".join(shipped_schemes())}.')
    return shipped_schemes()[name]


def list_runs(project: Project) -> list[Run]:
    with project.reading() as db:
        return stored.all_runs(db)


def default_run(runs: list[Run]) -> Run | None:
    """The latest by a model; failing that, the latest."""
    return max(runs, key=lambda run: (run.by_model, run.id), default=None)


def find_run(project: Project, name: str | None = None) -> Run:
    runs = list_runs(project)
    if run := default_run([run for run in runs if name in (None, run.name)]):
        return run
    if not runs:
        raise DepRiskError(f"{project.path.name} has no ratings yet. Label its posts first (`deprisk label`).")
    raise DepRiskError(f'There is no run "{name}". This project has: {", ".join(run.name for run in runs)}.')


def unused_name(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in taken)
