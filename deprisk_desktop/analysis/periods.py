"""Calendar periods, in UTC. A week starts on Monday."""

import numpy as np

from deprisk_desktop.domain.results import DAY_SECONDS

PERIODS = ("year", "month", "week", "day")
_MONDAY = 4  # the first, in days since 1970


def periods_of(time: np.ndarray, period: str) -> tuple[np.ndarray, np.ndarray]:
    """The start of each period and of the one after the last; and each post's period, or -1 if it is undated."""
    dated = ~np.isnan(time)
    days = (time[dated] // DAY_SECONDS).astype(int)
    first, last = (int(days.min()), int(days.max())) if len(days) else (0, 0)
    if period == "week":
        starts = np.arange(first - (first - _MONDAY) % 7, last + 8, 7).astype("datetime64[D]")
    else:
        kind = f"datetime64[{period[0].upper()}]"
        first, last = np.array([first, last], "datetime64[D]").astype(kind).astype(int)
        starts = np.arange(first, last + 2).astype(kind)
    place = np.full(len(time), -1)
    edges = starts.astype("datetime64[D]").astype(int)
    place[dated] = np.repeat(np.arange(len(edges) - 1), np.diff(edges))[days - edges[0]]
    return starts, place
