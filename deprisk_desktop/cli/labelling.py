"""Commands that make ratings, and the schemes and heads behind them."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deprisk_desktop.cli import options, terminal
from deprisk_desktop.domain.wording import counted, duration, shortened

if TYPE_CHECKING:
    from deprisk_desktop.domain.orders import Order
    from deprisk_desktop.study.planning import Plan
    from deprisk_desktop.study.projects import Project

order_options = options.combined(
    click.option(
        "--scheme",
        "schemes",
        metavar="NAME_OR_FILE",
        multiple=True,
        help="emotions (the default), risk, depression, mind, or your own.",
    ),
    click.option("--model", metavar="NAME_OR_GGUF", default="starter", help="starter, a language model or a head."),
    options.filters,
    click.option("--sample", metavar="N", type=click.IntRange(1), help="Only a random sample of this many."),
    click.option("--drawn", metavar="SAMPLE", help="Only the posts of a sample that was drawn before."),
    click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="For sample, examples and trials."),
    click.option("--method", type=click.Choice(["logits", "generate"]), help="How a language model answers."),
    click.option("--trials", metavar="N", type=int, default=1, help="Generate this many times a post."),
    click.option("--temperature", metavar="T", type=float, help="For generate: 0, or 0.8 with several trials."),
    click.option("--definitions/--no-definitions", default=True, help="Whether the prompt defines the questions."),
    click.option("--prompt", metavar="FILE", type=click.Path(path_type=Path), help="Your own instructions."),
    click.option("--examples", "examples_from", metavar="RUN", help="Show the model posts that this run has rated."),
    click.option("--example-count", metavar="N", type=int, default=6, show_default=True, help="How many of them."),
)


def order_of(
    method: str | None,
    trials: int,
    temperature: float | None,
    definitions: bool,
    prompt: Path | None,
    examples_from: str | None,
    example_count: int,
    schemes: tuple[str, ...],
    **rest: Any,
) -> Order:
    from deprisk_desktop.domain.orders import Order, Prompting
    from deprisk_desktop.importers.source import read_small_text

    instructions = read_small_text(prompt) if prompt else None
    prompting = Prompting(method, trials, temperature, definitions, instructions, examples_from, example_count)
    scope = options.take_scope(rest)
    if len(schemes) > 1:
        raise click.UsageError("Give one --scheme.")
    return Order(next(iter(schemes), None), scope=scope, prompting=prompting, **rest)


def announce(plan: Plan) -> None:
    if outlook := plan.outlook():
        terminal.say(outlook)


@click.command()
@terminal.project_argument
@order_options
@click.option("--name", metavar="RUN", help="A name for the run.")
@click.option("--allow-unfit", is_flag=True, help="Use a model that fails the probes, and mark the run.")
def label(path: Path, **given: Any) -> None:
    """Label the posts, going on where an earlier run stopped.

    The first use of the starter model downloads it (134 MB). Give --scheme again for several at once.
    """
    from deprisk_desktop.study.schemes import find_scheme

    # The emotions need each sentence, and come first: other schemes are then answered from the stored vectors.
    schemes = sorted(dict.fromkeys(given.pop("schemes")), key=lambda name: name != "emotions")
    if len(schemes) > 1 and given["name"]:
        raise click.UsageError("Each scheme makes a run of its own, so --name is for one scheme at a time.")
    orders = [order_of(schemes=tuple(schemes[n : n + 1]), **given) for n in range(len(schemes) or 1)]
    with terminal.unlock(path) as project:
        for name in schemes:  # a slip in the last must not wait for the first to finish
            find_scheme(name, project)
        for order in orders:
            _label(project, order)


def _label(project: Project, order: Order) -> None:
    from deprisk_desktop.cli import summary
    from deprisk_desktop.study import browsing, labelling

    with terminal.watched_job() as job:
        report = labelling.label(project, order, job, announce)
    earlier = f"; {report.earlier:,} were done before" if report.earlier else ""
    click.echo(
        f'Run "{report.run.name}": read {counted(report.labelled, "post")} in {duration(report.seconds)}{earlier}.'
    )
    summary.print_bands(results := browsing.read_results(project, report.run))
    if not report.run.scheme.weighted:
        summary.print_labels(results)


@click.command("try")
@terminal.project_argument
@order_options
@click.option("--with-text", is_flag=True, help="Show how each post starts, even if the output is not a terminal.")
def try_(path: Path, with_text: bool, **given: Any) -> None:
    """Try a scheme, model or prompt on ten posts. Nothing is stored."""
    from deprisk_desktop.domain.posts import post_name
    from deprisk_desktop.domain.ratings import UNFIT_WARNING
    from deprisk_desktop.study import labelling

    order, shown = order_of(**given), slice(None if with_text or sys.stdout.isatty() else -1)
    with terminal.unlock(path) as project, terminal.watched_job() as job:
        plan, tried = labelling.try_out(project, order, job)
    rows = ((post_name(post), rating.say(plan.run.scheme), shortened(text, 90))[shown] for post, text, rating in tried)
    terminal.print_table(("Post", "Answers", "Text")[shown], rows, text_columns=3)
    click.echo("\n".join(filter(None, (UNFIT_WARNING * plan.run.unfit, plan.outlook()))))


@click.command()
@click.argument("name", metavar="[NAME_OR_FILE]", required=False)
@click.option("--project", "path", metavar="P", type=click.Path(path_type=Path), help="Look among its schemes too.")
@click.option("--instructions", is_flag=True, help="Print the default instructions, to edit for --prompt.")
@click.option("--show-prompt", is_flag=True, help="Print what a language model is told about the scheme.")
def scheme(name: str | None, path: Path | None, instructions: bool, show_prompt: bool) -> None:
    """Check a scheme and print it as TOML, or list the schemes."""
    from contextlib import nullcontext

    from deprisk_desktop.study import prompting, schemes

    with terminal.unlock(path) if path else nullcontext() as project:
        if instructions:
            click.echo(prompting.default_instructions())
        elif name is None:
            rows = ((s.name, s.title, len(s.questions)) for s in schemes.known_schemes(project).values())
            terminal.print_table(("Scheme", "Title", "Questions"), rows, text_columns=2)
        else:
            found = schemes.find_scheme(name, project)
            click.echo((prompting.wording(found, "", True) if show_prompt else schemes.as_toml(found)).rstrip())


@click.command()
@terminal.project_argument
@click.option("--from", "teacher_name", metavar="RUN", required=True, help="The run to learn from.")
@click.option("--name", metavar="HEAD", required=True, help="What to call the head.")
@click.option("--match-rates", is_flag=True, help="Say yes as often as the run does, at a little cost in F1.")
@click.option("--replace", is_flag=True, help="Replace a head of that name.")
@terminal.json_option
def teach(path: Path, teacher_name: str, name: str, match_rates: bool, replace: bool, as_json: bool) -> None:
    """Teach the starter's encoder a head from any run. Then: label --model HEAD, in any project."""
    from deprisk_desktop.reports.scores import HEADINGS
    from deprisk_desktop.study import runs, teaching

    teaching.check_name(name, replace)
    with terminal.unlock(path) as project:
        with terminal.watched_job() as job:
            lesson = teaching.teach(project, runs.find_run(project, teacher_name), job, match_rates)
        teaching.keep(project, lesson, name, replace)
    if as_json:
        terminal.print_json(asdict(lesson.table.scores) | {"head": name, "unfit": lesson.head.unfit})
    else:
        terminal.print_table(HEADINGS, lesson.table.rows())
        click.echo(lesson.note())
    terminal.say(f'Saved the head "{name}". Use it in any project with `deprisk label --model`.')
