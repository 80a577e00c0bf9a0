"""The bar that runs one long job at a time, and between jobs says what is left to label."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from deprisk_desktop.domain.errors import CancelledError
from deprisk_desktop.domain.jobs import Job, Pace, Progress
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import STRETCH, button, having, label, message, row, show_error

STEPS = 1000


class JobBar(QFrame):
    label_chosen = Signal()
    changed = Signal()  # a job began or ended
    _progressed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("jobBar")
        self.lane = Lane(self)
        self._job: Job | None = None
        self._pace = Pace()
        self.status, self.figures = label(), label(role="muted")
        self.progress = having(QProgressBar(textVisible=False), accessibleName="Progress")
        self.progress.setFixedWidth(220)
        self.stop_button = button("Pause", self.stop)
        self.label_button = button("Label posts", self.label_chosen.emit, "primary")
        self.setLayout(
            row(self.status, self.progress, self.figures, STRETCH, self.stop_button, self.label_button, spacing=14)
        )
        self.setContentsMargins(16, 0, 16, 0)
        self.setFixedHeight(48)
        self._progressed.connect(self._show_progress)
        self._show_buttons()

    @property
    def busy(self) -> bool:
        return self._job is not None

    def free(self) -> bool:
        """If not, the user is told."""
        if self.busy:
            advice = "A job is running. Wait for it, or stop it in the bar at the bottom, and try again."
            message(self, "DepRisk", advice).open()
        return not self.busy

    def start[T](
        self,
        title: str,
        work: Callable[[Job], T],
        then: Callable[[T], object] = lambda _: None,
        *,
        after_error: Callable[[], object] = lambda: None,
        otherwise: Callable[[BaseException], object] | None = None,
        stop_text: str = "Cancel",
    ) -> None:
        """An error goes to `otherwise`, or is shown and then `after_error` follows. Nothing follows a stopped job."""

        def fail(error: BaseException) -> None:
            if isinstance(error, CancelledError):
                return
            if otherwise:
                otherwise(error)
            else:
                show_error(self, error).finished.connect(lambda: after_error())

        self._job = job = Job(self._progressed.emit)
        self._pace = Pace()
        self.stop_button.setText(stop_text)
        self._show_progress(Progress(title, 0, 0, ""))
        self._show_buttons()
        self.lane.request(job, lambda: work(job), lambda result: self._end(then, result), lambda e: self._end(fail, e))
        self.changed.emit()

    def stop(self) -> None:
        if self._job:
            self._job.cancel()

    def shut(self) -> None:
        self.stop()
        self.lane.close()

    def show_backlog(self, posts: int, waiting: int) -> None:
        if self.busy:
            return
        started = 0 < waiting < posts
        if waiting:
            self.status.setText(
                f"{counted(waiting, 'post')} of {posts:,} still to label"
                if started
                else f"{counted(posts, 'post')} to label"
            )
        else:
            self.status.setText("Labelling is up to date" if posts else "No posts yet")
        self.label_button.setText("Resume labelling" if started else "Label posts")
        self.label_button.setVisible(waiting > 0)

    def _show_progress(self, progress: Progress) -> None:
        self.status.setText(progress.stage)
        self.figures.setText(self._pace.describe(progress))
        self.progress.setMaximum(STEPS if progress.total else 0)
        self.progress.setValue(STEPS * progress.done // (progress.total or 1))

    def _show_buttons(self) -> None:
        for widget in (self.progress, self.figures, self.stop_button):
            widget.setVisible(self.busy)
        self.label_button.hide()

    def _end(self, then: Callable[[Any], object], outcome: object) -> None:
        self._job = None
        self.status.clear()
        self._show_buttons()
        self.changed.emit()
        then(outcome)
