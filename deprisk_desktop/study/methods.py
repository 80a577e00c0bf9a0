"""A report's methods, written from the run's own record."""

import platform
import tomllib
from importlib.metadata import version
from typing import Any

import numpy as np

from deprisk_desktop import __version__
from deprisk_desktop.analysis.overview import count_people
from deprisk_desktop.analysis.units import Comparison
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.orders import LOGITS, Scope
from deprisk_desktop.domain.posts import iso_day
from deprisk_desktop.domain.ratings import UNFIT_WARNING, Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters.ensemble import RULES
from deprisk_desktop.reports.intervals import figure
from deprisk_desktop.store import imports as stored_imports
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import encoding, evaluating, prompting
from deprisk_desktop.study.runs import list_runs
from deprisk_desktop.study.schemes import shipped_schemes


def methods(project: Project, results: Results, scope: Scope, comparison: Comparison | None) -> list[str]:
    assert results.run
    rating = [rater_of(results.run), _scheme(results), *_accuracy(project, results.run)]
    return [
        _corpus(project, results, scope),
        " ".join(rating),
        *([_statistics(comparison)] if comparison else []),
        _software(),
    ]


def references(run: Run) -> list[str]:
    keys = [name for name, scheme in shipped_schemes().items() if scheme.asks_the_same_as(run.scheme)]
    keys += ["encoder"] * (run.recipe["rater"] == encoding.RATER)
    return [
        f"DepRisk Desktop, version {__version__} [software].",
        *(c for key in keys for c in _measured()[key].get("cite", ())),
    ]


def _corpus(project: Project, results: Results, scope: Scope) -> str:
    with project.reading() as db:
        skipped = stored_imports.skipped_by_cause(db)
    dated, people = results.time[~np.isnan(results.time)], count_people(results.person)
    words = f"The analysis covers {counted(len(results), 'post')} by {counted(people, 'named author')}"
    words += f", from {iso_day(dated.min())} to {iso_day(dated.max())}." if len(dated) else "."
    if limits := scope.in_words():
        words += f" They were filtered by {limits}."
    if skipped:
        words += f" Rows that were skipped when the project's files were imported: {_counts(skipped)}."
    causes = results.causes()
    words += f" {results.rated.sum():,} posts were rated."
    return words + f" The rest count as missing, and never as zero: {_counts(causes)}." * bool(causes)


def rater_of(run: Run) -> str:
    recipe = run.recipe
    if recipe["rater"] == encoding.RATER:
        head = f'the taught head "{recipe["model"]}"' if "model" in recipe else "its built-in head"
        words = (
            "Posts were rated on the researchers' own computer by an adaptation of the sentence encoder "
            f"{starter().repository} ({recipe['encoder']}, {recipe['weights']} weights, reading rules version "
            f"{recipe['reading']}) with {head} (SHA-256 {recipe['head']})."
        )
        if "skimmed" in recipe:
            words += " A distilled student read every sentence, and the encoder read again those in doubt."
    elif recipe["rater"] == prompting.RATER:
        how = "read from its logits and calibrated on built-in probes"
        if recipe["method"] != LOGITS:
            how = (
                f"generated as JSON under a grammar, in {counted(run.trials, 'trial')} at temperature "
                f"{recipe['temperature']:g} (seed {recipe['seed']})"
            )
        own = recipe["instructions"] != prompting.default_instructions()
        words = (
            f"Posts were rated on the researchers' own computer by the language model {recipe['model']} (SHA-256 "
            f"{recipe['sha256']}). Answers were {how}. The prompt had "
            f"{'the researchers’ own' if own else 'the default'} instructions, "
            f"{'the' if recipe['definitions'] else 'no'} definitions and {counted(len(run.examples), 'example')}."
        )
    elif run.members:
        words = (
            f"The ratings are an ensemble of {', '.join(recipe['of'])}: {RULES[recipe['rule']].lower()}, unless a "
            "person settled the post."
        )
    elif run.coded:
        words = "The ratings are one person's, who coded blind to the models and to the other coders."
    else:
        words = f'The ratings are the run "{run.name}", whose rater is recorded as: {recipe["rater"]}.'
    if limits := Scope(**recipe.get("selection", {})).in_words():
        words += f" The run was limited by {limits}."
    return words + f" {UNFIT_WARNING}" * run.unfit


def _scheme(results: Results) -> str:
    scheme, measure = results.scheme, results.measure
    words = f'The codebook was "{scheme.title}", with {counted(len(scheme.questions), "question")}.'
    if measure.question is None:
        weights = ", ".join(f"{q.title.lower()} {q.weight}" for q in scheme.questions if q.weight)
        words += f" Severity is the sum of the answers times their weights ({weights})"
        bands = ", ".join(map(measure.band_title, range(len(measure.bands))))
        return words + f", in the bands {bands}" * measure.named_ranges + "."
    return f'{words} The score is the answer to "{measure.title}".'


def _accuracy(project: Project, run: Run) -> list[str]:
    said = []
    if (
        run.recipe["rater"] == encoding.RATER
        and "model" not in run.recipe
        and encoding.is_current(run.scheme, run.recipe)
        and encoding.skims_alike(run.recipe)
    ):
        said = [
            _measured()[name]["accuracy"]
            for name, each in shipped_schemes().items()
            if each.asks_the_same_as(run.scheme)
        ]
    elif "probe_auroc" in run.recipe:
        said = [f"Its AUROC on the built-in invented probes was {run.recipe['probe_auroc']:.2f}."]
    own = []
    for gold in (
        each
        for each in list_runs(project)
        if run.by_model and not each.by_model and each.scheme.asks_the_same_as(run.scheme)
    ):
        try:
            comparison = evaluating.evaluate(project, run, gold)
        except DepRiskError:  # they have no post in common
            continue
        scores = comparison.table.scores
        own.append(
            f'Against "{gold.name}" in this study, micro/macro F1 was '
            f"{figure(scores.micro_f1)}/{figure(scores.macro_f1)}. {comparison.note()}"
        )
    return said + (own or ["Its accuracy was not measured on this study's posts."] * run.by_model)


def _statistics(comparison: Comparison) -> str:
    unit = f"The unit was the person, scored by {comparison.rule}" if comparison.rule else "The unit was the post"
    return (
        f"{unit}, and groups were by {comparison.grouping.title}. Standard errors are the leave-one-author-out "
        "jackknife's, with a post that has no author standing alone. 95% intervals for means use the t distribution, "
        "and those for shares are Wilson's on the effective sample size. Differences have Welch's degrees of "
        "freedom, Hedges' g, and p-values adjusted by Holm's method. Spearman correlations have Fisher intervals "
        "from a cluster-robust variance. The intervals allow for sampling, and not for the rater's errors."
    )


def _software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("llama-cpp-python", "numpy", "scipy", "matplotlib"))
    return (
        f"This report was made by DepRisk Desktop {__version__} on Python {platform.python_version()}, with "
        f"{libraries}."
    )


def _counts(by_cause: dict[str, int]) -> str:
    return "; ".join(f"{number:,} {cause}" for cause, number in by_cause.items())


def _measured() -> dict[str, Any]:
    return tomllib.loads(shipped("models", "starter", "measured.toml").read_text("utf-8"))
