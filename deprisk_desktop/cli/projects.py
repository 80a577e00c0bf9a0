"""Commands about the project file itself."""

from pathlib import Path

import click

from deprisk_desktop.cli import terminal
from deprisk_desktop.domain.errors import DepRiskError


@click.command()
@terminal.project_argument
@click.option("--remember", is_flag=True, help="Keep the key in the system's keyring.")
def new(path: Path, remember: bool) -> None:
    """Make an encrypted project."""
    from deprisk_desktop.study import projects, safekeeping

    projects.check_place(path)
    passphrase = terminal.new_passphrase(terminal.PASSPHRASE_VARIABLE, "Choose a passphrase, and keep it safe.")
    with projects.create_project(path, passphrase) as project:
        click.echo(f"Made {path}. Add posts with `deprisk import`.")
        terminal.show_recovery_key(project)
        if warning := safekeeping.cloud_warning(path):
            terminal.say(warning)
        if remember:
            try:
                projects.remember_key(project)
            except DepRiskError as error:
                terminal.say(str(error))


@click.command()
@terminal.project_argument
@terminal.run_option
@click.option("--question", metavar="NAME", help="Compare communities and people by this question's answer.")
@terminal.json_option
def info(path: Path, run_name: str | None, question: str | None, as_json: bool) -> None:
    """Show a project's runs, bands and rates."""
    from deprisk_desktop.cli import summary
    from deprisk_desktop.study import browsing, runs

    with terminal.unlock(path) as project:
        all_runs = runs.list_runs(project)
        run = runs.find_run(project, run_name) if all_runs or run_name else None
        results = browsing.measured_by(browsing.read_results(project, run), question)
    if as_json:
        terminal.print_json(summary.as_json(results) | {"runs": {run.name: run.recipe for run in all_runs}})
    else:
        click.echo(f"Runs: {', '.join(run.title for run in all_runs) or 'none yet'}")
        if run and len(all_runs) > 1:
            terminal.say(f"Run: {run.title}")
        summary.print_study(results)


@click.command()
@terminal.project_argument
def remember(path: Path) -> None:
    """Keep a project's key in the system's keyring."""
    from deprisk_desktop.study import projects

    with terminal.unlock(path) as project:
        projects.remember_key(project)
    click.echo(f"{path.name} now opens without its passphrase for this user on this computer.")


@click.command()
@terminal.project_argument
def forget(path: Path) -> None:
    """Remove a project's key from the system's keyring."""
    from deprisk_desktop.study import projects

    click.echo("The key is forgotten." if projects.forget_key(path) else "No unlocked keyring here holds that key.")
