"""Commands that set raters side by side."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deprisk_desktop.cli import labelling, options, terminal

if TYPE_CHECKING:
    from deprisk_desktop.analysis.raters import Raters
    from deprisk_desktop.study.projects import Project

_runs = click.argument("names", metavar="RUN...", nargs=-1, required=True)
_tables = options.combined(
    options.question,
    options.by,
    options.filters,
    click.option(
        "--weights", type=click.Choice(["quadratic", "linear"]), default="quadratic", help="Of Cohen's kappa."
    ),
    options.saving,
    terminal.json_option,
)


def _raters(project: Project, names: Sequence[str], given: dict[str, Any]) -> Raters:
    from deprisk_desktop.study import agreeing, runs

    chosen = [runs.find_run(project, name) for name in names]
    return agreeing.raters(project, chosen, given.pop("question"), options.take_scope(given))


def _show(
    raters: Raters, by: str | None, weights: str, save: Path | None, kinds: tuple[str, ...], as_json: bool
) -> None:
    from deprisk_desktop.analysis.raters import COMBINED
    from deprisk_desktop.reports.agreement_charts import STATISTICS, AgreementTables

    tables = AgreementTables(raters, by, weights)
    charts, whole = {name: tables.chart(name) for name in tables.possible()}, tables.found[COMBINED]
    if as_json:
        figures = {name: getattr(whole, name).record() for name in STATISTICS}
        about = {"n": whole.posts, "raters": raters.names, "categories": raters.categories, "method": tables.method()}
        terminal.print_json(figures | about | {"tables": terminal.chart_records(charts)})
    else:
        terminal.print_charts(charts, False)
    options.save_figures(charts, save, kinds)


@click.command()
@terminal.project_argument
@_runs
@_tables
def agree(path: Path, names: tuple[str, ...], **given: Any) -> None:
    """Measure the agreement of models, coders and imported labels or, given one run, of its trials."""
    with terminal.unlock(path) as project:
        raters = _raters(project, names, given)
    _show(raters, **given)


@click.command("agreement-study")
@terminal.project_argument
@click.option("--model", "models", metavar="NAME", multiple=True, required=True, help="Give each model in turn.")
@click.option("--scheme", metavar="NAME_OR_FILE", default="risk", show_default=True)
@click.option("--per-condition", metavar="N", type=click.IntRange(1), default=100, show_default=True)
@click.option("--trials", metavar="N", type=int, default=3, show_default=True, help="Of each language model.")
@click.option("--seed", metavar="N", type=click.IntRange(0), default=42, show_default=True)
@click.option("--allow-unfit", is_flag=True, help="Use a model that fails the probes, and mark its run.")
@_tables
def study(path: Path, **given: Any) -> None:
    """Remove duplicates and fragments, draw posts by condition, run each model, and measure their agreement."""
    from deprisk_desktop.study import agreement_study

    own = {name: given.pop(name) for name in ("models", "scheme", "per_condition", "trials", "seed", "allow_unfit")}
    order, scope = agreement_study.StudyOrder(by=given["by"], **own), options.take_scope(dict(given))
    with terminal.unlock(path) as project:
        with terminal.watched_job() as job:
            sample, runs = agreement_study.carry_out(project, order, scope, job, labelling.announce)
        terminal.say(agreement_study.describe(sample))
        raters = _raters(project, [run.name for run in runs], given)
    _show(raters, **given)


@click.command()
@terminal.project_argument
@_runs
@options.question
@options.filters
@click.option("--with-text", is_flag=True, help="Show how each post starts, even if the output is not a terminal.")
def disagreements(path: Path, names: tuple[str, ...], with_text: bool, **given: Any) -> None:
    """List the posts on which raters differ, the widest gap first. The window's Compare view settles them."""
    from deprisk_desktop.study import agreeing

    with terminal.unlock(path) as project:
        raters = _raters(project, names, given)
        headings, *rows = agreeing.side_by_side(project, raters, raters.disputed, with_text or sys.stdout.isatty())
    terminal.print_table(headings, rows, text_columns=len(headings))
    terminal.say(f"They differ on {len(rows):,} of {len(raters.results):,} posts.")


@click.command()
@terminal.project_argument
@_runs
@click.option("--rule", type=click.Choice(["vote", "mean", "cautious"]), default="vote", show_default=True)
@click.option("--name", metavar="RUN", help="A name for the run.")
def ensemble(path: Path, names: tuple[str, ...], rule: str, name: str | None) -> None:
    """Make one run of several."""
    from deprisk_desktop.study import agreeing, runs

    with terminal.unlock(path) as project:
        run = agreeing.ensemble(project, [runs.find_run(project, each) for each in names], rule, name)
    terminal.show(f'The run "{run.name}" is their ensemble, and follows them as they grow.')
