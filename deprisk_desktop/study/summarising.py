"""Summarise a person, a range of dates, the posts round a change, or a sequence; keep summaries, and their edits."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deprisk_desktop.analysis.people import people
from deprisk_desktop.domain import mind, summaries
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.masking import SEARCHABLE
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.posts import PostSequence, iso_day, post_name
from deprisk_desktop.domain.ratings import UNFIT_WARNING
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.summaries import Method, Statement, Summary
from deprisk_desktop.domain.wording import DISCLAIMER, capitalised, counted
from deprisk_desktop.library import language_files
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.store import changes as stored_changes
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import summaries as stored
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, choosing, exporting, library
from deprisk_desktop.summaries.drafting import Draft, by_rule
from deprisk_desktop.summaries.facts import Timeline
from deprisk_desktop.summaries.writer import Write, writing_with

POSTS_AROUND = 3  # on each side of a change
MOST_OFFERED_CHANGES = 40
SUMMARIES_A_TRANSACTION = 200


@dataclass(frozen=True, eq=False)
class Subject:
    """Some of one person's posts, in order, with a MIND run's ratings."""

    results: Results
    scope: str
    title: str = ""
    sequence: PostSequence | None = None

    @property
    def person(self) -> int:
        return int(self.results.person[0])

    @property
    def pseudonym(self) -> str:
        return self.results.names.people[self.person]

    @cached_property
    def basis(self) -> str:
        results = self.results
        read = (np.nan_to_num(part, nan=-9).tobytes() for part in (results.post, results.answers, results.changes))
        return hashlib.sha256(b"".join([str(results.run and results.run.id).encode(), *read])).hexdigest()[:24]


class Version(NamedTuple):
    title: str
    statements: tuple[Statement, ...]
    summary: Summary


def everyone(results: Results, scope: Scope) -> list[Subject]:
    listed = people(choosing.filtered(results, scope))
    if not len(listed):
        raise DepRiskError(
            "No post with an author passes that filter. Widen it."
            if results.person.any()
            else "These posts name no authors, and a summary is of one person. Import a file with an author column."
        )
    return [whole(listed.timeline(row), scope) for row in range(len(listed))]


def whole(timeline: Results, scope: Scope) -> Subject:
    """The timeline has passed that filter already."""
    limits = scope.in_words()
    return Subject(timeline, limits or "all posts", "The filtered posts" if limits else "All their posts")


def around(results: Results, post: int) -> Subject:
    """The post, any escalation that it is part of, and a few posts on each side."""
    if not (person := results.person[results.post == post][0]):
        raise DepRiskError(f"{post_name(post)} has no author, so it is in no timeline. Choose another post.")
    own = results.timeline_of(person)
    changes = np.nan_to_num(own.changes)
    telling = np.flatnonzero(mind.shows_a_state(own.answers) | changes.any(axis=1) | (own.post == post))
    first = last = int(np.flatnonzero(own.post[telling] == post)[0])
    ways = changes[telling, mind.ESCALATION]
    while first and ways[first] and ways[first - 1] == ways[first]:
        first -= 1
    while last + 1 < len(ways) and ways[last] and ways[last + 1] == ways[last]:
        last += 1
    start, end = telling[max(0, first - POSTS_AROUND)], telling[min(len(telling) - 1, last + POSTS_AROUND)]
    title = f"Around {iso_day(own.time[telling[first]]) or post_name(own.post[telling[first]])}"
    return Subject(own.take(slice(start, end + 1)), f"around {post_name(own.post[telling[first]])}", title)


def sequences(project: Project, results: Results) -> list[Subject]:
    """The imported ones that have posts among these."""
    with project.reading() as db:
        listed = stored_changes.all_sequences(db)
        posts = stored_posts.timeline_posts(db) if listed else {}
    subjects = []
    for sequence in listed:
        own = results.take(np.isin(results.post, [posts.get((sequence.timeline, name), 0) for name in sequence.posts]))
        if len(own):
            subject = Subject(own.take(own.timeline_order()), f"sequence {sequence.name}", sequence.name, sequence)
            subjects.append(subject)
    return subjects


def subjects_in(project: Project, timeline: Results, scope: Scope) -> list[Subject]:
    """All that can be summarised of one person: the whole, each change, and each sequence."""
    turns = timeline_of(project, subject := whole(timeline, scope)).greatest_turns(MOST_OFFERED_CHANGES)
    changes = {each.scope: each for each in (around(timeline, turn.entries[0].post) for turn in turns)}
    directed = [
        replace(each, title=f"{each.title}: {direction_of(project, each) or 'no direction'}")
        for each in sequences(project, timeline)
    ]
    return [subject, *changes.values(), *directed]


def timeline_of(project: Project, subject: Subject) -> Timeline:
    results, posts = subject.results, subject.results.post.tolist()
    assert results.run
    with project.reading() as db:
        return Timeline(results, stored_posts.texts(db, posts), stored_runs.evidence_of(db, results.run, posts))


def direction_of(project: Project, subject: Subject) -> str | None:
    return mind.DIRECTIONS.get(timeline_of(project, subject).direction)


def saved(project: Project, subject: Subject) -> list[Summary]:
    """Newest first, each saying whether it is out of date."""
    with project.reading() as db:
        kept = [each for each in stored.summaries_of(db, subject.person) if each.scope == subject.scope]
    return [replace(each, out_of_date=each.basis != subject.basis) for each in kept]


def versions(project: Project, subject: Subject, kind: str) -> list[Version]:
    """Edits and models' summaries, newest first, and the rule's as it now stands."""
    kept = [s for s in saved(project, subject) if s.method.kind == kind and (s.edited or s.method.model)]
    if not any(summary.method == Method(kind) and not summary.out_of_date for summary in kept):
        kept.append(write(project, subject, Method(kind)))
    return [
        Version(capitalised(title) + " (out of date)" * summary.out_of_date, statements, summary)
        for summary in kept
        for title, statements in (("your edit", summary.edited), (summary.method.title, summary.statements))
        if statements is not None
    ]


def write(
    project: Project,
    subject: Subject,
    method: Method,
    writer: Write | None = None,
    heard: Callable[[Subject, Statement], object] = lambda *_: None,
) -> Summary:
    """Nothing is stored. `heard` gets each of a model's statements as soon as it has passed the check."""
    timeline, run = timeline_of(project, subject), subject.results.run
    notes = [UNFIT_WARNING] * bool(run and run.unfit)
    if unrated := timeline.posts - len(timeline.entries):
        notes.append(f"Left out, as not rated: {counted(unrated, 'post')} of {timeline.posts:,}.")
    if writer and timeline.entries:
        draft, statements = Draft(timeline, method, writer), []
        for statement in draft:
            statements.append(statement)
            heard(subject, statement)
        notes.append(draft.note)
    else:
        statements = by_rule(timeline, method.kind)
    return Summary(subject.person, subject.scope, method, subject.basis, tuple(statements), " ".join(notes))


