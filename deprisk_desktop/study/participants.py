"""Give a project its roster and its questionnaire scores."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.participants import account_key
from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.importers.columns import fold
from deprisk_desktop.importers.dates import DateOrder
from deprisk_desktop.importers.participants import read_assessments, read_roster
from deprisk_desktop.store import erasure
from deprisk_desktop.store import participants as stored
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit

NO_MATCH = "matches no one in the roster or among the authors"


@dataclass(frozen=True)
class Roster:
    participants: int
    with_posts: int
    without_posts: list[str]  # study ids
    other_authors: int

    def lines(self) -> list[str]:
        if not self.participants:
            return ["There is no roster."]
        some = ", ".join(self.without_posts[:10]) + ", …" * (len(self.without_posts) > 10)
        lines = [
            f"The roster has {counted(self.participants, 'participant')}, of whom {self.with_posts:,} have posts here."
        ]
        lines += [f"With no posts yet: {some}."] * bool(some)
        return lines + [f"Not on the roster: {counted(self.other_authors, 'author')}."] * bool(self.other_authors)


@dataclass(frozen=True)
class ScoresReport:
    added: dict[str, int]  # by instrument
    problems: list[RowProblem]

    def lines(self) -> list[str]:
        rows = defaultdict[str, list[str]](list)
        for problem in self.problems:
            rows[problem.cause].append(str(problem.row))
        lines = [f"Imported {counted(number, 'score')} of {name}." for name, number in self.added.items()]
        skipped = [f"Skipped, as it {cause}" if cause[0] != "a" else f"Skipped, as {cause}" for cause in rows]
        return (lines or ["Imported no scores."]) + [
            f"{why}: row {', '.join(dict.fromkeys(numbers))}."
            for why, numbers in zip(skipped, rows.values(), strict=True)
        ]


def set_roster(project: Project, path: Path | None, date_order: DateOrder | None = None) -> Roster:
    """In place of any other; None removes it. No post is removed."""
    _require_own(project)
    accounts = read_roster(path, date_order) if path else []
    with project.transaction() as db:
        gone = erasure.erased(db)
        withdrawn = {account.study_id for account in accounts if gone(account.name)}
        stored.replace_roster(db, (account for account in accounts if account.study_id not in withdrawn))
        audit.record(project, "import" if path else "removal", "the roster", path)
        project.renew()
    return roster(project)


def roster(project: Project) -> Roster:
    with project.reading() as db:
        listed = dict.fromkeys(account.study_id for account in stored.roster(db).values())
        present = dict(stored.merged(db).values())
        authors = len(np.setdiff1d(stored_posts.columns(db)["person"], [0, *present])) if listed else 0
    with_posts = set(present.values())
    absent = [study_id for study_id in listed if study_id not in with_posts]
    return Roster(len(listed), len(listed) - len(absent), absent, authors)


def import_scores(project: Project, path: Path, date_order: DateOrder | None = None) -> ScoresReport:
    """A score for the same person, questionnaire and time as one imported before takes its place."""
    _require_own(project)
    added, problems, seen = defaultdict[str, int](int), [], dict[object, float]()
    with project.transaction() as db:
        accounts = stored.known_names(db)
        # One participant's study id can be another's account, as where both are numbers.
        study_ids = accounts | {account_key(each.study_id): each.study_id for each in stored.roster(db).values()}
        instruments = {fold(a.instrument): a.instrument for each in stored.assessments(db).values() for a in each}
        for item in read_assessments(path, date_order):
            if isinstance(item, RowProblem):
                problems.append(item)
                continue
            row, name, assessment, by_account = item
            assessment = assessment._replace(
                instrument=instruments.setdefault(fold(assessment.instrument), assessment.instrument)
            )
            if not (who := (accounts if by_account else study_ids).get(account_key(name))):
                problems.append(RowProblem(row, NO_MATCH))
            elif (key := (who, *assessment[:2])) in seen:
                problems.append(RowProblem(row, "repeats an earlier row's person, questionnaire and date"))
            else:
                stored.add_assessment(db, who, assessment)
                seen[key], added[assessment.instrument] = assessment.score, added[assessment.instrument] + 1
        audit.record(project, "import", counted(sum(added.values()), "score"), path)
        project.renew()
    return ScoresReport(dict(added), problems)


def remove_scores(project: Project, instrument: str) -> int:
    with project.transaction() as db:
        if not (removed := stored.remove_assessments(db, instrument)):
            raise DepRiskError(f'This project has no scores of "{instrument}". Check its name.')
        project.renew()
    return removed


def _require_own(project: Project) -> None:
    if project.setting("demo"):
        raise DepRiskError("The demo's passphrase is public, so it takes no other data. Make a new project for them.")
