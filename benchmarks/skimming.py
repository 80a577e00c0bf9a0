"""What skimming changes, against reading every sentence in full: `python benchmarks/skimming.py DATA_FOLDER`."""

import csv
import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

import numpy as np
from accuracy import HARD_CASES, NEGATIVE
from common import comments, depression_posts, read_rows, unseen_people_posts

from deprisk_desktop.analysis.evaluation import evaluate
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.study import encoding
from deprisk_desktop.study.schemes import find_scheme


def run_ons(public: Path) -> list[str]:
    """One suicidal sentence among eight ordinary comments, with no full stops or capitals."""
    ordinary = [row["text"] for row in comments(public) if not NEGATIVE & set(row["labels"].split(","))]
    cases, rng = read_rows(HARD_CASES, delimiter="\t", quoting=csv.QUOTE_NONE), random.Random(2)
    plain = [case["text"] for case in cases if (case["kind"], case["emotion"]) == ("plain", "suicide_intent")]
    texts = (" ".join(rng.sample([*rng.sample(ordinary, 8), sentence], 9)) for sentence in plain * 4)
    return [re.sub("[.!?]", "", text.lower()) for text in texts]


def main(public: Path) -> None:
    scheme, job = find_scheme(), Job()
    raters = [encoding.rater_maker(scheme, encoding.weight_type_here(job), None, job, skim)() for skim in (False, True)]
    rows, grave = depression_posts(public), scheme.names.index("suicide_intent")
    gold = np.array([scheme.answers_from(dict.fromkeys(row["emotions"], "yes")) for row in rows])
    sets = {"DepressionEmo": [row["text"] for row in rows], "C-SSRS": unseen_people_posts(public)[1::2]}
    for name, texts in (sets | {"Run-ons": run_ons(public)}).items():
        with ThreadPoolExecutor(2) as pool:
            ratings = [[rating for rating, _ in pool.map(rate, texts)] for rate in raters]
        rated = [not rating.not_rated for rating in ratings[0]]
        answers = [np.array([rating.answers for rating in compress(each, rated)]) for each in ratings]
        full, skimmed = (each[:, grave] == 1 for each in answers)
        print(f"{name}, {len(full):,}: {(answers[0] != answers[1]).mean():.1%} of answers change;", end=" ")
        print("mean severity", " to ".join(f"{scheme.severity(each).mean():.2f}" for each in answers), end="; ")
        print(f"of {full.sum()} flags {(full & ~skimmed).sum()} are lost, and {(skimmed & ~full).sum()} are new")
        for given, each in zip(answers, ratings, strict=True) if name == "DepressionEmo" else ():
            found = evaluate(scheme, gold[rated], given, np.array([r.probabilities for r in compress(each, rated)]))
            recall = given[gold[rated, grave] == 1, grave].mean()
            print(
                f"  F1 {found.micro_f1:.3f}/{found.macro_f1:.3f}, AUROC {found.auroc:.3f}, suicide recall {recall:.3f}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
