"""Invented files in the shapes of the CLPsych shared task."""

import csv
import json
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

import numpy as np

from deprisk_desktop.domain import mind

CASES = list(
    csv.DictReader(
        (Path(__file__).parent / "data" / "mind_cases.tsv").read_text("utf-8").splitlines(),
        delimiter="\t",
        quoting=csv.QUOTE_NONE,
    )
)


def annotated(text, codes, wellbeing, switch=False, escalation=False):
    states = {f"{state}-state": {"Presence": 1} for state in mind.STATES}
    for subelement in map(mind.BY_CODE.get, codes):
        states[f"{mind.STATES[subelement.state]}-state"] |= {
            "Presence": 3 + (len(text) % 2),
            subelement.element: {
                "Category": f"({subelement.number}) A name",
                "highlighted_evidence": text.split(". ")[-1],
            },
        }
    changes = {"Switch": "S" if switch else "0", "Escalation": "E" if escalation else "0"}
    return {"post": text, "Well-being": wellbeing, "evidence": states} | changes


def timeline(name, posts):
    days = (date(2020, 2, 1) + timedelta(n) for n in range(len(posts)))
    numbered = [
        {"post_index": n, "post_id": f"p{n}", "date": f"{day:%d-%m-%Y}, 21:15:00"} | post
        for n, (day, post) in enumerate(zip(days, posts, strict=True), 1)
    ]
    return {"timeline_id": name, "posts": numbered}


def write_gold(folder, timelines=8, length=20):
    """Timelines of the test posts. A switch is marked one post late, as no rule would mark it."""
    folder.mkdir()
    coded = [CASES[n] for n in np.random.default_rng(0).permutation(len(CASES)) if CASES[n]["clear"]]
    sequences = []
    for number, group in groupby(enumerate(coded[: timelines * length]), lambda pair: pair[0] // length):
        cases = [case for _, case in group]
        levels = [int(case["wellbeing"]) for case in cases]
        posts = [
            annotated(
                case["text"],
                case["clear"].split(),
                levels[n],
                n > 1 and abs(levels[n - 1] - levels[n - 2]) > 2,
                levels[n] < 5,
            )
            for n, case in enumerate(cases)
        ]
        (folder / f"t{number}.json").write_text(json.dumps(timeline(f"t{number}", posts)))
        sequences.append(
            {
                "timeline_id": f"t{number}",
                "sequence_id": "S_sequence1",
                "change_type": "Switch",
                "postids": ["p2", "p3", "p4"],
                "summary": "The maladaptive state dominates, and then well-being changes.",
            }
        )
    (folder / "sequences.json").write_text(json.dumps(sequences))
    return folder
