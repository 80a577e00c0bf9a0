"""Does the score of a person's posts follow their questionnaire? Each assessment is set beside the days before it."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from deprisk_desktop.analysis.correlation import Correlation, pearson
from deprisk_desktop.analysis.evaluation import auroc
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.participants import WINDOW_DAYS, PersonRule, instrument_facts
from deprisk_desktop.domain.results import DAY_SECONDS, Results

RESAMPLES = 2000


@dataclass(frozen=True)
class Windows:
    """Arrays with a row for each assessment."""

    person: np.ndarray
    time: np.ndarray
    instrument: np.ndarray
    score: np.ndarray
    posts: list[np.ndarray]  # the rated ones in its window
    severity: np.ndarray  # NaN with too few of them


@dataclass(frozen=True)
class Validity:
    instrument: str
    days: int
    cutoff: float | None
    rule: PersonRule
    windows: Windows
    unmatched: int  # assessments of participants who have no post at all
    between: Correlation
    within: Correlation
    auroc: tuple[float, float, float]  # with its interval
    positives: int


def instruments(results: Results) -> list[str]:
    return sorted({each.instrument for each in chain.from_iterable(results.names.assessments.values())})


def windows(results: Results, rule: PersonRule, days: int = WINDOW_DAYS, instrument: str | None = None) -> Windows:
    """A window ends at the assessment or, if that has only a date, at the end of its day."""
    if days < 1:
        raise DepRiskError("A window is at least one day long.")
    assessed = results.names.assessments
    listed = [(p, *a) for p in sorted(assessed) if p for a in assessed[p] if instrument in (None, a.instrument)]
    person, time, names, score = (
        np.array([row[n] for row in listed], kind) for n, kind in enumerate((int, int, object, float))
    )
    rated = results.take(results.rated & ~np.isnan(results.time) & np.isin(results.person, person))
    order = np.argsort(keys := rated.person.astype(np.int64) * 2**33 + rated.time.astype(np.int64), kind="stable")
    ends = person * 2**33 + np.where(time % DAY_SECONDS, time + 1, time + DAY_SECONDS)
    starts = person * 2**33 + (time - days * DAY_SECONDS).clip(0)
    rows = [order[start:end] for start, end in zip(*np.searchsorted(keys[order], [starts, ends]), strict=True)]
    owner, values = (
        np.repeat(np.arange(len(rows)), list(map(len, rows))),
        rated.score[np.concatenate([order[:0], *rows])],
    )
    severity = rule.scores(values, owner, len(rows), results.measure.positive)
    return Windows(person, time, names, score, [rated.post[each] for each in rows], severity)


def validity(
    results: Results,
    rule: PersonRule,
    instrument: str | None = None,
    days: int = WINDOW_DAYS,
    cutoff: float | None = None,
) -> Validity:
    """Between people, their means are correlated. Within people, it is the repeated-measures correlation."""
    if not (known := instruments(results)):
        raise DepRiskError("This project has no questionnaire scores. Import a table of them first (`deprisk scores`).")
    if not results.measure.ordered:
        raise DepRiskError(
            f'"{results.measure.title}" has options in no order, so it cannot follow a score. Choose another.'
        )
    if not (name := next((each for each in known if (instrument or each).casefold() == each.casefold()), None)):
        raise DepRiskError(f'There are no scores of "{instrument}". Choose from: {", ".join(known)}.')
    cutoff = facts[1] if cutoff is None and (facts := instrument_facts(name)) else cutoff
    found = windows(results, rule, days, name)
    usable = ~np.isnan(found.severity)
    x, y = found.severity[usable], found.score[usable]
    _, person, counts = np.unique(found.person[usable], return_inverse=True, return_counts=True)
    mean_x, mean_y = (np.bincount(person, each, len(counts)) / counts for each in (x, y))
    repeated = counts[person] > 1
    within = pearson((x - mean_x[person])[repeated], (y - mean_y[person])[repeated], lost=int((counts > 1).sum()) - 1)
    positive = y >= (np.inf if cutoff is None else cutoff)
    unmatched = sum(each.instrument == name for each in results.names.assessments.get(0, ()))
    area = _auroc(positive, -x if results.measure.positive else x, person)
    return Validity(
        name, days, cutoff, rule, found, unmatched, pearson(mean_x, mean_y), within, area, int(positive.sum())
    )


def _auroc(positive: np.ndarray, scores: np.ndarray, person: np.ndarray) -> tuple[float, float, float]:
    """With a seeded bootstrap over people, which needs two on each side of the cut-off."""
    if (value := auroc(positive, scores)) is None:
        return np.nan, np.nan, np.nan
    if min(len(np.unique(person[side])) for side in (positive, ~positive)) < 2:
        return value, np.nan, np.nan
    people, rng = person.max() + 1, np.random.default_rng(0)
    weights = (np.bincount(rng.integers(people, size=people), minlength=people)[person] for _ in range(RESAMPLES))
    draws = [area for each in weights if (area := auroc(positive, scores, each)) is not None]
    lowest, highest = np.percentile(draws, [2.5, 97.5])
    return value, float(lowest), float(highest)
