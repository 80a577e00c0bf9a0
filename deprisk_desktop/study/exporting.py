"""Write a run's ratings to a file: the one way that anything leaves a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Selection
from deprisk_desktop.reports import tables
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.intake import source_files
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.browsing import read_results

PAGE_POSTS = 2000


def require_no_original(project: Project, out: Path) -> None:
    with project.reading() as db:
        originals = {project.path, *map(Path, source_files(db))}
    if out.exists() and out.resolve() in originals:
        raise DepRiskError(f"{out.name} is the project, or a file that it was imported from. Choose another name.")


def export_ratings(
    project: Project,
    run: Run,
    out: Path,
    *,
    with_text: bool = False,
    source_ids: bool = False,
    selection: Selection | None = None,
    job: Job | None = None,
) -> int:
    """A row a post, in import order. Returns the number of posts."""
    if out.suffix.lower() != ".csv":
        raise DepRiskError(f"This version exports CSV only. Name the file {out.stem}.csv.")
    require_no_original(project, out)
    results = read_results(project, run).select(selection or Selection())

    def rows() -> Iterator[Sequence[object]]:
        yield tables.ratings_header(run, with_text)
        for start in range(0, len(results), PAGE_POSTS):
            (job or Job()).report("Exporting", start, len(results))
            page = results.take(slice(start, start + PAGE_POSTS))
            with project.reading() as db:
                texts = stored_posts.texts(db, page.post.tolist()) if with_text else None
                sources = stored_posts.source_ids(db, page.post.tolist()) if source_ids else None
                trials = stored_runs.trials_of(db, run, page.post.tolist()) if run.trials > 1 else None
            yield from tables.ratings_rows(page, texts, sources, trials)

    tables.write_csv(out, rows())
    return len(results)
