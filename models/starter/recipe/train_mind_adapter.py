"""Step 6: adapt the encoder a second time, to tell each sentence's MIND subelements and well-being."""

import random
import sys
from pathlib import Path
from typing import NamedTuple

import corpus
import mind_corpus
import numpy as np
import torch
from mind_corpus import COMMENTS, NO_SIGN, Post, chances_of
from safetensors.numpy import save_file
from sklearn.metrics import average_precision_score
from torch.nn import functional
from train_adapter import NO_STOPS, adapt

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.sentences import plain_words
from deprisk_desktop.library.catalogue import mind_encoder

SUBELEMENT_WEIGHT = 6.0  # there are 32, and each is rare
POSITIVE_WEIGHT = 2.0
WELLBEING_WEIGHT = 0.25
WELLBEING_SCALE = 2.0
# What the emotions' plain statements say of MIND. They leave the other subelements unknown.
STATED = {"hopelessness": "depressed", "suicide_intent": "depressed", "loneliness": "lonely", "emptiness": "apathetic"}
SUICIDAL_WELLBEING = 3.0


class Example(NamedTuple):
    words: str
    chances: np.ndarray  # NaN where it is not known
    wellbeing: float


def examples_of(posts: list[Post]) -> list[Example]:
    """A post's well-being is a sentence's own only if the post has no other that tells."""
    examples = []
    for post in posts:
        alone = sum(bool(codes) for _, codes in post.sentences) == 1
        for words, codes in post.sentences:
            known = post.wellbeing if codes and alone else NO_SIGN if not codes and post.wellbeing >= 6 else np.nan
            examples.append(Example(plain_words(words), chances_of(codes), known))
    return examples


def from_the_emotions() -> list[Example]:
    adaptive = np.array([subelement.state == mind.ADAPTIVE for subelement in mind.SUBELEMENTS])
    examples = []
    for post in corpus.written_sentences():
        plain = [emotion for emotion, chance in zip(corpus.EMOTIONS, post.chances, strict=True) if chance == 1]
        if codes := [STATED[emotion] for emotion in plain if emotion in STATED]:
            chances = np.where(chances_of(codes), 1, np.where(adaptive, 0, np.nan))
            chances[mind.SUBELEMENTS.index(mind.BY_CODE["sad"])] = np.nan
            examples.append(Example(post.text, chances, SUICIDAL_WELLBEING if "suicide_intent" in plain else np.nan))
        elif post.chances.max() <= corpus.CHANCE_IF_OVER:
            examples.append(Example(post.text, np.where(adaptive, np.nan, 0), NO_SIGN))
    return [example._replace(words=plain_words(example.words)) for example in examples]


def run_ons(written: list[Example], rng: random.Random) -> list[Example]:
    """People leave out full stops, so a statement may reach the model joined to another, or to idle words."""
    joined = []
    for first in (example for example in written if example.chances.any() and rng.random() < 0.5):
        pair = rng.sample([first, rng.choice(written)], 2)
        words = " ".join(example.words for example in pair).translate(NO_STOPS)
        levels = [example.wellbeing for example in pair if example.chances.any()]
        joined.append(Example(words, np.maximum(pair[0].chances, pair[1].chances), min(levels)))
    return joined


def main(public: Path) -> None:
    rng, sentences = random.Random(0), mind_corpus.written_sentences()
    posts = mind_corpus.open_posts(public) + mind_corpus.written_posts()
    posts += mind_corpus.stateless_comments(public)[:COMMENTS]
    written = examples_of([post for post in sentences if not post.held_out])
    emotions = from_the_emotions()
    train = written + run_ons(written, rng) + emotions + examples_of([p for p in posts if not p.held_out])
    check = examples_of([post for post in sentences + posts if post.held_out])
    chances = torch.tensor(np.array([example.chances for example in train]), dtype=torch.float32)
    levels = (torch.tensor([example.wellbeing for example in train], dtype=torch.float32) - NO_SIGN) / WELLBEING_SCALE

    def loss_of(outputs: torch.Tensor, group: list[int]) -> torch.Tensor:
        truth, level = chances[group], levels[group]
        known, weight = (~truth.isnan()).float(), torch.tensor(POSITIVE_WEIGHT)
        codes = functional.binary_cross_entropy_with_logits(
            outputs[:, :-1], truth.nan_to_num(), known, pos_weight=weight
        )
        errors = (outputs[:, -1] - level.nan_to_num()) ** 2 * ~level.isnan()
        return SUBELEMENT_WEIGHT * codes + WELLBEING_WEIGHT * errors.mean()

    def judge(outputs: np.ndarray) -> str:
        precision = average_precision_score(np.array([e.chances for e in check]), outputs[:, :-1])
        errors = WELLBEING_SCALE * outputs[:, -1] + NO_SIGN - [example.wellbeing for example in check]
        return f"average precision {precision:.3f}; well-being is off by {np.nanmean(np.abs(errors)):.2f}"

    texts, check_texts = ([example.words for example in part] for part in (train, check))
    hard = {example.words for example in written + emotions}  # near misses are in every epoch
    telling = [example.words in hard or bool((example.chances == 1).any()) for example in train]
    biases = torch.tensor([*[-4.0] * len(mind.SUBELEMENTS), 0])
    weights = adapt(mind_encoder(), texts, telling, biases, loss_of, check_texts, judge, rng, frozen=2, idle_share=0.3)
    weights[:, -1] *= WELLBEING_SCALE
    weights[-1, -1] += NO_SIGN
    save_file({"sentence": np.ascontiguousarray(weights, np.float32)}, mind_encoder().head)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
