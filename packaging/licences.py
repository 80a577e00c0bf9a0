"""List the licence of all that an installer carries, and refuse any under the GPL."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

HERE = Path(__file__).parent
_GPL = re.compile(r"(?<![L\w])A?GPL|GNU (Affero )?General Public")


def dependencies(name: str = "deprisk-desktop", seen: set[str] | None = None) -> Iterator[metadata.Distribution]:
    seen = set() if seen is None else seen
    for needed in map(Requirement, metadata.requires(name) or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            found = metadata.distribution(needed.name)
            if found.name not in seen:
                seen.add(found.name)
                yield found
                yield from dependencies(needed.name, seen)


def licence_of(package: metadata.Distribution) -> str:
    about = package.metadata
    classified = [each.rpartition(" :: ")[2] for each in about.get_all("Classifier", []) if each.startswith("License")]
    return (
        about.get("License-Expression") or " OR ".join(classified) or about.get("License", "see below").splitlines()[0]
    )


def write(out: Path, engine: Path) -> None:
    packages = sorted(dependencies(), key=lambda package: package.name.lower())
    for package in packages:
        if all(_GPL.search(choice) for choice in licence_of(package).split(" OR ")):
            sys.exit(f"{package.name} is under {licence_of(package)}, and may not ship.")
    parts = [
        (HERE / "NOTICE.txt").read_text("utf-8"),
        "\n".join(f"{p.name} {p.version}: {licence_of(p)}" for p in packages),
    ]
    python = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    texts = [("llama.cpp", engine / "LICENSE"), *(("Python", path) for path in python if path.exists())]
    for package in packages:
        own = (
            file for file in package.files or () if re.search(r"licen[cs]e|copying|notice", str(file), re.IGNORECASE)
        )
        texts += [(f"{package.name}: {file.name}", Path(file.locate())) for file in own if ".dist-info" in str(file)]
    parts += [f"{title}\n\n{path.read_text('utf-8', 'replace')}" for title, path in texts]
    out.write_text(f"\n\n{'=' * 100}\n".join(parts), "utf-8")
