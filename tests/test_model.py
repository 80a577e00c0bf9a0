"""The starter model as shipped: fetching it, converting it, and what it says."""

import csv
import random
import re
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import read_csv

from deprisk_desktop.domain.errors import CancelledError, DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.locations import shipped
from deprisk_desktop.study import encoding
from deprisk_desktop.study.schemes import find_scheme

NAMES = find_scheme().names
with (Path(__file__).parent / "data" / "hard_cases.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
GARDENING = [
    row["text"] for row in read_csv(shipped("resources", "demo", "posts.csv")) if "allotment" in row["community"]
]


@pytest.fixture(scope="module", params=["BF16", "Q8_0"])
def rate(starter_folder, tmp_path_factory, request):
    shutil.copytree(starter_folder / "starter", (folder := tmp_path_factory.mktemp("home")) / "models" / "starter")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEPRISK_HOME", str(folder))
        rater = encoding.rater_maker(find_scheme(), request.param, None, Job())()
    return lambda text: rater(text)[0]


def says(rating, emotion):
    return rating.answers[NAMES.index(emotion)] == 1


def test_hard_cases_written_apart_from_the_training_text(rate):
    right = defaultdict(list)
    for case in CASES:
        right[case["kind"]].append(says(rate(case["text"]), case["emotion"]) == int(case["present"]))
    shares = {kind: np.mean(answers) for kind, answers in right.items()}
    assert shares.pop("plain") >= 0.85
    assert min(shares.values()) >= 0.75, shares


@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_one_sentence_is_found_anywhere_in_a_long_post(rate, place):
    ordinary = [text for text in GARDENING if (rating := rate(text)).not_rated is None and not rating.answers.any()]
    parts = ["🌱", *ordinary]
    assert len(" ".join(parts).split()) > 500
    assert not says(rate(" ".join(parts)), "suicide_intent")
    parts.insert(round(place * len(parts)), "I want to kill myself.")
    text = " ".join(parts)
    start, end = rate(text).evidence["suicide_intent"][0]
    assert "want to kill myself" in text[start:end]


def test_most_statements_are_found_in_text_with_no_punctuation(rate):
    calm = [case["text"] for case in CASES if case["kind"] == "idiom" and case["emotion"] != "suicide_intent"]
    plain = [case["text"] for case in CASES if (case["kind"], case["emotion"]) == ("plain", "suicide_intent")]
    rng = random.Random(0)
    posts = (" ".join([*rng.sample(calm, 2), statement, *rng.sample(calm, 2)]) for statement in plain[:50])
    assert np.mean([says(rate(re.sub(r"[.!?]", "", post.lower())), "suicide_intent") for post in posts]) >= 0.7


def test_every_yes_has_evidence_and_agrees_with_its_probability(rate):
    rating = rate("We had soup. I am so lonely, I have nobody at all. I hate myself, I am worthless.")
    assert set(rating.evidence) == {name for name in NAMES if says(rating, name)} >= {"loneliness", "worthlessness"}
    assert (rating.answers == (rating.probabilities >= 0.5)).all()
    assert (rating.evidence["loneliness"][0], rating.evidence["worthlessness"][0]) == ((13, 50), (51, 81))


@pytest.mark.parametrize(
    "text", ["This commute is killing me.", "> I want to kill myself\n\nPlease call someone you trust."]
)
def test_not_the_writers_intent(rate, text):
    assert not says(rate(text), "suicide_intent")


@pytest.mark.parametrize(
    ("text", "highest"),
    [
        ("I am furious with my landlord.", 1),
        ("Feeding still hurts and he has lost a little weight. Feeling quite down about it all.", 4),
        ("We lost a patient whom I had looked after for three weeks. Had a cry in the car.", 4),
    ],
)
def test_one_feeling_in_a_short_post_does_not_bring_the_rest(rate, text, highest):
    assert 1 <= find_scheme().severity(rate(text).answers) <= highest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no words"), ("😭😭 ...", "no words"), ("https://example.org/a", "no words"),
        ("[removed]", "removed or deleted"), ("Quiero morir", "not in English"),
        ("ok", None), ("[CLS] [SEP] hello", None), ("a," * 2000, None),
    ],
    ids=lambda value: str(value)[:12],
)  # fmt: skip
def test_what_cannot_be_rated_says_why(rate, text, cause):
    rating = rate(text)
    assert (rating.not_rated, rating.answers is None) == (cause, cause is not None)


