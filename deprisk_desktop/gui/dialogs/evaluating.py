"""Score a run against gold labels."""

from PySide6.QtWidgets import QWidget

from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import STRETCH, TextTable, choose, combo, label, offer, row
from deprisk_desktop.reports.scores import HEADINGS
from deprisk_desktop.study import evaluating
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.runs import default_run


class EvaluateDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project, runs: list[Run], shown: Run | None) -> None:
        super().__init__(parent, "Score against gold labels")
        self._project, self._runs = project, runs
        self._run, self._gold = combo("Run to score", self._score, 18), combo("Gold run", self._score, 18)
        self.table, self.note = TextTable("Scores"), label(role="muted", wrap=True)
        choices = row(label("Score"), self._run, label("against"), self._gold, STRETCH)
        self.lay_out(choices, self.table, self.note, grow=self.table)
        self.resize(720, 590)
        scored = shown if shown and shown.by_model else default_run(runs, shown)
        alike = (run for run in runs if scored and run != scored and run.scheme.asks_the_same_as(scored.scheme))
        others = sorted(alike, key=lambda run: (run != shown, run.by_model))
        if not scored or not others:
            self.show_problem(
                "This needs two runs of one codebook. Import a file with a column of labels, and label its posts."
            )
            return
        for box, run in ((self._run, scored), (self._gold, others[0])):
            offer(box, [(run.title, number) for number, run in enumerate(runs)])
            choose(box, runs.index(run))
        self._score()

    def _score(self) -> None:
        run, gold = (self._runs[box.currentData()] for box in (self._run, self._gold))
        self.table.fill(HEADINGS, [])
        self.note.clear()
        self.lane.request(self, lambda: evaluating.evaluate(self._project, run, gold), self._show)

    def _show(self, comparison: evaluating.Comparison) -> None:
        self.show_problem(None)
        self.table.fill(HEADINGS, comparison.table.rows())
        self.note.setText(comparison.note())
