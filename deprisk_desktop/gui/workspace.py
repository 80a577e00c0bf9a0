"""An open project: its views and bars, kept up to date with the file."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.ratings import UNFIT_WARNING, Run
from deprisk_desktop.domain.results import Listing, Selection
from deprisk_desktop.gui.filter_bar import FilterBar
from deprisk_desktop.gui.job_bar import JobBar
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.theme import icon
from deprisk_desktop.gui.views.alerts import AlertsView
from deprisk_desktop.gui.views.communities import CommunitiesView
from deprisk_desktop.gui.views.compare import CompareView
from deprisk_desktop.gui.views.models import ModelsView
from deprisk_desktop.gui.views.overview import OverviewView
from deprisk_desktop.gui.views.participants import ParticipantsView
from deprisk_desktop.gui.views.people import PeopleView
from deprisk_desktop.gui.views.posts import PostsView
from deprisk_desktop.gui.views.review import ReviewView
from deprisk_desktop.gui.widgets.basics import (
    ROW_HEIGHT,
    STRETCH,
    button,
    column,
    frame,
    having,
    label,
    row,
    show_error,
    tell,
)
from deprisk_desktop.gui.widgets.coding_desk import CodingDesk
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.gui.widgets.figure_page import FigurePage
from deprisk_desktop.gui.widgets.rule_box import SharedRule
from deprisk_desktop.study import choosing, projects, safekeeping, sampling
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.watching import Snapshot, Watcher

PAGES = ("Overview", "Posts", "People", "Communities", "Participants", "Early alerts", "Review", "Compare", "Models")
WATCH_MILLISECONDS = 1500


class Workspace(QWidget):
    """A view is made when it is first wanted: making them all at once would freeze the window."""

    _made = Signal(object)  # the view
    import_chosen, export_chosen, report_chosen = Signal(), Signal(), Signal()
    new_run_chosen, teach_chosen = Signal(), Signal()

    def __init__(self, project: Project, parent: QWidget) -> None:
        super().__init__(parent)
        self.project = project
        self.snapshot: Snapshot | None = None
        self._watcher = Watcher(project)
        self._chosen_run: int | None = None
        self.reading, self.drawing, self.finding = Lane(self), Lane(self), Lane(self)
        self.drawing.failed.connect(lambda error: show_error(self, error))
        self.reading.failed.connect(self._stop_watching)

        self.filters, self.jobs = FilterBar(), JobBar()
        self.rule = SharedRule(self)
        self._stack = having(QStackedWidget(), minimumWidth=600)  # and not the widest view's
        self._first_import = button("Import posts…", self.import_chosen.emit, "primary")
        self._first_import.hide()
        self.body = OrEmpty(self._stack, row(STRETCH, self._first_import, STRETCH))
        self.warning = having(label(UNFIT_WARNING, "problem", wrap=True), objectName="banner", visible=False)
        self._area = QStackedWidget()
        self._area.addWidget(frame(column(self.filters, self.warning, self.body, spacing=0, grow=self.body), "page"))
        self.cloud = having(label(safekeeping.cloud_warning(project.path), "problem", wrap=True), objectName="banner")
        main = column(*[self.cloud] * bool(self.cloud.text()), self._area, self.jobs, spacing=0, grow=self._area)
        self.setLayout(row(self._sidebar(), main, spacing=0, grow=main))

        self.pages.currentRowChanged.connect(self._turn_page)
        self.filters.run.activated.connect(self._choose_run)
        self.filters.changed.connect(self.refresh)
        self.jobs.changed.connect(self.refresh)
        self.rule.changed.connect(self.refresh)
        self.with_each(OverviewView, lambda view: view.posts_chosen.connect(self._list_posts))
        self.with_each(FigurePage, lambda page: page.posts_chosen.connect(self._list_posts))
        self.with_each(PostsView, lambda view: view.panel.person_chosen.connect(self.show_person))
        self.with_each(AlertsView, lambda view: view.post_chosen.connect(self.show_person))
        self._watch = QTimer(self, interval=WATCH_MILLISECONDS)
        self._watch.timeout.connect(self._look_for_changes)
        self._watch.start()
        to_code = project.setting("packet") and sampling.samples(project)
        self.pages.setCurrentRow(PAGES.index("Review" if to_code else "Overview"))

    @cached_property
    def overview(self) -> OverviewView:
        return self._adopt(OverviewView(self.reading, self.drawing))

    @cached_property
    def posts(self) -> PostsView:
        return self._adopt(PostsView(self.project, self.reading))

    @cached_property
    def people(self) -> PeopleView:
        return self._adopt(PeopleView(self.project, self.reading, self.drawing))

    @cached_property
    def communities(self) -> CommunitiesView:
        return self._adopt(CommunitiesView(self.project, self.reading, self.drawing, self.rule))

    @cached_property
    def participants(self) -> ParticipantsView:
        return self._adopt(ParticipantsView(self.project, self.reading, self.drawing, self.rule))

    @cached_property
    def alerts(self) -> AlertsView:
        return self._adopt(AlertsView(self.project, self.reading, self.drawing, self.jobs))

    @cached_property
    def review(self) -> ReviewView:
        return self._adopt(ReviewView(self.project, self.reading))

    @cached_property
    def compare(self) -> CompareView:
        return self._adopt(CompareView(self.project, self.reading, self.drawing))

    @cached_property
    def models(self) -> ModelsView:
        return self._adopt(ModelsView(self.jobs, in_project=True))

    def with_each[W: QWidget](self, kind: type[W], connect: Callable[[W], object]) -> None:
        """Of the widgets of that kind, now and as their views are made."""

        def visit(view: QWidget) -> None:
            for widget in [view] if isinstance(view, kind) else view.findChildren(kind):
                connect(widget)

        visit(self)
        self._made.connect(visit)

    def _adopt[W: QWidget](self, view: W) -> W:
        (self._area if isinstance(view, ModelsView) else self._stack).addWidget(view)
        self._made.emit(view)
        return view

    def refresh(self) -> None:
        run, selection, measure = self._chosen_run, self.filters.selection(), self.filters.measure.currentData()
        self.reading.request(self, lambda: self._watcher.snapshot(run, selection, measure), self._show)

    @property
    def scope(self) -> Scope:
        """Of the filters."""
        return choosing.scope_of(self.filters.selection(), self.snapshot.results.names) if self.snapshot else Scope()

    @property
    def person(self) -> int:
        """Whose page is open, or 0."""
        return view.page.person if isinstance(view := self._stack.currentWidget(), PeopleView) else 0

    def aside[T](self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """For work that is too brief to be a job."""
        self.reading.request(work, work, then, lambda error: show_error(self, error))

    def tell(self, words: str | list[str]) -> None:
        tell(self, words)

    def follow_run(self, run: Run | None) -> None:
        """None follows the latest. Any thread may call it."""
        self._chosen_run = run.id if run else None

    def focus_search(self) -> None:
        self.pages.setCurrentRow(PAGES.index("Posts"))
        self.posts.search.setFocus()

    def shut(self) -> None:
        """Stop any job where it is, and close the file."""
        self._watch.stop()
        for dialog in self.findChildren(QDialog):  # some have jobs of their own
            dialog.reject()
        self.jobs.shut()
        for desk in self.findChildren(CodingDesk):
            desk.shut()
        for lane in self.findChildren(Lane):
            lane.close()
        self.project.close()

    def _sidebar(self) -> QWidget:
        self.pages = having(QListWidget(), accessibleName="Views", iconSize=QSize(18, 18))
        for name in PAGES:
            QListWidgetItem(icon(name.lower().replace(" ", "-")), name, self.pages).setSizeHint(QSize(0, ROW_HEIGHT))
        self.import_button = button("Import posts…", self.import_chosen.emit)
        self.export_button = button("Export…", self.export_chosen.emit)
        self.report_button = button("Report…", self.report_chosen.emit)
        self.new_run_button = button("New run…", self.new_run_chosen.emit)
        self.teach_button = button("Teach…", self.teach_chosen.emit)
        actions = self.import_button, self.new_run_button, self.teach_button, self.export_button, self.report_button
        kind = "Invented people and posts" if projects.is_demo(self.project.path) else "Encrypted project"
        heading = column(
            label(self.project.path.stem, "heading", wrap=True), label(kind, "muted", wrap=True), spacing=2, margin=8
        )
        sidebar = frame(column(heading, self.pages, *actions, margin=10, spacing=5, grow=self.pages), "sidebar")
        sidebar.setFixedWidth(168)
        return sidebar

    def _look_for_changes(self) -> None:
        """Jobs here, and commands in other processes, show up the same way."""
        if self.reading.idle and self.drawing.idle:
            self.reading.request(self._watch, self._watcher.changed, lambda new: self.refresh() if new else None)

    def _stop_watching(self, error: BaseException) -> None:
        self._watch.stop()  # or the same error would come every few seconds
        show_error(self, error)

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        if not self._watch.isActive():
            self._watch.start()
        self.filters.show_choices(snapshot.runs, snapshot.results, snapshot.days)
        self.warning.setVisible(bool(snapshot.results.run and snapshot.results.run.unfit))
        self.jobs.show_backlog(snapshot.selected, snapshot.waiting)
        self._first_import.setVisible(not snapshot.posts and not self.jobs.busy)
        view: Any = self._stack.currentWidget()
        if isinstance(view, ParticipantsView):  # a roster comes before the posts that it admits
            view.show_results(snapshot.results)
            self.body.show_content()
        elif not snapshot.posts:
            self.body.show_empty(
                "Start with a file of posts",
                "Drop a table, a Reddit dump, a personal archive or a folder here. You check it before anything is "
                "stored.",
            )
        elif not len(snapshot.results) and not isinstance(view, ReviewView):  # there the filters are hidden
            self.body.show_empty("No post passes these filters", "Widen the dates, or clear the filters above.")
        else:
            match view:
                case CommunitiesView():
                    view.runs = snapshot.runs
                case AlertsView():
                    view.whole = snapshot.whole
                case PeopleView() | CompareView():
                    view.runs, view.scope = snapshot.runs, self.scope
            view.show_results(snapshot.results)
            self.body.show_content()
        self.new_run_button.setEnabled(snapshot.posts > 0)
        for needs_run in (self.teach_button, self.export_button, self.report_button):
            needs_run.setEnabled(snapshot.results.run is not None)

    def _turn_page(self, number: int) -> None:
        self.filters.setVisible(number != PAGES.index("Review"))  # it names the runs, and coders are blind
        view = getattr(self, PAGES[number].split()[-1].lower())
        self._area.setCurrentIndex(isinstance(view, ModelsView))
        if not isinstance(view, ModelsView):
            self._stack.setCurrentWidget(view)
        self.refresh()

    def _choose_run(self) -> None:
        self._chosen_run = self.filters.run.currentData()
        self.refresh()

    def _list_posts(self, behind: Selection | Listing) -> None:
        assert self.snapshot
        if isinstance(behind, Selection):
            self.filters.narrow(behind)
        self.posts.narrow(self.snapshot.results, behind)
        self.pages.setCurrentRow(PAGES.index("Posts"))
        self.posts.table.setFocus()

    def show_person(self, person: int, post: int | None = None) -> None:
        self.people.wanted, self.people.page.post = person, post
        self.pages.setCurrentRow(PAGES.index("People"))
        self.refresh()
        self.people.table.setFocus()
