"""What the benchmarks share. Each drives the installed `deprisk` command, as a user would."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

COMMAND = shutil.which("deprisk") or "deprisk"
ENVIRONMENT = os.environ | {"DEPRISK_PASSPHRASE": "benchmark"}


def deprisk(*arguments: object) -> str:
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, env=ENVIRONMENT, check=True, capture_output=True, text=True).stdout


def measured(*arguments: object) -> tuple[float, float]:
    """The whole process's seconds, and the most memory in MB that it and its children held together."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([COMMAND, *map(str, arguments)], env=ENVIRONMENT, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            process.wait(0.1)
    if process.returncode:
        raise RuntimeError(f"deprisk {arguments[0]} failed")
    return time.perf_counter() - started, peak / 1e6


@contextmanager
def project_of(*import_arguments: object) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "benchmark.deprisk")
        deprisk("new", project)
        if import_arguments:
            deprisk("import", project, *import_arguments)
        yield project


@contextmanager
def project_of_texts(texts: Iterable[str]) -> Iterator[Path]:
    with project_of() as project:
        write_rows(project.with_name("posts.csv"), [("text", "id"), *((text, n) for n, text in enumerate(texts))])
        deprisk("import", project, project.with_name("posts.csv"))
        yield project


def ratings_of(texts: Iterable[str], scheme: str = "emotions") -> list[dict[str, str]]:
    with project_of_texts(texts) as project:
        deprisk("label", project, "--scheme", scheme)
        deprisk("export", project, project.with_name("ratings.csv"))
        return read_rows(project.with_name("ratings.csv"))


def read_rows(path: Path, **dialect: object) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def write_rows(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def comments(public: Path) -> list[dict[str, str]]:
    return read_rows(public / "goemotions" / "dev.tsv", delimiter="\t", fieldnames=["text", "labels", "id"])


def long_posts(public: Path) -> list[str]:
    community = [row["post"] for row in read_rows(public / "reddit-communities" / "posts.csv")]
    return community + [row["text"] for row in read_rows(public / "cssrs" / "posts.csv")]


def depression_posts(public: Path) -> list[dict]:
    return [json.loads(line) for line in (public / "depressionemo" / "val.json").open(encoding="utf-8")]


def unseen_people_posts(public: Path) -> list[str]:
    """Those of the C-SSRS people with odd numbers, from which no part of the model learned."""
    rows = read_rows(public / "cssrs" / "posts.csv")
    return [row["text"] for row in rows if int(row["author"].rpartition("-")[2]) % 2]
