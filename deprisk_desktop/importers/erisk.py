"""The eRisk lab's files: a subject's writings in XML, the 2025 threads in both forms, and the truth."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from deprisk_desktop.domain.posts import IncomingPost, Item, RowProblem, Thread, Truth, Turn
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.cells import as_name, as_number, as_text
from deprisk_desktop.importers.json_records import json_items
from deprisk_desktop.importers.layout import NOT_AN_OBJECT, Layout, inside, joined, keys_in
from deprisk_desktop.importers.source import Source

DATASET = "erisk"
_TRUTH = re.compile(r"(\S+?)[\s,;]+([01])\s*")


class EriskWritings(Layout):
    title, dataset = "eRisk XML", DATASET

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        return head.lstrip().startswith("<") and "<INDIVIDUAL" in head

    def items(self) -> Iterator[Item]:
        from defusedxml import DefusedXmlException, ElementTree

        subject, row = None, 0
        try:
            with self.source.opened() as stream:
                for _, element in ElementTree.iterparse(stream):
                    if element.tag == "ID":
                        subject = as_name(element.text)
                    elif element.tag == "WRITING":
                        title, text, date = (as_text(element.findtext(tag)) for tag in ("TITLE", "TEXT", "DATE"))
                        yield from self.dated(IncomingPost(row := row + 1, joined(title, text), author=subject), date)
                        element.clear()
        except ElementTree.ParseError as error:
            raise self.source.unreadable(
                f"its XML is broken at line {error.position[0]}", "Look there for a bare & or <"
            ) from None
        except DefusedXmlException:
            raise self.source.unreadable(
                "it defines entities, as eRisk's files do not", "Use the original file"
            ) from None


class EriskThreads(Layout):
    """One thread is one round. Only the subject's own words become posts."""

    title, dataset = "eRisk threads", DATASET

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        keys = keys_in(head)
        return {"submission", "submission_id", "user_id"} <= keys or {"submissionId", "comments"} <= keys

    def items(self) -> Iterator[Item]:
        owner = self._owner()
        for row, thread in json_items(self.source, "item"):
            opening = inside(thread, "submission") or thread
            if not isinstance(opening, dict) or not (name := as_name(_field(opening, "submission_id", "submissionId"))):
                yield RowProblem(row, NOT_AN_OBJECT)
            elif not (subject := as_name(thread.get("targetSubject")) or owner):
                yield RowProblem(row, "names no subject")
            else:
                number = as_number(thread.get("number"))
                found = self._thread(
                    row, subject, name, row if number is None else int(number) + 1, [opening, *_comments(thread)]
                )
                # The server may send a thread again in a later round, with more in it.
                yield found if number is None else replace(found, name=f"{name}, round {found.round}")

    def _owner(self) -> str | None:
        """The file form marks the subject's turns. A file with none has only its name."""
        for _, thread in json_items(self.source, "item"):
            if inside(thread, "targetSubject"):
                return None
            for turn in (inside(thread, "submission"), *_comments(thread)):
                if inside(turn, "target") is True:
                    return as_name(turn.get("user_id"))
        return self.source.file.plain_name.stem

    def _thread(self, row: int, subject: str, name: str, number: int, parts: list[dict[str, Any]]) -> Thread:
        turns, speakers = [], dict[str | None, int]()
        for place, part in enumerate(parts):
            author, key = (
                as_name(_field(part, "user_id", "author")),
                as_name(_field(part, "comment_id", "commentId")) or name,
            )
            text = joined(as_text(part.get("title")), as_text(part.get("body")))
            time = dates.parse_time(as_text(_field(part, "created_utc", "date")), None)
            own = IncomingPost(
                row, text, f"thread:{subject}/{name}", key, subject, time, number + place / (len(parts) + 1)
            )
            speaker = 0 if author == subject else speakers.setdefault(author, len(speakers) + 1)
            turns.append(
                Turn(
                    key,
                    as_name(_field(part, "parent_id", "parent")),
                    speaker,
                    text,
                    None if speaker else own,
                    author if speaker else None,
                )
            )
        return Thread(row, subject, name, number, turns)


class EriskTruth(Layout):
    title, dataset = "eRisk truth", DATASET

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        lines = [line for line in head.splitlines()[:200] if line.strip()]
        return source.file.plain_name.suffix.lower() == ".txt" and len(lines) > 1 and all(map(_TRUTH.fullmatch, lines))

    def items(self) -> Iterator[Item]:
        for row, line in enumerate(self.source.lines(), 1):
            if match := _TRUTH.fullmatch(line.strip()):
                yield Truth(match[1].strip('"'), match[2] == "1")
            elif line.strip():
                yield RowProblem(row, "not a subject followed by 0 or 1")


def _field(fields: dict[str, Any], in_a_file: str, from_the_server: str) -> Any:
    return fields.get(in_a_file, fields.get(from_the_server))


def _comments(thread: Any) -> list[dict[str, Any]]:
    comments = inside(thread, "comments")
    return [comment for comment in comments if isinstance(comment, dict)] if isinstance(comments, list) else []
