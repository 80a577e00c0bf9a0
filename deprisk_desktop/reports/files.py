"""Write an export whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise DepRiskError(f"There is no folder {path.parent}. Make it first, or choose another place.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file beside `path`, readable by its owner alone, that takes its place only once it is complete."""
    require_folder(path)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".partial")
    os.close(handle)
    try:
        yield Path(name)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
