"""Masking, erasure, backups, the passphrase, the log, the lock and offline mode."""

import json
import shutil
import time
from pathlib import Path

import pytest
import sqlcipher3
from conftest import PASSPHRASE, read_csv
from PySide6.QtWidgets import QMessageBox
from test_alerts import thread

from deprisk_desktop.domain import errors
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.masking import masked
from deprisk_desktop.gui.dialogs.base import FormDialog, TableDialog
from deprisk_desktop.gui.dialogs.passphrase import AskPassphraseDialog
from deprisk_desktop.gui.dialogs.safekeeping import FileWorkDialog, RecoveryDialog
from deprisk_desktop.gui.workspace import PAGES
from deprisk_desktop.library import offline
from deprisk_desktop.store import copies
from deprisk_desktop.study import audit, browsing, projects, safekeeping

POSTS = (
    "author,date,text\nquokka,2024-01-01,I feel hopeless about the marmalade. Ask @quokka.\nbo,2024-01-02,We had tea.\n"
)
NEW = "some other plain words"


def plain_pages(path):
    """All of the file as it is under the encryption, with its free pages."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    with projects.open_project(path, PASSPHRASE) as project:
        secret = project.key.secret
    content = path.read_bytes()
    pages = [content[start + 16 * (not start) : start + 4096] for start in range(0, len(content), 4096)]
    return b"".join(Cipher(algorithms.AES(secret), modes.CBC(p[-80:-64])).decryptor().update(p[:-80]) for p in pages)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ask @ann_b, /u/Bo-1 or u/cy.", "ask [handle], [handle] or [handle]."),
        ("@ann@m.example and a.b+c@uni.example.org!", "[handle] and [email]!"),
        (
            "see https://x.example/a?b=1, www.b.example or bit.ly/3x and mysite.com.",
            "see [link], [link] or [link] and [link].",
        ),
        ("call +44 20 7946 0000, (555) 010-0199 or 555.0100199", "call [phone], [phone] or [phone]"),
        ("on 2024-03-01 10:30 I took 20mg.It cost $1,000,000 in 2019-2020 and/or so", None),
    ],
)
def test_masking(text, expected):
    assert masked(text) == (expected or text)


def test_erasure_leaves_nothing_and_nothing_returns(project, add, model, cli, tmp_path):
    (tmp_path / "roster.csv").write_text("study_id,account\nS-wombat,quokka;numbat\nS2,bo\n")
    (tmp_path / "scores.csv").write_text("study_id,date,phq9\nS-wombat,2024-01-02,9\n")
    talk = json.dumps([thread(1, ["I agree."], "A word on the marmalade.")]).replace('"other"', '"numbat"')
    add(POSTS)
    add("author,text\nnumbat,More marmalade for me.\n", "export_numbat.csv")
    add(talk, "subject_A.json")
    project.close()
    for command in (
        "roster roster.csv",
        "scores scores.csv",
        "label",
        "summarise",
        "export out.csv --with-text",
        "backup b.deprisk",
    ):
        cli(command.split()[0], "study.deprisk", *command.split()[1:])
    cli("alerts", "study.deprisk", "--decide", "quokka", "Rang about the marmalade")
    assert read_csv(tmp_path / "out.csv")[0]["text"].endswith("Ask [handle].")
    shutil.copy(project.path, own := Path(f"{project.path}.format-1.backup"))
    assert b"marmalade" in plain_pages(project.path)

    assert "--yes" in cli("erase", "study.deprisk", "--author", "quokka", ok=False).err
    said = cli("erase", "study.deprisk", "--author", "quokka", "--yes").out
    assert all(name in said for name in ("2 posts", "out.csv", "b.deprisk", "posts.csv"))
    assert not own.exists()
    (tmp_path / "export_numbat.csv").rename(tmp_path / "again.csv")
    (tmp_path / "more.json").write_text(talk.replace("s1", "s2"))
    for _ in range(2):
        pages = plain_pages(project.path).lower()
        assert b"we had tea" in pages
        assert not [word for word in (b"marmalad", b"quokka", b"numbat", b"wombat") if word in pages]
        cli("import", "study.deprisk", "posts.csv", "again.csv", "more.json")
        cli("roster", "study.deprisk", "roster.csv")
    actions = [entry["action"] for entry in json.loads(cli("log", "study.deprisk", "--json").out)]
    assert {"import", "run", "export", "reveal", "backup", "erasure"} <= set(actions)


def test_erasure_waits_for_other_windows(project, add, cli):
    add(POSTS)
    assert "another window" in cli("erase", "study.deprisk", "--author", "bo", "--yes", ok=False).err
    assert len(browsing.read_results(project, None)) == 2


def test_a_new_passphrase_reaches_the_backup_made_before_a_migration(tmp_path, request, cli):
    path = shutil.copy(request.path.parent / "data" / "format-1.project", tmp_path / "old.deprisk")
    said = cli("passphrase", path, env={"DEPRISK_NEW_PASSPHRASE": NEW}).out
    recovery = said.partition("Recovery key: ")[2].split()[0]
    with projects.open_project(path, recovery) as project:
        (backup,) = copies.own_backups(project)
        posts = len(browsing.read_results(project, None))
    for file in (path, backup):
        with pytest.raises(errors.WrongPassphraseError):
            projects.open_project(file, PASSPHRASE)
    connection = sqlcipher3.connect(backup)
    connection.execute(f"PRAGMA key = '{NEW}'")
    assert connection.execute("SELECT count(*), user_version FROM posts, pragma_user_version").fetchone() == (posts, 1)
    connection.close()


def test_a_backup_is_made_while_a_job_holds_the_project(project, add, cli, tmp_path):
    add(POSTS)
    with project.sole_writer():
        cli("backup", "study.deprisk", "copy.deprisk")
    assert "2 posts" in cli("info", "copy.deprisk").out
    assert "already exists" in cli("backup", "study.deprisk", "study.deprisk", ok=False).err


@pytest.mark.parametrize("page", ["the header", "settings", "texts"])
def test_damage_is_named_and_left_untouched(project, add, tmp_path, page):
    add(POSTS)
    with project.reading() as db:
        pages = dict(db.execute("SELECT name, rootpage - 1 FROM sqlite_master").fetchall()) | {"the header": 0}
    project.close()
    content = bytearray(project.path.read_bytes())
    content[4096 * pages[page] + 1000] ^= 1
    project.path.write_bytes(content)
    with pytest.raises(errors.DamagedProjectError), projects.open_project(project.path, PASSPHRASE) as opened:
        safekeeping.back_up(opened, tmp_path / "copy.deprisk", Job())
    assert project.path.read_bytes() == content
    assert not list(tmp_path.glob("copy*"))


def test_a_synced_folder_is_warned_of(cli, tmp_path):
    (tmp_path / "OneDrive - Uni").mkdir()
    assert "synced" in cli("new", "OneDrive - Uni/s.deprisk").err
    assert not cli("new", "boxes.deprisk").err


def test_offline_mode_stops_even_a_download(cli, hub, monkeypatch, tmp_path):
    cli("offline", "on")
    assert "offline mode" in cli("models", "download", "starter", ok=False).err
    assert not hub.seen
    monkeypatch.setattr(offline, "ADMINISTRATORS", tmp_path)
    with pytest.raises(errors.DepRiskError, match="administrator"):
        offline.switch(False)


def test_locking_clears_the_screen_until_the_passphrase(user, project, add):
    add(POSTS)
    window = user.window
    window.show_project(project).privacy.show_log()
    log, space = user.dialog(TableDialog), user.settle()
    window.idle_watch.touched = time.time() - 3600
    user.wait(window.lock_page.isVisible)
    assert not (space.isVisible() or log.isVisible() or any(menu.isEnabled() for menu in window.menuBar().actions()))
    for typed in ("wrong", PASSPHRASE):
        assert not space.isVisible()
        window.lock_page.passphrase.setText(typed)
        user.press(window.lock_page, "Unlock")
        user.wait(lambda: window.lock_page.lane.idle)
    assert space.isVisible() and log.isVisible()
    log.accept()


def test_revealing_erasing_and_a_new_passphrase_in_the_window(user, project, add):
    add(POSTS)
    user.window.show_project(project)
    user.settle().pages.setCurrentRow(PAGES.index("People"))
    user.press(user.settle(), "Name…")
    user.press(user.dialog(QMessageBox), "Show it")
    user.settle()
    box = user.dialog(QMessageBox)
    assert box.text() == "quokka"
    box.accept()
    user.window.tasks.privacy.erase()
    user.click(user.dialog(FormDialog).confirm)
    user.press(user.dialog(QMessageBox), "Erase")
    user.click(user.dialog(FileWorkDialog).confirm)
    assert user.settle().snapshot.posts == 1
    user.window.tasks.privacy.change_passphrase()
    dialog = user.dialog(AskPassphraseDialog)
    for box in (dialog.passphrase, dialog.repeated):
        box.setText(NEW)
    user.click(dialog.confirm)
    user.click(user.dialog(FileWorkDialog).confirm)
    user.click(user.dialog(RecoveryDialog).confirm)
    with projects.open_project(project.path, NEW) as again:
        assert [entry.action for entry in audit.entries(again)] == ["import", "reveal", "erasure", "passphrase changed"]
