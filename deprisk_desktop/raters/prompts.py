"""What a language model is asked, and the JSON in which it answers. Both methods use the same prompt."""

import json
from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.schemes import Kind, Question, Scheme
from deprisk_desktop.locations import shipped

QUESTIONS_MARK = "{questions}"
POST_HEADING = "The post:\n"


def default_instructions() -> str:
    return shipped("resources", "prompts", "instructions.txt").read_text("utf-8").strip()


@dataclass(frozen=True)
class Prompt:
    scheme: Scheme
    instructions: str
    definitions: bool = True
    examples: tuple[tuple[str, tuple[int, ...]], ...] = ()  # a post's text, and its answers

    def turns(self) -> list[str]:
        """The user's and the model's, by turns. The post to rate goes at the end of the last."""
        questions = "\n".join(map(self._described, self.scheme.questions))
        opening = self.instructions.replace(QUESTIONS_MARK, questions)
        if QUESTIONS_MARK not in self.instructions:
            opening += f"\n\nAnswer with a JSON object that has these keys:\n{questions}"
        turns = [f"{opening}\n\n{POST_HEADING}"]
        for text, answers in self.examples:
            turns[-1] += quoted(text)
            turns += [f"{{{', '.join(map(member, self.scheme.questions, answers, strict=True))}}}", POST_HEADING]
        return turns

    def grammar(self) -> str:
        """In llama.cpp's notation. It allows one object, with every key in order."""
        members = (" | ".join(quoted(member(q, value)) for value in q.values) for q in self.scheme.questions)
        return 'root ::= "{" (' + ') ", " ('.join(members) + ') "}"'

    def longest_answer(self) -> int:
        """In bytes, which no count of tokens exceeds."""
        return sum(max(len(member(q, value).encode()) for value in q.values) + 2 for q in self.scheme.questions)

    def parse(self, written: str) -> np.ndarray:
        """Of text that followed the grammar."""
        said = json.loads(written)
        return np.array([q.value_of(str(said[q.name])) for q in self.scheme.questions], np.float32)

    def _described(self, question: Question) -> str:
        if question.kind == Kind.YES_NO:
            answers = "true or false"
        elif question.kind == Kind.NUMERIC:
            answers = f"a whole number from {question.minimum} to {question.maximum}"
        else:
            answers = " or ".join(quoted(option.name) for option in question.options)
        line = f"- {question.name} ({answers})"
        if not self.definitions:
            return line
        options = (
            f"\n  {quoted(option.name)}: {option.definition}" for option in question.options if option.definition
        )
        return f"{line}: {question.definition or question.title}{''.join(options)}"


def quoted(text: str) -> str:
    """A JSON string: on one line, and closed only by its own last character."""
    return json.dumps(text, ensure_ascii=False).translate({0x85: " ", 0x2028: " ", 0x2029: " "})


def member(question: Question, value: int) -> str:
    """One answer as the model writes it."""
    answer = bool(value) if question.kind == Kind.YES_NO else question.say(value) if question.options else int(value)
    return f"{quoted(question.name)}: {json.dumps(answer, ensure_ascii=False)}"
