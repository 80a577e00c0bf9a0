"""Packets: small projects that take some posts to another computer, to be coded or labelled, and bring ratings back.

A packet has its own passphrase, and only the posts' text. Each post goes by a token that only its project can read.
"""

import contextlib
import hmac
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.masking import masked
from deprisk_desktop.domain.orders import Order
from deprisk_desktop.domain.posts import IncomingPost, Privacy
from deprisk_desktop.domain.ratings import PERSON, Run
from deprisk_desktop.domain.samples import Code
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import samples as stored_samples
from deprisk_desktop.store import vectors as stored_vectors
from deprisk_desktop.store.intake import Intake
from deprisk_desktop.store.keys import Key
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, labelling, planning, projects, sampling
from deprisk_desktop.study.runs import list_runs, unused_name
from deprisk_desktop.study.sampling import Queue

PAGE_POSTS = 2000


def pack_queue(project: Project, queue: Queue, out: Path, passphrase: str, job: Job) -> int:
    """What the coder has yet to code, with handles and addresses masked. Returns the number of posts."""
    with project.reading() as db:
        posts = [post for post, done in stored_samples.queue(db, queue.run, queue.sample) if not done]
    if not posts:
        raise DepRiskError(f"{queue.coder} has coded all of that sample. Draw another.")
    with _packet(project, posts, out, passphrase, job, masking=True) as db:
        inside = range(1, len(posts) + 1)
        sample = stored_samples.add_sample(db, queue.sample.name, "packet", {}, inside, np.zeros(0))
        stored_samples.assign(db, sampling.coder_run(db, queue.coder, queue.run.scheme), sample, inside)
    return len(posts)


def split(project: Project, order: Order, folder: Path, parts: int, passphrase: str, job: Job) -> list[Path]:
    """What the order's run has yet to rate. Each packet carries the run's recipe, so all are rated alike."""
    with project.sole_writer():
        plan = planning.plan(project, order, job)
        if plan.run.examples:
            raise DepRiskError("A prompt with examples cannot be split, as it quotes other posts. Leave them out.")
        if not plan.waiting:
            raise DepRiskError(f'"{plan.run.name}" has rated all its posts, so there is nothing to split.')
        paths = [folder / f"part-{n + 1}{projects.SUFFIX}" for n in range(min(parts, len(plan.waiting)))]
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            projects.check_place(path)
        _require_own_passphrase(project, passphrase)
        run, _ = labelling.begin(project, plan)
        for number, path in enumerate(paths):
            with _packet(project, plan.waiting[number :: len(paths)], path, passphrase, job, masking=False) as db:
                stored_runs.add_run(db, run.name, run.scheme, run.manner)
    return paths


def work(packet: Project, job: Job) -> int:
    """Returns the number of posts that were read."""
    if not packet.setting("packet") or not (runs := [run for run in list_runs(packet) if planning.resumable(run)]):
        raise DepRiskError(f"{packet.path.name} holds no labelling job for this version. Make one with `packet split`.")
    return sum(labelling.carry_out(packet, planning.plan_for(packet, run, job), job).labelled for run in runs)


