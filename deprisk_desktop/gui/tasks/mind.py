"""The tasks about self-states: writing a summary with a model, signatures, and the CLPsych shared task."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.summaries import Method
from deprisk_desktop.gui.dialogs.clpsych import CrossValidateDialog, ScoreDialog
from deprisk_desktop.gui.dialogs.consent import ask, with_starter
from deprisk_desktop.gui.dialogs.signatures import SignaturesDialog
from deprisk_desktop.gui.dialogs.summaries import WriteDialog
from deprisk_desktop.gui.tasks.runs import RunTasks
from deprisk_desktop.gui.views.person import PersonPage
from deprisk_desktop.gui.widgets.basics import ask_save_path, message
from deprisk_desktop.gui.workspace import Workspace
from deprisk_desktop.study import browsing, clpsych, self_states, summarising
from deprisk_desktop.study.runs import companion_of
from deprisk_desktop.study.summarising import Subject


class MindTasks(QObject):
    _heard = Signal(object, object)  # the Subject, and a Statement

    def __init__(self, workspace: Workspace, runs: RunTasks) -> None:
        super().__init__(workspace)
        self._workspace, self._project, self._jobs, self._runs = workspace, workspace.project, workspace.jobs, runs
        workspace.with_each(PersonPage, self._serve)

    def _serve(self, page: PersonPage) -> None:
        page.states_wanted.connect(self._label)
        page.summary.model_wanted.connect(self._choose_model)
        page.summary.again_wanted.connect(self._write)
        self._heard.connect(page.summary.hear)
        self._jobs.changed.connect(page.summary.stop_hearing)

    def signatures(self) -> None:
        def show(results: Results) -> None:
            dialog = SignaturesDialog(self._workspace, results)
            dialog.sequence_chosen.connect(self._workspace.show_person)
            dialog.show()

        if not (snapshot := self._workspace.snapshot):
            return
        selection = self._workspace.filters.selection()
        if snapshot.results.scheme.is_mind:
            show(snapshot.results)
        elif run := companion_of(snapshot.runs, snapshot.results.run):
            self._workspace.reading.request(
                self, lambda: browsing.read_results(self._project, run).select(selection), show
            )
        else:
            ask(
                self._workspace, "Signatures", "Signatures need the posts’ MIND self-states.", "Label them", self._label
            )

    def cross_validate(self) -> None:
        if (snapshot := self._workspace.snapshot) and self._jobs.free():
            dialog = CrossValidateDialog(self._workspace, self._project, snapshot.runs)
            dialog.kept.connect(self._workspace.follow_run)
            dialog.kept.connect(lambda: self._workspace.refresh())
            dialog.open()

    def score_submission(self) -> None:
        ScoreDialog(self._workspace).open()

    def export_submission(self) -> None:
        """Of the run that is shown, if that is a model's self-states."""
        if not (snapshot := self._workspace.snapshot) or not self._jobs.free():
            return
        shown = snapshot.results.run
        name = shown.name if shown and shown.by_model and shown.scheme.is_mind else None

        def start() -> None:
            if out := ask_save_path(self._workspace, "Export a submission", Path.home() / "predictions.zip", ["zip"]):
                self._jobs.start(
                    "Exporting",
                    lambda job: clpsych.export(self._project, out, name, job),
                    lambda lines: message(self._workspace, "DepRisk", "\n".join(lines)).open(),
                )

        start() if name else with_starter(self._workspace, self._workspace.reading, start)

    def _label(self) -> None:
        self._runs.start(self_states.STARTER_ORDER)

    def _choose_model(self, subject: Subject, kind: str) -> None:
        dialog = WriteDialog(self._workspace, kind)
        dialog.confirmed.connect(lambda methods: self._write(subject, methods))
        dialog.open()

    def _write(self, subject: Subject, methods: list[Method]) -> None:
        """The last method is the one that is shown as it is written."""
        if self._jobs.free():
            self._jobs.start(
                "Loading the model",
                lambda job: [
                    list(
                        summarising.summarise(
                            self._project, [subject], [method], job, *[self._heard.emit] * (method is methods[-1])
                        )
                    )
                    for method in methods
                ],
                stop_text="Stop",
            )
