"""Commands that export and score ratings."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from deprisk_desktop.cli import options, terminal


@click.command()
@terminal.project_argument
@click.argument("out", metavar="OUT.csv|.xlsx|.jsonl", type=click.Path(path_type=Path, dir_okay=False))
@click.option(
    "--per", type=click.Choice(["post", "person", "week", "assessment"]), default="post", help="What a row is."
)
@click.option("--with-text", is_flag=True, help="Include the posts' text, unencrypted.")
@terminal.source_ids_option
@options.shown_results
@options.person_rule
@options.window_days
def export(
    path: Path, out: Path, per: str, with_text: bool, source_ids: bool, person_score: str, min_posts: int,
    window_days: int, **given: Any,
) -> None:  # fmt: skip
    """Write a run's ratings, with a data dictionary."""
    from deprisk_desktop.domain.participants import PersonRule
    from deprisk_desktop.study import exporting

    contents = exporting.Contents(per, with_text, source_ids, PersonRule(person_score, min_posts), window_days)
    with terminal.unlock(path) as project, terminal.watched_job() as job:
        rows = exporting.export(project, options.read_shown(project, given)[0], out, contents, job)
    click.echo(exporting.written(rows, out, contents))


@click.command()
@terminal.project_argument
@terminal.run_option
@click.option("--gold", "gold_name", metavar="RUN", default="gold", show_default=True, help="The run taken as true.")
@terminal.json_option
def evaluate(path: Path, run_name: str | None, gold_name: str, as_json: bool) -> None:
    """Score a run against gold labels."""
    from deprisk_desktop.reports.scores import HEADINGS
    from deprisk_desktop.study import evaluating, runs

    with terminal.unlock(path) as project:
        gold = runs.find_run(project, gold_name)
        run = runs.find_run(project, run_name, comparable_with=gold)
        if run_name is None and run == gold:
            raise click.ClickException("There is no model's run to score yet. Label the posts first (`deprisk label`).")
        terminal.say(f"Run: {run.title}")
        comparison = evaluating.evaluate(project, run, gold)
    if as_json:
        about = {name: getattr(comparison, name) for name in ("left_out", "examples", "taught", "scored_on_taught")}
        terminal.print_json(asdict(comparison.table.scores) | about | {"unfit": run.unfit or gold.unfit})
        if comparison.scored_on_taught:
            terminal.say(comparison.note())
    else:
        terminal.print_table(HEADINGS, comparison.table.rows())
        click.echo(comparison.note())


@click.command()
@terminal.project_argument
@click.argument("post", metavar="POST")
@terminal.run_option
def explain(path: Path, post: str, run_name: str | None) -> None:
    """Print a post's answers, and the sentences behind them. POST is its id in an export, such as post-17."""
    from deprisk_desktop.study import browsing, evidence, runs

    with terminal.unlock(path) as project:
        run = runs.find_run(project, run_name)
        terminal.say(f"Run: {run.title}")
        with terminal.watched_job() as job:
            shown = evidence.with_evidence(project, run, browsing.find_post(project, post), job)
    click.echo(shown.rating.say(run.scheme))
    rows = [(name, shown.text[start:end]) for name, spans in shown.rating.evidence.items() for start, end in spans]
    if rows:
        terminal.print_table(("Question", "Evidence"), rows, text_columns=2)
