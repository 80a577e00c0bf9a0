"""What a language model does in the child process before it may label: prove the fast path, and read the probes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from deprisk_desktop.raters.language_rater import LanguageRater
from deprisk_desktop.raters.probes import probe_texts

# As a share of the difference that the post itself makes. Quantised products round differently in another batch.
MOST_DIFFERENCE = 0.35


@dataclass(frozen=True)
class EngineCheck:
    fast: bool  # whether the fast path gives the plain path's logits
    difference: float | None
    gpu_layers: int
    layers: int
    tokens_per_second: float
    characters_per_second: float


def check_engine(gguf: Path, try_fast: bool) -> EngineCheck:
    """Each branch starts to repeat the post or the prefix, so that its logits depend on having read them rightly."""
    from deprisk_desktop.inference.chat import Chat
    from deprisk_desktop.inference.language_model import LanguageModel

    chat, (*_, instructions, earlier_text, text) = Chat(gguf), probe_texts()
    prefix, _ = chat.around([instructions[:120]])
    post, earlier = chat.words(text), chat.words(earlier_text)
    branches = [post[:4], chat.words(instructions)[:5], post[len(post) // 2 :][:6]]
    model = LanguageModel(gguf, chat, prefix, max(len(post), len(earlier)) + 16, len(branches))
    without_post = model.plain_logits(branches[0])  # which also warms the engine
    started = time.perf_counter()
    plain = np.array([model.plain_logits(post + branch) for branch in branches])
    rate = sum(len(prefix + post + branch) for branch in branches) / (time.perf_counter() - started)
    difference = None
    if try_fast:
        model.branch_logits(earlier, branches)  # anything left of this one would show
        fast = np.array(model.branch_logits(post, branches))
        usable = np.isfinite(without_post)  # a model may rule some tokens out
        error, effect = (np.std(each[..., usable], axis=-1).max() for each in (fast - plain, without_post - plain[0]))
        difference = float(error / effect) if error < effect else 1.0
    fast_agrees = difference is not None and difference <= MOST_DIFFERENCE
    return EngineCheck(fast_agrees, difference, model.gpu_layers, model.layers, rate, rate * len(text) / len(post))


def probe_reader(make: Callable[[], LanguageRater]) -> Callable[[str], tuple[np.ndarray, float]]:
    """A probe's raw scores, and the seconds that they took."""
    rater = make()

    def read(text: str) -> tuple[np.ndarray, float]:
        started = time.perf_counter()
        return rater.scores(text), time.perf_counter() - started

    return read
