import csv
import io
import json
import unicodedata
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deprisk_desktop.domain.errors import CancelledError, UnreadableFileError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.posts import MAX_POST_CHARACTERS, iso_time
from deprisk_desktop.importers import dates, source
from deprisk_desktop.importers.cells import as_text
from deprisk_desktop.importers.columns import Columns
from deprisk_desktop.importers.files import InFile
from deprisk_desktop.importers.tables import PostTable, TableOptions
from deprisk_desktop.store import posts as stored
from deprisk_desktop.study import browsing, importing, runs

HEADER = ["id", "author", "community", "date", "text"]
POSTS = [
    ["1", "zoë", "tea", "2024-03-25T09:30:00Z", 'It’s "cold", again;\nvery cold'],
    ["2", "bo", "tea", "2024-04-02T00:00:00Z", "A café, at last"],
]
RECORDS = [dict(zip(HEADER, post, strict=True)) for post in POSTS]


def table(rows=(HEADER, *POSTS), **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def contents(project):
    results = browsing.read_results(project, None)
    with project.reading() as db:
        ids, texts = stored.source_ids(db, results.post.tolist()), stored.texts(db, results.post.tolist())
    communities = map(results.names.communities.get, results.community)
    return [
        [*pair, c, iso_time(t), text] for pair, c, t, text in zip(ids, communities, results.time, texts, strict=True)
    ]


def texts(project):
    return [post[-1] for post in contents(project)]


SPELLINGS = {
    "clean.csv": table(),
    "semicolons.csv": "sep=;\n" + table(delimiter=";"),
    "tabs.tsv": table(delimiter="\t"),
    "old-mac.csv": table().replace("\r\n", "\r").replace("\n", "\r"),
    "bom.csv": table().encode("utf-8-sig"),
    "excel.csv": table().encode("cp1252"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "decomposed.csv": unicodedata.normalize("NFD", table()),
    "titled.csv": table([["Posts, spring"], ["Date", "today"], [], HEADER, POSTS[0], [""] * 5, POSTS[1]]),
    "indexed.csv": table([["Unnamed: 0", *HEADER], *([n, *post] for n, post in enumerate(POSTS))]),
    "renamed.csv": table([[" Post_ID ", "USER", "subreddit", "created_utc", "selftext"], *POSTS]),
    "floats.csv": table([HEADER, *([f"{post[0]}.0", *post[1:]] for post in POSTS)]),
    "array.json": json.dumps(RECORDS, indent=2),
    "utf16.json": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "wrapped.json": json.dumps({"users": [{"name": "x"}], "data": {"posts": RECORDS}}),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "one-after-another.json": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "listing.json": json.dumps({"data": {"children": [{"kind": "t3", "data": record} for record in RECORDS]}}),
    "by-person.json": json.dumps(
        [{"id": r["author"], "posts": [{k: r[k] for k in r if k != "author"}]} for r in RECORDS]
    ),
    "day-and-time.csv": table([[*HEADER, "Time"], *([*p[:3], p[3][:10], p[4], p[3][11:16]] for p in POSTS)]),
    "nested.jsonl": "\n".join(json.dumps(r | {"author": {"name": r["author"]}}) for r in RECORDS),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_posts(project, add, name):
    report = add(SPELLINGS[name], name)
    assert contents(project) == POSTS
    assert dict(report.problems) == ({("above the header", True): 2} if name == "titled.csv" else {})


@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from('",;\t\r\n'), max_size=30),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_table(tmp_path_factory, bodies, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(table([["id", "text"], *enumerate(bodies)], delimiter=delimiter).encode())
    posts = PostTable(InFile.at(path), TableOptions(encoding="utf-8")).posts({})
    assert [post.text for post in posts] == list(map(as_text, bodies))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("no-header.tsv", 'What a day it was\t27\tx1\n"Fine" she said to me\t3\tx2\n', ["What a day it was", '"Fine" she said to me']),
        ("one-column.csv", 'text\nWell, here we are\n"Two, quoted"\n', ["Well, here we are", "Two, quoted"]),
        ("other-names.csv", "Nutzer;Beitrag\nann;what a long day\nbo;and a long night\n", ["what a long day", "and a long night"]),
        ("list.csv", "User,Post\nu1,\"['one thing', \"\"it's two\"\"]\"\n", ["one thing", "it's two"]),
        ("numpy.csv", "user,post\nu1,['one thing' 'two']\n", ["one thing", "two"]),
        ("known-word.csv", "ann,forum,I wrote this and nobody knows it\nbo,board,and I wrote this\n", ["I wrote this and nobody knows it", "and I wrote this"]),
        ("known-value.csv", "u0,comment,I feel low\nu1,comment,I feel fine\n", ["I feel low", "I feel fine"]),
        ("known-post.csv", "a first post\nand a second\nand a third\n\nmessage\nand then the last one\n", ["a first post", "and a second", "and a third", "message", "and then the last one"]),
        ("raw-quotes.tsv", 'author\ttext\na\t"one\nb\ttwo\nc\tthree"\n', ['"one', "two", 'three"']),
        ("code.csv", "text,id\n```x = 1```,1\n", ["```x = 1```"]),
        ("tweets.jsonl", '{"full_text": "a long one here"}\n{"text": "short"}', ["a long one here", "short"]),
        ("list.json", '[{"user": "u1", "posts": ["one", "two"]}]', ["one", "two"]),
        ("turns.csv", ",0,1,2\n0,hi,hello,how are you\n1,hello,how are you,fine\n", ["hi", "hello", "how are you", "fine"]),
        ("titles.csv", "title,selftext\nLong week,Tea\nGone,[removed]\n,Only this\n", ["Long week\n\nTea", "Gone", "Only this"]),
        ("joined.jsonl", '{"title": "A", "post": "b c d", "text": "A ### b c d"}', ["A ### b c d"]),
        ("half-emoji.jsonl", '{"text": "cut \\ud83d"}\n{"text": null}', ["cut ", ""]),
        ("large.csv", f"id,text\n1,{'word ' * 40_000}\n", [("word " * 40_000).strip()]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)  # fmt: skip
def test_shapes_of_real_files(project, add, name, content, expected):
    add(content, name)
    assert texts(project) == expected


@pytest.mark.parametrize(
    "spelling",
    [
        "1503338940", "1503338940.0", "1,503,338,940", "1503338940000", "1.50333894e9", "42968.75625",
        "2017-08-21T18:09:00Z", "2017-08-21 18:09:00 UTC", "2017-08-21T23:39:00+05:30", "2017/08/21 18:09",
        "21-Aug-17 18:09", "Mon Aug 21 18:09:00 +0000 2017", "21.08.2017 18:09", "21/8/17 6:09 PM",
        "2017-08-21 14:09 EDT", "Mon Aug 21 2017 20:09:00 GMT+0200", "20170821180900",
    ],
)  # fmt: skip
def test_date_spellings(spelling):
    assert dates.parse_time(spelling, "day-first") == datetime(2017, 8, 21, 18, 9, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "text", ["0", "2019", "March 2019", "10:30", "soon", "08/21/2017", "1.5E+09", "2017-08-21 1:00 XYZ", "9" * 400]
)
def test_no_date_is_invented(text):
    assert dates.parse_time(text, "day-first") is None


def test_one_order_holds_for_the_whole_column(project, add):
    ambiguous = "date,text\n" + "03/04/2024,a post\n" * 700
    with pytest.raises(UnreadableFileError, match=r"ambiguous.*row 2"):
        add(ambiguous)
    add(ambiguous + "25/04/2024,the telling one\n")
    assert contents(project)[0][3] == "2024-04-03T00:00:00Z"
    add(ambiguous, "us.csv", date_order="month-first")
    assert contents(project)[-1][3] == "2024-03-04T00:00:00Z"
    add("date,text\n24-03-15,a\n", "iso.csv", date_order="year-first")
    assert contents(project)[-1][3] == "2024-03-15T00:00:00Z"


def test_every_row_is_accounted_for(project, add):
    rows = f"id,date,text\n1,2024-01-01,good\n2,someday,undated\n3,,a, b\n4\n5,,{'x' * (MAX_POST_CHARACTERS + 1)}\n1,,other\n"
    report = add(rows)
    assert texts(project) == ["good", "undated"]
    problems = list(importing.row_problems(project, report.number))
    assert [(problem.row, problem.skipped) for problem in problems] == [
        (3, False),
        *((row, True) for row in (4, 5, 6, 7)),
    ]
    assert len({problem.cause for problem in problems}) == 5


def test_a_broken_line_costs_only_itself(project, add):
    report = add('{"text": "cut sho\n{"text": "one"}\n' + "[" * 100_000 + '\n{"text": "two"}\n', "posts.jsonl")
    assert texts(project) == ["one", "two"]
    assert [problem.row for problem in importing.row_problems(project, report.number)] == [1, 3]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", "", "holds no posts"),
        ("header.csv", "id,text\n", "holds no posts"),
        ("empty.json", "", "holds no posts"),
        ("people.csv", "author,label\nu1,Low\n", "no column looks like"),
        ("open-quote.csv", "id,text\n" + "1,fine\n" * 600 + '2,"secret\n3,more\n', "row 602 has a quotation mark"),
        ("cut.json", '[{"text": "a"}, {"text": "secret', "cut short at item 2"),
        ("columns.json", '{"author": {"0": "secret"}, "text": {"0": "a b c"}}', "not a list of posts"),
        ("arrays.json", '{"author": ["secret"], "text": ["a b c"]}', "not a list of posts"),
        ("by-name.json", '{"secret": {"text": "a b c"}, "bo": {"text": "d e f"}}', "not a list of posts"),
        ("two-lists.json", '{"posts": [{"text": "a"}], "secret": [{"text": "b"}]}', "several separate lists"),
        (
            "bad-byte.csv",
            b"text\n" + "I don’t know what to do today\n".encode() * 99 + b"caf\xe9\n",
            "not utf-8",
        ),
        ("short-years.csv", "date,text\n24-03-15,a\n", "ambiguous"),
        ("typo.csv", "text,emotions\na,anger\nb,sadness\nc,sadnes\n", 'row 4 of "emotions"'),
        ("book.csv", b"PK\x03\x04secret", "workbook"),
        ("noise.csv", bytes(range(256)) * 9, "not a table|not utf-8"),
        ("years.csv", "date,text\n2019,secret\n", "does not hold whole dates"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_file_names_its_cause_and_adds_nothing(project, add, name, content, cause):
    with pytest.raises(UnreadableFileError, match=cause) as failure:
        add(content, name)
    assert "secret" not in str(failure.value)
    assert contents(project) == []


def test_other_columns_do_not_count_a_file_twice(add):
    add("writer,text\nann,hello\n")
    with pytest.raises(UnreadableFileError, match="imported before with other columns"):
        add("writer,text\nann,hello\n", columns=Columns(author="writer"))


def test_a_title_is_read_beside_a_named_body(project, add):
    add("title,selftext\nOnly a title,\n", columns=Columns(text="selftext"))
    assert texts(project) == ["Only a title"]


def test_an_endless_line_is_refused(add, monkeypatch):
    monkeypatch.setattr(source, "MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(UnreadableFileError, match="a line is over"):
        add("text\n" + "x" * 5000)


def test_a_cancelled_import_leaves_no_trace(project, tmp_path):
    (path := tmp_path / "many.csv").write_text("author,text\n" + "ann,one of many\n" * 5000)
    job = Job(lambda progress: progress.done and job.cancel())
    with pytest.raises(CancelledError):
        importing.import_file(project, path, job=job)
    assert (contents(project), len(browsing.search(project, "many"))) == ([], 0)


def test_importing_twice_adds_nothing_but_a_post_made_twice_stays_twice(project, add):
    twice = "author,text\nann,same again\nann,same again\n"
    assert [add(twice).added, add(twice).added, add(twice, "copy of posts.csv").added] == [2, 0, 0]
    assert add(twice + "ann,and more\n", "later/posts.csv").added == 1


def test_files_numbered_from_one_do_not_collide(project, add):
    add("id,text\n1,first\n2,thanks\n3,x\n", "a/posts.csv")
    add("id,text\n1,second\n2,thanks\n3,y\n", "b/posts.csv")
    add("id,text\n1,third\n", "other.csv")
    assert texts(project) == ["first", "thanks", "x", "second", "thanks", "y", "third"]


def test_a_known_id_with_new_text_is_reported_not_overwritten(project, add):
    add("id,text\n1,first\n")
    assert "other text" in add("id,text\n1,edited\n").lines()[1]
    assert texts(project) == ["first"]


def test_a_submission_and_a_comment_may_share_an_id(project, add):
    add('{"id": "a", "title": "T", "selftext": "s"}\n{"id": "a", "body": "c", "link_id": "t3_a"}', "dump.jsonl")
    assert texts(project) == ["T\n\ns", "c"]


def test_an_id_that_names_people_does_not_merge_their_posts(project, add):
    assert add("id,text\n" + "".join(f"{n % 2},post {n}\n" for n in range(6))).added == 6


@pytest.mark.parametrize(("name", "dated"), [("Posted on", True), ("Date created", True), ("Date of birth", False)])
def test_a_date_is_found_by_its_heading(project, add, name, dated):
    add(f"Message,{name}\nhello,2024-03-31\n")
    assert contents(project)[0][3].startswith("2024-03-31") == dated


def test_deleted_authors_are_nobody(project, add):
    add("author,text\n[deleted],a\nNone,b\n,c\nann,d\n ann ,e\n")
    assert browsing.read_results(project, None).person.tolist() == [0, 0, 0, 1, 1]


def test_the_users_columns_overrule_the_guess(project, add):
    add("text,Notes here,author,who\nx y z,the real words,a,b\n", columns=Columns(text="notes_here", author="4"))
    assert contents(project) == [[None, "b", None, "", "the real words"]]
    with pytest.raises(UnreadableFileError, match=r'no column "body". Its columns are text'):
        add("text\nx\n", columns=Columns(text="body"))


def test_labels_become_a_run_where_blank_is_not_none(project, add):
    cells = ['["sadness", "Suicide Intent", "brain dysfunction (forget)"]', "[]", "", "['anger']"]
    content = table([["text", "coder"], *((f"post {n}", cell) for n, cell in enumerate(cells))])
    add(content)
    add(content, labels={"coder": "emotions"})  # labels can follow their posts
    results = browsing.read_results(project, runs.find_run(project, "coder"))
    np.testing.assert_array_equal(results.score, [5, 0, np.nan, 1])
    assert results.not_rated.tolist() == ["", "", "not annotated", ""]
    with pytest.raises(UnreadableFileError, match='row 2 of "coder"'):
        add('text,coder\nnew,"[""joy""]"\n', labels={"coder": "emotions"})


@pytest.mark.parametrize(
    ("query", "posts"),
    [
        ("can't", [1]), ("can’t SLEEP", [1]), ("cafe", [2]), ("sleep*", [1, 2]), ('"at the"', [2]), ('"the at"', []),
        ("NOT", [2]), ("text:x OR (", []), ('"', []), ("*", []), ("'; DROP TABLE posts; --", []),
    ],
)  # fmt: skip
def test_a_search_is_words_never_syntax(project, add, query, posts):
    add("text\nI can't sleep\nNot sleeping at the café\n")
    assert browsing.search(project, query).tolist() == posts
