"""Teach the encoder a head from a run, and see how well it does before keeping it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.gui.dialogs.base import JobDialog
from deprisk_desktop.gui.dialogs.consent import with_starter
from deprisk_desktop.gui.widgets.basics import STRETCH, TextTable, button, choose, combo, having, label, offer, row
from deprisk_desktop.reports.scores import HEADINGS
from deprisk_desktop.study import teaching
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.teaching import Lesson

PURPOSE = (
    "The small model learns to answer as a run does, a large model’s or a person’s. It can then label any number of "
    "posts quickly, in any project. You see how well it agrees with the run before you keep it."
)


class TeachDialog(JobDialog):
    kept = Signal(str, bool)  # the head's name, and whether to label with it now

    def __init__(self, parent: QWidget, project: Project, runs: list[Run], shown: Run) -> None:
        super().__init__(parent, "Teach the small model", "Keep this head")
        self._project, self._runs = project, runs
        self._lesson: Lesson | None = None
        self.teacher = combo("Run to learn from", self._forget, 24)
        offer(self.teacher, [(run.title, number) for number, run in enumerate(runs)])
        choose(self.teacher, runs.index(shown))
        self.match_rates = QCheckBox("Say yes as often as the run does")
        self.match_rates.setToolTip("Better for comparing rates, at a little cost in F1.")
        self.match_rates.toggled.connect(self._forget)
        self.teach = button("Teach", lambda: with_starter(self, self.lane, self._teach))
        self.table, self.note = TextTable("Cross-validated scores"), label(role="muted", wrap=True)
        self.name = having(QLineEdit(), accessibleName="The head’s name")
        self.label_after = having(QCheckBox("Label all posts with it"), checked=True)
        choices = row(label("Learn from"), self.teacher, self.match_rates, STRETCH, self.teach)
        keeping = row(label("Name"), self.name, self.label_after, grow=self.name)
        self.lay_out(choices, self.table, self.note, keeping, grow=self.table)
        self.resize(800, 640)
        self._forget()

    def submit(self) -> None:
        lesson, name = self._lesson, self.name.text().strip()

        def done(_: object) -> None:
            self.accept()
            self.kept.emit(name, self.label_after.isChecked())

        if lesson:
            self.lane.request(self, lambda: teaching.keep(self._project, lesson, name), done)

    def _forget(self) -> None:
        self._lesson = None
        self.table.fill(HEADINGS, [])
        self.note.setText(PURPOSE)
        self.confirm.setEnabled(False)
        self.show_problem(None)

    def _teach(self) -> None:
        run, match_rates = self._runs[self.teacher.currentData()], self.match_rates.isChecked()
        self._forget()
        self.run_job("Teaching", lambda job: teaching.teach(self._project, run, job, match_rates), self._show)

    def _show(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self.table.fill(HEADINGS, lesson.table.rows())
        self.note.setText(lesson.note())
        if not self.name.isModified():
            self.name.setText(teaching.suggested_name(lesson))
        self.confirm.setEnabled(True)
