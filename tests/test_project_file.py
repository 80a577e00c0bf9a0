import os
import shutil
import sqlite3
import subprocess
import sys
import unicodedata

import pytest
import sqlcipher3
from conftest import MIXED, PASSPHRASE

from deprisk_desktop.domain import errors
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.locations import shipped
from deprisk_desktop.store import migrations
from deprisk_desktop.study import browsing, evidence, labelling, projects, runs, sampling, summarising
from deprisk_desktop.study.schemes import find_scheme, known_schemes, shipped_schemes


def count(path):
    with projects.open_project(path, PASSPHRASE) as project:
        return len(browsing.read_results(project, None))


def test_nothing_is_readable_without_the_key(project, add, model, tmp_path, home):
    add("author,community,text\nzebrafinch,quokkaclub,I feel hopeless about the marmalade\n")
    (tmp_path / "posts.csv").unlink()
    labelling.label(project)
    written = [path for folder in (tmp_path, home) for path in folder.rglob("*") if path.is_file()]
    assert any(path.name.endswith("-wal") for path in written)  # the journal is searched too
    for path in written:
        content = path.read_bytes()
        for secret in (b"zebrafinch", b"quokkaclub", b"the marmalade", PASSPHRASE.encode(), project.key.secret):
            assert secret not in content, path
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}


def test_standard_sqlcipher_opens_it_with_the_passphrase(project, add):
    add("text\nhello there\n")
    connection = sqlcipher3.connect(project.path)
    connection.execute(f"PRAGMA key = '{PASSPHRASE}'")
    assert connection.execute("SELECT text FROM texts").fetchall() == [("hello there",)]
    connection.close()


def test_a_passphrase_is_any_text_however_its_accents_are_stored(tmp_path):
    path, passphrase = tmp_path / "a?b #c%20.deprisk", 'l\'été "x"; DROP'
    projects.create_project(path, passphrase).close()
    with projects.open_project(path, unicodedata.normalize("NFD", passphrase)) as project:
        assert runs.list_runs(project) == []


def test_a_wrong_passphrase_changes_nothing(project):
    project.close()
    before = project.path.read_bytes()
    with pytest.raises(errors.WrongPassphraseError, match="wrong passphrase"):
        projects.open_project(project.path, "another")
    assert project.path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"id,text\n1,hello there, all of you\n", bytes(range(256)) * 32, "sqlite"])
def test_a_file_that_is_no_project(tmp_path, content):
    path = tmp_path / "other.deprisk"
    if content == "sqlite":
        sqlite3.connect(path).execute("CREATE TABLE t (x)").connection.close()
    else:
        path.write_bytes(content)
    before = path.read_bytes()
    with pytest.raises(errors.NotAProjectError, match="not a DepRisk project"):
        projects.open_project(path, PASSPHRASE)
    with pytest.raises(errors.DepRiskError, match="already exists"):
        projects.create_project(path, PASSPHRASE)
    assert path.read_bytes() == before


@pytest.mark.parametrize("keep", [100, 4096, 10_000])
def test_a_cut_off_copy_is_damaged_not_locked(project, keep):
    project.close()
    project.path.write_bytes(project.path.read_bytes()[:keep])
    with pytest.raises(errors.DamagedProjectError):
        count(project.path)


def test_a_damaged_page_is_reported(project, add):
    add("text\nhello there\n")
    project.close()
    content = project.path.read_bytes()
    project.path.write_bytes(content[:4096] + bytes(byte ^ 1 for byte in content[4096:]))
    with pytest.raises(errors.DamagedProjectError):
        count(project.path)


def test_a_newer_format_is_refused_untouched(project):
    with project.transaction() as db:
        db.execute("PRAGMA user_version = 99")
    project.close()
    before = project.path.read_bytes()
    with pytest.raises(errors.NewerFormatError, match="format 99"):
        count(project.path)
    assert project.path.read_bytes() == before


def test_a_migration_lands_whole_or_not_at_all(project, add, monkeypatch):
    add("text\nhello there\n")
    project.close()
    released = list(migrations.STEPS)

    def add_table(db):
        db.execute("CREATE TABLE notes (text)")

    monkeypatch.setattr(migrations, "STEPS", [*released, add_table, lambda db: 1 / 0])
    with pytest.raises(ZeroDivisionError):
        count(project.path)
    monkeypatch.setattr(migrations, "STEPS", [*released, add_table])
    with projects.open_project(project.path, PASSPHRASE) as migrated, migrated.reading() as db:
        assert (migrations.version_of(db), db.table("texts").count) == (len(released) + 1, 1)


def test_a_file_of_the_first_format_opens_whole(tmp_path, request):
    path = shutil.copy(request.path.parent / "data" / "format-1.project", tmp_path / "old.deprisk")
    with projects.open_project(path, PASSPHRASE) as project:
        assert [run.name for run in runs.list_runs(project)] == ["gold", "emotions-starter"]
        run = runs.find_run(project)
        results = browsing.read_results(project, run)
        assert results.not_rated.tolist() == ["", "", "no words"]
        assert results.flagged.tolist() == [True, False, False]
        assert browsing.read_post(project, run, 1).rating.evidence["suicide_intent"] == [(16, 30)]
        assert browsing.search(project, "tomatoes").tolist() == [2]
        assert browsing.read_results(project, runs.find_run(project, "gold")).score[:2].tolist() == [3, 0]
        assert run.scheme == find_scheme()
        assert known_schemes(project) == shipped_schemes()


