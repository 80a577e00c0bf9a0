"""Samples, blind coding, packets, ensembles and the agreement study, in the window and on the command line."""

import json

import numpy as np
import pytest
from conftest import PASSPHRASE, SHORT_DEMO, read_csv
from PySide6.QtCore import Qt

from deprisk_desktop.api import Study
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Scope
from deprisk_desktop.domain.samples import Code, SampleOrder
from deprisk_desktop.gui.dialogs.base import FormDialog
from deprisk_desktop.gui.dialogs.sampling import SampleDialog
from deprisk_desktop.gui.workspace import PAGES
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.study import browsing, choosing, coding, evaluating, labelling, packets, projects, runs, sampling
from deprisk_desktop.study.schemes import find_scheme

RISK, LEVELS = find_scheme("risk"), ("Low", "Medium", "High")
PACKET = {"DEPRISK_PACKET_PASSPHRASE": "another set of words"}


@pytest.fixture
def rated(add):
    """Two columns of labels, which differ on every fifth post."""
    rows = (
        f"u{n % 9},{'ab'[n % 2]},post {n} by @someone,{LEVELS[n % 3]},{LEVELS[n % 3 if n % 5 else 1]}\n"
        for n in range(60)
    )
    add("author,arm,text,one,two\n" + "".join(rows), labels={"one": "risk", "two": "risk"})


def draw(project, run=None, scheme=RISK, **order):
    sampling.draw(project, browsing.read_results(project, run), scheme, SampleOrder(**order), Scope())
    return sampling.queues(project)[-1]


def code_all(project, queue, answer):
    session = coding.Coding.of(project, queue)
    for post in session.items:
        session.save(post, Code(np.array(answer(post), np.float32)))
    return session.items


def test_agreement_disagreements_and_an_ensemble(rated, cli, tmp_path):
    found = json.loads(cli("agree", "study.deprisk", "one", "two", "--by", "arm", "--json").out)
    assert found["exact_agreement"]["value"] == pytest.approx(52 / 60)
    assert found["fleiss_kappa"]["low"] < found["fleiss_kappa"]["value"] < found["fleiss_kappa"]["high"]
    assert {row["condition"] for row in found["tables"]["pairs"]["rows"]} == {"Combined", "a", "b"}
    assert len(cli("disagreements", "study.deprisk", "one", "two").out.splitlines()) == 9
    cli("ensemble", "study.deprisk", "one", "two", "--rule", "cautious", "--name", "both")
    cli("export", "study.deprisk", "out.csv", "--run", "both")
    assert [row["risk"] for row in read_csv(tmp_path / "out.csv")][:6:5] == ["Medium", "High"]
    assert "in common" in cli("evaluate", "study.deprisk", "--run", "one", "--gold", "both", ok=False).err
    assert "one trial" in cli("agree", "study.deprisk", "one", ok=False).err


def test_samples_overlap_and_add_up(rated, project):
    draw(project, coders=("Ann", "Bo"), size=20, overlap=0.5, strata="arm")
    ann, bo = (set(coding.Coding.of(project, queue).items) for queue in sampling.queues(project))
    assert (len(ann), len(bo), len(ann & bo), sum(post % 2 for post in ann | bo)) == (15, 15, 10, 10)
    more = draw(project, coders=("ann",), size=100)
    assert (more.posts, more.run.name) == (40, "Ann")


def test_chosen_posts_stay_out_of_estimates_and_the_model_is_corrected(project, add, model, cli, tmp_path):
    add(SHORT_DEMO)
    run, none = labelling.label(project).run, lambda _: [0] * 8
    results = browsing.read_results(project, run)
    gravest = code_all(
        project, draw(project, run, run.scheme, coders=("Ann",), size=5, purpose="risk"), lambda _: [1] * 8
    )
    assert results.score[np.isin(results.post, gravest)].min() >= 5
    code_all(project, draw(project, run, run.scheme, coders=("Ann",), size=5, purpose="teach"), none)
    with pytest.raises(DepRiskError, match="random sample"):
        evaluating.evaluate(project, run, runs.find_run(project, "Ann"))
    code_all(project, draw(project, run, run.scheme, coders=("Ann",), size=150, strata="band"), none)
    with Study(project.path, PASSPHRASE) as study:
        sadness = next(row for row in study.run().compare("corrected").rows if row["emotion"] == "Sadness")
    assert sadness["model"] > 0.1 > 1e-9 > sadness["corrected"]
    cli("report", "study.deprisk", "report.html")
    page = (tmp_path / "report.html").read_text()
    assert all(words in page for words in ("Corrected rates", "Krippendorff", "Calibration", "stratified by band"))


