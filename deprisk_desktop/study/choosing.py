"""Choose posts: those that a run is of, and those that a prompt shows as examples."""

from datetime import date
from typing import Any

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.orders import MOST_EXAMPLES, Scope
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Names, Results, Selection
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.sentences import split_sentences
from deprisk_desktop.raters.reading import nothing_to_read
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import samples as stored_samples
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.sampling import find_sample

EXAMPLE_CANDIDATES = 1000
LONGEST_EXAMPLE = 1200  # characters, unless there are too few of those


def scope_of(selection: Selection, names: Names) -> Scope:
    first, last = (day.isoformat() if day else None for day in (selection.first_day, selection.last_day))
    dataset, community = names.datasets.get(selection.dataset or 0), names.communities.get(selection.community or 0)
    return Scope(dataset, community, first, last, where=selection.where and "=".join(selection.where))


def draw(db: Any, scope: Scope) -> np.ndarray:
    """The posts that pass its filter or, if it has one, a simple random sample of them, in import order."""
    names = stored_posts.names(db, columns := stored_posts.columns(db))
    posts = columns["post"][selection_of(scope, names).admits(columns, names)]
    if scope.drawn:
        posts = np.intersect1d(posts, stored_samples.posts_of(db, find_sample(db, scope.drawn)))
    if not len(posts):
        raise DepRiskError("No post passes that filter. Widen it; a limit on the dates leaves out undated posts.")
    return np.sort(np.random.default_rng(scope.seed).permutation(posts)[: scope.sample]) if scope.sample else posts


def selected(db: Any, run: Run, columns: Any, names: Names) -> np.ndarray:
    """Whether each of these posts is one that the run is of."""
    scope = Scope(**run.recipe.get("selection", {}))
    if scope.sample or scope.drawn:
        return np.isin(columns["post"], stored_runs.sample_of(db, run))
    try:
        return selection_of(scope, names).admits(columns, names)
    except DepRiskError:  # what it was filtered by has since been taken out
        return np.zeros(len(columns["post"]), bool)


def examples(project: Project, gold: Results, scheme: Scheme, count: int, seed: int) -> list[dict[str, Any]]:
    """From a seeded draw, one by one the post whose answers have been shown least."""
    assert gold.run
    if not scheme.asks_the_same_as(gold.scheme):
        raise DepRiskError(f'"{gold.run.name}" answers other questions. Take examples from a run of {scheme.name}.')
    if not 1 <= count <= MOST_EXAMPLES:
        raise DepRiskError(f"A prompt takes from 1 to {MOST_EXAMPLES} examples.")
    complete = np.flatnonzero(~np.isnan(gold.answers).any(axis=1))
    drawn = gold.take(np.random.default_rng(seed).permutation(complete)[:EXAMPLE_CANDIDATES])
    with project.reading() as db:
        texts = stored_posts.texts(db, drawn.post.tolist(), characters=10 * LONGEST_EXAMPLE)
    lengths = np.array([np.inf if nothing_to_read(text, split_sentences(text)) else len(text) for text in texts])
    if np.isfinite(lengths).sum() < count:
        raise DepRiskError(f'"{gold.run.name}" has fewer than {count} rated posts with words. Ask for fewer examples.')
    drawn = drawn.take(lengths <= max(LONGEST_EXAMPLE, np.sort(lengths)[count - 1]))
    shown, chosen = np.zeros(drawn.answers.shape), list[int]()
    for _ in range(count):
        novelty: np.ndarray = np.sum(0.5**shown, axis=1)
        novelty[chosen] = -1
        chosen.append(int(novelty.argmax()))
        shown += drawn.answers == drawn.answers[chosen[-1]]
    return [{"post": int(drawn.post[row]), "answers": drawn.answers[row].astype(int).tolist()} for row in chosen]


def filtered(results: Results, scope: Scope) -> Results:
    return results.select(selection_of(scope, results.names))


def selection_of(scope: Scope, names: Names) -> Selection:
    first, last = (date.fromisoformat(day) if day else None for day in (scope.first_day, scope.last_day))
    dataset, community = _number(scope.dataset, names.datasets), _number(scope.community, names.communities)
    if not scope.where:
        return Selection(dataset, community, first, last)
    name, _, value = map(str.strip, scope.where.partition("="))
    columns = dict(enumerate(names.fields))
    values = dict(enumerate(names.fields[column := columns[_number(name, columns) or 0]].values))
    return Selection(dataset, community, first, last, where=(column, values[_number(value, values) or 0]))


def _number(name: str | None, names: dict[int, str]) -> int | None:
    if name is None:
        return None
    if not (alike := [number for number, each in names.items() if each.casefold() == name.casefold()]):
        some = ", ".join(list(names.values())[:20]) + (", …" if len(names) > 20 else "")
        raise DepRiskError(f'This project has no "{name}". Choose from: {some or "(there are none)"}.')
    return max(alike, key=lambda number: names[number] == name)
