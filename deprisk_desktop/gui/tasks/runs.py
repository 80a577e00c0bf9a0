"""The tasks that use a model: labelling, teaching, and finding evidence."""

import functools
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.gui.dialogs.consent import ask, with_starter
from deprisk_desktop.gui.dialogs.new_run import NewRunDialog
from deprisk_desktop.gui.dialogs.teaching import TeachDialog
from deprisk_desktop.gui.views.models import ModelsView
from deprisk_desktop.gui.widgets.basics import show_error
from deprisk_desktop.gui.widgets.post_panel import PostPanel
from deprisk_desktop.gui.workspace import PAGES, Workspace
from deprisk_desktop.study import demo, encoding, evidence, labelling, library, planning, shelf
from deprisk_desktop.study.browsing import ShownPost
from deprisk_desktop.study.planning import Plan, UnfitModelError

LONG_JOB_SECONDS = 60


class RunTasks(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._project, self._jobs = workspace, workspace.project, workspace.jobs
        workspace.jobs.label_chosen.connect(self.go_on)
        workspace.new_run_chosen.connect(self.new_run)
        workspace.with_each(ModelsView, lambda view: view.label_chosen.connect(self.new_run))
        workspace.teach_chosen.connect(self.teach)
        workspace.with_each(PostPanel, self._serve)

    def _serve(self, panel: PostPanel) -> None:
        panel.evidence_wanted.connect(functools.partial(self._find_evidence, panel))
        panel.evidence_due.connect(functools.partial(self._fill_in_evidence, panel))

    def go_on(self) -> None:
        """With the run that the job bar speaks of, or else with the starter model on the emotions."""
        snapshot = self._workspace.snapshot
        if snapshot and (run := snapshot.unfinished):
            self._plan(lambda job: planning.plan_for(self._project, run, job), run.recipe["rater"] == encoding.RATER)
        else:
            self.start(Order())

    def label_demo(self) -> None:
        def start() -> None:
            self._jobs.start("Loading the model", functools.partial(demo.label_demo, self._project), stop_text="Pause")

        with_starter(self._workspace, self._workspace.reading, start)

    def label_new_posts(self) -> None:
        """A filter or a sample may not take them in."""
        snapshot = self._workspace.snapshot
        self.go_on() if snapshot and snapshot.unfinished and snapshot.unfinished.whole else self.start(Order())

    def new_run(self, model: str = library.STARTER) -> None:
        if (snapshot := self._workspace.snapshot) and self._jobs.free():
            dialog = NewRunDialog(self._workspace, self._project, snapshot.runs, self._workspace.scope, model)
            dialog.confirmed.connect(self.start)
            dialog.open()

    def start(self, order: Order) -> None:
        def refused(error: BaseException) -> None:
            if not isinstance(error, UnfitModelError):
                show_error(self._workspace, error)
                return
            question = f"{error.reason}\n\nChoose a larger model. If you go on, the run is marked wherever it appears."
            anyway = functools.partial(self.start, replace(order, allow_unfit=True))
            ask(self._workspace, "This model is unfit", question, "Label anyway", anyway, safe=False)

        self._plan(lambda job: planning.plan(self._project, order, job), shelf.needs_starter(order.model), refused)

    def teach(self) -> None:
        if (snapshot := self._workspace.snapshot) and snapshot.results.run and self._jobs.free():
            dialog = TeachDialog(self._workspace, self._project, snapshot.runs, snapshot.results.run)
            dialog.kept.connect(
                lambda name, now: self.start(Order(model=name)) if now else self._workspace.jobs.changed.emit()
            )
            dialog.open()

    def _plan(
        self,
        make: Callable[[Job], Plan],
        needs_starter: bool,
        otherwise: Callable[[BaseException], object] | None = None,
    ) -> None:
        def start() -> None:
            if self._jobs.free():
                self._jobs.start("Loading the model", make, self._confirm, otherwise=otherwise)

        with_starter(self._workspace, self._workspace.reading, start) if needs_starter else start()

    def _confirm(self, plan: Plan) -> None:
        if (plan.seconds or 0) < LONG_JOB_SECONDS:
            self._label(plan)
            return
        question = f"{plan.outlook()}\n\nYou can pause at any time, and see the results so far."
        ask(self._workspace, "Start labelling?", question, "Start", lambda: self._label(plan))

    def _label(self, plan: Plan) -> None:
        def work(job: Job) -> None:
            labelling.carry_out(self._project, plan, job, started=self._workspace.follow_run)

        if self._workspace.pages.currentRow() == PAGES.index("Models"):
            self._workspace.pages.setCurrentRow(PAGES.index("Overview"))
        self._jobs.start("Loading the model", work, stop_text="Pause")

    def _fill_in_evidence(self, panel: PostPanel, run: Run, post: int) -> None:
        """Unasked, so it downloads nothing; where it cannot, the panel offers its button."""

        def find() -> ShownPost | None:
            return None if encoding.download_needed() else evidence.with_evidence(self._project, run, post, Job())

        def show(found: object) -> None:
            panel.show_evidence(run, post, found) if isinstance(found, ShownPost) else panel.find_evidence.show()

        self._workspace.finding.request(panel, find, show, show)

    def _find_evidence(self, panel: PostPanel, run: Run, post: int) -> None:
        if self._jobs.free():
            self._jobs.start(
                "Loading the model",
                lambda job: evidence.with_evidence(self._project, run, post, job),
                lambda found: panel.show_evidence(run, post, found),
            )
