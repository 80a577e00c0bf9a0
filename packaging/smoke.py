"""Use a built app as a new user would, offline and with no Python on the path: `python packaging/smoke.py DEPRISK`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def main(program: Path, folder: Path) -> None:
    kept = {name: value for name, value in os.environ.items() if name.upper() in ("SYSTEMROOT", "TEMP", "TMP")}
    homes = dict.fromkeys(("HOME", "USERPROFILE", "DEPRISK_HOME"), str(folder))
    environment = (
        kept
        | homes
        | {"PATH": "", "DEPRISK_OFFLINE": "1", "DEPRISK_PASSPHRASE": "smoke", "QT_QPA_PLATFORM": "offscreen"}
    )

    def deprisk(*arguments: str, seconds: int = 900) -> str:
        done = subprocess.run(
            [program, *arguments], cwd=folder, env=environment, stdout=subprocess.PIPE, timeout=seconds, check=True
        )
        return done.stdout.decode()

    for module in ("nltk.stem.porter", "pyarrow.parquet.core"):  # not used below; NLTK also needs a working OpenSSL
        deprisk("--run-module", module)
    assert "severe" in deprisk("demo")
    print(deprisk("doctor"))
    (folder / "posts.csv").write_text(
        "author,date,text\na,2024-01-01,I feel hopeless and alone.\nb,2024-02-01,We had a nice tea.\n"
    )
    deprisk("new", "s.deprisk")
    deprisk("import", "s.deprisk", "posts.csv")
    deprisk("label", "s.deprisk")
    for command, name in (
        ("export", "out.xlsx"),
        ("import", "out.xlsx"),
        ("report", "out.html"),
        ("report", "out.pdf"),
    ):
        deprisk(command, "s.deprisk", name, *["--with-text"] * (command == "export"))
    assert len(json.loads(deprisk("alerts", "s.deprisk", "--json"))["subjects"]) == 4
    deprisk("erase", "s.deprisk", "--author", "a", "--yes")
    try:
        deprisk("s.deprisk", seconds=10)
    except subprocess.TimeoutExpired:
        print("The window stayed open. All is well.")
    else:
        sys.exit("The window closed by itself.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        main(Path(sys.argv[1]).resolve(), Path(name))
