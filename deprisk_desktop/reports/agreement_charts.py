"""The agreement study's tables, by condition and combined."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from deprisk_desktop.analysis.agreement import RESAMPLES, Agreement
from deprisk_desktop.analysis.estimates import Clusters
from deprisk_desktop.analysis.raters import COMBINED, Raters
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.measures import measures_of
from deprisk_desktop.domain.results import Listing
from deprisk_desktop.domain.wording import counted, shortened
from deprisk_desktop.reports.estimate_charts import estimate_chart
from deprisk_desktop.reports.figures import Chart

TITLES = {
    "overall": "Agreement", "pairs": "Pairs of raters", "leave-one-out": "Leaving one rater out",
    "distributions": "Label distributions", "consistency": "Each model with itself", "questions": "By question",
}  # fmt: skip
STATISTICS = {
    "fleiss_kappa": "Fleiss’ kappa", "krippendorff_alpha": "Krippendorff’s alpha",
    "mean_cohen_kappa": "Mean Cohen’s kappa", "gwet_ac1": "Gwet’s AC1",
    "pairwise_agreement": "Raw agreement of pairs", "exact_agreement": "All agree",
}  # fmt: skip
CONSISTENCY = ("exact_agreement", "fleiss_kappa", "mean_cohen_kappa")

type Cells = dict[tuple[str, str], Sequence[object]]


class AgreementTables:
    def __init__(self, raters: Raters, by: str | None = None, weights: str = "quadratic") -> None:
        self.raters, self._weights, self._conditions = raters, weights, raters.conditions(by)

    @cached_property
    def found(self) -> dict[str, Agreement]:
        return self._by_condition(self.raters.ratings)

    def possible(self) -> list[str]:
        raters = self.raters
        needs = {"consistency": bool(raters.trials), "questions": len(raters.results.scheme.questions) > 1}
        return [name for name in TITLES if needs.get(name, name != "leave-one-out" or len(raters.names) > 2)]

    def method(self) -> str:
        measure = self.raters.results.measure
        how = f"ordinal, and Cohen’s kappa has {self._weights} weights" if measure.ordered else "nominal"
        trials = " A run with several trials counts by its median or commonest answer." * bool(self.raters.trials)
        return f"Alpha is {how}.{trials} Intervals are 95%, from {RESAMPLES:,} seeded resamples of posts."

    def chart(self, name: str) -> Chart:
        if name not in self.possible():
            needs = {"consistency": "a run with several trials", "questions": "a codebook with several questions"}
            raise DepRiskError(f"That table needs {needs.get(name, 'three or more raters')}.")
        makers = (
            self._overall,
            self._pairs,
            self._leave_one_out,
            self._distributions,
            self._consistency,
            self._questions,
        )
        header, axis, cells = dict(zip(TITLES, makers, strict=True))[name]()
        raters, measure = self.raters, self.raters.results.measure
        what = f"{measure.title.lower()}{' band' * measure.named_ranges}"
        caption = (
            f"n = {counted(self.found[COMBINED].posts, 'post')} rated by two or more of {', '.join(raters.names)}."
        )
        how = "Intervals are Wilson’s, at 95%." if name == "distributions" else self.method()
        disputed = np.isin(np.arange(len(raters.results)), raters.disputed)
        listings = {
            condition: Listing("Posts on which the raters differ", raters.results.post[rows & disputed].copy)
            for condition, rows in self._conditions.items()
        }
        posts = {key: listings.get(key[1], listings[COMBINED]) for key in cells}
        title = TITLES[name] + f": {what}" * (name != "questions")
        chart = estimate_chart(title, f"{caption} {how}", header, cells, axis, posts, name == "distributions")
        return chart.of(raters.results.run)

    def _by_condition(self, ratings: np.ndarray) -> dict[str, Agreement]:
        return {name: self.raters.agreement(ratings[rows], self._weights) for name, rows in self._conditions.items()}

    def _overall(self) -> tuple[Sequence[str], str, Cells]:
        cells: Cells = {
            (title, condition): (*getattr(each, name), each.posts)
            for name, title in STATISTICS.items()
            for condition, each in self.found.items()
        }
        return ("statistic", "condition", "value", "low", "high", "posts"), "Agreement", cells

    def _pairs(self) -> tuple[Sequence[str], str, Cells]:
        names = self.raters.names
        cells: Cells = {
            (f"{names[a]} and {names[b]}", condition): (*each.cohen_kappa[a, b], each.shared[a, b])
            for a, b in self.found[COMBINED].cohen_kappa
            for condition, each in self.found.items()
        }
        return ("pair", "condition", "kappa", "low", "high", "posts"), "Cohen’s kappa", cells

    def _leave_one_out(self) -> tuple[Sequence[str], str, Cells]:
        cells: Cells = {
            (name, condition): (*each.with_the_rest[n], each.alpha_without[n])
            for n, name in enumerate(self.raters.names)
            for condition, each in self.found.items()
        }
        header = "rater", "condition", "agreement", "low", "high", "alpha_without"
        return header, "Agreement with the others’ consensus", cells

    def _distributions(self) -> tuple[Sequence[str], str, Cells]:
        cells: Cells = {}
        for condition, each in self.found.items():
            rater, given = np.divmod(np.repeat(np.arange(each.counts.size), each.counts.ravel()), each.counts.shape[1])
            alone = Clusters(rater, len(each.counts), np.arange(len(rater)))
            for k in np.flatnonzero(self.found[COMBINED].counts.any(axis=0)).tolist():
                shares, row = alone.shares(given == k), f"{shortened(condition, 24)}: {self.raters.categories[k]}"
                for n, name in enumerate(self.raters.names):
                    cells[row, name] = (*shares.at(n)[:3], int(each.counts[n, k]))
        return ("label", "rater", "share", "low", "high", "posts"), "Share of posts", cells

    def _consistency(self) -> tuple[Sequence[str], str, Cells]:
        cells: Cells = {}
        for rater, answers in self.raters.trials.items():
            found = self._by_condition(self.raters.categorised(answers))
            for name in CONSISTENCY:
                row = f"{rater}: {STATISTICS[name]}"
                cells |= {(row, condition): (*getattr(each, name), each.posts) for condition, each in found.items()}
        return ("model", "condition", "value", "low", "high", "posts"), "Agreement between trials", cells

    def _questions(self) -> tuple[Sequence[str], str, Cells]:
        cells: Cells = {}
        for measure in measures_of(self.raters.results.scheme):
            raters = replace(self.raters, results=replace(self.raters.results, measure=measure))
            each = raters.agreement(raters.ratings, self._weights)
            for name in ("fleiss_kappa", "krippendorff_alpha", "gwet_ac1"):
                cells[measure.title, STATISTICS[name]] = (*getattr(each, name), each.posts)
        return ("question", "statistic", "value", "low", "high", "posts"), "Agreement", cells
