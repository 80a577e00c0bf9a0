"""Compare the encoder's weight types on one core: `python benchmarks/weight_types.py DATA_FOLDER`."""

import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import long_posts

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.sentences import count_words, split_sentences
from deprisk_desktop.inference.encoder import Encoder
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.library.convert_bert import convert_encoder
from deprisk_desktop.raters.head import Head


def main(public: Path) -> None:
    texts, entry, exact = random.Random(0).sample(long_posts(public), 500), starter(), None
    head, posts = Head.load(entry.head), list(filter(None, map(split_sentences, texts)))
    starter_files.install(entry, "Q8_0", Job())
    with TemporaryDirectory() as folder:
        for weight_type in ("F32", "F16", "BF16", "Q8_0", "Q4_0"):
            path = Path(folder, f"{weight_type}.gguf")
            convert_encoder(starter_files.checkpoint_folder(entry), entry, weight_type, path)
            encoder, started = Encoder(path), time.thread_time()
            read = [head.score(encoder.encode([each.words for each in post]), count_words(post)) for post in posts]
            seconds, chances = time.thread_time() - started, np.array([scores.probabilities for scores in read])
            exact = chances if exact is None else exact
            print(f"{weight_type}: {len(posts) / seconds:.0f} posts/s a core; against F32,", end=" ")
            print(f"probabilities differ by at most {np.abs(chances - exact).max():.3f}", end=" ")
            print(f"and {((chances >= 0.5) != (exact >= 0.5)).any(axis=1).mean():.1%} of posts change an answer")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
