"""Write a submission for the CLPsych 2026 shared task, and score one."""

import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from deprisk_desktop.analysis import clpsych as measures
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.posts import IncomingPost, PostSequence
from deprisk_desktop.domain.ratings import NOT_LABELLED, UNFIT_WARNING
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.importers import clpsych as files
from deprisk_desktop.importers.files import files_under
from deprisk_desktop.importers.formats import layout_of
from deprisk_desktop.importers.tables import TableOptions
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.store import changes as stored_changes
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, exporting, self_states, summarising
from deprisk_desktop.study.summarising import Subject
from deprisk_desktop.summaries.self_states import compose

NOTHING_TO_SAY = "No self-state could be rated in this sequence."
TASK_3_NOTE = (
    "Task 3.1: ROUGE-L recall is computed as the official scorer does it. Consistency, contradiction and BERTScore "
    "need its models, so they and the task's rank are not computed."
)


@dataclass
class Scored:
    scores: measures.Scores = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def export(project: Project, out: Path, run_name: str | None, job: Job) -> list[str]:
    """With the source's ids, and no word of any post. Returns what the user should know."""
    if out.suffix.lower() != ".zip":
        raise DepRiskError(f"A submission is a zip archive. Name the file {out.stem}.zip.")
    exporting.require_no_original(project, out)
    with project.reading() as db:
        posts, listed = stored_posts.timeline_posts(db), stored_changes.all_sequences(db)
    if not posts:
        raise DepRiskError(f"{project.path.name} has no CLPsych timelines. Import their folder first.")
    results = self_states.rated(project, run_name, job, posts.values())
    assert results.run
    own = results.take(np.searchsorted(results.post, list(posts.values())))
    if waiting := np.count_nonzero(own.not_rated == NOT_LABELLED):
        raise DepRiskError(f'"{results.run.name}" has {counted(int(waiting), "post")} still to label. Finish it first.')
    keys = [{"timeline_id": timeline, "post_id": post} for timeline, post in posts]
    tasks = {
        "task1_pred.json": [key | _states(answers) for key, answers in zip(keys, own.answers, strict=True)],
        "task2_pred.json": [
            key | {"Switch": "S" if switch else "0", "Escalation": "E" if escalation else "0"}
            for key, (switch, escalation) in zip(keys, np.nan_to_num(own.changes), strict=True)
        ],
    }
    written = {subject.sequence: plain_summary(project, subject) for subject in summarising.sequences(project, results)}
    if listed:
        tasks["task3_pred.json"] = [
            {"timeline_id": each.timeline, "sequence_id": each.name, "summary": summary}
            for each, summary in written.items()
            if each
        ]
    with replacing(out) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, entries in tasks.items():
            archive.writestr(name, json.dumps(entries, indent=1))
    audit.record(project, audit.EXPORT, "a CLPsych submission, with source ids", out, job)
    lines = [
        f'Wrote {counted(len(posts), "post")} and {counted(len(written), "sequence")} of "{results.run.name}" to {out}.'
    ]
    if unrated := np.count_nonzero(~own.answered):
        lines.append(f"Every post needs an entry, so {unrated:,} that could not be rated have both states absent.")
    if lost := len(listed) - len(written):
        lines.append(f"Left out, as their posts are not in this project: {counted(lost, 'sequence')}.")
    return lines + [UNFIT_WARNING] * results.run.unfit


def plain_summary(project: Project, subject: Subject) -> str:
    statements = compose(summarising.timeline_of(project, subject), quoting=False)
    return " ".join(statement.text for statement in statements) or NOTHING_TO_SAY


def score(gold: list[Path], task1: Path | None, task2: Path | None, task3: Path | None) -> Scored:
    """As the official scorer does, this passes over gold posts that have no prediction."""
    if not (task1 or task2 or task3):
        raise DepRiskError("There is nothing to score. Give a file of predictions (--task1, --task2 or --task3).")
    layouts = (layout_of(file, TableOptions()) for path in gold for file in files_under(path))
    items, scored = [item for each in layouts if isinstance(each, files.ClpsychFile) for item in each.items()], Scored()
    posts = {(p.author or "", p.source_id or ""): p for p in items if isinstance(p, IncomingPost)}

    def matched(task: int, truths: dict[files.Key, Any], given: dict[files.Key, Any]) -> list[files.Key]:
        if not truths:
            raise DepRiskError(f"The gold files hold no labels for Task {task}. Choose the annotated ones.")
        if not (keys := [key for key in truths if key in given]):
            raise DepRiskError(f"No prediction for Task {task} is of a gold entry. Check that they belong together.")
        if missing := len(truths) - len(keys):
            scored.notes.append(
                f"Task {task}: passed over, with no prediction: {counted(missing, 'gold entry', 'gold entries')}."
            )
        return keys

    if task1:
        states, truths = files.read_states(task1), {k: p.own_rating.answers for k, p in posts.items() if p.own_rating}
        keys = matched(1, truths, states)
        scored.scores |= measures.state_scores(*(np.array([side[key] for key in keys]) for side in (truths, states)))
    if task2:
        changes, marked = files.read_changes(task2), any(post.changes for post in posts.values())
        keys = matched(2, posts if marked else {}, changes)
        marks, given = (
            np.array([posts[key].changes or (0, 0) for key in keys]),
            np.array([changes[key] for key in keys]),
        )
        scored.scores |= measures.change_scores(marks, given, np.array([timeline for timeline, _ in keys]))
    if task3:
        written = files.read_summaries(task3)
        references = {(s.timeline, s.name): s.summary for s in items if isinstance(s, PostSequence) and s.summary}
        scored.scores |= measures.summary_scores((references[k], written[k]) for k in matched(3, references, written))
        scored.notes.append(TASK_3_NOTE)
    scored.scores = dict(sorted(scored.scores.items()))
    return scored


def _states(answers: np.ndarray) -> dict[str, Any]:
    presences = np.nan_to_num(answers[mind.PRESENCES], nan=mind.ABSENT)
    states: list[dict[str, Any]] = [{"Presence": int(presence)} for presence in presences]
    for subelement in mind.SUBELEMENTS:
        if answers[subelement.question] == subelement.value:
            states[subelement.state][subelement.element] = {"subelement": subelement.number}
    return {f"{name}-state": state for name, state in zip(mind.STATES, states, strict=True)}


def summary_recall(project: Project, results: Results) -> float | None:
    """Of the summaries that a submission would hold, against the annotators'."""
    subjects = [each for each in summarising.sequences(project, results) if each.sequence and each.sequence.summary]
    pairs = ((each.sequence.summary, plain_summary(project, each)) for each in subjects if each.sequence)
    return measures.summary_scores(pairs)["t3_rouge_l_recall"]
