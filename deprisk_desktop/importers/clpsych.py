"""The CLPsych shared task's files: timelines with their labels, sequences, and submissions."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import UnreadableFileError
from deprisk_desktop.domain.posts import (
    TIMELINE_KIND,
    IncomingPost,
    Item,
    PostSequence,
)
from deprisk_desktop.domain.ratings import Rating, Span
from deprisk_desktop.importers.cells import as_name, as_number, as_text
from deprisk_desktop.importers.layout import Layout, keys_in
from deprisk_desktop.importers.source import Source

LARGEST_FILE = 100_000_000  # bytes; a timeline is some kilobytes
Key = tuple[str, str]  # a timeline, and one of its posts or sequences


class ClpsychFile(Layout):
    title, dataset, scheme = "CLPsych", "clpsych", mind.SCHEME

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        keys = keys_in(head)
        timeline = {"posts", "post_id", "post"} <= keys and bool(keys & {"timeline_id", "post_index"})
        return timeline or {"sequence_id", "postids"} <= keys

    def items(self) -> Iterator[Item]:
        row, self.date_order = 0, self.date_order or "day-first"
        for number, record in enumerate(_records(self.source), 1):
            timeline = _required(self.source, record, "timeline_id", number)
            if "postids" in record:
                name = _required(self.source, record, "sequence_id", number)
                posts = tuple(filter(None, map(as_name, _listed(self.source, record, "postids"))))
                yield PostSequence(
                    timeline, name, as_text(record.get("change_type")), posts, as_text(record.get("summary"))
                )
                continue
            for post in _listed(self.source, record, "posts"):
                yield from self._post(timeline, post, row := row + 1)

    def _post(self, timeline: str, fields: Any, row: int) -> Iterator[Item]:
        source_id, position = _required(self.source, fields, "post_id", row), as_number(fields.get("post_index"))
        text = as_text(fields.get("post"))
        post = IncomingPost(row, text, TIMELINE_KIND + timeline, source_id, timeline, None, position or row)
        states = fields.get("evidence")
        answers, evidence = _states(self.source, states if isinstance(states, dict) else {}, text, row)
        answers[mind.WELLBEING] = _level(self.source, fields, "Well-being", 10, row)
        if not np.isnan(answers).all():
            post.own_rating = Rating(answers, evidence=evidence)
        if not np.isnan(changes := _changes(self.source, fields, row)).all():
            post.changes = changes
        yield from self.dated(post, fields.get("date"))


def read_states(path: Path) -> dict[Key, np.ndarray]:
    """A Task 1 submission."""
    source = Source.at(path)
    return {key: _states(source, entry, "", row)[0] for row, key, entry in _entries(source, "post_id", "-state")}


def read_changes(path: Path) -> dict[Key, tuple[float, float]]:
    """A Task 2 submission."""
    source = Source.at(path)
    return {key: _changes(source, e, row) for row, key, e in _entries(source, "post_id", "Switch", "Escalation")}


def read_summaries(path: Path) -> dict[Key, str]:
    """A Task 3.1 submission."""
    return {key: as_text(e.get("summary")) for _, key, e in _entries(Source.at(path), "sequence_id", "summary")}


def _entries(source: Source, id_field: str, *endings: str) -> Iterator[tuple[int, Key, dict[str, Any]]]:
    records = _records(source)
    if not any(name.endswith(endings) for record in records if isinstance(record, dict) for name in record):
        raise UnreadableFileError(f"{source.file.name} holds no predictions for that task. Check which file is which.")
    for row, entry in enumerate(records, 1):
        yield row, (_required(source, entry, "timeline_id", row), _required(source, entry, id_field, row)), entry


def _records(source: Source) -> list[Any]:
    with source.opened() as stream:
        if len(text := stream.read(LARGEST_FILE + 1)) > LARGEST_FILE:
            raise source.unreadable(f"it is over {LARGEST_FILE // 10**6} MB", "Give each timeline a file of its own")
    try:
        whole = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise source.unreadable(f"its JSON is broken or cut short{place}", "Copy the file again") from None
    return whole if isinstance(whole, list) else [whole]


def _required(source: Source, record: Any, field: str, row: int) -> str:
    if isinstance(record, dict) and (name := as_name(record.get(field))):
        return name
    raise source.unreadable(f'entry {row} has no "{field}"', "Use the file as the shared task gave or defined it")


def _listed(source: Source, record: dict[str, Any], field: str) -> list[Any]:
    if not isinstance(record.get(field), list):
        raise source.unreadable(f'"{field}" is not a list', "Use the file as the shared task gave it")
    return record[field]


def _level(source: Source, fields: dict[str, Any], name: str, highest: int, row: int) -> float:
    if as_name(fields.get(name)) is None:
        return np.nan
    if (level := as_number(fields[name]) or 0) not in range(1, highest + 1):
        raise source.unreadable(f'"{name}" in entry {row} is not a whole number from 1 to {highest}', "Correct it")
    return level


def _states(source: Source, states: dict[str, Any], text: str, row: int) -> tuple[np.ndarray, dict[str, list[Span]]]:
    """A state with neither a presence nor an element was not annotated, which is not to say that it is absent."""
    answers, evidence = np.full(len(mind.QUESTIONS), np.nan, np.float32), {}
    for number, name in enumerate(mind.STATES):
        if not isinstance(state := states.get(f"{name}-state"), dict):
            continue
        answers[mind.PRESENCES][number] = presence = _level(source, state, "Presence", 5, row)
        given = {element: state[element] for element in mind.ELEMENTS if isinstance(state.get(element), dict)}
        if given or not np.isnan(presence):
            mind.by_state(answers)[number] = 0
        for subelement in mind.SUBELEMENTS:
            fields = given.get(subelement.element, {})
            if subelement.state == number and _category(fields) == subelement.number:
                answers[subelement.question] = subelement.value
                if (words := as_text(fields.get("highlighted_evidence"))) and (start := text.find(words)) >= 0:
                    evidence[mind.QUESTIONS[subelement.question]] = [(start, start + len(words))]
    return answers, evidence


def _category(fields: dict[str, Any]) -> float | None:
    named = re.search(r"\((\d{1,2})\)", as_text(fields.get("Category")))
    return as_number(named[1] if named else fields.get("subelement"))


def _changes(source: Source, fields: dict[str, Any], row: int) -> tuple[float, float]:
    if any(
        str(fields.get(name)).lower() in ("1", "1.0", "true", "yes", "s", "e") and fields[name] not in ("S", "E")
        for name in ("Switch", "Escalation")
    ):
        raise source.unreadable(f"entry {row} marks a change in a way of its own", 'Write "S" or "E", and "0" for none')
    switch, escalation = (
        np.nan if fields.get(name) is None else float(name[0] in str(fields[name])) for name in ("Switch", "Escalation")
    )
    return switch, escalation