def test_a_file_of_the_second_format_opens_whole(tmp_path, request):
    path = shutil.copy(request.path.parent / "data" / "format-2.project", tmp_path / "old.deprisk")
    with projects.open_project(path, PASSPHRASE) as project:
        run = runs.find_run(project, "trials")
        assert (run.trials, run.unfit, run.scheme) == (2, True, find_scheme(str(MIXED)))
        assert known_schemes(project)[run.scheme.name] == run.scheme
        assert sorted(browsing.read_results(project, run).not_rated) == ["", "", "not selected"]
        assert browsing.read_results(project, runs.find_run(project, "level")).score.tolist() == [2, 0, 1]


def test_a_file_of_the_third_format_opens_whole(tmp_path, request):
    path = shutil.copy(request.path.parent / "data" / "format-3.project", tmp_path / "old.deprisk")
    with projects.open_project(path, PASSPHRASE) as project:
        gold = browsing.read_results(project, runs.find_run(project, "gold"))
        assert gold.changes.tolist() == [[0, 0], [-1, 0]]
        (sequence,) = summarising.sequences(project, gold)
        (summary,) = summarising.saved(project, sequence)
        assert (summary.edited[0].text, summary.edited[0].posts, summary.out_of_date) == ("A fall.", (2,), False)


def test_a_file_of_the_eighth_format_opens_whole(tmp_path, request, model):
    path = shutil.copy(request.path.parent / "data" / "format-8.project", tmp_path / "old.deprisk")
    with projects.open_project(path, PASSPHRASE) as project:
        emotions, risk = (runs.find_run(project, f"{name}-starter") for name in ("emotions", "risk"))
        assert emotions.recipe["skimmed"] is True  # by a skimmer that no longer ships
        assert browsing.read_results(project, emotions).flagged.tolist() == [True, False, False]
        assert not browsing.read_post(project, risk, 1).rating.evidence
        assert (17, 31) in evidence.with_evidence(project, risk, 1, Job()).rating.evidence["risk"]
        assert len(sampling.samples(project)) == 1


def test_a_second_writer_is_refused_while_readers_go_on(project, add, cli):
    add("text\nhello there\n")
    with project.transaction() as db:
        db.execute("DELETE FROM posts")
        assert "is in use" in cli("import", project.path, "posts.csv", ok=False).err
        assert "is in use" in cli("label", project.path, ok=False).err
        assert "1 post," in cli("info", project.path).out


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_loses_nothing(project, add, cli, tmp_path):
    import resource

    def fill_disk_at(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    add("text\nhello there\n")
    project.close()
    posts = shipped("resources", "demo", "posts.csv")
    assert "is full" in cli("import", project.path, posts, ok=False, preexec_fn=fill_disk_at(120_000)).err
    assert count(project.path) == 1
    assert "is full" in cli("new", "second.deprisk", ok=False, preexec_fn=fill_disk_at(9000)).err
    assert not (tmp_path / "second.deprisk").exists()
    cli("import", project.path, posts)
    assert count(project.path) > 400


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a keyring")
def test_with_no_keyring_the_key_is_kept_nowhere(cli, home):
    plain_text_plugin = {"PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
    assert "not remembered" in cli("new", "p.deprisk", "--remember", env=plain_text_plugin).err
    assert "passphrase is needed" in cli("info", "p.deprisk", ok=False, env={"DEPRISK_PASSPHRASE": ""}).err
    assert not list(home.iterdir())


@pytest.mark.skipif(not shutil.which("gnome-keyring-daemon"), reason="needs a Secret Service")
def test_a_real_keyring_remembers_and_forgets(tmp_path):
    script = f"""
        mkfifo ready; printf login > ready & gnome-keyring-daemon --foreground --unlock --components=secrets < ready &
        trap "kill $!" EXIT
        until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames | grep -q secrets
        do sleep 0.1; done
        deprisk() {{ "{sys.executable}" -m deprisk_desktop "$@"; }}
        DEPRISK_PASSPHRASE=secret deprisk new p.deprisk --remember
        mv p.deprisk moved.deprisk
        deprisk info moved.deprisk && deprisk forget moved.deprisk && deprisk info moved.deprisk
    """
    folders = {name: str(tmp_path) for name in ("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")}
    done = subprocess.run(
        ["dbus-run-session", "--", "bash", "-c", script],
        cwd=tmp_path, env=os.environ | folders, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60,
    )  # fmt: skip
    assert done.stdout.count("0 posts") == 1, done.stderr
    assert "The key is forgotten" in done.stdout
    assert "passphrase is needed" in done.stderr
