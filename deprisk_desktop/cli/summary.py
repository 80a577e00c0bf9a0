"""A study's results as text or JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

import click
import numpy as np

from deprisk_desktop.analysis.overview import overview
from deprisk_desktop.analysis.people import people
from deprisk_desktop.cli.terminal import print_table
from deprisk_desktop.domain.ratings import UNFIT_WARNING
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.wording import DISCLAIMER, capitalised, counted, percent

MOST_ROWS = 10


def as_json(results: Results) -> dict[str, Any]:
    figures = overview(results)
    return {
        "run": results.run and results.run.name,
        "unfit": bool(results.run and results.run.unfit),
        "posts": figures.posts,
        "people": figures.people,
        "rated": figures.rated,
        "not_rated": figures.not_rated,
        "bands": dict(zip((band.name for band in results.measure.bands), figures.bands.tolist(), strict=True)),
        "yes": dict(zip((label.name for label in results.scheme.labels), figures.given.tolist(), strict=True)),
    }


def print_bands(results: Results) -> None:
    figures, measure, scheme = overview(results), results.measure, results.scheme
    if results.run and results.run.unfit:
        click.echo(UNFIT_WARNING)
    click.echo(
        f"{counted(figures.posts, 'post')}, {counted(figures.people, 'person', 'people')}; {figures.rated:,} rated."
    )
    for cause, number in figures.not_rated.items():
        click.echo(f"Not rated, {cause}: {number:,}")
    if figures.rated:
        _print_with_flag(
            results,
            ("Band" if measure.named_ranges else measure.title, "Posts", "Share", f"With {scheme.flag_title.lower()}"),
            (
                (measure.band_title(n), f"{posts:,}", percent(posts, figures.rated), f"{flagged:,}")
                for n, (posts, flagged) in enumerate(zip(figures.bands, figures.flagged_by_band, strict=True))
            ),
        )


def print_labels(results: Results) -> None:
    figures, scheme = overview(results), results.scheme
    if figures.rated and scheme.labels and len(scheme.questions) > 1:
        click.echo()
        print_table(
            (capitalised(scheme.label_noun), "Posts", "Share"),
            (
                (label.title, f"{posts:,}", percent(posts, asked))
                for label, posts, asked in zip(scheme.labels, figures.given, figures.asked, strict=True)
            ),
        )


def print_study(results: Results) -> None:
    print_bands(results)
    print_labels(results)
    figures, measure, flag = overview(results), results.measure, results.scheme.flag_title.lower()
    if not figures.rated:
        return
    if figures.communities:
        _print_with_flag(
            results,
            ("Largest communities", "Rated", *(band.name for band in measure.bands), flag),
            (
                (c.name, f"{c.bands.sum():,}", *(percent(posts, c.bands.sum()) for posts in (*c.bands, c.flagged)))
                for c in figures.communities[:MOST_ROWS]
            ),
        )
    if measure.ordered and (each := people(results.take(results.rated))):
        end = "Lowest" if measure.positive else "Highest"
        _print_with_flag(
            results,
            (f"{end} mean {measure.title.lower()}", "Rated", "Mean", measure.gravest_title, f"With {flag}"),
            (
                (
                    results.names.people[each.person[n]],
                    each.rated[n],
                    measure.say_mean(each.mean[n]),
                    measure.say_value(each.peak[n]),
                    int(each.flagged[n]),
                )
                for n in np.argsort(each.mean if measure.positive else -each.mean, kind="stable")[:MOST_ROWS]
            ),
        )
    click.echo(f"\n{DISCLAIMER}")


def _print_with_flag(results: Results, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column is about the flag, which a scheme need not have."""
    shown = slice(None if results.scheme.flag_title else -1)
    click.echo()
    print_table(headings[shown], (row[shown] for row in rows))
