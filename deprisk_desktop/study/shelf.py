"""The library as a list: each model's state, licence, size and needs, and how it does on this computer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.hardware import Hardware, memory_needed
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import LOGITS
from deprisk_desktop.domain.ratings import UNFIT_MARK
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import counted, size
from deprisk_desktop.inference import machine
from deprisk_desktop.library import catalogue, elsewhere, head_files, language_files
from deprisk_desktop.library.catalogue import LanguageEntry, starter
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.raters.prompts import Prompt, default_instructions
from deprisk_desktop.study import checking, encoding, library
from deprisk_desktop.study.schemes import find_scheme

ENCODER, LANGUAGE_MODEL, HEAD = "encoder", "language model", "taught head"
HEADINGS = ("Model", "State", "Size", "Memory", "Licence", "Notes")
ENCODER_MEMORY = 300_000_000
NOT_DOWNLOADED = "not downloaded"
NOT_MEASURED = "not measured by this project"


@dataclass(frozen=True)
class Model:
    name: str
    kind: str
    installed: bool
    state: str
    size: int  # to download, for one that is not installed
    memory: int
    licence: str
    measured: str
    note: str = ""
    fits: bool = True
    recommended: bool = False
    speed_here: str = ""
    downloadable: bool = False
    found_at: str = ""  # in another program's folder, and not yet added

    @property
    def removable(self) -> bool:
        return not self.found_at and self.state != NOT_DOWNLOADED

    def details(self) -> str:
        return f"{self.name}: {self.row()[-1]}. {self.note}".strip()

    def row(self) -> tuple[str, ...]:
        """Under HEADINGS."""
        remarks = ("recommended" * self.recommended, "too large for this computer" * (not self.fits), self.speed_here)
        notes = "; ".join(filter(None, (*remarks, self.measured)))
        return self.name, self.state, size(self.size), size(self.memory), self.licence or "unknown", notes


@dataclass(frozen=True)
class Shelf:
    hardware: Hardware
    models: list[Model]

    def advice(self) -> str:
        best = next((model.name for model in self.models if model.recommended), None)
        computer = f"{counted(self.hardware.cores, 'core')} and {size(self.hardware.memory_bytes)} of memory"
        choice = f"we recommend {best}" if best else "no language model in the catalogue fits; the starter model does"
        return f"Language models run {self.hardware.engine}. For this computer, with {computer}, {choice}."


def shelf() -> Shelf:
    hardware, here, entries = machine.hardware(Job()), language_files.listed(), catalogue.language_models()
    languages = [_language_model(entries.get(name), here.get(name), hardware) for name in entries | here]
    languages.sort(key=lambda model: not model.installed)
    return Shelf(hardware, [_starter(), *_heads(), *languages, *_held_elsewhere(hardware)])


def needs_starter(model: str) -> bool:
    """A taught head does too."""
    return model not in usable_names()[0]


def usable_names() -> tuple[list[str], dict[str, Scheme]]:
    """The language models that are here, and each taught head's scheme."""
    heads = {name: head.scheme for name, head in _readable_heads().items() if head}
    return [name for name, model in language_files.listed().items() if model.present], heads


def check(name: str, job: Job) -> str:
    """Try a language model as labelling would, on the emotions. Returns the findings."""
    if not isinstance(model := library.find_model(name, job), LanguageFile):
        raise DepRiskError(f"{name} is not a language model. `deprisk doctor` checks the starter model.")
    language_files.verified_path(model, job)
    hardware, prompt = machine.hardware(job), Prompt(find_scheme(), default_instructions())
    probes = checking.check_probes(model, hardware, prompt, LOGITS, job)
    speed = checking.describe_engine(checking.check_engine(model, hardware, job))
    return f"{model.name} is intact, and reads {speed}. On the emotions it {probes.verdict()}."


def _starter() -> Model:
    entry, missing = starter(), encoding.download_needed()
    state, note = _state(not missing, entry.download_bytes - missing, entry.download_bytes), entry.note
    about = entry.download_bytes, ENCODER_MEMORY, entry.licence, entry.measured, note
    return Model(entry.name, ENCODER, not missing, state, *about, downloadable=True)


def _heads() -> Iterator[Model]:
    for name, head in _readable_heads().items():
        measured = note = ""
        if head:
            score = head.about.get("macro_f1")
            measured = f"head for {head.scheme.name}" + (f"; cross-validated macro F1 {score:.2f}" if score else "")
            measured += f"; taught by an {UNFIT_MARK}" * head.unfit
            note = f"It learned from {counted(head.about.get('posts', 0), 'post')}, and holds none of their words."
        state, file_size = "installed" if head else "damaged", head_files.listed()[name].stat().st_size
        yield Model(name, HEAD, bool(head), state, file_size, ENCODER_MEMORY, "yours", measured, note)


def _readable_heads() -> dict[str, PostHead | None]:
    def load(name: str) -> PostHead | None:
        try:
            return PostHead.load(head_files.listed()[name])
        except DepRiskError:
            return None

    return {name: load(name) for name in head_files.listed()}


def _language_model(entry: LanguageEntry | None, file: LanguageFile | None, hardware: Hardware) -> Model:
    known = file or entry
    assert known
    installed = bool(file and file.present)
    if file:
        state = "file missing" if not installed else "linked" if file.elsewhere else "installed"
    elif entry:
        state = _state(False, language_files.fetched_bytes(entry), entry.download_bytes)
    engine = checking.earlier_engine_check(file, hardware) if file else None
    place = f"Its file is {file.path}." if file and file.elsewhere else ""
    return Model(
        known.name,
        LANGUAGE_MODEL,
        installed,
        state,
        size=entry.download_bytes if entry and not installed else known.size,
        memory=int(memory_needed(known.size)),
        licence=known.licence,
        measured=(entry and entry.measured) or NOT_MEASURED,
        note=" ".join(filter(None, (entry.note if entry else "", place))),
        fits=hardware.holds(known.size),
        recommended=entry is not None and entry == catalogue.recommended(hardware),
        speed_here=checking.describe_engine(engine) if engine else "",
        downloadable=entry is not None,
    )


def _held_elsewhere(hardware: Hardware) -> Iterator[Model]:
    added = {model.path for model in language_files.listed().values()}
    for folder, program in elsewhere.usual_folders().items():
        for name, path in elsewhere.models_under(folder):
            if path not in added:
                file = LanguageFile(language_files.name_from(name), path.stat().st_size, "", elsewhere=str(path))
                model = _language_model(None, file, hardware)
                yield replace(model, installed=False, state=f"in {program}", found_at=str(path))


def _state(installed: bool, fetched: int, total: int) -> str:
    return "installed" if installed else f"{fetched / total:.0%} downloaded" if fetched else NOT_DOWNLOADED
