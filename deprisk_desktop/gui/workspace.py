"""An open project: its views and bars, kept up to date with the file."""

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
)
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.gui.widgets.rule_box import SharedRule
from deprisk_desktop.study import choosing, projects, safekeeping, sampling
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.watching import Snapshot, Watcher

PAGES = ("Overview", "Posts", "People", "Communities", "Participants", "Early alerts", "Review", "Compare", "Models")
WATCH_MILLISECONDS = 1500


class Workspace(QWidget):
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
        self.overview = OverviewView(self.reading, self.drawing)
        self.posts, self.people = PostsView(project, self.reading), PeopleView(project, self.reading, self.drawing)
        self.rule = SharedRule(self)
        self.communities = CommunitiesView(project, self.reading, self.drawing, self.rule)
        self.participants = ParticipantsView(project, self.reading, self.drawing, self.rule)
        self.alerts = AlertsView(project, self.reading, self.drawing, self.jobs)
        self.alerts.post_chosen.connect(self.show_person)
        self.review, self.compare = ReviewView(project, self.reading), CompareView(project, self.reading, self.drawing)
        self._views = (
            self.overview,
            self.posts,
            self.people,
            self.communities,
            self.participants,
            self.alerts,
            self.review,
            self.compare,
        )
        self._stack = having(QStackedWidget(), minimumWidth=600)  # and not the widest view's
        self._first_import = button("Import posts…", self.import_chosen.emit, "primary")
        self._first_import.hide()
        self.body = OrEmpty(self._stack, row(STRETCH, self._first_import, STRETCH))
        self.warning = having(label(UNFIT_WARNING, "problem", wrap=True), objectName="banner", visible=False)
        self.models = ModelsView(self.jobs, in_project=True)
        self._area = QStackedWidget()
        self._area.addWidget(frame(column(self.filters, self.warning, self.body, spacing=0, grow=self.body), "page"))
        self._area.addWidget(self.models)
        self.cloud = having(label(safekeeping.cloud_warning(project.path), "problem", wrap=True), objectName="banner")
        main = column(*[self.cloud] * bool(self.cloud.text()), self._area, self.jobs, spacing=0, grow=self._area)
        self.setLayout(row(self._sidebar(), main, spacing=0, grow=main))
        for view in self._views:  # last, since Qt restyles all inside a widget whenever that gets a new parent
            self._stack.addWidget(view)

        self.pages.currentRowChanged.connect(self._turn_page)
        self.filters.run.activated.connect(self._choose_run)
        self.filters.changed.connect(self.refresh)
        self.jobs.changed.connect(self.refresh)
        self.rule.changed.connect(self.refresh)
        for page in (self.overview, self.communities.page, self.participants.page, self.compare.page):
            page.posts_chosen.connect(self._list_posts)
        self.posts.panel.person_chosen.connect(self.show_person)
        self._watch = QTimer(self, interval=WATCH_MILLISECONDS)
        self._watch.timeout.connect(self._look_for_changes)
        self._watch.start()
        if project.setting("packet") and sampling.samples(project):
            self.pages.setCurrentRow(PAGES.index("Review"))
        self.refresh()

    def refresh(self) -> None:
        run, selection, measure = self._chosen_run, self.filters.selection(), self.filters.measure.currentData()
        paired = self._stack.currentWidget() is self.people
        self.reading.request(self, lambda: self._watcher.snapshot(run, selection, measure, paired), self._show)

    @property
    def scope(self) -> Scope:
        """Of the filters."""
        return choosing.scope_of(self.filters.selection(), self.snapshot.results.names) if self.snapshot else Scope()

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
        self.review.desk.shut()
        for lane in (self.reading, self.drawing, self.finding, self.models.lane):
            lane.close()
        self.project.close()

    def _sidebar(self) -> QWidget:
        self.pages = having(QListWidget(), accessibleName="Views", iconSize=QSize(18, 18))
        for name in PAGES:
            QListWidgetItem(icon(name.lower().replace(" ", "-")), name, self.pages).setSizeHint(QSize(0, ROW_HEIGHT))
        self.pages.setCurrentRow(0)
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
        if self._stack.currentWidget() is self.participants:  # a roster comes before the posts that it admits
            self.participants.show_results(snapshot.results)
            self.body.show_content()
        elif not snapshot.posts:
            self.body.show_empty(
                "Start with a file of posts",
                "Drop a table, a Reddit dump, a personal archive or a folder here. You check it before anything is "
                "stored.",
            )
        elif not len(snapshot.results):
            self.body.show_empty("No post passes these filters", "Widen the dates, or clear the filters above.")
        else:
            self.people.companion = snapshot.companion
            self.alerts.whole = snapshot.whole
            self.communities.runs = self.compare.runs = snapshot.runs
            self.people.scope = self.compare.scope = self.scope
            self._views[self._stack.currentIndex()].show_results(snapshot.results)
            self.body.show_content()
        self.new_run_button.setEnabled(snapshot.posts > 0)
        for needs_run in (self.teach_button, self.export_button, self.report_button):
            needs_run.setEnabled(snapshot.results.run is not None)

    def _turn_page(self, number: int) -> None:
        self.filters.setVisible(number != PAGES.index("Review"))  # it names the runs, and coders are blind
        self._area.setCurrentIndex(number == PAGES.index("Models"))
        if number < len(self._views):
            self._stack.setCurrentIndex(number)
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
