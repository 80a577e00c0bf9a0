"""Intervals and tests, against SciPy, statsmodels, scikit-learn and simulation."""

import numpy as np
import pandas
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from deprisk_desktop.analysis.correlation import pearson, spearman_matrix
from deprisk_desktop.analysis.estimates import Clusters, holm
from deprisk_desktop.analysis.periods import periods_of
from deprisk_desktop.domain.participants import STATISTICS, PersonRule

rng = np.random.default_rng(0)


def test_with_one_post_each_the_figures_are_the_classical_ones():
    values, group = rng.integers(13, size=90).astype(float), np.arange(90) // 60
    clusters, (first, second) = Clusters(group, 2, np.arange(90)), np.split(values, [60])
    assert clusters.means(values).at(0)[1:3] == pytest.approx(stats.ttest_1samp(first, 0).confidence_interval())
    (found,), welch = clusters.differences(values, [(0, 1)]), stats.ttest_ind(first, second, equal_var=False)
    assert (found.p, found.low, found.high) == pytest.approx((welch.pvalue, *welch.confidence_interval()))
    assert found.effect == pytest.approx(stats.ttest_ind(first, second).statistic * np.sqrt(1 / 60 + 1 / 30), rel=0.01)
    for given in (values > 8, values > 99):
        assert clusters.shares(given).at(0)[1:3] == pytest.approx(
            proportion_confint(given[:60].sum(), 60, method="wilson"), abs=0.002
        )


def test_the_variance_is_the_jackknifes_and_one_author_gives_no_interval():
    values, author = rng.normal(size=50), rng.integers(7, size=50)
    means, without = (
        Clusters(np.zeros(50, int), 1, author).means(values).at(0),
        np.array([values[author != a].mean() for a in range(7)]),
    )
    assert means.high - means.value == pytest.approx(
        stats.t.ppf(0.975, 6) * np.sqrt(6 / 7 * ((without - values.mean()) ** 2).sum())
    )
    alone = Clusters(np.zeros(50, int), 2, author * 0)
    assert np.isnan([alone.means(values).low[0], alone.shares(values > 0).low[0], alone.means(values).value[1]]).all()


def test_intervals_cover_when_a_few_alike_authors_write_most():
    covered = []
    for _ in range(400):
        author = np.repeat(np.arange(40), rng.geometric(0.06, 40))
        values, other = (rng.normal(size=40)[author] + rng.normal(size=len(author)) for _ in range(2))
        clusters = Clusters(rng.integers(2, size=len(author)), 2, author)
        found = (
            clusters.means(values).at(0),
            clusters.shares(values > 0).at(0),
            clusters.differences(values, [(0, 1)])[0],
        )
        found += (spearman_matrix(np.column_stack([values, other]), author)[0, 1][0],)
        covered.append([each.low <= truth <= each.high for each, truth in zip(found, (0, 0.5, 0, 0), strict=True)])
    assert (np.mean(covered, axis=0) >= 0.91).all(), np.mean(covered, axis=0)


def test_correlations():
    columns = np.column_stack([rng.random(80) < 0.3, rng.integers(5, size=80), np.ones(80)])
    found, reference = spearman_matrix(columns, np.arange(80)), stats.spearmanr(columns[:, 0], columns[:, 1])
    assert (found[0, 1][0].value, found[0, 1][1]) == pytest.approx((reference.statistic, reference.pvalue))
    assert np.isnan(found[0, 2][0].value)
    (x, y), person = rng.normal(size=(2, 60)), np.arange(60) // 4
    assert pearson(x, y)[:4] == pytest.approx(
        ((r := stats.pearsonr(x, y)).statistic, *r.confidence_interval(), r.pvalue)
    )
    frame = pandas.DataFrame({"x": x, "y": y, "person": person})
    centred = (frame - frame.groupby("person").transform("mean"))[["x", "y"]].to_numpy().T
    assert pearson(*centred, lost=14).p == pytest.approx(ols("y ~ x + C(person)", frame).fit().pvalues["x"])


def test_holm():
    p = rng.random(9) ** 3
    np.testing.assert_allclose(holm(np.append(p, np.nan)), [*multipletests(p, method="holm")[1], np.nan])


@pytest.mark.parametrize("statistic", STATISTICS)
def test_a_persons_score(statistic):
    values, owner = rng.integers(13, size=40), rng.integers(12, size=40)
    grouped = pandas.Series(values).groupby(owner)
    expected = grouped.agg(statistic.replace("peak", "max")).where(grouped.size() >= 3).reindex(range(13))
    np.testing.assert_allclose(PersonRule(statistic, 3).scores(values, owner, 13, False), expected)


def test_weeks_start_on_monday():
    starts, place = periods_of(
        np.array(
            [*pandas.to_datetime(["2024-03-03 23:59", "2024-03-04 00:00"]).map(pandas.Timestamp.timestamp), np.nan]
        ),
        "week",
    )
    assert (starts.astype(str).tolist(), place.tolist()) == (["2024-02-26", "2024-03-04", "2024-03-11"], [0, 1, -1])
