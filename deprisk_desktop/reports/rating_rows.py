"""A run's ratings as rows: one for each post, person, person's week or assessment."""

from collections.abc import Iterator, Sequence

import numpy as np

from deprisk_desktop.analysis.periods import periods_of
from deprisk_desktop.analysis.units import Units
from deprisk_desktop.analysis.validity import windows
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.participants import PersonRule
from deprisk_desktop.domain.posts import iso_day, iso_time, post_name
from deprisk_desktop.domain.ratings import UNFIT_MARK
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Kind, Question, slug
from deprisk_desktop.reports.tables import DAY, DECIMAL, TEXT, TIME, WHOLE, Column

AUTHOR = Column("author", TEXT, "The author's pseudonym or study id, or the source's id if that was asked for.")

type Cells = list[tuple[Column, Sequence[object]]]


def post_cells(
    results: Results,
    texts: list[str] | None = None,
    source_ids: list[tuple[str | None, str | None]] | None = None,
    trials: np.ndarray | None = None,
) -> Cells:
    """Pseudonyms and days, unless `source_ids` is given."""
    posts, authors = [post_name(post) for post in results.post.tolist()], _authors(results, results.person)
    if source_ids is not None:
        posts = [source or own for (source, _), own in zip(source_ids, posts, strict=True)]
        authors = [author for _, author in source_ids]
    scheme, (kind, say) = results.scheme, (DAY, iso_day) if source_ids is None else (TIME, iso_time)
    cells: Cells = [
        (Column("id", TEXT, "The post's id in the project, or the source's if that was asked for."), posts),
        (AUTHOR, authors),
        (
            Column("community", TEXT, "Where it was posted."),
            list(map(results.names.communities.get, results.community.tolist())),
        ),
        (Column("date", kind, "When it was posted, in UTC."), [say(time) or None for time in results.time.tolist()]),
        *([] if texts is None else [(Column("text", TEXT, "The post."), texts)]),
        *map(_answers, scheme.questions, results.answers.T, strict=True),
    ]
    if scheme.weighted:
        weights = " + ".join(f"{q.weight} {q.name}" for q in scheme.questions if q.weight)
        cells.append(
            (Column("severity", WHOLE, f"{weights}."), _numbers(severity := scheme.severity(results.answers), int))
        )
    if scheme.bands:
        bands = np.where(
            np.isnan(severity), -1, np.searchsorted([band.start for band in scheme.bands], severity, "right") - 1
        )
        values = "; ".join(f"{band.name} from {band.start}" for band in scheme.bands)
        cells.append(
            (Column("band", TEXT, "The severity's band.", values), _named(bands, [band.name for band in scheme.bands]))
        )
    for name, column in zip(mind.CHANGES, results.changes.T, strict=False):
        cells.append(
            (
                Column(name, WHOLE, "Whether the post is a moment of this kind of change.", "1; 0"),
                _numbers(np.sign(np.abs(column)), int),
            )
        )
        direction = Column(f"{name}_direction", TEXT, "Its direction.", "; ".join(mind.DIRECTIONS.values()))
        cells.append((direction, list(map(mind.DIRECTIONS.get, column.tolist()))))
    for label, column in zip(scheme.labels, results.probabilities.T, strict=True):
        cells.append(
            (
                Column(f"p_{label.name}", DECIMAL, f"The rater's probability of: {label.title}.", "0 to 1"),
                _numbers(column, float),
            )
        )
    for question, each in zip(scheme.questions, () if trials is None else trials.T, strict=False):
        for number, (column, answers) in enumerate((_answers(question, trial) for trial in each), 1):
            cells.append(
                (
                    column._replace(name=f"{question.name}_trial_{number}", meaning=f"The answer in trial {number}."),
                    answers,
                )
            )
    cause = Column("not_rated", TEXT, "Why the post has no rating. Its answers are then blank, and never 0.")
    return [*cells, (cause, [each or None for each in results.not_rated]), *_warning(results, len(results))]


