"""Score one run against another that is taken as the truth."""

from dataclasses import asdict
from typing import Any

import numpy as np

from deprisk_desktop.analysis import evaluation
from deprisk_desktop.analysis.score_intervals import Scored
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.samples import CHOSEN
from deprisk_desktop.reports.evaluation_charts import Evaluated
from deprisk_desktop.reports.scores import ScoreTable
from deprisk_desktop.store import samples as stored_samples
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import choosing, sampling
from deprisk_desktop.study.browsing import ResultsReader
from deprisk_desktop.study.correcting import learned_by, require_apart
from deprisk_desktop.study.runs import list_runs


def evaluate(project: Project, run: Run, gold: Run, scope: Scope | None = None) -> Evaluated:
    """Over the posts that both have rated. Of coders' posts, those of their random samples."""
    if not run.scheme.asks_the_same_as(gold.scheme):
        raise DepRiskError(
            f'"{run.name}" and "{gold.name}" answer different questions. Choose runs of one scheme (--run and --gold).'
        )
    reader, known = ResultsReader(project), list_runs(project)
    require_apart(run, gold, known)
    with project.reading() as db:  # both must see the same posts
        rated, truth = reader.read(run), reader.read(gold)
        lessons, weight = learned_by(db, run, known), np.ones(len(truth))
        if gold.coded:
            weight = sampling.weights(db, gold.scheme, truth.post, truth.answered).weight
            weight = weight if weight.any() else 1.0 * ~np.isin(truth.post, stored_samples.drawn_for(db, *CHOSEN))
    inside = truth.answered & choosing.selection_of(scope or Scope(), truth.names).admits(vars(truth), truth.names)
    both = rated.answered & inside
    examples = both & np.isin(rated.post, run.examples + gold.examples)
    chosen = both & ~examples & (weight == 0)
    if not (scored := both & ~examples & ~chosen).any():
        but = " but the examples" * bool(examples.any()) or " of a random sample" * bool(chosen.any())
        raise DepRiskError(f'No post{but} is rated in both "{run.name}" and "{gold.name}". Label more posts first.')
    taught = scored & np.isin(rated.post, lessons)
    if not (all_taught := bool((taught == scored).all())):
        scored &= ~taught
    columns = rated.post, truth.answers, rated.answers, rated.probabilities, rated.clusters, weight
    used = Scored(*(column[scored] for column in columns))
    table = ScoreTable(
        run.scheme, evaluation.evaluate(run.scheme, used.gold, used.answers, used.probabilities, used.weight)
    )
    left_out, shown, picked, learned = (int(posts.sum()) for posts in (inside & ~both, examples, chosen, taught))
    return Evaluated(run, gold, table, used, left_out, shown, picked, learned, all_taught)


def as_record(found: Evaluated) -> dict[str, Any]:
    """For JSON."""
    record, intervals = asdict(found.table.scores), found.intervals
    for name, each in zip(record["labels"], intervals.labels, strict=True):
        record["labels"][name]["intervals"] = {measure: interval.record() for measure, interval in each.items()}
    about = {name: getattr(found, name) for name in ("left_out", "examples", "chosen", "taught", "scored_on_taught")}
    means = {name: interval.record() for name, interval in intervals.means.items()}
    return record | about | {"intervals": means, "unfit": found.run.unfit or found.gold.unfit}