def test_only_coded_samples_of_that_codebook_say_whom_codes_speak_for(rated, project):
    draw(project, scheme=find_scheme(), coders=("Ann",), size=20)
    half = choosing.filtered(browsing.read_results(project, None), Scope(where="arm=a"))
    sampling.draw(project, half, RISK, SampleOrder(10, ("Bo",)), Scope())
    posts = np.arange(1, 61)
    coded = np.isin(posts, code_all(project, sampling.queues(project)[-1], lambda _: [0]))
    with project.reading() as db:
        framed, weight = sampling.weights(db, RISK, posts, coded)
    assert (framed.sum(), set(weight[coded])) == (30, {3})


def test_a_packet_goes_to_a_coder_and_back(rated, project, cli, tmp_path):
    draw(project, coders=("Bo",), size=6)
    cli("packet", "make", "study.deprisk", "p.deprisk", "--coder", "Bo", env=PACKET)
    with projects.open_project(tmp_path / "p.deprisk", *PACKET.values()) as packet:
        with packet.reading() as db:
            texts = stored_posts.texts(db, list(range(1, 7)))
            assert not stored_posts.source_names(db)
        assert [run.name for run in runs.list_runs(packet)] == ["Bo"]
        assert all(text.endswith("by [handle]") for text in texts)
        code_all(packet, sampling.queues(packet)[0], lambda post: [int(texts[post - 1].split()[1]) % 3])
    assert "added 6" in cli("packet", "merge", "study.deprisk", "p.deprisk", env=PACKET).out
    assert "added 0" in cli("packet", "merge", "study.deprisk", "p.deprisk", env=PACKET).out
    assert (
        evaluating.evaluate(project, *(runs.find_run(project, name) for name in ("one", "Bo"))).table.scores.micro_f1
        == 1
    )
    with pytest.raises(DepRiskError, match="another passphrase"):
        packets.pack_queue(project, draw(project, coders=("Bo",), size=1), tmp_path / "q.deprisk", PASSPHRASE, Job())
    with (
        projects.create_project(tmp_path / "other.deprisk", PASSPHRASE) as other,
        pytest.raises(DepRiskError, match="not a packet"),
    ):
        packets.merge(other, tmp_path / "p.deprisk", *PACKET.values(), Job())


def test_a_split_job_gives_the_same_ratings(project, add, model, cli):
    add("\n".join(SHORT_DEMO.splitlines()[:21]))
    cli("packet", "split", "study.deprisk", "parts", "--parts", 2, env=PACKET)
    for part in (parts := ("parts/part-1.deprisk", "parts/part-2.deprisk")):
        cli("packet", "work", part, env=PACKET)
    cli("packet", "merge", "study.deprisk", *parts, *parts, env=PACKET)
    merged = labelling.label(project)
    assert merged.labelled == 0
    apart, whole = (
        browsing.read_results(project, run) for run in (merged.run, labelling.label(project, Order(name="again")).run)
    )
    np.testing.assert_array_equal(apart.probabilities, whole.probabilities)


def test_the_agreement_study(add, model, tiny, cli):
    posts = [f"{arm},I walked the dog {n} times today" for n, arm in enumerate("aaabbb")]
    add("\n".join(["arm,text", *posts, "a,I WALKED the dog 0 times  today", "b,so tired"]))
    order = (
        "agreement-study",
        "study.deprisk",
        "--model",
        tiny,
        "--model",
        "starter",
        "--by",
        "arm",
        "--per-condition",
        2,
    )
    done = cli(*order, "--allow-unfit", "--json")
    assert "1 duplicates and 1 fragments" in done.err
    found = json.loads(done.out)
    assert (found["n"], len(found["tables"]["consistency"]["rows"])) == (4, 9)
    assert json.loads(cli(*order, "--allow-unfit", "--json").out) == found


