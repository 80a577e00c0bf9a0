"""What a user can ask of an open project: each task is its questions, its job, and its closing word."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.domain.results import Selection
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.gui.dialogs.evaluating import EvaluateDialog
from deprisk_desktop.gui.dialogs.exporting import ExportDialog
from deprisk_desktop.gui.dialogs.importing import ImportDialog, ImportReportDialog
from deprisk_desktop.gui.mind_tasks import MindTasks
from deprisk_desktop.gui.run_tasks import RunTasks
from deprisk_desktop.gui.widgets.basics import message, show_error
from deprisk_desktop.gui.workspace import Workspace
from deprisk_desktop.study import exporting, importing, projects
from deprisk_desktop.study.importing import ImportOptions, ImportReport


class Tasks(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._project, self._jobs = workspace, workspace.project, workspace.jobs
        self.runs = RunTasks(workspace)
        self.mind = MindTasks(workspace, self.runs)

    def choose_files(self) -> None:
        pattern = " ".join(f"*{suffix}" for suffix in importing.SUFFIXES)
        names, _ = QFileDialog.getOpenFileNames(
            self._workspace, "Import posts", "", f"Posts ({pattern});;All files (*)"
        )
        self.import_files([Path(name) for name in names])

    def import_files(self, paths: Sequence[Path]) -> None:
        if paths and self._jobs.free():
            self._workspace.reading.request(
                self, lambda: importing.grouped(importing.files_in(paths)), self._preview, self._fail
            )

    def export(self) -> None:
        snapshot, selection = self._workspace.snapshot, self._workspace.filters.selection()
        if not snapshot or not (run := snapshot.results.run) or not self._jobs.free():
            return

        def start(path: Path, with_text: bool, source_ids: bool) -> None:
            self._jobs.start(
                "Exporting",
                lambda job: exporting.export_ratings(
                    self._project, run, path, with_text=with_text, source_ids=source_ids, selection=selection, job=job
                ),
                lambda posts: self._tell(f"Wrote {counted(posts, 'post')} to {path}."),
            )

        suggestion = Path.home() / f"{self._project.path.stem} ratings.csv"
        dialog = ExportDialog(self._workspace, run.title, len(snapshot.results), selection != Selection(), suggestion)
        dialog.confirmed.connect(start)
        dialog.open()

    def evaluate(self) -> None:
        if snapshot := self._workspace.snapshot:
            EvaluateDialog(self._workspace, self._project, snapshot.runs, snapshot.results.run).open()

    def remember_key(self) -> None:
        done = "This project now opens without its passphrase, for you on this computer."
        self._with_keyring(lambda: projects.remember_key(self._project), done)

    def forget_key(self) -> None:
        self._with_keyring(lambda: projects.forget_key(self._project.path), "This project will ask for its passphrase.")

    def _with_keyring(self, work: Callable[[], object], done: str) -> None:
        self._workspace.reading.request(work, work, lambda _: self._tell(done), self._fail)

    def _preview(self, files: list[list[Path]], label_after: bool = False) -> None:
        """Each file or group of like files in turn; cancelling one passes over it."""
        if not files:
            if label_after:
                self.runs.label_new_posts()
            return
        paths, *rest = files

        def start(options: ImportOptions, label_now: bool) -> None:
            def work(job: Job) -> list[tuple[ImportReport, list[RowProblem]]]:
                with self._project.transaction():
                    reports = [importing.import_file(self._project, path, options, job) for path in paths]
                return [(report, importing.row_problems(self._project, report)) for report in reports]

            self._jobs.start(
                f"Importing {paths[0].name}",
                work,
                lambda done: self._imported(done, rest, label_now),
                after_error=lambda: self._preview(rest, label_after),
            )

        dialog = ImportDialog(self._workspace, self._project, paths)
        dialog.confirmed.connect(start)
        dialog.rejected.connect(lambda: self._preview(rest, label_after))
        dialog.open()

    def _imported(
        self, done: list[tuple[ImportReport, list[RowProblem]]], rest: list[list[Path]], label_after: bool
    ) -> None:
        if any(problems for _, problems in done):
            dialog = ImportReportDialog(self._workspace, done)
            dialog.finished.connect(lambda: self._preview(rest, label_after))
            dialog.open()
        else:
            self._preview(rest, label_after)

    def _tell(self, text: str) -> None:
        message(self._workspace, "DepRisk", text).open()

    def _fail(self, error: BaseException) -> None:
        show_error(self._workspace, error)
