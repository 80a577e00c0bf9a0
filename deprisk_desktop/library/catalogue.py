"""The models that the program knows, from `models/catalogue.toml`."""

import functools
import hashlib
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from deprisk_desktop.domain.hardware import Hardware, memory_needed
from deprisk_desktop.library.files import sha256_of
from deprisk_desktop.locations import shipped

# The largest file that a processor reads at a bearable speed, for each of its cores, and at the least.
PROCESSOR_BYTES_A_CORE = 0.65e9
PROCESSOR_BYTES = 1.5e9


@dataclass(frozen=True)
class PinnedFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    repository: str
    revision: str
    licence: str
    files: tuple[PinnedFile, ...]
    measured: str = field(default="", kw_only=True)  # by this project
    note: str = field(default="", kw_only=True)

    @property
    def download_bytes(self) -> int:
        return sum(file.size for file in self.files)


@dataclass(frozen=True)
class EncoderEntry(Entry):
    layers: int
    heads: int
    mind_layers: int
    prefix: str = ""  # of its own files. The one checkpoint is adapted for the emotions, and for MIND

    @property
    def adapter(self) -> Path:
        return shipped("models", self.name, f"{self.prefix}adapter.safetensors")

    def head_for(self, scheme: str) -> Path:
        return shipped("models", self.name, f"{scheme}.safetensors")

    @property
    def head(self) -> Path:
        """The one that reads sentences, and so makes the vectors that all others read."""
        return self.head_for(f"{self.prefix}sentences" if self.prefix else "emotions")

    @functools.cached_property
    def identity(self) -> str:
        """Names the weights, whichever type holds them. A GGUF's hash would vary with the processor that made it."""
        sources = "".join([*(file.sha256 for file in self.files), sha256_of(self.adapter)])
        return f"{self.name}-{self.layers}L-{hashlib.sha256(sources.encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class LanguageEntry(Entry):
    architecture: str = ""
    preference: int = 0  # 0 is never recommended
    converted_size: int = 0  # in the larger weight type; 0 where the one file is a GGUF already
    converted_sha256: Sequence[str] = field(default=(), hash=False)  # to know it again, in a bundle or a folder

    @property
    def size(self) -> int:
        return self.converted_size or self.download_bytes


@functools.cache
def starter() -> EncoderEntry:
    return EncoderEntry(name="starter", **_pinned(_read()["starter"]))


def skimmer_files() -> tuple[Path, Path]:
    """The encoder's student is small enough to ship whole."""
    return shipped("models", starter().name, "skimmer.gguf"), starter().head_for("skimmer")


@functools.cache
def skimmer_identity() -> str:
    return hashlib.sha256("".join(map(sha256_of, skimmer_files())).encode()).hexdigest()[:12]


@functools.cache
def mind_encoder() -> EncoderEntry:
    return replace(starter(), layers=starter().mind_layers, prefix="mind-")


def encoders() -> tuple[EncoderEntry, ...]:
    return starter(), mind_encoder()


@functools.cache
def language_models() -> dict[str, LanguageEntry]:
    return {name: LanguageEntry(name=name, **_pinned(entry)) for name, entry in _read()["language"].items()}


def recommended(hardware: Hardware) -> LanguageEntry | None:
    """The best that fits in memory, and either on the GPU or within what the processor can manage."""
    bearable = max(PROCESSOR_BYTES, PROCESSOR_BYTES_A_CORE * hardware.cores)
    suited = (
        entry
        for entry in language_models().values()
        if entry.preference
        and hardware.holds(entry.size)
        and (entry.size <= bearable or memory_needed(entry.size) <= hardware.gpu_bytes)
    )
    return max(suited, key=lambda entry: entry.preference, default=None)


def _read() -> dict[str, Any]:
    return tomllib.loads(shipped("models", "catalogue.toml").read_text("utf-8"))


def _pinned(entry: dict[str, Any]) -> dict[str, Any]:
    return entry | {"files": tuple(PinnedFile(name, **pin) for name, pin in entry["files"].items())}
