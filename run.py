"""Set DepRisk up in `.venv`, then run it: `python run.py demo`, `python run.py test`, or any other command."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    """Does nothing when the last install finished and the requirements are unchanged."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp, wanted = ENVIRONMENT / "installed", hashlib.sha256(requirements + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing DepRisk. The first time, compiling llama.cpp takes several minutes.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True)
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "-e", ".[test]"]
    without_vision_code = {"CMAKE_ARGS": f"-DLLAVA_BUILD=OFF {os.environ.get('CMAKE_ARGS', '')}".strip()}
    if subprocess.call(command, cwd=ROOT, env=os.environ | without_vision_code, stdout=sys.stderr):
        sys.exit("The install failed, for the reason above. It needs the network and a C++ compiler.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    install()
    if arguments[:1] == ["test"]:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "deprisk_desktop", *arguments])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything checks the version)
        sys.exit("DepRisk needs Python 3.11 or later.")
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
