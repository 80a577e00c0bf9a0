"""Commands that prepare people's coding and rating, which itself is done in the window."""

from pathlib import Path
from typing import Any

import click

from deprisk_desktop.cli import options, terminal


@click.group()
def review() -> None:
    """Draw samples for people to code, and follow their progress."""


@review.command()
@terminal.project_argument
@click.option("--coder", "coders", metavar="NAME", multiple=True, required=True, help="Give each coder in turn.")
@click.option("--size", metavar="N", type=int, default=200, show_default=True)
@click.option("--overlap", metavar="PERCENT", type=float, default=25, show_default=True, help="That all coders get.")
@click.option("--strata", metavar="COLUMN", help="As many of each band, community, dataset or other column.")
@click.option("--purpose", type=click.Choice(["random", "teach", "risk"]), default="random", show_default=True)
@click.option("--scheme", metavar="NAME_OR_FILE", help="By default the run's.")
@click.option("--seed", metavar="N", type=int, default=0)
@click.option("--name", metavar="SAMPLE")
@terminal.run_option
@options.filters
def draw(path: Path, scheme: str | None, run_name: str | None, overlap: float, **given: Any) -> None:
    """Draw a sample: at random, where a label would teach most, or of the highest risk."""
    from deprisk_desktop.domain.samples import SampleOrder
    from deprisk_desktop.study import browsing, choosing, runs, sampling, schemes

    scope = options.take_scope(given)
    order = SampleOrder(overlap=overlap / 100, **given)
    with terminal.unlock(path) as project:
        run = runs.find_run(project, run_name) if run_name or runs.list_runs(project) else None
        results = choosing.filtered(browsing.read_results(project, run), scope)
        codebook = schemes.find_scheme(scheme, project) if scheme else results.scheme
        sample = sampling.draw(project, results, codebook, order, scope)
        rows = [queue.row() for queue in sampling.queues(project) if queue.sample == sample]
    terminal.print_table(sampling.PROGRESS_HEADINGS, rows, text_columns=3)


@review.command()
@terminal.project_argument
@click.argument("sample")
@click.argument("coder")
@click.option("--scheme", metavar="NAME_OR_FILE", help="By default the sample's.")
def assign(path: Path, sample: str, coder: str, scheme: str | None) -> None:
    """Give all of a sample to one more coder."""
    from deprisk_desktop.study import sampling, schemes

    with terminal.unlock(path) as project:
        known = next((queue.run.scheme for queue in sampling.queues(project) if queue.sample.name == sample), None)
        codebook = known if known and not scheme else schemes.find_scheme(scheme or "risk", project)
        sampling.add_coder(project, sample, coder, codebook)
    terminal.show(f'{coder} is to code "{sample}", with the codebook {codebook.name}.')


@review.command()
@terminal.project_argument
@click.option("--notes", is_flag=True, help="List the coders' notes and flags too. A note may quote a post.")
def status(path: Path, notes: bool) -> None:
    """Show each coder's progress."""
    from deprisk_desktop.study import coding, sampling

    with terminal.unlock(path) as project:
        queues = sampling.queues(project)
        terminal.print_table(sampling.PROGRESS_HEADINGS, [queue.row() for queue in queues], text_columns=3)
        terminal.print_table(
            ("About", "Coder", "Flag", "Note"), coding.remarks(project) if notes else [], text_columns=4
        )
    if not queues:
        terminal.say("Nobody has a sample yet. Draw one with `deprisk review draw`.")


@click.command()
@terminal.project_argument
@click.option("--add", metavar="FILE", type=click.Path(path_type=Path), help="Import a table of author and summary.")
@options.saving
@terminal.json_option
def summaries(path: Path, add: Path | None, save: Path | None, kinds: tuple[str, ...], as_json: bool) -> None:
    """Compare ways of summarising, by blind ratings and diversity; or add summaries that people wrote."""
    from deprisk_desktop.study import judging

    with terminal.unlock(path) as project, terminal.watched_job() as job:
        if add:
            click.echo("\n".join(judging.import_written(project, add)))
            return
        charts = judging.charts(project, job)
    terminal.print_charts(charts, as_json)
    options.save_figures(charts, save, kinds)
