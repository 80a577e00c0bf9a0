"""Time the commands and the window on a large study: `python benchmarks/scale.py DATA_FOLDER POSTS`.

The posts are real text under invented authors and dates. All but the first 2,000 get copies of those
ratings, since this measures storing and showing them; `speed.py` measures the model.
"""

import functools
import json
import os
import random
import sys
import time
from collections.abc import Callable
from compression import zstd
from pathlib import Path

from common import ENVIRONMENT, comments, deprisk, long_posts, measured, project_of, write_rows
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QComboBox

from deprisk_desktop.gui.app import style
from deprisk_desktop.gui.main_window import MainWindow
from deprisk_desktop.reports.analyses import TITLES
from deprisk_desktop.store import runs as stored
from deprisk_desktop.study import projects
from deprisk_desktop.study.runs import find_run

LABELLED = 2000


def write_posts(path: Path, public: Path, numbers: range, authors: int) -> None:
    rng = random.Random(numbers.start)
    texts = long_posts(public) + [row["text"] for row in comments(public)]
    rows = (
        (
            n,
            f"a{rng.randrange(authors)}",
            f"c{rng.randrange(8)}",
            1_700_000_000 + rng.randrange(50_000_000),
            rng.choice(texts),
        )
        for n in numbers
    )
    write_rows(path, [("id", "author", "community", "date", "text"), *rows])


def copy_ratings(path: Path) -> None:
    with projects.open_project(path, ENVIRONMENT["DEPRISK_PASSPHRASE"]) as project, project.transaction() as db:
        run = find_run(project)
        real = [stored.rating_of(db, run, post) for post in range(1, LABELLED + 1)]
        stored.add_ratings(db, run, ((post, real[post % LABELLED]) for post in stored.unrated_posts(db, run)))


def pick(box: QComboBox, number: int) -> None:
    box.setCurrentIndex(number)
    box.activated.emit(number)


def time_dump(public: Path, posts: int) -> None:
    """Reddit comments with a dump's other fields, a tenth of them from the wanted community."""
    texts, rng = [row["text"] for row in comments(public)], random.Random(0)
    padding = {f"field_{n}": "not kept" for n in range(40)}
    with project_of() as project:
        with zstd.open(dump := project.with_name("RC_2024-01.zst"), "wt") as file:
            for n in range(posts):
                about = {"id": f"{n:x}", "author": f"a{rng.randrange(posts // 10)}", "subreddit": f"c{n % 10}"}
                body = " ".join(rng.choices(texts, k=3))
                print(json.dumps(about | {"created_utc": 1_700_000_000 + n, "body": body} | padding), file=file)
        for name, options in (("one community of a dump", ["--only-community", "c0"]), ("a whole dump", [])):
            seconds, memory = measured("import", project, dump, *options, "--dataset", name)
            print(f"import of {name}: {posts / seconds:,.0f} lines/s, {memory:.0f} MB", flush=True)


def time_window(path: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    style(app := QApplication([]))
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    beat = QTimer(interval=2)
    beat.start()

    def settled() -> bool:
        space = window.workspace
        return bool(space and space.snapshot and space.reading.idle and space.drawing.idle)

    def step(name: str, act: Callable[[], object]) -> None:
        started = last = busy_until = time.perf_counter()
        stall = 0.0
        act()
        while last - busy_until < 0.25:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            now = time.perf_counter()
            stall, last, busy_until = max(stall, now - last), now, busy_until if settled() else now
        print(f"window, {name}: {busy_until - started:.2f} s; longest stall {1000 * stall:.0f} ms", flush=True)

    step("open to Overview", lambda: window.open_path(path, ENVIRONMENT["DEPRISK_PASSPHRASE"]))
    space = window.workspace
    step("Posts", lambda: space.pages.setCurrentRow(1))
    step(
        "sort by person",
        lambda: space.posts.table.horizontalHeader().setSortIndicator(
            2, space.posts.table.horizontalHeader().sortIndicatorOrder()
        ),
    )
    step("scroll to the end", space.posts.table.scrollToBottom)
    step("search", lambda: (space.posts.search.setText("feel alone"), space.refresh()))
    step("People", lambda: space.pages.setCurrentRow(2))
    step("Communities", lambda: space.pages.setCurrentRow(3))
    for number, name in list(enumerate(TITLES))[1:]:
        step(name, functools.partial(pick, space.communities.analysis, number))
    step("filter Overview", lambda: (space.filters.community.setCurrentIndex(1), space.pages.setCurrentRow(0)))
    window.close()


def main(public: Path, posts: int) -> None:
    with project_of() as project:
        file = project.with_name("posts.csv")

        def command(name: str, *arguments: object) -> None:
            seconds, memory = measured(*arguments)
            print(f"{name}: {seconds:.2f} s, {memory:.0f} MB", flush=True)

        write_posts(file, public, range(LABELLED), posts // 10)
        deprisk("import", project, file)
        deprisk("label", project)
        write_posts(file, public, range(LABELLED, posts), posts // 10)
        command(f"import of {posts - LABELLED:,} posts", "import", project, file)
        copy_ratings(project)
        command("--help", "--help")
        command("info", "info", project)
        command("export", "export", project, project.with_name("out.csv"))
        command("compare, every analysis", "compare", project)
        for kind in ("html", "pdf"):
            command(f"report as {kind}", "report", project, project.with_name(f"report.{kind}"))
        time_window(project)
    time_dump(public, posts)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
