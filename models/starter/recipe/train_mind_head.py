"""Step 7: the post head for MIND. A subelement follows its strongest sentence, allowing for the post's length."""

import itertools
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mind_corpus
import numpy as np
from mind_corpus import COMMENTS, Post, chances_of
from sklearn.linear_model import Ridge

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference.encoder import Encoder
from deprisk_desktop.inference.machine import cores
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import mind_encoder, starter
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.raters.teaching import VECTOR_WIDTH
from deprisk_desktop.study import encoding
from deprisk_desktop.study.schemes import find_scheme

UNSEEN_COMMENTS = 1500
HAYSTACKS = 500
MOST_FALSE_STATES = 0.06  # of texts that show none
LENGTH = len(mind.SUBELEMENTS)  # the place of that feature


def haystacks(sentences: list[Post], rng: random.Random) -> list[Post]:
    """Idle sentences, alone or round a telling one; and a crisis among cheerful ones, which must not hide it."""
    idle, telling = ([post for post in sentences if bool(post.codes) == wanted] for wanted in (False, True))
    cheerful, crises = [p for p in telling if p.wellbeing >= 8], [p for p in telling if p.wellbeing <= mind.CRISIS]
    posts = []
    for number in range(HAYSTACKS):
        kind = number % 4
        parts = rng.sample(cheerful if kind == 3 else idle, rng.randint(1, 5))
        parts += [rng.choice(crises if kind == 3 else telling)] * (kind > 0)
        together = [sentence for part in parts for sentence in part.sentences]
        posts.append(Post("haystack", "", together, parts[-1].wellbeing))
    return posts


def subelement_bar(features: np.ndarray, posts: list[Post]) -> tuple[float, float]:
    """The logit that a subelement needs, and what length adds to that: the best F1 that keeps false states rare."""
    truth, sources = np.array([chances_of(post.codes) > 0 for post in posts]), np.array([post.source for post in posts])

    def merit(setting: tuple[float, float]) -> tuple[bool, float, float]:
        given = features[:, :LENGTH] > setting[0] + setting[1] * features[:, [LENGTH]]
        groups = [sources == source for source in np.unique(sources)]
        false_states = max(
            given[g & ~truth.any(1)].any(1).mean() for g in (sources == "comment", sources == "sentence")
        )
        f1s = [2 * (given & truth)[g].sum() / (given[g].sum() + truth[g].sum()) for g in groups if truth[g].any()]
        return false_states <= MOST_FALSE_STATES, float(np.mean(f1s)), false_states

    best = max(itertools.product(np.arange(-2, 3, 0.1), np.arange(0, 1, 0.1)), key=merit)
    print("bar {:.1f} + {:.1f} log(sentences): held-out F1 {:.3f}, false states {:.1%}".format(*best, *merit(best)[1:]))
    return best


def main(public: Path) -> None:
    sentences = [post for post in mind_corpus.written_sentences() if post.held_out]
    unseen = sentences + haystacks(sentences, random.Random(0))
    unseen += mind_corpus.stateless_comments(public)[COMMENTS : COMMENTS + UNSEEN_COMMENTS]
    whole = mind_corpus.open_posts(public) + mind_corpus.written_posts()
    posts, held_out = unseen + whole, np.array([True] * len(unseen) + [post.held_out for post in whole])
    encoder, head = Encoder(starter_files.install(mind_encoder(), "Q8_0", Job())), encoding.mind_head()
    with ThreadPoolExecutor(cores()) as pool:
        read = pool.map(encoder.encode, ([words for words, _ in post.sentences] for post in posts))
        features = np.vstack([head.features(vectors[None]) for vectors in read])

    scheme = find_scheme(mind.SCHEME)
    weights = np.zeros((features.shape[1] + 1, scheme.places[-1].stop), np.float32)
    bar, allowance = subelement_bar(features[held_out], list(itertools.compress(posts, held_out)))
    for number, subelement in enumerate(mind.SUBELEMENTS):
        weights[[number, LENGTH, -1], scheme.places[subelement.question].start + subelement.value] = 1, -allowance, -bar

    summary, real = slice(LENGTH, -VECTOR_WIDTH), np.array([post.source == "open" for post in posts]) & held_out
    for question, truth in enumerate(np.array([(post.wellbeing, *post.presences) for post in posts]).T):
        rows = truth > (0 if question == mind.WELLBEING else mind.ABSENT)  # the subelements say if a state is absent
        emphasis = np.where(truth <= mind.CRISIS, 3, 1) if question == mind.WELLBEING else np.ones(len(truth))
        trial, fitted = (Ridge(3).fit(features[r, summary], truth[r], emphasis[r]) for r in (rows & ~real, rows))
        said, true = trial.predict(features[rows & real, summary]).round(), truth[rows & real]
        print(
            f"{mind.QUESTIONS[question]}, {len(true)} held-out open posts: off by {np.abs(said - true).mean():.2f}",
            end=" ",
        )
        print(f"(their median: {np.abs(true - np.median(true)).mean():.2f}), r {np.corrcoef(said, true)[0, 1]:.2f}")
        weights[LENGTH : LENGTH + len(fitted.coef_), question], weights[-1, question] = fitted.coef_, fitted.intercept_
    post_head = PostHead(scheme, head.vector_kind, weights)
    given = scheme.given(scheme.settle(post_head.outputs(features[real]))[0])
    coded = np.array([chances_of(post.codes) > 0 for post in itertools.compress(posts, real)])
    print(f"subelements of those posts: micro F1 {2 * (given & coded).sum() / (given.sum() + coded.sum()):.2f}")
    starter().head_for(mind.SCHEME).write_bytes(post_head.to_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
