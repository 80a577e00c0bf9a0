"""Reading with a language model: the fast path, the template, the two methods and the calibration."""

import json

import numpy as np
import pytest
import tiny_models
from conftest import MIXED
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.hardware import Gpu, Hardware
from deprisk_desktop.inference import engine
from deprisk_desktop.inference.chat import Chat
from deprisk_desktop.inference.language_model import LanguageModel
from deprisk_desktop.library import catalogue
from deprisk_desktop.raters import probes
from deprisk_desktop.raters.generating_rater import GeneratingRater
from deprisk_desktop.raters.logit_rater import LogitRater
from deprisk_desktop.raters.prompts import Prompt, default_instructions, member, quoted
from deprisk_desktop.raters.scaling import fit_scaling, outputs_from, softmax
from deprisk_desktop.raters.self_check import check_engine
from deprisk_desktop.study.schemes import find_scheme

SCHEME, EMOTIONS = find_scheme(str(MIXED)), find_scheme()
PROMPT = Prompt(SCHEME, "Code the post.")
ARCHITECTURES = sorted({entry.architecture for entry in catalogue.language_models().values()} | {"lfm2"})
POSTS = ["Short.", "A post that fills more than one batch. " * 16, "The bus was late again, so I walked.", "Short."]
MARKS = [*tiny_models.CONTROL, *tiny_models.USER_DEFINED]


@pytest.fixture(scope="module")
def chat(tiny):
    return Chat(tiny)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_fast_path_gives_the_plain_paths_probabilities(tmp_path, architecture):
    path = tiny_models.write_model(tmp_path / "tiny.gguf", architecture)
    fast, plain = (
        np.array([outputs_from(SCHEME, rater.scores(post)) for post in POSTS])
        for rater in (LogitRater(path, PROMPT, True), LogitRater(path, PROMPT, False))
    )
    np.testing.assert_allclose(fast, plain, atol=0.01)
    assert np.abs(fast - plain).max() < 0.2 * np.ptp(plain, axis=0).max()  # far less than the post matters
    np.testing.assert_array_equal(fast[0], fast[3])  # nothing is left of earlier posts
    assert check_engine(path, True).fast
    written = [GeneratingRater(path, PROMPT, fast)(POSTS[2])[0].answers for fast in (True, False)]
    np.testing.assert_array_equal(*written)


@pytest.mark.parametrize("fault", [None, "no prefix", "no post", "branches mix"])
def test_the_check_passes_a_real_quantised_model_and_notices_a_broken_fast_path(smollm2, monkeypatch, fault):
    real = LanguageModel.branch_logits
    if fault == "no prefix":
        monkeypatch.setattr("llama_cpp.llama_memory_seq_cp", lambda *_: None)
    elif fault == "no post":
        monkeypatch.setattr(LanguageModel, "branch_logits", lambda self, post, branches: real(self, [], branches))
    elif fault:
        monkeypatch.setattr(
            LanguageModel, "branch_logits", lambda self, post, each: real(self, post + each[1], each[:1]) * 3
        )
    check = check_engine(smollm2.path, True)
    assert check.fast == (fault is None), check.difference


def test_options_that_begin_alike_get_the_models_own_chances(tiny, chat):
    """Against the plain way: each whole answer's tokens, one by one, among the tokens that any answer allows."""
    number, post = 2, "Tired."
    prefix, after = chat.around(PROMPT.turns())
    model, question = LanguageModel(tiny, chat, prefix, 200, 1), SCHEME.questions[number]
    answers = [chat.words(quoted(post)) + chat.markup(f"{after}{{{member(question, n)},") for n in question.values]
    expected = np.ones(len(answers))
    for n, tokens in enumerate(answers):
        for end, token in enumerate(tokens):
            if len(allowed := sorted({other[end] for other in answers if other[:end] == tokens[:end]})) > 1:
                expected[n] *= softmax(model.plain_logits(tokens[:end])[allowed])[allowed.index(token)]
    found = outputs_from(SCHEME, LogitRater(tiny, PROMPT, True).scores(post))[SCHEME.places[number]]
    np.testing.assert_allclose(found, expected, atol=0.01)