def summarise(
    project: Project,
    subjects: list[Subject],
    methods: Iterable[Method],
    job: Job,
    heard: Callable[[Subject, Statement], object] = lambda *_: None,
) -> Iterator[tuple[Subject, Summary]]:
    """Each by each method, which share one model. A stored summary that is up to date stands; others are written."""
    methods, fresh = list(methods), list[Summary]()

    def store() -> None:
        with project.transaction() as db:
            while fresh:
                stored.keep(db, fresh.pop(0))

    with project.sole_writer(), _writer(methods[0].model, job) as writer:
        for number, subject in enumerate(subjects):
            job.report("Summarising", number, len(subjects), "summaries")
            current = {each.method: each for each in reversed(saved(project, subject)) if not each.out_of_date}
            for method in methods:
                if not (summary := current.get(method)):
                    fresh.append(summary := write(project, subject, method, writer, heard))
                if writer or len(fresh) >= SUMMARIES_A_TRANSACTION:
                    store()
                yield subject, summary
        store()


def named(method: Method, job: Job) -> Method:
    """With the model under its name in the library."""
    return replace(method, model=language_model(method.model, job).name) if method.model else method


def edit(project: Project, subject: Subject, summary: Summary, text: str) -> Summary:
    """The summary as it was written is kept beside the researcher's version."""
    with project.transaction() as db:
        columns = stored_posts.columns(db)
        edited = summaries.from_text(text, set(columns["post"][columns["person"] == subject.person].tolist()))
        summary = summary if summary.id else stored.keep(db, summary)
        stored.set_edited(db, summary, edited)
    return replace(summary, edited=edited)


def source_names(project: Project, subject: Subject, posts: list[int]) -> tuple[str, dict[int, str]]:
    """What the source called the person, and these posts."""
    with project.reading() as db:
        (_, author), *names = stored_posts.source_ids(db, [int(subject.results.post[0]), *posts])
    return author or "", {post: name or post_name(post) for post, (name, _) in zip(posts, names, strict=True)}


def export(project: Project, path: Path, subject: Subject, version: Version) -> None:
    exporting.require_no_original(project, path)
    heading = (
        f"{summaries.KINDS[version.summary.method.kind]} of {subject.pseudonym}, {subject.scope}. {version.title}."
    )
    parts = (
        heading,
        summaries.as_text(summaries.masked_statements(version.statements)),
        version.summary.note,
        SEARCHABLE,
        DISCLAIMER,
    )
    with replacing(path) as partial:
        partial.write_text("\n\n".join(filter(None, parts)) + "\n", "utf-8")
    audit.record(project, audit.EXPORT, "a summary, with quotations", path)


def _writer(model: str | None, job: Job) -> contextlib.AbstractContextManager[Write | None]:
    if not model:
        return contextlib.nullcontext()
    return writing_with(language_files.verified_path(language_model(model, job), job), job)


def language_model(name: str, job: Job) -> LanguageFile:
    if not isinstance(model := library.find_model(name, job), LanguageFile):
        raise DepRiskError(f"{name} cannot write. Choose a language model, or leave the model out to write by rule.")
    return model
