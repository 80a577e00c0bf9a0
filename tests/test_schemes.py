"""Any codebook: writing one, importing its labels, and every statistic, chart and export on it."""

import json
import tomllib

import numpy as np
import pytest
from conftest import MIXED, read_csv
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from deprisk_desktop.analysis.evaluation import evaluate
from deprisk_desktop.analysis.overview import overview
from deprisk_desktop.analysis.people import people
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.scheme_form import scheme_from_form
from deprisk_desktop.reports import charts, figures, time_charts
from deprisk_desktop.reports.palette import LIGHT
from deprisk_desktop.study import browsing, exporting, runs, schemes

SCHEME, RISK = schemes.find_scheme(str(MIXED)), schemes.find_scheme("risk")
CODED = """author,community,date,text,Poor sleep,topic,strain,mood
ann,a,2024-01-05,one,1,work,Very great,2
ann,a,2024-03-05,two,no,=Other <b>,none,10.0
bo,b,2024-03-06,three,FALSE,Work,very slight,5
bo,b,2024-03-07,four,,,,
"""


@pytest.fixture
def coded(project, add):
    add(CODED, labels={"*": str(MIXED)})
    return browsing.read_results(project, runs.find_run(project, "gold"))


@pytest.mark.parametrize("scheme", [SCHEME, *schemes.shipped_schemes().values()], ids=lambda scheme: scheme.name)
def test_a_scheme_survives_a_file_and_the_project(scheme):
    assert scheme_from_form(tomllib.loads(schemes.as_toml(scheme))) == scheme
    assert scheme.from_dict(json.loads(json.dumps(scheme.to_dict()))) == scheme


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    (path := tmp_path / "s.toml").write_text(
        MIXED.read_text().replace("badly", "badly – café"), encoding, newline="\r\n"
    )
    assert schemes.read_scheme(path).questions[0].definition == "The writer sleeps badly – café."


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Mood"', "“Mood”", "line 2.*straight quotes"), ("weight = 2", "wieght = 2", 'Question 1 has the unknown field "wieght"'),
        ("weight = 2", "weight = 1.5", "whole number"), ('"Mood"', '"Topic"', 'called "topic"'),
        ('"Mood"', '"Date"', 'called "date"'), ('"Mood"', '"P poor sleep"', 'called "p_poor_sleep"'),
        ('"ordinal"', '"scale"', "no known kind"), ("maximum = 10", "maximum = 1", "maximum above it"),
        ('"Work and home"', '"work"', "two options"), ('"ordinal"', '"one-of"', "no weight"),
        ("start = 2", "start = 5", "runs from 0 to 4"), ('"Mood"', '""', "needs a name"),
    ],
)  # fmt: skip
def test_a_faulty_file_says_what_is_wrong(tmp_path, old, new, cause):
    (path := tmp_path / "s.toml").write_text(MIXED.read_text().replace(old, new), "utf-8")
    with pytest.raises(DepRiskError, match=cause):
        schemes.read_scheme(path)


@given(
    st.recursive(
        st.integers(-3, 3) | st.text(max_size=3) | st.booleans(),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(["name", "title", "options", "kind", "weight", "maximum", "start"]), inner
            )
        ),
    )
)
def test_any_form_is_a_scheme_or_an_error_for_the_user(value):
    for form in (
        {"name": "s", "questions": [value]},
        {"name": "s", "questions": [{"name": "q", "weight": 1}], "bands": [value]},
    ):
        try:
            assert scheme_from_form(form).questions
        except DepRiskError as error:
            assert str(error).endswith(".")


def test_labels_as_people_type_them(project, add):
    add("text,level,sad\na,High,1\nb, low ,no\nc,,[]\n", labels={"level": "risk", "sad": "depression"})
    add(
        '[{"text": "d", "all": {"poor_sleep": false, "topic": "Work", "strain": "none", "mood": 3}}]',
        "more.json",
        labels={"*": str(MIXED)},
    )
    level, sad, every = (browsing.read_results(project, run).answers for run in runs.list_runs(project))
    np.testing.assert_array_equal(np.hstack([level, sad])[:3], [[2, 1], [0, 0], [np.nan, 0]])
    assert every[3].tolist() == [0, 0, 0, 3]
    add(
        'text,all\ne,"{""topic"": ""Work"", ""strain"": ""none"", ""mood"": 4}"\n',
        "cell.csv",
        labels={"all": str(MIXED)},
    )
    assert browsing.read_results(project, runs.find_run(project, "all")).answers[4].tolist() == [0, 0, 0, 4]
    for content, labels in (
        ("text,x\na,Severe\n", {"x": "risk"}),
        ("text,x\na,[]\n", {"x": "risk"}),
        (CODED.replace(",2\n", ",\n"), {"*": str(MIXED)}),
    ):
        with pytest.raises(DepRiskError, match=r"row 2.*Low or Medium or High|row 2.*mood: 1 to 10"):
            add(content, "bad.csv", labels=labels)


