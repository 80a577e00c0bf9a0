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
from deprisk_desktop.importers.participants import read_roster
from deprisk_desktop.library import offline
from deprisk_desktop.store import copies
from deprisk_desktop.study import audit, browsing, importing, participants, projects, safekeeping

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
        ("ok...07700 900123 tel.07700900123 Mum,07700900123", "ok...[phone] tel.[phone] Mum,[phone]"),
        ("555-010-0199/555–010–0198 or (555)\xa0010 - 0199", "[phone]/[phone] or [phone]"),
        ("ann.bsky.social, ann.co.uk, see...ann.tumblr.com", "[link], [link], see...[link]"),
        (r"u/sad\_panda\_99 said", "[handle] said"),
        ("from 2019 – 2021, on 3/12/2020, pi was 3.14, so sad.It hurt", None),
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


def erase(project, name):
    return "\n".join(safekeeping.erase(project, name, Job()))


def kept(project, sql):
    with project.reading() as db:
        return sorted(value for (value,) in db.execute(sql))


def enrol(project, roster, scores):
    for name, content in (("roster.csv", roster), ("scores.csv", f"study_id,date,phq9\n{scores}")):
        project.path.with_name(name).write_text(content)
    participants.set_roster(project, project.path.with_name("roster.csv"))
    participants.import_scores(project, project.path.with_name("scores.csv"))


@pytest.mark.parametrize(("erased", "account", "study_id"), [("101", "7", "8"), ("8", "101", "7")])
def test_a_study_id_that_is_anothers_account_erases_no_one_else(project, add, erased, account, study_id):
    add(posts := "author,text\n101,one\n7,two\n")
    enrol(project, "study_id,account\n7,101\n8,7\n", "7,2024-01-02,9\n8,2024-01-02,3\n")
    with pytest.raises(errors.DepRiskError, match="more than one person"):
        erase(project, "7")
    erase(project, erased)
    participants.set_roster(project, project.path.with_name("roster.csv"))
    add(posts.replace("one", "three").replace("two", "four"))
    assert kept(project, "SELECT people.source_id FROM posts JOIN people ON person = people.id") == [account] * 2
    assert (
        kept(project, "SELECT who FROM assessments")
        == kept(project, "SELECT DISTINCT study_id FROM accounts")
        == [study_id]
    )


def test_erasure_takes_every_spelling_and_leaves_a_group_of_that_name(project, add):
    add("author,arm,reply_to,text\ncontrol,a,bo,1\nControl,a,bo,2\nu/control,a,bo,3\nbo,control,control,4\n")
    assert "3 posts" in erase(project, "control")
    assert kept(project, "SELECT value FROM post_fields") == ["[erased]", "control"]


def test_scores_are_erased_with_no_posts_or_no_roster(project, add):
    add(POSTS)
    enrol(project, "study_id,account\nS1,bo\nS3,dave\n", "S1,2024-01-02,9\nS3,2024-01-02,3\n")
    erase(project, "dave")
    participants.set_roster(project, None)
    assert "1 study id match no account" in erase(project, "bo")
    erase(project, "S1")
    assert not kept(project, "SELECT who FROM assessments")


def test_a_backup_from_before_an_undo_is_listed(project, add, tmp_path):
    add(POSTS)
    safekeeping.back_up(project, tmp_path / "early.deprisk", Job())
    importing.undo(project)
    add("author,text\ncy,1\ncy,2\ncy,3\nbo,4\n")
    assert "early.deprisk" in erase(project, "bo")


def test_a_roster_keeps_groups_and_no_remarks(project, tmp_path):
    rows = "".join(f"S{n},u{n},{'ab'[n % 2]},{'Ann Lee' * (not n)},Kin {name}\n" for n, name in enumerate("ABCDEF"))
    (tmp_path / "roster.csv").write_text(f"study_id,account,arm,notes,kin\n{rows}")
    assert read_roster(tmp_path / "roster.csv")[0].attributes == {"arm": "a"}


def test_a_window_left_during_an_erasure_comes_back_locked(user, project, add):
    add(POSTS)
    user.window.show_project(project).privacy.rewrite_wanted.emit("Erasing", lambda _: ["Done."])
    dialog = user.dialog(FileWorkDialog)
    user.window.idle_watch.idle.emit()
    user.click(dialog.confirm)
    assert user.window.lock_page.isVisible()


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
