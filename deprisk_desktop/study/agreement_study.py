"""The agreement study in one action: clean the posts, draw some of each condition, and have each model rate them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from deprisk_desktop.analysis.units import grouping_by
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import GENERATE, Order, Prompting, Scope
from deprisk_desktop.domain.posts import PLACEHOLDERS
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.samples import AGREEMENT, Sample
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import samples as stored
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import choosing, labelling, library, planning, sampling
from deprisk_desktop.study.browsing import read_results
from deprisk_desktop.study.planning import Plan

FEWEST_WORDS = 3
PAGE_POSTS = 5000


@dataclass(frozen=True)
class StudyOrder:
    """The defaults are the paper's."""

    models: tuple[str, ...]
    scheme: str = "risk"
    by: str | None = None
    per_condition: int = 100
    trials: int = 3
    seed: int = 42
    allow_unfit: bool = False


def carry_out(
    project: Project, order: StudyOrder, scope: Scope, job: Job, announce: Callable[[Plan], object] = id
) -> tuple[Sample, list[Run]]:
    """The same order goes on where it stopped. Every model is checked before any starts."""
    if not order.models:
        raise DepRiskError("The study needs models. Choose two or more, or one language model.")
    with project.sole_writer():
        prompts = {
            name: Prompting(GENERATE, order.trials)
            if isinstance(library.find_model(name, job), LanguageFile)
            else Prompting()
            for name in order.models
        }
        sample = _sample(project, order, scope, job)
        orders = (
            Order(order.scheme, name, None, Scope(drawn=sample.name), prompting, order.seed, order.allow_unfit)
            for name, prompting in prompts.items()
        )
        plans = [planning.plan(project, each, job) for each in orders]
        for plan in plans:
            announce(plan)
        return sample, [labelling.carry_out(project, plan, job).run for plan in plans]


def describe(sample: Sample) -> str:
    design = sample.design
    return (
        f"After {design['duplicates']:,} duplicates and {design['fragments']:,} fragments of under {FEWEST_WORDS} "
        f"words were removed, up to {design['each']:,} posts were drawn from each {design['strata']} (seed "
        f"{design['seed']})."
    )


def _sample(project: Project, order: StudyOrder, scope: Scope, job: Job) -> Sample:
    results = choosing.filtered(read_results(project, None), scope)
    if not len(results):
        raise DepRiskError("There are no posts to draw from. Import some, or widen the filters.")
    grouping = grouping_by(results, order.by)
    design = {"strata": grouping.title, "each": order.per_condition, "seed": order.seed, "filter": scope.to_dict()}
    for sample in sampling.samples(project):
        if sample.purpose == AGREEMENT and design.items() <= sample.design.items():
            with project.reading() as db:
                if len(stored.posts_of(db, sample)):
                    return sample
    fragment, repeated = _faults(project, results, job)
    strata = (grouping.group + 1) * ~(fragment | repeated)
    if not len(rows := sampling.stratified(strata, len(results), order.seed, order.per_condition)):
        raise DepRiskError(f"No post has {FEWEST_WORDS} words or more. Check the column of text.")
    with project.transaction() as db:
        removed = {"fragments": int(fragment.sum()), "duplicates": int((repeated & ~fragment).sum())}
        return sampling.keep(db, None, AGREEMENT, design | removed, results, rows, strata)


def _faults(project: Project, results: Results, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """By post: whether it is a fragment, and whether an earlier one has the same words."""
    seen, faults = set[bytes](), []
    for start in range(0, len(results), PAGE_POSTS):
        job.report("Finding duplicates", start, len(results))
        with project.reading() as db:
            texts = stored_posts.texts(db, results.post[start : start + PAGE_POSTS].tolist())
        for words in (text.casefold().split() for text in texts):
            digest = hashlib.blake2b((plain := " ".join(words)).encode(), digest_size=12).digest()
            faults.append((len(words) < FEWEST_WORDS or plain in PLACEHOLDERS, digest in seen))
            seen.add(digest)
    fragment, repeated = np.array(faults).T
    return fragment, repeated
