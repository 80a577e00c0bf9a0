"""The part of a report that says how far its labels and summaries can be trusted."""

import contextlib

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.samples import AGREEMENT, RANDOM
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.reports.agreement_charts import AgreementTables
from deprisk_desktop.reports.documents import Block, Heading
from deprisk_desktop.reports.evaluation_charts import evaluation_charts
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import agreeing, agreement_study, evaluating, judging, methods, sampling
from deprisk_desktop.study.runs import by_people_alone, golds_first, list_runs

MOST_RATERS = 8


def trust_sections(
    project: Project, results: Results, scope: Scope, by: str | None, job: Job
) -> tuple[list[str], list[Block]]:
    """Paragraphs for the methods, and the findings: whichever this project has the ratings for."""
    assert results.run
    shown, runs, how, blocks = results.run, list_runs(project), _samples(project, results), list[Block]()
    raters = agreeing.comparable(runs, shown)[-MOST_RATERS:]
    job.report("Comparing the raters")
    with contextlib.suppress(DepRiskError):
        tables = AgreementTables(agreeing.raters(project, raters, results.question, scope), by)
        blocks += [Heading("Agreement"), *map(tables.chart, tables.possible())]
        how.append(f"Agreement was measured between {', '.join(tables.raters.names)}. {tables.method()}")
        how += [f'"{run.name}": {methods.rater_of(run)}' for run in raters if run != shown and run.by_model]

    alike = [run for run in runs if run.scheme.asks_the_same_as(shown.scheme)]
    people = [run for run in golds_first(alike) if run != shown and by_people_alone(run, alike)]
    job.check()
    for gold in people[:1]:
        found = []
        for run in [shown, *(run for run in raters if run.by_model and run != shown)]:
            with contextlib.suppress(DepRiskError):
                found.append(evaluating.evaluate(project, run, gold, scope))
        if found:
            blocks += [Heading("Accuracy"), *evaluation_charts(found, results.measure).values()]

    if charts := judging.charts_if_compared(project, job):
        blocks += [Heading("Summaries"), *charts.values()]
        how.append(" ".join(["Ways of summarising were compared.", *dict.fromkeys(c.caption for c in charts.values())]))
    return how, blocks


def _samples(project: Project, results: Results) -> list[str]:
    said, queues = [], sampling.queues(project)
    for sample in sampling.samples(project):
        own = [q for q in queues if q.sample == sample and q.run.scheme.asks_the_same_as(results.scheme)]
        if sample.purpose == AGREEMENT:
            said.append(agreement_study.describe(sample))
        elif sample.purpose == RANDOM and any(queue.coded for queue in own):
            strata = f", stratified by {sample.design['strata']}" * bool(sample.design["strata"])
            said.append(
                f"{counted(len(own), 'person', 'people')} gave {counted(sum(q.coded for q in own), 'code')} to a "
                f"random sample (seed {sample.design['seed']}{strata}), each blind to the models and to the others."
            )
    return [" ".join(said)] * bool(said)
