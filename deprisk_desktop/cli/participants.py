"""Commands about a study's participants."""

from pathlib import Path
from typing import Any

import click

from deprisk_desktop.cli import options, terminal
from deprisk_desktop.domain.wording import counted

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command()
@terminal.project_argument
@click.argument("file", required=False, type=_FILE)
@options.date_order
@click.option("--remove", is_flag=True, help="Remove the roster. No post is removed.")
def roster(path: Path, file: Path | None, date_order: Any, remove: bool) -> None:
    """Show the roster, or import one in its place: study ids with their accounts, and any consent dates."""
    from deprisk_desktop.study import participants

    with terminal.unlock(path) as project:
        found = (
            participants.set_roster(project, None if remove else file, date_order)
            if file or remove
            else participants.roster(project)
        )
    for line in found.lines():
        terminal.show(line)


@click.command()
@terminal.project_argument
@click.argument("file", required=False, type=_FILE)
@options.date_order
@click.option("--remove", metavar="INSTRUMENT", help="Remove all of one questionnaire's scores.")
def scores(path: Path, file: Path | None, date_order: Any, remove: str | None) -> None:
    """Import dated questionnaire scores, from a long or a wide table."""
    from deprisk_desktop.study import participants

    if bool(file) == bool(remove):
        raise click.UsageError("Give a file of scores, or --remove.")
    with terminal.unlock(path) as project:
        if remove:
            click.echo(f"Removed {counted(participants.remove_scores(project, remove), 'score')}.")
        elif file:
            for line in (report := participants.import_scores(project, file, date_order)).lines():
                terminal.show(line)
            if not report.added:
                raise click.exceptions.Exit(1)


@click.command()
@terminal.project_argument
@click.option("--instrument", metavar="NAME", help="One questionnaire; by default each.")
@click.option("--cutoff", type=float, help="The score from which a case is positive. PHQ-9's 10 and others are known.")
@options.window_days
@options.person_rule
@options.shown_results
@click.option("--save", metavar="FILE", type=_FILE, help="Save the first one's figure as SVG, PDF or PNG.")
@terminal.json_option
def validate(
    path: Path, instrument: str | None, cutoff: float | None, window_days: int, person_score: str, min_posts: int,
    save: Path | None, as_json: bool, **given: Any,
) -> None:  # fmt: skip
    """Relate questionnaire scores to the severity of the posts in the days before each."""
    from deprisk_desktop.analysis import validity
    from deprisk_desktop.domain.participants import PersonRule
    from deprisk_desktop.reports import figures
    from deprisk_desktop.reports.validity_chart import validity_chart

    with terminal.unlock(path) as project:
        results, _ = options.read_shown(project, given)
    rule, names = (
        PersonRule(person_score, min_posts),
        [instrument] if instrument else validity.instruments(results) or [""],
    )
    charts = {
        name: validity_chart(validity.validity(results, rule, name, window_days, cutoff), results) for name in names
    }
    terminal.print_charts(charts, as_json)
    if save:
        figures.save(charts[names[0]], save)
        terminal.note_export("a figure", save)
