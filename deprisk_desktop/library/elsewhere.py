"""Find the GGUF files that other programs, or the user's own folders, already hold."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

OLLAMA_MODEL = "application/vnd.ollama.image.model"


class Found(NamedTuple):
    name: str
    path: Path


def usual_folders() -> dict[Path, str]:
    """Those that exist, with the program that keeps each."""
    user = Path.home()
    folders = {
        Path(os.environ.get("OLLAMA_MODELS") or user / ".ollama" / "models"): "Ollama",
        Path("/usr/share/ollama/.ollama/models"): "Ollama",
        user / ".lmstudio" / "models": "LM Studio",
        user / ".cache" / "lm-studio" / "models": "LM Studio",
    }
    return {folder: program for folder, program in folders.items() if os.path.isdir(folder)}  # noqa: PTH112 (never raises)


def models_under(folder: Path) -> list[Found]:
    """Files that hold only a model's vision part are left out, as are the ._ files that a Mac leaves on a stick."""
    files = (path for path in sorted(folder.rglob("*.[gG][gG][uU][fF]")) if path.is_file())
    plain = [Found(path.stem, path) for path in files if not re.search(r"^\.|mmproj", path.name)]
    return [*_ollama_models(folder), *plain]


def _ollama_models(folder: Path) -> Iterator[Found]:
    """Ollama names a file by its hash. Its manifests say which is the model, and what it is called."""
    for store in (folder, folder / "models", *[folder.parent] * (folder.name == "blobs")):
        for manifest in sorted(store.glob("manifests/*/*/*/*")):
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):  # some other file, or one half written
                for layer in json.loads(manifest.read_bytes())["layers"]:
                    blob = store / "blobs" / Path(layer["digest"].replace(":", "-")).name
                    if layer["mediaType"] == OLLAMA_MODEL and blob.is_file():
                        yield Found(f"ollama-{manifest.parent.name}-{manifest.name}", blob)
