import functools
import os
import shutil
import time

import numpy as np
import psutil
import pytest
from conftest import DEMO, SHORT_DEMO

from deprisk_desktop.domain.errors import CancelledError, DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Scope
from deprisk_desktop.domain.results import Selection
from deprisk_desktop.inference.encoder import Encoder
from deprisk_desktop.inference.worker import map_in_child
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.study import agreeing, browsing, encoding, labelling, planning, runs
from deprisk_desktop.study.schemes import find_scheme
from deprisk_desktop.study.watching import Watcher

pytestmark = pytest.mark.usefixtures("model")


def stored(project, name):
    with project.reading() as db:
        sql = "SELECT post, answers, probabilities, evidence, not_rated FROM ratings WHERE run = ? ORDER BY post"
        return db.execute(sql, [runs.find_run(project, name).id]).fetchall()


def rated_so_far(project):
    with project.reading() as db:
        return db.table("ratings").count


def test_pause_crash_and_kill_all_end_with_the_same_results(project, add, cli):
    total = sum(add(DEMO.replace("demo_", f"copy{n}_"), f"{n}.csv").added for n in range(4))

    pause = Job(lambda progress: progress.done and pause.cancel())
    with pytest.raises(CancelledError):
        labelling.label(project, Order(name="rough"), job=pause)
    paused = rated_so_far(project)
    assert 0 < paused < total

    process = cli("label", project.path, "--name", "rough", wait=False)
    while rated_so_far(project) == paused and process.poll() is None:
        time.sleep(0.005)
    (child,) = psutil.Process(process.pid).children()
    assert "DEPRISK_PASSPHRASE" not in child.environ()
    process.kill()
    process.communicate()
    while child.is_running() and child.status() != psutil.STATUS_ZOMBIE:  # it must not outlive its parent
        time.sleep(0.01)
    killed = rated_so_far(project)
    assert paused < killed < total

    crashes = []

    def crash_once(progress):
        if progress.done > killed and not crashes:
            crashes.extend(psutil.Process().children())
            crashes[0].kill()

    report = labelling.label(project, Order(name="rough"), job=Job(crash_once))
    assert (report.earlier, report.labelled, len(crashes)) == (killed, total - killed, 1)
    labelling.label(project, Order(name="smooth"))
    assert stored(project, "rough") == stored(project, "smooth")


def test_later_posts_join_the_run_and_a_post_rates_the_same_in_any_company(project, add):
    add("text\nI feel so alone.\n")
    first = labelling.label(project)
    reader = browsing.ResultsReader(project)
    reader.read(first.run)
    add("text\nThe bus was late.\n...\nI feel so alone.\n", "later.csv")
    assert reader.read(first.run).not_rated.tolist() == ["", *["not labelled yet"] * 3]

    second = labelling.label(project)
    assert (second.run, second.earlier, second.labelled) == (first.run, 1, 3)
    results = reader.read(first.run)
    np.testing.assert_array_equal(results.probabilities[0], results.probabilities[3])
    np.testing.assert_array_equal(results.answers, browsing.read_results(project, first.run).answers)
    with project.reading() as db:
        assert db.execute("SELECT post, length(vector) FROM vectors").fetchall() == [(1, 834), (2, 834), (4, 834)]
    assert labelling.label(project).labelled == 0


def test_a_run_of_the_first_release_is_added_to_unskimmed(project, add, model):
    recipe = {
        "rater": "encoder",
        "encoder": "starter-6L-3e4b7dc4f24d",
        "weights": "Q8_0",
        "head": "e68fa9008bf51d6dad051a3aba8df542bf512c277cac44372f1d603014a8ff7d",
        "reading": 1,
    }
    add("text\nWe had tea in the garden.\n")
    with project.transaction() as db:
        old = stored_runs.add_run(db, "emotions-starter", find_scheme(), recipe)
    assert planning.resumable(old)
    assert labelling.label(project).run.recipe == recipe
    vectors = Encoder(starter_files.gguf_path(starter(), "Q8_0")).encode(["We had tea in the garden."])
    exact = encoding.sentence_head().score(vectors, 6).probabilities
    assert browsing.read_results(project, old).probabilities[0] == pytest.approx(exact, abs=1e-4)
    assert labelling.label(project, labelling.Order(name="new")).run.recipe["skimmed"]


def test_another_recipe_starts_another_run(project, add, monkeypatch):
    add("text\nhello there\n")
    first = labelling.label(project).run
    monkeypatch.setattr(encoding, "READING_VERSION", -1)
    assert labelling.label(project).run.name == f"{first.name}-2"
    with pytest.raises(DepRiskError, match="made another way"):
        labelling.label(project, Order(name=first.name))


def test_a_run_keeps_its_weight_type_on_another_computer(project, add, home, starter_folder, monkeypatch):
    shutil.copytree(starter_folder / "starter", home / "models" / "starter")
    add("text\nI feel so alone.\n")
    with monkeypatch.context() as first_computer:
        first_computer.setattr(encoding, "weight_type_here", lambda *_: "F16")
        run = labelling.label(project).run
    add("text\nI feel so alone.\nAgain.\n", "later.csv")
    assert (labelling.label(project).run, run.recipe["weights"]) == (run, "F16")
    first, second, _ = browsing.read_results(project, run).probabilities
    np.testing.assert_array_equal(first, second)


def test_a_child_that_keeps_dying_is_an_error():
    with pytest.raises(DepRiskError, match="stopped 3 times"):
        list(map_in_child(os.abort, [(None, ["text"])], Job()))


def test_a_fault_in_the_child_does_not_quote_its_input():
    with pytest.raises(DepRiskError, match="ValueError") as failure:
        list(map_in_child(functools.partial(type, 0.0), [(None, ["secret"])], Job()))
    assert "secret" not in str(failure.value)


def test_another_skimmers_run_and_vectors_are_kept_but_not_added_to(project, add, monkeypatch):
    add("text\nI feel so alone.\n")
    with monkeypatch.context() as patch:
        patch.setattr(encoding, "skimmer_identity", lambda: True)
        old = labelling.label(project).run
    seen = Watcher(project).snapshot(None, Selection())
    assert (seen.results.rated.tolist(), seen.waiting, seen.unfinished) == ([True], 0, None)
    risk = labelling.label(project, Order("risk")).run
    assert browsing.read_post(project, risk, 1).rating.evidence  # which only a fresh reading gives
    assert labelling.label(project).run != old


def test_a_reader_does_no_work_twice_and_misses_nothing_new(project, add):
    add(SHORT_DEMO)
    first, second = (labelling.label(project, Order(name=name, scope=Scope(sample=40))).run for name in "ab")
    reader, both = browsing.ResultsReader(project), agreeing.ensemble(project, [first, second])
    assert reader.read(both) is reader.read(both)
    np.testing.assert_array_equal(reader.read(both).score, browsing.read_results(project, first).score)
    states = labelling.label(project, Order("mind")).run
    everyone = reader.read(states)
    assert np.nansum(np.abs(everyone.changes)) > 0
    for person in np.unique(everyone.person).tolist():
        rows = np.flatnonzero(everyone.person == person)[-3:]  # their changes rest on earlier posts too
        beside, _ = browsing.states_and_measure(project, reader.read(first).take(rows))
        np.testing.assert_array_equal(everyone.take(rows).changes, everyone.changes[rows])
        np.testing.assert_array_equal(beside.changes, everyone.changes[rows])
