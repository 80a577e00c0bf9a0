"""Record who did what with a project."""

import getpass
from pathlib import Path

from deprisk_desktop.domain.errors import ProjectBusyError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.store import log
from deprisk_desktop.store.log import Entry
from deprisk_desktop.store.project import Project

HEADINGS = ("When (UTC)", "Who", "Action", "Detail", "Place")
# Actions by which something left the project.
EXPORT, PACKET, BACKUP = LEAVING = ("export", "packet", "backup")
REVEAL, UNDO = "reveal", "undo"


def user() -> str:
    try:
        return getpass.getuser()
    except OSError:  # a container's user may have no name
        return "unknown"


def record(project: Project, action: str, detail: str = "", place: Path | None = None, job: Job | None = None) -> None:
    """With a job, it waits for any import that holds the file."""
    while True:
        try:
            with project.brief_transaction() as db:
                where = str(place.absolute()).encode(errors="replace").decode() if place else ""
                return log.add(db, user(), action, detail, where)
        except ProjectBusyError:
            if not job:
                raise
            job.report("Waiting for an import to end, to note this in the log")


def entries(project: Project) -> list[Entry]:
    with project.reading() as db:
        return log.entries(db)
