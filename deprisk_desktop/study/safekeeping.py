"""Look after people's data: erasure, backups, the passphrase, and showing a source name."""

import re
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.store import copies, erasure, keys, log
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store.erasure import Traces
from deprisk_desktop.store.participants import merged
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, projects

RECOVERY_ADVICE = (
    "This recovery key opens the project if you forget the passphrase: type it in its place. Anyone who has it can do "
    "the same, so print it or write it down, and lock it away. A new passphrase brings a new key."
)
_SYNCED = re.compile(
    r"(dropbox|onedrive|google ?drive|my drive|icloud ?drive|mobile documents|cloudstorage|nextcloud|owncloud"
    r"|pcloud ?drive|megasync|box sync|seafile)\b.*|box",
    re.IGNORECASE,
)


def cloud_warning(path: Path) -> str:
    folder = next((part for part in path.resolve().parts[:-1] if _SYNCED.fullmatch(part)), None)
    return (
        f'This project is in "{folder}", which seems to be synced to a cloud. Its encrypted file then leaves this '
        "computer, erased people live on in old versions, and syncing can damage it. Move it to a local folder."
    ) * bool(folder)


def back_up(project: Project, out: Path, job: Job) -> str:
    projects.check_place(out)
    job.report("Copying")
    copies.back_up(project, out)
    audit.record(project, audit.BACKUP, place=out, job=job)
    return f"Wrote {out}. The same passphrase opens it."


def change_passphrase(project: Project, passphrase: str) -> list[str]:
    """No other thread may use the project meanwhile. Returns what the user should know."""
    _require_own(project)
    if not passphrase.strip():
        raise DepRiskError("A project needs a passphrase. Choose one and try again.")
    key, remembered = keys.Key.derive(passphrase, project.key.salt), keys.recall(project.key.salt) == project.key
    with project.alone():
        copies.rewrite(project, key)
    copies.finish(project)
    audit.record(project, "passphrase changed")
    if remembered:
        keys.remember(key)
    others = dict.fromkeys(entry.place for entry in audit.entries(project) if entry.action == audit.BACKUP)
    return ["The passphrase is changed, also on the backups that DepRisk made by itself."] + [
        f"Still opens with an earlier one: {place}" for place in others
    ]


def source_name(project: Project, person: int) -> str:
    """Those of all their accounts. The log says who asked."""
    with project.reading() as db:
        first, names = merged(db), stored_posts.source_names(db)
    audit.record(project, audit.REVEAL, f"the name of person {person}")
    return ", ".join(name for number, name in names.items() if first.get(number, [number])[0] == person)


def erasure_question(project: Project, author: str) -> str:
    traces = _traces(project, author)
    context = f", {counted(traces.turns, 'turn')} in other people's threads" * bool(traces.turns)
    return (
        f"Erase {traces.shown_as}, with their {counted(len(traces.posts), 'post')}{context} and all else about them, "
        "for good?"
    )


def erase(project: Project, author: str, job: Job) -> list[str]:
    """No other thread may use the project meanwhile. Returns what was done, and what is out of reach."""
    job.report("Erasing")
    with project.alone():
        traces, backups = _traces(project, author), copies.own_backups(project)
        with project.transaction() as db:
            # Their posts may have been here before, in an import that was undone.
            undone = any(entry.action == audit.UNDO for entry in log.entries(db))
            since = log.entries(db, 0 if undone else min(traces.posts, default=0))
            erasure.erase(db, traces)
            unlinked = erasure.unlinked_scores(db)
            audit.record(project, "erasure", counted(len(traces.posts), "post"))
            project.set_setting(copies.STALE, 1)
            project.renew()
            for path in backups:  # they are in older formats, which cannot be erased from
                path.unlink()
                Path(f"{path}.partial").unlink(missing_ok=True)
        copies.rewrite(project, project.key)
    heads = {entry.detail: entry.place for entry in since if entry.action == "head"}
    beyond = [f"{entry.action}: {entry.place}" for entry in since if entry.action in audit.LEAVING]
    beyond += [f"head that learned from their posts: {heads.get(head, head[:12])}" for head in traces.heads]
    beyond += [f"imported file: {file}" for file in traces.sources]
    return [
        f"Erased them, with {counted(len(traces.posts), 'post')}. No later import or packet will bring them back.",
        *[f"Deleted {counted(len(backups), 'automatic backup')}."] * bool(backups),
        *[f"The scores of {counted(unlinked, 'study id')} match no account. If one is theirs, erase it too."]
        * bool(unlinked),
        "Any copy of the project is out of reach" + (", and so are these. Delete or remake them:" if beyond else "."),
        *dict.fromkeys(beyond),
    ]


def _traces(project: Project, author: str) -> Traces:
    _require_own(project)
    with project.reading() as db:
        traces = erasure.traces_of(db, author.strip())
        if traces.people or traces.turns or traces.listed:
            return traces
        if erasure.erased(db)(author):
            raise DepRiskError("That person has been erased already.")
    raise DepRiskError("This project has no such author. Give the source's id, a study id or a pseudonym.")


def _require_own(project: Project) -> None:
    if project.setting("demo"):
        raise DepRiskError("The demo stays as it is. Make a project of your own to try this.")
