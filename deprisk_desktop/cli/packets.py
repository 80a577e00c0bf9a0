"""Commands that take work to other computers, and bring it back."""

import os
from pathlib import Path
from typing import Any

import click

from deprisk_desktop.cli import labelling, terminal
from deprisk_desktop.domain.wording import counted

VARIABLE = "DEPRISK_PACKET_PASSPHRASE"
ADVICE = "Choose a passphrase for the packet, and send it by another way."
_PATH = click.Path(path_type=Path)


def _passphrase() -> str:
    return os.environ.get(VARIABLE) or terminal.ask_passphrase("The packet's passphrase", VARIABLE)


@click.group()
def packet() -> None:
    """Take posts to a colleague or to other workstations, encrypted, and merge what comes back.

    DEPRISK_PACKET_PASSPHRASE gives a packet's passphrase without a prompt.
    """


@packet.command()
@terminal.project_argument
@click.argument("out", metavar="OUT.deprisk", type=_PATH)
@click.option("--coder", metavar="NAME", required=True)
@click.option("--sample", metavar="NAME", help="By default their latest.")
def make(path: Path, out: Path, coder: str, sample: str | None) -> None:
    """Pack a coder's sample. They open it as a project, and code it in Review."""
    from deprisk_desktop.study import packets, sampling

    with terminal.unlock(path) as project:
        queue, passphrase = sampling.find_queue(project, coder, sample), terminal.new_passphrase(VARIABLE, ADVICE)
        with terminal.watched_job() as job:
            posts = packets.pack_queue(project, queue, out, passphrase, job)
    click.echo(f"Packed {counted(posts, 'post')} into {out}.")


@packet.command()
@terminal.project_argument
@click.argument("folder", type=_PATH)
@click.option("--parts", metavar="N", type=click.IntRange(1, 1000), required=True)
@labelling.order_options
@click.option("--name", metavar="RUN", help="A name for the run.")
@click.option("--allow-unfit", is_flag=True, help="Use a model that fails the probes, and mark the run.")
def split(path: Path, folder: Path, parts: int, **given: Any) -> None:
    """Split a labelling job into part-1.deprisk, part-2.deprisk and so on."""
    from deprisk_desktop.study import packets

    with terminal.unlock(path) as project:
        order, passphrase = labelling.order_of(**given), terminal.new_passphrase(VARIABLE, ADVICE)
        with terminal.watched_job() as job:
            paths = packets.split(project, order, folder, parts, passphrase, job)
    click.echo(f"Wrote {counted(len(paths), 'packet')} to {folder}. Run `deprisk packet work` on each.")


@packet.command()
@click.argument("path", metavar="PACKET", type=_PATH)
def work(path: Path) -> None:
    """Label a packet's posts, going on where it stopped."""
    from deprisk_desktop.study import packets, projects

    with projects.open_project(path, _passphrase()) as opened, terminal.watched_job() as job:
        posts = packets.work(opened, job)
    click.echo(f"Read {counted(posts, 'post')}. Bring it back with `deprisk packet merge`.")


@packet.command()
@terminal.project_argument
@click.argument("files", metavar="PACKET...", nargs=-1, required=True, type=_PATH)
def merge(path: Path, files: tuple[Path, ...]) -> None:
    """Bring packets' codes and ratings in. Merging twice adds nothing."""
    from deprisk_desktop.study import packets

    with terminal.unlock(path) as project:
        passphrase = _passphrase()
        with terminal.watched_job() as job:
            for line in (line for file in files for line in packets.merge(project, file, passphrase, job)):
                terminal.show(line)
