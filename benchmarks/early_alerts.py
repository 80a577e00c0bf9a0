"""Early alerts on simulated people: `python benchmarks/early_alerts.py DATA_FOLDER`.

Distressed writings are real posts that the head never saw. Ordinary ones are Reddit comments that it never saw, joined
to the same lengths. No constant was fitted to DepressionEmo.
"""

import itertools
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import ENVIRONMENT, comments, depression_posts, deprisk, project_of_texts, read_rows

from deprisk_desktop.analysis import detection, replay
from deprisk_desktop.analysis.evaluation import auroc
from deprisk_desktop.analysis.policies import POLICIES, Policy
from deprisk_desktop.domain.results import Results
from deprisk_desktop.study import browsing, projects, runs

POOL, ORDINARY, MOST_WORDS = 300, 900, 150
PEOPLE, POSITIVES, WRITINGS = 1000, 200, 200


def pools(public: Path) -> tuple[list[str], dict[str, np.ndarray]]:
    """The texts, and each pool's places among them."""
    rng = np.random.default_rng(0)
    at_risk = {row["author"] for row in read_rows(public / "cssrs" / "people.csv") if row["label"] != "Supportive"}
    unseen = {author for author in at_risk if int(author.rpartition("-")[2]) % 2}
    sources = {
        "C-SSRS": [row["text"] for row in read_rows(public / "cssrs" / "posts.csv") if row["author"] in unseen],
        "DepressionEmo": [row["post"] for row in depression_posts(public)],
    }
    words = " ".join(rng.permutation([row["text"] for row in comments(public)] * 3)).split()
    texts, places, start = [], {}, 0
    for name, posts in sources.items():
        drawn = [" ".join(post.split()[:MOST_WORDS]) for post in rng.permutation(posts)[:POOL]]
        ends = start + np.cumsum([0, *(len(post.split()) for post in drawn * (ORDINARY // POOL))])
        places[name] = len(texts) + np.arange(POOL + ORDINARY)
        texts, start = [*texts, *drawn, *(" ".join(words[a:b]) for a, b in itertools.pairwise(ends))], ends[-1]
    return texts, places


def simulate(rated: Results, pool: np.ndarray, rates: np.ndarray, writings: int) -> Results:
    rng, size = np.random.default_rng(1), (len(rates), writings)
    sad = rng.random(size) < rates[:, None]
    rows = pool[np.where(sad, rng.integers(POOL, size=size), POOL + rng.integers(ORDINARY, size=size))].ravel()
    return replace(
        rated.take(rows), person=np.repeat(np.arange(len(rates)) + 1, writings), position=np.arange(len(rows)) * 1.0
    )


def main(public: Path) -> None:
    texts, places = pools(public)
    with project_of_texts(texts) as path:
        deprisk("label", path)
        with projects.open_project(path, ENVIRONMENT["DEPRISK_PASSPHRASE"]) as project:
            rated = browsing.read_results(project, runs.find_run(project))
    report(rated, places, np.array([len(text.split()) for text in texts]))


def report(rated: Results, places: dict[str, np.ndarray], lengths: np.ndarray) -> None:
    truth = np.arange(PEOPLE) < POSITIVES
    for name, pool in places.items():
        for sad in (100, 50, 30):
            people = simulate(rated, pool, np.where(truth, 1 / 6, 1 / sad), WRITINGS)
            by_length = auroc(truth, lengths[people.post - 1].reshape(PEOPLE, -1).mean(axis=1))
            print(f"{name}; 1 in {sad} of a control's is sad; AUROC of length alone {by_length:.2f}")
            scores = replay.accumulated(rounds := replay.Rounds.of(people), replay.distress(rounds.posts))
            alone = replay.as_given(rounds, replay.distress(rounds.posts))
            for policy in POLICIES:
                found, single = (
                    detection.measures(each.alert_rounds(Policy(policy)), truth) for each in (scores, alone)
                )
                figures = ", ".join(f"{key} {found[key]:.3f}" for key in ("f1", "false_alerts", "latency", "f_latency"))
                print(f"  {policy}: {figures}; on each writing's own score, f_latency {single['f_latency']:.3f}")
        people = simulate(rated, pool, np.full(1000, 1 / 50), 1000)
        started = time.perf_counter()
        scores = replay.accumulated(rounds := replay.Rounds.of(people), replay.distress(rounds.posts))
        alerted = (scores.alert_rounds(Policy()) > 0).mean()
        print(f"1,000 controls by 1,000 writings: {alerted:.1%} alerted, in {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
