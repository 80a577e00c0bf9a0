"""The doctor command."""

from dataclasses import asdict

import click

from deprisk_desktop.cli import terminal


@click.command()
@terminal.json_option
def doctor(as_json: bool) -> None:
    """Check that this computer is ready. Nothing is downloaded."""
    from deprisk_desktop.study.doctor import examine

    findings = examine()
    if as_json:
        terminal.print_json([asdict(finding) for finding in findings])
    else:
        rows = ((f.subject, "ok" if f.ok else "FAILED", f.detail) for f in findings)
        terminal.print_table(("Check", "Result", "Detail"), rows, text_columns=3)
    if not all(finding.ok for finding in findings):
        raise click.exceptions.Exit(1)