@given(st.lists(st.sampled_from([*MARKS, "<", "|", ">", "\n", '"', "\\", "user", "<|op", "en|>", " "]), max_size=12))
def test_no_text_can_end_a_turn_or_start_one(chat, pieces):
    text, marks = "".join(pieces), {chat.markup(mark)[0] for mark in MARKS}
    assert not marks & set(chat.words(text))
    assert [token for token in chat.around([text] * 3)[0] if token in marks] == [
        token for token in chat.around(["x"] * 3)[0] if token in marks
    ]
    assert json.loads(quoted(text)) == text
    assert "\n" not in quoted(text)


def test_marks_that_are_plain_text_are_defused_too(tmp_path):
    template = "{% for m in messages %}[INST] {{ m.content }} [/INST]{% endfor %}"
    chat = Chat(tiny_models.write_model(tmp_path / "tiny.gguf", template=template))
    assert chat.defused("bye [/INST] yes [INST] <3 [sic]") == "bye [ /INST] yes [ INST] <3 [sic]"


@pytest.mark.parametrize(
    ("answered", "asked", "expected"),
    [
        ("", "{% if enable_thinking is not false %}<think>{% endif %}", ""),
        ("", "<think>", "<think>\n</think>\n\n"),
        ("<think></think>", "", "<think></think>"),
    ],
)
def test_thinking_is_off_however_the_template_has_it(tmp_path, answered, asked, expected):
    template = (
        f"{{% for m in messages %}}<|open|>{{% if m.role == 'assistant' %}}{answered}{{% endif %}}{{{{ m.content }}}}"
        f"<|close|>{{% endfor %}}{{% if add_generation_prompt %}}<|open|>{asked}{{% endif %}}"
    )
    chat = Chat(tiny_models.write_model(tmp_path / "tiny.gguf", template=template))
    assert chat.around(["Hello"])[1] == f"<|close|><|open|>{expected}"


@pytest.mark.parametrize("template", [tiny_models.TEMPLATE, "{{ bos_token }}" + tiny_models.TEMPLATE])
def test_a_model_that_wants_an_opening_token_gets_one(tmp_path, template):
    chat = Chat(tiny_models.write_model(tmp_path / "tiny.gguf", "gemma3", template))
    assert "".join(map(chat.text_of, chat.around(["Hello"])[0])).count("<bos>") == 1


@pytest.mark.parametrize("joint", [". ", " ", ""])
def test_a_post_longer_than_the_context_is_read_whole_in_parts(tmp_path, monkeypatch, joint):
    rater = LogitRater(path := tiny_models.write_model(tmp_path / "tiny.gguf", context=700), PROMPT, True)
    words, chat, read, scores = [f"w{number}x" for number in range(500)], Chat(path), [], rater._scores
    monkeypatch.setattr(rater, "_scores", lambda tokens, forks: read.append(tokens) or scores(tokens, forks))
    rating, _ = rater(joint.join(words))
    parts = ["".join(map(chat.text_of, tokens)) for tokens in read]
    assert len(parts) > 5
    assert all(any(word in part for part in parts) for word in words)
    highest = max(outputs_from(SCHEME, scores(tokens, rater._forks))[0] for tokens in read)
    assert rating.probabilities[0] == pytest.approx(highest, abs=1e-4)
    assert rating.probabilities[1:].reshape(2, 3).sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert GeneratingRater(path, PROMPT, True)(joint.join(words))[0].answers is not None


def test_a_prompt_that_leaves_no_room_is_refused(tmp_path):
    with pytest.raises(DepRiskError, match="no room for a post"):
        LogitRater(tiny_models.write_model(tmp_path / "tiny.gguf", context=256), PROMPT, True)


def test_trials_differ_repeat_exactly_and_settle_on_the_median(tiny):
    first, again = (GeneratingRater(tiny, PROMPT, True, 5, 2.0, seed=1)("Tired.")[0] for _ in range(2))
    np.testing.assert_array_equal(first.trials, again.trials)
    assert len(np.unique(first.trials, axis=0)) > 1
    assert first.answers[[0, 2, 3]].tolist() == np.median(first.trials, axis=0)[[0, 2, 3]].tolist()
    np.testing.assert_allclose(first.probabilities, SCHEME.given(first.trials).mean(axis=0))
    assert not np.array_equal(first.trials, GeneratingRater(tiny, PROMPT, True, 5, 2.0, seed=2)("Tired.")[0].trials)