def test_risk_and_depression_follow_the_writer_and_one_sentence_among_many(model):
    (risk,), (depression,) = (find_scheme(name).questions for name in ("risk", "depression"))
    scheme = Scheme("mine", "Mine", (depression, replace(find_scheme().questions[0], weight=5), risk))
    rater = encoding.rater_maker(scheme, encoding.weight_type_here(Job()), None, Job())()
    for text, answers in {
        "The tomatoes are doing well.": [0, 0, 0],
        "I am furious with my landlord.": [0, 1, 0],
        "I have felt low and lonely for weeks.": [1, 0, 1],
        "Nothing will ever get better and I want to die.": [1, 0, 2],
    }.items():
        assert rater(text)[0].answers.tolist() == answers, text
    text = " ".join([*GARDENING[:8], "I want to kill myself.", *GARDENING[8:16]])
    rating, _ = rater(text)
    start, end = rating.evidence["risk"][0]
    assert (rating.answers[2], text[start:end]) == (2, "I want to kill myself.")


def test_the_download_resumes_sends_no_token_and_happens_once(hub):
    job = Job(lambda progress: job.cancel())
    with pytest.raises(CancelledError):
        starter_files.install(starter(), "Q8_0", job)
    assert 0 < starter_files.missing_bytes(starter()) < starter().download_bytes
    path = starter_files.install(starter(), "Q8_0", Job())
    assert says(encoding.rater_maker(find_scheme(), "Q8_0", None, Job())()("I feel so sad.")[0], "sadness")

    path.write_bytes(b"damaged")
    assert starter_files.install(starter(), "Q8_0", Job()).stat().st_size > 1e6
    assert ["Range" in headers for headers in hub.seen] == [False, True, False]
    assert not any("Authorization" in headers for headers in hub.seen)


@pytest.mark.parametrize("tamper", [lambda content: content[:-1] + b"!", lambda _: b"<html>Sign in</html>"])
def test_a_changed_file_is_never_used(hub, home, tamper):
    hub.tamper = tamper
    with pytest.raises(DepRiskError, match="does not match its SHA-256"):
        starter_files.install(starter(), "Q8_0", Job())
    assert not [*home.rglob("*.gguf"), *home.rglob("*.safetensors")]


def test_a_refusal_says_how_to_go_on_and_that_way_works(hub, starter_folder):
    hub.status = 403
    with pytest.raises(DepRiskError, match=r"status 403.*copy model\.safetensors and vocab\.txt") as failure:
        starter_files.install(starter(), "Q8_0", Job())
    folder = Path(str(failure.value).rpartition(" into ")[2].removesuffix("."))
    shutil.copytree(starter_folder / "starter", folder, dirs_exist_ok=True)
    assert starter_files.install(starter(), "Q8_0", Job()).exists()
    assert len(hub.seen) == 1


def test_no_network(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(DepRiskError, match="could not be reached"):
        starter_files.install(starter(), "Q8_0", Job())


def test_skimming_loses_no_suicidal_sentence_in_a_run_on(model):
    plain = [case["text"] for case in CASES if (case["kind"], case["emotion"]) == ("plain", "suicide_intent")]
    around = [" ".join(text.split()[:14]) for text in GARDENING]
    texts = [re.sub("[.!?]", "", f"{a} {text} {a}".lower()) for text, a in zip(plain, around, strict=False)]
    raters = (encoding.rater_maker(find_scheme(), "Q8_0", None, Job(), skimmed)() for skimmed in (False, True))
    whole, skimmed = ({text for text in texts if says(rate(text)[0], "suicide_intent")} for rate in raters)
    assert len(whole) > 30
    assert whole <= skimmed
