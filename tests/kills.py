"""Kill each kind of work at random moments, and check that the project opens whole. It forks, so it runs alone."""

import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.store import copies, keys
from deprisk_desktop.study import importing, labelling, projects, safekeeping
from deprisk_desktop.study.projects import Project

keys.SQLCIPHER_ROUNDS = 1  # the time is for writing
PATH, OLD, NEW, POSTS = Path("work/s.deprisk"), "the old one", "the new one", 4000
WORK = {
    "import": lambda project: importing.import_file(project, Path("more.csv")),
    "label": lambda project: labelling.label(project, labelling.Order(scope=labelling.Scope(sample=130))),
    "erase": lambda project: safekeeping.erase(project, "u1", Job()),
    "passphrase": lambda project: safekeeping.change_passphrase(project, NEW),
}


def attempt(work, seconds):
    shutil.rmtree("work", ignore_errors=True)
    shutil.copytree("start", "work")
    started = time.perf_counter()
    if not (child := os.fork()):
        work(projects.open_project(PATH, OLD))
        os._exit(0)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return time.perf_counter() - started


def state():
    (passphrase,) = (each for each in (OLD, NEW) if keys.Key.derive(each, keys.read_salt(PATH)).fits(PATH))
    with projects.open_project(PATH, passphrase) as project, project.transaction() as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        db.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")
        assert not project.setting(copies.STALE)
        for backup in copies.own_backups(project):
            Project.open(backup, project.key).close()
        return passphrase, *(db.table(name).count for name in ("posts", "texts", "erased", "ratings"))


if __name__ == "__main__":
    for name in ("first.csv", "more.csv"):
        Path(name).write_text(
            "author,text\n" + "".join(f"u{n % 4},I am so sad on day {n} of {name}\n" for n in range(POSTS))
        )
    Path("start").mkdir()
    with projects.create_project(Path("start/s.deprisk"), OLD) as first:
        importing.import_file(first, Path("first.csv"))
        copies.back_up(first, Path("start/s.deprisk.format-1.backup"))
    rng, before = random.Random(0), (OLD, POSTS, POSTS, 0, 0)
    for name, work in WORK.items():
        whole, after = attempt(work, None), state()
        assert after != before
        found = Counter(
            attempt(work, rng.uniform(0, 1.1 * whole)) and state() for _ in range(int(sys.argv[1]) // len(WORK))
        )
        assert all(each in (before, after) or (name == "label" and each[:4] == after[:4]) for each in found), found
        print(name, found.total())