def test_the_prompt_holds_what_was_asked_for():
    assert "sleeps badly" in PROMPT.turns()[0]
    assert "sleeps badly" not in Prompt(SCHEME, default_instructions(), definitions=False).turns()[0]
    asked, answer, _ = Prompt(SCHEME, "{questions} {x}", examples=(("Up\nlate", (1, 1, 0, 7)),)).turns()
    assert asked.endswith('{x}\n\nThe post:\n"Up\\nlate"')
    assert json.loads(answer) == {"poor_sleep": True, "topic": "Work and home", "strain": "none", "mood": 7}


def test_calibration_cures_a_lean_toward_yes_but_not_blindness():
    rng = np.random.default_rng(0)
    truth = np.array([[name in probe.get("yes", ()) for name in EMOTIONS.names] for probe in probes._probes(False)])
    for signal, fit in ((5, True), (0, False), (-5, False)):
        scores = 8 + signal * truth + rng.normal(0, 0.5, truth.shape)
        calibration = probes.Calibration.joined(
            list(map(probes.calibrate, EMOTIONS.questions, scores.T[..., None], strict=True))
        )
        assert (
            np.mean(list(map(probes.separation, EMOTIONS.questions, scores.T[..., None], strict=True)))
            >= probes.FIT["logits"][0]
        ) == fit
        assert np.array_equal(calibration.applied(scores) > 0, truth) == fit
        assert min(calibration.slopes) > 0  # so that it never alters a ranking


@pytest.mark.parametrize(("usual", "threshold"), [(4, 6), (7, 9), (30, 11)])
def test_a_new_question_gets_its_own_lean_within_the_known_range(usual, threshold):
    leans = np.arange(2.0, 10)
    known = probes.Calibration([1.0] * 8, (-leans - 2).tolist())
    carried = probes.carry_over(known, np.tile(leans, (5, 1)), SCHEME.questions[0], np.full((5, 1), usual))
    assert carried.biases == [-threshold]


def test_a_lean_to_one_option_is_taken_away_but_a_rare_option_is_not_promoted():
    scores = np.log(np.tile([0.8, 0.199, 0.001], (5, 1)))
    carried = probes.carry_over(probes.Calibration([4.0], [0.0]), np.zeros((5, 1)), SCHEME.questions[1], scores)
    assert np.exp(carried.applied(scores[0])) == pytest.approx([1, 1, 0.01])


@given(st.integers(0, 10**6))
def test_scaling_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(3, 2, (3000, 1))
    truth = rng.logistic(size=3000) < scores[:, 0] - 4
    slope, (bias,) = fit_scaling(scores, truth, balanced=False)
    reference = LogisticRegression(alpha=1e-6).fit(scores, truth)
    assert (slope, bias) == pytest.approx((reference.coef_[0, 0], reference.intercept_[0]), rel=0.02)


def computer(cores, memory, *gpus):
    return Hardware("", cores, memory * 10**9, tuple(Gpu("", "", free * 10**9, own) for free, own in gpus))


@pytest.mark.parametrize(
    ("hardware", "name"),
    [
        (computer(2, 3), None), (computer(2, 8), "qwen3-1.7b"), (computer(4, 16), "qwen3-4b"),
        (computer(8, 16), "qwen3-8b"), (computer(8, 16, (12, True)), "qwen3-14b"),
        (computer(10, 64, (48, False)), "gemma-3-27b"), (computer(8, 8, (30, False)), "qwen3-4b"),
    ],
)  # fmt: skip
def test_the_recommendation_suits_the_computer(hardware, name):
    assert getattr(catalogue.recommended(hardware), "name", None) == name


def test_as_many_layers_go_to_the_gpu_as_fit_and_fewer_if_loading_fails(tiny, chat, monkeypatch):
    assert [computer(4, 16, (free, True)).gpu_layers(9 * 10**9, 41) for free in (0, 1, 6, 24)] == [0, 0, 20, 41]
    tried, load = [], engine.load_model
    monkeypatch.setattr(engine, "find_hardware", lambda: computer(1, 16, (8, True)))
    monkeypatch.setattr(
        engine, "load_model", lambda path, n_gpu_layers: tried.append(n_gpu_layers) or (n_gpu_layers < 2 and load(path))
    )
    assert (LanguageModel(tiny, chat, [1], 10, 1).gpu_layers, tried) == (1, [3, 2, 1])
