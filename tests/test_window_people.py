"""The window: a person's page, summaries, signatures and the shared task."""

import zipfile

from conftest import PASSPHRASE, TIMELINES
from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QMessageBox
from shared_task import write_gold
from window_user import highlighted

from deprisk_desktop.gui.dialogs.clpsych import CrossValidateDialog, ScoreDialog
from deprisk_desktop.gui.dialogs.importing import ImportDialog
from deprisk_desktop.gui.dialogs.signatures import SignaturesDialog
from deprisk_desktop.gui.dialogs.summaries import CompareDialog, EditDialog, WriteDialog
from deprisk_desktop.library import language_files
from deprisk_desktop.reports.self_state_chart import MeasuredPost
from deprisk_desktop.study import labelling

CRISIS = "\n".join(line for line in TIMELINES.splitlines() if line.startswith(("author", "crisis-1")))


def test_a_citation_opens_its_post_and_an_edit_goes_out_of_date(user, project, add, model, smollm2):
    add(CRISIS)
    labelling.label(project)
    user.window.open_path(project.path, PASSPHRASE)
    (space := user.settle()).pages.setCurrentRow(2)
    page, summary = user.settle().people.page, space.people.page.summary
    assert not summary.isVisible()
    user.click(page.label_states)
    user.wait(lambda: user.settle() and summary.text.statements)
    assert not page.label_states.isVisible()

    number, turn = next((n, s) for n, s in enumerate(summary.text.statements) if "switch for the worse" in s.text)
    summary.text.anchorClicked.emit(QUrl(f"#{number}-6"))
    assert any(turn.text.split("“")[1].split("”")[0] in words for words in highlighted(page.panel))
    assert "Switch" in str(page.panel.badge.badge)
    marks = page.card.canvas.chart.marks
    user.click_mark(
        page.card.canvas,
        next(n for n, m in enumerate(marks) if isinstance(m.leads_to, MeasuredPost) and m.leads_to == 6),
    )
    assert "Suicide intent" in str(page.panel.badge.badge)

    user.press(summary, "Edit…")
    (dialog := user.dialog(EditDialog)).text.setPlainText("<b>One</b> bad night. [post-6]")
    user.click(dialog.confirm)
    user.wait(lambda: summary.text.toPlainText() == "<b>One</b> bad night. [6]")
    assert not summary.stale.isVisible()
    user.press(summary, "Compare…")
    user.click(user.dialog(CompareDialog).confirm)
    add(f"{CRISIS}\ncrisis-1,2031-01-01,I feel proud of myself today.")
    user.wait(summary.stale.isVisible)
    user.click(summary.again)
    assert "Left out, as not rated: 1 post" in summary.note.text()

    language_files.record(smollm2)
    user.pick(summary.scope, summary.scope.itemText(1))
    user.settle()
    user.press(summary, "Use a model…")
    user.click(user.dialog(WriteDialog).confirm)
    user.wait(lambda: user.settle() and "The model wrote" in summary.note.text())
    assert summary.version.currentText().startswith("Smollm2-135m")


def test_the_shared_task_in_the_window(user, project, model, tmp_path, monkeypatch):
    user.window.open_path(project.path, PASSPHRASE)
    user.settle()
    user.window.receive([gold := write_gold(tmp_path / "gold")])
    (preview := user.dialog(ImportDialog)).label_after.setChecked(False)
    assert preview.windowTitle() == "Import gold"
    user.click(preview.confirm)
    user.wait(lambda: user.settle().snapshot.posts == 160)
    tasks = user.window.tasks.mind

    tasks.signatures()
    (found := user.dialog(SignaturesDialog)).sequences.cellActivated.emit(0, 0)
    page = user.settle().people.page
    assert f"post-{page.post}" == found.sequences.item(0, 1).text()
    assert page.summary.scope.itemText(page.summary.scope.count() - 1).startswith("S_sequence1: ")
    user.click(found.confirm)

    tasks.cross_validate()
    user.click((dialog := user.dialog(CrossValidateDialog)).start)
    user.wait(dialog.confirm.isEnabled)
    assert dialog.table.rowCount() == 3
    user.click(dialog.confirm)
    user.wait(lambda: user.settle().snapshot.results.run.name == "mind-learned-changes")

    monkeypatch.setattr("deprisk_desktop.gui.tasks.mind.ask_save_path", lambda *_: tmp_path / "out.zip")
    tasks.export_submission()
    user.dialog(QMessageBox).accept()
    zipfile.ZipFile(tmp_path / "out.zip").extractall(tmp_path)
    tasks.score_submission()
    score = user.dialog(ScoreDialog)
    score.paths[0].setText(str(gold))
    score.paths[2].setText(str(tmp_path / "task2_pred.json"))
    user.click(score.confirm)
    user.wait(score.table.rowCount)
    assert score.table.item(0, 0).text() == "t2_rank"
