"""A language model that writes in the child process, and hands over its text as it comes."""

import codecs
import contextlib
import functools
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference.worker import conversation

CONTEXT_TOKENS = 4096
FEWEST_TOKENS = 1024
TOKENS_A_PIECE = 8

Write = Callable[[str, int], Iterator[str]]  # from a prompt and the most tokens to write


@contextlib.contextmanager
def writing_with(gguf: Path, job: Job) -> Iterator[Write]:
    with conversation(functools.partial(_Writer, gguf), job) as ask:

        def write(prompt: str, most: int) -> Iterator[str]:
            piece = ask((prompt, most))
            while piece is not None:
                yield piece[0]
                piece = ask(None)

        yield write


class _Writer:
    def __init__(self, gguf: Path) -> None:
        from deprisk_desktop.inference.chat import Chat  # the parent never loads llama.cpp
        from deprisk_desktop.inference.language_model import LanguageModel

        self._chat = chat = Chat(gguf)
        prefix, after = chat.around([""])
        self._lead, self._room = chat.markup(after), min(CONTEXT_TOKENS, chat.longest_context) - len(prefix)
        if self._room < FEWEST_TOKENS:
            raise DepRiskError(f"{gguf.name} reads too little at once to write a summary. Choose another model.")
        self._model = LanguageModel(gguf, chat, prefix, self._room, 1)
        self._written: Iterator[bytes] = iter(())

    def __call__(self, request: tuple[str, int] | None) -> tuple[str] | None:
        """Start on a prompt, or go on. None is the end."""
        if request:
            tokens, room = self._chat.words(request[0]), self._room - request[1] - len(self._lead)
            if len(tokens) > room:  # the instructions are at both ends
                tokens = tokens[: room // 2] + tokens[-(room // 2) :]
            self._written = self._model.write([*tokens, *self._lead], request[1])
            self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        pieces = list(islice(self._written, TOKENS_A_PIECE))
        return (self._decoder.decode(b"".join(pieces)),) if pieces else None
