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
    rated = results.take(results.rated)
    band_count = len(results.measure.bands)
    cells = (rated.community.max(initial=0) + 1) * band_count
    by_community = np.bincount(rated.community * band_count + rated.band, minlength=cells).reshape(-1, band_count)
    flagged = np.bincount(rated.community[rated.flagged], minlength=len(by_community))
    return Overview(
        run=results.run,
        scheme=results.scheme,
        measure=results.measure,
        posts=len(results),
        people=count_people(results.person),
        rated=len(rated),
        not_rated=results.causes(),
        bands=by_community.sum(axis=0),
        given=results.scheme.given(rated.answers).sum(axis=0),
        asked=results.scheme.asked(rated.answers).sum(axis=0),
        flagged=int(rated.flagged.sum()),
        flagged_people=count_people(rated.person[rated.flagged]),
        flagged_by_band=np.bincount(rated.band[rated.flagged], minlength=band_count),
        communities=[
            Community(number, results.names.communities[number], by_community[number], int(flagged[number]))
            for number in np.argsort(-by_community.sum(axis=1), kind="stable").tolist()
            if number and by_community[number].any()
        ],
        trend=trend(rated),
    )


def trend(rated: Results) -> Trend | None:
    """By day, month or year: the finest that stays readable."""
    dated = ~np.isnan(rated.time)
    if not dated.any():
        return None
    for unit in ("day", "month", "year"):
        starts, periods = periods_of(rated.time[dated], unit)
        if len(starts) <= MOST_PERIODS:
            break
    posts = np.bincount(periods)
    mean, count = np.bincount(periods, rated.score[dated]) / np.where(posts, posts, np.nan), len(rated.measure.bands)
    bands = np.bincount(periods * count + rated.band[dated], minlength=len(posts) * count).reshape(-1, count)
    return Trend(unit, starts, posts, mean, bands)


def count_people(person: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(person)[1:]))
