"""What one cell holds, the same whichever program or system saved it."""

import ast
import json
import math
import re
import unicodedata
import warnings
from typing import Any

import numpy as np

from deprisk_desktop.domain.schemes import Scheme

_NOTHING = {"", "[deleted]", "[removed]", "none", "null", "nan", "na", "n/a", "#n/a", "nat"}
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[(?:[\s,]*+(?:{_STRING}))*+[\s,]*+\]", re.DOTALL)


def as_text(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None or isinstance(value, list | dict) or value != value else str(value)
    text = value.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").strip()
    # Encoding drops the halves of emoji that some exporters leave.
    return text if text.isascii() else unicodedata.normalize("NFC", text.encode(errors="ignore").decode())


def as_name(value: Any) -> str | None:
    """A cell that names something. Spreadsheets turn 12 into 12.0, and write "nothing" in many ways."""
    text = as_text(value)
    if text.endswith(".0") and text[:-2].isdecimal():
        return text[:-2]
    return None if text.lower() in _NOTHING else text


def as_number(value: Any) -> float | None:
    try:
        return number if value is not None and math.isfinite(number := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


def as_list(value: Any) -> list[Any] | None:
    """A list, whether JSON gave it as one or a cell spells it out as JSON, Python or numpy does."""
    if not isinstance(value, str) or not _LIST_OF_STRINGS.fullmatch(value := value.strip()):
        return value if isinstance(value, list) else None
    try:
        return list(json.loads(value))
    except ValueError:
        try:
            with warnings.catch_warnings(action="ignore"):  # they would print a part of the text
                return [ast.literal_eval(string) for string in re.findall(_STRING, value)]
        except (ValueError, SyntaxError):
            return None


def as_answers(value: Any, scheme: Scheme) -> np.ndarray | None:
    """None for a blank cell. Raises KeyError for anything that is not the scheme's labels."""
    names = as_list(value)
    if names is None:
        if as_text(value) in ("", "NA", "NaN", "nan", "null"):
            return None
        names = re.split(r"[,;|]", as_text(value))
    return scheme.answers_from([as_text(name) for name in names])
