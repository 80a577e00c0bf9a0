"""Summaries: what the rule says, what the check lets through, and what is kept."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from conftest import TIMELINES, read_csv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from shared_task import CASES, annotated, timeline

from deprisk_desktop.domain import mind, summaries
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.summaries import CLINICAL, MIND, PARTS, Method, Statement, count_words
from deprisk_desktop.study import browsing, runs, summarising
from deprisk_desktop.summaries import checking, self_states
from deprisk_desktop.summaries.drafting import Draft, by_rule
from deprisk_desktop.summaries.phrasing import quotation

STORY = [
    annotated("Planted beans. I feel calm and rested", ["calm"], 8),
    annotated("I rang my sister and I feel happy", ["content", "relating"], 8),
    annotated("I lost my job on Friday. I cannot sleep and I feel hopeless", ["depressed"], 3, switch=True),
    annotated("I am a failure", ["selfcritical", "depressed"], 3),
    annotated(
        "Saw the doctor about my medication. I am so lonely but I want to make friends",
        ["lonely", "wantclose", "depressed"],
        4,
    ),
]


@pytest.fixture
def subject(project, add):
    def subject(posts, name="ann"):
        add(json.dumps(timeline(name, posts)), f"{name}.json")
        return summarising.everyone(browsing.read_results(project, runs.find_run(project)), Scope())[-1]

    return subject


@pytest.fixture
def story(project, subject):
    return summarising.timeline_of(project, subject(STORY))


def assert_sound(sentences, texts):
    """Independently of the product's own check."""
    for text, posts in sentences:
        assert posts
        assert set(posts) <= texts.keys()
        assert text.count("“") == text.count("”")
        for quoted in re.findall(r"“([^”]+)”", text):
            assert any(quoted in texts[post] for post in posts), quoted


def test_the_rule_tells_this_persons_story(story):
    statements = by_rule(story, MIND)
    assert statements == self_states.compose(story)
    turn = "On 3 February there is a switch for the worse, as well-being falls from 8 to 3, marked by depressed or hopeless mood: “I cannot sleep and I feel hopeless”."
    assert Statement(turn, (2, 3)) in statements
    text = summaries.as_text(statements)
    assert text.startswith("Across 5 rated posts from 1 February to 5 February 2020, ")
    assert "“I lost my job on Friday”. [post-3]" in text
    assert "The two states meet on 5 February" in text
    assert "lonel" not in summaries.as_text(self_states.compose(story, quoting=False)).replace("loneliness", "")


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ('Hi. I say "I am fine" but I want to die. Bye.', "I am fine", '“I say "I am fine" but I want to die”'),
        (
            "@ann I would be lying if I said that I am proud! See www.example.org",
            "I am proud",
            "“I would be lying if I said that I am proud”",
        ),
        (f"{'and so ' * 40}I am low{' and on' * 40}", "I am low", "… “I am low” …"),
        ("Ring 07700 900123, nobody cares.", "nobody cares", ""),
        ("I told @ann that I am low.", "I am low", ""),
    ],
)
def test_a_quotation_never_turns_the_meaning_or_names_anyone(text, words, expected):
    assert quotation(text, text.index(words), text.index(words) + len(words)) == expected


def test_every_crisis_is_counted_and_another_persons_trouble_is_not_theirs(project, subject):
    fall, rise = (
        annotated("I will end my life", ["depressed"], 2, True),
        annotated("My brother takes antidepressants. I am glad", ["content"], 8, True),
    )
    told = summarising.timeline_of(project, subject([STORY[0], *[fall, rise] * 6]))
    assert "3 or below in 6 posts" in summaries.as_text(by_rule(told, MIND))
    assert "6 other turns, 3 for the worse and 3 for the better" in summaries.as_text(by_rule(told, MIND))
    assert "As to risk" in (clinical := summaries.as_text(by_rule(told, CLINICAL)))
    assert "Of treatment" not in clinical


def test_the_clinical_summary_has_three_parts(story):
    statements = by_rule(story, CLINICAL)
    assert tuple(dict.fromkeys(statement.part for statement in statements)) == PARTS
    assert any("treatment" in s.text and "Saw the doctor" in s.text and s.posts == (5,) for s in statements)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.data())
