import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from deprisk_desktop.analysis.evaluation import evaluate
from deprisk_desktop.analysis.overview import overview
from deprisk_desktop.analysis.people import people
from deprisk_desktop.domain.measures import measures_of
from deprisk_desktop.domain.results import Selection
from deprisk_desktop.domain.schemes import Question, Scheme
from deprisk_desktop.reports import charts, figures, time_charts
from deprisk_desktop.reports.palette import DARK
from deprisk_desktop.study import browsing, runs, schemes

SCHEME = schemes.find_scheme()
SEVERITY = measures_of(SCHEME)[0]
STUDY = """author,community,date,text,emotions
ann,$a^$,2024-03-31T23:59:59,one,"hopelessness,worthlessness,suicide_intent"
ann,$a^$,2024-01-05,two,[]
ann,b,2024-01-06,three,
bo,b,,four,suicide_intent
,b,2024-01-07,five,sadness
cy,b,2024-04-01,six,
"""


@pytest.fixture
def results(project, add):
    add(STUDY)
    return browsing.read_results(project, runs.find_run(project))


def yes_no(names):
    return Scheme("s", "S", tuple(Question(name, name) for name in names))


def test_severity_and_band_of_every_combination():
    for answers in itertools.product((0, 1), repeat=8):
        yes = dict(zip(SCHEME.names, answers, strict=True))
        expected = sum(answers) + 2 * yes["suicide_intent"] + yes["hopelessness"] + yes["worthlessness"]
        severity = SCHEME.severity(np.array(answers))
        band = "minimal" if expected < 2 else "mild" if expected < 5 else "moderate" if expected < 7 else "severe"
        assert (severity, SCHEME.bands[SEVERITY.band_numbers(severity)].name) == (expected, band)
    assert SEVERITY.highest == 12


@given(st.integers(0, 10**6), st.integers(4, 60))
def test_scores_match_scikit_learn(seed, posts):
    rng = np.random.default_rng(seed)
    gold, chances = rng.random((posts, 3)) < 0.4, rng.random((posts, 3)).round(1)  # rounded, for ties
    gold[0], gold[1] = True, False
    scores = evaluate(yes_no("abc"), gold, chances >= 0.5, chances)
    assert scores.micro_f1 == pytest.approx(metrics.f1_score(gold, chances >= 0.5, average="micro"))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(gold, chances >= 0.5, average="macro"))
    assert scores.auroc == pytest.approx(metrics.roc_auc_score(gold, chances))
    assert scores.all_yes_macro_f1 == pytest.approx(metrics.f1_score(gold, np.ones_like(gold), average="macro"))


def test_an_undefined_score_is_none():
    scores = evaluate(yes_no("a"), np.zeros((3, 1)), np.zeros((3, 1)), np.full((3, 1), 0.1))
    assert (scores.micro_f1, scores.macro_f1, scores.auroc, scores.labels["a"].precision) == (None,) * 4


def test_unrated_posts_are_missing_not_zero(results):
    found = overview(results)
    assert (found.posts, found.people, found.rated, found.not_rated) == (6, 3, 4, {"not annotated": 2})
    assert (found.bands.tolist(), found.flagged_by_band.tolist()) == ([2, 1, 0, 1], [0, 1, 0, 1])
    np.testing.assert_array_equal(found.trend.mean, [0.5, np.nan, 7])
    everyone = people(results)
    np.testing.assert_array_equal(
        [everyone.mean, everyone.peak, everyone.flagged], [[3.5, 3, np.nan], [7, 3, np.nan], [1, 1, np.nan]]
    )
    assert everyone.timeline(0).post.tolist() == [2, 3, 1]


def test_undated_posts_go_by_their_position(project, add):
    add("author,position,text\nann,10,c\nann,2,b\nann,1,a\n")
    assert people(browsing.read_results(project, None)).timeline(0).post.tolist() == [3, 2, 1]


def test_nothing_selected_is_no_error(results):
    nothing = results.select(Selection(community=99))
    assert (overview(nothing).rated, len(people(nothing))) == (0, 0)


def test_each_mark_leads_to_the_posts_that_it_counts(results):
    found = overview(results)
    rated = results.take(results.rated)
    for chart in (charts.bands_chart(found), charts.labels_chart(found), charts.communities_chart(found)):
        for mark in chart.marks:
            assert f": {len(rated.select(mark.leads_to))} of " in mark.text
    assert [len(rated.select(mark.leads_to)) for mark in time_charts.trend_chart(found).marks] == [2, 1]


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF"), ("csv", b"community,")]
)
def test_a_chart_saves_with_any_name_in_it(results, tmp_path, kind, start):
    figures.save(charts.communities_chart(overview(results)), path := tmp_path / f"chart.{kind}")
    assert path.read_bytes().startswith(start)


def test_timelines_draw_dated_undated_and_unrated(results):
    everyone = people(results)
    drawn = [
        figures.render(time_charts.timeline_chart(everyone.timeline(n), "P"), DARK, 500, 300, 2, "") for n in range(3)
    ]
    assert [len(picture.boxes) for picture in drawn] == [2, 1, 0]
    (left, low, *_), (right, high, *_) = drawn[0].boxes
    assert 0 < left < right < 500
    assert 0 < high < low < 300
