"""The window: projects, importing, the views and exporting."""

import pytest
from conftest import DEMO, PASSPHRASE, read_csv
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLabel, QMessageBox, QTabWidget, QWidget
from window_user import LEFT, highlighted

from deprisk_desktop.gui import theme
from deprisk_desktop.gui.dialogs.doctor import DoctorDialog
from deprisk_desktop.gui.dialogs.exporting import ExportDialog
from deprisk_desktop.gui.dialogs.importing import ImportDialog
from deprisk_desktop.gui.dialogs.imports import ImportReportDialog
from deprisk_desktop.gui.dialogs.passphrase import NewProjectDialog, UnlockDialog
from deprisk_desktop.gui.dialogs.safekeeping import RecoveryDialog
from deprisk_desktop.reports.palette import DARK
from deprisk_desktop.study import labelling, projects

POSTS = """writer,community,date,text,emotions
ann,<b>tea</b>,03/04/2024,🌧🌧 <i>Rain</i> all day. I want to kill myself. More rain.,suicide_intent
ann,<b>tea</b>,05/04/2024,The tomatoes are doing well.,[]
bo,walks,06/04/2024,Quiero morir,
bo,walks,06/04/2024,too,many,cells
"""


@pytest.fixture
def labelled(user, project, add, model):
    add(POSTS.replace("writer", "author"), date_order="day-first")
    labelling.label(project)
    user.window.open_path(project.path, PASSPHRASE)
    return user.settle()


def test_from_a_dropped_file_to_an_export(user, model, tmp_path, monkeypatch):
    (path := tmp_path / "posts.csv").write_text(POSTS, "utf-8")
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path)])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, LEFT, Qt.KeyboardModifier.NoModifier))

    new = user.dialog(NewProjectDialog)
    new.folder.setText(str(tmp_path))
    new.passphrase.setText(PASSPHRASE)
    user.click(new.confirm)
    user.wait(lambda: "differ" in new.problem.text())
    new.repeated.setText(PASSPHRASE)
    user.click(new.confirm)
    recovery = user.dialog(RecoveryDialog)
    projects.open_project(tmp_path / "My study.deprisk", recovery.key.text().lower()).close()
    user.click(recovery.confirm)

    preview = user.dialog(ImportDialog)
    assert "ambiguous" in preview.problem.text()
    assert not preview.confirm.isEnabled()
    assert [preview.roles[role].currentText() for role in ("text", "author")] == ["text", "None"]
    user.pick(preview.roles["author"], "writer")
    user.pick(preview.date_order, "Day first")
    user.wait(preview.confirm.isEnabled)
    assert [preview.posts.item(0, n).text() for n in (2, 3)] == ["ann", "2024-04-03 00:00"]
    user.click(preview.confirm)

    report = user.dialog(ImportReportDialog)
    assert "Skipped 1 row" in report.summary.text()
    user.click(report.confirm)
    space = user.settle()
    assert [tile.figure.text() for tile in space.overview.tiles[:2]] == ["3", "2"]
    assert space.overview.tiles[3].figure.text() == "50.0%"
    assert "1 not in English" in space.overview.tiles[1].note.text()

    monkeypatch.setattr("deprisk_desktop.gui.dialogs.exporting.ask_save_path", lambda *_: tmp_path / "out.csv")
    user.pick(space.filters.community, "walks")
    user.settle()
    user.click(space.export_button)
    user.click(user.dialog(ExportDialog).confirm)
    user.dialog(QMessageBox).accept()
    assert [row["not_rated"] for row in read_csv(tmp_path / "out.csv")] == ["not in English"]


def test_unlocking_and_recent_projects(user, project, home):
    user.window.open_path(project.path)
    dialog = user.dialog(UnlockDialog)
    for passphrase in ("wrong", PASSPHRASE):
        user.qtbot.keyClicks(dialog.passphrase, passphrase)
        user.qtbot.keyClick(dialog.passphrase, Qt.Key.Key_Return)
        if passphrase == "wrong":
            user.wait(lambda: "wrong passphrase" in dialog.problem.text())
    assert user.settle().body.title.text() == "Start with a file of posts"
    user.window.close_project()
    assert user.window.start.recent.item(0).text().startswith("study")
    assert PASSPHRASE not in (home / "settings.json").read_text()


