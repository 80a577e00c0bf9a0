"""Every format and container, on invented files; filters, limits, other columns, and undoing."""

import gzip
import io
import json
import zipfile
from compression import zstd
from datetime import date, datetime

import openpyxl
import pandas
import pytest
from test_importing import HEADER, POSTS, RECORDS, contents, table, texts

from deprisk_desktop.domain.errors import UnreadableFileError
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.importers.participants import read_assessments, read_roster
from deprisk_desktop.store import threads
from deprisk_desktop.study import browsing, choosing, importing, runs


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def lines(*records):
    return "\n".join(map(json.dumps, records))


TYPED = [[int(p[0]), *p[1:3], datetime.fromisoformat(p[3][:-1]), p[4]] for p in POSTS]
FRAME = pandas.DataFrame(TYPED, columns=HEADER).astype({"date": "datetime64[ns]"})
CONTAINERS = {
    "book.xlsx": workbook(notes=[["Collected in spring"]], posts=[["My posts"], [], HEADER, *TYPED]),
    "table.parquet": FRAME.to_parquet(),
    "table.csv.gz": gzip.compress(table().encode("cp1252")),
    "lines.jsonl.zst": zstd.compress(lines(*RECORDS).encode()),
    "misnamed.csv": gzip.compress(table().encode()),
    "all.zip": zipped(
        **{"a/posts.csv.gz": gzip.compress(table().encode()), "README.txt": "About.", "__MACOSX/a/._posts.csv": "\0"}
    ),
    "book.zip": zipped(**{"book.xlsx": workbook(posts=[HEADER, *TYPED])}),
}
SUBMISSION = {
    "id": "a1",
    "author": "fern",
    "subreddit": "Tea",
    "created_utc": "1420113600",
    "title": "Long week",
    "selftext": "Tea &amp; sleep &lt;3&amp;#x200B;",
}
COMMENT = {
    "id": "a1",
    "author": "[deleted]",
    "subreddit": "walks",
    "created_utc": 1420200000,
    "body": "Same",
    "link_id": "t3_a1",
}
DUMP = lines(
    SUBMISSION,
    COMMENT,
    COMMENT | {"id": "b", "author": "AutoModerator"},
    SUBMISSION | {"id": "c", "selftext": "[removed]"},
)


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_table_is_the_same_in_any_container(project, add, name, tmp_path):
    add(CONTAINERS[name], name)
    assert contents(project) == POSTS
    assert add(CONTAINERS[name], name).added == 0
    assert {path.name for path in tmp_path.iterdir() if not path.name.startswith("study.deprisk")} == {name}


def test_a_dump_with_a_long_window(project, add):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    report = add(packer.compress(DUMP.encode()) + packer.flush(), "RS_2015-01.zst")
    assert contents(project) == [
        ["a1", "fern", "Tea", "2015-01-01T12:00:00Z", "Long week\n\nTea & sleep <3"],
        ["a1", None, "walks", "2015-01-02T12:00:00Z", "Same"],
        ["c", "fern", "Tea", "2015-01-01T12:00:00Z", "Long week"],
    ]
    assert report.problems == {("written by a bot", True): 1}


@pytest.mark.parametrize(
    ("options", "kept", "skipped"),
    [
        ({"communities": ("r/tea",)}, ["a1", "c"], ["rows 2 to 3"]),
        ({"first_day": date(2015, 1, 2)}, ["a1"], ["row 1", "row 3", "row 4"]),
    ],
)
def test_filters_on_the_way_in(project, add, options, kept, skipped):
    report = add(DUMP, "dump.jsonl", **options)
    assert [post[0] for post in contents(project)] == kept
    assert [problem.place for problem in importing.row_problems(project, report.number)] == skipped
    assert importing.history(project)[0][-2:] == (len(kept), 4 - len(kept))


def test_reddits_personal_export_is_one_person_without_messages_or_addresses(project, add):
    def export(word):
        return zipped(**{
            "posts.csv": f"id,permalink,date,ip,subreddit,gildings,title,url,body\n{word},p,2024-03-01 09:30:00 UTC,192.0.2.7,tea,0,Hi,u,{word}\n",
            "comments.csv": f"id,permalink,date,ip,subreddit,gildings,link,parent,body,media\n{word},p,2024-03-02 09:30:00 UTC,,tea,0,l,,Yes {word},\n",
            "messages.csv": "id,permalink,thread_id,date,ip,from,to,subject,body\nm,p,t,2024-03-01 09:30:00 UTC,,a,b,Hi,secret\n",
        })  # fmt: skip

    add(export("one"), "export.zip")
    add(export("two"), "export.zip")
    assert [post[1:2] + post[-1:] for post in contents(project)] == [
        ["export", "Yes one"],
        ["export", "Hi\n\none"],
        ["export-2", "Yes two"],
        ["export-2", "Hi\n\ntwo"],
    ]
    with project.reading() as db:
        assert "192.0.2.7" not in str([list(each.rows) for each in db.tables])


