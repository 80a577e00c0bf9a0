"""The tasks of Review and Compare: samples, packets, ensembles, and the agreement study."""

import functools
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QLineEdit

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.samples import SampleOrder
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.gui.dialogs.base import FormDialog, TableDialog
from deprisk_desktop.gui.dialogs.consent import with_starter
from deprisk_desktop.gui.dialogs.new_run import NewRunDialog
from deprisk_desktop.gui.dialogs.passphrase import AskPassphraseDialog
from deprisk_desktop.gui.dialogs.sampling import SampleDialog, StudyDialog
from deprisk_desktop.gui.views.compare import CompareView
from deprisk_desktop.gui.views.review import ReviewView
from deprisk_desktop.gui.widgets.basics import ask_save_path, combo, form, number_box, offer
from deprisk_desktop.gui.workspace import PAGES, Workspace
from deprisk_desktop.raters.ensemble import RULES
from deprisk_desktop.study import agreeing, agreement_study, coding, judging, library, packets, sampling, schemes, shelf
from deprisk_desktop.study.agreement_study import StudyOrder
from deprisk_desktop.study.sampling import Queue

PACKET_ADVICE = "A packet holds only its posts’ text. Give it a passphrase of its own, and send that by another way."


class ReviewTasks(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._space, self._project, self._jobs = workspace, workspace.project, workspace.jobs
        workspace.with_each(ReviewView, self._serve_review)
        workspace.with_each(CompareView, self._serve_compare)

    def _serve_review(self, review: ReviewView) -> None:
        review.draw_chosen.connect(self.draw)
        review.merge_chosen.connect(self.merge)
        review.packet_chosen.connect(self._pack)
        review.notes_chosen.connect(self._show_notes)
        review.summaries_chosen.connect(self._rate_summaries)

    def _serve_compare(self, compare: CompareView) -> None:
        compare.study_chosen.connect(self.study)
        compare.ensemble_chosen.connect(self._make_ensemble)
        compare.settle_chosen.connect(self._settle)
        compare.written_chosen.connect(self._import_summaries)

    def draw(self) -> None:
        if not (snapshot := self._space.snapshot):
            return
        scope = self._space.scope

        def start(order: SampleOrder, scheme: Scheme) -> None:
            self._briefly(lambda: sampling.draw(self._project, snapshot.results, scheme, order, scope))

        dialog = SampleDialog(self._space, snapshot.results, schemes.known_schemes(self._project))
        dialog.confirmed.connect(start)
        dialog.open()

    def study(self) -> None:
        if not (snapshot := self._space.snapshot) or not self._jobs.free():
            return
        scope, (models, _) = self._space.scope, shelf.usable_names()

        def start(order: StudyOrder) -> None:
            def work(job: Job) -> list[Run]:
                return agreement_study.carry_out(self._project, order, scope, job)[1]

            def begin() -> None:
                self._jobs.start("Checking the models", work, show, stop_text="Pause")

            with_starter(self._space, self._space.reading, begin) if library.STARTER in order.models else begin()

        def show(runs: list[Run]) -> None:
            self._space.compare.ticks = {run.id: False for run in snapshot.runs} | {run.id: True for run in runs}
            self._space.follow_run(runs[0])
            self._space.refresh()

        dialog = StudyDialog(
            self._space, snapshot.results, schemes.known_schemes(self._project), [library.STARTER, *models]
        )
        dialog.confirmed.connect(start)
        dialog.open()

    def split(self) -> None:
        if not (snapshot := self._space.snapshot) or not self._jobs.free():
            return

        def ask(order: Order) -> None:
            parts = number_box("Packets", 1, 1000, 4)
            dialog = AskPassphraseDialog(
                self._space, "Split the job", PACKET_ADVICE, "Choose a folder…", True, form(("Packets", parts))
            )
            dialog.given.connect(lambda passphrase: start(order, parts.value(), passphrase))
            dialog.open()

        def start(order: Order, parts: int, passphrase: str) -> None:
            def work(job: Job) -> list[str]:
                paths = packets.split(self._project, order, Path(folder), parts, passphrase, job)
                return [f"Wrote {counted(len(paths), 'packet')}. Open each on its computer, and choose Label posts."]

            if folder := QFileDialog.getExistingDirectory(self._space, "Where to put the packets"):
                begin = functools.partial(self._jobs.start, "Packing", work, self._space.tell)
                with_starter(self._space, self._space.reading, begin) if shelf.needs_starter(order.model) else begin()

        dialog = NewRunDialog(self._space, self._project, snapshot.runs, self._space.scope, library.STARTER)
        dialog.confirmed.connect(ask)
        dialog.open()

    def merge(self) -> None:
        def start(passphrase: str) -> None:
            def work(job: Job) -> list[str]:
                return [line for name in names for line in packets.merge(self._project, Path(name), passphrase, job)]

            self._jobs.start("Merging", work, self._space.tell)

        if self._jobs.free() and (
            names := QFileDialog.getOpenFileNames(self._space, "Merge packets", "", "Packets (*.deprisk)")[0]
        ):
            dialog = AskPassphraseDialog(self._space, "Merge packets", "Give the packets’ passphrase.", "Merge", False)
            dialog.given.connect(start)
            dialog.open()

    def _pack(self, queue: Queue) -> None:
        def start(passphrase: str) -> None:
            def work(job: Job) -> list[str]:
                assert out
                posts = packets.pack_queue(self._project, queue, out, passphrase, job)
                return [
                    f"Packed {counted(posts, 'post')}. {queue.coder} opens it as a project, codes it in Review, and "
                    "sends it back."
                ]

            if out := ask_save_path(self._space, "Make a packet", Path.home() / "packet.deprisk", ["deprisk"]):
                self._jobs.start("Packing", work, self._space.tell)

        if self._jobs.free():
            dialog = AskPassphraseDialog(self._space, f"A packet for {queue.coder}", PACKET_ADVICE, "Save…", True)
            dialog.given.connect(start)
            dialog.open()

    def _show_notes(self) -> None:
        TableDialog(
            self._space, "Notes and flags", ("About", "Coder", "Flag", "Note"), lambda: coding.remarks(self._project)
        ).open()

    def _rate_summaries(self) -> None:
        advice = "You read a person’s posts, and rate each summary of them without knowing how it was written."
        dialog = FormDialog(self._space, "Rate summaries", "Start", advice, ("Your name", name := QLineEdit()))
        dialog.accepted.connect(
            lambda: self._space.review.begin(functools.partial(judging.Judging, self._project, name.text()))
        )
        dialog.open()

    def _import_summaries(self) -> None:
        if self._jobs.free() and (name := QFileDialog.getOpenFileName(self._space, "A table of author and summary")[0]):
            self._jobs.start("Importing", lambda _: judging.import_written(self._project, Path(name)), self._space.tell)

    def _make_ensemble(self, runs: list[Run]) -> None:
        rule, name = combo("Rule", lambda: None), QLineEdit(placeholderText="Optional")
        offer(rule, [(title, each) for each, title in RULES.items()])
        advice = f"One run from the {counted(len(runs), 'ticked run')}. It follows them as they grow."
        dialog = FormDialog(self._space, "Make an ensemble", "Make it", advice, ("Rule", rule), ("Name", name))
        dialog.accepted.connect(
            lambda: self._briefly(
                functools.partial(agreeing.ensemble, self._project, runs, rule.currentData(), name.text() or None)
            )
        )
        dialog.open()

    def _settle(self, runs: list[Run], posts: list[int]) -> None:
        self._space.pages.setCurrentRow(PAGES.index("Review"))
        self._space.review.begin(lambda: coding.Settling(self._project, agreeing.ensemble(self._project, runs), posts))

    def _briefly(self, work: Callable[[], object]) -> None:
        self._space.aside(work, lambda _: self._space.refresh())
