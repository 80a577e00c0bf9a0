"""Comparisons, participants, reports and undoing, in the real window."""

import pytest
from conftest import read_csv
from PySide6.QtWidgets import QFileDialog, QMessageBox
from test_studies import FRAME, RATED

from deprisk_desktop.gui.dialogs import exporting
from deprisk_desktop.gui.dialogs.imports import ImportsDialog
from deprisk_desktop.gui.workspace import PAGES


@pytest.fixture
def space(user, project, add):
    add(FRAME.drop(columns="severity").to_csv(index=False), labels={"*": "emotions"})
    user.window.show_project(project)
    return user.settle()


def test_a_point_lists_its_posts(user, space):
    space.pages.setCurrentRow(PAGES.index("Communities"))
    user.settle()
    user.pick(space.communities.by, "arm")
    user.settle()
    canvas = space.communities.page.card.canvas
    arm = canvas.chart.table[1][1]
    user.click_mark(canvas, 0)
    assert space.posts.table.model().rowCount() == ((RATED.arm == arm) & (RATED.anger == 1)).sum()


def test_scores_a_report_and_an_export(user, space, tmp_path, monkeypatch):
    (scores := tmp_path / "scores.csv").write_text(
        "author,date,PHQ-9\n" + "".join(f"marked{n},04/05/2024,{n}\n" for n in range(1, 20))
    )
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(scores), ""))
    monkeypatch.setattr(exporting, "ask_save_path", lambda *asked: tmp_path / f"out.{asked[-1][0]}")
    space.pages.setCurrentRow(PAGES.index("Participants"))
    user.press(user.settle(), "Import scores…")
    user.press(user.dialog(QMessageBox), "Month first")
    user.settle()
    user.press(user.dialog(QMessageBox), "OK")
    assert "2024-04-05" in user.settle().participants.page.card.canvas.chart.marks[0].text

    user.click(space.report_button)
    user.click(user.dialog(exporting.ReportDialog).confirm)
    user.press(user.dialog(QMessageBox), "OK")
    assert "PHQ-9 and severity" in (tmp_path / "out.html").read_text()

    user.click(space.export_button)
    user.pick((dialog := user.dialog(exporting.ExportDialog)).per, "Each assessment")
    user.click(dialog.confirm)
    user.press(user.dialog(QMessageBox), "OK")
    assert len(read_csv(tmp_path / "out.csv")) == 19


def test_an_import_is_undone(user, space):
    user.window.tasks.imports.show_history()
    user.press(user.dialog(ImportsDialog), "Undo this import…")
    user.press(user.dialog(QMessageBox), "Take it out")
    assert user.settle().snapshot.posts == 0
