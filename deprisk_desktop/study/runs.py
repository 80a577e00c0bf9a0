"""Find runs by what the user calls them."""

from collections.abc import Collection
from itertools import count

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.store import runs as stored
from deprisk_desktop.store.project import Project

ASIDE = "aside"  # in the recipe of a run that nobody has asked for in its own right


def list_runs(project: Project) -> list[Run]:
    with project.reading() as db:
        return stored.all_runs(db)


def default_run(runs: list[Run], comparable_with: Run | None = None) -> Run | None:
    """The latest by a model over the whole project, but one that was asked for before one that a summary needed."""

    def merit(run: Run) -> tuple[int, ...]:
        comparable = comparable_with is None or run.scheme.asks_the_same_as(comparable_with.scheme)
        return run != comparable_with, comparable, run.by_model, run.whole, ASIDE not in run.recipe, run.id

    return max(runs, key=merit, default=None)


def companion_of(runs: list[Run], shown: Run | None) -> Run | None:
    """What a person's page sets beside the run: self-states or, beside those, a severity."""
    of_mind = bool(shown and shown.scheme.is_mind)
    return default_run([run for run in runs if (run.scheme.weighted if of_mind else run.scheme.is_mind)])


def by_people_alone(run: Run, runs: list[Run]) -> bool:
    return not run.by_model and not any(each.by_model and each.id in run.members for each in runs)


def golds_first(runs: list[Run]) -> list[Run]:
    """As standards to score against: people's consensus, labels that came with the posts, a coder's, and the rest."""
    return sorted(runs, key=lambda run: (not by_people_alone(run, runs), not run.members, run.name != "gold"))


def find_run(project: Project, name: str | None = None, comparable_with: Run | None = None) -> Run:
    runs = list_runs(project)
    if run := default_run([run for run in runs if name in (None, run.name)], comparable_with):
        return run
    if not runs:
        raise DepRiskError(f"{project.path.name} has no ratings yet. Label its posts first (`deprisk label`).")
    raise DepRiskError(f'There is no run "{name}". This project has: {", ".join(run.name for run in runs)}.')


def unused_name(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in taken)
