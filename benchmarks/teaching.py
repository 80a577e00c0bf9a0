"""Teach a head from DepressionEmo's own labels, and time teaching: `python benchmarks/teaching.py DATA_FOLDER`."""

import json
import sys
from pathlib import Path

from common import comments, deprisk, long_posts, measured, project_of, project_of_texts

HEAD = ("--name", "benchmark", "--replace")


def main(public: Path) -> None:
    try:
        with project_of(public / "depressionemo" / "val.json") as project:
            deprisk("label", project)
            for options in ((), ("--match-rates",)):
                scores = json.loads(deprisk("teach", project, "--from", "gold", *HEAD, "--json", *options))
                given, true = (sum(label[key] for label in scores["labels"].values()) for key in ("given", "positives"))
                print(*options, f"micro/macro F1 {scores['micro_f1']:.3f}/{scores['macro_f1']:.3f},", end=" ")
                print(f"AUROC {scores['auroc']:.3f}; says yes {given / true:.2f} times as often as its teacher")
            print(f"{scores['n']} posts: {measured('teach', project, '--from', 'gold', *HEAD)[0]:.1f} s", flush=True)
        with project_of_texts(texts := long_posts(public) + [row["text"] for row in comments(public)]) as project:
            deprisk("label", project, "--name", "teacher")
            seconds, memory = measured("teach", project, "--from", "teacher", *HEAD)
            print(f"{len(texts)} posts: {seconds:.1f} s, {memory:.0f} MB")
    finally:
        deprisk("models", "remove", "benchmark")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
