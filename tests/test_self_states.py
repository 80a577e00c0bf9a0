"""MIND ratings by the real encoder and by a language model, their moments of change, and signatures."""

import csv
import io
from collections import defaultdict

import numpy as np
import pytest
from conftest import TIMELINES, read_csv
from hypothesis import given
from hypothesis import strategies as st
from shared_task import CASES

from deprisk_desktop.analysis.change import directed, moments_of_change
from deprisk_desktop.analysis.signatures import signatures
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.orders import Order
from deprisk_desktop.domain.results import Selection
from deprisk_desktop.raters import probes
from deprisk_desktop.raters.logit_rater import LogitRater
from deprisk_desktop.raters.prompts import Prompt
from deprisk_desktop.study import browsing, exporting, labelling, runs
from deprisk_desktop.study.schemes import as_toml, find_scheme, read_scheme

MIND = find_scheme("mind")


def table(header, rows):
    csv.writer(text := io.StringIO()).writerows([header, *rows])
    return text.getvalue()


def changes(levels, noisy=True):
    """A negative level is a post that shows no state."""
    answers = np.array([mind.answers_of(abs(level), (1, 2 if level > 0 else 1), []) for level in levels])
    return moments_of_change(answers, np.ones(len(levels), int), noisy).T.tolist()


def test_the_scheme_has_the_frameworks_numbers(tmp_path):
    numbers = {q.name: [option.code for option in q.options[1:]] for q in MIND.questions if q.options}
    assert numbers["adaptive_A"] == [1, 3, 5, 7, 9, 11, 13]
    assert numbers["maladaptive_D"] == [2, 4, 6]
    assert [(label.question, label.value) for label in MIND.labels] == [(s.question, s.value) for s in mind.SUBELEMENTS]
    assert [MIND.questions[s.question].options[s.value].code for s in mind.SUBELEMENTS] == [
        s.number for s in mind.SUBELEMENTS
    ]
    assert len(MIND.labels) == 32
    (path := tmp_path / "mine.toml").write_text(as_toml(MIND), "utf-8")
    assert read_scheme(path) == MIND


def test_the_starter_meets_its_targets_on_posts_written_apart(project, add, model):
    add(table(["text"], ([case["text"]] for case in CASES)))
    results = browsing.read_results(project, labelling.label(project, Order("mind")).run)
    found = [
        {s.code for s, given in zip(mind.SUBELEMENTS, row, strict=True) if given} for row in MIND.given(results.answers)
    ]
    pairs = [
        (codes, set(case["clear"].split()), set(case["possible"].split()))
        for codes, case in zip(found, CASES, strict=True)
    ]
    assert np.mean([code in codes for codes, clear, _ in pairs for code in clear]) >= 0.7
    assert np.mean([len(codes - clear) for codes, clear, _ in pairs if clear]) <= 1
    assert np.mean([not codes for codes, clear, _ in pairs if not clear]) >= 0.9
    np.testing.assert_array_equal(results.answers[:, mind.PRESENCES] > 1, mind.by_state(results.answers).any(axis=-1))
    for post, answers in zip(results.post.tolist(), results.answers, strict=True):
        answered = {
            name for name, answer in zip(MIND.names[1:], answers[1:], strict=True) if answer > ("presence" in name)
        }
        assert browsing.read_post(project, results.run, post).rating.evidence.keys() == answered | (
            {"wellbeing"} if answered else set()
        )


def test_an_export_has_numbers_and_changes_and_can_be_read_back(project, add, model, tmp_path):
    add(TIMELINES + "crisis-1,2031-01-01,🙂\n,2031-01-01,I feel so lonely tonight.\n")
    run = labelling.label(project, Order("mind")).run
    exporting.export(
        project,
        browsing.read_results(project, run),
        out := tmp_path / "out.csv",
        exporting.Contents("post", True, True),
    )
    *rows, wordless, nobodys = read_csv(out)
    assert [wordless[name] for name in ("wellbeing", "switch", "adaptive_presence", "not_rated")] == [
        "",
        "",
        "",
        "no words",
    ]
    assert [nobodys[name] for name in ("maladaptive_A", "adaptive_A", "switch")] == ["14", "", ""]
    by_author = defaultdict(list)
    for row in rows:
        by_author[row["author"]].append(row)
    for author, own in by_author.items():
        if author.startswith("crisis"):
            assert (own[5]["switch"], own[5]["switch_direction"]) == ("1", "deterioration")
        elif author.startswith("steady"):
            assert {row["switch"] for row in own} | {row["escalation"] for row in own} == {"0"}, author
        else:
            ways = {row[f"{name}_direction"] for row in own for name in mind.CHANGES} - {""}
            assert ways == {"deterioration" if author.startswith("decline") else "improvement"}

    whole = browsing.read_results(project, run)
    crisis = np.flatnonzero(whole.changes[:, mind.SWITCH] == mind.WORSE)[0]
    day = np.datetime64(int(whole.time[crisis]), "s").item().date()
    assert mind.WORSE in whole.select(Selection(first_day=day, last_day=day)).changes[:, mind.SWITCH]

    add(out.read_bytes(), "again.csv", labels={"*": "mind"})
    read_back = browsing.read_results(project, runs.find_run(project, "gold"))
    np.testing.assert_array_equal(read_back.answers[len(whole) :], whole.answers)