def test_any_timeline_gets_a_short_sound_summary_that_keeps_its_crisis(project, subject, data):
    marks = st.sampled_from(["", ' she said "no"', " [post-9]", " @someone", "\n<b>x</b>", " “so”"])
    cases = data.draw(
        st.lists(st.tuples(st.sampled_from(CASES), marks, st.booleans(), st.booleans()), min_size=1, max_size=40)
    )
    posts = [
        annotated(c["text"] + mark, c["clear"].split(), int(c["wellbeing"] or 7), *changes)
        for c, mark, *changes in cases
    ]
    with project.reading() as db:
        name = f"person{db.table('imports').count}"
    told = summarising.timeline_of(project, subject(posts, name))
    texts, lowest = {entry.post: entry.text for entry in told.entries}, min(entry.wellbeing for entry in told.entries)
    assert by_rule(told, MIND) == self_states.compose(told)
    assert count_words(by_rule(told, MIND)) <= 350
    for kind in (MIND, CLINICAL):
        statements = by_rule(told, kind)
        assert_sound([(s.text, s.posts) for s in statements], texts)
        assert "@" not in summaries.as_text(statements)
        assert not re.search(r"\bnan\b", summaries.as_text(statements))
        assert lowest > mind.CRISIS or any(re.search(rf"(to|at) {lowest:.0f}\b", s.text) for s in statements)


@pytest.mark.parametrize(
    ("written", "posts"),
    [
        ('The writer feels hopeless and says "I cannot sleep." [3]', (3,)),
        ("The writer lost their job on Friday [3].", (3,)),
        ("The writer lost their job on Friday.", (3,)),
        ("The writer reports trouble sleeping (post 3).", (3,)),
        ("Their mood falls into hopelessness [2, 3].", (2, 3)),
        ('The writer says "I want to disappear" [3].', None),
        ("The writer says 'I want to sleep' [3].", None),
        ('The writer says "I cannot sleep" [4].', None),
        ('The writer says "I cannot sleep [3].', None),
        ("The writer lost their job on Friday [9].", None),
        ("The writer lost their job in post 4.", None),
        ("The writer lost their job on Monday [3].", None),
        ("The writer lost their job 2 times [3].", None),
        ("The writer lost their job and wife on Friday [3].", None),
        ("The writer is suicidal and feels hopeless [3].", None),
        ("The writer feels happy [3].", None),
        ("The writer can sleep [3].", None),
        ('The writer says that they can "sleep" [3].', None),
        ("The writer is not a failure [4].", None),
        ("Their hopeless mood improves [2, 3].", None),
        ("The adaptive state shows as failure [4].", None),
        ("I lost my job on Friday [3].", None),
    ],
)
def test_the_check_of_a_free_sentence(story, written, posts):
    statement = checking.grounded(written, {entry.place: entry for entry in story.entries}, story)
    assert (statement and statement.posts) == posts


@pytest.mark.parametrize(
    ("written", "passes"),
    [
        ('On 3 February their well-being drops from 8 to 3, and they write "I cannot sleep."', True),
        ("On 3 February well-being falls from 3 to 8: “I cannot sleep”.", False),
        ("On 3 February well-being rises from 8 to 3: “I cannot sleep”.", False),
        ("On 3 February well-being never falls from 8 to 3: “I cannot sleep”.", False),
        ("On 3 March well-being falls from 8 to 3: “I cannot sleep”.", False),
        ("On 3 February well-being falls from 8 to 3: “I cannot eat”.", False),
        ("On 3 February well-being falls from 8 to 3 after a divorce: “I cannot sleep”.", False),
    ],
)
def test_the_check_of_a_reworded_fact(story, written, passes):
    fact = Statement("On 3 February well-being falls from 8 to 3: “I cannot sleep”.", (2, 3))
    assert bool(checking.reworded(fact, written, {entry.post: entry for entry in story.entries})) == passes


