"""How a post is cut into sentences, and whether it counts as English."""

from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from deprisk_desktop.domain.sentences import WINDOW_WORDS, split_sentences
from deprisk_desktop.raters.language import is_english

FOREIGN = (Path(__file__).parent / "data" / "not_english.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A title\n\nOne.Two here! three", ["A title", "One.", "Two here!", "three"]),
        ("I do not\nwant to go", ["I do not want to go"]),
        ("> I give up\n&gt; me too\nPlease don’t.", ["Please don't."]),
        (">be me\n>tired", [">be me", ">tired"]),
        ("@ann see https://example.org/a.b now &amp; then", ["see now & then"]),
        ("> how are you\ni am not well", ["i am not well"]),
        (">be me\n>no friends\n\nAnyone?", [">be me", ">no friends", "Anyone?"]),
        ("awww.i see", ["awww.i see"]),
        ("tired@work again", ["tired@work again"]),
        ("😀 12 ... https://example.org ann@example.org u/ann", []),
    ],
)
def test_sentences(text, expected):
    assert [sentence.words for sentence in split_sentences(text)] == expected


@given(
    st.lists(
        st.sampled_from(["word", "Word", "é😀x", "end.", "\n", "\n\n", '"say', 'so"', "(no", "why?"]), max_size=300
    )
)
def test_every_word_is_read_and_no_piece_is_long(words):
    text = " ".join(words)
    pieces = split_sentences(text)
    covered = {place for piece in pieces for place in range(piece.start, piece.end)}
    assert covered >= {place for place, character in enumerate(text) if character.isalpha()}
    assert all(len(piece.words.split()) <= WINDOW_WORDS + 1 for piece in pieces)
    assert all(piece.words == " ".join(text[piece.start : piece.end].split()) for piece in pieces)


@given(st.text(max_size=200) | st.text("aA .?!\n\"'“”()&#;9>@é😀\u2028…", max_size=200))
@example("A\u00a0.A b\u2028. c")
@example("a &#" + "9" * 5000)
def test_no_text_can_stop_a_job(text):
    pieces = split_sentences(text)
    assert all(0 <= piece.start < piece.end <= len(text) for piece in pieces)
    assert is_english(" ".join(piece.words for piece in pieces)) in (True, False)


@pytest.mark.parametrize("text", FOREIGN)
def test_other_languages(text):
    assert not is_english(text)


@pytest.mark.parametrize(
    "text",
    ["ok", "meh", "kms", "die", "idk tbh", "sooo tiredddd", "im sucidal", "Anhedonia sucks", "despondent",
     "Café later?", "Venlafaxine vs duloxetine", "cannae dae this anymair", "ok ¯\\_(ツ)_/¯", "c'est la vie I guess"],
)  # fmt: skip
def test_short_english(text):
    assert is_english(text)
