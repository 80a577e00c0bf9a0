"""The command line. Commands import what they use when they run, so that `--help` is instant."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from deprisk_desktop import __version__, process
from deprisk_desktop.cli import (
    agreement,
    alerts,
    clpsych,
    comparing,
    labelling,
    machine,
    models,
    packets,
    participants,
    posts,
    projects,
    ratings,
    review,
    safekeeping,
    summaries,
    window,
)
from deprisk_desktop.domain.errors import explain


class Program(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in self.commands and (Path(args[0]).is_file() or args[0].endswith(".deprisk")):
            args = ["open", *args]
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise
        except KeyboardInterrupt:
            click.echo("\nStopped. Finished work is saved; run the same command to go on.", err=True)
            ctx.exit(130)
        except Exception as error:
            raise click.ClickException(explain(error)) from error


@click.group(cls=Program, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="DepRisk Desktop")
@click.pass_context
def program(ctx: click.Context) -> None:
    """Label social-media posts for signs of depression, encrypted and offline.

    Alone, or with a project, it opens the window. DEPRISK_PASSPHRASE unlocks a project without a prompt, and
    DEPRISK_HOME moves the models and settings. Scores are research indicators, not diagnoses.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(window.open_)


for command in (
    window.open_, window.demo, projects.new, projects.info, projects.remember, projects.forget,
    posts.import_, posts.imports, posts.undo, participants.roster, participants.scores, participants.validate,
    comparing.compare, comparing.report, labelling.scheme, labelling.try_, labelling.label, labelling.teach,
    ratings.export, ratings.evaluate, ratings.explain, summaries.summarise, summaries.signatures, clpsych.clpsych,
    agreement.agree, agreement.study, agreement.disagreements, agreement.ensemble, review.review, review.summaries,
    packets.packet, alerts.alerts, safekeeping.erase, safekeeping.backup, safekeeping.passphrase,
    safekeeping.reveal, safekeeping.log, safekeeping.offline, models.models, machine.doctor,
):  # fmt: skip
    program.add_command(command)


def main() -> None:
    process.harden()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its threads stall a busy computer
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]  # a narrow console must not fail a finished job
    program(prog_name="deprisk")
