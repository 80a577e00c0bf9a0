"""The model library: what there is, what suits this computer, and getting more."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.wording import size
from deprisk_desktop.gui.dialogs.consent import NOTHING_SENT, ask, with_starter
from deprisk_desktop.gui.dialogs.models import BundleDialog, HubDialog
from deprisk_desktop.gui.job_bar import JobBar
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    TextTable,
    button,
    column,
    frame,
    label,
    message,
    row,
    show_error,
)
from deprisk_desktop.library.catalogue import LanguageEntry
from deprisk_desktop.study import bundling, library, shelf
from deprisk_desktop.study.shelf import Model, Shelf


class ModelsView(QWidget):
    label_chosen = Signal(str)

    def __init__(self, jobs: JobBar, in_project: bool) -> None:
        super().__init__()
        self._jobs, self._in_project = jobs, in_project
        self.models: list[Model] = []
        self.lane = Lane(self)
        self.lane.failed.connect(lambda error: show_error(self, error))
        self.advice, self.note = label("Looking at this computer…", "muted", wrap=True), label(wrap=True)
        self.table = TextTable("Models")
        self.table.currentCellChanged.connect(self._show_choice)
        self.get, self.use = button("Download", self._get, "primary"), button("Label with it…", self._use, "primary")
        self.check, self.remove = button("Check and time", self._check), button("Remove", self._remove)
        sources = row(
            label("Models", "title"),
            STRETCH,
            button("Add a file…", self._choose_file),
            button("Add a folder…", self._choose_folder),
            button("From huggingface.co…", self._choose_on_hub),
            button("Make a bundle…", self._choose_bundle),
        )
        actions = row(self.note, self.remove, self.check, self.use, self.get, margin=8, grow=self.note)
        card = frame(column(self.table, actions, margin=6, grow=self.table))
        self.setLayout(column(sources, self.advice, card, margin=16, spacing=10, grow=card))
        jobs.changed.connect(lambda: self.refresh() if self.isVisible() else None)
        self._show_choice()

    @property
    def chosen(self) -> Model:
        return self.models[self.table.currentRow()]

    def refresh(self) -> None:
        self.lane.request(self, shelf.shelf, self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def add(self, path: Path, name: str | None = None) -> None:
        self._start(
            f"Adding {path.name}", lambda job: bundling.add(path, job, name), lambda r: self._tell("\n".join(r.lines()))
        )

    def _show(self, listed: Shelf) -> None:
        names = [model.name for model in listed.models]
        kept = self.chosen.name if self.models else next((m.name for m in listed.models if m.recommended), None)
        self.models = []  # while the table is refilled
        self.advice.setText(listed.advice())
        self.table.fill(shelf.HEADINGS, [model.row() for model in listed.models], widest=220)
        self.table.setCurrentCell(names.index(kept) if kept in names else 0, 0)
        self.models = listed.models
        self._show_choice()

    def _show_choice(self) -> None:
        model = self.chosen if self.models else None
        here = bool(model and model.installed)
        self.get.setVisible(bool(model and (model.found_at or model.downloadable)) and not here)
        self.use.setVisible(here and self._in_project)
        self.check.setVisible(here and self.chosen.kind == shelf.LANGUAGE_MODEL)
        self.remove.setVisible(bool(model and model.removable))
        if model:
            self.get.setText("Add, with no copy" if model.found_at else "Resume" if model.removable else "Download")
            self.note.setText(model.details())

    def _get(self) -> None:
        if self.chosen.found_at:
            self.add(Path(self.chosen.found_at), self.chosen.name)
        elif self.chosen.kind == shelf.ENCODER:
            with_starter(self, self.lane, lambda: self._start("Downloading", library.download_starter, stop="Pause"))
        else:
            self._offer_download(library.entry_for(self.chosen.name))

    def _offer_download(self, entry: LanguageEntry) -> None:
        def start() -> None:
            self._start(f"Downloading {entry.title}", lambda job: library.download(entry, job), stop="Pause")

        def offer(warning: str) -> None:
            about = f"{entry.title} is {size(entry.download_bytes)}, from huggingface.co. Its licence: {entry.licence}."
            question = f"{warning}\n\n{about} {NOTHING_SENT}".strip()
            ask(self, "Download the model?", question, "Download anyway" if warning else "Download", start, not warning)

        self.lane.request(entry, lambda: library.misfit(entry), offer)

    def _use(self) -> None:
        self.label_chosen.emit(self.chosen.name)

    def _check(self) -> None:
        name = self.chosen.name
        self._start(f"Checking {name}", lambda job: shelf.check(name, job), self._tell)

    def _remove(self) -> None:
        name = self.chosen.name
        question = f"Remove {name} from this computer? Its runs stay. A file that was added where it lay stays there."
        ask(
            self,
            "Remove it?",
            question,
            "Remove",
            lambda: self._start("Removing", lambda _: library.remove(name)),
            False,
        )

    def _choose_file(self) -> None:
        kinds = f"Models, bundles and heads ({' '.join(f'*{suffix}' for suffix in bundling.SUFFIXES)});;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Add a model, a bundle or a head", "", kinds)[0]:
            self.add(Path(name))

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Add the models in a folder"):
            self.add(Path(name))

    def _choose_on_hub(self) -> None:
        dialog = HubDialog(self)
        dialog.found.connect(self._offer_download)
        dialog.open()

    def _choose_bundle(self) -> None:
        def start(path: Path, names: list[str]) -> None:
            self._start(
                "Packing",
                lambda job: bundling.bundle(path, names, job),
                lambda packed: self._tell(f"Packed {', '.join(packed)} into {path}."),
            )

        chosen = {library.STARTER, *([self.chosen.name] if self.models else ())}
        dialog = BundleDialog(self, [model for model in self.models if model.installed], chosen)
        dialog.confirmed.connect(start)
        dialog.open()

    def _start[T](
        self, title: str, work: Callable[[Job], T], then: Callable[[T], object] = id, stop: str = "Cancel"
    ) -> None:
        if self._jobs.free():
            self._jobs.start(title, work, then, stop_text=stop)

    def _tell(self, text: str) -> None:
        message(self, "Models", text).open()


class LibraryPage(QWidget):
    """The same view with no project open, as on a computer that only fetches models for another."""

    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobBar()
        self.view = ModelsView(self.jobs, in_project=False)
        back = row(button("Back to the start", self.closed.emit, "link"), STRETCH)
        back.setContentsMargins(10, 10, 0, 0)
        self.setLayout(column(back, self.view, self.jobs, spacing=0, grow=self.view))

    def shut(self) -> None:
        self.jobs.shut()
        self.view.lane.close()
