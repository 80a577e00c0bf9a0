"""Commands that make, export and score ratings."""

from dataclasses import asdict
from pathlib import Path

import click

from deprisk_desktop.cli import terminal
from deprisk_desktop.domain.wording import counted, duration


@click.command()
@terminal.project_argument
@click.option("--scheme", metavar="NAME", default="emotions", show_default=True, help="The codebook.")
@click.option("--model", metavar="NAME", default="starter", show_default=True, help="The model.")
@click.option("--name", metavar="RUN", help="A name for the run.")
def label(path: Path, scheme: str, model: str, name: str | None) -> None:
    """Label the posts, going on where an earlier run stopped.

    The first use downloads the starter model (134 MB).
    """
    from deprisk_desktop.cli import summary
    from deprisk_desktop.study import browsing, labelling

    with terminal.unlock(path) as project:
        with terminal.watched_job() as job:
            report = labelling.label(project, scheme, model, name, job)
        earlier = f"; {report.earlier:,} were done before" if report.earlier else ""
        click.echo(
            f'Run "{report.run.name}": read {counted(report.labelled, "post")} in {duration(report.seconds)}{earlier}.'
        )
        summary.print_bands(browsing.read_results(project, report.run))


@click.command()
@terminal.project_argument
@click.argument("out", metavar="OUT.csv", type=click.Path(path_type=Path, dir_okay=False))
@terminal.run_option
@click.option("--with-text", is_flag=True, help="Include the posts' text, unencrypted.")
@click.option("--source-ids", is_flag=True, help="Give the source's ids, names and exact times.")
def export(path: Path, out: Path, run_name: str | None, with_text: bool, source_ids: bool) -> None:
    """Write a run's ratings as CSV, a row a post."""
    from deprisk_desktop.study import exporting, runs

    with terminal.unlock(path) as project:
        run = runs.find_run(project, run_name)
        terminal.say(f"Run: {run.name}")
        with terminal.watched_job() as job:
            posts = exporting.export_ratings(project, run, out, with_text=with_text, source_ids=source_ids, job=job)
    click.echo(f"Wrote {counted(posts, 'post')} to {out}.")


@click.command()
@terminal.project_argument
@terminal.run_option
@click.option("--gold", "gold_name", metavar="RUN", default="gold", show_default=True, help="The run taken as true.")
@terminal.json_option
def evaluate(path: Path, run_name: str | None, gold_name: str, as_json: bool) -> None:
    """Score a run against gold labels."""
    from deprisk_desktop.study import evaluating, runs

    with terminal.unlock(path) as project:
        run = runs.find_run(project, run_name)
        if run_name is None and run.name == gold_name:
            raise click.ClickException("There is no model's run to score yet. Label the posts first (`deprisk label`).")
        terminal.say(f"Run: {run.name}")
        comparison = evaluating.evaluate(project, run, runs.find_run(project, gold_name))
    if as_json:
        terminal.print_json(asdict(comparison.scores) | {"left_out": comparison.left_out})
    else:
        terminal.print_table(evaluating.HEADINGS, comparison.rows())
        click.echo(comparison.note())