def test_a_column_called_depression_is_not_taken_for_labels(project, add):
    add("text,depression,risk\na,1,High\n")
    assert not runs.list_runs(project)


def test_the_export_has_each_kind_of_answer(project, coded, tmp_path):
    exporting.export(project, browsing.read_results(project, coded.run), tmp_path / "out.csv")
    rows = [list(row.values())[4:10] for row in read_csv(tmp_path / "out.csv")]
    assert rows[:2] == [
        ["1", "Work", "very great", "2", "4", "strained"],
        ["0", "'=Other <b>", "none", "10", "0", "calm"],
    ]
    assert rows[3] == [""] * 6


@pytest.mark.parametrize(
    ("question", "bands"),
    [(None, [2, 1]), ("poor_sleep", [2, 1]), ("topic", [2, 0, 1]), ("strain", [1, 1, 1]), ("mood", [1, 0, 1, 0, 1])],
)
def test_every_chart_works_on_every_measure(coded, question, bands):
    results = browsing.measured_by(coded, question)
    found, rated = overview(results), results.take(results.rated)
    assert (found.bands.tolist(), found.given.tolist()) == (bands, [1, 2, 0, 1, 1, 1, 1])
    shares = [charts.bands_chart(found), charts.labels_chart(found), charts.communities_chart(found)]
    for mark in (mark for chart in shares for mark in chart.marks):
        assert f": {len(rated.select(mark.leads_to))} of " in mark.text
    for chart in (
        *shares,
        time_charts.trend_chart(found),
        time_charts.timeline_chart(people(results).timeline(0), "P"),
    ):
        assert len(figures.render(chart, LIGHT, 500, 300, 1, "").boxes) == len(chart.marks) > 0


@given(st.integers(0, 10**6))
def test_options_score_as_in_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    gold, chances = np.r_[0:3, rng.integers(0, 3, 30)], rng.dirichlet([1, 1, 1], 33)
    answers, probabilities = RISK.settle(chances)
    scores, said = evaluate(RISK, gold[:, None], answers, probabilities), answers[:, 0]
    assert scores.micro_f1 == pytest.approx(metrics.accuracy_score(gold, said))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(gold, said, average="macro"))
    assert scores.auroc == pytest.approx(metrics.roc_auc_score(np.eye(3)[gold], probabilities))
    assert scores.all_yes_micro_f1 == pytest.approx(np.bincount(gold).max() / 33)
    assert scores.scales["risk"].mean_error == pytest.approx(metrics.mean_absolute_error(gold, said))


def test_options_in_order_settle_on_the_median():
    answers, _ = RISK.settle(np.array([[0.4, 0.2, 0.4], [0.6, 0.3, 0.1], [0.5, 0, 0.5]]))
    assert answers.ravel().tolist() == [1, 0, 2]


def test_options_that_differ_only_in_signs_and_one_called_na_are_kept(project, add, tmp_path):
    (tmp_path / "v.toml").write_text('[[questions]]\nname = "v"\noptions = [-1, 1, "NA"]\n')
    add("text,v\none post,-1\ntwo posts,NA\nthree posts,\n", labels={"v": str(tmp_path / "v.toml")})
    results = browsing.read_results(project, runs.find_run(project))
    assert [label.name for label in results.scheme.labels] == ["v_option_1", "v_option_2", "v_option_3"]
    assert results.score[results.rated].tolist() == [0, 2]


def test_several_codebooks_and_coders_come_in_by_question(project, add):
    for labels in ({"*": "risk"}, {"*": "depression", "*second": "risk"}):
        add("text,risk,depression\none post,High,1\n", labels=labels)
    assert [run.name for run in runs.list_runs(project)] == ["gold", "gold-depression", "second"]
