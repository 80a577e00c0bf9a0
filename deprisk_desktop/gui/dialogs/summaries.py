"""Edit a summary, choose a model to write one, and read two side by side."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QWidget

from deprisk_desktop.domain import summaries
from deprisk_desktop.domain.summaries import Method, Summary
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import choose, column, combo, form, frame, having, label, offer, row, text_box
from deprisk_desktop.gui.widgets.summary_text import SummaryText
from deprisk_desktop.study import shelf, summarising
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.summarising import Subject, Version

WAY_TITLES = {
    summaries.FACTS: "From the facts (recommended)",
    summaries.DIRECT: "Directly from the posts",
    summaries.POST_BY_POST: "Post by post, then overall",
    summaries.MINIMAL: "With minimal instruction",
    summaries.MAP_REDUCE: "Map and reduce (recommended)",
    summaries.SINGLE_PROMPT: "In a single prompt",
}


class EditDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project, subject: Subject, summary: Summary) -> None:
        super().__init__(parent, f"Edit the summary of {subject.pseudonym}", "Keep my version")
        self._edit = lambda text: summarising.edit(project, subject, summary, text)
        self.text = having(
            text_box("", 200), accessibleName="The summary", plainText=summaries.as_text(summary.current)
        )
        advice = "Cite posts as [post-17, post-18]. The summary as it was written is kept beside yours."
        self.lay_out(label(advice, "muted", wrap=True), self.text, grow=self.text)
        self.resize(760, 560)

    def submit(self) -> None:
        text = self.text.toPlainText()
        self.lane.request(self, lambda: self._edit(text), lambda _: self.accept())


class WriteDialog(Dialog):
    confirmed = Signal(object)  # the Methods

    def __init__(self, parent: QWidget, kind: str) -> None:
        super().__init__(parent, "Write with a language model", "Write")
        self._kind, self.model, self.way = kind, combo("Model", lambda: None), combo("Way", lambda: None)
        offer(self.model, [(name, name) for name in shelf.usable_names()[0]])
        offer(self.way, [(WAY_TITLES[way], way) for way in summaries.WAYS[kind]])
        self.baseline = QCheckBox("Write the single-prompt baseline too, to compare")
        about = "Each sentence is checked against the posts that it cites. One that fails is replaced or dropped."
        self.lay_out(label(about, "muted", wrap=True), form(("Model", self.model), ("Way", self.way)), self.baseline)
        self.baseline.setVisible(kind == summaries.CLINICAL)
        if not self.model.count():
            self.confirm.setEnabled(False)
            self.show_problem("There is no language model on this computer yet. Get one in the Models view.")

    def submit(self) -> None:
        ways = dict.fromkeys([*[summaries.SINGLE_PROMPT] * self.baseline.isChecked(), self.way.currentData()])
        methods = [Method(self._kind, self.model.currentData(), way) for way in ways]
        self.accept()
        self.confirmed.emit(methods)


class CompareDialog(Dialog):
    cited = Signal(int, list)

    def __init__(self, parent: QWidget, versions: list[Version]) -> None:
        super().__init__(parent, "Compare summaries")
        self._versions = versions
        sides = row(*(frame(self._side(number)) for number in range(2)), spacing=12)
        self.lay_out(sides, grow=sides)
        self.resize(940, 560)

    def _side(self, first: int) -> QBoxLayout:
        def show() -> None:
            version = self._versions[box.currentIndex()]
            text.show_statements(version.statements)
            note.setText(version.summary.note)

        box, text, note = combo("Version", show), SummaryText(), label(role="muted", wrap=True)
        offer(box, [(version.title, number) for number, version in enumerate(self._versions)])
        choose(box, first)
        text.cited.connect(self.cited)
        show()
        return column(box, text, note, margin=12, grow=text)
