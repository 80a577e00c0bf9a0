"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.posts import iso_day, iso_time, post_name
from deprisk_desktop.domain.ratings import UNFIT_MARK, Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Question
from deprisk_desktop.reports.files import replacing

_FORMULA = re.compile(r"(?!-\d+\Z)\s*[=+@-]|[\t\r]")


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run gains a leading apostrophe."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
        )


def ratings_header(run: Run, with_text: bool, with_trials: bool = True) -> list[str]:
    about = ["id", "author", "community", "date", *(["text"] if with_text else [])]
    scheme = run.scheme
    index = ["severity"] * scheme.weighted + ["band"] * bool(scheme.bands)
    index += [name + ending for name in mind.CHANGES for ending in ("", "_direction")] * scheme.is_mind
    chances = [f"p_{label.name}" for label in scheme.labels]
    trials = [
        f"{name}_trial_{n + 1}" for name in scheme.names for n in range(run.trials) if run.trials > 1
    ] * with_trials
    return [*about, *scheme.names, *index, *chances, *trials, "not_rated", *["warning"] * run.unfit]


def ratings_rows(
    results: Results,
    texts: list[str] | None,
    source_ids: list[tuple[str | None, str | None]] | None,
    trials: np.ndarray | None,
) -> Iterator[list[object]]:
    """Pseudonyms and days, unless `source_ids` is given. What is missing is blank."""
    posts = [post_name(post) for post in results.post.tolist()]
    authors = [results.names.people.get(person) for person in results.person.tolist()]
    if source_ids is not None:
        posts = [source or own for (source, _), own in zip(source_ids, posts, strict=True)]
        authors = [author for _, author in source_ids]
    about = [
        posts,
        authors,
        [results.names.communities.get(community) for community in results.community.tolist()],
        list(map(iso_day if source_ids is None else iso_time, results.time.tolist())),
        *([] if texts is None else [texts]),
    ]
    scheme = results.scheme
    ratings = list(map(_answers, scheme.questions, results.answers.T, strict=True))
    if scheme.weighted:  # then the severity is the default measure
        ratings.append(_numbers(results.score, int))
    if scheme.bands:
        ratings.append(_named(results.band, [band.name for band in scheme.bands]))
    for column in results.changes.T:
        ratings += [_numbers(np.sign(np.abs(column)), int), list(map(mind.DIRECTIONS.get, column.tolist()))]
    ratings += [_numbers(column.astype(float).round(4), float) for column in results.probabilities.T]
    if trials is not None:
        ratings += [_answers(q, trial) for q, each in zip(scheme.questions, trials.T, strict=True) for trial in each]
    ratings.append(list(results.not_rated))
    if results.run and results.run.unfit:
        ratings.append([UNFIT_MARK] * len(results))
    return map(list, zip(*about, *ratings, strict=True))


def _answers(question: Question, column: np.ndarray) -> list[object]:
    if not question.options:
        return _numbers(column, int)
    names = [None] * question.optional + [
        option.code or option.name for option in question.options[question.optional :]
    ]
    return _named(np.nan_to_num(column, nan=-1).astype(int), names)


def _named(numbers: np.ndarray, names: Sequence[object]) -> list[object]:
    """-1 is missing."""
    return np.array([*names, None], object)[numbers].tolist()


def _numbers(column: np.ndarray, kind: type) -> list[object]:
    cells = np.nan_to_num(column).astype(kind).astype(object)
    cells[np.isnan(column)] = None
    return cells.tolist()
