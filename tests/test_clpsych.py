"""The CLPsych shared task: its files, its measures against scikit-learn and SciPy, and cross-validation."""

import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from shared_task import annotated, timeline, write_gold
from sklearn.metrics import cohen_kappa_score, f1_score

from deprisk_desktop.analysis import clpsych as measures
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.posts import iso_day
from deprisk_desktop.study import browsing, clpsych, cross_validating, importing, runs
from deprisk_desktop.study.schemes import find_scheme


def test_what_was_not_annotated_is_missing_and_not_absent(project, add):
    full = annotated("I rang my sister. It helped", ["relating"], 7)
    full["evidence"]["adaptive-state"]["A"] = {"Category": "(4) Of the other state"}
    empty = {"post": "Nothing marked", "Switch": "S", "Well-being": None, "evidence": {"adaptive-state": {}}}
    older = {"post": "Low", "evidence": {"maladaptive-state": {"A": {"Category": "(4) Depressed"}}}}
    assert add(content := json.dumps(timeline("t", [full, empty, older]), sort_keys=True), "t.json").added == 3
    assert add(content, "copy.json").added == 0
    assert add(json.dumps(timeline("u", [{"post": "The same ids"}])), "u.json").added == 1
    gold = browsing.read_results(project, runs.find_run(project, "gold"))
    np.testing.assert_array_equal(gold.answers[0], mind.answers_of(7, (4, 1), ["relating"]))
    assert gold.answered.tolist() == [True, False, True, False]
    np.testing.assert_array_equal(gold.answers[2], [*[np.nan] * 9, 2, 0, 0, 0, 0, 0])
    np.testing.assert_array_equal(gold.changes, [[0, 0], [mind.UNDIRECTED, np.nan], *[[np.nan] * 2] * 2])
    assert iso_day(gold.time[1]) == "2020-02-02"
    assert iso_day(gold.time[2]) == "2020-02-03"
    assert browsing.read_post(project, gold.run, 1).rating.evidence == {"adaptive_B-O": [(18, 27)]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"Well-being": 11}, '"Well-being" in entry 2'), ({"post_id": None}, 'entry 2 has no "post_id"')],
)
def test_a_faulty_timeline_is_refused_whole(project, add, change, cause):
    with pytest.raises(DepRiskError, match=cause):
        add(json.dumps(timeline("t", [annotated("Fine", [], 8), {"post": "Next"} | change])), "t.json")
    assert not runs.list_runs(project)


@pytest.mark.parametrize("seed", range(5))
def test_the_measures_match_independent_ones(seed):
    rng, scheme = np.random.default_rng(seed), find_scheme("mind")
    gold, said = (np.column_stack([rng.choice(q.values, 60) for q in scheme.questions]).astype(float) for _ in range(2))
    gold[rng.random(60) < 0.3, 1], said[:5, 1], gold[gold[:, 1] == 4, 1], said[said[:, 1] == 4, 1] = (
        np.nan,
        np.nan,
        5,
        5,
    )
    scores, rows = measures.state_scores(gold, said), ~np.isnan(gold[:, 1])
    truth, guess = gold[rows, 1], np.nan_to_num(said[rows, 1], nan=1)
    options = {"labels": range(1, 8), "zero_division": 0}
    assert scores["t1sc_ada_A_maF1"] == pytest.approx(
        f1_score(gold[rows, 3], said[rows, 3], average="macro", **options)
    )
    assert scores["t1sc_ada_A_miF1"] == pytest.approx(
        f1_score(gold[rows, 3], said[rows, 3], average="micro", **options)
    )
    assert scores["t1ep_mal_D_f1"] == pytest.approx(f1_score(gold[:, 14] > 0, said[:, 14] > 0))
    assert scores["t1pr_ada_qwk"] == pytest.approx(cohen_kappa_score(truth, guess, weights="quadratic"))
    assert scores["t1pr_ada_spear"] == pytest.approx(spearmanr(truth, guess).statistic)

    (marks, guesses), timelines = rng.random((2, 60, 2)) < 0.1, rng.integers(12, size=60)
    each = [
        f1_score(marks[timelines == t, 0], guesses[timelines == t, 0], zero_division=1) for t in np.unique(timelines)
    ]
    scores = measures.change_scores(marks, guesses, timelines)
    assert scores["t2tl_sw_f1"] == pytest.approx(np.mean(each))
    assert scores["t2pl_esc_f1"] == pytest.approx(f1_score(marks[:, 1], guesses[:, 1]))


