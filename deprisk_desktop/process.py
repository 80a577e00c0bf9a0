"""What every process of the program does first, and how it starts another."""

import contextlib
import os
import sys
from pathlib import Path

FROZEN = getattr(sys, "frozen", False)
RUN_MODULE = "--run-module"  # an installed app has no interpreter to give -m to


def harden() -> None:
    """Files are for their owner alone, and a crash writes no memory to disk: it would hold posts and the key."""
    os.umask(0o077)
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetErrorMode(0x0002)  # no Windows Error Reporting
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):  # Linux ignores that limit when a service collects the dumps
            Path("/proc/self/coredump_filter").write_text("0")


def command_for(module: str) -> list[str]:
    if not FROZEN:
        return [sys.executable, "-P", "-m", module]
    # On Windows, only the command line's program has pipes.
    return [str(Path(sys.executable).with_name("deprisk" + ".exe" * (sys.platform == "win32"))), RUN_MODULE, module]
