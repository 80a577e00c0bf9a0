"""Find the codes by which a model's rates can be corrected."""

from typing import Any

import numpy as np

from deprisk_desktop.analysis.prevalence import Coded
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import PERSON, Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.reports.analyses import Analyses, Design
from deprisk_desktop.store import samples as stored_samples
from deprisk_desktop.store import vectors as stored_vectors
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import sampling
from deprisk_desktop.study.browsing import ResultsReader
from deprisk_desktop.study.runs import list_runs

NO_SAMPLE = (
    "This needs a random sample that people have coded. Draw one in Review (`deprisk review draw`), and code it."
)


def analyses(project: Project, results: Results, design: Design, gold: Run | None = None) -> Analyses:
    return Analyses(results, design, lambda: coded_sample(project, results, gold))


def coded_sample(project: Project, results: Results, gold: Run | None = None) -> Coded:
    """By default the coders' random samples. A named run that is of no such sample is taken to be of a random one."""
    run, known = results.run, list_runs(project)
    if not run or not run.by_model or gold == run or not run.scheme.labels:
        raise DepRiskError("Only a model's rates are corrected. Choose a model's run.")
    if gold and not gold.scheme.asks_the_same_as(run.scheme):
        raise DepRiskError(f'"{gold.name}" answers other questions. Choose a run of {run.scheme.name}.')
    if gold:
        require_apart(run, gold, known)
    alike = [each for each in known if each.scheme.asks_the_same_as(run.scheme)]
    if not (coders := [gold] if gold else [each for each in alike if each.recipe["rater"] == PERSON]):
        raise DepRiskError(NO_SAMPLE)
    reader = ResultsReader(project)
    with project.reading() as db:
        read = [reader.read(coder) for coder in coders]
        posts, answers = read[0].post, np.array([each.answers for each in read])
        for ensemble in (each for each in alike if each.members and each.coded and not gold):
            settled = np.isin(posts, [note.post for note in stored_samples.notes(db, ensemble)])
            settled &= ~np.isnan(answers).all(axis=(0, 2))  # the others were picked for being disputed
            answers[:, settled] = reader.read(ensemble).answers[settled]
        # A model's errors on posts that it has learned from, or is shown, are too small.
        seen = np.isin(posts, learned_by(db, run, known))
        coded = ~np.isnan(answers).all(axis=(0, 2)) & ~seen
        framed, weight = (
            sampling.weights(db, run.scheme, posts, coded)
            if coders[0].coded
            else (np.ones(len(posts), bool), coded * 1.0)
        )
    rows = np.searchsorted(posts, results.post).clip(max=len(posts) - 1)
    if not (weight := weight[rows] * results.answered).any():
        raise DepRiskError(
            "The model learned from the coded posts. Draw and code another sample." if seen.any() else NO_SAMPLE
        )
    source = " and ".join(f'"{coder.name}"' for coder in coders) + ", taken to be a random sample" * (
        not coders[0].coded
    )
    return Coded(source, framed[rows], weight, answers[:, rows[weight > 0]])


def require_apart(run: Run, gold: Run, known: list[Run]) -> None:
    def parts(whole: Run) -> set[int]:
        return {whole.id}.union(*(parts(each) for each in known if each.id in whole.members))

    if run != gold and parts(run) & parts(gold):
        raise DepRiskError(
            f'"{run.name}" and "{gold.name}" have a rater in common, who would agree with themselves. Take as gold a '
            "coder, or an ensemble of coders alone."
        )


def learned_by(db: Any, run: Run, known: list[Run]) -> list[int]:
    """The posts that taught its head or are in its prompt, or those of its members."""
    own = [*stored_vectors.lessons_of(db, run.recipe.get("head", "")), *run.examples]
    return own + [post for each in known if each.id in run.members for post in learned_by(db, each, known)]