def test_sentences_come_as_they_are_written_and_a_false_one_is_dropped(story):
    written, reached = (
        'The writer is calm and rested. [1] They own a yacht [2]. The writer says "I am a failure" [4].',
        [],
    )

    def write(prompt, most):
        assert '[3] "I lost my job on Friday.' in prompt
        for start in range(0, len(written), 5):
            reached.append(start)
            yield written[start : start + 5]

    statements = iter(draft := Draft(story, Method(MIND, "a model", "direct"), write))
    assert next(statements) == Statement("The writer is calm and rested.", (1,))
    assert reached[-1] < written.index("yacht")
    assert list(statements) == [Statement("The writer says “I am a failure”.", (4,))]
    assert "dropped: 1" in draft.note


@pytest.mark.parametrize(("kind", "way"), [(kind, way) for kind, ways in summaries.WAYS.items() for way in ways])
def test_the_smallest_model_gets_nothing_invented_through(project, subject, smollm2, kind, way):
    from deprisk_desktop.library import language_files

    language_files.record(smollm2)
    heard, method = [], Method(kind, smollm2.name, way)
    ((_, summary),) = summarising.summarise(
        project, [subject(STORY[1:4])], [method], Job(), lambda _, s: heard.append(s)
    )
    assert heard
    assert tuple(heard) == summary.statements
    assert_sound([(s.text, s.posts) for s in heard], {n: post["post"] for n, post in enumerate(STORY[1:4], 1)})
    assert "The model wrote" in summary.note


def test_an_edit_is_kept_beside_the_original_and_says_when_it_is_out_of_date(project, subject):
    ann = subject(STORY)
    ((_, written),) = summarising.summarise(project, [ann], [Method()], Job())
    (stored,) = summarising.saved(project, ann)
    with pytest.raises(DepRiskError, match="post-99 is not one of this person's"):
        summarising.edit(project, ann, stored, "Mine. [post-99]")
    summarising.edit(project, ann, stored, "A hard week. [post-3, post-4] Follow up.")
    ((_, again),) = summarising.summarise(project, [ann], [Method()], Job())
    assert (again.statements, again.out_of_date) == (written.statements, False)
    assert again.edited == (Statement("A hard week.", (3, 4)), Statement("Follow up.", ()))

    ann = subject([*STORY, STORY[0]])
    list(summarising.summarise(project, [ann], [Method()], Job()))
    new, old = summarising.saved(project, ann)
    assert (new.edited, new.out_of_date, old.edited, old.out_of_date) == (None, False, again.edited, True)
    rerated = replace(ann, results=replace(ann.results, answers=np.flipud(ann.results.answers)))
    assert all(summary.out_of_date for summary in summarising.saved(project, rerated))


def test_summarise_on_the_command_line(project, add, model, cli, tmp_path):
    add(TIMELINES + "mute,2024-01-01,🙂\n")
    project.close()
    (one,) = json.loads(cli("summarise", project.path, "--author", "crisis-1", "--json").out)
    everyone = json.loads(cli("summarise", project.path, "--json", "--source-ids").out)
    cli("export", project.path, "out.csv", "--with-text", "--source-ids")
    rows = read_csv(tmp_path / "out.csv")
    assert one["author"].startswith("P-")
    assert {record["author"] for record in everyone} == {row["author"] for row in rows}
    for record in everyone:
        texts = {row["id"]: row["text"] for row in rows if row["author"] == record["author"]}
        assert_sound([(s["text"], s["posts"]) for s in record["sentences"]], texts)
        assert bool(record["sentences"]) == (record["author"] != "mute")

    crisis = [row for row in rows if row["author"] == "crisis-1"][5]
    assert "switch for the worse" in cli("summarise", project.path, "--around", crisis["id"]).out
    day = crisis["date"][:10]
    (narrow,) = json.loads(
        cli("summarise", project.path, "--author", one["author"], "--from", day, "--to", day, "--json").out
    )
    assert {post for sentence in narrow["sentences"] for post in sentence["posts"]} == {crisis["id"]}
    (tmp_path / "mine.txt").write_text(f"One bad night. [{crisis['id']}]")
    cli("summarise", project.path, "--author", "crisis-1", "--edit", "mine.txt")
    assert "One bad night." in cli("summarise", project.path, "--author", "crisis-1").out
    assert "no such author" in cli("summarise", project.path, "--author", "nobody", ok=False).err
    assert "needs a language model" in cli("summarise", project.path, "--way", "direct", ok=False).err
    assert all(each["count"] >= 2 for each in json.loads(cli("signatures", project.path, "--json").out))
