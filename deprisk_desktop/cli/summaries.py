"""Commands that tell of people's self-states over time."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deprisk_desktop.cli import options, terminal
from deprisk_desktop.domain.errors import DepRiskError

if TYPE_CHECKING:
    from deprisk_desktop.domain.summaries import Statement, Summary
    from deprisk_desktop.study.projects import Project
    from deprisk_desktop.study.summarising import Subject

_WAYS = click.Choice(["facts", "direct", "post-by-post", "minimal", "map-reduce", "single-prompt"])


@click.command()
@terminal.project_argument
@click.option("--author", metavar="SOURCE_ID", help="One person, by the source's id or by pseudonym.")
@options.days
@click.option("--around", metavar="POST", help="Only the posts round the change at this one, such as post-17.")
@click.option("--sequences", is_flag=True, help="Each imported CLPsych sequence, with its direction.")
@click.option("--clinical", is_flag=True, help="The clinical summary in three parts, in place of the MIND summary.")
@click.option(
    "--model", metavar="NAME_OR_GGUF", help="A language model to write it; by default it is composed by rule."
)
@click.option("--way", "ways", type=_WAYS, multiple=True, help="How the model writes. Give several to compare them.")
@click.option("--edit", metavar="FILE", type=click.Path(path_type=Path), help="Keep this text as your own version.")
@click.option("--saved", is_flag=True, help="Show those that are stored, even if out of date, and write none.")
@terminal.run_option
@terminal.source_ids_option
@terminal.json_option
def summarise(
    path: Path,
    author: str | None,
    first_day: datetime | None,
    last_day: datetime | None,
    around: str | None,
    sequences: bool,
    clinical: bool,
    model: str | None,
    ways: tuple[str, ...],
    edit: Path | None,
    saved: bool,
    run_name: str | None,
    source_ids: bool,
    as_json: bool,
) -> None:
    """Summarise each person's self-states. Every sentence cites its posts, and may quote them.

    Posts that have no MIND ratings yet are labelled first.
    """
    import numpy as np

    from deprisk_desktop.domain.orders import Scope
    from deprisk_desktop.domain.summaries import CLINICAL, MIND, Method
    from deprisk_desktop.importers.source import read_small_text
    from deprisk_desktop.study import audit, browsing, library, self_states, summarising

    first, last = (day.date().isoformat() if day else None for day in (first_day, last_day))
    if sum(map(bool, (first or last, around, sequences))) > 1:
        raise DepRiskError("Give dates, --around or --sequences, and not more than one of them.")
    model = None if model and library.is_starter(model) else model
    methods = [Method(CLINICAL if clinical else MIND, model, way) for way in dict.fromkeys(ways or [None])]
    with terminal.unlock(path) as project, terminal.watched_job() as job:
        methods, posts = [summarising.named(method, job) for method in methods], None
        if author is not None:
            posts = self_states.posts_of(project, author)
        results = self_states.rated(project, run_name, job, posts)
        terminal.say(f"Run: {results.run and results.run.title}")
        if around:
            if (post := browsing.find_post(project, around)) not in (posts or [post]):
                raise DepRiskError(f"{around} is not by that author. Check the post, or leave --author out.")
            subjects = [summarising.around(results, post)]
        else:
            results = results if posts is None else results.take(np.isin(results.post, posts))
            scope = Scope(first_day=first, last_day=last)
            subjects = summarising.sequences(project, results) if sequences else summarising.everyone(results, scope)
        if not subjects:
            raise DepRiskError("There are no sequences of these posts. Import the task's file of sequences first.")
        if edit and len(subjects) * len(methods) > 1:
            raise DepRiskError("An edit is of one summary. Name the person (--author).")

        audit.record(project, audit.REVEAL, "summaries, with quotations" + " and source names" * source_ids, job=job)
        out = _Printer(project, source_ids, as_json, sequences)
        if saved and not edit:
            kept = [(subject, summary) for subject in subjects for summary in summarising.saved(project, subject)]
            if not kept:
                terminal.say("No summary of these posts is stored yet.")
            out.print(kept)
        elif edit:
            text = read_small_text(edit)
            ((subject, _),) = list(summarising.summarise(project, subjects, methods, job))
            summary = next(each for each in summarising.saved(project, subject) if each.method == methods[0])
            out.print([(subject, summarising.edit(project, subject, summary, text))])
        else:
            out.print(summarising.summarise(project, subjects, methods, job, out.hear))


class _Printer:
    def __init__(self, project: Project, source_ids: bool, as_json: bool, directed: bool) -> None:
        self._project, self._source_ids, self._as_json, self._directed = project, source_ids, as_json, directed
        self._part: str | None = None  # of the summary that is being streamed

    def hear(self, subject: Subject, statement: Statement) -> None:
        from deprisk_desktop.domain.summaries import as_text, masked_statements

        if not self._as_json:
            (statement,) = masked_statements([statement])
            author, name = self._names(subject, [statement])
            if self._part is None:
                self._show(f"{author}, {subject.scope}", bold=True)
            self._show(as_text([replace(statement, part=statement.part * (statement.part != self._part))], name))
            self._part = statement.part

    def print(self, summaries: Iterable[tuple[Subject, Summary]]) -> None:
        from deprisk_desktop.domain.summaries import KINDS, OUT_OF_DATE, as_text, masked_statements
        from deprisk_desktop.study import summarising

        records = []
        for subject, kept in summaries:
            edited = kept.edited and masked_statements(kept.edited)
            summary = replace(kept, statements=masked_statements(kept.statements), edited=edited)
            author, name = self._names(subject, [*summary.statements, *summary.current])
            direction = {"direction": summarising.direction_of(self._project, subject)} if self._directed else {}
            older = [s for s in summarising.saved(self._project, subject) if s.edited and s.out_of_date]
            if older and not summary.id:
                terminal.say(f"Your edited summary of {author} is out of date, and is kept: --saved shows it.")
            if self._as_json:
                records.append({"author": author} | _record(summary, name) | direction)
                continue
            if self._part is None:
                self._show(", ".join([author, subject.scope, *filter(None, direction.values())]), bold=True)
                self._show(as_text(summary.current, name) or "There is no rated post to summarise.")
            made = f"{KINDS[summary.method.kind]}, {summary.method.title}{', edited' * (summary.edited is not None)}."
            self._show(f"({' '.join(filter(None, (made, OUT_OF_DATE * summary.out_of_date, summary.note)))})\n")
            self._part = None
        if self._as_json:
            terminal.print_json(records)

    def _names(self, subject: Subject, statements: list[Statement]) -> tuple[str, Callable[[int], str]]:
        from deprisk_desktop.domain.posts import post_name
        from deprisk_desktop.study import summarising

        if not self._source_ids:
            return subject.pseudonym, post_name
        author, posts = summarising.source_names(self._project, subject, [p for s in statements for p in s.posts])
        return author, posts.__getitem__

    @staticmethod
    def _show(text: str, bold: bool = False) -> None:
        for line in text.split("\n"):
            terminal.show(line, bold)


def _record(summary: Summary, name: Callable[[int], str]) -> dict[str, Any]:
    def sentences(statements: Iterable[Statement]) -> list[dict[str, Any]]:
        return [
            {"text": s.text, "posts": list(map(name, s.posts))} | ({"part": s.part} if s.part else {})
            for s in statements
        ]

    method, original = summary.method, None if summary.edited is None else sentences(summary.statements)
    about = {
        "scope": summary.scope,
        "kind": method.kind,
        "model": method.model,
        "way": method.way,
        "note": summary.note,
    }
    return {"sentences": sentences(summary.current), "original": original, "out_of_date": summary.out_of_date} | about


@click.command()
@terminal.project_argument
@terminal.run_option
@terminal.json_option
def signatures(path: Path, run_name: str | None, as_json: bool) -> None:
    """Show the combinations of subelements that recur before deterioration and before improvement."""
    from dataclasses import asdict

    from deprisk_desktop.analysis import signatures as analysis
    from deprisk_desktop.domain.mind import DIRECTIONS
    from deprisk_desktop.domain.posts import post_name
    from deprisk_desktop.reports import signatures as table
    from deprisk_desktop.study import self_states

    with terminal.unlock(path) as project, terminal.watched_job() as job:
        results = self_states.rated(project, run_name, job)
    terminal.say(f"Run: {results.run and results.run.title}")
    found = analysis.signatures(results)
    records: list[dict[str, Any]] = [
        {key: value for key, value in asdict(each).items() if key not in ("way", "labels")}
        | {"before": DIRECTIONS[each.way], "subelements": table.names_of(each, results.scheme), "lift": each.lift}
        | {
            "sequences": [
                {"author": results.names.people[p], "posts": list(map(post_name, s))} for p, s in each.sequences
            ]
        }
        for each in found
    ]
    if as_json:
        terminal.print_json(records)
        return
    examples = (", ".join(sequence["posts"][-1] for sequence in record["sequences"][:3]) for record in records)
    rows = ((*table.row_of(each, results.scheme), shown) for each, shown in zip(found, examples, strict=True))
    terminal.print_table((*table.HEADINGS, "Seen before"), rows, text_columns=2)
    click.echo(table.NOTE if found else table.NONE_FOUND)
