"""The switch that turns even downloads off. It is a file, which an administrator can put where users cannot."""

import os
import sys
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.locations import home

_FOLDERS = {"win32": r"C:\ProgramData\DepRisk", "darwin": "/Library/Application Support/DepRisk"}
ADMINISTRATORS = Path(_FOLDERS.get(sys.platform, "/etc/deprisk"), "offline")


def fixed() -> bool:
    return ADMINISTRATORS.exists() or os.environ.get("DEPRISK_OFFLINE", "0") not in ("", "0")


def is_on() -> bool:
    return fixed() or (home() / "offline").exists()


def switch(on: bool) -> None:
    if fixed() and not on:
        raise DepRiskError(f"Offline mode is fixed on, by {ADMINISTRATORS} or DEPRISK_OFFLINE. Ask your administrator.")
    home().mkdir(parents=True, exist_ok=True)
    (home() / "offline").touch() if on else (home() / "offline").unlink(missing_ok=True)