def test_an_x_archive(project, add):
    tweet = {
        "id_str": "1790000000000000001",
        "full_text": "Tea &amp; toast",
        "created_at": "Fri Mar 01 09:30:00 +0000 2024",
    }
    report = add(
        zipped(**{
            "data/tweets.js": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}, {"tweet": tweet | {"full_text": "RT @bo: no"}}]),
            "data/tweets-part1.js": "window.YTD.tweets.part1 = " + json.dumps([tweet | {"id_str": "2"}]),
            "data/account.js": 'window.YTD.account.part0 = [{"account": {"username": "fern_x"}}]',
            "data/direct-messages.js": 'window.YTD.direct_messages.part0 = [{"text": "secret"}]',
            "data/README.txt": "About your archive.",
        }),
        "twitter-2024.zip",
    )  # fmt: skip
    assert sorted(contents(project)) == [
        [key, "fern_x", None, "2024-03-01T09:30:00Z", "Tea & toast"] for key in (tweet["id_str"], "2")
    ]
    assert (list(report.datasets), report.problems.total(), report.passed_over) == (["twitter-2024"], 1, [])


def test_mastodon_and_bluesky(project, add):
    public, actor = ["https://www.w3.org/ns/activitystreams#Public"], "https://example.org/users/fern"
    note = {
        "id": "n1",
        "published": "2024-03-01T09:30:00Z",
        "attributedTo": actor,
        "summary": "Mood",
        "to": [],
        "cc": public,
    }
    note |= {"content": '<p>One &amp; &lt;two&gt;<br>three</p><p><a href="x">four</a></p>'}
    items = [
        {"type": "Create", "object": note},
        {"type": "Announce", "object": "x"},
        {"type": "Create", "object": note | {"id": "n2", "cc": [actor]}},
    ]
    assert add(json.dumps({"orderedItems": items}), "outbox.json").problems.total() == 2
    post = {
        "uri": "at://1",
        "author": {"did": "did:plc:x", "handle": "fern.example"},
        "record": {"text": "Hello", "createdAt": "2024-03-01T09:30:00.000Z"},
    }
    add(json.dumps({"feed": [{"post": post}, {"post": post | {"uri": "at://2"}, "reason": {"by": {}}}]}), "feed.json")
    assert contents(project) == [
        ["n1", actor, None, "2024-03-01T09:30:00Z", "Mood\n\nOne & <two>\nthree\n\nfour"],
        ["at://1", "did:plc:x", None, "2024-03-01T09:30:00Z", "Hello"],
    ]


def test_diaries(project, add):
    entries = {
        "ann/2024-03-01.txt": "A day, at last.\n\nIt rained.",
        "ann/thoughts.md": "Undated.",
        "bo/all.txt": "# 3 March 2024\nOne.\n\n2024-03-04\nTwo.",
    }
    add(zipped(**entries), "diaries.zip", person="{folder}")
    assert [(post[1], post[3][:10], post[4]) for post in contents(project)] == [
        ("ann", "2024-03-01", "A day, at last.\n\nIt rained."), ("ann", "", "Undated."), ("bo", "2024-03-03", "One."), ("bo", "2024-03-04", "Two."),
    ]  # fmt: skip
    with pytest.raises(UnreadableFileError, match="ambiguous"):
        add("03/04/2024\nWhich month?", "notes.txt")


