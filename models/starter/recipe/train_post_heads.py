"""Step 4: teach the heads for `risk` and `depression`, as a user's run would, from model-labelled open posts."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus
import numpy as np

from deprisk_desktop.analysis.evaluation import evaluate
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference.machine import cores
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.raters.teaching import fit_weights
from deprisk_desktop.reports.scores import ScoreTable
from deprisk_desktop.study import encoding
from deprisk_desktop.study.schemes import find_scheme

SCHEMES = ("risk", "depression")
ORDINARY_COMMENTS = 1500
HAYSTACKS = 600


def lessons(public: Path) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Texts, their answers to both schemes, and which are real posts that the adapter never saw."""
    graded, rng, answers = corpus.read_posts(public), random.Random(0), corpus.risks()
    written = corpus.written_sentences()
    posts = list({post.key: post for post in graded + written + corpus.long_posts() if post.key in answers}.values())
    rows = [(post.text, answers[post.key], post.held_out and bool(post.spans)) for post in posts]
    comments = corpus.everyday_comments(public, graded)[corpus.ADAPTER_COMMENTS :]
    ordinary = [comment.text for comment in comments if comment.source == "ordinary comment"]
    rows += [(text, (0, 0), False) for text in ordinary[:ORDINARY_COMMENTS]]
    # Long ordinary text, half of it with one telling sentence: length must neither raise nor hide a label.
    telling = [post for post in written if answers.get(post.key, (0,))[0]]
    for number in range(HAYSTACKS):
        parts, needle = rng.sample(ordinary[ORDINARY_COMMENTS:], rng.choice([3, 6, 12, 25])), rng.choice(telling)
        parts.insert(rng.randrange(len(parts) + 1), needle.text * (number % 2))
        rows.append((" ".join(parts), answers[needle.key] if number % 2 else (0, 0), False))
    texts, given, held_out = zip(*rows, strict=True)
    return list(texts), np.array(given, np.float32), np.array(held_out)


def main(public: Path) -> None:
    texts, answers, held_out = lessons(public)
    rater = encoding.rater_maker(find_scheme(), "Q8_0", None, Job(), skimmed=False)()
    with ThreadPoolExecutor(cores()) as pool:
        read = [vector for _, vector in pool.map(rater, texts)]
    kept = np.array([vector is not None for vector in read])
    vectors, answers, held_out = np.array([v for v in read if v is not None], np.float32), answers[kept], held_out[kept]

    for number, scheme in enumerate(map(find_scheme, SCHEMES)):
        truth, groups = answers[:, [number]], np.arange(len(vectors))
        trial, head = (
            PostHead(
                scheme,
                encoding.sentence_head().vector_kind,
                fit_weights(scheme, vectors[rows], truth[rows], groups[rows], match_rates=True),
            )
            for rows in (~held_out, slice(None))
        )
        table = ScoreTable(scheme, evaluate(scheme, truth[held_out], *scheme.settle(trial.outputs(vectors[held_out]))))
        print(f"{scheme.name}, on {held_out.sum()} held-out posts:", *table.rows(), table.floor(), sep="\n")
        starter().head_for(scheme.name).write_bytes(head.to_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