@pytest.mark.parametrize(
    ("levels", "switches", "escalations"),
    [
        ([7, 8, 6, 7, 8, 7, 6], [0] * 7, [0] * 7),
        ([8, 8, 2, 8, 8], [0, 0, -1, 1, 0], [0] * 5),
        ([6, 6, 8, 5, 6], [0] * 5, [0] * 5),  # 8 to 5 is two errors of one point
        ([8, 8, 8, 5, 5], [0, 0, 0, -1, 0], [0] * 5),
        ([8, 8, 7, 6, 6, 5, 4, 4], [0] * 8, [0, 0, -1, -1, -1, -1, -1, 0]),
        ([3, 5, 4, 6, 7], [0] * 5, [0, 1, 1, 1, 1]),
        ([8, 7, 6, 5, 2], [0, 0, 0, 0, -1], [0, -1, -1, -1, -1]),
        ([4, -7, 4, -8, 4], [0] * 5, [0] * 5),
        ([-7, -7, 2, -7], [0, 0, -1, 0], [0] * 4),
    ],
)
def test_the_rule_allows_for_a_models_noise(levels, switches, escalations):
    assert changes(levels) == [switches, escalations]


@given(st.lists(st.integers(1, 10), min_size=1, max_size=30))
def test_switches_keep_to_their_definition(levels):
    steps = np.diff(levels, prepend=levels[0])
    exact, allowed = (np.array(changes(levels, noisy)[mind.SWITCH]) for noisy in (False, True))
    np.testing.assert_array_equal(exact, np.sign(steps) * (np.abs(steps) > 2))
    certain = (np.abs(steps) > 3) | (np.array(levels) <= mind.CRISIS)
    np.testing.assert_array_equal(allowed[certain], exact[certain])
    assert not allowed[exact == 0].any()


@given(st.lists(st.integers(5, 7), min_size=1, max_size=60))
def test_a_steady_timeline_has_no_change(levels):
    assert not np.any(changes(levels))


def test_one_persons_post_is_never_compared_with_anothers():
    answers = np.array([mind.answers_of(level, (2, 1), []) for level in (9, 9, 2, np.nan, 2)])
    found = moments_of_change(answers, np.array([1, 1, 2, 2, 2]), True)
    np.testing.assert_array_equal(found[:, mind.SWITCH], [0, 0, 0, np.nan, 0])


def test_annotated_changes_take_their_direction_from_wellbeing():
    marked = np.array([[1, 0], [0, 1], [0, 1], [1, 0], [np.nan, np.nan]])
    found = directed(marked, np.array([7, 7, 4, 8, 8]), np.ones(5, int))
    np.testing.assert_array_equal(found, [[mind.UNDIRECTED, 0], [0, -1], [0, -1], [1, 0], [np.nan, np.nan]])


def test_an_annotated_stretch_that_goes_there_and_back_has_both_directions():
    found = directed(np.array([[0, 0], *[[0, 1]] * 4]), np.array([8, 6, 4, 6, 8]), np.ones(5, int))
    assert found[:, mind.ESCALATION].tolist() == [0, -1, -1, 1, 1]


def test_a_planted_signature_is_found_against_its_base_rate(project, add):
    quiet, omen, fall = (7, 2, 1, "calm", ""), (7, 1, 3, "", "lonely"), (2, 1, 5, "", "depressed")
    rows = [
        (p, n, f"{p} {n}", *post, 2 * (post is omen) or "")
        for p in "abc"
        for n, post in enumerate([quiet] * 4 + [omen, fall])
    ]
    header = ["author", "position", "text", *mind.QUESTIONS[:3], "adaptive_A", "maladaptive_A", "maladaptive_C-S"]
    rest = [name for name in mind.QUESTIONS if name not in header]
    add(table(header + rest, ([*row, *[""] * len(rest)] for row in rows)), labels={"*": "mind"})
    (found,) = signatures(browsing.read_results(project, runs.find_run(project)))
    assert {mind.SUBELEMENTS[label].code for label in found.labels} == {"calm", "lonely", "selfcritical"}
    assert (found.way, found.count, found.changes, found.people, found.base_count, found.base) == (-1, 3, 3, 3, 3, 15)
    assert found.sequences[0] == (1, [3, 4, 5, 6])


def test_a_language_model_gives_coherent_states_with_their_evidence(tiny):
    text = "I slept badly. Then I rang my sister. It rained."
    rating, _ = LogitRater(tiny, Prompt(MIND, "Code it.", definitions=False), True)(text)
    np.testing.assert_array_equal(rating.answers[mind.PRESENCES] > 1, mind.by_state(rating.answers).any(axis=-1))
    assert {"wellbeing", *(MIND.names[n] for n in range(3, 15) if rating.answers[n])} <= rating.evidence.keys()
    assert {text[start:end] for spans in rating.evidence.values() for start, end in spans} <= {
        "I slept badly.",
        "Then I rang my sister.",
        "It rained.",
    }


@pytest.mark.parametrize("question", MIND.questions, ids=MIND.names)
def test_the_probes_correct_a_model_that_sees_states_everywhere(question):
    known, truth = probes._truth(question)
    scores = np.zeros((len(known), len(question.options) or 1))
    scores[known] = 4 * np.eye(len(question.options))[truth.astype(int)] if question.options else truth[:, None] / 2 + 3
    scores[:, 1:] += 6
    settled = probes.calibrate(question, scores).applied(scores)
    np.testing.assert_array_equal(question.decide(settled)[known], truth)
    assert probes.separation(question, settled) == 1
