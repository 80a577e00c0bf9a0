"""What the window remembers between uses. It is stored in the clear, so it holds only paths and preferences."""

import contextlib
import json
from pathlib import Path
from typing import Any

from deprisk_desktop.library import offline
from deprisk_desktop.locations import home
from deprisk_desktop.reports.files import replacing

__all__ = ["offline"]

MOST_RECENT = 5


def recent_projects() -> list[Path]:
    return [path for name in _read().get("recent", []) if (path := Path(name)).is_file()]


def add_recent(path: Path) -> None:
    _update(recent=[str(path) for path in dict.fromkeys([path, *recent_projects()])][:MOST_RECENT])


def appearance() -> str:
    return _read().get("appearance", "System")


def set_appearance(name: str) -> None:
    _update(appearance=name)


def idle_minutes() -> int:
    """After which the window locks; 0 for never."""
    return minutes if isinstance(minutes := _read().get("idle_minutes"), int) else 15


def set_idle_minutes(minutes: int) -> None:
    _update(idle_minutes=minutes)


def veiled() -> bool:
    return bool(_read().get("veiled"))


def set_veiled(veil: bool) -> None:
    _update(veiled=veil)


def _read() -> dict[str, Any]:
    try:
        return dict(json.loads((home() / "settings.json").read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _update(**changes: Any) -> None:
    with contextlib.suppress(OSError):  # a convenience, which must never keep a project from opening
        home().mkdir(parents=True, exist_ok=True)
        with replacing(home() / "settings.json") as partial:
            partial.write_text(json.dumps(_read() | changes))
