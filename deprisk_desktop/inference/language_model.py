"""A GGUF language model on llama.cpp's low-level interface. For one thread; the engine uses every core."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.inference import engine
from deprisk_desktop.inference.chat import Chat

BATCH_TOKENS = 512
# With a temperature, as Ollama samples by default.
TOP_K, TOP_P = 40, 0.9
_PREFIX = 0  # the sequence that keeps the instructions; each branch has one of the next

Tokens = Sequence[int]
_Entry = tuple[int, int, Sequence[int], bool]  # a token, its position, its sequences, and whether its logits are wanted


class LanguageModel:
    def __init__(self, path: Path, chat: Chat, prefix: Tokens, room: int, branches: int) -> None:
        """Every prompt starts with `prefix`, and has at most `room` more tokens in all its branches."""
        self._chat, self._prefix, self._prefix_kept = chat, list(prefix), False
        hardware = engine.find_hardware()
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = len(prefix) + room
        settings.n_batch = settings.n_ubatch = BATCH_TOKENS
        settings.n_seq_max = settings.n_outputs_max = branches + 1
        settings.n_threads = settings.n_threads_batch = hardware.cores
        # A sliding-window model could not go back to the prefix if it kept only its window.
        settings.kv_unified = settings.swa_full = settings.no_perf = True

        self.layers = chat.layers + 1  # llama.cpp counts the output as one
        self.gpu_layers = hardware.gpu_layers(path.stat().st_size, self.layers)
        while not (context := self._load(path, settings)):  # the estimate of what fits was too hopeful
            if not self.gpu_layers:
                raise DepRiskError(
                    f"llama.cpp could not load {path.name}. It may need more memory than is free, or have been made "
                    "for another program. Close other programs, or choose a smaller one from `deprisk models list`."
                )
            self.gpu_layers = self.gpu_layers * 3 // 4
        self._context, self._memory = context, llama_cpp.llama_get_memory(context)
        self._batch = llama_cpp.llama_batch_init(BATCH_TOKENS, 0, branches + 1)
        self._branches = branches
        self._words = llama_cpp.llama_vocab_n_tokens(chat.vocabulary)
        # Such a model's state cannot belong to several sequences until it is complete.
        self._recurrent = llama_cpp.llama_model_is_recurrent(self._model) or llama_cpp.llama_model_is_hybrid(
            self._model
        )

    def branch_logits(self, shared: Tokens, branches: Sequence[Tokens]) -> list[np.ndarray]:
        """The logits after each branch, having read the prefix only once ever and `shared` once now."""
        owners, start = range(1, len(branches) + 1), len(self._prefix)
        if self._recurrent:
            self._rewind([1])
            self._decode(_run(shared, start, [1]))
            for owner in owners[1:]:
                llama_cpp.llama_memory_seq_cp(self._memory, 1, owner, -1, -1)
            entries = []
        else:
            self._rewind(owners)
            entries = _run(shared, start, owners)
        for owner, branch in zip(owners, branches, strict=True):
            entries += _run(branch, start + len(shared), [owner], read_last=True)
        return self._decode(entries)

    def plain_logits(self, tokens: Tokens) -> np.ndarray:
        """The logits after the prefix and these tokens, read from nothing. Slow, and right on any architecture."""
        self._clear()
        return self._decode(_run([*self._prefix, *tokens], 0, [1], read_last=True))[0]

    def generate(
        self, tokens: Tokens, grammar: str, temperature: float, seed: int, most: int, *, plain: bool
    ) -> str | None:
        """What the model writes after the prefix and these tokens, or None if it has not ended in `most` tokens."""
        self.plain_logits(tokens) if plain else self.branch_logits([], [tokens])
        pieces = list(self._continued(len(tokens), most, self._sampling(grammar, temperature, seed)))
        return b"".join(pieces).decode(errors="replace") if len(pieces) < most else None

    def write(self, tokens: Tokens, most: int) -> Iterator[bytes]:
        """Free text after the prefix and these tokens, a token at a time, each the likeliest."""
        self.plain_logits(tokens)
        yield from self._continued(len(tokens), most, [llama_cpp.llama_sampler_init_greedy()])

    def _continued(self, read: int, most: int, sampling: Iterable[Any]) -> Iterator[bytes]:
        sampler = llama_cpp.llama_sampler_chain_init(llama_cpp.llama_sampler_chain_default_params())
        for step in sampling:
            llama_cpp.llama_sampler_chain_add(sampler, step)
        try:
            for position in range(start := len(self._prefix) + read, start + most):
                token = llama_cpp.llama_sampler_sample(sampler, self._context, -1)
                if llama_cpp.llama_vocab_is_eog(self._chat.vocabulary, token):
                    return
                yield self._chat.bytes_of(token)
                self._decode([(token, position, [1], True)])
        finally:
            llama_cpp.llama_sampler_free(sampler)

    def _sampling(self, grammar: str, temperature: float, seed: int) -> Iterator[Any]:
        yield llama_cpp.llama_sampler_init_grammar(self._chat.vocabulary, grammar.encode(), b"root")
        if temperature:
            yield llama_cpp.llama_sampler_init_top_k(TOP_K)
            yield llama_cpp.llama_sampler_init_top_p(TOP_P, 1)
            yield llama_cpp.llama_sampler_init_temp(temperature)
            yield llama_cpp.llama_sampler_init_dist(seed)
        else:
            yield llama_cpp.llama_sampler_init_greedy()

    def _load(self, path: Path, settings: llama_cpp.llama_context_params) -> llama_cpp.llama_context_p | None:
        if not (model := engine.load_model(path, n_gpu_layers=self.gpu_layers)):
            return None
        self._model = model
        settings.op_offload = self.gpu_layers > 0
        if not (context := llama_cpp.llama_init_from_model(model, settings)):
            llama_cpp.llama_model_free(model)
        return context

    def _clear(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)
        self._prefix_kept = False

    def _rewind(self, owners: Sequence[int]) -> None:
        """Leave only the prefix, and give it to these sequences. No post sees or is rounded by the one before."""
        if not self._prefix_kept:
            self._clear()
            self._decode(_run(self._prefix, 0, [_PREFIX]))
            self._prefix_kept = True
        for owner in range(1, self._branches + 1):
            llama_cpp.llama_memory_seq_rm(self._memory, owner, -1, -1)
        for owner in owners:
            llama_cpp.llama_memory_seq_cp(self._memory, _PREFIX, owner, -1, -1)

    def _decode(self, entries: list[_Entry]) -> list[np.ndarray]:
        batch, found = self._batch, []
        for start in range(0, len(entries), BATCH_TOKENS):
            part = entries[start : start + BATCH_TOKENS]
            for slot, (token, position, owners, wanted) in enumerate(part):
                batch.token[slot], batch.pos[slot], batch.logits[slot] = token, position, wanted
                batch.n_seq_id[slot], sequences = len(owners), batch.seq_id[slot]
                for number, owner in enumerate(owners):
                    sequences[number] = owner
            batch.n_tokens = len(part)
            if status := llama_cpp.llama_decode(self._context, batch):
                raise RuntimeError(f"llama_decode returned {status}")
            for slot in (slot for slot, (*_, wanted) in enumerate(part) if wanted):
                logits = llama_cpp.llama_get_logits_ith(self._context, slot)
                found.append(np.ctypeslib.as_array(logits, (self._words,)).copy())
        return found


def _run(tokens: Tokens, start: int, owners: Sequence[int], read_last: bool = False) -> list[_Entry]:
    return [(token, start + n, owners, read_last and n == len(tokens) - 1) for n, token in enumerate(tokens)]
