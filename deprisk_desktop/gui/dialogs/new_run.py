"""Choose a codebook, a model and the posts; try them on a few; start the run."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QHeaderView, QLineEdit, QWidget

from deprisk_desktop.domain import orders
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Prompting, Scope
from deprisk_desktop.domain.ratings import UNFIT_WARNING, Run
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.gui.dialogs.base import JobDialog
from deprisk_desktop.gui.dialogs.consent import with_starter
from deprisk_desktop.gui.dialogs.prompt import PromptDialog
from deprisk_desktop.gui.dialogs.scheme import SchemeDialog
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    TextTable,
    button,
    choose,
    combo,
    form,
    frame,
    having,
    label,
    number_box,
    offer,
    row,
)
from deprisk_desktop.study import encoding, labelling, library, planning, prompting, schemes, shelf
from deprisk_desktop.study.labelling import TriedPost
from deprisk_desktop.study.planning import Plan
from deprisk_desktop.study.projects import Project

METHODS = (("Read the logits (fast)", orders.LOGITS), ("Generate JSON, as the papers do", orders.GENERATE))
LARGEST = 10**9


class NewRunDialog(JobDialog):
    confirmed = Signal(object)  # the Order

    def __init__(self, parent: QWidget, project: Project, runs: list[Run], filtered: Scope, model: str) -> None:
        super().__init__(parent, "New run", "Label")
        self._project, self._runs, self._filtered = project, runs, filtered
        self._schemes = schemes.known_schemes(project)
        self._languages, self._heads = shelf.usable_names()
        self._instructions = prompting.default_instructions()

        self.scheme, self.model = combo("Codebook", self._scheme_chosen, 20), combo("Model", self._model_chosen)
        self.edit_scheme = button("Edit…", lambda: self._write_scheme(self._scheme))
        self.new_scheme = button("New…", lambda: self._write_scheme(None))
        self.posts = combo("Posts", self._update)
        offer(self.posts, [("All posts", False), *[("Those that pass the filters", True)] * (filtered != Scope())])
        choose(self.posts, filtered != Scope())
        self.sampled = QCheckBox("A random sample of")
        self.sample, self.seed = number_box("Posts in the sample", 1, LARGEST, 1000), number_box("Seed", 0, LARGEST)
        self.name = QLineEdit(placeholderText="After the codebook and the model")
        what = form(
            ("Codebook", row(self.scheme, self.edit_scheme, self.new_scheme, grow=self.scheme)),
            ("Model", self.model),
            ("Posts", self.posts),
            ("", row(self.sampled, self.sample, label("seed", "muted"), self.seed, STRETCH)),
            ("Name", self.name),
        )

        self.method = combo("Method", self._update)
        offer(self.method, METHODS)
        self.trials = number_box("Trials", 1, orders.MOST_TRIALS)
        self.temperature = QDoubleSpinBox(maximum=orders.HIGHEST_TEMPERATURE, singleStep=0.1)
        self.temperature.setAccessibleName("Temperature")
        self.trials.valueChanged.connect(self._trials_changed)
        self.definitions = having(QCheckBox("With the definitions"), checked=True)
        self.edit_prompt = button("Edit…", self._write_prompt)
        self.examples, self.example_count = (
            combo("Examples", self._update),
            number_box("Examples", 1, orders.MOST_EXAMPLES, 6),
        )
        self._how = frame(
            form(
                ("Method", self.method),
                ("Trials", row(self.trials, label("temperature", "muted"), self.temperature, STRETCH)),
                ("Prompt", row(self.edit_prompt, self.definitions, STRETCH)),
                ("Examples", row(self.examples, self.example_count, grow=self.examples)),
            ),
            "page",
        )
        self.sampled.toggled.connect(self._update)

        self.try_button, self.outlook = button("Try on ten posts", self._try), label(role="muted", wrap=True)
        self.tried = TextTable("The ten posts, and their answers")
        self.tried.setWordWrap(True)
        self.tried.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        choices = row(what, self._how, spacing=28)
        for number in range(2):
            choices.setStretch(number, 1)
        self.lay_out(
            choices, row(self.try_button, self.outlook, spacing=12, grow=self.outlook), self.tried, grow=self.tried
        )
        self.resize(980, 620)

        models = [("starter: small and fast", library.STARTER), *((name, name) for name in self._languages)]
        offer(self.model, models + [(f"{name}: taught head", name) for name in self._heads])
        choose(self.model, model)
        self._offer_schemes(schemes.DEFAULT_SCHEME)
        self._model_chosen()

    def order(self) -> Order:
        scope = self._filtered if self.posts.currentData() else Scope()
        scope = replace(scope, sample=self.sample.value() if self.sampled.isChecked() else None)
        asked = Prompting()
        if self._how.isEnabled():
            asked = Prompting(
                self.method.currentData(),
                definitions=self.definitions.isChecked(),
                instructions=self._instructions,
                examples_from=self.examples.currentData(),
                examples=self.example_count.value(),
            )
        if self.trials.isEnabled():
            asked = replace(asked, trials=self.trials.value(), temperature=round(self.temperature.value(), 2))
        name = self.name.text().strip() or None
        return Order(self._scheme, self.model.currentData(), name, scope, asked, self.seed.value())

    def submit(self) -> None:
        """The order is checked here, so that a mistake in it does not cost the form."""
        order = self.order()

        def start(_: object) -> None:
            self.accept()
            self.confirmed.emit(order)

        self.lane.request(self, lambda: planning.run_for(self._project, order, Job()), start)

    @property
    def _scheme(self) -> Scheme:
        return self._schemes[self.scheme.currentData()]

    def _offer_schemes(self, chosen: str) -> None:
        offer(self.scheme, [(scheme.title, name) for name, scheme in self._schemes.items()])
        choose(self.scheme, chosen)

    def _scheme_chosen(self) -> None:
        """The model follows, if it must."""
        if not self._answerable() and self._languages:
            choose(self.model, self._languages[0])
        self._update()

    def _model_chosen(self) -> None:
        if (bare := self._heads.get(self.model.currentData())) and not self._answerable():
            name = next((name for name, known in self._schemes.items() if known.asks_the_same_as(bare)), None)
            if name is None:
                self._schemes[name := f"{bare.name} (taught)"] = bare
            self._offer_schemes(name)
        self._update()

    def _answerable(self) -> bool:
        if head := self._heads.get(model := self.model.currentData()):
            return head.asks_the_same_as(self._scheme)
        return model in self._languages or encoding.starter_answers(self._scheme)

    def _update(self) -> None:
        alike = [run for run in self._runs if run.scheme.asks_the_same_as(self._scheme)]
        offer(self.examples, [("None", None), *((f"From {run.title}", run.name) for run in alike)])
        self._how.setEnabled(self.model.currentData() in self._languages)
        for box in (self.trials, self.temperature):
            box.setEnabled(self.method.currentData() == orders.GENERATE)
        self.example_count.setEnabled(self.examples.currentData() is not None)
        self.sample.setEnabled(self.sampled.isChecked())
        self.tried.fill(("Answers", "Post"), [])
        self.outlook.setText(
            "Nothing is stored by a try." + " Language models are in the Models view." * (not self._languages)
        )
        for action in (self.confirm, self.try_button):
            action.setEnabled(self._answerable())
        self.show_problem(
            None
            if self._answerable()
            else "This model does not know these questions. A language model answers any: get one in the Models view."
        )

    def _trials_changed(self, trials: int) -> None:
        if trials > 1 and not self.temperature.value():  # or every trial would be the same
            self.temperature.setValue(orders.TRIAL_TEMPERATURE)

    def _write_scheme(self, scheme: Scheme | None) -> None:
        def adopt(saved: Scheme) -> None:
            self._schemes[saved.name] = saved
            self._offer_schemes(saved.name)
            self._scheme_chosen()

        dialog = SchemeDialog(self, self._project, scheme)
        dialog.saved.connect(adopt)
        dialog.open()

    def _write_prompt(self) -> None:
        def adopt(instructions: str) -> None:
            self._instructions = instructions
            self._update()

        dialog = PromptDialog(self, self._scheme, self._instructions, self.definitions.isChecked())
        dialog.confirmed.connect(adopt)
        dialog.open()

    def _try(self) -> None:
        order = self.order()

        def start() -> None:
            self.run_job(
                "Loading the model", lambda job: labelling.try_out(self._project, order, job), self._show_tried
            )

        start() if order.model in self._languages else with_starter(self, self.lane, start)

    def _show_tried(self, outcome: tuple[Plan, list[TriedPost]]) -> None:
        plan, tried = outcome
        self.tried.fill(("Answers", "Post"), [(rating.say(plan.run.scheme), text) for _, text, rating in tried])
        self.outlook.setText(plan.outlook())
        self.show_problem(UNFIT_WARNING * plan.run.unfit)