def test_erisk_keeps_only_the_subjects_words_as_posts(project, add):
    xml = "<INDIVIDUAL><ID>s1</ID><WRITING><TITLE>  </TITLE><DATE> 2016-03-01 09:30:00 </DATE><TEXT> Long week </TEXT></WRITING></INDIVIDUAL>"
    opening = {
        "submission_id": "t",
        "user_id": "other",
        "target": False,
        "title": "Plans?",
        "body": None,
        "created_utc": "2024-03-01 09:00:00 UTC",
    }
    reply = {
        "comment_id": "c",
        "parent_id": "t",
        "user_id": "s2",
        "target": True,
        "body": "Resting",
        "created_utc": "2024-03-01 09:30:00 UTC",
    }
    served = {
        "submissionId": "u",
        "author": "s3",
        "date": "2024-03-01T09:00:00.000+00:00",
        "title": "Hi",
        "body": "",
        "number": 0,
        "targetSubject": "s3",
        "comments": [],
    }
    files = {
        "chunk1/s1_1.xml": xml,
        "subject_s2.json": json.dumps([{"submission": opening, "comments": [reply]}]),
        "z.json": json.dumps([served]),
    }
    report = add(zipped(**files, **{"truth.txt": "s1\t1\ns2 0\n"}), "erisk.zip")
    assert [(post[1], post[4]) for post in contents(project)] == [("s1", "Long week"), ("s2", "Resting"), ("s3", "Hi")]
    assert report.others == {"truth label": 2}
    with project.reading() as db:
        assert [(post, turn.speaker, turn.text) for post, turn in threads.conversation_of(db, 2)] == [
            (None, 1, "Plans?"),
            (2, 0, "Resting"),
        ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bomb.zip", zipped(**{"a.csv": "\n" * 40_000_000}), "expands"),
        ("bomb.csv.gz", gzip.compress(b"text\n" + (b"x" * 900_000 + b"\n") * 60), "expands"),
        ("deep.json", '[{"text": "a", "more": ' + "[" * 100_000, "nested"),
        ("cut.zst", zstd.compress(DUMP.encode())[:-9], "cut short"),
        ("cut.zip", CONTAINERS["all.zip"][:-30], "damaged"),
        ("cut.parquet", CONTAINERS["table.parquet"][:-30], "damaged"),
        ("half-good.zip", zipped(**{"a.csv": table(), "b.csv": 'id,text\n1,"open'}), "b.csv in half-good.zip"),
        ("laughs.xml", '<!DOCTYPE a [<!ENTITY b "c">]><INDIVIDUAL><ID>&b;</ID></INDIVIDUAL>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_past_a_limit_nothing_is_imported(project, add, name, content, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        add(content, name)
    assert (contents(project), importing.history(project)) == ([], [])


def test_brackets_in_a_post_are_not_nesting(project, add):
    add(json.dumps([{"text": text} for text in ('\\"' + "[" * 300, "\\" * 70_001)]), "posts.json")
    assert len(texts(project)) == 2


def test_other_columns_filter_and_features_are_dropped(project, add):
    features = [f"tfidf_{n}" for n in range(346)]
    add(
        table(
            [
                ["subreddit", "author", "date", "post", "arm", *features],
                *(["tea", n, "2019/02/03", "Words", "ab"[n % 2], *[0.5] * 346] for n in range(5)),
            ]
        )
    )
    results = browsing.read_results(project, None)
    assert list(results.names.fields) == ["arm"]
    assert choosing.filtered(results, Scope(where="ARM = b")).post.tolist() == [2, 4]


def test_undoing_leaves_the_project_as_it_was(project, add):
    def everything():
        with project.reading() as db:
            db.execute("SELECT count(*) FROM search WHERE search MATCH 'later'")
            return {
                each.name: list(each.rows)
                for each in db.tables
                if not each.name.startswith(("search", "sqlite_", "settings", "log"))
            }

    add("id,author,text\n1,ann,first\n")
    before, reader = everything(), browsing.ResultsReader(project)
    add("id,author,community,text,emotions\n1,ann,,first,[]\n2,bo,tea,later,anger\n3,,,a,b,c\n")
    assert reader.read(runs.find_run(project)).rated.tolist() == [True, True]
    assert importing.undo(project).posts == 1
    assert everything() == before
    assert (len(reader.read(None)), len(browsing.search(project, "later"))) == (1, 0)


def test_a_dump_packed_in_parallel_or_already_unpacked(add):
    assert add(b"\x50\x2a\x4d\x18\x04" + bytes(7) + zstd.compress(DUMP.encode()), "RS_2015-01.zst").added == 3
    report = add(zipped(**{"RS_2015-02": DUMP, "RS_2015-03.bz2": "BZh9", "more.zip": zipped(a="")}), "dumps.zip")
    assert (report.added, len(report.passed_over)) == (3, 2)


def test_reddits_export_after_a_spreadsheet_and_without_its_addresses(project, add):
    posts = "id,permalink,date,subreddit,gildings,title,url,body\na,p,01/03/2024 09:30,tea,0,I,u,It rained\n"
    messages = "id,permalink,thread_id,date,from,to,subject,body\nm,p,t,2024-03-01,a,b,Hi,a secret of ours\n"
    export = zipped(**{"posts.csv": posts, "messages.csv": messages})
    with pytest.raises(UnreadableFileError, match="ambiguous"):
        add(export, "export.zip")
    with pytest.raises(UnreadableFileError, match="private messages"):
        add(messages, "messages.csv")
    add(export, "export.zip", date_order="day-first")
    assert contents(project) == [["a", "export", "tea", "2024-03-01T09:30:00Z", "I\n\nIt rained"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("user_id,text\n1.23E+17,One of them\n1.23E+17,Another of them\n", "rounded"),
        ("text\nAn été to remember 😀\n".encode() + b"A caf\xe9 too\n", "not utf-8"),
    ],
)
def test_damage_that_would_pass_unseen_is_refused(add, content, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        add(content, "posts.csv")


def test_parquet_whose_first_row_lacks_a_nested_author(project, add):
    add(pandas.DataFrame({"text": ["One", "Two"], "user": [None, {"screen_name": "fern"}]}).to_parquet(), "a.parquet")
    assert [post[1] for post in contents(project)] == [None, "fern"]


def test_a_dated_diary_that_opens_like_a_header(project, add):
    add("Entry\nI felt low.\nThen I slept.", "2024-03-02.txt")
    assert texts(project) == ["Entry\nI felt low.\nThen I slept."]


@pytest.mark.parametrize(
    "rows",
    [
        ["study_id,account,date_from,date_to", "S1,a,2024-01-01,2024-02-01"],
        ["study_id,account,account_type,start_date,stop_date", "S1,a,own,2024-01-01,2024-02-01"],
        ["study_id,account,consent_from,consent_to,withdrawn", "S1,a,2024-01-01,2024-12-01,2024-02-01"],
        ["study_id,account,consent_from,consent_to", "S1,b,2024-01-01,2024-02-01", "S1,a,,"],
    ],
)
def test_a_rosters_consent_dates_are_never_dropped(tmp_path, rows):
    (path := tmp_path / "roster.xlsx").write_bytes(workbook(help=[["Fill in"]], all=[row.split(",") for row in rows]))
    accounts = {each.name: (each.first_time, each.last_time) for each in read_roster(path)}
    assert accounts["a"] == (1704067200, 1706831999)
    assert "own" not in accounts


def test_a_fault_in_a_rosters_first_row_refuses_it(tmp_path):
    (path := tmp_path / "roster.csv").write_text("study_id,account\nS1,a,b\nS2,c\n")
    with pytest.raises(UnreadableFileError, match="row 2"):
        read_roster(path)


@pytest.mark.parametrize(
    ("sheets", "scores", "listed"),
    [
        ({"PHQ-9": "id,date,score S1,2024-03-01,4", "GAD-7": "id,date,score S1,2024-03-01,9"}, ["PHQ-9", "GAD-7"], 0),
        ({"a": "study_id,date,PHQ-9,GAD-7 S1,2024-03-01,?,5 S2,2024-03-01,4,"}, ["GAD-7", "PHQ-9"], 1),
        ({"a": "study_id,date,time,phq9,phq9_complete S1,2024-03-01,10:00,4,2"}, ["phq9"], 0),
        ({"a": "study_id,date_t1,phq9_t1,date_t2,phq9_t3 S1,2024-03-01,4,2024-04-01,5"}, ["phq9"], 1),
    ],
)
def test_every_score_is_read_or_listed(tmp_path, sheets, scores, listed):
    book = workbook(**{name: [row.split(",") for row in rows.split()] for name, rows in sheets.items()})
    (path := tmp_path / "scores.xlsx").write_bytes(book)
    items = list(read_assessments(path))
    assert [item[2].instrument for item in items if not isinstance(item, RowProblem)] == scores
    assert len(items) == len(scores) + listed


def test_a_roster_keeps_no_names_or_initials(tmp_path):
    (path := tmp_path / "roster.csv").write_text("study_id,account,initials,surname,arm\nS1,a,AL,Lee,control\n")
    assert read_roster(path)[0].attributes == {"arm": "control"}


def test_an_exported_workbook_imports_without_its_dictionary(project, add, cli):
    add("text,emotions\nhello there,[]\n")
    cli("export", project.path, "out.xlsx", "--with-text")
    cli("new", "other.deprisk")
    cli("import", "other.deprisk", "out.xlsx")
    assert json.loads(cli("info", "other.deprisk", "--json").out)["posts"] == 1
