"""A GGUF sentence encoder on llama.cpp's low-level interface."""

import ctypes
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import llama_cpp
import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.inference import engine

# Attention is computed over a whole batch, so larger ones gain nothing.
BATCH_TOKENS = 256
BATCH_SENTENCES = 32


class Encoder:
    """Sentences in, vectors out. Each calling thread gets a one-thread context over the shared weights."""

    def __init__(self, path: Path) -> None:
        if not (model := engine.load_model(path, n_gpu_layers=0)):
            raise DepRiskError(f"llama.cpp could not load {path.name}. Run `deprisk doctor` to see why.")
        self._model = model
        self._vocabulary = llama_cpp.llama_model_get_vocab(model)
        self._threads = threading.local()

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        return self.encode_tokens(list(map(self.tokenise, sentences)))

    def encode_tokens(self, sentences: Sequence[list[int]]) -> np.ndarray:
        """A vector for each sentence of one post.

        Posts never share a batch: rounding depends on a batch's layout, and a post's result must not
        depend on its neighbours or on where a job was interrupted.
        """
        if not hasattr(self._threads, "context"):
            self._threads.context = _Context(self._model)
        parts = list(map(self._parts, sentences))
        batches = _batches([part for sentence in parts for part in sentence])
        vectors = np.concatenate([self._threads.context.encode(batch) for batch in batches])
        counts = np.array([len(sentence) for sentence in parts])
        return np.add.reduceat(vectors, np.cumsum(counts) - counts) / counts[:, None].astype(np.float32)

    def tokenise(self, text: str) -> list[int]:
        """Token ids between [CLS] and [SEP]. Such marks inside the text are read as plain text."""
        return engine.tokenise(self._vocabulary, text, enclosed=True, marks=False)

    @staticmethod
    def _parts(tokens: list[int]) -> list[list[int]]:
        first, *inner, last = tokens
        room = BATCH_TOKENS - 2
        return [[first, *inner[start : start + room], last] for start in range(0, len(inner) or 1, room)]


def _batches(sequences: list[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    size = 0
    for tokens in sequences:
        if batch and (size + len(tokens) > BATCH_TOKENS or len(batch) == BATCH_SENTENCES):
            yield batch
            batch, size = [], 0
        batch.append(tokens)
        size += len(tokens)
    yield batch


class _Context:
    def __init__(self, model: llama_cpp.llama_model_p) -> None:
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = settings.n_batch = settings.n_ubatch = BATCH_TOKENS
        settings.n_seq_max = BATCH_SENTENCES
        settings.n_threads = settings.n_threads_batch = 1
        settings.embeddings = settings.kv_unified = settings.no_perf = True
        settings.op_offload = False  # a GPU build would otherwise send each small batch there and back
        settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_ENABLED
        context = llama_cpp.llama_init_from_model(model, settings)
        if not context:
            raise MemoryError
        self._context = context
        self._batch = llama_cpp.llama_batch_init(BATCH_TOKENS, 0, 1)
        self._width = llama_cpp.llama_model_n_embd(model)
        for slot in range(BATCH_TOKENS):
            self._batch.n_seq_id[slot] = self._batch.logits[slot] = 1

    def encode(self, sequences: list[list[int]]) -> np.ndarray:
        ids, positions, owners = self._batch.token, self._batch.pos, self._batch.seq_id
        slot = 0
        for number, tokens in enumerate(sequences):
            for position, token in enumerate(tokens):
                ids[slot], positions[slot], owners[slot][0] = token, position, number
                slot += 1
        self._batch.n_tokens = slot
        if status := llama_cpp.llama_encode(self._context, self._batch):
            raise RuntimeError(f"llama_encode returned {status}")
        vectors = np.empty((len(sequences), self._width), np.float32)
        for number, vector in enumerate(vectors):
            ctypes.memmove(vector.ctypes.data, llama_cpp.llama_get_embeddings_seq(self._context, number), vector.nbytes)
        return vectors
