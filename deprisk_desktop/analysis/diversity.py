"""How alike a method's summaries of different people are, and whether two methods differ."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

PERMUTATIONS = 1000
SEMANTIC = "Semantic likeness"


class Contrast(NamedTuple):
    difference: float
    p: float
    d: float  # Cohen's, on the pooled standard deviation


def rouge_matrices(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """The F1 of every pair of texts. Skip-bigrams pass over up to two words."""
    words = [re.findall(r"[^\W_]+", text.casefold()) for text in texts]

    def grams(size: int) -> list[list[Hashable]]:
        return [[tuple(each[n : n + size]) for n in range(len(each) - size + 1)] for each in words]

    skips: list[list[Hashable]] = [[(a, b) for n, a in enumerate(each) for b in each[n + 1 : n + 4]] for each in words]
    shared = {f"Self-ROUGE-{size}": _shared(grams(size)) for size in (1, 2, 3)}
    shared |= {"Self-ROUGE-L": _subsequences(words), "Self-ROUGE-S2": _shared(skips)}
    shared["Self-ROUGE-SU2"] = shared["Self-ROUGE-S2"] + shared["Self-ROUGE-1"]
    return {name: 2 * each / (each.diagonal()[:, None] + each.diagonal()).clip(1) for name, each in shared.items()}


def cosines(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T


def likeness(name: str, matrix: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each of these texts: its cosine to their centroid, or its mean ROUGE with the others."""
    among = matrix[np.ix_(members, members)]
    if name == SEMANTIC:
        return among.sum(axis=1) / np.sqrt(among.sum())
    return (among.sum(axis=1) - among.diagonal()) / (len(members) - 1)


def contrast(scores: Callable[[np.ndarray], np.ndarray], first: np.ndarray, second: np.ndarray) -> Contrast:
    """A paired, two-sided permutation test: the two methods' items of one person change places at random."""
    if len(first) < 2:
        return Contrast(np.nan, np.nan, np.nan)
    a, b = scores(first), scores(second)
    swaps = np.random.default_rng(0).random((PERMUTATIONS, len(first))) < 0.5
    chance = [scores(np.where(s, second, first)).mean() - scores(np.where(s, first, second)).mean() for s in swaps]
    difference, spread = a.mean() - b.mean(), np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)
    p = (1 + np.sum(np.abs(chance) >= abs(difference) - 1e-12)) / (1 + PERMUTATIONS)
    return Contrast(float(difference), float(p), float(difference / spread) if spread > 1e-12 else np.nan)


def _shared(bags: Sequence[Iterable[Hashable]]) -> np.ndarray:
    """Numbering the repeats of an item makes the overlap of two bags a dot product."""
    from scipy import sparse

    numbers: dict[Hashable, int] = {}
    cells = [
        (row, numbers.setdefault((item, repeat), len(numbers)))
        for row, bag in enumerate(bags)
        for item, count in Counter(bag).items()
        for repeat in range(count)
    ]
    held = sparse.csr_array((np.ones(len(cells)), np.array(cells, int).reshape(-1, 2).T), (len(bags), len(numbers) + 1))
    return (held @ held.T).toarray()


def _subsequences(words: list[list[str]]) -> np.ndarray:
    """The longest common ones' lengths, by Hyyrö's method on the bits of an integer."""
    lengths, masks = np.diag([float(len(each)) for each in words]), [Counter[str]() for _ in words]
    for mask, each in zip(masks, words, strict=True):
        for place, word in enumerate(each):
            mask[word] |= 1 << place
    for a, b in combinations(range(len(words)), 2):
        row = full = (1 << len(words[a])) - 1
        for mask_of_word in filter(None, map(masks[a].get, words[b])):
            row = (row + (match := row & mask_of_word)) | (row - match)
        lengths[a, b] = lengths[b, a] = len(words[a]) - (row & full).bit_count()
    return lengths
