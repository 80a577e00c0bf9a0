"""What skimming changes, against reading every sentence in full: `python benchmarks/skimming.py DATA_FOLDER`."""

import csv
import json
import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from accuracy import HARD_CASES, NEGATIVE
from common import comments, read_rows

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.study import encoding
from deprisk_desktop.study.schemes import find_scheme


def run_ons(public: Path) -> list[str]:
    """One suicidal sentence among eight ordinary comments, with no full stops or capitals."""
    ordinary = [row["text"] for row in comments(public) if not NEGATIVE & set(row["labels"].split(","))]
    cases, rng = read_rows(HARD_CASES, delimiter="\t", quoting=csv.QUOTE_NONE), random.Random(1)
    plain = [case["text"] for case in cases if (case["kind"], case["emotion"]) == ("plain", "suicide_intent")]
    texts = (" ".join(rng.sample([*rng.sample(ordinary, 8), sentence], 9)) for sentence in plain * 4)
    return [re.sub("[.!?]", "", text.lower()) for text in texts]


def main(public: Path) -> None:
    scheme, job = find_scheme(), Job()
    raters = [encoding.rater_maker(scheme, encoding.weight_type_here(job), None, job, skim)() for skim in (False, True)]
    posts = [json.loads(line)["post"] for line in (public / "depressionemo" / "val.json").open(encoding="utf-8")]
    for name, texts in (("DepressionEmo", posts), ("Run-ons", run_ons(public))):
        with ThreadPoolExecutor(2) as pool:
            answers = [np.array([r.answers for r, _ in pool.map(rate, texts) if not r.not_rated]) for rate in raters]
        full, skimmed = (each[:, scheme.names.index("suicide_intent")] == 1 for each in answers)
        print(f"{name}: {(answers[0] != answers[1]).mean():.1%} of answers change;", end=" ")
        print("mean severity", " to ".join(f"{scheme.severity(each).mean():.2f}" for each in answers), end="; ")
        print(f"of {full.sum()} flags {(full & ~skimmed).sum()} are lost, and {(skimmed & ~full).sum()} are new")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
