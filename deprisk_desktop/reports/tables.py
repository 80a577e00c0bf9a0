"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from deprisk_desktop.domain.posts import iso_day, iso_time, post_name
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.reports.files import replacing

_FORMULA = re.compile(r"(?!-\d+\Z)\s*[=+@-]|[\t\r]")


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run gains a leading apostrophe."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
        )


def ratings_header(scheme: Scheme, with_text: bool) -> list[str]:
    about = ["id", "author", "community", "date", *(["text"] if with_text else [])]
    return [*about, *scheme.names, "severity", "band", *(f"p_{name}" for name in scheme.names), "not_rated"]


def ratings_rows(
    results: Results, texts: list[str] | None, source_ids: list[tuple[str | None, str | None]] | None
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
    bands = [*(band.name for band in results.scheme.bands), None]
    ratings = [
        *(_numbers(column, int) for column in (*results.answers.T, results.severity)),
        [bands[number] for number in results.band.tolist()],
        *(_numbers(column.astype(float).round(4), float) for column in results.probabilities.T),
        results.not_rated.tolist(),
    ]
    return map(list, zip(*about, *ratings, strict=True))


def _numbers(column: np.ndarray, kind: type) -> list[object]:
    cells = np.nan_to_num(column).astype(kind).astype(object)
    cells[np.isnan(column)] = None
    return cells.tolist()
