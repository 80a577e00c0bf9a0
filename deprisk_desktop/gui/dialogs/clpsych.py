"""Cross-validate against gold timelines, and score a CLPsych submission."""

import functools
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.gui.dialogs.base import Dialog, JobDialog
from deprisk_desktop.gui.dialogs.consent import with_starter
from deprisk_desktop.gui.widgets.basics import STRETCH, TextTable, button, combo, form, having, label, offer, row
from deprisk_desktop.study import clpsych, cross_validating
from deprisk_desktop.study.cross_validating import Validation
from deprisk_desktop.study.projects import Project

PURPOSE = (
    "Scores the starter model with the rule for changes, a model of change learned from the gold labels, and a "
    "head taught by them. Each is scored on timelines that it has not seen, with CLPsych’s official measures."
)


class CrossValidateDialog(JobDialog):
    kept = Signal(object)  # the Run

    def __init__(self, parent: QWidget, project: Project, runs: list[Run]) -> None:
        super().__init__(parent, "Cross-validate by timeline", "Keep the learned changes as a run")
        self._project, self._golds = project, [run for run in runs if run.scheme.is_mind and not run.by_model]
        self._validation: Validation | None = None
        self.gold = combo("Gold run", lambda: None, 20)
        offer(self.gold, [(run.title, number) for number, run in enumerate(self._golds)])
        self.start = button("Cross-validate", lambda: with_starter(self, self.lane, self._start))
        self.table, self.note = TextTable("Cross-validated scores"), label(PURPOSE, "muted", wrap=True)
        self.lay_out(row(label("Against"), self.gold, STRETCH, self.start), self.table, self.note, grow=self.table)
        self.resize(900, 420)
        self.confirm.setEnabled(False)
        if not self._golds:
            self.start.setEnabled(False)
            self.show_problem("This needs gold labels of self-states. Import annotated CLPsych timelines first.")

    def submit(self) -> None:
        def done(run: Run) -> None:
            self.accept()
            self.kept.emit(run)

        if self._validation and (learned := self._validation.learned):
            self.lane.request(self, lambda: cross_validating.keep(self._project, learned), done)

    def _start(self) -> None:
        gold = self._golds[self.gold.currentData()]
        self.run_job(
            "Cross-validating", lambda job: cross_validating.cross_validate(self._project, gold, job), self._show
        )

    def _show(self, validation: Validation) -> None:
        self._validation = validation
        self.table.fill(*validation.table())
        self.note.setText(" ".join(validation.notes))
        self.confirm.setEnabled(validation.learned is not None)


class ScoreDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Score a CLPsych submission", "Score")
        titles = ("Gold folder", "Task 1 file", "Task 2 file", "Task 3 file")
        self.paths = [having(QLineEdit(), accessibleName=title) for title in titles]
        rows = (
            (box.accessibleName(), row(box, button("Choose…", functools.partial(self._choose, box))))
            for box in self.paths
        )
        self.table, self.note = TextTable("Scores"), label(role="muted", wrap=True)
        self.lay_out(form(*rows), self.table, self.note, grow=self.table)
        self.resize(680, 620)

    def submit(self) -> None:
        gold, *tasks = (Path(text) if (text := box.text().strip()) else None for box in self.paths)
        self.show_problem(None if gold else "Choose the folder of gold timelines.")
        if gold:
            self.lane.request(self, lambda: clpsych.score([gold], *tasks), self._show)

    def _choose(self, box: QLineEdit) -> None:
        title = box.accessibleName()
        if box is self.paths[0]:
            box.setText(QFileDialog.getExistingDirectory(self, title) or box.text())
        else:
            box.setText(QFileDialog.getOpenFileName(self, title, "", "JSON (*.json)")[0] or box.text())

    def _show(self, scored: clpsych.Scored) -> None:
        ranks_first = sorted(scored.scores.items(), key=lambda pair: not pair[0].endswith("rank"))
        self.table.fill(("Measure", "Value"), [(k, "undefined" if v is None else f"{v:.6g}") for k, v in ranks_first])
        self.note.setText(" ".join(scored.notes))
