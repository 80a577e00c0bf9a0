"""Options that several commands have."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deprisk_desktop.cli import terminal

if TYPE_CHECKING:
    from deprisk_desktop.domain.orders import Scope
    from deprisk_desktop.domain.results import Results
    from deprisk_desktop.reports.figures import Chart
    from deprisk_desktop.study.projects import Project

type Decorator = Callable[[Any], Any]


def combined(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


days = combined(
    click.option(
        "--from", "first_day", metavar="DAY", type=terminal.DAY, help="Only posts from this day on (2024-03-31)."
    ),
    click.option("--to", "last_day", metavar="DAY", type=terminal.DAY, help="Only posts up to and including this day."),
)
filters = combined(
    click.option("--dataset", metavar="NAME", help="Only this dataset."),
    click.option("--community", metavar="NAME", help="Only this community."),
    click.option("--where", metavar="COLUMN=VALUE", help="Only posts with this value in another column."),
    days,
)
person_rule = combined(
    click.option(
        "--person-score", type=click.Choice(["mean", "median", "peak"]), default="mean", help="Of a person's posts."
    ),
    click.option(
        "--min-posts", metavar="N", type=click.IntRange(1), default=1, help="The fewest that give a person a score."
    ),
)
window_days = click.option(
    "--window-days",
    metavar="N",
    type=click.IntRange(1, 3650),
    default=14,
    show_default=True,
    help="Before an assessment.",
)
question = click.option("--question", metavar="NAME", help="Take this question's answer as the score.")
by = click.option("--by", metavar="COLUMN", help="community, dataset, or another column of the posts or the roster.")
saving = combined(
    click.option(
        "--save", metavar="FOLDER", type=click.Path(path_type=Path, file_okay=False), help="Save the figures there."
    ),
    click.option(
        "--format", "kinds", type=click.Choice(["svg", "pdf", "png", "csv"]), multiple=True, help="By default, all."
    ),
)
shown_results = combined(terminal.run_option, question, filters)
date_order = click.option(
    "--date-order", type=click.Choice(["day-first", "month-first", "year-first"]), help="For dates like 03/04/2024."
)


def save_figures(charts: Mapping[str, Chart], folder: Path | None, kinds: tuple[str, ...]) -> None:
    from deprisk_desktop.reports import figures

    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        for name, kind in ((name, kind) for name in charts for kind in kinds or figures.FORMATS):
            figures.save(charts[name], folder / f"{name}.{kind}")
        terminal.note_export("figures", folder)
        terminal.say(f"Saved the figures in {folder}.")


def take_scope(given: dict[str, Any]) -> Scope:
    """Takes its options out of those given."""
    from deprisk_desktop.domain.orders import Scope

    first, last = (day.date().isoformat() if (day := given.pop(name)) else None for name in ("first_day", "last_day"))
    named = {name: given.pop(name, None) for name in ("dataset", "community", "where", "sample", "drawn")}
    return Scope(first_day=first, last_day=last, **named)


def read_shown(project: Project, given: dict[str, Any]) -> tuple[Results, Scope]:
    """Takes the options of `shown_results` out of those given."""
    from deprisk_desktop.study import browsing, choosing, runs

    run, scope = runs.find_run(project, given.pop("run_name")), take_scope(given)
    terminal.say(f"Run: {run.title}")
    return choosing.filtered(
        browsing.measured_by(browsing.read_results(project, run), given.pop("question")), scope
    ), scope
