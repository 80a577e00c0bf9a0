"""Order a sample for coders, or the agreement study."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from deprisk_desktop.analysis.units import groupings
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.samples import BAND, PURPOSES, RANDOM, SampleOrder
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import choose, combo, form, having, label, number_box, offer
from deprisk_desktop.study.agreement_study import StudyOrder


class SampleDialog(Dialog):
    confirmed = Signal(object, object)  # the SampleOrder, and the Scheme

    def __init__(self, parent: QWidget, results: Results, schemes: dict[str, Scheme]) -> None:
        super().__init__(parent, "Draw a sample", "Draw")
        self._schemes, usual = schemes, SampleOrder()
        self.coders = QLineEdit(placeholderText="Their names, with commas between")
        self.purpose, self.scheme, self.strata = (combo(name, self._update) for name in ("Posts", "Codebook", "Strata"))
        offer(self.purpose, [(title, name) for name, title in PURPOSES.items()])
        offer(self.scheme, [(scheme.title, name) for name, scheme in schemes.items()])
        choose(self.scheme, results.scheme.name)
        strata = [*[BAND] * bool(results.run), *groupings(results)]
        offer(self.strata, [("None", None), *((f"As many of each {name}", name) for name in strata)])
        self.posts, self.seed = number_box("Posts", 1, 100_000, usual.size), number_box("Seed", 0, 999_999)
        self.overlap = having(number_box("Overlap", 0, 100, round(100 * usual.overlap)), suffix="%")
        self._advice = label(role="muted", wrap=True)
        fields = form(
            ("Coders", self.coders), ("Draw", self.purpose), ("Codebook", self.scheme), ("Strata", self.strata),
            ("Number of posts", self.posts), ("Coded by everyone", self.overlap), ("Seed", self.seed),
        )  # fmt: skip
        self.lay_out(
            label(f"From the {counted(len(results), 'post')} that the filters let through."), fields, self._advice
        )
        self._update()

    def submit(self) -> None:
        purpose, coders = self.purpose.currentData(), tuple(filter(str.strip, self.coders.text().split(",")))
        strata = self.strata.currentData() if purpose == RANDOM else None
        if not coders:
            self.show_problem(DepRiskError("Give the name of at least one coder."))
            return
        order = SampleOrder(self.posts.value(), coders, purpose, self.overlap.value() / 100, strata, self.seed.value())
        self.accept()
        self.confirmed.emit(order, self._schemes[self.scheme.currentData()])

    def _update(self) -> None:
        self.strata.setEnabled(random := self.purpose.currentData() == RANDOM)
        self._advice.setText(
            "A random sample scores the model and corrects its rates. Another one adds to it."
            if random
            else "The model chooses these, so they are kept out of scores and corrected rates."
        )


class StudyDialog(Dialog):
    confirmed = Signal(object)  # the StudyOrder

    def __init__(self, parent: QWidget, results: Results, schemes: dict[str, Scheme], models: Iterable[str]) -> None:
        super().__init__(parent, "Agreement study", "Start")
        usual, self.models = StudyOrder(()), having(QListWidget(), maximumHeight=130)
        for name in models:
            QListWidgetItem(name, self.models).setCheckState(Qt.CheckState.Checked)
        self.scheme, self.by = combo("Codebook", lambda: None), combo("Conditions", lambda: None)
        offer(self.scheme, [(scheme.title, name) for name, scheme in schemes.items()])
        choose(self.scheme, usual.scheme)
        offer(self.by, [(name, name) for name in groupings(results)])
        self.each, self.trials = (
            number_box("Posts", 1, 100_000, usual.per_condition),
            number_box("Trials", 1, 20, usual.trials),
        )
        self.seed, self.unfit = (
            number_box("Seed", 0, 999_999, usual.seed),
            QCheckBox("Allow unfit models, and mark their runs"),
        )
        advice = (
            "Duplicates and fragments are set aside, posts are drawn from each condition, and each model rates them. "
            "You can pause, and the same choices go on where it stopped. The Models view has more models."
        )
        fields = form(
            ("Models", self.models), ("Codebook", self.scheme), ("Conditions", self.by),
            ("Posts of each", self.each), ("Trials", self.trials), ("Seed", self.seed),
        )  # fmt: skip
        self.lay_out(label(advice, "muted", wrap=True), fields, self.unfit)

    def submit(self) -> None:
        items = map(self.models.item, range(self.models.count()))
        models = tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        chosen = (
            self.scheme.currentData(),
            self.by.currentData(),
            self.each.value(),
            self.trials.value(),
            self.seed.value(),
        )
        self.accept()
        self.confirmed.emit(StudyOrder(models, *chosen, self.unfit.isChecked()))
