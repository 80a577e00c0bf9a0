"""Commands that export and score ratings."""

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
@click.option("--unmasked", is_flag=True, help="Leave handles, addresses, phone numbers and links in that text.")
@terminal.source_ids_option
@options.shown_results
@options.person_rule
@options.window_days
def export(
    path: Path, out: Path, per: str, with_text: bool, source_ids: bool, person_score: str, min_posts: int,
    window_days: int, unmasked: bool, **given: Any,
) -> None:  # fmt: skip
    """Write a run's ratings, with a data dictionary."""
    from deprisk_desktop.domain.masking import SEARCHABLE, UNMASKED
    from deprisk_desktop.domain.participants import PersonRule
    from deprisk_desktop.study import exporting

    contents = exporting.Contents(
        per, with_text, source_ids, PersonRule(person_score, min_posts), window_days, unmasked
    )
    with terminal.unlock(path) as project, terminal.watched_job() as job:
        rows = exporting.export(project, options.read_shown(project, given)[0], out, contents, job)
    if with_text:
        terminal.say(UNMASKED if unmasked else SEARCHABLE)
    click.echo(exporting.written(rows, out, contents))


@click.command()
@terminal.project_argument
@click.option(
    "--run", "names", metavar="RUN", multiple=True, help="The runs to score; by default the latest by a model."
)
@click.option("--gold", "gold_name", metavar="RUN", default="gold", show_default=True, help="The run taken as true.")
@options.question
@options.filters
@options.saving
@terminal.json_option
def evaluate(
    path: Path, names: tuple[str, ...], gold_name: str, question: str | None, save: Path | None, kinds: tuple[str, ...],
    as_json: bool, **given: Any,
) -> None:  # fmt: skip
    """Score runs against gold labels. --save adds the confusion and calibration plots."""
    from deprisk_desktop.reports.evaluation_charts import evaluation_charts
    from deprisk_desktop.reports.scores import HEADINGS
    from deprisk_desktop.study import browsing, evaluating, runs

    with terminal.unlock(path) as project:
        gold, scope = runs.find_run(project, gold_name), options.take_scope(given)
        scored = [runs.find_run(project, name, comparable_with=gold) for name in names or [None]]
        if not names and scored == [gold]:
            raise click.ClickException("There is no model's run to score yet. Label the posts first (`deprisk label`).")
        terminal.say(f"Run: {', '.join(run.title for run in scored)}")
        found = [evaluating.evaluate(project, run, gold, scope) for run in scored]
    charts = evaluation_charts(found, browsing.measure_of(gold.scheme, question))
    if as_json:
        records = {each.run.name: evaluating.as_record(each) for each in found}
        terminal.print_json({"runs": records} if len(found) > 1 else records[scored[0].name])
        for each in (each for each in found if each.scored_on_taught):
            terminal.say(each.note())
    else:
        for each in found:
            terminal.print_table((each.run.title if len(found) > 1 else HEADINGS[0], *HEADINGS[1:]), each.table.rows())
            click.echo(f"{each.note()}\n")
        terminal.print_charts({name: charts[name] for name in ("models", "confusion") if name in charts}, False)
    options.save_figures(charts, save, kinds)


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
