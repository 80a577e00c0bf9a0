"""What a user can ask of an open project: each task is its questions, its job, and its closing word."""

from pathlib import Path

from PySide6.QtCore import QObject

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.participants import WINDOW_DAYS
from deprisk_desktop.domain.results import Results, Selection
from deprisk_desktop.gui.dialogs.exporting import ExportDialog, ReportDialog, coverage
from deprisk_desktop.gui.tasks.imports import ImportTasks
from deprisk_desktop.gui.tasks.mind import MindTasks
from deprisk_desktop.gui.tasks.privacy import PrivacyTasks
from deprisk_desktop.gui.tasks.review import ReviewTasks
from deprisk_desktop.gui.tasks.runs import RunTasks
from deprisk_desktop.gui.views.alerts import AlertsView
from deprisk_desktop.gui.views.communities import CommunitiesView
from deprisk_desktop.gui.views.participants import ParticipantsView
from deprisk_desktop.gui.widgets.basics import choose
from deprisk_desktop.gui.workspace import PAGES, Workspace
from deprisk_desktop.reports.analyses import Design
from deprisk_desktop.study import exporting, reporting
from deprisk_desktop.study.exporting import Contents


class Tasks(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._project, self._jobs = workspace, workspace.project, workspace.jobs
        self.runs = RunTasks(workspace)
        self.imports = ImportTasks(workspace, self.runs)
        self.privacy = PrivacyTasks(workspace)
        self.review = ReviewTasks(workspace)
        self.mind = MindTasks(workspace, self.runs)

    def export(self) -> None:
        if not (shown := self._shown()):
            return

        def start(path: Path, contents: Contents) -> None:
            self._jobs.start(
                "Exporting",
                lambda job: exporting.export(self._project, shown[0], path, contents, job),
                lambda rows: self._workspace.tell(exporting.written(rows, path, contents)),
            )

        space, suggestion = self._workspace, Path.home() / f"{self._project.path.stem} ratings"
        dialog = ExportDialog(space, shown[1], suggestion, space.rule, self._window_days())
        dialog.confirmed.connect(start)
        dialog.open()

    def report(self) -> None:
        if not (shown := self._shown()):
            return
        space, results = self._workspace, shown[0]
        communities, alerts = space.findChild(CommunitiesView), space.findChild(AlertsView)  # if they have been opened
        design = communities.design() if communities else Design(rule=space.rule.rule)
        scope, days, person = space.scope, self._window_days(), space.person

        # A slow scorer's replay is taken as the view has it.
        listed = alerts.listed if alerts else None
        replay = listed.replay if alerts and listed and alerts.scorer.currentIndex() else None
        policy = listed.policy if listed else None

        def start(path: Path, person: int, with_text: bool) -> None:
            def work(job: Job) -> None:
                if person:
                    reporting.report_person(self._project, results, person, path, scope, with_text, job)
                else:
                    reporting.report_study(self._project, results, path, scope, design, job, days, replay, policy)

            self._jobs.start("Writing the report", work, lambda _: self._workspace.tell(f"Wrote {path}."))

        offered = (results.names.people[person], person) if person in results.names.people else None
        dialog = ReportDialog(space, shown[1], Path.home() / f"{self._project.path.stem} report", offered)
        dialog.confirmed.connect(start)
        dialog.open()

    def evaluate(self) -> None:
        choose(self._workspace.compare.table, "gold/models")
        self._workspace.pages.setCurrentRow(PAGES.index("Compare"))
        self._workspace.refresh()

    def _window_days(self) -> int:
        return view.days.value() if (view := self._workspace.findChild(ParticipantsView)) else WINDOW_DAYS

    def _shown(self) -> tuple[Results, str] | None:
        """The results, and what they are of in words; if there are any, and no job is running."""
        snapshot, filtered = self._workspace.snapshot, self._workspace.filters.selection() != Selection()
        if not snapshot or not (run := snapshot.results.run) or not self._jobs.free():
            return None
        return snapshot.results, coverage(run.title, len(snapshot.results), filtered)
