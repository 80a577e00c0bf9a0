"""Agreement, scores, corrected rates and diversity, against independent references and by simulation."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from scipy.stats import permutation_test
from sklearn import metrics
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from deprisk_desktop.analysis import diversity
from deprisk_desktop.analysis.agreement import agreement
from deprisk_desktop.analysis.evaluation import evaluate
from deprisk_desktop.analysis.prevalence import corrected
from deprisk_desktop.analysis.score_intervals import Scored, score_intervals
from deprisk_desktop.raters.ensemble import combine
from deprisk_desktop.study.schemes import find_scheme

NAN = np.nan


def noisy(seed, posts=60, raters=4, missing=0.0):
    rng = np.random.default_rng(seed)
    ratings = (rng.integers(4, size=(posts, 1)) + rng.integers(-1, 2, size=(posts, raters))).clip(0, 3)
    return np.where(rng.random(ratings.shape) < missing, -1, np.array([0, 1, 3, 4])[ratings])  # 2 is never given


def alpha_by_definition(ratings, ordered):
    units = [row[row >= 0] for row in ratings if (row >= 0).sum() > 1]
    values = np.concatenate(units)
    counts = np.bincount(values)

    def distance(a, b):
        return (counts[min(a, b) : max(a, b) + 1].sum() - (counts[a] + counts[b]) / 2) ** 2 if ordered else a != b

    within = sum(distance(a, b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    between = sum(distance(a, b) * counts[a] * counts[b] for a, b in permutations(range(len(counts)), 2))
    return 1 - (len(values) - 1) * within / between


@given(st.integers(0, 10**6), st.sampled_from([0, 0.3]), st.sampled_from(["quadratic", "linear", None]))
def test_agreement_matches_references(seed, missing, weights):
    ratings, ordered = noisy(seed, missing=missing), weights is not None
    found = agreement(ratings, 5, ordered, weights or "linear", resamples=0)
    assert found.krippendorff_alpha.value == pytest.approx(alpha_by_definition(ratings, ordered), abs=1e-9)
    assert found.alpha_without[0] == pytest.approx(alpha_by_definition(ratings[:, 1:], ordered), abs=1e-9)
    both = ratings[(ratings[:, [1, 3]] >= 0).all(axis=1)]
    cohen = metrics.cohen_kappa_score(both[:, 1], both[:, 3], labels=range(5), weights=weights)
    assert found.cohen_kappa[1, 3].value == pytest.approx(cohen, abs=1e-9)
    if not missing:
        assert found.fleiss_kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(ratings)[0]), abs=1e-9)
    if not (missing or ordered):
        task = AnnotationTask([(rater, post, value) for (post, rater), value in np.ndenumerate(ratings)])
        assert found.krippendorff_alpha.value == pytest.approx(task.alpha(), abs=1e-9)


def test_intervals_match_a_plain_bootstrap_and_the_undefined_stays_so():
    ratings, rng = noisy(1, 400, 3), np.random.default_rng(5)
    draws = [fleiss_kappa(aggregate_raters(ratings[rng.integers(400, size=400)])[0]) for _ in range(400)]
    assert agreement(ratings, 5, True).fleiss_kappa[1:] == pytest.approx(np.percentile(draws, [2.5, 97.5]), abs=0.01)
    same = agreement(np.zeros((30, 3), int), 3, True)
    assert np.isnan([*same.fleiss_kappa, *same.krippendorff_alpha, *same.cohen_kappa[0, 1]]).all()
    assert same.exact_agreement.value == same.gwet_ac1.value == 1
    odd = agreement(np.array([[0, 0, 0, 1], [2, 2, 2, 2], [0, 1, 2, 1]]), 3, True)
    assert odd.with_the_rest[3].value == pytest.approx(2 / 3)


def test_weighted_scores_and_their_intervals():
    rng, scheme = np.random.default_rng(0), find_scheme()
    gold = (rng.random((500, 8)) < 0.3).astype(float)
    chances, weight = (0.3 * gold + 0.7 * rng.random(gold.shape)), rng.choice([1.0, 5.0], 500)
    said = (chances >= 0.5).astype(float)
    scores = evaluate(scheme, gold, said, chances, weight)
    found = score_intervals(scheme, Scored(np.arange(500), gold, said, chances, np.arange(500) // 5, weight)).means
    for name, expected in {
        "micro_f1": metrics.f1_score(gold, said, average="micro", sample_weight=weight),
        "macro_f1": metrics.f1_score(gold, said, average="macro", sample_weight=weight),
        "auroc": metrics.roc_auc_score(gold, chances, sample_weight=weight),
    }.items():
        assert [getattr(scores, name), found[name].value] == pytest.approx([expected] * 2, abs=1e-9)
        assert expected - 0.04 < found[name].low < expected < found[name].high < expected + 0.04


@pytest.mark.parametrize(
    ("rate", "misses", "false_alarms", "coded", "stratified"),
    [
        (0.2, 0.1, 0.25, 200, False),
        (0.03, 0.5, 0.01, 100, False),
        (0.1, 0.3, 0.05, 120, True),
        (0.5, 0.4, 0, 40, False),
    ],
)
def test_corrected_intervals_cover_with_a_biased_model_and_clustered_authors(
    rate, misses, false_alarms, coded, stratified
):
    rng, covered, naive = np.random.default_rng(0), 0, 0
    for _ in range(600):
        author = np.repeat(np.arange(120), rng.geometric(1 / 25, 120))
        truth = rng.random(len(author)) < rng.beta(3 * rate, 3 * (1 - rate), 120)[author]
        wrong = rng.random(len(author)) < np.where(truth, misses, false_alarms) * rng.uniform(0, 2, 120)[author]
        said, known, weight = (truth ^ wrong).astype(float), np.full(len(author), NAN), np.zeros(len(author))
        for stratum in (strata := [np.flatnonzero(said * stratified == n) for n in range(1 + stratified)]):
            rows = rng.permutation(stratum)[: coded // len(strata)]
            known[rows], weight[rows] = truth[rows], len(stratum) / len(rows)
        found = corrected(said, known, weight, author, 0.1)
        covered += found.low <= rate <= found.high
        naive += found.model / 600
    assert covered / 600 >= 0.93
    assert abs(naive - rate) > 0.1 * rate


def test_coding_as_many_more_as_it_says_gives_the_width():
    rng = np.random.default_rng(0)
    truth = rng.random(20_000) < 0.3
    said = (truth ^ (rng.random(20_000) < 0.2)).astype(float)

    def after(coded):
        return corrected(
            said, np.where(np.arange(20_000) < coded, truth, NAN), np.ones(20_000), np.arange(20_000), 0.06
        )

    final = after(200 + after(200).more)
    assert final.high - final.low == pytest.approx(0.06, rel=0.15)


def test_ensembles():
    answers = np.array([[0, 0, NAN], [0, 2, NAN], [2, NAN, NAN]], np.float32)[..., None]
    for rule, expected in {"vote": [0, 2, NAN], "mean": [1, 1, NAN], "cautious": [2, 2, NAN]}.items():
        joined, _ = combine(find_scheme("risk"), rule, answers, np.full((3, 3, 3), NAN))
        np.testing.assert_array_equal(joined[:, 0], expected)


def test_rouge_and_the_permutation_test():
    found = diversity.rouge_matrices(["The cat sat on the mat.", "the mat the cat", ""])
    expected = {"1": 2 * 4 / 10, "2": 2 * 2 / 8, "3": 0, "L": 2 * 2 / 10, "S2": 2 * 2 / 18}
    assert {name: found[f"Self-ROUGE-{name}"][0, 1] for name in expected} == pytest.approx(expected)
    first, second = np.random.default_rng(3).normal([[0], [0.5]], size=(2, 12))
    exact = permutation_test((first, second), lambda a, b: a.mean() - b.mean(), permutation_type="samples")
    assert diversity.contrast(np.asarray, first, second).p == pytest.approx(exact.pvalue, abs=0.04)
    vectors = np.random.default_rng(0).normal(size=(4, 6))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    likeness = diversity.likeness(diversity.SEMANTIC, diversity.cosines(vectors), np.arange(4))
    assert likeness == pytest.approx(metrics.pairwise.cosine_similarity(unit, [unit.mean(axis=0)])[:, 0])
