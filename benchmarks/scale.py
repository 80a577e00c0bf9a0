"""Time every feature through each interface: `python benchmarks/scale.py DATA_FOLDER POSTS`.

The posts are real text under invented authors and dates. All but the first 1,000 get copies of those posts' ratings
and vectors, since this measures storing and showing them; `speed.py` measures the model.
"""

import compileall
import functools
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from compression import zstd
from pathlib import Path

import psutil
from common import ENVIRONMENT, comments, deprisk, long_posts, measured, project_of, write_rows
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox

import deprisk_desktop
from deprisk_desktop.api import Study
from deprisk_desktop.gui.app import style
from deprisk_desktop.gui.main_window import MainWindow
from deprisk_desktop.gui.workspace import PAGES
from deprisk_desktop.reports.analyses import TITLES
from deprisk_desktop.study import projects

LABELLED, PASSPHRASE = 1000, ENVIRONMENT["DEPRISK_PASSPHRASE"]
SHOW_AND_LEAVE = """
import os
from PySide6.QtWidgets import QApplication
from deprisk_desktop import cli
QApplication.exec = lambda app: (app.processEvents(), os._exit(0))
cli.main()
"""


def write_posts(path: Path, public: Path, numbers: range, authors: int) -> None:
    rng, texts = random.Random(numbers.start), long_posts(public) + [row["text"] for row in comments(public)]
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


def copy_what_was_read(path: Path) -> None:
    like = f"FROM posts CROSS JOIN {{}} ON post = posts.id % {LABELLED} + 1 WHERE posts.id > {LABELLED}"
    with projects.open_project(path, PASSPHRASE) as project, project.transaction() as db:
        columns = "run, answers, probabilities, evidence, not_rated"
        db.execute(f"INSERT INTO ratings (post, {columns}) SELECT posts.id, {columns} {like.format('ratings')}")
        db.execute(
            f"INSERT INTO vectors SELECT posts.id, encoder, vector {like.format('vectors')} AND encoder NOT LIKE "
            "'%-8L-%'"
        )
        project.renew()


def timed(name: str, work: Callable[[], object]) -> None:
    started = time.perf_counter()
    work()
    print(f"{name}: {time.perf_counter() - started:.2f} s", flush=True)


def command(*arguments: object) -> None:
    seconds, memory = measured(*arguments)
    print(*(getattr(each, "suffix", each) for each in arguments), f": {seconds:.2f} s, {memory:.0f} MB", flush=True)


def pick(box: QComboBox, number: int) -> None:
    box.setCurrentIndex(number)
    box.activated.emit(number)


def time_window(path: Path) -> None:
    style(app := QApplication([]))
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    QTimer(window, interval=2).start()

    def step(name: str, act: Callable[[], object] = lambda: None, rest: float = 0.25) -> None:
        started = last = busy_until = time.perf_counter()
        stall = 0.0
        act()
        while last - busy_until < rest:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            now, open_ = time.perf_counter(), window.workspace
            settled = not open_ or (open_.snapshot and open_.reading.idle and open_.drawing.idle)
            stall, last, busy_until = (
                max(stall, now - last),
                now,
                busy_until if settled and window.opening.idle else now,
            )
        print(f"window, {name}: {busy_until - started:.2f} s; longest stall {1000 * stall:.0f} ms", flush=True)

    step("the first screen", rest=2)  # as long as it takes to choose a project
    step("open to Overview", lambda: window.open_path(path, PASSPHRASE))
    space = window.workspace
    for number, name in list(enumerate(PAGES))[1:]:
        step(name, functools.partial(space.pages.setCurrentRow, number))
        if name == "Posts":
            step("sort", lambda: space.posts.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder))
            step("scroll to the end", space.posts.table.scrollToBottom)
            step("search", lambda: (space.posts.search.setText("feel alone"), space.refresh()))
        for place, analysis in list(enumerate(TITLES))[1:] if name == "Communities" else ():
            step(analysis, functools.partial(pick, space.communities.analysis, place))
    for run in (0, space.filters.run.currentIndex()):  # self-states, and back
        step("another run", lambda run=run: (pick(space.filters.run, run), space.pages.setCurrentRow(0)))
    step("filter Overview", lambda: (pick(space.filters.community, 1), space.refresh()))
    job = subprocess.Popen(
        ["deprisk", "label", path, "--name", "again"],
        env=ENVIRONMENT,
        stderr=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    time.sleep(4)
    for number in (1, 2, 0):
        step(f"{PAGES[number]}, during a job", functools.partial(space.pages.setCurrentRow, number))
    job.kill()
    job.wait()
    print(f"window: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
    window.close()


def time_python(path: Path) -> None:
    with Study(path, PASSPHRASE) as study:
        timed("Python, run", lambda: study.run("emotions-starter"))
        run = study.run("emotions-starter")
        for name, work in {
            "compare": lambda: run.compare("rates"),
            "alerts": run.alerts,
            "rows": lambda: run.rows("person"),
        }.items():
            timed(f"Python, {name}", work)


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
        command("import", project, dump)
        command("import", project, dump, "--only-community", "c0", "--dataset", "one")


def main(public: Path, posts: int) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    compileall.compile_dir(Path(deprisk_desktop.__file__).parent, quiet=1)  # as installing does
    command("--help")
    timed("the window shows", lambda: subprocess.run([sys.executable, "-c", SHOW_AND_LEAVE], check=True))
    with project_of() as project:
        file = project.with_name("posts.csv")
        write_posts(file, public, range(LABELLED), posts // 10)
        deprisk("import", project, file)
        deprisk("label", project, "--scheme", "mind")
        deprisk("label", project)
        write_posts(file, public, range(LABELLED, posts), posts // 10)
        command("import", project, file)
        copy_what_was_read(project)
        for name in ("info", "compare", "alerts", "signatures"):
            command(name, project)
        command("summarise", project, "--author", "a1")
        for name, out in (("export", "out.csv"), ("report", "out.html"), ("report", "out.pdf")):
            command(name, project, project.with_name(out))
        command("review", "draw", project, "--coder", "Ann")
        # In a process of its own, so that the memory is the window's and not this script's.
        subprocess.run([sys.executable, __file__, project], check=True)
        time_python(project)
        codebook = deprisk("scheme", "emotions").replace("weight = 3", "weight = 4").replace('"emotions"', '"heavier"')
        project.with_name("heavier.toml").write_text(codebook, "utf-8")
        for scheme in ("risk", project.with_name("heavier.toml")):
            command("label", project, "--scheme", scheme)
        command("agree", project, "emotions-starter", "heavier-starter")
        command("evaluate", project, "--run", "heavier-starter", "--gold", "emotions-starter")
        command("backup", project, project.with_name("copy.deprisk"))
        command("erase", project, "--author", "a1", "--yes")
    time_dump(public, posts)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2])) if sys.argv[2:] else time_window(Path(sys.argv[1]))
