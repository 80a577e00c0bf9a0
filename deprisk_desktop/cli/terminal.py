"""What commands share: unlocking a project, showing progress, and printing results."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from deprisk_desktop.domain.errors import DepRiskError, WrongPassphraseError
from deprisk_desktop.domain.jobs import Job, Pace, Progress

if TYPE_CHECKING:
    from deprisk_desktop.reports.figures import Chart
    from deprisk_desktop.study.projects import Project

PASSPHRASE_VARIABLE = "DEPRISK_PASSPHRASE"
LOG_SECONDS = 5

DAY = click.DateTime(["%Y-%m-%d"])
project_argument = click.argument("path", metavar="PROJECT", type=click.Path(path_type=Path))
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for other programs.")
source_ids_option = click.option("--source-ids", is_flag=True, help="Give the source's ids, names and exact times.")
run_option = click.option("--run", "run_name", metavar="RUN", help="The run to use; by default the latest by a model.")


def say(message: str) -> None:
    """Remarks go to standard error, leaving standard output to results."""
    click.echo(message, file=sys.stderr)  # as it now is: a progress bar takes it over, to print above itself


def ask_passphrase(prompt: str, variable: str = PASSPHRASE_VARIABLE) -> str:
    if not sys.stdin or not sys.stdin.isatty():
        raise DepRiskError(f"A passphrase is needed, and there is no terminal to ask in. Set {variable}.")
    return click.prompt(prompt, hide_input=True, err=True)


def new_passphrase(variable: str, advice: str) -> str:
    from deprisk_desktop.study import projects

    if not (passphrase := os.environ.get(variable)):
        say(advice)
        projects.check_new_passphrase(passphrase := ask_passphrase("Passphrase", variable), ask_passphrase("Again"))
    return passphrase


def confirm(question: str, yes: bool) -> None:
    if not (yes or (sys.stdin and sys.stdin.isatty() and click.confirm(question, err=True))):
        raise DepRiskError(f"{question} Nothing was changed. Give --yes to go ahead.")


def unlock(path: Path) -> Project:
    from deprisk_desktop.study.safekeeping import cloud_warning

    click.get_current_context().obj = project = _open(path)
    if warning := cloud_warning(path):
        say(warning)
    return project


def note_export(what: str, place: Path) -> None:
    """In the log of the project that this command has unlocked."""
    from deprisk_desktop.study import audit

    with click.get_current_context().obj as project, watched_job() as job:
        audit.record(project, audit.EXPORT, what, place, job)


def show_recovery_key(project: Project) -> None:
    from deprisk_desktop.study.safekeeping import RECOVERY_ADVICE

    click.echo(f"Recovery key: {project.key.recovery}\n{RECOVERY_ADVICE}")


def _open(path: Path) -> Project:
    from deprisk_desktop.study import projects

    if passphrase := os.environ.get(PASSPHRASE_VARIABLE):
        return projects.open_project(path, passphrase)
    if project := projects.open_without_asking(path):
        return project
    for _ in range(2):
        try:
            return projects.open_project(path, ask_passphrase("Passphrase"))
        except WrongPassphraseError as error:
            say(str(error))
    return projects.open_project(path, ask_passphrase("Passphrase"))


@contextmanager
def watched_job() -> Iterator[Job]:
    """A bar in a terminal; in a log, a line every few seconds."""
    pace = Pace()
    if not sys.stderr.isatty():
        last_stage, last_time = "", 0.0

        def log(progress: Progress) -> None:
            nonlocal last_stage, last_time
            figures = pace.describe(progress)
            if progress.stage != last_stage or time.monotonic() - last_time > LOG_SECONDS:
                last_stage, last_time = progress.stage, time.monotonic()
                say(f"{progress.stage}… {figures}".strip())

        yield Job(log)
        return

    from rich import progress as bars
    from rich.console import Console

    stage, figures = (bars.TextColumn(f"{{task.fields[{name}]}}", markup=False) for name in ("stage", "figures"))
    how = {"transient": True, "redirect_stdout": sys.stdout.isatty()}  # results that are piped stay in their pipe
    with bars.Progress(stage, bars.BarColumn(24), figures, console=Console(stderr=True), **how) as display:  # type: ignore[arg-type]
        bar = display.add_task("", total=None, stage="", figures="")
        yield Job(
            lambda p: display.update(
                bar, completed=p.done, total=p.total or None, stage=p.stage, figures=pace.describe(p)
            )
        )


def show(line: str, bold: bool = False) -> None:
    """A result, also while a progress bar runs."""
    click.secho(_harmless(line), file=sys.stdout, bold=bold or None)


def _harmless(text: str) -> str:
    """Control characters cannot reach the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def chart_records(charts: Mapping[str, Chart]) -> dict[str, object]:
    from deprisk_desktop.reports.tables import records

    return {name: {"title": c.title, "note": c.caption, "rows": records(c.table)} for name, c in charts.items()}


def print_charts(charts: Mapping[str, Chart], as_json: bool) -> None:
    """Their tables."""
    from deprisk_desktop.reports import intervals

    if as_json:
        print_json(chart_records(charts))
        return
    for chart in charts.values():
        header, *rows = chart.table
        show(chart.title, bold=True)
        words = sum(isinstance(cell, str) for cell in rows[0]) if rows else 1
        print_table(list(map(str, header)), (list(map(intervals.figure, row)) for row in rows), words)
        click.echo(f"{_harmless(chart.caption)}\n")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """Text to the left and figures to the right."""
    table = [[_harmless(str(cell)) for cell in row] for row in (headings, *rows)]
    if len(table) == 1:
        return
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        cells = [cell.ljust(widths[n]) if n < text_columns else cell.rjust(widths[n]) for n, cell in enumerate(row)]
        click.secho("  ".join(cells).rstrip(), bold=number == 0 or None)
