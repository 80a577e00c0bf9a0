"""Failures that a user can act on. Each message names the cause and the way on, and never quotes a post."""

import errno


class DepRiskError(Exception):
    """Shown to the user as it stands, with no traceback."""


class WrongPassphraseError(DepRiskError):
    pass


class NotAProjectError(DepRiskError):
    pass


class NewerFormatError(DepRiskError):
    pass


class DamagedProjectError(DepRiskError):
    pass


class DiskFullError(DepRiskError):
    def __init__(self, where: object) -> None:
        super().__init__(
            f"The disk that holds {where} is full, or accepts no more writing. "
            "All that was saved before is safe. Free some space and try again."
        )


class ProjectBusyError(DepRiskError):
    pass


class UnreadableFileError(DepRiskError):
    """A file to import cannot be understood as it is."""


class AmbiguousDatesError(UnreadableFileError):
    pass


class NoPostsError(UnreadableFileError):
    """It is no file of posts. Among others in a folder or archive, it is passed over."""


class CancelledError(DepRiskError):
    def __init__(self) -> None:
        super().__init__("Stopped at your request.")


def explain(error: BaseException) -> str:
    """What to tell the user. An unforeseen error gives its kind and place only: its message might hold a post."""
    if isinstance(error, DepRiskError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return str(DiskFullError(error.filename or "the file being written"))
    if isinstance(error, OSError) and error.strerror:
        return f"Could not use {error.filename or 'a file'}: {error.strerror}. Check the place and its permissions."
    if isinstance(error, MemoryError):
        return "This computer ran out of memory. Close other programs and try again; saved work is safe."
    place, trace = "", error.__traceback__
    while trace:
        place, trace = f" in {trace.tb_frame.f_globals.get('__name__')}, line {trace.tb_lineno}", trace.tb_next
    return f"DepRisk met a fault of its own ({type(error).__name__}{place}). Saved work is safe. Please report it."
