"""The models command."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from deprisk_desktop.cli import terminal
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.wording import size


@click.group(invoke_without_command=True)
@click.pass_context
def models(ctx: click.Context) -> None:
    """List, download, add, bundle and remove models."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_)


@models.command("list")
@terminal.json_option
def list_(as_json: bool = False) -> None:
    """Show the catalogue and what is installed. Nothing is downloaded."""
    from deprisk_desktop.study import shelf

    listed = shelf.shelf()
    if as_json:
        terminal.print_json([asdict(model) for model in listed.models])
        return
    terminal.print_table(shelf.HEADINGS, (model.row() for model in listed.models), text_columns=len(shelf.HEADINGS))
    click.echo(f"\n{listed.advice()}")
    for model in (model for model in listed.models if model.found_at):
        click.echo(f'To use {model.name} with no copy: deprisk models add "{model.found_at}" --name {model.name}')


@models.command()
@click.argument("name", metavar="NAME_OR_REPOSITORY")
@click.argument("file", required=False)
@click.option("--yes", is_flag=True, help="Download it even if it will not fit in this computer's memory.")
def download(name: str, file: str | None, yes: bool) -> None:
    """Fetch a model from the catalogue, or any GGUF FILE from a repository on huggingface.co.

    Stop it at any time; the same command goes on.
    """
    from deprisk_desktop.study import library

    if library.is_starter(name):
        with terminal.watched_job() as job:
            library.download_starter(job)
        click.echo("starter is ready.")
        return
    if file is None and name.count("/") > 1:
        owner, repository, file = name.split("/", 2)
        name = f"{owner}/{repository}"
    entry = library.entry_on_hub(name, file) if file else library.entry_for(name)
    terminal.say(f"{entry.title}: {size(entry.download_bytes)}; licence: {entry.licence}.")
    if warning := library.misfit(entry):
        terminal.say(warning)
        if not (yes or (sys.stdin and sys.stdin.isatty() and click.confirm("Download it anyway?", err=True))):
            raise DepRiskError("Nothing was downloaded. Choose a smaller model, or give --yes to fetch it anyway.")
    with terminal.watched_job() as job:
        library.download(entry, job)
    click.echo(f"{entry.name} is ready. Use it with `deprisk label --model {entry.name}`.")


@models.command()
@click.argument("path", metavar="FILE_OR_FOLDER", type=click.Path(path_type=Path))
@click.option("--name", metavar="NAME", help="What to call a single file's model.")
@click.option("--copy", is_flag=True, help="Copy a GGUF into the library, as from a stick that will be unplugged.")
def add(path: Path, name: str | None, copy: bool) -> None:
    """Install a bundle or a head, or use a GGUF where it lies, or all those under a folder."""
    from deprisk_desktop.study import bundling

    with terminal.watched_job() as job:
        report = bundling.add(path, job, name, copy)
    click.echo("\n".join(report.lines()))


@models.command()
@click.argument("out", metavar="OUT", type=click.Path(path_type=Path, dir_okay=False))
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def bundle(out: Path, names: tuple[str, ...]) -> None:
    """Pack installed models and heads into one file, for a computer with no network."""
    from deprisk_desktop.study import bundling

    with terminal.watched_job() as job:
        packed = bundling.bundle(out, names, job)
    click.echo(f"Packed {', '.join(packed)} into {out} ({size(out.stat().st_size)}). Install it with `models add`.")


@models.command()
@click.argument("name")
def check(name: str) -> None:
    """Verify a language model's file, time it, and try it on the built-in probes."""
    from deprisk_desktop.study import shelf

    with terminal.watched_job() as job:
        findings = shelf.check(name, job)
    click.echo(findings)


@models.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a model, a head or an unfinished download. A file that was added where it lay stays there."""
    from deprisk_desktop.study import library

    click.echo(library.remove(name))
