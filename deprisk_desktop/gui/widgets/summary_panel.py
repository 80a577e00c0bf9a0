"""The summary on a person's page: which kind, of which posts, and in whose words."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.summaries import KINDS, OUT_OF_DATE, Method, Statement, Summary
from deprisk_desktop.gui.dialogs.summaries import CompareDialog, EditDialog
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    ask_save_path,
    button,
    choose,
    column,
    combo,
    label,
    offer,
    row,
    show_error,
)
from deprisk_desktop.gui.widgets.summary_text import SummaryText
from deprisk_desktop.study import summarising
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.summarising import Subject, Version


class SummaryPanel(QFrame):
    model_wanted = Signal(object, str)  # the Subject, and the kind
    again_wanted = Signal(object, object)  # the Subject, and the Methods

    def __init__(self, project: Project, reading: Lane) -> None:
        super().__init__()
        self.setObjectName("card")
        self._project, self._reading = project, reading
        self._subjects: list[Subject] = []
        self._versions: list[Version] = []
        self._writing: Subject | None = None
        self.kind, self.scope = combo("Kind of summary", self.reload), combo("Posts to summarise", self.reload)
        self.version = combo("Version", self._show_version)
        offer(self.kind, [(title, kind) for kind, title in KINDS.items()])
        self.text, self.note = SummaryText(), label(role="muted", wrap=True)
        self.stale, self.again = label(OUT_OF_DATE, "problem", wrap=True), button("Write it again", self._again, "link")
        self._actions = (
            button("Edit…", self._edit, "link"),
            button("Use a model…", lambda: self.model_wanted.emit(self.subject, self.kind.currentData()), "link"),
            button("Compare…", self._compare, "link"),
            button("Save…", self._save, "link"),
        )
        choices, actions = row(self.kind, self.scope), row(*self._actions, STRETCH, spacing=0)
        parts = choices, self.version, self.stale, self.again, self.text, self.note, actions
        self.setLayout(column(*parts, margin=12, spacing=6, grow=self.text))

    @property
    def subject(self) -> Subject:
        return self._subjects[self.scope.currentIndex()]

    @property
    def shown(self) -> Version:
        return self._versions[self.version.currentIndex()]

    def show_person(self, timeline: Results, scope: Scope) -> None:
        self._reading.request(self, lambda: summarising.subjects_in(self._project, timeline, scope), self._offer)

    def reload(self) -> None:
        subject, kind = self.subject, self.kind.currentData()
        self._reading.request(self.text, lambda: summarising.versions(self._project, subject, kind), self._list)

    def hear(self, subject: Subject, statement: Statement) -> None:
        """A model's summary, as it is written."""
        if (subject.person, subject.scope) == (self.subject.person, self.subject.scope):
            self.text.show_statements([*(self.text.statements if self._writing is subject else ()), statement])
            self.note.setText("Each sentence appears once it has passed the check.")
            self._writing = subject

    def stop_hearing(self) -> None:
        if self._writing:
            self._writing, self._versions = None, []
            self.reload()

    def _offer(self, subjects: list[Subject]) -> None:
        if self._subjects and self.subject.person != subjects[0].person:
            choose(self.scope, None)
            self._writing = None
        self._subjects = subjects
        offer(self.scope, [(subject.title, subject.scope) for subject in subjects])
        self.reload()

    def _list(self, versions: list[Version]) -> None:
        if versions != self._versions and not self._writing:  # a refresh must not disturb someone who is reading
            self._versions = versions
            offer(self.version, [(version.title, number) for number, version in enumerate(versions)])
            choose(self.version, 0)
            self._show_version()

    def _show_version(self) -> None:
        _, statements, summary = self.shown
        self.text.show_statements(statements)
        self.note.setText(summary.note)
        several, (edit, model, compare, save) = len(self._versions) > 1, self._actions
        for widget, visible in ((self.version, several), (compare, several), (self.note, bool(summary.note))):
            widget.setVisible(visible)
        for warning in (self.stale, self.again):
            warning.setVisible(summary.out_of_date)
        for action in (edit, model, save):
            action.setEnabled(bool(statements))

    def _again(self) -> None:
        method: Method = self.shown.summary.method
        if method.model:
            self.again_wanted.emit(self.subject, [method])
        else:
            self.version.setCurrentIndex(
                next(n for n, each in enumerate(self._versions) if _is_the_rules(each.summary))
            )
            self._show_version()

    def _edit(self) -> None:
        dialog = EditDialog(self, self._project, self.subject, self.shown.summary)
        dialog.accepted.connect(self.reload)
        dialog.open()

    def _compare(self) -> None:
        dialog = CompareDialog(self, self._versions)
        dialog.cited.connect(self.text.cited)
        dialog.show()

    def _save(self) -> None:
        subject, version, title = self.subject, self.shown, "Save the summary, unencrypted and with its quotations"
        if path := ask_save_path(self, title, Path.home() / f"{subject.pseudonym} summary.txt", ["txt"]):
            self._reading.request(
                path,
                lambda: summarising.export(self._project, path, subject, version),
                id,
                lambda e: show_error(self, e),
            )


def _is_the_rules(summary: Summary) -> bool:
    return not (summary.method.model or summary.out_of_date)
