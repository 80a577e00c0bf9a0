"""Commands that look after people's data."""

from pathlib import Path

import click

from deprisk_desktop.cli import terminal


@click.command()
@terminal.project_argument
@click.option("--author", metavar="SOURCE_ID", required=True, help="Or their study id or pseudonym.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def erase(path: Path, author: str, yes: bool) -> None:
    """Remove a withdrawn participant completely, and list what is out of reach."""
    from deprisk_desktop.study import safekeeping

    with terminal.unlock(path) as project:
        terminal.confirm(safekeeping.erasure_question(project, author), yes)
        with terminal.watched_job() as job:
            lines = safekeeping.erase(project, author, job)
    for line in lines:
        terminal.show(line)


@click.command()
@terminal.project_argument
@click.argument("out", type=click.Path(path_type=Path))
def backup(path: Path, out: Path) -> None:
    """Make an encrypted copy that the same passphrase opens. A job may be running."""
    from deprisk_desktop.study import safekeeping

    with terminal.unlock(path) as project, terminal.watched_job() as job:
        terminal.show(safekeeping.back_up(project, out, job))


@click.command()
@terminal.project_argument
def passphrase(path: Path) -> None:
    """Change the passphrase. DEPRISK_NEW_PASSPHRASE gives the new one without a prompt."""
    from deprisk_desktop.study import safekeeping

    with terminal.unlock(path) as project:
        chosen = terminal.new_passphrase("DEPRISK_NEW_PASSPHRASE", "Choose the new passphrase.")
        for line in safekeeping.change_passphrase(project, chosen):
            terminal.show(line)
        terminal.show_recovery_key(project)


@click.command()
@terminal.project_argument
@click.argument("pseudonym")
def reveal(path: Path, pseudonym: str) -> None:
    """Show the source's name behind a pseudonym. The log records it."""
    from deprisk_desktop.study import safekeeping, self_states

    with terminal.unlock(path) as project:
        terminal.show(safekeeping.source_name(project, self_states.person_called(project, pseudonym)))


@click.command()
@terminal.project_argument
@terminal.json_option
def log(path: Path, as_json: bool) -> None:
    """Show who imported, labelled, exported, revealed and erased, and when."""
    from deprisk_desktop.study import audit

    with terminal.unlock(path) as project:
        entries = audit.entries(project)
    if as_json:
        terminal.print_json([entry._asdict() for entry in entries])
    else:
        terminal.print_table(audit.HEADINGS, entries, text_columns=len(audit.HEADINGS))


@click.command()
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
def offline(state: str | None) -> None:
    """Show or set offline mode, in which not even a model is downloaded."""
    from deprisk_desktop.study import settings

    if state:
        settings.offline.switch(state == "on")
    click.echo(f"Offline mode is {'fixed ' * settings.offline.fixed()}{'on' if settings.offline.is_on() else 'off'}.")
