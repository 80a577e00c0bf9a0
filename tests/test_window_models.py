"""The window: the model library, codebooks, new runs and teaching."""

import pytest
from conftest import MIXED, PASSPHRASE, SHORT_DEMO
from PySide6.QtWidgets import QMessageBox
from window_user import highlighted

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Scope
from deprisk_desktop.gui.dialogs.importing import ImportDialog
from deprisk_desktop.gui.dialogs.models import BundleDialog, HubDialog
from deprisk_desktop.gui.dialogs.new_run import NewRunDialog
from deprisk_desktop.gui.dialogs.prompt import PromptDialog
from deprisk_desktop.gui.dialogs.scheme import SchemeDialog
from deprisk_desktop.gui.dialogs.teaching import TeachDialog
from deprisk_desktop.study import labelling, library, schemes


@pytest.fixture
def space(user, project, add, model, tiny):
    add(SHORT_DEMO)
    library.add_file(tiny, Job())
    user.window.open_path(project.path, PASSPHRASE)
    return user.settle()


def test_a_model_is_fetched_bundled_removed_and_added_with_no_project(user, hub, tiny, tmp_path, monkeypatch):
    def choose(name):
        user.wait(
            lambda: not user.window.library.jobs.busy and view.lane.idle and name in [m.name for m in view.models]
        )
        view.table.setCurrentCell([model.name for model in view.models].index(name), 0)

    hub.files["mine.gguf"] = tiny.read_bytes()
    user.press(user.window.start, "Models")
    view = user.window.library.view
    choose("qwen3-4b")
    assert "on the processor" in view.advice.text()
    user.click(view.get)
    question = user.dialog(QMessageBox)
    assert "2.5 GB" in question.text()
    question.reject()
    assert not hub.seen

    user.press(view, "From huggingface.co…")
    dialog = user.dialog(HubDialog)
    dialog.repository.setText("lab/mine")
    dialog.file.setText("mine.gguf")
    user.click(dialog.confirm)
    user.press(user.dialog(QMessageBox), "Download")
    choose("mine")
    monkeypatch.setattr("deprisk_desktop.gui.dialogs.models.ask_save_path", lambda *_: tmp_path / "stick.bundle")
    user.press(view, "Make a bundle…")
    user.click(user.dialog(BundleDialog).confirm)
    user.dialog(QMessageBox).accept()
    user.click(view.remove)
    user.press(user.dialog(QMessageBox), "Remove")
    user.wait(lambda: "mine" not in [model.name for model in view.models])
    user.window.receive([tmp_path / "stick.bundle"])
    user.dialog(QMessageBox).accept()
    choose("mine")
    user.click(view.check)
    findings = user.dialog(QMessageBox)
    assert "tokens/s on the processor" in findings.text()
    findings.accept()


def test_a_codebook_is_written_tried_and_run_on_a_sample(user, space, project):
    user.click(space.new_run_button)
    dialog = user.dialog(NewRunDialog)
    user.click(dialog.new_scheme)
    form = user.dialog(SchemeDialog)
    user.qtbot.keyClicks(form.title, "Daily life")
    user.qtbot.keyClicks(form.question, "Topic")
    user.pick(form.kind, "One of several options")
    user.click(form.confirm)
    assert "needs from 2 to 20 options" in form.problem.text()
    form.options.setPlainText("Work: jobs and study\n\n<b>Home")
    user.click(form.add)
    user.qtbot.keyClicks(form.question, "Poor sleep")
    form.numbers["weight"].setValue(2)
    user.qtbot.keyClicks(form.bands, "rested 0, tired: 1")
    user.click(form.confirm)
    user.wait(lambda: dialog.scheme.currentText() == "Daily life")
    assert dialog.model.currentText() == "tiny"
    assert schemes.find_scheme("daily_life", project).questions[0].options[0].definition == "jobs and study"

    user.click(dialog.edit_prompt)
    prompt = user.dialog(PromptDialog)
    prompt.instructions.setPlainText("Own words.")
    assert "jobs and study" in prompt.whole.toPlainText()
    user.click(prompt.confirm)
    dialog.sampled.setChecked(True)
    dialog.sample.setValue(30)
    user.click(dialog.try_button)
    user.wait(lambda: dialog.tried.rowCount() == 10)
    assert "30 posts will take" in dialog.outlook.text()
    user.click(dialog.confirm)
    user.press(user.dialog(QMessageBox), "Label anyway")
    user.wait(lambda: space.snapshot.runs)
    user.settle()
    assert space.snapshot.results.run.recipe["instructions"] == "Own words."
    assert (space.filters.run.currentText(), space.warning.isVisible()) == ("daily_life-tiny (unfit model)", True)
    assert f"{space.snapshot.posts - 30} not selected" in space.overview.tiles[1].note.text()

    for page in (0, 2, 1):
        space.pages.setCurrentRow(page)
        for measure in ("Poor sleep", "Severity", "Topic"):
            user.pick(space.filters.measure, measure)
            assert user.settle().snapshot.results.measure.title == measure
    panel = space.posts.panel
    assert not highlighted(panel)
    user.click(panel.find_evidence)
    user.settle()
    assert highlighted(panel)


@pytest.mark.parametrize("name", ["emotions", "risk", str(MIXED)])
def test_the_form_changes_nothing_that_was_not_edited(user, project, name):
    scheme = schemes.find_scheme(name)
    form = SchemeDialog(user.window, project, scheme)
    for row in range(len(scheme.questions)):
        form.questions.setCurrentRow(row)
    assert (form.scheme().questions, form.scheme().bands) == (scheme.questions, scheme.bands)
    form.reject()


def test_a_run_teaches_a_head_that_labels_the_rest(user, space, project):
    labelling.label(project, Order("depression", scope=Scope(sample=80)))
    user.wait(space.teach_button.isEnabled)
    user.click(space.teach_button)
    dialog = user.dialog(TeachDialog)
    assert not dialog.confirm.isEnabled()
    user.click(dialog.teach)
    user.wait(dialog.confirm.isEnabled)
    assert "split by author" in dialog.note.text()
    user.click(dialog.confirm)
    user.wait(lambda: space.filters.run.currentText() == "depression-depression-head")
    assert user.settle().snapshot.results.rated.sum() > 120


def test_labels_of_any_codebook_are_imported(user, space, tmp_path):
    (path := tmp_path / "coded.csv").write_text("text,level\nSo tired.,High\n")
    user.window.receive([path])
    dialog = user.dialog(ImportDialog)
    user.pick(dialog.labels, "level")
    user.pick(dialog.scheme, "Depression risk")
    dialog.label_after.setChecked(False)
    user.wait(dialog.confirm.isEnabled)
    user.click(dialog.confirm)
    user.wait(lambda: space.overview.tiles[2].title.text() == "Risk: High")
    assert user.settle().overview.tiles[2].figure.text() == "100.0%"
