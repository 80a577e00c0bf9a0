"""The clpsych command."""

from pathlib import Path

import click

from deprisk_desktop.cli import terminal

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.group()
def clpsych() -> None:
    """Submit to the CLPsych 2026 shared task, score a submission, and cross-validate."""


@clpsych.command()
@terminal.project_argument
@click.argument("out", metavar="OUT.zip", type=_FILE)
@terminal.run_option
def export(path: Path, out: Path, run_name: str | None) -> None:
    """Write a submission. Posts that have no MIND ratings yet are labelled first."""
    from deprisk_desktop.study import clpsych as task

    with terminal.unlock(path) as project, terminal.watched_job() as job:
        lines = task.export(project, out, run_name, job)
    click.echo("\n".join(lines))


@clpsych.command()
@click.argument("gold", metavar="GOLD_FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True))
@click.option("--task1", metavar="FILE", type=_FILE, help="Predicted self-states.")
@click.option("--task2", metavar="FILE", type=_FILE, help="Predicted moments of change.")
@click.option("--task3", metavar="FILE", type=_FILE, help="Summaries; the gold sequences must be among the gold files.")
@terminal.json_option
def score(gold: tuple[Path, ...], task1: Path | None, task2: Path | None, task3: Path | None, as_json: bool) -> None:
    """Give the official scorer's figures for a submission's files."""
    from deprisk_desktop.study import clpsych as task

    scored = task.score(list(gold), task1, task2, task3)
    if as_json:
        terminal.print_json(scored.scores)
    else:
        click.echo(
            "\n".join(f"{key}: {'undefined' if value is None else value}" for key, value in scored.scores.items())
        )
    for note in scored.notes:
        terminal.say(note)


@clpsych.command("cross-validate")
@terminal.project_argument
@click.option("--gold", "gold_name", metavar="RUN", default="gold", show_default=True, help="The run taken as true.")
@click.option("--keep", metavar="RUN", help="Keep the learned moments of change, for all posts, as a run of this name.")
@terminal.json_option
def cross_validate(path: Path, gold_name: str, keep: str | None, as_json: bool) -> None:
    """Score the starter, a taught head and a learned model of change, by timeline and with the official measures."""
    from deprisk_desktop.study import cross_validating, self_states

    with terminal.unlock(path) as project:
        with terminal.watched_job() as job:
            validation = cross_validating.cross_validate(project, self_states.mind_run(project, gold_name), job)
        if as_json:
            terminal.print_json(validation.systems)
        else:
            terminal.print_table(*validation.table())
        terminal.say(" ".join(validation.notes))
        if keep and not validation.learned:
            raise click.ClickException("There are no learned changes to keep.")
        if keep and validation.learned:
            terminal.say(f'Kept the run "{cross_validating.keep(project, validation.learned, keep).name}".')
