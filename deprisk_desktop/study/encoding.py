"""Get the encoder ready to rate: with the heads that ship, or with a taught one."""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.inference import machine
from deprisk_desktop.library import head_files, starter_files
from deprisk_desktop.library.catalogue import encoders, mind_encoder, skimmer_files, skimmer_identity, starter
from deprisk_desktop.raters.encoder_rater import READING_VERSION, EncoderRater
from deprisk_desktop.raters.head import Head
from deprisk_desktop.raters.mind_rater import MindHead, MindRater
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.raters.skimmer import SkimmingEncoder
from deprisk_desktop.store import vectors as stored_vectors
from deprisk_desktop.study.schemes import DEFAULT_SCHEME, built_in_questions, find_scheme, is_built_in

RATER = "encoder"
# A batch is what a crash can cost, and one transaction.
BATCH_POSTS = 64


@dataclass(frozen=True)
class TaughtHead:
    name: str
    head: PostHead


def download_needed() -> int:
    """The bytes that the encoder would first have to fetch."""
    return max(map(starter_files.missing_bytes, encoders()))


def weight_type_here(job: Job) -> str:
    return starter_files.installed_type(starter()) or machine.hardware(job).weight_type


@functools.cache
def sentence_head() -> Head:
    head = Head.load(starter().head)
    if head.encoder != starter().identity:
        raise DepRiskError("The starter model's head does not belong to its encoder. Reinstall DepRisk.")
    return head


@functools.cache
def mind_head() -> MindHead:
    return MindHead.load(mind_encoder().head, mind_encoder().identity)


def head_for(scheme: Scheme) -> Head | MindHead:
    """The one that makes the vectors from which this scheme is answered."""
    return mind_head() if scheme.is_mind else sentence_head()


def stored_kind(scheme: Scheme) -> str:
    """Names the vectors in a project. Another skimmer's are not used."""
    return mind_head().vector_kind if scheme.is_mind else f"{sentence_head().vector_kind}+{skimmer_identity()}"


def keep_vectors(db: Any, scheme: Scheme, vectors: Sequence[tuple[int, np.ndarray]]) -> None:
    current = [stored_kind(find_scheme(name)) for name in (DEFAULT_SCHEME, mind.SCHEME)]
    stored_vectors.add_vectors(db, stored_kind(scheme), vectors, current)


def recipe_for(scheme: Scheme, taught: TaughtHead | None) -> dict[str, Any]:
    """All but the weight type, which the computer that starts a run settles."""
    recipe = {"rater": RATER, "encoder": head_for(scheme).encoder, "reading": READING_VERSION}
    recipe |= {} if scheme.is_mind else {"skimmed": skimmer_identity()}
    if not taught:
        hashes = [head_for(scheme).sha256, *(head.sha256 for head in _shipped_heads(scheme))]
        return recipe | {"head": hashlib.sha256("".join(hashes).encode()).hexdigest() if hashes[1:] else hashes[0]}
    if taught.head.vectors != head_for(taught.head.scheme).vector_kind:
        raise DepRiskError(f'"{taught.name}" was taught with another version of the encoder. Teach it again.')
    if not scheme.asks_the_same_as(taught.head.scheme):
        raise DepRiskError(f'"{taught.name}" was taught the scheme {taught.head.scheme.name}, and can answer no other.')
    return recipe | {"head": taught.head.sha256, "model": taught.name} | ({"unfit": True} if taught.head.unfit else {})


def is_current(scheme: Scheme, recipe: dict[str, Any]) -> bool:
    """Whether this version of the program has the recipe's encoder and head."""
    if "model" in recipe:
        return (recipe["encoder"], recipe["reading"]) == (head_for(scheme).encoder, READING_VERSION)
    return (
        starter_answers(scheme)
        and recipe_for(scheme, None).items() <= (recipe | {"skimmed": skimmer_identity()}).items()
    )


def skims_alike(recipe: dict[str, Any]) -> bool:
    """Another skimmer would change a few answers, and so may not add to the run."""
    return recipe.get("skimmed") in (None, skimmer_identity())


def starter_answers(scheme: Scheme) -> bool:
    """It knows the built-in questions, in any mix and with any weights and bands."""
    return all(is_built_in(question, scheme) for question in scheme.questions)


def rater_maker_of(run: Run, job: Job) -> Callable[[], EncoderRater | MindRater]:
    """A run that was stored unskimmed goes on so, that all its ratings are made alike."""
    return rater_maker(run.scheme, run.recipe["weights"], head_of(run.recipe), job, "skimmed" in run.recipe)


def rater_maker(
    scheme: Scheme, weight_type: str, taught: PostHead | None, job: Job, skimmed: bool = True
) -> Callable[[], EncoderRater | MindRater]:
    """For the child process. The model is fetched and converted first, if need be."""
    heads = [taught] if taught else _shipped_heads(scheme)
    if scheme.is_mind:
        gguf = starter_files.install(mind_encoder(), weight_type, job)
        return functools.partial(MindRater, gguf, scheme, mind_head(), heads[0])
    gguf, skimmer = starter_files.install(starter(), weight_type, job), skimmer_files() if skimmed else None
    encoder = functools.partial(SkimmingEncoder, gguf, skimmer, sentence_head())
    return functools.partial(EncoderRater, encoder, scheme, sentence_head(), heads)


def sole_post_head(scheme: Scheme, recipe: dict[str, Any]) -> PostHead | None:
    """One that answers the whole scheme from a post's vector; never MIND's, whose evidence summaries need."""
    heads = [] if scheme.is_mind else [taught] if (taught := head_of(recipe)) else _shipped_heads(scheme)
    return next((head for head in heads if head.scheme.names == scheme.names), None)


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
    if unknown := [question.title for question in scheme.questions if not is_built_in(question, scheme)]:
        raise DepRiskError(
            f'The starter model knows only the built-in questions as they are defined, and not "{unknown[0]}". '
            "Choose a language model (--model), or a head that was taught this scheme."
        )
    if scheme.is_mind:
        return [PostHead.load(starter().head_for(mind.SCHEME))]
    sources = {built_in_questions()[question.meaning] for question in scheme.questions} - {DEFAULT_SCHEME}
    return [PostHead.load(starter().head_for(name)) for name in sorted(sources)]
