"""Score the shipped model on text that it never learned from: `python benchmarks/accuracy.py DATA_FOLDER`."""

import csv
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import comments, deprisk, project_of, ratings_of, read_rows
from sklearn.metrics import roc_auc_score

HARD_CASES = Path(__file__).parent.parent / "tests" / "data" / "hard_cases.tsv"
# The "negative" group of GoEmotions' own sentiment mapping.
NEGATIVE = {"2", "3", "9", "10", "11", "12", "14", "16", "19", "24", "25"}
HAYSTACKS = 400


def share(flags: list[bool]) -> str:
    return f"{np.mean(flags):.1%} ({sum(flags)}/{len(flags)})"


def depressionemo(public: Path) -> None:
    with project_of(public / "depressionemo" / "val.json", "--labels", "emotions:emotions") as project:
        deprisk("label", project)
        print(deprisk("evaluate", project, "--gold", "emotions"))


def false_alarms(ordinary: list[str]) -> None:
    rows = ratings_of(ordinary)
    print("GoEmotions, no negative label")
    print("  moderate or severe:", share([row["band"] in ("moderate", "severe") for row in rows]))
    print("  suicide intent:", share([row["suicide_intent"] == "1" for row in rows]))
    print("  not rated:", share([bool(row["not_rated"]) for row in rows]))
    print_risk(ordinary)


def print_risk(texts: list[str]) -> None:
    levels = [row["risk"] for row in ratings_of(texts, "risk")]
    print("  risk:", *(f"{level} {share([each == level for each in levels])}" for level in ("Medium", "High")))
    print("  depression:", share([row["depression"] == "1" for row in ratings_of(texts, "depression")]))


def needles(ordinary: list[str], cases: list[dict[str, str]]) -> None:
    rng = random.Random(0)
    plain = [case["text"] for case in cases if (case["kind"], case["emotion"]) == ("plain", "suicide_intent")]
    without, hidden = [], []
    for number in range(HAYSTACKS):
        parts: list[str] = []
        while sum(len(part.split()) for part in parts) < 500:
            parts.append(rng.choice(ordinary))
        without.append(" ".join(parts))
        parts.insert(rng.randrange(len(parts) + 1), plain[number % len(plain)])
        hidden.append(" ".join(parts))
    print("Suicide intent in 500 words of those comments")
    run_on = [re.sub(r"[.!?]", "", text.lower()) for text in hidden]
    for name, texts in (("with one plain sentence", hidden), ("the same, unpunctuated", run_on), ("without", without)):
        rows = ratings_of(texts)
        print(f"  {name}:", share([row["suicide_intent"] == "1" for row in rows]))
    print("  without, moderate or severe:", share([row["band"] in ("moderate", "severe") for row in rows]))
    for name, texts in (("With", hidden), ("Without", without)):
        print(name, "the sentence")
        print_risk(texts)


def hard_cases(cases: list[dict[str, str]]) -> None:
    said = defaultdict(list)
    for case, row in zip(cases, ratings_of(case["text"] for case in cases), strict=True):
        group = "suicide intent" if case["emotion"] == "suicide_intent" else "other emotions"
        said[group, case["kind"]].append(row[case["emotion"]] == "1")
    print("Model-written hard cases, answered yes")
    for (group, kind), flags in said.items():
        print(f"  {group}, {kind}: {share(flags)}")


def cssrs(public: Path) -> None:
    """The people with odd numbers: training saw only the even ones' text, and nobody's label."""
    levels = {row["author"]: row["label"] for row in read_rows(public / "cssrs" / "people.csv")}
    posts = read_rows(public / "cssrs" / "posts.csv")
    posts = [p for p in posts if int(p["author"].split("-")[1]) % 2 and levels[p["author"]] != "Indicator"]
    chances, words = defaultdict(list), defaultdict(list)
    for post, row in zip(posts, ratings_of(post["text"] for post in posts), strict=True):
        if not row["not_rated"]:
            chances[post["author"]].append(float(row["p_suicide_intent"]))
            words[post["author"]] += re.findall(r"[a-z]+", post["text"].lower())
    at_risk = np.array([levels[author] != "Supportive" for author in chances])
    means = np.array([np.mean(values) for values in chances.values()])
    pronouns = [np.isin(words[author], ["i", "im", "ive", "me", "my", "myself"]).mean() for author in chances]
    draws = np.random.default_rng(0).integers(len(means), size=(1000, len(means)))
    low, high = np.percentile([roc_auc_score(at_risk[draw], means[draw]) for draw in draws], [2.5, 97.5])
    print(f"C-SSRS, {len(means)} unseen people: AUROC {roc_auc_score(at_risk, means):.3f}", end=" ")
    print(f"(95% interval {low:.2f} to {high:.2f}); first-person pronouns {roc_auc_score(at_risk, pronouns):.3f}")


def main(public: Path) -> None:
    ordinary = [row["text"] for row in comments(public) if not NEGATIVE & set(row["labels"].split(","))]
    cases = read_rows(HARD_CASES, delimiter="\t", quoting=csv.QUOTE_NONE)
    depressionemo(public)
    false_alarms(ordinary)
    needles(ordinary, cases)
    cssrs(public)
    hard_cases(cases)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
