"""The starter model as shipped: fetching it, converting it, and what it says."""

import csv
import random
import re
import shutil
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import read_csv

from deprisk_desktop.domain.errors import CancelledError, DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library import installed
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.library.convert import convert_encoder
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters.encoder_rater import EncoderRater
from deprisk_desktop.raters.head import Head
from deprisk_desktop.study.runs import find_scheme

NAMES = find_scheme().names
with (Path(__file__).parent / "data" / "hard_cases.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
GARDENING = [
    row["text"] for row in read_csv(shipped("resources", "demo", "posts.csv")) if "allotment" in row["community"]
]


@pytest.fixture(scope="module", params=["BF16", "Q8_0"])
def rate(starter_folder, tmp_path_factory, request):
    path = tmp_path_factory.mktemp("gguf") / "encoder.gguf"
    convert_encoder(starter_folder / "starter", starter(), request.param, path)
    rater = EncoderRater(path, Head.load(starter().head))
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


@pytest.fixture
def hub(starter_folder, monkeypatch):
    """A loopback hub that serves the real checkpoint."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.headers)
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
            content = server.tamper((starter_folder / "starter" / self.path.rpartition("/")[2]).read_bytes())[start:]
            self.send_response(server.status or (206 if start else 200))
            self.send_header("Content-Length", str(0 if server.status else len(content)))
            self.end_headers()
            self.wfile.write(b"" if server.status else content)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.status, server.tamper, server.handle_error = [], None, bytes, lambda *_: None
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_TOKEN", "hf_private")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_download_resumes_sends_no_token_and_happens_once(hub):
    job = Job(lambda progress: job.cancel())
    with pytest.raises(CancelledError):
        installed.install(starter(), "Q8_0", job)
    assert 0 < installed.missing_bytes(starter()) < starter().download_bytes
    path = installed.install(starter(), "Q8_0", Job())
    assert says(EncoderRater(path, Head.load(starter().head))("I feel so sad.")[0], "sadness")

    path.write_bytes(b"damaged")
    assert installed.install(starter(), "Q8_0", Job()).stat().st_size > 1e6
    assert ["Range" in headers for headers in hub.seen] == [False, True, False]
    assert not any("Authorization" in headers for headers in hub.seen)


@pytest.mark.parametrize("tamper", [lambda content: content[:-1] + b"!", lambda _: b"<html>Sign in</html>"])
def test_a_changed_file_is_never_used(hub, home, tamper):
    hub.tamper = tamper
    with pytest.raises(DepRiskError, match="does not match its SHA-256"):
        installed.install(starter(), "Q8_0", Job())
    assert not [*home.rglob("*.gguf"), *home.rglob("*.safetensors")]


def test_a_refusal_says_how_to_go_on_and_that_way_works(hub, starter_folder):
    hub.status = 403
    with pytest.raises(DepRiskError, match=r"status 403.*copy model\.safetensors and vocab\.txt") as failure:
        installed.install(starter(), "Q8_0", Job())
    folder = Path(str(failure.value).rpartition(" into ")[2].removesuffix("."))
    shutil.copytree(starter_folder / "starter", folder, dirs_exist_ok=True)
    assert installed.install(starter(), "Q8_0", Job()).exists()
    assert len(hub.seen) == 1


def test_no_network(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(DepRiskError, match="could not be reached"):
        installed.install(starter(), "Q8_0", Job())
