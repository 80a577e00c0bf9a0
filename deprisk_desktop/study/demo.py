"""The demo: an invented study, in a real encrypted project, for the real model to label."""

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.locations import shipped
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import labelling, projects, self_states
from deprisk_desktop.study.importing import ImportOptions, import_file

NOTICE = "Every person and post in the demo study is invented, and was written by a language model."


def open_demo(job: Job | None = None) -> Project:
    """Made on first use, with its posts imported."""
    path = projects.demo_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    project = (projects.open_project if path.exists() else projects.create_project)(path, projects.DEMO_PASSPHRASE)
    try:
        if not project.setting("demo"):
            with project.transaction():
                import_file(project, shipped("resources", "demo", "posts.csv"), ImportOptions(dataset="invented"), job)
                project.set_setting("demo", 1)
    except BaseException:
        project.close()
        raise
    return project


def label_demo(project: Project, job: Job) -> Run:
    """The self-states, and then the emotions, which as the later run are shown first."""
    labelling.label(project, self_states.STARTER_ORDER, job)
    return labelling.label(project, job=job).run
