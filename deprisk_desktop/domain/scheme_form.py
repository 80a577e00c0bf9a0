"""A scheme as people write it, in a TOML file or the window's form: most fields optional, and all of them checked."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.measures import severity_limits
from deprisk_desktop.domain.schemes import Band, Kind, Option, Question, Scheme, slug

MOST_QUESTIONS = 40
MOST_OPTIONS = 20
MOST_BANDS = 10
LARGEST_NUMBER = 1000
LARGEST_WEIGHT = 100
LONGEST_NAME = 60
LONGEST_DEFINITION = 2000
# An export's other columns.
RESERVED = ("id", "author", "community", "date", "text", "severity", "band", "not_rated", "warning")

_KINDS = {slug(kind): kind for kind in Kind}
_TYPES = {str: "text in quotes", int: "a whole number", bool: "true or false", list: "a list"}
_NAMED = {"name": str, "title": str}
_QUESTION = _NAMED | {
    "definition": str, "kind": str, "options": list, "minimum": int, "maximum": int,
    "weight": int, "flag": bool, "aliases": list, "optional": bool, "positive": bool,
}  # fmt: skip


class SchemeError(DepRiskError):
    pass


def scheme_from_form(form: dict[str, Any]) -> Scheme:
    _check_fields(form, "The scheme", _NAMED | {"questions": list, "bands": list})
    name, title = _names(form, "The scheme")
    if not 1 <= len(form.get("questions", ())) <= MOST_QUESTIONS:
        raise SchemeError(f"A scheme needs from 1 to {MOST_QUESTIONS} questions.")
    questions = (_question(fields, f"Question {n}") for n, fields in enumerate(form["questions"], 1))
    scheme = Scheme(name, title, tuple(questions))
    columns = [*RESERVED, *scheme.names, *(f"p_{label.name}" for label in scheme.labels)]
    _require_distinct(map(slug, columns), "Two columns of an export would be called")
    _require_distinct((slug(question.title) for question in scheme.questions), "Two questions are called")
    return replace(scheme, bands=_bands(form.get("bands", []), scheme))


def form_of(scheme: Scheme) -> dict[str, Any]:
    """Without the fields that say nothing."""

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: filled(inner) for name, inner in value.items() if inner or name == "start"}
        if isinstance(value, tuple):
            return [filled(inner) for inner in value]
        return value.value if isinstance(value, Kind) else value

    return filled(scheme.to_dict())


def _question(fields: Any, place: str) -> Question:
    _check_fields(fields, place, _QUESTION)
    name, title = _names(fields, place)
    place = f'{place} ("{title}")'
    implied = Kind.ONE_OF if "options" in fields else Kind.NUMERIC if "maximum" in fields else Kind.YES_NO
    if not (kind := _KINDS.get(slug(fields.get("kind", implied)))):
        raise SchemeError(f"{place} is of no known kind. The kinds are {', '.join(Kind)}.")
    options = tuple(_option(option, f"An option of {place}") for option in fields.get("options", ()))
    question = Question(
        name, title, _definition(fields, place), fields.get("weight", 0), fields.get("flag", False),
        tuple(map(str, fields.get("aliases", ()))), kind, options, fields.get("minimum", 0), fields.get("maximum", 0),
        fields.get("optional", False), fields.get("positive", False),
    )  # fmt: skip
    chooses, counts = kind in (Kind.ONE_OF, Kind.ORDINAL), kind == Kind.NUMERIC
    for broken, rule in (
        (chooses and not 2 <= len(options) <= MOST_OPTIONS, f"needs from 2 to {MOST_OPTIONS} options"),
        (options and not chooses, "has options, so its kind must be one_of or ordinal"),
        (
            counts and not -LARGEST_NUMBER <= question.minimum < question.maximum <= LARGEST_NUMBER,
            f"needs a minimum, and a maximum above it, between -{LARGEST_NUMBER} and {LARGEST_NUMBER}",
        ),
        ((question.minimum or question.maximum) and not counts, "has limits, so its kind must be numeric"),
        (abs(question.weight) > LARGEST_WEIGHT, f"needs a weight between -{LARGEST_WEIGHT} and {LARGEST_WEIGHT}"),
        (question.weight and kind == Kind.ONE_OF, "has options in no order, so it can have no weight"),
        (question.flag and kind != Kind.YES_NO, "can be a flag only if it is answered yes or no"),
        (question.optional and kind != Kind.ONE_OF, "can be optional only if its kind is one_of"),
    ):
        if broken:
            raise SchemeError(f"{place} {rule}.")
    _require_distinct((option.name.casefold() for option in options), f"{place} has two options called")
    _require_distinct((str(option.code) for option in options if option.code), f"{place} has two options with the code")
    return question


def _option(fields: Any, place: str) -> Option:
    fields = {"name": str(fields)} if type(fields) in (str, int) else fields
    _check_fields(fields, place, {"name": str, "definition": str, "code": int})
    return Option(_line(fields.get("name", ""), place), _definition(fields, place), fields.get("code", 0))


def _bands(listed: list[Any], scheme: Scheme) -> tuple[Band, ...]:
    if not listed:
        return ()
    if not scheme.weighted:
        raise SchemeError("Bands divide the weighted sum of the answers. Give a question a weight, or remove them.")
    lowest, highest = severity_limits(scheme)
    for number, fields in enumerate(listed, 1):
        _check_fields(fields, f"Band {number}", {"name": str, "start": int})
    bands = tuple(Band(_line(fields.get("name", ""), "A band"), fields.get("start", lowest)) for fields in listed)
    starts = [band.start for band in bands]
    if starts != sorted(set(starts)) or starts[0] != lowest or starts[-1] > highest or len(bands) > MOST_BANDS:
        raise SchemeError(
            f"The weighted sum runs from {lowest} to {highest}. Start the first band at {lowest}, and each of the "
            f"others (at most {MOST_BANDS} in all) above the one before and within that range."
        )
    _require_distinct((band.name.casefold() for band in bands), "Two bands are called")
    return bands


def _check_fields(fields: Any, place: str, types: dict[str, type]) -> None:
    if not isinstance(fields, dict):
        raise SchemeError(f"{place} must be a table, with fields from: {', '.join(types)}.")
    for name, value in fields.items():
        if name not in types:
            raise SchemeError(f'{place} has the unknown field "{name[:LONGEST_NAME]}". Use: {", ".join(types)}.')
        if type(value) is not types[name]:
            raise SchemeError(f'{place}: "{name}" must be {_TYPES[types[name]]}.')


def _names(fields: dict[str, Any], place: str) -> tuple[str, str]:
    """Either gives the other."""
    title = _line(fields.get("title") or fields.get("name", "").replace("_", " ").strip().capitalize(), place)
    if not (name := slug(_line(fields.get("name") or title, place))):
        raise SchemeError(f"{place} needs a name with a letter or digit in it.")
    return fields["name"] if re.fullmatch(r"[A-Za-z][\w-]*", fields.get("name", ""), re.ASCII) else name, title


def _line(text: str, place: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not (0 < len(text) <= LONGEST_NAME and text.replace("\u200d", "").isprintable()):  # which joins an emoji
        raise SchemeError(f"{place} needs a name of 1 to {LONGEST_NAME} characters. Longer text is a definition.")
    return text


def _definition(fields: dict[str, Any], place: str) -> str:
    if len(text := " ".join(fields.get("definition", "").split())) > LONGEST_DEFINITION:
        raise SchemeError(f"{place} has a definition of more than {LONGEST_DEFINITION:,} characters. Shorten it.")
    return text


def _require_distinct(names: Iterable[str], complaint: str) -> None:
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise SchemeError(f'{complaint} "{name}". Rename one.')
