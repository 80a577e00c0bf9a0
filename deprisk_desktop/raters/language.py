"""Tell whether a post is in English, the only language that the starter model reads.

Language identifiers guess wildly on a few words. So everyday English words settle most posts, and
for the rest the identifier must prefer another language by a wide margin.
"""

import functools
import re
import unicodedata
from typing import Any

from deprisk_desktop.domain.ratings import NOT_ENGLISH
from deprisk_desktop.domain.sentences import Sentence
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters.reading import nothing_to_read

ENGLISH_SHARE = 0.6
MARGIN = 12.0  # in log-likelihood
SAMPLE_CHARACTERS = 20_000
# Common in other languages' short sentences and absent from English ones: each is worth the whole margin.
_FOREIGN_WORDS = frozenset(
    "ich nicht und ist mich kein keine je j'ai suis pas c'est veux que quiero estoy soy tengo muy siento nada "  # noqa: SIM905
    "mi não nao estou quero muito sono voglio che ik niet het jag jeg inte ikke nie jestem aku saya ako nahi".split()
)
_NO_RIVALS = {"zxx", "pcm"}  # "not language", and Nigerian Pidgin, which much informal English resembles
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_STRETCHED = re.compile(r"(.)\1{2,}")


def beyond_the_encoder(text: str, sentences: list[Sentence]) -> str | None:
    """The cause, if so."""
    return nothing_to_read(text, sentences) or (
        None if is_english(" ".join(s.words for s in sentences)) else NOT_ENGLISH
    )


def is_english(text: str) -> bool:
    words = _WORD.findall(_STRETCHED.sub(r"\1", text[:SAMPLE_CHARACTERS].lower()))
    known = _english_words()
    unknown = [word for word in words if word.replace("'", "") not in known]
    if len(unknown) <= (1 - ENGLISH_SHARE) * len(words):
        return True
    letters = "".join(words)
    if sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters) > len(letters) / 2:
        return False
    foreign = len(_FOREIGN_WORDS.intersection(unknown)) if len(unknown) >= len(words) / 2 else 0
    if len(unknown) == 1 < len(words) and not foreign:  # a name, a typo or a borrowed word
        return True
    scores = dict(_identifier().rank(" ".join(words)))
    rival = max(score for language, score in scores.items() if language not in _NO_RIVALS)
    return rival - scores["en"] + MARGIN * foreign < MARGIN


@functools.cache
def _english_words() -> frozenset[str]:
    return frozenset(shipped("models", "starter", "english-words.txt").read_text("utf-8").split()) - _FOREIGN_WORDS


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
