"""A study in a few numbers. Every share is of the rated posts: a post with no rating is not a zero."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.analysis.periods import periods_of
from deprisk_desktop.domain.measures import Measure
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Scheme

MOST_PERIODS = 60


@dataclass(frozen=True)
class Trend:
    """The mean score in consecutive calendar periods; NaN where a period has no rated post."""

    unit: str  # "day", "month" or "year"
    starts: np.ndarray  # datetime64, one more than the periods
    posts: np.ndarray
    mean: np.ndarray
    bands: np.ndarray  # posts by period and band


@dataclass(frozen=True)
class Community:
    number: int
    name: str
    bands: np.ndarray  # rated posts in each
    flagged: int


@dataclass(frozen=True)
class Overview:
    run: Run | None
    scheme: Scheme
    measure: Measure
    posts: int
    people: int
    rated: int
    not_rated: dict[str, int]  # by cause
    bands: np.ndarray  # posts in each
    given: np.ndarray  # posts with each label
    asked: np.ndarray  # and posts with any answer to its question
    flagged: int
    flagged_people: int
    flagged_by_band: np.ndarray
    communities: list[Community]  # largest first
    trend: Trend | None


def overview(results: Results) -> Overview:
    rated, band_count, labels = results.rated, len(results.measure.bands), results.scheme.labels
    community, band, flags = results.community[rated], results.band[rated], results.flagged & rated
    cells = (community.max(initial=0) + 1) * band_count
    by_community = np.bincount(community * band_count + band, minlength=cells).reshape(-1, band_count)
    flagged = np.bincount(results.community[flags], minlength=len(by_community))
    answers = [np.compress(rated, each) for each in results.answers.T]  # by question
    return Overview(
        run=results.run,
        scheme=results.scheme,
        measure=results.measure,
        posts=len(results),
        people=count_people(results.person),
        rated=len(band),
        not_rated=results.causes(),
        bands=by_community.sum(axis=0),
        given=np.array([np.count_nonzero(answers[label.question] == label.value) for label in labels], int),
        asked=np.array([np.count_nonzero(~np.isnan(answers[label.question])) for label in labels], int),
        flagged=int(flags.sum()),
        flagged_people=count_people(results.person[flags]),
        flagged_by_band=np.bincount(results.band[flags], minlength=band_count),
        communities=[
            Community(number, results.names.communities[number], by_community[number], int(flagged[number]))
            for number in np.argsort(-by_community.sum(axis=1), kind="stable").tolist()
            if number and by_community[number].any()
        ],
        trend=trend(results),
    )


def trend(results: Results) -> Trend | None:
    """By day, month or year: the finest that stays readable."""
    dated = results.rated & ~np.isnan(results.time)
    if not dated.any():
        return None
    times = results.time[dated]
    span = np.array([times.min(), times.max()])
    unit = next((unit for unit in ("day", "month") if len(periods_of(span, unit)[0]) <= MOST_PERIODS), "year")
    starts, periods = periods_of(times, unit)
    posts = np.bincount(periods)
    mean, count = (
        np.bincount(periods, results.score[dated]) / np.where(posts, posts, np.nan),
        len(results.measure.bands),
    )
    bands = np.bincount(periods * count + results.band[dated], minlength=len(posts) * count).reshape(-1, count)
    return Trend(unit, starts, posts, mean, bands)


def count_people(person: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(person)[1:]))
