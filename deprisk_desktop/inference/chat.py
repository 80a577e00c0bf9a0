"""A language model's own chat template and vocabulary, read without its weights."""

import ctypes
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.inference import engine

_SLOT = "\ue000slot\ue000"  # stands for text while the template is rendered
_SPECIAL = (
    llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
)
_TEMPLATE_MARK = re.compile(r"<[^<>\s]+>|\[[^\[\]\s]+\]|#{2,}")
_OPEN_THOUGHT = re.compile(r"<([\w:]*think\w*)>\s*\Z")


class _Template(Jinja2ChatFormatter):
    @staticmethod
    def strftime_now(f: str) -> str:
        """Some templates tell the date. A fixed one keeps a run's ratings alike from day to day."""
        return date(2026, 1, 1).strftime(f)


class Chat:
    def __init__(self, path: Path) -> None:
        if not (model := engine.load_model(path, vocab_only=True)):
            raise DepRiskError(
                f"llama.cpp cannot read {path.name}: it is damaged or incomplete, or is not a language model of a "
                "kind that this version knows. Fetch it again, or choose one from `deprisk models list`."
            )
        self._model, self._name = model, path.name
        self.vocabulary = vocabulary = llama_cpp.llama_model_get_vocab(model)
        if not (template := llama_cpp.llama_model_chat_template(model, None)):
            raise DepRiskError(
                f"{path.name} has no chat template, so it cannot follow instructions. Choose an instruction-tuned "
                'model; such files usually have "instruct", "it" or "chat" in their names.'
            )
        self._source = template.decode(errors="replace")
        self.architecture = self._about("general.architecture")
        self.layers = int(self._about(f"{self.architecture}.block_count") or 0)
        self.longest_context = int(self._about(f"{self.architecture}.context_length") or 0)
        tokens = range(llama_cpp.llama_vocab_n_tokens(vocabulary))
        marks = {
            self.text_of(token) for token in tokens if llama_cpp.llama_vocab_get_attr(vocabulary, token) & _SPECIAL
        }
        marks |= set(_TEMPLATE_MARK.findall(self._render([_SLOT] * 3)))  # older templates mark turns in plain text
        starts = "|".join(f"{re.escape(m[0])}(?={re.escape(m[1:])})" for m in sorted(marks) if len(m.strip()) > 1)
        self._mark_start = re.compile(starts or "(?!)")

    def around(self, turns: Sequence[str]) -> tuple[list[int], str]:
        """The tokens before more text that ends the last turn, and the markup from there to the start of the answer.

        The turns are the user's and the model's by turns, and the last is the user's.
        """
        *earlier, last = map(self.defused, turns)
        asked = self._render([*earlier, last + _SLOT])
        if _SLOT not in asked:
            raise self._unusable()
        before, _, after = asked.rpartition(_SLOT)
        # Where a finished answer has more markup before it than a new one, that markup is what skips the thinking.
        answered = self._render([*earlier, last + _SLOT, _SLOT], finished=True).removeprefix(before + _SLOT)
        if _SLOT in answered and (lead := answered.partition(_SLOT)[0]).startswith(after):
            after = lead
        if thought := _OPEN_THOUGHT.search(after):
            after += f"\n</{thought[1]}>\n\n"
        tokens, first = self.markup(before), llama_cpp.llama_vocab_bos(self.vocabulary)
        if llama_cpp.llama_vocab_get_add_bos(self.vocabulary) and tokens[:1] != [first]:
            tokens.insert(0, first)
        return tokens, after

    def defused(self, text: str) -> str:
        """With a space inside each of the model's marks, so that the text can neither end a turn nor start one.

        Tokenising without marks is not enough: llama.cpp still matches user-defined ones, such as <think>.
        """
        return self._mark_start.sub(r"\g<0> ", text)

    def words(self, text: str) -> list[int]:
        """The tokens of text that comes from outside."""
        return engine.tokenise(self.vocabulary, self.defused(text), enclosed=False, marks=False)

    def markup(self, text: str) -> list[int]:
        return engine.tokenise(self.vocabulary, text, enclosed=False, marks=True)

    def text_of(self, token: int) -> str:
        return self.bytes_of(token).decode(errors="replace") if token >= 0 else ""

    def bytes_of(self, token: int) -> bytes:
        piece = (ctypes.c_char * 1024)()
        length = llama_cpp.llama_token_to_piece(self.vocabulary, token, piece, len(piece), 0, True)
        return piece.raw[:length]

    def _about(self, key: str) -> str:
        value = (ctypes.c_char * 256)()
        llama_cpp.llama_model_meta_val_str(self._model, key.encode(), value, len(value))
        return value.value.decode(errors="replace")

    def _render(self, turns: Sequence[str], finished: bool = False) -> str:
        """There is no system turn, since some templates refuse one. The library renders in Jinja's sandbox."""
        messages: Any = [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(turns)]
        end, start = (
            self.text_of(of(self.vocabulary)) for of in (llama_cpp.llama_vocab_eos, llama_cpp.llama_vocab_bos)
        )
        try:
            template = _Template(self._source, end, start, add_generation_prompt=not finished)
            return template(messages=messages, enable_thinking=False, thinking=False).prompt
        except Exception as error:  # a template is a program, and may fail in any way
            raise self._unusable() from error

    def _unusable(self) -> DepRiskError:
        return DepRiskError(f"The chat template in {self._name} does not work. Choose another model or conversion.")
