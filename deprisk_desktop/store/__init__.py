"""The encrypted project file: the only SQL."""

import importlib
import sys

if "pandas" not in sys.modules:  # sqlite-utils would import it wherever it is installed, which doubles our start-up
    sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("sqlite_utils")
    finally:
        del sys.modules["pandas"]
