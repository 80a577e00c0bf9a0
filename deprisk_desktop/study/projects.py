"""Make, open and remember projects."""

from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError, WrongPassphraseError
from deprisk_desktop.locations import home
from deprisk_desktop.reports.files import require_folder
from deprisk_desktop.store import keys
from deprisk_desktop.store.project import Project

__all__ = ["Project"]

SUFFIX = ".deprisk"
DEMO_PASSPHRASE = "demo"  # public: the demo holds only invented posts, and refuses any others
SHORTEST_TYPED_PASSPHRASE = 8


def create_project(path: Path, passphrase: str) -> Project:
    if not passphrase.strip():
        raise DepRiskError("A project needs a passphrase; it is never stored unencrypted. Choose one and try again.")
    check_place(path)
    return Project.create(path, passphrase)


def check_place(path: Path) -> None:
    if path.exists():
        raise DepRiskError(f"{path} already exists, and was left as it is. Open it, or choose another name.")
    require_folder(path)


def check_new_passphrase(passphrase: str, repeated: str) -> None:
    if len(passphrase.strip()) < SHORTEST_TYPED_PASSPHRASE:
        raise DepRiskError(f"Use at least {SHORTEST_TYPED_PASSPHRASE} characters. Four unrelated words work well.")
    if passphrase != repeated:
        raise DepRiskError("The two passphrases differ. Type them again.")


def open_project(path: Path, passphrase: str) -> Project:
    """The recovery key does as well as the passphrase."""
    *recovery, key = keys.Key.typed(DEMO_PASSPHRASE if is_demo(path) else passphrase, keys.read_salt(path))
    return Project.open(path, next((each for each in recovery if each.fits(path)), key))


def opens(project: Project, passphrase: str) -> bool:
    return is_demo(project.path) or project.key in keys.Key.typed(passphrase, project.key.salt)


def open_without_asking(path: Path) -> Project | None:
    """The project, if the system's keyring has its key; None if the passphrase is needed."""
    if is_demo(path):
        return open_project(path, DEMO_PASSPHRASE)
    key = keys.recall(keys.read_salt(path))
    try:
        return Project.open(path, key) if key else None
    except WrongPassphraseError:
        return None


def can_remember() -> bool:
    return keys.system_keyring() is not None


def remember_key(project: Project) -> None:
    keys.remember(project.key)


def forget_key(path: Path) -> bool:
    """Whether there was a key to forget."""
    return keys.forget(keys.read_salt(path))


def demo_path() -> Path:
    return home() / "demo" / f"Demo study{SUFFIX}"


def is_demo(path: Path) -> bool:
    return path.resolve() == demo_path().resolve()
