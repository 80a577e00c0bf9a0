"""Replay a project's people with a scorer, and keep the truth about them and what was decided."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from deprisk_desktop.analysis.alerts import Replay
from deprisk_desktop.analysis.policies import Policy
from deprisk_desktop.analysis.replay import THREADS, Rounds
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order
from deprisk_desktop.domain.participants import account_key
from deprisk_desktop.domain.ratings import NOT_LABELLED
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.samples import LONGEST_NOTE
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.importers.truth import read_truth
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.store import alerts as stored
from deprisk_desktop.store import erasure
from deprisk_desktop.store import imports as stored_imports
from deprisk_desktop.store import participants as stored_participants
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import threads as stored_threads
from deprisk_desktop.store.alerts import FollowUp
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, labelling, planning, scoring
from deprisk_desktop.study.browsing import read_results
from deprisk_desktop.study.runs import default_run, find_run, list_runs
from deprisk_desktop.study.scoring import Scorer

__all__ = ["FollowUp"]

UNSCORED = -100.0  # in a decision file, below anyone who has a score


def rated(project: Project, run_name: str | None, job: Job) -> Results:
    """A named run as it stands. Otherwise the latest model's severity, or the starter's, once it has rated all."""
    if run_name is not None:
        return read_results(project, find_run(project, run_name))
    usable = [run for run in list_runs(project) if run.by_model and run.whole and run.scheme.bands and not run.unfit]
    if (run := default_run(usable)) and NOT_LABELLED not in (results := read_results(project, run)).causes():
        return results
    if run and planning.resumable(run):
        return read_results(project, labelling.carry_out(project, planning.plan_for(project, run, job), job).run)
    return read_results(project, labelling.label(project, Order(), job).run)


def replayed(project: Project, results: Results, scorer: Scorer, job: Job, truth_file: Path | None = None) -> Replay:
    """`results` are of whole timelines: a filter comes after."""
    with project.reading() as db:
        rounds = Rounds.of(results, np.fromiter(stored_threads.rounds(db), THREADS))
        said = (
            {each.subject: each.positive for each in read_truth(truth_file)}
            if truth_file
            else stored_threads.truths(db)
        )
        people = stored_participants.people_by_name(db) if said else {}
        newest = stored_imports.first_post_of_latest(db)
    if not len(rounds.people):
        raise DepRiskError("These posts name no authors, and an alert is about a person. Import a file with authors.")
    known = {people.get(name) or people.get(account_key(name)): positive for name, positive in said.items()}
    truth = np.array([known.get(person, np.nan) for person in rounds.people.tolist()], float)
    if truth_file and np.isnan(truth).all():
        raise DepRiskError(f"Nobody in {truth_file.name} is among the authors. Name them as the posts' file does.")
    title, unfit = scorer.title, bool(results.run and results.run.unfit)
    if scorer.model:
        scores, unfit = scoring.from_language_model(project, rounds, scorer, job)
    elif not results.rated.any():
        raise DepRiskError("None of the posts is rated yet. Label them first.")
    elif scorer.name == scoring.TRAINED:
        scores = scoring.from_truth(project, rounds, truth, job)
        title += f", cross-validated by person in {scoring.FOLDS} folds"
        least = 1 / (np.sum(truth == 0) * (1 - 1 / scoring.FOLDS) + 1)
        title += f"; so many controls can set a false-alert rate no lower than {least:.1%}"
    else:
        scores, title = (
            scoring.from_ratings(rounds),
            f"{results.measure.title} in “{results.run and results.run.name}”, accumulated",
        )
    strangers = len(said) - int((~np.isnan(truth)).sum())
    return Replay(scores, title, unfit, truth, strangers, newest, np.ones(len(truth), bool))


def narrowed(replay: Replay, shown: Results) -> Replay:
    """To the people who have a post among these, with their whole timelines."""
    rounds = replay.scores.rounds
    everyone = np.count_nonzero(shown.person) == len(rounds.row)
    return replay if everyone else replace(replay, shown=np.isin(rounds.people, shown.person))


def of_ratings(project: Project, shown: Results, job: Job) -> Replay:
    """By the default scorer, of the people among these posts."""
    whole = replace(read_results(project, shown.run), measure=shown.measure)
    return narrowed(replayed(project, whole, Scorer(), job), shown)


def import_truth(project: Project, path: Path) -> str:
    with project.transaction() as db:
        people, said = stored_participants.people_by_name(db), list(read_truth(path))
        gone = erasure.erased(db)
        said = [truth for truth in said if not gone(truth.subject)]
        audit.record(project, "import", "who is truly positive", path)
        for truth in said:
            stored_threads.add_truth(db, None, truth)
        project.renew()
    strangers = sum(truth.subject not in people and account_key(truth.subject) not in people for truth in said)
    return f"Imported the truth of {counted(len(said), 'subject')}, of whom {strangers:,} have no posts here."


def in_use(project: Project) -> bool:
    """Whether there is a truth to measure by, or someone has acted on an alert."""
    with project.reading() as db:
        return bool(stored_threads.truths(db) or stored.follow_ups(db))


def decide(project: Project, person: int, decision: str) -> None:
    if not 0 < len(decision := decision.strip()) <= LONGEST_NOTE:
        raise DepRiskError(f"Say what was decided, in up to {LONGEST_NOTE:,} characters.")
    with project.brief_transaction() as db:
        stored.add_follow_up(db, person, decision, audit.user())


def follow_ups(project: Project) -> dict[int, list[FollowUp]]:
    """By person, oldest first."""
    found: dict[int, list[FollowUp]] = {}
    with project.reading() as db:
        merged = stored_participants.merged(db)
        for each in stored.follow_ups(db):
            found.setdefault(merged.get(each.person, [each.person])[0], []).append(each)
    return found


def names(project: Project, replay: Replay, source_ids: bool) -> list[str]:
    if source_ids:
        audit.record(project, audit.REVEAL, "the names of the people in early alerts")
    with project.reading() as db:
        called = stored_posts.source_names(db) if source_ids else replay.scores.rounds.posts.names.people
    return [called[person] for person in replay.scores.rounds.people.tolist()]


def write_decisions(project: Project, replay: Replay, policy: Policy, folder: Path, source_ids: bool, job: Job) -> int:
    """eRisk's, a file a round, with everyone in each. Returns the number of rounds."""
    scores, nicks = replay.scores, names(project, replay, source_ids)
    alerts, last, rows = (
        scores.alert_rounds(policy),
        np.full(len(nicks), UNSCORED),
        np.flatnonzero(replay.shown).tolist(),
    )
    order, rounds = np.argsort(scores.round, kind="stable"), int(scores.rounds.rounds[rows].max(initial=0))
    edges, values = np.searchsorted(scores.round[order], np.arange(rounds + 1) + 1), replay.ranked_by(policy)
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob("round_[0-9][0-9][0-9][0-9].json"):
        earlier.unlink()
    for number in range(rounds):
        job.report("Writing the decisions", number, rounds, "rounds")
        now = order[edges[number] : edges[number + 1]]
        last[scores.row[now]] = values[now]
        decided, figures = ((alerts > 0) & (alerts <= number + 1)).tolist(), last.round(6).tolist()
        decisions = [{"nick": nicks[row], "decision": int(decided[row]), "score": figures[row]} for row in rows]
        with replacing(folder / f"round_{number + 1:04}.json") as partial:
            partial.write_text(json.dumps(decisions), "utf-8")
    audit.record(project, audit.EXPORT, "decision files", folder, job)
    return rounds
