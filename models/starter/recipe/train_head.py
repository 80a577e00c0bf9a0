"""Step 3: fit the head to the vectors that users will get, from the converted encoder."""

import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import calibration
import corpus
import numpy as np
from scipy.optimize import minimize
from scipy.special import logit
from sklearn.linear_model import Ridge

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.odds import sigmoid
from deprisk_desktop.domain.sentences import count_words, split_sentences
from deprisk_desktop.inference.encoder import Encoder
from deprisk_desktop.inference.machine import cores
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.library.starter_files import install
from deprisk_desktop.raters.head import Head, linear, post_features
from deprisk_desktop.study.schemes import find_scheme

QUESTIONS = len(corpus.EMOTIONS)
STRICT = tuple(question.flag for question in find_scheme().questions)
# Places among `post_features`.
LENGTH = 2 * QUESTIONS
TONES = slice(LENGTH + 1, LENGTH + 1 + 2 * QUESTIONS)
# How much a post of each source counts. Whole posts are what users bring, and there are fewest of them.
WEIGHTS = {
    "reddit-communities": 3.0,
    "written post": 2.0,
    "long post": 2.0,
    "cssrs": 1.0,
    "goemotions": 1.0,
    "haystack": 1.0,
}
OTHER_WEIGHT = 0.3
# The adapter has seen these posts, so their statements stand out more than new posts' will: a miss may count more.
OWN_WEIGHTS = (1, 2, 4)
FIRST_PERSON = re.compile(r"\b(?:i|im|ive|me|my|myself)\b", re.IGNORECASE)
SECOND_PERSON = re.compile(r"\b(?:you|your|youre|youve|youll|yourself|u)\b", re.IGNORECASE)


