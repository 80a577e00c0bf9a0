"""What recurs before deterioration and improvement, and the sequences that show it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from deprisk_desktop.analysis.signatures import Signature, signatures
from deprisk_desktop.domain.posts import post_name
from deprisk_desktop.domain.results import Results
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import TextTable, label
from deprisk_desktop.reports import signatures as report


class SignaturesDialog(Dialog):
    sequence_chosen = Signal(int, int)  # the person, and the post of the change

    def __init__(self, parent: QWidget, results: Results) -> None:
        super().__init__(parent, f"Signatures of change in “{results.run and results.run.title}”")
        self._results, self._found = results, list[Signature]()
        self.table, self.sequences = TextTable("Signatures"), TextTable("Sequences that show it")
        self.table.currentCellChanged.connect(self._list_sequences)
        self.sequences.cellActivated.connect(self._open)
        self.sequences.setMaximumHeight(170)
        heading = label("Sequences that show the chosen one. Double-click one to see its person.", "muted")
        self.lay_out(label(report.NOTE, "muted", wrap=True), self.table, heading, self.sequences, grow=self.table)
        self.resize(1020, 640)
        self.lane.request(self, lambda: signatures(results), self._show)

    def _show(self, found: list[Signature]) -> None:
        self._found = found
        self.table.fill(report.HEADINGS, [report.row_of(each, self._results.scheme) for each in found], widest=470)
        self.table.setCurrentCell(0, 0)
        self.show_problem(None if found else report.NONE_FOUND)

    def _list_sequences(self, number: int) -> None:
        rows = [
            (self._results.names.people[person], post_name(posts[-1]), ", ".join(map(post_name, posts[:-1])))
            for person, posts in self._found[number].sequences
        ]
        self.sequences.fill(("Person", "The change", "The posts before it"), rows)

    def _open(self, number: int) -> None:
        person, posts = self._found[self.table.currentRow()].sequences[number]
        self.sequence_chosen.emit(person, posts[-1])
