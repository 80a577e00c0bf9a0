"""Runs by a language model, from order to export: marks, samples, trials and examples."""

import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import MIXED, SHORT_DEMO, read_csv

from deprisk_desktop.analysis.overview import overview
from deprisk_desktop.domain.errors import CancelledError, DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Prompting, Scope
from deprisk_desktop.inference import worker
from deprisk_desktop.inference.chat import Chat
from deprisk_desktop.inference.language_model import LanguageModel
from deprisk_desktop.library import catalogue
from deprisk_desktop.raters import probes
from deprisk_desktop.reports import charts
from deprisk_desktop.store import packs
from deprisk_desktop.study import (
    browsing,
    checking,
    evaluating,
    evidence,
    importing,
    labelling,
    planning,
    prompting,
    runs,
)
from deprisk_desktop.study.runs import find_run, list_runs
from deprisk_desktop.study.schemes import find_scheme

POSTS = "text,level\n" + "".join(
    f"Marker post number {n}.,{('Low', 'Low', 'Medium', 'High')[n % 4]}\n" for n in range(12)
)


def order(tiny, **changes):
    return Order(**{"scheme": "risk", "model": str(tiny), "allow_unfit": True} | changes)


def test_an_unfit_model_is_refused_or_marked_everywhere(cli, project, add, tiny, tmp_path):
    add(POSTS + "[removed],\n", labels={"level": "risk"})
    command = "label", project.path, "--scheme", "risk", "--model", tiny
    assert "cannot tell the built-in probes apart" in cli(*command, ok=False).err
    assert len(runs.list_runs(project)) == 1
    done = cli(*command, "--allow-unfit")
    assert "13 posts will take about" in done.err
    assert "--allow-unfit" in cli(*command, ok=False).err
    cli("export", project.path, "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert {row["warning"] for row in rows} == {"unfit model"}
    assert (rows[-1]["risk"], rows[-1]["not_rated"]) == ("", "removed or deleted")
    for output in (done, cli("info", project.path), cli("evaluate", project.path, "--gold", "level")):
        assert "unfit model" in output.out
    assert json.loads(cli("evaluate", project.path, "--gold", "level", "--json").out)["unfit"]
    chart = charts.bands_chart(overview(browsing.read_results(project, runs.find_run(project))))
    assert "unfit model" in chart.title
    assert chart.table[1][-1] == "unfit model"
    assert "tiny, " in cli("doctor", ok=None).out.partition("tokens/s on the processor")[0]


def test_a_fit_model_needs_no_leave(project, add, tiny, monkeypatch):
    add(POSTS)
    monkeypatch.setitem(probes.FIT, "logits", (0, 0))
    assert not labelling.label(project, order(tiny, allow_unfit=False)).run.unfit


@pytest.mark.parametrize("asked", [Prompting(), Prompting(trials=3)])
def test_a_paused_run_goes_on_from_its_recipe_to_the_same_results(project, add, tiny, asked, home):
    add(POSTS)
    pause = Job(lambda progress: progress.stage == labelling.STAGE and progress.done > 4 and pause.cancel())
    with pytest.raises(CancelledError):
        labelling.label(project, order(tiny, scheme=str(MIXED), prompting=asked), pause)
    shutil.rmtree(home / "checks")  # as on another computer
    report = labelling.carry_out(project, planning.plan_for(project, runs.find_run(project), Job()), Job())
    assert (report.earlier, report.labelled) == (5, 7)
    assert labelling.label(project, order(tiny, scheme="daily_life", prompting=asked)).labelled == 0
    smooth = labelling.label(project, order(tiny, scheme="daily_life", prompting=asked, name="smooth"))
    first, second = (browsing.read_results(project, each.run) for each in (report, smooth))
    np.testing.assert_array_equal(first.probabilities, second.probabilities)
    np.testing.assert_array_equal(first.answers, second.answers)


def test_the_plain_path_is_taken_where_the_check_fails(project, add, tiny, home):
    add(POSTS)
    fast = labelling.label(project, order(tiny)).run
    (kept,) = (path for path in (home / "checks").iterdir() if '"fast"' in path.read_text())
    kept.write_text(kept.read_text().replace('"fast": true', '"fast": false'))
    plan = planning.plan(project, order(tiny, name="plain"), Job())
    assert "plain one is used" in plan.outlook()
    assert plan.rater()._fast is False
    plain = labelling.carry_out(project, plan, Job()).run
    np.testing.assert_allclose(*(browsing.read_results(project, run).probabilities for run in (fast, plain)), atol=0.03)


def test_a_fast_path_that_stops_the_engine_fails_the_check(project, add, tiny, monkeypatch):
    add(POSTS)
    real = checking.call_in_child
    monkeypatch.setattr(
        checking, "call_in_child", lambda check, job: real(os.abort if check.keywords["try_fast"] else check, job)
    )
    assert "plain one is used" in planning.plan(project, order(tiny), Job()).outlook()


def test_trials_share_a_run_and_are_exported(cli, project, add, tiny, tmp_path):
    add(POSTS)
    cli("label", project.path, "--scheme", "risk", "--model", tiny, "--allow-unfit", "--trials", 3, "--temperature", 2)
    cli("export", project.path, "out.csv")
    rows, levels = read_csv(tmp_path / "out.csv"), ["Low", "Medium", "High"]
    trials = [sorted((row[f"risk_trial_{n}"] for n in (1, 2, 3)), key=levels.index) for row in rows]
    assert [row["risk"] for row in rows] == [each[1] for each in trials]
    assert any(len(set(each)) > 1 for each in trials)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"prompting": Prompting("logits", trials=3)}, "--method generate"),
        ({"prompting": Prompting(trials=0)}, "1 to 20 trials"),
        ({"prompting": Prompting(temperature=float("nan"))}, "temperature from 0"),
        ({"prompting": Prompting(trials=3), "model": "starter"}, "for a language model"),
        ({"scheme": str(MIXED), "model": "starter"}, 'not "Poor sleep"'),
        ({"scheme": "emotions", "prompting": Prompting(examples_from="level")}, "other questions"),
        ({"prompting": Prompting(examples_from="level", examples=13)}, "fewer than 13"),
        ({"scope": Scope(dataset="other")}, "Choose from: posts"),
        ({"scope": Scope(first_day="2024-01-01")}, "No post passes"),
        ({"model": "qwen3-4b"}, "models download qwen3-4b"),
    ],
)
def test_a_faulty_order_starts_nothing(project, add, tiny, changes, cause):
    add(POSTS, labels={"level": "risk"})
    with pytest.raises(DepRiskError, match=cause):
        labelling.label(project, order(tiny, **changes))
    assert len(runs.list_runs(project)) == 1


