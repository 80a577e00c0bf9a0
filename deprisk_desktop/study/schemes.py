"""Find a scheme by what the user calls it, and keep, read and write the researcher's own."""

import functools
import tomllib
from pathlib import Path

import tomli_w

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.scheme_form import SchemeError, form_of, scheme_from_form
from deprisk_desktop.domain.schemes import Question, Scheme
from deprisk_desktop.importers.source import read_small_text
from deprisk_desktop.locations import shipped
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import schemes as stored
from deprisk_desktop.store.project import Project

DEFAULT_SCHEME = "emotions"


@functools.cache
def shipped_schemes() -> dict[str, Scheme]:
    files = sorted(shipped("resources", "schemes").glob("*.toml"), key=lambda file: (file.stem != DEFAULT_SCHEME, file))
    return {file.stem: _parsed(file.read_text("utf-8"), file) for file in files}


@functools.cache
def built_in_questions() -> dict[tuple[object, ...], str]:
    """The name of the shipped scheme that has each meaning. MIND's questions are answered only all together."""
    return {
        q.meaning: name for name, scheme in shipped_schemes().items() if not scheme.is_mind for q in scheme.questions
    }


def is_built_in(question: Question, scheme: Scheme) -> bool:
    """Whether the starter model and the probes know this question of the scheme."""
    if scheme.is_mind:
        return all(
            a.meaning == b.meaning for a, b in zip(scheme.questions, find_scheme(mind.SCHEME).questions, strict=True)
        )
    return question.meaning in built_in_questions()


def known_schemes(project: Project | None) -> dict[str, Scheme]:
    """Those that ship, those that the project keeps, and the latest form of any other that one of its runs used."""
    own: list[Scheme] = []
    if project:
        with project.reading() as db:
            own = [*(run.scheme for run in stored_runs.all_runs(db)), *stored.all_schemes(db)]
    shipped = shipped_schemes()
    return shipped | {"my_" * (s.name in shipped) + s.name: s for s in own if s != shipped.get(s.name)}


def find_scheme(name: str = DEFAULT_SCHEME, project: Project | None = None) -> Scheme:
    """By name, or else from the file at that path."""
    if name in (known := known_schemes(project)):
        return known[name]
    if name.lower().endswith(".toml") or Path(name).is_file():
        return read_scheme(Path(name))
    raise DepRiskError(f'There is no scheme "{name}". Choose from: {", ".join(known)}; or give a TOML file.')


def read_scheme(path: Path) -> Scheme:
    return _parsed(read_small_text(path), path)


def save_scheme(project: Project, scheme: Scheme) -> None:
    """Runs keep the scheme as it was when they began."""
    if scheme.name in shipped_schemes():
        raise SchemeError(f'"{scheme.name}" is the name of a built-in scheme. Give yours another.')
    with project.transaction() as db:
        stored.save_scheme(db, scheme)


def as_toml(scheme: Scheme) -> str:
    return tomli_w.dumps(form_of(scheme))


def write_scheme(scheme: Scheme, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(as_toml(scheme), "utf-8")


def _parsed(text: str, path: Path) -> Scheme:
    try:
        form = tomllib.loads(text)
        return scheme_from_form(form if form.keys() & {"name", "title"} else form | {"name": path.stem})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SchemeError(
            f'{path.name} is not valid TOML: {error}. Put text between straight quotes ("), not curly ones, and '
            "save it as plain text. `deprisk scheme risk` prints an example."
        ) from None
    except SchemeError as error:
        raise SchemeError(f"{path.name}: {error}") from None
