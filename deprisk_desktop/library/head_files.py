"""The taught heads on this computer, which any project may use."""

import re
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.locations import home

SUFFIX = ".head"


def listed() -> dict[str, Path]:
    return {path.stem: path for path in sorted((home() / "heads").glob(f"*{SUFFIX}"))}


def name_from(words: str) -> str:
    return re.sub(r"[^\w .-]", "", words)[:60].strip(" .-") or "head"


def path_for(name: str) -> Path:
    if not re.fullmatch(r"\w(?:[\w .-]{0,58}\w)?", name):
        raise DepRiskError("A head's name has up to 60 letters and digits, with spaces, dots or hyphens between them.")
    return home() / "heads" / f"{name}{SUFFIX}"
