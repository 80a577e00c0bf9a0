"""Ways of summarising, side by side: people's blind ratings, and diversity."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from deprisk_desktop.analysis.diversity import PERMUTATIONS, Contrast, contrast, likeness
from deprisk_desktop.analysis.estimates import Clusters
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.reports.estimate_charts import estimate_chart
from deprisk_desktop.reports.figures import Chart

TITLES = {
    "ratings": "Blind ratings of summaries", "rating-tests": "Differences in the ratings",
    "diversity": "How alike each method’s summaries are", "diversity-tests": "Differences in likeness",
}  # fmt: skip
TESTS = f"p is from {PERMUTATIONS:,} seeded permutations within each person’s pair, and is not adjusted."


def verdict_charts(
    rated: Mapping[str, Mapping[int, np.ndarray]], criteria: Sequence[str], raters: int
) -> dict[str, Chart]:
    """`rated` has each person's mean ratings, by method."""
    cells, tests = dict[tuple[str, str], Sequence[object]](), {}
    for n, criterion in enumerate(criteria):
        for method, own in rated.items():
            scores = np.array([each[n] for each in own.values()])
            mean = Clusters(np.zeros(len(own), int), 1, np.arange(len(own))).means(scores).at(0)
            cells[criterion, method] = *np.clip(mean[:3], 1, 5), mean.n
        for a, b in combinations(rated, 2):
            both = sorted(rated[a].keys() & rated[b].keys())
            first, second = (np.array([rated[method][person][n] for person in both]) for method in (a, b))
            tests[criterion, f"{a} − {b}"] = contrast(np.asarray, first, second), len(both)
    caption = (
        f"By {counted(raters, 'rater')}, blind to the method and in shuffled order. Intervals are 95%, over people."
    )
    header = "criterion", "method", "mean", "low", "high", "people"
    chart = estimate_chart(TITLES["ratings"], caption, header, cells, "Mean rating, from 1 to 5")
    return {"ratings": chart} | _tests("rating-tests", tests)


def diversity_charts(methods: Sequence[str], matrices: Mapping[str, np.ndarray]) -> dict[str, Chart]:
    """Each matrix is over the same people's summaries by each method in turn."""
    members = dict(zip(methods, np.arange(len(next(iter(matrices.values())))).reshape(len(methods), -1), strict=True))
    cells, tests, people = dict[tuple[str, str], Sequence[object]](), {}, len(members[methods[0]])
    for name, matrix in matrices.items():
        scores = functools.partial(likeness, name, matrix)
        for method, own in members.items():
            without = np.array([scores(np.delete(own, n)).mean() for n in range(people)])  # the jackknife
            value, reach = scores(own).mean(), 1.96 * without.std() * np.sqrt(people - 1)
            cells[name, method] = value, max(0, value - reach), min(1, value + reach), people
        for a, b in combinations(methods, 2):
            tests[name, f"{a} − {b}"] = contrast(scores, members[a], members[b]), people
    caption = (
        f"Of the same {people} people; lower is more personal. Semantic likeness is the mean cosine to the centroid, "
        "by the starter’s encoder, and self-ROUGE the mean F1 of all pairs. Intervals are the jackknife’s, at 95%."
    )
    header = "measure", "method", "mean", "low", "high", "people"
    chart = estimate_chart(TITLES["diversity"], caption, header, cells, "Likeness")
    return {"diversity": chart} | _tests("diversity-tests", tests)


def _tests(name: str, tests: Mapping[tuple[str, str], tuple[Contrast, int]]) -> dict[str, Chart]:
    cells = {key: (each.d, np.nan, np.nan, each.difference, each.p, people) for key, (each, people) in tests.items()}
    chart = estimate_chart(
        TITLES[name], TESTS, ("measure", "methods", "cohens_d", "", "", "difference", "p", "people"), cells, "Cohen’s d"
    )
    return {name: replace(chart, table=[(*row[:3], *row[5:]) for row in chart.table])} if tests else {}
