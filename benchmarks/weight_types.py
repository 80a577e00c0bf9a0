"""Compare the encoder's weight types on one core: `python benchmarks/weight_types.py DATA_FOLDER`."""

import functools
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import long_posts

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.inference.encoder import Encoder
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.library.convert_bert import convert_encoder
from deprisk_desktop.raters.encoder_rater import EncoderRater
from deprisk_desktop.raters.head import Head
from deprisk_desktop.study.schemes import find_scheme


def main(public: Path) -> None:
    texts, entry, exact = random.Random(0).sample(long_posts(public), 500), starter(), None
    starter_files.install(entry, "Q8_0", Job())
    with TemporaryDirectory() as folder:
        for weight_type in ("F32", "F16", "BF16", "Q8_0", "Q4_0"):
            path = Path(folder, f"{weight_type}.gguf")
            convert_encoder(starter_files.checkpoint_folder(entry), entry, weight_type, path)
            rate, started = (
                EncoderRater(functools.partial(Encoder, path), find_scheme(), Head.load(entry.head)),
                time.thread_time(),
            )
            ratings = [rate(text)[0] for text in texts]
            seconds = time.thread_time() - started
            chances = np.array([rating.probabilities for rating in ratings if not rating.not_rated])
            exact = chances if exact is None else exact
            print(f"{weight_type}: {len(texts) / seconds:.0f} posts/s a core; against F32,", end=" ")
            print(f"probabilities differ by at most {np.abs(chances - exact).max():.3f}", end=" ")
            print(f"and {((chances >= 0.5) != (exact >= 0.5)).any(axis=1).mean():.1%} of posts change an answer")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