def open_review(user, project):
    user.window.show_project(project)
    (space := user.settle()).pages.setCurrentRow(PAGES.index("Review"))
    return user.settle(), space.review.desk


def at_desk(user, desk, keys):
    user.wait(lambda: desk.isVisible() and desk.saving.idle)
    for key in keys:
        user.qtbot.keyClick(desk, {"\n": Qt.Key.Key_Return, "\x1b": Qt.Key.Key_Escape}.get(key, key))
    user.wait(lambda: desk.saving.idle)


def test_coding_by_keyboard(rated, user, project):
    space, desk = open_review(user, project)
    user.press(space, "Draw a sample…")
    (dialog := user.dialog(SampleDialog)).coders.setText("Ann")
    user.click(dialog.confirm)
    user.press(user.settle(), "Practise first")
    at_desk(user, desk, "1")
    assert desk.feedback.isVisible()
    at_desk(user, desk, "\n\x1b")
    user.press(user.settle(), "Code")
    at_desk(user, desk, "31uf2cv3")  # the last is not taken, since the text is veiled
    assert "post" not in desk.text.toPlainText()
    posts = desk.session.items
    at_desk(user, desk, " 1v\x1b")
    ann = runs.find_run(project, "Ann")
    said = [browsing.read_post(project, ann, post).rating.say(RISK) for post in posts[:5]]
    assert said == ["Risk: High", "Risk: Medium", "not rated: cannot code", "Risk: Low", "not rated: not annotated"]
    assert [remark.about for remark in coding.remarks(project)] == [f"post-{posts[1]}"]
    user.press(user.settle(), "Code")
    at_desk(user, desk, "")
    assert desk.count.text() == "4 of 60 done"


def test_every_table_shows_and_a_disagreement_is_settled(rated, user, project):
    space, desk = open_review(user, project)
    space.pages.setCurrentRow(PAGES.index("Compare"))
    for title in ("Agreement", "Pairs of raters", "Label distributions", "Scores", "Scores by label", "Confusion"):
        user.pick(space.compare.table, title)
        assert user.settle().compare.page.card.canvas.chart.title.startswith(title)
    user.pick(space.compare.table, "Disagreements")
    user.press(user.settle(), "Settle them…")
    at_desk(user, desk, "1")
    assert "one\nRisk: High" in desk.beside.toPlainText()
    assert browsing.read_results(project, runs.find_run(project, "risk-vote")).score[[0, 5, 15]].tolist() == [0, 2, 1]


def test_summaries_are_rated_blind_and_compared(user, project, add, model, cli, tmp_path):
    add(SHORT_DEMO)
    authors = [each["author"] for each in json.loads(cli("summarise", "study.deprisk", "--json").out)]
    (tmp_path / "ours.csv").write_text(
        "author,summary\n" + "".join(f"{a},They have had {n} hard weeks.\n" for n, a in enumerate([*authors, "nobody"]))
    )
    assert "matches no author" in cli("summaries", "study.deprisk", "--add", "ours.csv").out
    space, desk = open_review(user, project)
    user.press(space, "Rate summaries…")
    user.qtbot.keyClicks((dialog := user.dialog(FormDialog)).focusWidget(), "Ann")
    user.click(dialog.confirm)
    at_desk(user, desk, "")
    for _ in range(6):
        assert "post-" not in desk.text.toPlainText()
        at_desk(user, desk, "55555" if "hard weeks" in desk.text.toPlainText() else "22222")
    found = json.loads(cli("summaries", "study.deprisk", "--json").out)
    assert {row["mean"] for row in found["ratings"]["rows"] if row["method"] == "Written by people"} == {5}
    assert abs(found["rating-tests"]["rows"][0]["difference"]) == 3
    assert len(found["diversity"]["rows"]) == 14
