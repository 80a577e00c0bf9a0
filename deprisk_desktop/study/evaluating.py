"""Score one run against another that is taken as the truth."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.analysis import evaluation
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import UNFIT_MARK, Run
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.reports.scores import ScoreTable
from deprisk_desktop.store import vectors as stored_vectors
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.browsing import ResultsReader


@dataclass(frozen=True)
class Comparison:
    run: Run
    gold: Run
    table: ScoreTable
    left_out: int  # posts with gold labels that the run has not rated
    examples: int  # left out, since the prompt shows their answers
    taught: int  # posts that taught the run's head: left out, unless there are no others
    scored_on_taught: bool

    def note(self) -> str:
        causes = {"not rated": self.left_out, "examples in the prompt": self.examples}
        causes["the head learned from them"] = 0 if self.scored_on_taught else self.taught
        notes = [f"{counted(self.table.scores.n, 'post')} compared.", self.table.floor()]
        notes += [f"Left out, as {cause}: {counted(number, 'post')}." for cause, number in causes.items() if number]
        if self.scored_on_taught:
            notes.append(
                "The head learned from all these posts, so these scores flatter it: report the cross-validated ones."
            )
        notes += [f'"{run.name}" comes from an {UNFIT_MARK}.' for run in (self.run, self.gold) if run.unfit]
        return " ".join(notes)


def evaluate(project: Project, run: Run, gold: Run) -> Comparison:
    """Over the posts that both have rated."""
    if not run.scheme.asks_the_same_as(gold.scheme):
        raise DepRiskError(
            f'"{run.name}" and "{gold.name}" answer different questions. Choose runs of one scheme (--run and --gold).'
        )
    reader = ResultsReader(project)
    with project.reading() as db:  # both must see the same posts
        rated, truth = reader.read(run), reader.read(gold)
        lessons = stored_vectors.lessons_of(db, run.recipe.get("head", ""))
    both = rated.answered & truth.answered
    examples = both & np.isin(rated.post, run.examples + gold.examples)
    if not (scored := both & ~examples).any():
        raise DepRiskError(
            f'No post{" but the examples" * bool(examples.any())} is rated in both "{run.name}" and "{gold.name}". '
            "Label more posts first."
        )
    taught = scored & np.isin(rated.post, lessons)
    if not (all_taught := bool((taught == scored).all())):
        scored &= ~taught
    scores = evaluation.evaluate(run.scheme, truth.answers[scored], rated.answers[scored], rated.probabilities[scored])
    left_out, shown, learned = (int(posts.sum()) for posts in (truth.answered & ~both, examples, taught))
    return Comparison(run, gold, ScoreTable(run.scheme, scores), left_out, shown, learned, all_taught)
