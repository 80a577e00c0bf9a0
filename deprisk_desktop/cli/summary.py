"""A study's results as text or JSON."""

from typing import Any

import click
import numpy as np

from deprisk_desktop.analysis.overview import overview
from deprisk_desktop.analysis.people import people
from deprisk_desktop.cli.terminal import print_table
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.wording import DISCLAIMER, counted, percent

MOST_ROWS = 10


def as_json(results: Results) -> dict[str, Any]:
    figures, scheme = overview(results), results.scheme
    return {
        "run": results.run and results.run.name,
        "posts": figures.posts,
        "people": figures.people,
        "rated": figures.rated,
        "not_rated": figures.not_rated,
        "bands": dict(zip((band.name for band in scheme.bands), figures.bands.tolist(), strict=True)),
        "yes": dict(zip(scheme.names, figures.yes.tolist(), strict=True)),
    }


def print_bands(results: Results) -> None:
    figures, scheme = overview(results), results.scheme
    click.echo(
        f"{counted(figures.posts, 'post')}, {counted(figures.people, 'person', 'people')}; {figures.rated:,} rated."
    )
    for cause, number in figures.not_rated.items():
        click.echo(f"Not rated, {cause}: {number:,}")
    if figures.rated:
        click.echo()
        print_table(
            ("Band", "Posts", "Share", f"With {scheme.flag_title.lower()}"),
            (
                (f"{band.name} ({scheme.band_range(n)})", f"{posts:,}", percent(posts, figures.rated), f"{flagged:,}")
                for n, (band, posts, flagged) in enumerate(
                    zip(scheme.bands, figures.bands, figures.flagged_by_band, strict=True)
                )
            ),
        )


def print_study(results: Results) -> None:
    print_bands(results)
    figures, scheme = overview(results), results.scheme
    if not figures.rated:
        return
    click.echo()
    print_table(
        ("Emotion", "Posts", "Share"),
        (
            (q.title, f"{yes:,}", percent(yes, figures.rated))
            for q, yes in zip(scheme.questions, figures.yes, strict=True)
        ),
    )
    if figures.communities:
        click.echo()
        print_table(
            ("Largest communities", "Rated", *(band.name for band in scheme.bands), scheme.flag_title.lower()),
            (
                (c.name, f"{c.bands.sum():,}", *(percent(posts, c.bands.sum()) for posts in (*c.bands, c.flagged)))
                for c in figures.communities[:MOST_ROWS]
            ),
        )
    if everyone := people(results.take(results.rated)):
        click.echo()
        print_table(
            ("Highest mean severity", "Rated", "Mean", "Peak", f"With {scheme.flag_title.lower()}"),
            (
                (
                    everyone.pseudonym[n],
                    everyone.rated[n],
                    f"{everyone.mean[n]:.1f}",
                    int(everyone.peak[n]),
                    int(everyone.flagged[n]),
                )
                for n in np.argsort(-everyone.mean, kind="stable")[:MOST_ROWS]
            ),
        )
    click.echo(f"\n{DISCLAIMER}")
