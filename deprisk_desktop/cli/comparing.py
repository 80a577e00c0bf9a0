"""Commands that compare groups, and that write reports."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deprisk_desktop.cli import options, terminal

if TYPE_CHECKING:
    from deprisk_desktop.reports.analyses import Design

_design_options = options.combined(
    options.by,
    click.option("--unit", type=click.Choice(["posts", "people"]), default="posts", help="What is counted."),
    click.option(
        "--period", type=click.Choice(["year", "month", "week", "day"]), default="month", help="Of the trend."
    ),
    click.option("--split", metavar="DAY", type=terminal.DAY, help="Compare before and after this day."),
    options.person_rule,
)


def _design(
    by: str | None, unit: str, period: str, split: datetime | None, person_score: str, min_posts: int
) -> Design:
    from deprisk_desktop.domain.participants import PersonRule
    from deprisk_desktop.reports.analyses import Design

    return Design(by, unit, PersonRule(person_score, min_posts), period, split.date() if split else None)


@click.command()
@terminal.project_argument
@click.argument("names", metavar="[ANALYSIS]...", nargs=-1)
@options.shown_results
@_design_options
@options.saving
@click.option("--gold", metavar="RUN", help="Correct by this run of a random sample, and not by the coders.")
@click.option(
    "--width",
    metavar="POINTS",
    type=click.FloatRange(0.1, 100),
    default=10,
    help="Wanted of a corrected rate's interval.",
)
@terminal.json_option
def compare(
    path: Path, names: tuple[str, ...], save: Path | None, kinds: tuple[str, ...], gold: str | None, width: float,
    as_json: bool, **given: Any,
) -> None:  # fmt: skip
    """Compare communities, or any other groups, with intervals clustered by author.

    ANALYSIS is rates, bands, means, histograms, boxes, correlations, high-risk, trend, differences, before-after or
    corrected. By default it is all that the run allows.
    """
    from deprisk_desktop.study import correcting, runs

    with terminal.unlock(path) as project:
        results, _ = options.read_shown(project, given)
        design = replace(_design(**given), width=width / 100)
        analyses = correcting.analyses(project, results, design, runs.find_run(project, gold) if gold else None)
        charts = {name: analyses.chart(name) for name in names or analyses.possible()}
    terminal.print_charts(charts, as_json)
    options.save_figures(charts, save, kinds)


@click.command()
@terminal.project_argument
@click.argument("out", metavar="OUT.html|.pdf", type=click.Path(path_type=Path, dir_okay=False))
@options.shown_results
@_design_options
@options.window_days
@click.option("--author", metavar="SOURCE_ID", help="Report on one person, and not on the study.")
@click.option("--with-text", is_flag=True, help="Let that person's summary quote their posts.")
@click.option("--alerts", is_flag=True, help="Compare the alert policies, even with no truth.")
def report(
    path: Path, out: Path, author: str | None, with_text: bool, window_days: int, alerts: bool, **given: Any
) -> None:
    """Write a self-contained report: figures, their tables, and the methods."""
    from deprisk_desktop.analysis.policies import Policy
    from deprisk_desktop.study import reporting, self_states

    if with_text and author is None:
        raise click.UsageError("A study's report never quotes posts. --with-text is for one person's (--author).")
    with terminal.unlock(path) as project, terminal.watched_job() as job:
        results, scope = options.read_shown(project, given)
        if author is None:
            reporting.report_study(
                project, results, out, scope, _design(**given), job, window_days, None, Policy() if alerts else None
            )
        else:
            reporting.report_person(
                project, results, self_states.person_called(project, author), out, scope, with_text, job
            )
    click.echo(f"Wrote {out}.")
