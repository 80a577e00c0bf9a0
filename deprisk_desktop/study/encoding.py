"""Get the encoder ready to rate: with the heads that ship, or with a taught one."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.inference import machine
from deprisk_desktop.library import head_files, starter_files
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.raters.encoder_rater import READING_VERSION, EncoderRater
from deprisk_desktop.raters.head import Head
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.study.schemes import DEFAULT_SCHEME, built_in_questions

RATER = "encoder"
# A batch is what a crash can cost, and one transaction.
BATCH_POSTS = 64


@dataclass(frozen=True)
class TaughtHead:
    name: str
    head: PostHead


def download_needed() -> int:
    """The bytes that the encoder would first have to fetch."""
    return starter_files.missing_bytes(starter())


def weight_type_here(job: Job) -> str:
    return starter_files.installed_type(starter()) or machine.hardware(job).weight_type


@functools.cache
def sentence_head() -> Head:
    head = Head.load(starter().head)
    if head.encoder != starter().identity:
        raise DepRiskError("The starter model's head does not belong to its encoder. Reinstall DepRisk.")
    return head


def recipe_for(scheme: Scheme, taught: TaughtHead | None) -> dict[str, Any]:
    """All but the weight type, which the computer that starts a run settles."""
    recipe = {"rater": RATER, "encoder": starter().identity, "reading": READING_VERSION}
    if not taught:
        hashes = [sentence_head().sha256, *(head.sha256 for head in _shipped_heads(scheme))]
        return recipe | {"head": hashlib.sha256("".join(hashes).encode()).hexdigest() if hashes[1:] else hashes[0]}
    if taught.head.vectors != sentence_head().vector_kind:
        raise DepRiskError(f'"{taught.name}" was taught with another version of the encoder. Teach it again.')
    if not scheme.asks_the_same_as(taught.head.scheme):
        raise DepRiskError(f'"{taught.name}" was taught the scheme {taught.head.scheme.name}, and can answer no other.')
    return recipe | {"head": taught.head.sha256, "model": taught.name} | ({"unfit": True} if taught.head.unfit else {})


def is_current(scheme: Scheme, recipe: dict[str, Any]) -> bool:
    """Whether this version of the program reads posts as the recipe says."""
    if "model" in recipe:
        return (recipe["encoder"], recipe["reading"]) == (starter().identity, READING_VERSION)
    return starter_answers(scheme) and recipe_for(scheme, None).items() <= recipe.items()


def starter_answers(scheme: Scheme) -> bool:
    """It knows the built-in questions, in any mix and with any weights and bands."""
    return all(question.meaning in built_in_questions() for question in scheme.questions)


def rater_maker(scheme: Scheme, weight_type: str, taught: PostHead | None, job: Job) -> Callable[[], EncoderRater]:
    """For the child process. The model is fetched and converted first, if need be."""
    heads = [taught] if taught else _shipped_heads(scheme)
    gguf = starter_files.install(starter(), weight_type, job)
    return functools.partial(EncoderRater, gguf, scheme, sentence_head(), heads)


def head_of(recipe: dict[str, Any]) -> PostHead | None:
    """The taught head that a run was made with, under whatever name it now has."""
    if "model" not in recipe:
        return None
    for path in sorted(head_files.listed().values(), key=lambda path: path.stem != recipe["model"]):
        with contextlib.suppress(DepRiskError):
            if (head := PostHead.load(path)).sha256 == recipe["head"]:
                return head
    raise DepRiskError(f'This run needs the head "{recipe["model"]}" as it was, which is not on this computer. Add it.')


def _shipped_heads(scheme: Scheme) -> list[PostHead]:
    if unknown := [question.title for question in scheme.questions if question.meaning not in built_in_questions()]:
        raise DepRiskError(
            f'The starter model knows only the built-in questions as they are defined, and not "{unknown[0]}". '
            "Choose a language model (--model), or a head that was taught this scheme."
        )
    sources = {built_in_questions()[question.meaning] for question in scheme.questions} - {DEFAULT_SCHEME}
    return [PostHead.load(starter().head_for(name)) for name in sorted(sources)]
