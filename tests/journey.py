"""Use every command and every view on marked data, in the current folder, and end by being killed in a job."""

import contextlib
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import click
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog
from shared_task import write_gold

from deprisk_desktop import process
from deprisk_desktop.cli import program
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.gui.app import style
from deprisk_desktop.gui.main_window import MainWindow
from deprisk_desktop.study import labelling, projects

# `in` holds what the user brings, and `out` what they ask to export.
COMMANDS = """
doctor | offline off | models list | scheme risk | new P | forget P | roster P in/roster.csv | import P in/posts.csv --labels risk:a
--labels risk:b | import P in/posts.csv.gz | imports P | undo P --yes | import P in/gold | scores P in/scores.csv | try P | label P
| models add TINY | models check tiny | label P --model tiny --scheme risk --sample 2 --allow-unfit | teach P --from a --name mine
| info P | explain P post-1 | evaluate P --run a --gold b | agree P a b | disagreements P a b | ensemble P a b
| agreement-study P --model tiny --per-condition 1 --allow-unfit | review draw P --coder Ann --size 3 | review assign P random Bo
| review status P --notes | packet make P p.deprisk --coder Bo | packet split P parts --parts 1 --name apart --sample 2
| packet work parts/part-1.deprisk | packet merge P p.deprisk parts/part-1.deprisk | summarise P | summaries P | signatures P
| clpsych export P out/task.zip | clpsych score in/gold --task2 out/task2_pred.json | clpsych cross-validate P
| compare P --run emotions-starter means --save out | validate P --run emotions-starter | alerts P --decisions out --source-ids
| export P out/a.xlsx --with-text --source-ids | report P out/r.html --run emotions-starter | report P out/r.pdf --author zqmarkname1 --with-text
| reveal P S1 | log P | backup P copy.deprisk | erase P --author zqmarkname2 --yes | passphrase P
| models bundle out/m.bundle tiny | models remove mine | remember P | models download smollm2-135m
"""
FAIL = ("remember", "models download")  # there is no keyring, and the hub refuses
IN_THE_WINDOW = {"open", "demo"}


def names_of(group, prefix=""):
    for name, command in group.commands.items():
        yield from names_of(command, f"{name} ") if isinstance(command, click.Group) else [prefix + name]


def use_every_command():
    lines = [" ".join(line.split()) for line in COMMANDS.split("|")]
    assert not [
        name
        for name in set(names_of(program)) - IN_THE_WINDOW
        if not any(f"{line} ".startswith(f"{name} ") for line in lines)
    ]
    for line in lines:
        print(*line.split()[:2], file=sys.stderr)
        if line.startswith("clpsych score"):
            shutil.unpack_archive("out/task.zip", "out")
        with contextlib.suppress(*[click.ClickException] * line.startswith(FAIL)):
            assert not program.main(
                [{"P": "s.deprisk", "TINY": sys.argv[1]}.get(word, word) for word in line.split()],
                standalone_mode=False,
            )


def use_every_view_and_menu():
    style(app := QApplication([]))
    QFileDialog.exec = lambda _: 0
    QFileDialog.getOpenFileName = QFileDialog.getOpenFileNames = lambda *_: ("", "")
    QFileDialog.getExistingDirectory = lambda *_: ""
    (window := MainWindow()).show()
    window.open_path(Path("s.deprisk"), os.environ["DEPRISK_PASSPHRASE"])

    def settle():
        for _ in range(3):
            time.sleep(0.03)
            app.processEvents()
            while not (
                (space := window.workspace)
                and space.snapshot
                and space.reading.idle
                and space.drawing.idle
                and not space.jobs.busy
            ):
                app.processEvents()
        for dialog in window.findChildren(QDialog):
            dialog.reject()

    settle()
    window.workspace.posts.search.setText("zqmarkword")
    for action in window.menus.actions:
        if action.text() not in ("&Quit", "&Close project", "&Lock now"):
            action.trigger()
            settle()
    window.lock()


if __name__ == "__main__":
    process.harden()
    write_gold(Path("in/gold"))
    use_every_command()
    use_every_view_and_menu()
    kill = Job(lambda progress: progress.done and os.kill(os.getpid(), signal.SIGKILL))
    labelling.label(
        projects.open_project(Path("s.deprisk"), os.environ["DEPRISK_PASSPHRASE"]), labelling.Order(name="last"), kill
    )
