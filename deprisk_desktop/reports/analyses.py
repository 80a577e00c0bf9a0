"""The comparisons that there are, and which of them a run allows. Every front and the report list them from here."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from deprisk_desktop.analysis.periods import PERIODS
from deprisk_desktop.analysis.prevalence import Coded
from deprisk_desktop.analysis.units import PEOPLE, POSTS, UNITS, Comparison, grouping_by
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.participants import PersonRule
from deprisk_desktop.domain.results import Results
from deprisk_desktop.reports import group_charts, spread_charts
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.prevalence_chart import prevalence_chart

TITLES = {
    "rates": "Rates", "bands": "Bands", "means": "Means", "histograms": "Histograms", "boxes": "Box plots",
    "correlations": "Correlations", "high-risk": "High risk against all", "trend": "Trend",
    "differences": "Differences", "before-after": "Before and after", "corrected": "Corrected rates",
}  # fmt: skip


@dataclass(frozen=True)
class Design:
    """How results are compared."""

    by: str | None = None
    unit: str = POSTS
    rule: PersonRule = PersonRule()  # noqa: RUF009 (frozen)
    period: str = "month"
    split: date | None = None
    width: float = 0.1  # that is wanted of a corrected rate's interval

    def __post_init__(self) -> None:
        if self.unit not in UNITS or self.period not in PERIODS:
            raise DepRiskError(
                f"The unit is {' or '.join(UNITS)}, and the period is {' or '.join(PERIODS)}. Choose again."
            )


class Analyses:
    def __init__(self, results: Results, design: Design, coded: Callable[[], Coded] | None = None) -> None:
        """`coded` finds the sample that corrects the rates, or says why there is none."""
        self._coded = coded and functools.cache(coded)
        if not results.rated.any():
            raise DepRiskError("None of these posts is rated yet. Label them first, or widen the filters.")
        self._design, rule = design, design.rule if design.unit == PEOPLE else None
        self.comparison = Comparison(results, grouping_by(results, design.by), rule)
        if rule and not len(self.comparison.everyone):
            raise DepRiskError(
                f"No named author has {rule.min_posts} or more rated posts. Ask for fewer, or count posts."
            )

    def obstacle(self, name: str) -> str | None:
        """Why it cannot be made."""
        results, grouping = self.comparison.results, self.comparison.grouping
        if name == "corrected":
            try:
                return None if self._coded and self._coded() else "It needs a coded sample."
            except DepRiskError as error:
                return str(error)
        needs = {
            f'"{results.measure.title}" has options in no order. Choose another measure.': (
                name not in ("rates", "bands", "correlations") and not results.measure.ordered
            ),
            "This codebook has only numbers, and so no rates.": name in ("rates", "high-risk")
            and not results.scheme.labels,
            "It needs a codebook with several questions.": (name == "high-risk" and len(results.scheme.questions) < 2)
            or (name == "correlations" and len(spread_charts.correlated(self.comparison)) < 2),
            "It needs dated posts.": name in ("trend", "before-after")
            and bool(np.isnan(results.time[results.rated]).all()),
            f"There is only one {grouping.title}. Group by something else.": name == "differences"
            and len(grouping.names) < 2,
            "It needs a day to split at (--split).": name == "before-after" and not self._design.split,
        }
        return next((why for why, unmet in needs.items() if unmet), None)

    def possible(self) -> list[str]:
        return [name for name in TITLES if not self.obstacle(name)]

    def chart(self, name: str) -> Chart:
        if name not in TITLES:
            raise DepRiskError(f'There is no analysis "{name}". Choose from: {", ".join(TITLES)}.')
        if why := self.obstacle(name):
            raise DepRiskError(why)
        if name == "corrected" and self._coded:
            return prevalence_chart(self.comparison, self._coded(), self._design.width)
        makers: dict[str, Callable[[Comparison], Chart]] = {
            "rates": group_charts.rates_chart,
            "bands": group_charts.bands_chart,
            "means": group_charts.means_chart,
            "histograms": spread_charts.histogram_chart,
            "boxes": spread_charts.box_chart,
            "correlations": spread_charts.correlation_chart,
            "high-risk": group_charts.high_risk_chart,
            "trend": lambda comparison: spread_charts.trend_chart(comparison, self._design.period),
            "differences": group_charts.differences_chart,
            "before-after": lambda comparison: group_charts.before_after_chart(
                comparison, self._design.split or date.min
            ),
        }
        return makers[name](self.comparison)
