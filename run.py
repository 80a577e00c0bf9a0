"""Set DepRisk up in `.venv`, then run it: `python run.py demo`, `python run.py test`, or any other command."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

VERSION = (ROOT / ".python-version").read_text().strip()


def base_python() -> list[str]:
    """The version that every library has a build for, whichever runs this file."""
    if "{}.{}".format(*sys.version_info) == VERSION:
        return [sys.executable]
    for command in ([f"python{VERSION}"], ["py", f"-{VERSION}"]):
        if shutil.which(command[0]) and not subprocess.run([*command, "-V"], cwd=ROOT, capture_output=True).returncode:
            return command
    sys.exit(f"DepRisk needs Python {VERSION}. Install it, beside any other version, and run this again.")


def install() -> None:
    """Does nothing when the last install finished and the requirements are unchanged."""
    requirements = b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt", ".python-version")
    )
    stamp, wanted = ENVIRONMENT / "installed", hashlib.sha256(requirements + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing DepRisk. The first time, compiling llama.cpp takes several minutes.", file=sys.stderr)
    settings = ENVIRONMENT / "pyvenv.cfg"
    outdated = settings.exists() and f"version = {VERSION}." not in settings.read_text()  # made by another Python
    subprocess.run([*base_python(), "-m", "venv", *["--clear"] * outdated, ENVIRONMENT], cwd=ROOT, check=True)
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
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
