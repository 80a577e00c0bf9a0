"""Write a report of the study or of one person. It holds no word of any post unless that is asked for."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby
from pathlib import Path

from deprisk_desktop.analysis import validity
from deprisk_desktop.analysis.alerts import Replay
from deprisk_desktop.analysis.policies import Policy
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.participants import WINDOW_DAYS
from deprisk_desktop.domain.posts import iso_day
from deprisk_desktop.domain.ratings import UNFIT_WARNING
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.summaries import Method, as_text, masked_statements
from deprisk_desktop.domain.wording import DISCLAIMER
from deprisk_desktop.reports import alert_charts, documents, prevalence_chart
from deprisk_desktop.reports.analyses import Design
from deprisk_desktop.reports.documents import Block, Document, Heading, Table
from deprisk_desktop.reports.self_state_chart import self_state_chart
from deprisk_desktop.reports.time_charts import timeline_chart
from deprisk_desktop.reports.validity_chart import validity_chart
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import alerting, audit, browsing, correcting, exporting, methods, summarising
from deprisk_desktop.study.trust import trust_sections
from deprisk_desktop.summaries.self_states import compose

MOST_INSTRUMENTS = 6


def report_study(
    project: Project,
    results: Results,
    out: Path,
    scope: Scope,
    design: Design,
    job: Job,
    window_days: int = WINDOW_DAYS,
    replay: Replay | None = None,
    policy: Policy | None = None,
) -> None:
    """The results have passed the scope already."""
    _check(project, out)
    analyses, blocks = correcting.analyses(project, results, design), list[Block]([Heading("Results")])
    for number, name in enumerate(names := analyses.possible()):
        job.report("Working out the figures", number, len(names), "figures")
        blocks.append(analyses.chart(name))
    if results.measure.ordered and (instruments := validity.instruments(results)[:MOST_INSTRUMENTS]):
        blocks.append(Heading("Questionnaires"))
        blocks += [
            validity_chart(validity.validity(results, design.rule, name, window_days), results) for name in instruments
        ]
        blocks.append(
            "The correlation between people is Pearson's, of each person's means. That within people is the "
            "repeated-measures correlation. The AUROC's interval is a seeded bootstrap over people."
        )
    how, findings = trust_sections(project, results, scope, design.by, job)
    if results.measure.ordered and results.person.any() and (replay or policy or alerting.in_use(project)):
        replay = replay or alerting.of_ratings(project, results, job)
        findings += [Heading("Early alerts"), *alert_charts.comparisons(replay, policy or Policy()).values()]
        how.append(alert_charts.METHOD)
    *first, software = methods.methods(project, results, scope, analyses.comparison)
    how += [prevalence_chart.METHOD] * ("corrected" in names)
    _write(project, "Study report", results, [*blocks, *findings], [*first, *how, software], out, job)


def report_person(
    project: Project, results: Results, person: int, out: Path, scope: Scope, with_text: bool, job: Job
) -> None:
    _check(project, out)
    own = results.timeline_of(person)
    if not own.rated.any():
        raise DepRiskError("None of that person's posts is rated. Label them first, or widen the filters.")
    name = results.names.people[person]
    states, measured = browsing.states_and_measure(project, own)
    blocks: list[Block] = [Heading("Over time"), timeline_chart(own, name)]
    if states is not None and states.answered.any():
        chart, subject = self_state_chart(states, measured, name), summarising.whole(states, scope)
        blocks += [
            replace(chart, table=[row[:1] + row[3:7] + row[19:23] for row in map(list, chart.table)]),
            Heading("Self-states"),
        ]
        blocks += _summary(project, subject, with_text)
    if assessed := results.names.assessments.get(person):
        blocks += [
            Heading("Questionnaires"),
            Table([("date", "instrument", "score"), *((iso_day(a[0]), *a[1:]) for a in assessed)]),
        ]
    _write(project, f"Report on {name}", own, blocks, methods.methods(project, own, scope, None), out, job)


def _summary(project: Project, subject: summarising.Subject, with_text: bool) -> Iterator[Block]:
    if with_text:
        versions = summarising.versions(project, subject, Method().kind)
        statements = next(each for each in versions if not each.summary.out_of_date).statements
    else:
        statements = tuple(compose(summarising.timeline_of(project, subject), quoting=False))
    for _, group in groupby(statements, lambda statement: statement.part):
        yield as_text(replace(each, part="") for each in masked_statements(group)).replace("\n", " ")


def _check(project: Project, out: Path) -> None:
    documents.check_format(out)
    exporting.require_no_original(project, out)


def _write(
    project: Project, title: str, results: Results, findings: list[Block], how: list[str], out: Path, job: Job
) -> None:
    assert results.run
    opening = [f'Run "{results.run.title}", {date.today()}. {DISCLAIMER}', *[UNFIT_WARNING] * results.run.unfit]
    blocks = [*opening, Heading("Methods"), *how, *findings, Heading("What to cite"), *methods.references(results.run)]
    documents.write(Document(title, blocks), out, job)
    audit.record(project, audit.EXPORT, "a report", out, job)