@given(*[st.text("abc", min_size=1, max_size=9)] * 2)
def test_rouge_is_the_longest_common_subsequence(first, second):
    def common(a, b):
        return (
            0
            if not (a and b)
            else 1 + common(a[1:], b[1:])
            if a[0] == b[0]
            else max(common(a[1:], b), common(a, b[1:]))
        )

    assert measures.rouge_l_recall(" ".join(first), " ".join(second)) == common(first, second) / len(first)


def test_rouge_stems_and_counts_only_350_words():
    assert measures.rouge_l_recall("Worrying states", "worried state") == 1
    scores = measures.summary_scores([("late", "word " * 350 + "late")])
    assert (scores["t3_rouge_l_recall"], scores["t3_n_trunc"], scores["t3_cs"]) == (0, 1, None)


def test_from_timelines_to_a_scored_submission(project, model, cli, tmp_path):
    gold = write_gold(tmp_path / "gold", timelines=3)
    (gold / "u.json").write_text(json.dumps(timeline("u", [{"post": "🙂"}])))
    project.close()
    cli("import", project.path, gold)
    assert "1 that could not be rated" in cli("clpsych", "export", project.path, "predictions.zip").out
    cli("clpsych", "export", project.path, "perfect.zip", "--run", "gold")
    for name in ("predictions", "perfect"):
        zipfile.ZipFile(tmp_path / f"{name}.zip").extractall(tmp_path / name)
    states, changes, written = (json.loads((tmp_path / f"predictions/task{n}_pred.json").read_text()) for n in "123")
    assert len(states) == len(changes) == 61
    assert states[-1] == {
        "timeline_id": "u",
        "post_id": "p1",
        "adaptive-state": {"Presence": 1},
        "maladaptive-state": {"Presence": 1},
    }
    assert {entry["Switch"] for entry in changes} == {"S", "0"}
    assert len(written) == 3
    assert not any(mark in entry["summary"] for entry in written for mark in ('"', "“", "[", "February", "post-"))

    def scores(name):
        files = (part for n in "123" for part in (f"--task{n}", f"{name}/task{n}_pred.json"))
        return json.loads(cli("clpsych", "score", gold, *files, "--json").out)

    assert [scores("perfect")[key] for key in ("t1sc_miF1", "t1_2_rank", "t2_rank")] == [1, 0, 1]
    assert 0.5 < scores("predictions")["t1sc_miF1"] < 1
    directed = json.loads(cli("summarise", project.path, "--sequences", "--run", "gold", "--json").out)
    assert len(directed) == 3
    assert {record["direction"] for record in directed} <= {"deterioration", "improvement"}
    assert json.loads(cli("evaluate", project.path, "--json").out)["n"] == 60
    with pytest.raises(DepRiskError, match="no predictions for that task"):
        clpsych.score([gold], tmp_path / "perfect/task2_pred.json", None, None)


def test_cross_validation_learns_changes_that_the_rule_misses(project, model, tmp_path):
    importing.import_file(project, write_gold(tmp_path / "gold", timelines=12))
    validation = cross_validating.cross_validate(project, runs.find_run(project, "gold"), Job())
    rule, learned, taught = validation.systems.values()
    assert learned["t2pl_maF1"] > rule["t2pl_maF1"] + 0.1
    assert 0.4 < taught["t1sc_miF1"] < 1
    assert rule["t3_rouge_l_recall"] > 0.3
    kept = browsing.read_results(project, cross_validating.keep(project, validation.learned))
    np.testing.assert_array_equal(kept.answers, browsing.read_results(project, validation.learned.base).answers)
    np.testing.assert_array_equal(kept.changes[:, mind.SWITCH] != 0, validation.learned.marks["switch"])