def test_the_model_is_downloaded_only_when_the_user_agrees(user, home):
    user.click(user.window.start.demo)
    question = user.dialog(QMessageBox)
    assert "134 MB" in question.text()
    question.reject()
    assert user.settle().jobs.label_button.isVisible()
    assert not (home / "models").exists()


def test_evidence_is_highlighted_and_text_stays_text(user, labelled):
    labelled.pages.setCurrentRow(1)
    panel = user.settle().posts.panel
    assert panel.text.toPlainText().startswith("🌧🌧 <i>Rain</i> all day.")
    assert panel.badge.badge.flag == "Suicide intent"
    user.click(next(bar for bar in panel.bars if bar.question.flag))
    assert highlighted(panel) == ["I want to kill myself."]
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labelled.findChildren(QLabel) if label.text())

    user.qtbot.keyClick(labelled.posts.table, Qt.Key.Key_Down)
    assert (str(panel.badge.badge), highlighted(panel)) == ("Minimal 0", [])
    user.qtbot.keyClick(labelled.posts.table, Qt.Key.Key_Down)
    assert str(panel.badge.badge) == "Not rated: not in English"


def test_search_and_filters(user, labelled):
    labelled.focus_search()
    user.qtbot.keyClicks(labelled.posts.search, "tomato*")
    user.wait(lambda: labelled.posts.count.text() == "1 post")
    assert "tomatoes" in labelled.posts.panel.text.toPlainText()
    user.pick(labelled.posts.band, "Not rated")
    assert user.settle().posts.body.title.text() == "No post matches"


def test_charts_lead_to_their_posts(user, labelled):
    user.click_mark(labelled.overview.cards[0].canvas, 0)
    assert (labelled.posts.band.currentText(), labelled.posts.listed.post.tolist()) == ("Minimal", [2])
    labelled.pages.setCurrentRow(2)
    people = user.settle().people
    assert "kill myself" in people.page.panel.text.toPlainText()
    user.click_mark(people.page.card.canvas, 1)
    assert "tomatoes" in people.page.panel.text.toPlainText()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Return):
        user.qtbot.keyClick(people.page.card.canvas, key)
    assert "kill myself" in people.page.panel.text.toPlainText()


def test_results_appear_while_labelling_and_it_pauses_and_resumes(user, project, add, model):
    total = sum(add(DEMO + "\n" * number, f"{number}.csv").added for number in range(2))
    user.window.open_path(project.path, PASSPHRASE)
    space = user.settle()
    user.click(space.jobs.label_button)
    user.wait(lambda: space.overview.tiles[1].figure.text() != "0")
    user.click(space.jobs.stop_button)
    assert 0 < user.settle().snapshot.waiting < total
    assert space.jobs.label_button.text() == "Resume labelling"
    user.click(space.jobs.label_button)
    assert user.settle().snapshot.waiting == 0
    assert len(space.snapshot.runs) == 1


def test_scoring_against_gold_and_checking_the_computer(user, labelled):
    user.window.tasks.evaluate()
    user.pick(user.settle().compare.table, "Scores by label")
    assert [user.settle().compare.page.table.item(6, n).text() for n in (0, 2)] == ["Suicide intent", "1"]
    DoctorDialog(user.window).open()
    dialog = user.dialog(DoctorDialog)
    assert "rated two test posts rightly" in dialog.findings.text()
    dialog.accept()


def test_dark_reaches_the_charts_and_the_window_fits_a_small_laptop(user, labelled):
    theme.set_appearance("Dark")
    user.window.resize(1090, 580)  # 1366x768 at 125%
    user.settle()
    assert labelled.overview.cards[0].canvas.grab().toImage().pixelColor(1, 1).name() == DARK.card
    for page in range(labelled.pages.count()):
        labelled.pages.setCurrentRow(page)
        user.settle()
        assert user.window.size().toTuple() == (1090, 580), page


def test_whatever_takes_the_keyboard_has_a_name(user, labelled):
    for page in range(labelled.pages.count()):
        labelled.pages.setCurrentRow(page)
        for widget in user.settle().findChildren(QWidget):
            part = isinstance(widget.parent(), (QComboBox, QAbstractSpinBox, QTabWidget))
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not part:
                assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget
