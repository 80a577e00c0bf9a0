"""Where the program's own files are."""

import os
from pathlib import Path

import platformdirs


def shipped(*parts: str) -> Path:
    """A file under `resources` or `models`: inside the package in a wheel or bundle, beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "resources").is_dir() else package.parent).joinpath(*parts)


def home() -> Path:
    """The folder for downloaded models, settings and the demo."""
    chosen = os.environ.get("DEPRISK_HOME")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("DepRisk", appauthor=False)
