"""Signatures as a table."""

from deprisk_desktop.analysis.signatures import FEWEST_PEOPLE, POSTS_BEFORE, Signature
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import percent

HEADINGS = ("Before", "Combination", "Changes", "People", "Base rate", "Times the base")
NOTE = (
    f"Each combination was in the {POSTS_BEFORE} telling posts before those changes. Its base rate is how often "
    "it comes before any telling post. These are the strongest of many that were tried, so confirm them on other data."
)
NONE_FOUND = f"No combination recurs before changes in {FEWEST_PEOPLE} or more people. That takes more timelines."


def names_of(signature: Signature, scheme: Scheme) -> list[str]:
    return [scheme.labels[label].title for label in signature.labels]


def row_of(signature: Signature, scheme: Scheme) -> tuple[str, ...]:
    """Under HEADINGS."""
    return (
        mind.DIRECTIONS[signature.way],
        " + ".join(names_of(signature, scheme)),
        f"{signature.count:,} of {signature.changes:,} ({percent(signature.count, signature.changes)})",
        f"{signature.people:,}",
        percent(signature.base_count, signature.base),
        f"{signature.lift:.1f}",
    )
