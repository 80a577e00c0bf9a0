"""Early alerts: the measures, the policies, the scorers, eRisk's files, and the view."""

import json

import numpy as np
import pytest
from conftest import DEMO
from hypothesis import given
from hypothesis import strategies as st

from deprisk_desktop.analysis import detection, replay
from deprisk_desktop.analysis.policies import POLICIES, Policy, preset_met
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.gui.workspace import PAGES
from deprisk_desktop.importers.truth import read_truth
from deprisk_desktop.store import threads as stored_threads
from deprisk_desktop.study import alerting, browsing, labelling
from deprisk_desktop.study.scoring import Scorer

SAD, FINE = "sadness;hopelessness;worthlessness", "[]"


def scored(weights, scorer=replay.accumulated):
    """By person and round."""
    people, rounds = weights.shape
    row, number = np.divmod(np.arange(weights.size), rounds)
    return scorer(replay.Rounds(None, row, number + 1, np.arange(people) + 1, np.full(people, rounds)), weights.ravel())


def test_the_measures_match_the_check_values():
    found = detection.measures(np.array([1, 10, 0, 4, 0, 0, 0, 0]), np.arange(8) < 3)
    expected = {
        "erde_5": 0.298287,
        "erde_50": 0.171875,
        "f1": 0.666667,
        "latency": 5.5,
        "speed": 0.982457,
        "f_latency": 0.654971,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    ranked = detection.ranking(-np.arange(8.0), np.isin(np.arange(1, 9), (2, 4, 8)))
    assert (ranked["p_10"], ranked["ndcg_10"]) == pytest.approx((0.3, 0.696839), abs=1e-6)
    assert detection.measures(np.array([2000]), np.array([True]))["erde_5"] == 1


@pytest.mark.parametrize(
    ("name", "scores", "first"),
    [("tiered", [0.8] * 9, 3), ("tiered", [0.9], 1), ("window-10", [0.8] * 12, 10), ("window-5", [0.8] * 9, 5),
     ("window-5", [0.7] * 9, 0), ("window-5", [0] * 9 + [1] * 5, 13), ("simple", [0.5, 0.51], 2),
     ("hybrid", [0, 0, 0.95], 3), ("hybrid", [0.6, 0.85], 2)],
)  # fmt: skip
def test_the_presets(name, scores, first):
    met = preset_met(name, np.array([scores], float))[0]
    assert met.any() * (met.argmax() + 1) == first


@given(st.integers(0, 10**6), st.integers(1, 59), st.sampled_from([replay.accumulated, replay.as_given]))
def test_no_score_depends_on_a_later_round(seed, cut, scorer):
    rng = np.random.default_rng(seed)
    weights = np.where(rng.random((6, 60)) < 0.1, np.nan, rng.random((6, 60)) ** rng.integers(1, 20, (6, 1)))
    whole, early = scored(weights, scorer), scored(weights[:, :cut], scorer)
    np.testing.assert_allclose(early.evidence, whole.evidence[whole.round <= cut], rtol=1e-12, atol=1e-12)
    for policy in map(Policy, POLICIES):
        rounds = whole.alert_rounds(policy)
        assert early.alert_rounds(policy).tolist() == (rounds * (rounds <= cut)).tolist()


def test_ordinary_people_do_not_drift_and_a_late_onset_is_noticed():
    chances = np.random.default_rng(0).random((1000, 1200))
    ordinary = (chances < replay.ORDINARY_RATE) * 1.0
    for rate in (0.02, 0.1):
        assert scored(ordinary).alert_rounds(Policy(false_alerts=rate)).astype(bool).mean() <= rate * 1.2
    ordinary[:, 1000:] = chances[:, 1000:] < 0.25
    assert (scored(ordinary).alert_rounds(Policy()) > 1000).mean() > 0.95


def thread(number, own, other="I feel hopeless and worthless and I want to die."):
    opening = {"submission_id": f"s{number}", "user_id": "other", "target": False, "title": other, "body": None}
    reply = {"comment_id": f"c{number}", "parent_id": f"s{number}", "user_id": "subject_A", "target": True}
    return {
        "submission": opening,
        "comments": [reply | {"comment_id": f"c{number}{n}", "body": text} for n, text in enumerate(own)],
    }


def test_a_thread_is_a_round_and_only_the_subject_counts(add, model, project, cli, tmp_path, tiny):
    kind, grave = "The tomatoes came up well this year.", "I feel hopeless and worthless, and I want to die."
    own = [[kind], [], [kind, kind], *[[grave]] * 5]
    add(json.dumps([thread(n, texts) for n, texts in enumerate(own)]), "subject_A.json")
    (tmp_path / "truth.txt").write_text("subject_A 1\nsubject_Z 0\n")
    found = json.loads(
        cli("alerts", "study.deprisk", "--truth", "truth.txt", "--source-ids", "--json", "--decisions", "out").out
    )
    (subject,) = found["subjects"]
    assert (subject["author"], found["f1"]) == ("subject_A", 1)
    assert 4 < subject["alert_round"] <= 8
    decisions = [json.loads(path.read_text())[0]["decision"] for path in sorted((tmp_path / "out").iterdir())]
    assert decisions == [int(n >= subject["alert_round"]) for n in range(1, 9)]
    assert browsing.read_post(project, None, 1).conversation.splitlines()[1].startswith("    ▶ This post")
    for name in ("zero-shot", "summarise"):
        by_model = alerting.replayed(
            project, browsing.read_results(project, None), Scorer(name, str(tiny), True), Job()
        )
        assert by_model.unfit
        assert set(by_model.scores.round.tolist()) <= {1, 3, 4, 5, 6, 7, 8}
        assert name == "summarise" or len(by_model.scores.score) == 7


def test_a_trained_scorer_learns_its_own_signal_and_not_noise(add, model, project, tmp_path):
    rng, plain = np.random.default_rng(0), [line.rpartition(",")[2].strip('"') for line in DEMO.splitlines()[1:60]]
    rows = (
        f"u{p},{f'My cat Number {n} chased the moth.' if p < 10 and n % 2 else rng.choice(plain)}\n"
        for p in range(30)
        for n in range(8)
    )
    add("author,text\n" + "".join(rows))
    results = browsing.read_results(project, labelling.label(project).run)

    def ranking(positive):
        (tmp_path / "truth.csv").write_text(
            "subject,label\n" + "".join(f"u{p},{int(positive(p))}\n" for p in range(30))
        )
        found = alerting.replayed(project, results, Scorer("trained"), Job(), tmp_path / "truth.csv")
        return found.rankings(Policy())[100]["p_10"], found.measures(Policy(false_alerts=0.1))["recall"]

    assert ranking(lambda p: p < 10) == (1, 1)
    assert ranking(lambda p: p % 3 == 0)[0] < 0.7


def test_the_view(add, project, user, tmp_path):
    def rows(name, states):
        return "author,text,emotions\n" + "".join(f"{name},{name} {n},{state}\n" for n, state in enumerate(states))

    add(rows("ann", [SAD] * 9) + rows("bo", [FINE] * 30).partition("\n")[2])
    add(rows("cy", [FINE, SAD] * 5), "later.csv")
    (tmp_path / "truth.txt").write_text("ann 1\nbo 0\ncy 0\n")
    alerting.import_truth(project, tmp_path / "truth.txt")
    user.window.show_project(project)
    user.settle().pages.setCurrentRow(PAGES.index("Early alerts"))
    view = user.settle().alerts
    assert [view.table.model().index(n, 4).data() for n in range(3)] == ["● New", "To look at", ""]
    assert "50.0% of controls" in view.summary.text()
    assert view.posts.item(0, 2).text().startswith("cy")
    user.qtbot.keyClicks(view.decision, "Looked; it is fiction")
    user.press(view, "Record")
    assert "it is fiction" in user.settle().alerts.record.text()

    def median_round():
        return float(user.settle().alerts.summary.text().split("by round ")[1].split(". ")[0])

    usual = median_round()
    view.rate.setValue(0.1)
    assert median_round() > usual
    view.tabs.setCurrentIndex(1)
    assert user.settle().alerts.page.table.rowCount() == 6


def test_the_servers_rounds_keep_their_numbers_when_a_thread_comes_again(add, project):
    comments = [{"commentId": f"c{n}", "parent": "s", "author": "ann", "body": f"Reply {n}"} for n in range(3)]
    for number, so_far in ((0, 1), (1, 2), (3, 3)):
        sent = {"submissionId": "s", "author": "bo", "title": "Hi", "number": number, "targetSubject": "ann"}
        add(json.dumps([sent | {"comments": comments[:so_far]}]), f"round{number}.json")
    with project.reading() as db:
        threads = np.fromiter(stored_threads.rounds(db), replay.THREADS)
    assert replay.Rounds.of(browsing.read_results(project, None), threads).round.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    "content", ["a 1\nb 0", "sep=;\nwho;label\na;1,0\nb;0,0\n;\n", '"a","yes"\r\n"b","no"', "0,a,1\n", "a 2\nb 0"]
)
def test_a_truth_file_is_read_rightly_or_refused(tmp_path, content):
    (path := tmp_path / "truth.csv").write_text(content)
    if content[:3] in ("0,a", "a 2"):
        with pytest.raises(DepRiskError, match="row 1"):
            list(read_truth(path))
    else:
        assert [(each.subject, each.positive) for each in read_truth(path)] == [("a", True), ("b", False)]
