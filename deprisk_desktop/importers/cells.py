"""What one cell holds, the same whichever program or system saved it."""

import ast
import contextlib
import json
import math
import re
import unicodedata
import warnings
from typing import Any

import numpy as np

from deprisk_desktop.domain.schemes import Kind, Question, Scheme

_NOTHING = {"", "[deleted]", "[removed]", "none", "null", "nan", "na", "n/a", "#n/a", "nat"}
_BLANK = ("", "NA", "NaN", "nan", "null")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[(?:[\s,]*+(?:{_STRING}))*+[\s,]*+\]", re.DOTALL)


def as_text(value: Any) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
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


def as_field(value: Any) -> str | None:
    """A cell of another column, in which "none" may well be a condition."""
    text = as_text(value)
    return text if text.lower() == "none" else as_name(text)


def as_number(value: Any) -> float | None:
    try:
        return number if value is not None and math.isfinite(number := float(value)) else None
    except TypeError, ValueError, OverflowError:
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
        except ValueError, SyntaxError:
            return None


def as_answers(value: Any, scheme: Scheme) -> np.ndarray | None:
    """None for a blank cell. Raises KeyError for anything that is not the scheme's labels."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with contextlib.suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        said = {name: as_text(answer) for name, answer in value.items()}
        return None if all(_is_blank(answer, scheme) for answer in said.values()) else scheme.answers_from(said)
    if (names := as_list(value)) is None:
        if _is_blank(text := as_text(value), scheme):
            return None
        if len(scheme.questions) == 1:
            with contextlib.suppress(KeyError):
                return scheme.answers_from({scheme.names[0]: text})
        names = re.split(r"[,;|]", text)
    return scheme.answers_from(dict.fromkeys(map(as_text, names), "yes"))


def _is_blank(text: str, scheme: Scheme) -> bool:
    return text in _BLANK and all(option.name != text for question in scheme.questions for option in question.options)


def answer_forms(scheme: Scheme, by_question: bool) -> str:
    """How to write what `as_answers` reads."""

    def allowed(question: Question) -> str:
        if question.kind == Kind.NUMERIC:
            return f"{question.minimum} to {question.maximum}"
        return " or ".join(map(question.say, question.values)) if question.options else "1 or 0"

    answers = "; ".join(f"{question.name}: {allowed(question)}" for question in scheme.questions)
    if by_question or len(scheme.questions) == 1:
        return f"Give every answer, or leave all blank if unknown. The answers are {answers}"
    if all(question.kind == Kind.YES_NO for question in scheme.questions):
        names = ", ".join(scheme.names)
        return f'Write a list like ["{scheme.names[0]}"], [] for none, or blank if unknown. The labels are {names}'
    return f"Give each question a column of its name ({scheme.name}:*), or write a JSON object in the cell: {answers}"