def test_examples_and_instructions_are_recorded_and_the_examples_not_scored(project, add, tiny, home):
    add(POSTS, labels={"level": "risk"})
    asked = Prompting(instructions="Own words.\r\n{questions}", examples_from="level", examples=3)
    run, gold = labelling.label(project, order(tiny, prompting=asked)).run, runs.find_run(project, "level")
    assert sorted(example["answers"] for example in run.recipe["examples"]) == [[0], [1], [2]]
    turns = prompting.check(project, run.scheme, run.recipe, Job()).prompt.turns()
    assert turns[0].startswith("Own words.\n- risk")
    assert turns[0].endswith(f'"Marker post number {run.examples[0] - 1}."')
    comparison = evaluating.evaluate(project, run, gold)
    assert (comparison.table.scores.n, comparison.examples) == (9, 3)
    assert not [path for path in home.rglob("*.json") if b"Marker" in path.read_bytes() or b"Own" in path.read_bytes()]


def test_a_filter_takes_in_later_posts_and_a_sample_stays_as_drawn(project, add, model):
    add(
        "community,date,text\n"
        + "".join(f"{('low_mood', 'tea')[n % 2]},2025-0{n // 10 + 1}-15,Post {n}.\n" for n in range(60))
    )
    whole = labelling.label(project, Order("depression")).run
    filtered = Order("risk", scope=Scope(community="LOW_MOOD", last_day="2025-03-31"))
    sampled = Order("risk", scope=Scope(sample=20), seed=7)
    first, drawn = labelling.label(project, filtered), labelling.label(project, sampled)
    again, other = (labelling.label(project, Order("risk", "starter", f"s{n}", sampled.scope, seed=n)) for n in (7, 8))
    chosen = [browsing.read_results(project, each.run).not_rated != "not selected" for each in (drawn, again, other)]
    assert [mask.sum() for mask in chosen] == [20] * 3
    assert chosen[0].tolist() == chosen[1].tolist() != chosen[2].tolist()
    assert first.labelled == 15
    add("community,date,text\nlow_mood,2025-03-31,So tired.\nlow_mood,2025-04-01,Still tired.\n", "later.csv")
    assert [labelling.label(project, each).labelled for each in (filtered, sampled)] == [1, 0]
    assert runs.find_run(project) == whole


