"""Teaching a head, and using it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import DEMO, MIXED, PASSPHRASE, SHORT_DEMO, read_csv
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Scope
from deprisk_desktop.raters import teaching as fitting
from deprisk_desktop.raters.head import linear
from deprisk_desktop.raters.scaling import outputs_from
from deprisk_desktop.study import browsing, evaluating, importing, labelling, library, projects, runs, schemes, teaching

SCHEME, DEPRESSION = schemes.find_scheme(str(MIXED)), schemes.find_scheme("depression")
GARDEN = 'title = "Hobbies"\n[[questions]]\ntitle = "Gardening"\ndefinition = "As in: my secret marrow."\n'


@given(st.lists(st.integers(-5, 30), min_size=1), st.integers(2, 10))
def test_an_author_is_never_in_two_folds(authors, count):
    folds = fitting.folds_by(np.array(authors), count)
    assert len(set(zip(authors, folds, strict=True))) == len(set(authors))
    assert len(set(folds)) == min(count, len(set(authors)))


def test_the_ridge_fit_matches_scikit_learn(monkeypatch):
    monkeypatch.setattr(fitting, "PENALTIES", [30.0])
    monkeypatch.setattr(fitting, "SUMMARY_EMPHASES", [1])
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(2, 3, (200, 40)).astype(np.float32), rng.normal(size=(200, 2))
    standard = (inputs - inputs.mean(0)) / inputs.std(0)
    weights, _ = fitting._ridge(inputs, targets, np.arange(200) % 5)
    np.testing.assert_allclose(linear(inputs, weights), Ridge(30).fit(standard, targets).predict(standard), atol=1e-4)


def test_every_kind_of_question_is_learned():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(1500, 40)).astype(np.float32)
    truth = np.c_[
        inputs[:, 0] > 1,
        inputs[:, 1:4].argmax(1),
        np.digitize(inputs[:, 4], [-0.5, 0.5]),
        (5 + 2 * inputs[:, 5]).round().clip(1, 10),
    ]
    weights = fitting.fit_weights(SCHEME, inputs[:1000], truth[:1000], np.arange(1000))
    answers, _ = SCHEME.settle(outputs_from(SCHEME, linear(inputs[1000:], weights)))
    assert (answers == truth[1000:]).mean(axis=0).min() > 0.85


def test_knowing_an_author_earns_nothing_and_rates_can_be_matched():
    rng = np.random.default_rng(0)
    authors = np.repeat(np.arange(60), 10)
    inputs = (rng.normal(size=(60, 50))[authors] + rng.normal(0, 0.1, (600, 50))).astype(np.float32)
    truth = (rng.random(60) < 0.5)[authors, None].astype(float)

    def accuracy(groups):
        scores = fitting.held_out_scores(
            lambda rows: fitting.fit_weights(DEPRESSION, inputs[rows], truth[rows], groups[rows]), inputs, groups, id
        )
        return np.mean((scores > 0) == truth)

    assert accuracy(authors) < 0.65 < 0.9 < accuracy(np.arange(600))
    inputs = rng.normal(size=(3000, 5)).astype(np.float32)
    truth = (inputs[:, :1] + rng.normal(size=(3000, 1)) > 1.5).astype(float)
    best_f1, matched = (
        (linear(inputs, fitting.fit_weights(DEPRESSION, inputs, truth, np.arange(3000), match)) > 0).mean()
        for match in (False, True)
    )
    assert best_f1 > matched == pytest.approx(truth.mean(), abs=0.01)


def test_a_persons_codebook_teaches_a_head_that_works_in_another_project(cli, project, add, model, home, tmp_path):
    (tmp_path / "garden.toml").write_text(GARDEN)
    (tmp_path / "demo.csv").write_text(DEMO, "utf-8")
    rows = [{**row, "coder": int("allotment" in row["community"])} for row in read_csv(tmp_path / "demo.csv")]
    add(json.dumps(rows), "coded.json", labels={"coder": str(tmp_path / "garden.toml")})
    scores = json.loads(cli("teach", project.path, "--from", "coder", "--name", "garden", "--json").out)
    assert scores["auroc"] > 0.75
    content = (home / "heads" / "garden.head").read_bytes()
    assert not [word for word in (b"marrow", b"demo_", b"coder", b"allotment") if word in content]
    assert "already" in cli("teach", project.path, "--from", "coder", "--name", "Garden", ok=False).err

    (tmp_path / "new.csv").write_text(
        "text\nMy exam is on Monday. The runner beans on my plot need more compost.\nI feel so alone.\n"
    )
    with projects.create_project(tmp_path / "other.deprisk", PASSPHRASE) as other:
        importing.import_file(other, tmp_path / "new.csv")
    cli("label", "other.deprisk", "--model", "garden")
    cli("export", "other.deprisk", "out.csv")
    assert [row["gardening"] for row in read_csv(tmp_path / "out.csv")] == ["1", "0"]
    assert cli("explain", "other.deprisk", "1").out.splitlines()[2].endswith("more compost.")
    assert "no other" in cli("label", "other.deprisk", "--model", "garden", "--scheme", "risk", ok=False).err

    (copy := tmp_path / "copy.head").write_bytes(content[:-1] + b"!")
    with pytest.raises(DepRiskError, match="damaged"):
        library.add_file(copy, Job())


def test_a_head_is_not_scored_on_its_lessons_unsaid_and_keeps_its_teachers_mark(project, add, model):
    add(SHORT_DEMO)
    sample, whole = (labelling.label(project, Order("risk", scope=scope)).run for scope in (Scope(sample=100), Scope()))
    lesson = teaching.teach(project, sample)
    teaching.keep(project, lesson, "pupil")
    pupil = labelling.label(project, Order(model="pupil")).run
    assert pupil.scheme == sample.scheme
    apart, same = (evaluating.evaluate(project, pupil, gold) for gold in (whole, sample))
    assert apart.table.scores.n == browsing.read_results(project, whole).rated.sum() - len(lesson.posts)
    assert apart.table.scores.micro_f1 > apart.table.scores.all_yes_micro_f1
    assert ("flatter" in apart.note(), "flatter" in same.note()) == (False, True)

    teaching.keep(project, teaching.teach(project, replace(sample, recipe=sample.recipe | {"unfit": True})), "marked")
    with pytest.raises(DepRiskError, match="taught by a model that cannot"):
        labelling.label(project, Order(model="marked"))
    assert labelling.label(project, Order(model="marked", allow_unfit=True)).run.unfit


@pytest.mark.parametrize(("posts", "cause"), [(5, "at least 20"), (40, "nearly every post")])
def test_too_little_to_learn_from_is_refused(project, add, posts, cause):
    add("text,x\n" + "".join(f"Post {n},{int(n == 0)}\n" for n in range(posts)), labels={"x": "depression"})
    with pytest.raises(DepRiskError, match=cause):
        teaching.teach(project, runs.find_run(project))
