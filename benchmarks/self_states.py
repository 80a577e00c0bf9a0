"""Score and time MIND, its moments of change and its summaries: `python benchmarks/self_states.py DATA_FOLDER`."""

import csv
import json
import random
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from common import (
    ENVIRONMENT,
    comments,
    deprisk,
    long_posts,
    measured,
    project_of,
    project_of_texts,
    ratings_of,
    read_rows,
    write_rows,
)

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.summaries import KINDS, Method
from deprisk_desktop.study import browsing, projects, runs, summarising

TESTS = Path(__file__).parent.parent / "tests" / "data"
NEUTRAL = "27"


def codes_of(row: dict[str, str]) -> set[str]:
    return {each.code for each in mind.SUBELEMENTS if row[mind.QUESTIONS[each.question]] == str(each.number)}


def subelements(public: Path) -> None:
    cases = read_rows(TESTS / "mind_cases.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
    rated = list(zip(cases, ratings_of((case["text"] for case in cases), "mind"), strict=True))
    coded, found = [(case, row) for case, row in rated if case["clear"]], defaultdict(list)
    for case, row in coded:
        for code in case["clear"].split():
            found[code].append(code in codes_of(row))
    hits = [hit for each in found.values() for hit in each]
    print(f"Right subelement: {np.mean(hits):.1%} of {len(hits)}; weakest:", end=" ")
    print(*(f"{code} {np.mean(found[code]):.0%}" for code in sorted(found, key=lambda code: np.mean(found[code]))[:4]))
    for name, columns in (("not clearly there", ["clear"]), ("not even defensible", ["clear", "possible"])):
        extra = [
            len(codes_of(row) - {code for column in columns for code in case[column].split()}) for case, row in coded
        ]
        print(f"Subelements a post that are {name}: {np.mean(extra):.2f}")
    truth, said = np.array([(case["wellbeing"], row["wellbeing"]) for case, row in coded], float).T
    print(f"Well-being is off by {np.abs(truth - said).mean():.2f}, correlation {np.corrcoef(truth, said)[0, 1]:.2f}")
    factual = [row for case, row in rated if not case["clear"]]
    neutral = ratings_of((row["text"] for row in comments(public) if row["labels"] == NEUTRAL), "mind")
    for name, rows in (("factual posts", factual), ("neutral GoEmotions comments", neutral)):
        stateless = [not codes_of(row) for row in rows if not row["not_rated"]]
        print(f"No state on {np.mean(stateless):.1%} of {len(stateless)} {name}")


def changes() -> None:
    with project_of(TESTS / "mind_timelines.csv") as project:
        deprisk("label", project, "--scheme", "mind")
        deprisk("export", project, out := project.with_name("out.csv"), "--source-ids")
        by_author = defaultdict(list)
        for row in read_rows(out):
            by_author[row["author"]].append(row)
    for author, rows in by_author.items():
        found = Counter(
            f"{name} {row[f'{name}_direction']}" for row in rows for name in mind.CHANGES if row[name] == "1"
        )
        print(f"{author}: {' '.join(row['wellbeing'] + '.' * (not codes_of(row)) for row in rows)}", dict(found))


def speed(public: Path) -> None:
    rng = random.Random(0)
    long, short = rng.sample(long_posts(public), 2000), rng.sample([row["text"] for row in comments(public)], 5000)
    for name, texts in (("long", long), ("short", short)):
        with project_of_texts(texts) as project:
            rates = [len(texts) / measured("label", project, "--scheme", scheme)[0] for scheme in ("emotions", "mind")]
        print(f"{name} posts a second: emotions {rates[0]:.0f}, mind {rates[1]:.0f} ({rates[1] / rates[0]:.2f})")

    with project_of() as path:
        rows = [(size, 1_600_000_000 + 50_000 * n, text) for size in (200, 2000) for n, text in enumerate(long[:size])]
        write_rows(file := path.with_name("posts.csv"), [("author", "date", "text"), *rows])
        deprisk("import", path, file)
        assert json.loads(deprisk("summarise", path, "--json", "--to", "2020-09-20"))
        with projects.open_project(path, ENVIRONMENT["DEPRISK_PASSPHRASE"]) as project:
            for subject in summarising.everyone(browsing.read_results(project, runs.find_run(project)), Scope()):
                for kind in KINDS:
                    started = time.perf_counter()
                    summarising.write(project, subject, Method(kind))
                    print(f"{kind} summary of {len(subject.results)} posts: {time.perf_counter() - started:.2f} s")
        print(f"The whole command, for 200 posts: {measured('summarise', path, '--author', 200)[0]:.2f} s")


if __name__ == "__main__":
    subelements(Path(sys.argv[1]))
    changes()
    speed(Path(sys.argv[1]))
