"""Each coder's samples, with their progress; and the desk at which they code."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from deprisk_desktop.domain.results import Results
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import STRETCH, TextTable, button, column, frame, label, row, show_error
from deprisk_desktop.gui.widgets.coding_desk import CodingDesk
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.study import coding, sampling
from deprisk_desktop.study.coding import Coding, Practice, Session
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.sampling import Queue

ADVICE = (
    "Draw a sample for people to code, blind to the models. Their codes show how far the labels can be trusted, and "
    "correct the model’s rates."
)


class ReviewView(QStackedWidget):
    draw_chosen, merge_chosen, notes_chosen, summaries_chosen = Signal(), Signal(), Signal(), Signal()
    packet_chosen = Signal(object)  # the Queue

    def __init__(self, project: Project, reading: Lane) -> None:
        super().__init__()
        self._project, self._reading, self._queues = project, reading, list[Queue]()
        self.table, self.desk = TextTable("Samples and their coders"), CodingDesk()
        self.table.activated.connect(lambda: self._code())
        self.desk.closed.connect(self._leave_desk)
        self._notes = button("Notes and flags…", self.notes_chosen.emit)
        own = row(
            button("Code", self._code, "primary"),
            button(
                "Practise first", lambda: self._with_queue(lambda queue: self.begin(lambda: Practice(project, queue)))
            ),
            button("Make a packet…", lambda: self._with_queue(self.packet_chosen.emit)),
            label("for the chosen row", "muted"),
            STRETCH,
        )
        self._list = OrEmpty(frame(column(self.table, own, margin=10)))
        self._supervising = frame(
            row(
                button("Draw a sample…", self.draw_chosen.emit),
                button("Merge packets…", self.merge_chosen.emit),
                self._notes,
                STRETCH,
                button("Rate summaries…", self.summaries_chosen.emit),
            ),
            "page",
        )
        if project.setting("packet"):
            self._supervising.hide()
        self.addWidget(frame(column(self._supervising, self._list, margin=16, spacing=12, grow=self._list), "page"))
        self.addWidget(frame(column(self.desk, margin=16), "page"))

    def show_results(self, _: Results | None = None) -> None:
        self._reading.request(self, lambda: (sampling.queues(self._project), coding.remarks(self._project)), self._show)

    def begin(self, make: Callable[[], Session]) -> None:
        """After any answer that is still being saved."""

        def show(session: Session) -> None:
            self.setCurrentIndex(1)
            self.desk.begin(session)

        self.desk.saving.request(self, make, show, lambda error: show_error(self, error))

    def _show(self, found: tuple[list[Queue], list[coding.Remark]]) -> None:
        self._queues, place = found[0], max(0, self.table.currentRow())
        self.table.fill(sampling.PROGRESS_HEADINGS, [queue.row() for queue in self._queues])
        self.table.setCurrentCell(place, 0)
        self._notes.setEnabled(bool(found[1]))
        self._list.show_content() if self._queues else self._list.show_empty("Can these labels be trusted?", ADVICE)

    def _with_queue(self, act: Callable[[Queue], object]) -> None:
        if self.table.currentRow() >= 0:
            act(self._queues[self.table.currentRow()])

    def _code(self) -> None:
        self._with_queue(lambda queue: self.begin(lambda: Coding.of(self._project, queue)))

    def _leave_desk(self) -> None:
        self.setCurrentIndex(0)
        self.table.setFocus()
        self.desk.saving.request(self, lambda: None, self.show_results)
