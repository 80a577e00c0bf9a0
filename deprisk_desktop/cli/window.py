"""Commands that open the window."""

import os
import subprocess
import sys
from pathlib import Path

import click

from deprisk_desktop import process
from deprisk_desktop.cli import terminal
from deprisk_desktop.domain.errors import DepRiskError


@click.command("open")
@click.argument("path", metavar="[PROJECT]", required=False, type=click.Path(path_type=Path))
def open_(path: Path | None = None) -> None:
    """Open the window."""
    if obstacle := _window_obstacle():
        raise DepRiskError(f"{obstacle} `deprisk --help` lists the commands that need no window.")
    _show(path)


@click.command()
@click.option("--no-window", is_flag=True, help="Only print the results.")
def demo(no_window: bool) -> None:
    """Label an invented study with the real model, and show it."""
    from deprisk_desktop.cli import summary
    from deprisk_desktop.study import browsing
    from deprisk_desktop.study.demo import NOTICE, label_demo, open_demo

    with terminal.watched_job() as job, open_demo(job) as project:
        results = browsing.read_results(project, label_demo(project, job))
    click.echo(NOTICE)
    summary.print_study(results)
    terminal.say(f"The demo project is {project.path}; it asks for no passphrase.")
    if no_window or os.environ.get("QT_QPA_PLATFORM") in ("offscreen", "minimal"):
        return
    if obstacle := _window_obstacle():
        terminal.say(obstacle)
    else:
        _show(project.path)


def _window_obstacle() -> str | None:
    if sys.platform != "linux":
        return None
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        return "There is no display, so the window cannot open."
    # Qt aborts the process when it lacks a system library, so it is tried in another.
    if subprocess.run(process.command_for("deprisk_desktop.gui.probe"), capture_output=True, check=False).returncode:
        return (
            "Qt could not open the display. On Debian or Ubuntu, install libegl1, libxcb-cursor0, libxcb-icccm4, "
            "libxcb-keysyms1, libxcb-shape0 and libxkbcommon-x11-0."
        )
    return None


def _show(path: Path | None) -> None:
    from deprisk_desktop.gui.app import run

    run(path, os.environ.get(terminal.PASSPHRASE_VARIABLE))