def merge(project: Project, path: Path, passphrase: str, job: Job) -> list[str]:
    """What the project has already stays, unless its coder has changed it since. Returns what happened."""
    added, waiting = Counter[str](), 0
    with projects.open_project(path, passphrase) as packet, packet.reading() as theirs, project.transaction() as db:
        if packet.setting("packet") != _seal(project.setting("secret"), b"packet"):
            raise DepRiskError(f"{path.name} is not a packet of this project. Merge it into the one that made it.")
        inside = stored_posts.columns(theirs)["post"].tolist()
        tokens = dict(zip(inside, (token or "" for token, _ in stored_posts.source_ids(theirs, inside)), strict=True))
        wanted = [int(number) for token in tokens.values() if (number := token.partition("-")[0]).isdecimal()]
        known = {token: post for post, token in _tokens(project, db, wanted).items()}
        ours = {post: known[token] for post, token in tokens.items() if token in known}
        for run in stored_runs.all_runs(theirs):
            job.report(f"Merging {path.name}")
            waiting = max(waiting, len(stored_runs.unrated_posts(theirs, run)))
            if run.recipe["rater"] == PERSON:
                own = sampling.coder_run(db, run.recipe["coder"], run.scheme)
                added[own.name] += _merge_codes(theirs, run, db, own, ours)
            elif run.by_model and not run.members:
                own = _same_run(db, run)
                added[own.name] += stored_runs.take_ratings(theirs, run, db, own, ours)
        stored_vectors.take_vectors(theirs, db, ours)
        project.renew()
        audit.record(project, "merge", counted(added.total(), "rating"), path)
    lines = [f'{path.name}: added {counted(number, "rating")} to "{name}".' for name, number in added.items()]
    lines += [f"{path.name} still has {counted(waiting, 'post')} with no rating."] * bool(waiting)
    gone = len(tokens) - len(ours)
    return lines + [f"Passed over {counted(gone, 'post')} that this project does not hold."] * bool(gone)


def _merge_codes(theirs: Any, run: Run, db: Any, own: Run, ours: dict[int, int]) -> int:
    times = {note.post: note.time for note in stored_samples.notes(db, own)}
    newer = [n for n in stored_samples.notes(theirs, run) if n.post in ours and n.time > times.get(ours[n.post], 0)]
    for note in newer:
        rating = stored_runs.rating_of(theirs, run, note.post)
        code = Code(rating.answers if rating else None, note.note, note.flagged)
        stored_samples.set_code(db, own, ours[note.post], code, note.time)
    return len(newer)


def _same_run(db: Any, run: Run) -> Run:
    runs = stored_runs.all_runs(db)
    alike = [each for each in runs if each.scheme == run.scheme and each.manner == run.manner]
    if found := next((each for each in alike if each.name == run.name or each.whole), None):
        return found
    return stored_runs.add_run(db, unused_name(run.name, [each.name for each in runs]), run.scheme, run.manner)


@contextlib.contextmanager
def _packet(project: Project, posts: list[int], out: Path, passphrase: str, job: Job, masking: bool) -> Iterator[Any]:
    _require_own_passphrase(project, passphrase)
    packet = projects.create_project(out, passphrase)
    try:
        with packet, packet.transaction() as db, project.reading() as ours:
            intake = Intake(
                db, "packet", {"file": "", "sha256": "", "columns": {}, "batch": 1}, lambda *_: Privacy.PLAIN
            )
            for start in range(0, len(posts), PAGE_POSTS):
                job.report(f"Packing {out.name}", start, len(posts))
                tokens = _tokens(project, ours, page := posts[start : start + PAGE_POSTS])
                for post, text in zip(page, stored_posts.texts(ours, page), strict=True):
                    intake.add(IncomingPost(0, masked(text) if masking else text, source_id=tokens[post]))
            intake.finish()
            packet.set_setting("packet", _seal(project.setting("secret"), b"packet"))
            yield db
        audit.record(project, audit.PACKET, counted(len(posts), "post"), out)
    except BaseException:
        out.unlink()
        raise
    finally:
        Path(f"{out}.lock").unlink(missing_ok=True)


def _require_own_passphrase(project: Project, passphrase: str) -> None:
    if Key.derive(passphrase, project.key.salt) == project.key:
        raise DepRiskError("Whoever has the packet could then open the project. Give the packet another passphrase.")


def _tokens(project: Project, db: Any, posts: list[int]) -> dict[int, str]:
    """A copy of the project may have given the same number to another post."""
    secret = project.setting("secret")
    return {post: f"{post}-{_seal(secret, identity)}" for post, identity in stored_posts.identities(db, posts)}


def _seal(secret: bytes, message: bytes) -> str:
    return hmac.digest(secret, b"\0" + message, "sha256")[:8].hex()
