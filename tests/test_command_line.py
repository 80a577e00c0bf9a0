import json
import re
import subprocess
import sys
from statistics import fmean

from conftest import read_csv

from deprisk_desktop.study import browsing, exporting, importing, projects, runs, schemes

POSTS = """id,author,community,date,text,coder
a1,fern,=cmd(),2024-03-01T09:30:00,I want to kill myself.,"[""suicide_intent""]"
a2,fern,tea,2024-03-02T10:00:00,=SUM(A1) is what I typed,[]
a3,[deleted],tea,,Quiero morir,[]
"""
EMOTIONS = list(schemes.find_scheme().names)


def test_from_a_file_to_an_export(cli, model, tmp_path):
    (tmp_path / "posts.csv").write_text(POSTS)
    cli("new", "p.deprisk")
    assert "no posts yet" in cli("label", "p.deprisk", ok=False).err
    assert "Imported 3 posts" in cli("import", "p.deprisk", "posts.csv", "--labels", "emotions:coder").out
    assert "Not rated, not in English: 1" in cli("label", "p.deprisk").out

    assert "emotions-starter" in cli("export", "p.deprisk", "out.csv").err
    first, second, third = rows = read_csv(tmp_path / "out.csv")
    assert list(first) == [
        "id",
        "author",
        "community",
        "date",
        *EMOTIONS,
        "severity",
        "band",
        *(f"p_{e}" for e in EMOTIONS),
        "not_rated",
    ]
    assert (first["date"], first["suicide_intent"], first["community"]) == ("2024-03-01", "1", "'=cmd()")
    assert re.fullmatch(r"P-\w{6}", first["author"])
    assert (second["author"], second["severity"], second["band"]) == (first["author"], "0", "minimal")
    assert {name: cell for name, cell in third.items() if cell} == {
        "id": "post-3",
        "community": "tea",
        "not_rated": "not in English",
    }
    assert not re.search("fern|a1|myself|09:30", str(rows))

    cli("export", "p.deprisk", "out.csv", "--with-text", "--source-ids", "--run", "coder")
    second = read_csv(tmp_path / "out.csv")[1]
    assert list(second.values())[:5] == ["a2", "fern", "tea", "2024-03-02T10:00:00Z", "'=SUM(A1) is what I typed"]
    assert (second["anger"], second["p_anger"]) == ("0", "")

    scores = json.loads(cli("evaluate", "p.deprisk", "--run", "emotions-starter", "--gold", "coder", "--json").out)
    assert (scores["n"], scores["left_out"], scores["auroc"], scores["labels"]["anger"]["auroc"]) == (2, 1, 1.0, None)
    assert "yes to everything" in cli("evaluate", "p.deprisk", "--gold", "coder").out


def test_failures_name_their_cause(cli, add, project):
    add(POSTS, labels={"coder": "emotions"})
    for arguments, cause in {
        ("info", "missing.deprisk"): "no project at",
        ("info", "posts.csv"): "not a DepRisk project",
        ("new", "nowhere/p.deprisk"): "no folder",
        ("import", project.path, "missing.csv"): "no file at",
        ("import", project.path, "posts.csv", "--labels", "coder"): "SCHEME:COLUMN",
        ("label", project.path, "--scheme", "moods"): "Choose from: emotions",
        ("label", project.path, "--model", "large"): "no model",
        ("export", project.path, "posts.csv"): "imported from",
        ("export", project.path, project.path): "CSV, XLSX or JSON Lines",
        ("export", project.path, "out.csv", "--run", "other"): "This project has: coder",
    }.items():
        assert cause in cli(*arguments, ok=False).err
    assert "wrong passphrase" in cli("info", project.path, ok=False, env={"DEPRISK_PASSPHRASE": "other"}).err


def test_a_folder_is_imported_without_its_other_tables(cli, project, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "posts.csv").write_text(POSTS)
    (tmp_path / "data" / "people.csv").write_text("author,bio\nfern,likes long walks\n")
    done = cli("import", project.path, "data")
    assert "Imported 3 posts" in done.out
    assert "Passed over" in done.err


def test_pseudonyms_differ_between_projects(project, add, tmp_path):
    add(POSTS, labels={"coder": "emotions"})
    with projects.create_project(tmp_path / "other.deprisk", "other") as other:
        importing.import_file(other, tmp_path / "posts.csv", importing.ImportOptions(labels={"coder": "emotions"}))
        for each in (project, other):
            exporting.export(each, browsing.read_results(each, runs.find_run(each)), each.path.with_suffix(".csv"))
    assert read_csv(tmp_path / "study.csv")[0]["author"] != read_csv(tmp_path / "other.csv")[0]["author"]


def test_the_demo_prints_real_results_and_takes_no_real_posts(cli, model, tmp_path):
    out = cli("demo", env={"QT_QPA_PLATFORM": "offscreen"}).out
    assert "invented" in out
    assert "36 people" in out
    cli("export", projects.demo_path(), "demo.csv")
    rows = [row for row in read_csv(tmp_path / "demo.csv") if not row["not_rated"]]
    assert re.search(rf"severe \(7–12\) +{sum(row['band'] == 'severe' for row in rows)} ", out)
    mean = {
        name: fmean(int(r["severity"]) for r in rows if r["community"] == name)
        for name in ("low_mood", "allotment_club")
    }
    assert mean["low_mood"] > mean["allotment_club"] + 1
    assert "passphrase is public" in cli("import", projects.demo_path(), "demo.csv", ok=False).err


def test_doctor_tries_the_model(cli, model):
    findings = {finding["subject"]: finding["detail"] for finding in json.loads(cli("doctor", "--json").out)}
    assert "rated two test posts rightly" in findings["Starter model"]


def test_doctor_downloads_nothing(cli, home):
    assert "not here yet" in cli("doctor").out
    assert not list(home.iterdir())


def test_help_loads_no_heavy_library():
    code = "import sys, deprisk_desktop.cli; print({'numpy', 'PySide6', 'llama_cpp', 'sqlcipher3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
