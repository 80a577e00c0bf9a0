"""The tasks that bring data in or take it out again: posts, the roster, and questionnaire scores."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox

from deprisk_desktop.domain.errors import AmbiguousDatesError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.gui.dialogs.consent import ask
from deprisk_desktop.gui.dialogs.importing import DATE_ORDERS, ImportDialog
from deprisk_desktop.gui.dialogs.imports import ImportReportDialog, ImportsDialog, listed
from deprisk_desktop.gui.tasks.runs import RunTasks
from deprisk_desktop.gui.views.participants import ParticipantsView
from deprisk_desktop.gui.widgets.basics import message, show_error
from deprisk_desktop.gui.workspace import Workspace
from deprisk_desktop.study import importing, participants
from deprisk_desktop.study.importing import ImportOptions, ImportRecord, ImportReport


class ImportTasks(QObject):
    def __init__(self, workspace: Workspace, runs: RunTasks) -> None:
        super().__init__(workspace)
        self._workspace, self._project, self._jobs, self._runs = workspace, workspace.project, workspace.jobs, runs
        workspace.with_each(ParticipantsView, self._serve)

    def _serve(self, view: ParticipantsView) -> None:
        view.roster_chosen.connect(self.choose_roster)
        view.scores_chosen.connect(self.choose_scores)
        view.removal_chosen.connect(self._remove)

    def choose_files(self) -> None:
        pattern = " ".join(f"*{suffix}" for suffix in importing.SUFFIXES)
        names, _ = QFileDialog.getOpenFileNames(
            self._workspace, "Import posts", "", f"Posts ({pattern});;All files (*)"
        )
        self.import_files([Path(name) for name in names])

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._workspace, "Import a folder"):
            self.import_files([Path(name)])

    def import_files(self, paths: Sequence[Path]) -> None:
        if paths and self._jobs.free():
            self._workspace.reading.request(self, lambda: importing.grouped(paths), self._preview, self._fail)

    def show_history(self) -> None:
        dialog = ImportsDialog(self._workspace, self._project)
        dialog.undo_chosen.connect(self._undo)
        dialog.open()

    def choose_roster(self) -> None:
        self._import_table("Import a roster", participants.set_roster)

    def choose_scores(self) -> None:
        self._import_table("Import questionnaire scores", participants.import_scores)

    def _import_table(self, title: str, bring: Callable[..., Any]) -> None:
        def start(order: str | None) -> None:
            self._jobs.start(
                title,
                lambda _: bring(self._project, Path(name), order).lines(),
                self._workspace.tell,
                otherwise=refused,
            )

        def refused(error: BaseException) -> None:
            if not isinstance(error, AmbiguousDatesError):
                self._fail(error)
                return
            box = message(self._workspace, title, "Its dates could be read in more than one way. Which comes first?")
            box.setStandardButtons(QMessageBox.StandardButton.Cancel)
            for words, order in DATE_ORDERS[1:]:
                box.addButton(words, QMessageBox.ButtonRole.AcceptRole).clicked.connect(
                    lambda _=False, order=order: start(order)
                )
            box.open()

        if self._jobs.free() and (name := QFileDialog.getOpenFileName(self._workspace, title)[0]):
            start(None)

    def _remove(self, instrument: str) -> None:
        if instrument:
            self._confirm(
                f"Remove all the scores of {instrument}?",
                "Remove",
                lambda _: participants.remove_scores(self._project, instrument),
            )
        else:
            self._confirm(
                "Remove the roster? No post is removed.",
                "Remove",
                lambda _: participants.set_roster(self._project, None),
            )

    def _undo(self, record: ImportRecord) -> None:
        self._confirm(
            importing.undo_question(record), "Take it out", lambda _: importing.undo(self._project, record.number)
        )

    def _confirm(self, question: str, action: str, work: Callable[[Job], object]) -> None:
        if self._jobs.free():
            ask(
                self._workspace,
                "DepRisk",
                question,
                action,
                functools.partial(self._jobs.start, "Removing", work),
                safe=False,
            )

    def _preview(self, groups: list[list[Path]], label_after: bool = False) -> None:
        """Each file or group of like files in turn; cancelling one passes over it."""
        if not groups:
            if label_after:
                self._runs.label_new_posts()
            return
        paths, *rest = groups

        def start(options: ImportOptions, label_now: bool) -> None:
            def work(job: Job) -> tuple[ImportReport, str]:
                report = importing.import_files(self._project, paths, options, job)
                return report, listed(importing.row_problems(self._project, report.number))

            self._jobs.start(
                f"Importing {paths[0].name}",
                work,
                lambda done: self._imported(*done, rest, label_now),
                after_error=lambda: self._preview(rest, label_after),
            )

        dialog = ImportDialog(self._workspace, self._project, paths)
        dialog.confirmed.connect(start)
        dialog.rejected.connect(lambda: self._preview(rest, label_after))
        dialog.open()

    def _imported(self, report: ImportReport, problems: str, rest: list[list[Path]], label_after: bool) -> None:
        if problems or report.passed_over or not report.added:
            dialog = ImportReportDialog(self._workspace, report, problems)
            dialog.finished.connect(lambda: self._preview(rest, label_after and report.added > 0))
            dialog.open()
        else:
            self._preview(rest, label_after)

    def _fail(self, error: BaseException) -> None:
        show_error(self._workspace, error)