def fit_logistic(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Ridge logistic regression to soft targets, on standardised inputs. An infinite penalty drops an input."""
    centre, scale, used = inputs.mean(0), inputs.std(0), np.isfinite(penalties)
    design = np.column_stack([((inputs - centre) / scale)[:, used], np.ones(len(inputs))]).astype(np.float64)
    ridge = np.append(penalties[used], 0)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design @ w
        value = weights @ (np.logaddexp(0, logits) - targets * logits) + ridge @ w**2 / 2
        return value, design.T @ (weights * (sigmoid(logits) - targets)) + ridge * w

    fitted = minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B", tol=1e-7).x
    slopes = np.zeros(len(scale))
    slopes[used] = fitted[:-1] / scale[used]
    return np.append(slopes, fitted[-1] - slopes @ centre)


def haystacks(examples: list[corpus.Post], comments: list[corpus.Post], rng: random.Random) -> list[corpus.Post]:
    """Long ordinary text, most with one written example in it: length alone must neither raise nor hide a label."""
    ordinary = [comment.text for comment in comments if comment.source == "ordinary comment"]
    posts = []
    for _ in range(1500):
        parts, chances = rng.sample(ordinary, rng.choice([3, 6, 12, 25, 40])), corpus.parse_grades("-")
        if rng.random() < 0.7:
            example = rng.choice(examples)
            parts.insert(rng.randrange(len(parts) + 1), example.text)
            chances = example.chances
        posts.append(corpus.Post("haystack", " ".join(parts), chances))
    return posts


def fit_ridge(inputs: np.ndarray, targets: np.ndarray, penalty: float, used: slice = slice(None)) -> np.ndarray:
    centre, scale = inputs.mean(0), inputs.std(0)
    model = Ridge(penalty).fit(((inputs - centre) / scale)[:, used], targets)
    slopes = np.zeros((len(scale), targets.shape[1]))
    slopes[used] = model.coef_.T / scale[used, None]
    return np.vstack([slopes, model.intercept_ - centre @ slopes])


def logits_by_key(chances: dict[str, np.ndarray], keys: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Which keys have chances, and every key's logits, 0 where it has none."""
    table = np.array([chances.get(key, np.full(QUESTIONS, 0.5)) for key in keys])
    return np.array([key in chances for key in keys]), logit(table.clip(0.002, 0.998))


def fit_sentences(posts: list[corpus.Post], vectors: list[np.ndarray]) -> np.ndarray:
    """Statements from the grades; tones from the teacher."""
    graded = [(post, v) for post, v in zip(posts, vectors, strict=True) if post.spans or len(v) == 1]
    inputs = np.concatenate([v for _, v in graded])
    words, chances = zip(*(sentence for post, _ in graded for sentence in post.sentences()), strict=True)
    ridge, evenly = np.full(inputs.shape[1], 100.0), np.ones(len(inputs))
    statements = [fit_logistic(inputs, column, evenly, ridge) for column in np.array(chances).T]
    taught, tones = logits_by_key(corpus.teacher_chances(), list(map(corpus.key_of, words)))
    return np.column_stack([*statements, fit_ridge(inputs[taught], tones[taught], 500)])


def fit_impression(posts: list[corpus.Post], features: np.ndarray) -> np.ndarray:
    """The mean of three fits: to the impressions, to the teacher, and to the teacher from the tones alone."""
    keys = [post.key for post in posts]
    rated, impressions = logits_by_key(corpus.impressions(), keys)
    taught, teacher = logits_by_key(corpus.teacher_chances(), keys)
    # The teacher ranks well, but its scale differs by emotion: it takes the impressions' mean and spread.
    ours, theirs = impressions[rated & taught], teacher[rated & taught]
    teacher = (teacher - theirs.mean(0)) / theirs.std(0) * ours.std(0) + ours.mean(0)
    fits = (
        fit_ridge(features[rated], impressions[rated], 1500),
        fit_ridge(features[taught], teacher[taught], 1500),
        fit_ridge(features[taught], teacher[taught], 10, slice(LENGTH, TONES.stop)),
    )
    return np.mean(fits, axis=0)


def first_person_share(text: str) -> float:
    """Of the first- and second-person pronouns, shrunk toward 0 where there are few."""
    first, second = len(FIRST_PERSON.findall(text)), len(SECOND_PERSON.findall(text))
    return first / (first + second + 0.02 * len(text.split()))


def fit_head(posts: list[corpus.Post], vectors: list[np.ndarray], own_weight: float) -> Head:
    sentence_weights = fit_sentences(posts, vectors)
    features = np.array([post_features(v, *np.hsplit(linear(v, sentence_weights), 2)) for v in vectors])
    weights = np.array([WEIGHTS.get(post.source, OTHER_WEIGHT) for post in posts])
    chances, places = np.array([post.chances for post in posts]), np.arange(features.shape[1])
    graded = weights * [post.source != "long post" for post in posts]
    stated = [
        fit_logistic(features, chances[:, q], graded, np.where(np.isin(places, (q, LENGTH)), 3.0, np.inf))
        for q in range(QUESTIONS)
    ]
    # One statement in a haystack earns its own label, but must not colour the rest.
    is_own = (chances.max(axis=1) > corpus.CHANCE_IF_OVER) & [post.source != "haystack" for post in posts]
    leaning = weights * np.where(is_own & (features[:, LENGTH] > 0), own_weight, 1)
    own = fit_logistic(features, is_own.astype(float), leaning, np.where(places <= LENGTH, 3.0, 100.0))
    selves = np.array([first_person_share(post.text) for post in posts])
    about_self = fit_logistic(
        features, selves, np.array([bool(post.spans) for post in posts]), np.full(len(places), 10.0)
    )
    post_weights = np.column_stack([*stated, fit_impression(posts, features), own, about_self])
    return Head(starter().identity, corpus.EMOTIONS, STRICT, (1,) * QUESTIONS, sentence_weights, post_weights)


def encoded_posts(public: Path) -> tuple[list[corpus.Post], list[np.ndarray]]:
    graded, examples = corpus.read_posts(public), corpus.written_sentences()
    comments = corpus.everyday_comments(public, graded)[corpus.ADAPTER_COMMENTS :]  # new to the adapter
    posts = graded + corpus.written_posts() + corpus.long_posts() + examples + comments[:6000]
    posts += haystacks(examples, comments[6000:], random.Random(0))
    posts = [post for post in posts if split_sentences(post.text)]
    encoder = Encoder(install(starter(), "Q8_0", Job()))
    with ThreadPoolExecutor(cores()) as pool:
        return posts, list(pool.map(lambda post: encoder.encode([s.words for s in split_sentences(post.text)]), posts))


def train(public: Path, posts: list[corpus.Post], vectors: list[np.ndarray]) -> None:
    """The settings are chosen on posts that neither the adapter nor a trial head has seen; then all posts are used."""
    inputs = [(v, count_words(split_sentences(post.text))) for post, v in zip(posts, vectors, strict=True)]
    communities = calibration.community_inputs(
        public, {post.text: each for post, each in zip(posts, inputs, strict=True)}
    )
    seen = [n for n, post in enumerate(posts) if not post.held_out]
    unseen = [n for n, post in enumerate(posts) if post.held_out and post.source != "haystack"]
    trials = {weight: fit_head([posts[n] for n in seen], [vectors[n] for n in seen], weight) for weight in OWN_WEIGHTS}
    own_weight, settings = calibration.best_settings(
        trials, communities, [posts[n] for n in unseen], [inputs[n] for n in unseen]
    )
    head, shift = calibration.calibrated(fit_head(posts, vectors, own_weight), settings, communities)
    head.save(starter().head)
    print(f"own weight {own_weight}, {settings}, shift {shift:.2f}")
    print(f"mean severity in {', '.join(communities)}: {calibration.mean_severities(head, communities).round(2)}")


if __name__ == "__main__":
    train(Path(sys.argv[1]), *encoded_posts(Path(sys.argv[1])))
