"""The privacy page's claims, checked from outside the program."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PASSPHRASE

HERE = Path(__file__).parent
MARKS = [mark.encode(code) for mark in ("zqmark", PASSPHRASE) for code in ("utf-8", "utf-16-le")]
ON_LINUX = pytest.mark.skipif(not shutil.which("strace"), reason="needs Linux, with strace")


@ON_LINUX
def test_only_a_download_connects_and_nothing_is_written_in_the_clear(model, tiny, hub, tmp_path, home):
    hub.status = 404
    hub.files["config.json"] = hub.files["tokenizer.json"] = b"{}"
    for name in ("in", "out", "user", "temp"):
        (tmp_path / name).mkdir(0o700)
    levels, moods = ("Low", "High"), ("We had tea with the zqmarkword", "I feel hopeless about the zqmarkword")
    rows = (
        f"zqmarkname{n % 4},2024-01-{n + 1:02},{moods[n % 2]} {n} times.,{levels[n % 2]},{levels[n % 3 > 0]}\n"
        for n in range(24)
    )
    (tmp_path / "in/posts.csv").write_text(posts := "author,date,text,a,b\n" + "".join(rows))
    (tmp_path / "in/posts.csv.gz").write_bytes(gzip.compress(posts.replace("times", "days").encode()))
    (tmp_path / "in/roster.csv").write_text("study_id,account\nS1,zqmarkname1\n")
    (tmp_path / "in/scores.csv").write_text("study_id,date,phq9\nS1,2024-01-20,9\n")
    secrets = {f"DEPRISK_{kind}PASSPHRASE": PASSPHRASE + "!" * (kind == "PACKET_") for kind in ("", "NEW_", "PACKET_")}
    folders = {
        "HOME": "user",
        "TMPDIR": "temp",
        "XDG_CACHE_HOME": "user",
        "XDG_CONFIG_HOME": "user",
        "XDG_DATA_HOME": "user",
    }
    done = subprocess.run(
        ["strace", "-f", "--seccomp-bpf", "-y", "-o", "in/calls", "-e", "trace=network,creat,open,openat", sys.executable, "-B", HERE / "journey.py", tiny],
        cwd=tmp_path, env=os.environ | secrets | {name: str(tmp_path / place) for name, place in folders.items()},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900,
    )  # fmt: skip
    assert done.returncode == -9, done.stderr[-3000:]
    assert "zqmark" not in done.stderr and "Traceback" not in done.stderr

    calls = (tmp_path / "in/calls").read_text().splitlines()
    assert len([call for call in calls if re.search(r"socket\(AF_(INET|PACKET)", call)]) == len(hub.seen) > 0
    assert all(
        f"htons({hub.server_port})" in call for call in calls if "sa_family=AF_INET" in call and "connect(" in call
    )
    for request in hub.seen:
        assert not {"authorization", "cookie"} & set(map(str.lower, request))
        assert "hf_private" not in str(request)

    written = {
        Path(path)
        for call in calls
        if re.search("O_CREAT|O_WRONLY|O_TMPFILE", call)
        for path in re.findall(r"= \d+<([^<>]+)", call)
    }
    assert not [
        p
        for p in written
        if not (
            p.is_relative_to(tmp_path)
            or p.is_relative_to(home)
            or p.parts[1] in ("dev", "proc")
            or "__pycache__" in p.parts
        )
    ]
    left = [
        p
        for folder in (tmp_path, home)
        for p in folder.rglob("*")
        if p.is_file() and not p.is_relative_to(tmp_path / "in")
    ]
    assert tmp_path / "s.deprisk-wal" in left
    for path in left:
        assert path.is_relative_to(tmp_path / "out") or not any(mark in path.read_bytes() for mark in MARKS), path
        assert (
            path.stat().st_mode & 0o077 == 0
            or path.is_relative_to(home / "models")
            or path.suffix == ".bundle"
            or path.is_relative_to(tmp_path / "user")
        ), path
    assert "zqmarkname" in (tmp_path / "out/round_0001.json").read_text()  # the search would have found it


@ON_LINUX
def test_a_crash_dumps_no_memory(cli):
    running = cli("doctor", wait=False)
    limits = Path(f"/proc/{running.pid}/limits")
    while int(Path(f"/proc/{running.pid}/coredump_filter").read_text(), 16):
        assert running.poll() is None
    assert re.search(r"Max core file size +0 +0", limits.read_text())
    running.communicate()


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_killed_at_200_random_moments_the_project_opens_whole(model, tmp_path):
    done = subprocess.run([sys.executable, HERE / "kills.py", "200"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["import", "50", "label", "50", "erase", "50", "passphrase", "50"], done.stderr[
        -3000:
    ]
