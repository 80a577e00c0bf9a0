"""The import command."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from deprisk_desktop.cli import terminal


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
    "--date-order", type=click.Choice(["day-first", "month-first", "year-first"]), help="For dates like 03/04/2024."
)
@click.option("--encoding", metavar="NAME", help="If the file is not UTF-8, UTF-16 or Windows-1252.")
@click.option("--dataset", metavar="NAME", help="The dataset to add to; by default the file's name.")
@click.option("--list-skipped", is_flag=True, help="List every row that was skipped or lost its date.")
def import_(
    path: Path,
    sources: tuple[Path, ...],
    labels: dict[str, str] | None,
    date_order: Any,
    encoding: str | None,
    dataset: str | None,
    list_skipped: bool,
    **columns: str | None,
) -> None:
    """Add posts from CSV, TSV, JSON or JSON Lines files, or CLPsych timelines and sequences.

    Columns that you do not name are guessed. COL is a name, a number from 1, or "" for none.
    """
    from deprisk_desktop.domain.errors import UnreadableFileError
    from deprisk_desktop.importers.columns import Columns
    from deprisk_desktop.importers.tables import NoTextColumnError
    from deprisk_desktop.study import importing

    options = importing.ImportOptions(Columns(**columns), date_order, encoding, dataset=dataset, labels=labels)
    imported = failed = 0
    with terminal.unlock(path) as project, project.sole_writer():
        for file in importing.files_in(sources):
            try:
                with terminal.watched_job() as job:
                    report = importing.import_file(
                        project, file, replace(options, named_text_only=file not in sources), job
                    )
            except UnreadableFileError as error:
                passed_over = isinstance(error, NoTextColumnError) and file not in sources  # a folder's other tables
                terminal.say(f"{'Passed over' if passed_over else 'Error'}: {error}")
                failed += not passed_over
                continue
            imported += 1
            if roles := [f"{role} = {name}" for role, name in report.columns.items()]:
                terminal.say(f"Columns: {', '.join(roles)}")
            click.echo("\n".join(report.lines()))
            for problem in importing.row_problems(project, report) if list_skipped else ():
                click.echo(f"row {problem.row}: {problem.cause}")
    if failed or not imported:
        raise click.exceptions.Exit(1)
