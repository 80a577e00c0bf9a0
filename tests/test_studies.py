"""Comparisons, participants, exports and reports, through the Python interface and the command line."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import openpyxl
import pandas
import pypdf
import pytest
from conftest import PASSPHRASE, read_csv
from sklearn.metrics import roc_auc_score

from deprisk_desktop.api import DepRiskError, Study
from deprisk_desktop.domain.participants import PersonRule, instrument_facts
from deprisk_desktop.reports import figures
from deprisk_desktop.reports.analyses import TITLES, Analyses, Design
from deprisk_desktop.study import browsing, runs
from deprisk_desktop.study.schemes import find_scheme

EMOTIONS, HOSTILE = find_scheme(), "<script src=//x>=1+1</script>"


def invented(posts=300):
    """June has no posts, and some posts have no rating or no author."""
    rng = np.random.default_rng(1)
    author = rng.integers(20, size=posts)
    frame = pandas.DataFrame({
        "id": [f"k{n}" for n in range(posts)], "author": [f"marked{n}" if n else "" for n in author],
        "community": rng.choice(["tea", "walks", HOSTILE], posts, p=[0.5, 0.3, 0.2]),
        "date": [f"2024-{month:02}-{day:02}" for month, day in zip(rng.choice([3, 4, 5, 7], posts), rng.integers(1, 29, posts), strict=True)],
        "text": "=marked words, café", "arm": np.where(author % 2, "control", "treated"), "real_name": "Marked Person",
        "note": "a marked remark that is made of many words",
    })  # fmt: skip
    answers = pandas.DataFrame(rng.random((posts, 8)) < author[:, None] / 25, columns=EMOTIONS.names).astype("Int64")
    answers[:10] = None
    return frame.join(answers).assign(severity=answers.astype(float) @ [q.weight for q in EMOTIONS.questions])


FRAME = invented()
RATED = FRAME.dropna(subset="severity")


@pytest.fixture
def study(project, add):
    add(FRAME.drop(columns="severity").to_csv(index=False), labels={"*": "emotions"})
    with Study(project.path, PASSPHRASE) as opened:
        yield opened


def test_comparisons_match_pandas(study):
    run = study.run()
    means = {row["community"]: row for row in run.compare("means").rows}
    assert means["tea"]["mean_severity"] == pytest.approx(RATED.query("community == 'tea'").severity.mean())
    assert (means["All"]["n"], means["All"]["not_rated"]) == (290, 10)
    rates = pandas.DataFrame(run.compare("rates", by="arm").rows).set_index(["emotion", "arm"]).share
    assert rates["Anger", "control"] == pytest.approx(RATED.query("arm == 'control'").anger.mean())
    assert {row["month"] for row in run.compare("trend").rows} == {"2024-03", "2024-04", "2024-05", "2024-07"}
    assert run.compare("boxes").rows[0]["third_quartile"] == RATED.query("community == 'tea'").severity.quantile(0.75)
    assert run.compare("high-risk").rows[0]["share"] == pytest.approx(RATED.query("severity >= 7").anger.mean())
    after = RATED.date >= "2024-05-01"
    assert run.compare("before-after", split="2024-05-01").rows[0]["difference"] == pytest.approx(
        RATED[after].severity.mean() - RATED[~after].severity.mean()
    )
    people = RATED.query("author != ''").groupby("author").severity.agg(["median", "size"]).query("size >= 14")
    everyone = study.run(person_score="median", min_posts=14).compare("means", unit="people").rows[-1]
    assert (everyone["mean_severity"], everyone["n"]) == (pytest.approx(people["median"].mean()), len(people))


@pytest.mark.parametrize("design", [Design(), Design("arm", "people", PersonRule("peak", 2), "week")])
@pytest.mark.parametrize("posts", [11, 300])
def test_every_figure_draws_and_every_mark_leads_to_posts(study, project, design, posts):
    results = browsing.read_results(project, runs.find_run(project)).take(slice(posts))
    analyses = Analyses(
        results, Design(**vars(design) | {"split": pandas.Timestamp("2024-05-01").date(), "rule": PersonRule()})
    )
    assert analyses.possible() == list(TITLES)[:-1]  # all but the corrected rates
    for name in analyses.possible():
        chart = analyses.chart(name)
        assert figures.printed(chart, "svg").startswith(b"<?xml")
        assert "10 posts not rated" in chart.caption
        assert all(np.isin(mark.leads_to.posts(), results.post[results.rated]).all() for mark in chart.marks)
    if posts > 11 and design.unit == "posts":
        expected = RATED.query("community == 'tea' and anger == 1").index + 1
        assert analyses.chart("rates").marks[0].leads_to.posts().tolist() == expected.tolist()


def test_a_roster_joins_accounts_and_keeps_to_consent(tmp_path):
    (tmp_path / "roster.csv").write_text(
        "Study ID;Reddit;X handle;Consent start;Consent end;Site\nS1;u/Ann;@ann_x;01/03/2024;31/03/2024;north\nS2;bo;;;;south\nS3;cy;;;;\n"
    )
    rows = "ann,2024-03-31 23:00,a\nann_x,2024-03-02,b\nann,2024-04-01,c\nann,,d\nbo,,e\nstranger,2024-03-02,f\n"
    (tmp_path / "posts.csv").write_text("author,date,text,emotions\n" + rows.replace("\n", ",anger\n"))
    with Study.create(tmp_path / "s.deprisk", PASSPHRASE) as study:
        study.import_roster(tmp_path / "roster.csv")
        assert len(study.import_posts(tmp_path / "posts.csv", roster_only=True)) == 5
        assert [(row["author"], row["text"]) for row in study.run().rows(with_text=True)] == [
            ("S1", "a"),
            ("S1", "b"),
            ("S2", "e"),
        ]
        assert [(row["author"], row["posts"], row["Site"]) for row in study.run().rows("person")] == [
            ("S1", 2, "north"),
            ("S2", 1, "south"),
        ]
        assert len(study.run(where="site=south").rows()) == 1
        for faulty, cause in (
            ("study_id,account\nS1,ann\nS2,Ann\n", "row 3"),
            ("study_id,account,consent_to\nS1,ann,soon\n", "consent dates"),
        ):
            (tmp_path / "roster.csv").write_text(faulty)
            with pytest.raises(DepRiskError, match=cause):
                study.import_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    "content",
    [
        "author,date,instrument,score\nmarked1,2024-03-20,PHQ-9,4\nmarked1,2024-04-20,PHQ-9,12\nnobody,2024-04-20,PHQ-9,3\n",
        "participant;date;PHQ-9;age\nmarked1;20.03.2024;4,0;31\nMarked1;20.04.2024;12;31\nnobody;20.04.2024;3;40\nmarked2;20.04.2024;-99;40\n",
        "id,date_t1,phq9_t1,t2_date,t2_phq9\nmarked1,2024-03-20,4,2024-04-20,12\nmarked2,,,,\nnobody,2024-03-20,3,,\n",
        "id,PHQ-9 2024-03-20,PHQ-9 2024-04-20\nmarked1,4,12\nmarked2,,\nnobody,3,\n",
    ],
)
def test_scores_long_or_wide(study, tmp_path, content):
    (tmp_path / "scores.csv").write_text(content)
    assert any("matches no one" in line and "row 4" in line for line in study.import_scores(tmp_path / "scores.csv"))
    first, second = study.run().rows("assessment")
    assert [(row["date"], row["questionnaire_score"]) for row in (first, second)] == [
        ("2024-03-20", 4),
        ("2024-04-20", 12),
    ]
    window = RATED.query("author == 'marked1' and '2024-04-06' <= date <= '2024-04-20'")
    assert second["rated_posts"] == len(window) > 0
    assert second["severity"] == pytest.approx(window.severity.mean(), abs=1e-4)


def test_validity_matches_references(study, tmp_path):
    rows = "".join(
        f"marked{n},2024-0{month}-28,{(n + 3 * (n * month % 5)) % 27}\n" for n in range(1, 20) for month in (3, 4, 5)
    )
    (tmp_path / "scores.csv").write_text(f"author,date,phq9\n{rows}")
    study.import_scores(tmp_path / "scores.csv")
    between, within, area = study.run().validate(window_days=28).rows
    frame = pandas.DataFrame(study.run().rows("assessment", window_days=28)).dropna()[
        ["author", "severity", "questionnaire_score"]
    ]
    assert between["value"] == pytest.approx(frame.groupby("author").mean().corr().iloc[0, 1], abs=1e-4)
    assert within["value"] == pytest.approx(
        (frame.iloc[:, 1:] - frame.groupby("author").transform("mean")).corr().iloc[0, 1], abs=1e-4
    )
    assert (
        area["low"]
        < area["value"]
        == pytest.approx(roc_auc_score(frame.questionnaire_score >= 10, frame.severity), abs=1e-3)
    )


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl"])
def test_exports_load_cleanly_and_reveal_only_what_is_asked(study, tmp_path, kind):
    read = {
        "csv": pandas.read_csv,
        "xlsx": pandas.read_excel,
        "jsonl": lambda path: pandas.read_json(path, lines=True),
    }[kind]
    for per in ("week", "person", "post"):
        study.run().export(out := tmp_path / f"out.{kind}", per)
        dictionary = (
            pandas.read_excel(out, "dictionary") if kind == "xlsx" else pandas.read_csv(tmp_path / "out.dictionary.csv")
        )
        found = read(out)
        assert dictionary["column"].tolist() == found.columns.tolist()
        assert "marked" not in found.to_csv().lower()
        assert set(found.arm) == {"control", "treated"}
    np.testing.assert_array_equal(found.severity, FRAME.severity)
    study.run().export(out, with_text=True, source_ids=True)
    assert read(out).loc[0, ["text", "real_name"]].tolist() == ["'" * (kind == "csv") + FRAME.text[0], "Marked Person"]
    if kind == "xlsx":
        assert "f" not in {cell.data_type for row in openpyxl.load_workbook(out).active for cell in row}


def test_a_report_is_self_contained_and_holds_no_name_or_text(study, project, cli, tmp_path):
    for name in ("r.html", "r.pdf"):
        cli("report", project.path, name, "--split", "2024-05-01")
    page, tags = (tmp_path / "r.html").read_text("utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    assert [attributes["src"][:5] for tag, attributes in tags if tag == "img"] == ["data:"] * (len(TITLES) - 1)
    printed = " ".join(each.extract_text() for each in pypdf.PdfReader(tmp_path / "r.pdf").pages)
    for words in (re.sub(r'base64,[^"]+', "", page), " ".join(printed.split())):
        assert "marked" not in words.lower()
        assert "300 posts by 19 named authors" in words
        assert "10 not annotated" in words
    assert "<script" in printed
    found = json.loads(
        cli("compare", project.path, "bands", "--json", "--where", "arm=control", "--save", "figures").out
    )
    assert found["bands"]["rows"][0]["n"] == len(RATED.query("arm == 'control' and community == 'tea'"))
    assert len(read_csv(tmp_path / "figures" / "bands.csv")) == 15
    assert "Choose from: community, arm" in cli("compare", project.path, "--by", "real_name", ok=False).err


def test_the_manuals_example_runs(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("getpass.getpass", lambda: PASSPHRASE)
    FRAME.iloc[:40, :6].assign(text="I feel so alone tonight. I rang my sister.").to_csv("posts.csv", index=False)
    exec(
        re.search(
            r"```python\n(.*?)```", (Path(__file__).parent.parent / "docs" / "python.md").read_text("utf-8"), re.DOTALL
        )[1],
        {},
    )
    assert re.search(
        r"e5-small-v2.*SHA-256 [0-9a-f]{64}.*0\.748/0\.703.*What to cite",
        Path("report.html").read_text("utf-8"),
        re.DOTALL,
    )
    with Study("study.deprisk", PASSPHRASE) as study:
        study.label("mind")
        for with_text in (False, True):
            study.run().report("one.html", author=FRAME.author[0], with_text=with_text)
            assert ("so alone" in Path("one.html").read_text("utf-8")) == with_text


def test_no_name_leaves_through_a_column_a_profile_or_a_dataset(project, add, tmp_path):
    add("author,text,friend,subreddit,emotions\nmarked1,a,marked2,u_marked1,anger\nmarked2,b,marked1,tea,[]\n")
    add("author,text,emotions\nmarked3,c,anger\n", "export_marked3.csv")
    with Study(project.path, PASSPHRASE) as study:
        assert "marked" not in str([study.run().rows(), study.run().compare("means", by="dataset").rows])


def test_a_questionnaire_is_known_however_it_is_headed():
    totals = "PHQ-9 (0-27)", "depression_phq9", "phq9_t1", "PHQ9Total", "BDI-II", "CES-D score"
    assert [instrument_facts(name)[0] for name in totals] == [27, 27, 27, 27, 63, 60]
    assert not any(map(instrument_facts, ("phq9_3", "phq9_change", "phq15", "mood")))
