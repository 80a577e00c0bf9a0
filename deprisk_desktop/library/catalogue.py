"""The models that the program knows, from `models/catalogue.toml`."""

import functools
import hashlib
import tomllib
from dataclasses import dataclass
from pathlib import Path

from deprisk_desktop.locations import shipped


@dataclass(frozen=True)
class PinnedFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class EncoderEntry:
    name: str
    title: str
    repository: str
    revision: str
    licence: str
    layers: int
    heads: int
    files: tuple[PinnedFile, ...]

    @property
    def adapter(self) -> Path:
        return shipped("models", self.name, "adapter.safetensors")

    @property
    def head(self) -> Path:
        return shipped("models", self.name, "emotions.safetensors")

    @property
    def download_bytes(self) -> int:
        return sum(file.size for file in self.files)

    @functools.cached_property
    def identity(self) -> str:
        """Names the weights, whichever type holds them. A GGUF's hash would vary with the processor that made it."""
        sources = "".join([*(file.sha256 for file in self.files), sha256_of(self.adapter)])
        return f"{self.name}-{self.layers}L-{hashlib.sha256(sources.encode()).hexdigest()[:12]}"


@functools.cache
def starter() -> EncoderEntry:
    entry = tomllib.loads(shipped("models", "catalogue.toml").read_text("utf-8"))["starter"]
    files = tuple(PinnedFile(name, **pin) for name, pin in entry.pop("files").items())
    return EncoderEntry(name="starter", files=files, **entry)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
