"""What the dialogs share: a title, a place for a problem, buttons, and a thread for slow work."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from deprisk_desktop.domain.errors import explain
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.gui.job_bar import JobBar
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import Item, TextTable, button, column, form, frame, having, label


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, action: str | None = None) -> None:
        """With an `action`, its button calls `submit`; without one the dialog only closes."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self.lane = Lane(self)
        self.lane.failed.connect(self.show_problem)
        self.problem = label(role="problem", wrap=True)
        self.problem.hide()
        self.confirm = button(action or "Close", self.submit, "primary")
        self._buttons = QDialogButtonBox()
        self._buttons.addButton(self.confirm, QDialogButtonBox.ButtonRole.AcceptRole)
        if action:
            self._buttons.addButton(button("Cancel", self.reject), QDialogButtonBox.ButtonRole.RejectRole)
        self.confirm.setDefault(True)

    def lay_out(self, *items: Item, grow: Item = None) -> None:
        title = label(self.windowTitle(), "title", wrap=True)
        self.setLayout(column(title, *items, self.problem, self._buttons, margin=20, spacing=12, grow=grow))
        self.problem.hide()

    def submit(self) -> None:
        self.accept()

    def show_problem(self, problem: BaseException | str | None) -> None:
        self.problem.setText(explain(problem) if isinstance(problem, BaseException) else problem or "")
        self.problem.setVisible(bool(problem))
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def done(self, result: int) -> None:
        self.lane.close()
        super().done(result)


class JobDialog(Dialog):
    """With a job of its own, during which the form rests."""

    def __init__(self, parent: QWidget, title: str, action: str) -> None:
        super().__init__(parent, title, action)
        self.jobs = having(JobBar(), objectName="", visible=False)
        self.jobs.changed.connect(self._follow_job)

    def lay_out(self, *items: Item, grow: Item = None) -> None:
        self._body = frame(column(*items, spacing=12, grow=grow), "page")
        super().lay_out(self._body, self.jobs, grow=self._body)

    def run_job[T](self, title: str, work: Callable[[Job], T], then: Callable[[T], object]) -> None:
        self.show_problem(None)
        self.jobs.start(title, work, then, otherwise=self.show_problem, stop_text="Stop")

    def done(self, result: int) -> None:
        self.jobs.shut()
        super().done(result)

    def _follow_job(self) -> None:
        self.jobs.setVisible(self.jobs.busy)
        self._body.setEnabled(not self.jobs.busy)


class FormDialog(Dialog):
    """A few fields, which the caller reads when it is accepted."""

    def __init__(self, parent: QWidget, title: str, action: str, advice: str, *fields: tuple[str, QWidget]) -> None:
        super().__init__(parent, title, action)
        self.lay_out(label(advice, "muted", wrap=True), form(*fields))
        fields[0][1].setFocus()


class TableDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, headings: Sequence[str], rows: Callable[[], Sequence[Sequence[str]]]
    ) -> None:
        super().__init__(parent, title)
        self.table, self.whole = TextTable(title), label(role="muted", wrap=True)
        self.lay_out(self.table, self.whole, grow=self.table)
        self.resize(900, 540)

        def show(found: Sequence[Sequence[str]]) -> None:
            self.table.fill(headings, found)
            self.table.currentCellChanged.connect(lambda place: self.whole.setText(found[place][-1][:1500]))

        self.lane.request(self, rows, show)