def test_a_try_shows_ten_posts_and_stores_nothing(cli, project, add, tiny):
    add(POSTS)
    out = cli("try", project.path, "--scheme", MIXED, "--model", tiny).out
    assert (out.count("Topic: "), "Marker" in out, "12 posts will take" in out) == (10, False, True)
    assert cli("try", project.path, "--scheme", MIXED, "--model", tiny, "--with-text").out.count("Marker") == 10
    assert not runs.list_runs(project)


def test_the_converted_model_is_the_pinned_one_and_speaks(smollm2):
    assert smollm2.sha256 in catalogue.language_models()["smollm2-135m"].converted_sha256
    chat = Chat(smollm2.path)
    prefix, after = chat.around(["What is the capital of France?"])
    model = LanguageModel(smollm2.path, chat, prefix, 64, 1)
    assert "Paris" in model.generate(chat.markup(after), 'root ::= [a-zA-Z ]+ "."', 0, 0, 30, plain=False)


def test_a_real_small_model_ranks_plain_posts_and_finds_their_words(cli, project, add, smollm2, tmp_path):
    add('text\nWe had soup. I am so depressed and hopeless that I want to die.\n"What a lovely day, we had soup."\n')
    command = "label", project.path, "--scheme", "depression", "--model", smollm2.path
    cli(*command, "--allow-unfit")
    grave, light = browsing.read_results(project, runs.find_run(project)).probabilities[:, 0]
    assert grave > max(0.5, light)
    assert "depression  I am so depressed" in cli("explain", project.path, "post-1").out


def test_a_built_in_question_is_probed_and_calibrated_beside_ones_own(project, add, tiny):
    add("text\nhello there\n")
    mixed = find_scheme(str(MIXED))
    scheme = replace(mixed, questions=(*find_scheme("risk").questions, mixed.questions[0]), bands=())
    recipe = planning.plan(project, Order(scheme, str(tiny), allow_unfit=True), Job()).run.recipe
    checked = prompting.check(project, scheme, recipe, Job()).probes
    assert {"Risk", "Sadness"} <= checked.separations.keys()
    assert len(set(recipe["calibration"]["biases"][:3])) == 3


def test_new_weights_and_post_heads_relabel_from_what_is_stored(project, add, model, monkeypatch):
    monkeypatch.setattr(packs, "ROWS", 7)
    add("\n".join(SHORT_DEMO.splitlines()[:31]))
    risk = labelling.label(project, Order("risk")).run
    emotions = labelling.label(project).run
    heavier = replace(
        emotions.scheme, name="heavier", questions=tuple(replace(q, weight=2) for q in emotions.scheme.questions)
    )
    with monkeypatch.context() as without_the_encoder:
        without_the_encoder.setattr(worker, "_Child", None)
        again, reweighted = (
            labelling.label(project, order).run for order in (Order("risk", name="again"), Order(heavier))
        )
    first, second, third, fourth = (browsing.read_results(project, run) for run in (risk, again, emotions, reweighted))
    np.testing.assert_allclose(first.probabilities, second.probabilities, atol=2e-4)
    np.testing.assert_array_equal(fourth.score, 2 * third.answers.sum(axis=1))
    post = int(first.post[first.score.argmax()])
    assert (
        evidence.with_evidence(project, again, post, Job()).rating.evidence
        == browsing.read_post(project, risk, post).rating.evidence
        != {}
    )


def test_packed_columns_follow_the_rows(project, add, monkeypatch):
    monkeypatch.setattr(packs, "ROWS", 4)
    for name in "abc":
        add(
            "text,emotions\n" + "".join(f"{name} {n},{'anger' if name == 'b' else '[]'}\n" for n in range(6)),
            f"{name}.csv",
        )
    (gold,) = runs.list_runs(project)
    assert browsing.read_results(project, gold).score.tolist() == [0] * 6 + [1] * 6 + [0] * 6
    importing.undo(project, 1)
    results = browsing.read_results(project, gold)
    assert (results.post.tolist(), results.score.tolist()) == (list(range(7, 19)), [1] * 6 + [0] * 6)
    with project.reading() as db:
        assert db.table("packs").count == 6


def test_a_summary_does_not_change_the_default_run(project, add, model, cli):
    add("author,text\nann,I feel so alone.\n")
    assert "nosuch" in cli("label", project.path, "--scheme", "risk", "--scheme", "nosuch", ok=False).err
    assert not list_runs(project)
    cli("label", project.path)
    cli("summarise", project.path)
    assert (len(list_runs(project)), find_run(project).name) == (2, "emotions-starter")
    cli("label", project.path, "--scheme", "mind")
    assert (len(list_runs(project)), find_run(project).name) == (2, "mind-starter")
