"""Commands that bring posts in, and take them out again."""

import re
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from deprisk_desktop.cli import options, terminal
from deprisk_desktop.domain.wording import counted


def _label_columns(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str] | None:
    if values == ("",):
        return {}
    # A scheme's file may have a drive's colon in its path, and a column may have one in its name.
    pairs = [re.fullmatch(r"(.+?\.toml|[^:]+):(.+)", value, re.IGNORECASE) for value in values]
    if not all(pairs):
        raise click.BadParameter("write it as SCHEME:COLUMN, such as emotions:coder_a.")
    if len(columns := {pair[2]: pair[1] for pair in pairs if pair}) < len(values):
        raise click.BadParameter("each makes a run of its own. Give each column once, and name a second * as *NAME.")
    return columns or None


@click.command("import")
@terminal.project_argument
@click.argument("sources", metavar="FILE_OR_FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--text", metavar="COL", help="The post's words.")
@click.option("--title", metavar="COL", help="A title, to be read before the text.")
@click.option("--author", metavar="COL", help="Who wrote it.")
@click.option("--date", metavar="COL", help="When it was written.")
@click.option("--community", metavar="COL", help="Where it was posted.")
@click.option("--id", metavar="COL", help="The source's id for the post.")
@click.option("--position", metavar="COL", help="The order of undated posts.")
@click.option(
    "--labels",
    metavar="SCHEME:COL",
    multiple=True,
    callback=_label_columns,
    help="Make a column a run; COL * or *NAME takes a column for each question.",
)
@click.option(
    "--keep", metavar="COL", multiple=True, help="Keep only these other columns; by default all that are useful."
)
@options.date_order
@click.option("--encoding", metavar="NAME", help="If the file is not UTF-8, UTF-16 or Windows-1252.")
@click.option("--dataset", metavar="NAME", help="The dataset to add to; by default the file's name.")
@click.option(
    "--only-community", "communities", metavar="NAME", multiple=True, help="Only these; commas part them too."
)
@options.days
@click.option("--roster-only", is_flag=True, help="Only the roster's people, within their consent dates.")
@click.option("--person", metavar="NAME", help="Whose they are, if no author is named; or {folder} or {file}.")
@click.option("--list-skipped", is_flag=True, help="List every row that was skipped or lost its date.")
def import_(
    path: Path,
    sources: tuple[Path, ...],
    keep: tuple[str, ...],
    communities: tuple[str, ...],
    first_day: datetime | None,
    last_day: datetime | None,
    list_skipped: bool,
    **given: Any,
) -> None:
    """Add posts from tables, dumps, personal archives and diaries, in files, folders or zips: all of them, or none.

    A format is known by its content. Columns that you do not name are guessed. COL is a name, a number from 1, or ""
    for none.
    """
    from deprisk_desktop.importers.columns import NAMES, Columns
    from deprisk_desktop.study import importing

    chosen = importing.ImportOptions(
        Columns(**{role: given.pop(role) for role in NAMES}),
        keep=tuple(filter(None, keep)) if keep else None,
        communities=tuple(name for each in communities for name in each.split(",") if name.strip()),
        first_day=first_day.date() if first_day else None,
        last_day=last_day.date() if last_day else None,
        **given,
    )
    with terminal.unlock(path) as project:
        with terminal.watched_job() as job:
            report = importing.import_files(project, sources, chosen, job)
        for line in (*report.passed_over, *report.readings):
            terminal.say(line)
        click.echo("\n".join(report.lines()))
        for problem in importing.row_problems(project, report.number) if list_skipped else ():
            terminal.show(f"{problem.place}: {problem.cause}")


@click.command()
@terminal.project_argument
@click.option("--skipped", "number", metavar="N", type=int, help="List the rows that this import skipped.")
def imports(path: Path, number: int | None) -> None:
    """List a project's imports."""
    from deprisk_desktop.study import importing

    with terminal.unlock(path) as project:
        if number is None:
            terminal.print_table(importing.HISTORY_HEADINGS, records := importing.history(project), text_columns=3)
            terminal.say(f"{counted(len(records), 'import')}.")
        for problem in () if number is None else importing.row_problems(project, number):
            terminal.show(f"{problem.place}: {problem.cause}")


@click.command()
@terminal.project_argument
@click.argument("number", metavar="[IMPORT]", type=int, required=False)
@click.option("--yes", is_flag=True, help="Do not ask.")
def undo(path: Path, number: int | None, yes: bool) -> None:
    """Take out an import, by default the latest: its posts, and every rating of them."""
    from deprisk_desktop.study import importing

    with terminal.unlock(path) as project:
        record = importing.find_import(project, number)
        terminal.confirm(importing.undo_question(record), yes)
        click.echo(
            f"Took out import {record.number}, with {counted(importing.undo(project, record.number).posts, 'post')}."
        )