def person_cells(results: Results, rule: PersonRule, weekly: bool) -> tuple[np.ndarray, Cells]:
    """With the person of each row. One with too few rated posts has a row too, with blanks."""
    starts, week = periods_of(results.time, "week") if weekly else (np.zeros(2), np.zeros(len(results), int))
    rows, width = np.flatnonzero((results.person > 0) & (week >= 0)), len(starts)
    keys, owner = np.unique(results.person[rows].astype(np.int64) * width + week[rows], return_inverse=True)
    (person, weeks), group = np.divmod(keys, width), np.full(len(results), -1)
    group[rows] = owner
    units, measure = Units(results, group, len(keys), rule), results.measure

    def by_row(values: np.ndarray) -> np.ndarray:
        (filled := np.full(len(keys), np.nan))[units.group] = values
        return filled

    cells: Cells = [(AUTHOR, _authors(results, person))]
    if weekly:
        cells.append(
            (Column("week", DAY, "The Monday on which the week starts, in UTC."), starts[weeks].astype(str).tolist())
        )
    for name, pick in () if weekly else (("first", np.fmin), ("last", np.fmax)):
        pick.at(times := np.full(len(keys), np.nan), owner, results.time[rows])
        cells.append(
            (Column(f"{name}_date", DAY, f"Of their {name} dated post."), [iso_day(t) or None for t in times.tolist()])
        )
    for name, counted in (("posts", None), ("rated_posts", results.rated[rows])):
        cells.append(
            (
                Column(name, WHOLE, f"Their number of {name.replace('_', ' ')}."),
                _numbers(np.bincount(owner, counted), int),
            )
        )
    if measure.ordered:
        cells.append(
            (Column(slug(measure.title), DECIMAL, f"{measure.title}: {rule}."), _numbers(by_row(units.score), float))
        )
    if measure.named_ranges:
        bands = _named(measure.band_numbers(by_row(units.whole_score)), [band.name for band in measure.bands])
        cells.append((Column("band", TEXT, "The band of that score, rounded."), bands))
    for number, label in enumerate(results.scheme.labels):
        column = Column(
            f"share_{label.name}", DECIMAL, f"The share of their rated posts with: {label.title}.", "0 to 1"
        )
        cells.append((column, _numbers(by_row(units.with_label(number)), float)))
    return person, cells + _warning(results, len(keys))


def assessment_cells(results: Results, rule: PersonRule, days: int) -> tuple[np.ndarray, Cells]:
    found, measure = windows(results, rule, days), results.measure
    cells: Cells = [
        (AUTHOR, _authors(results, found.person)),
        (Column("date", DAY, "Of the assessment."), list(map(iso_day, found.time.tolist()))),
        (Column("instrument", TEXT, "The questionnaire."), found.instrument.tolist()),
        (Column("questionnaire_score", DECIMAL, "As it was imported."), found.score.tolist()),
        (Column("rated_posts", WHOLE, f"Theirs on that day and the {days} before it."), list(map(len, found.posts))),
        (
            Column(slug(measure.title), DECIMAL, f"{measure.title} in that window: {rule}."),
            _numbers(found.severity, float),
        ),
    ]
    return found.person, cells + _warning(results, len(found.person))


def rows_of(cells: Cells) -> Iterator[Sequence[object]]:
    return zip(*(values for _, values in cells), strict=True)


def _authors(results: Results, person: np.ndarray) -> list[str | None]:
    return list(map(results.names.people.get, person.tolist()))


def _warning(results: Results, rows: int) -> Cells:
    column = Column("warning", TEXT, "The model could not tell the built-in probes apart. Do not report these figures.")
    return [(column, [UNFIT_MARK] * rows)] if results.run and results.run.unfit else []


def _answers(question: Question, column: np.ndarray) -> tuple[Column, list[object]]:
    meaning = question.definition or question.title
    if not question.options:
        values = "1 yes; 0 no" if question.kind == Kind.YES_NO else f"{question.minimum} to {question.maximum}"
        return Column(question.name, WHOLE, meaning, values), _numbers(column, int)
    options = question.options[question.optional :]
    values = "; ".join(
        [*(f"{option.code or ''} {option.name}".strip() for option in options), *["blank for none"] * question.optional]
    )
    names = [None] * question.optional + [option.code or option.name for option in options]
    kind = WHOLE if all(option.code for option in options) else TEXT
    return Column(question.name, kind, meaning, values), _named(np.nan_to_num(column, nan=-1).astype(int), names)


def _named(numbers: np.ndarray, names: Sequence[object]) -> list[object]:
    """-1 is missing."""
    return np.array([*names, None], object)[numbers].tolist()


def _numbers(column: np.ndarray, kind: type) -> list[object]:
    cells = np.nan_to_num(column).astype(float).round(4).astype(kind).astype(object)
    cells[np.isnan(column)] = None
    return cells.tolist()
