"""Phrases that both fronts use."""

TITLE = "DepRisk Desktop"
DISCLAIMER = "Scores are research indicators, not diagnoses."


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(part: float, whole: float) -> str:
    """A share that is not zero never reads as zero."""
    if not whole:
        return "–"
    return "<0.1%" if 0 < part / whole < 0.0005 else f"{part / whole:.1%}"


def size(number_of_bytes: float) -> str:
    return f"{number_of_bytes / 1e9:.1f} GB" if number_of_bytes >= 1e9 else f"{max(number_of_bytes / 1e6, 1):.0f} MB"


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves "OCD" alone."""
    return words[:1].upper() + words[1:]


def shortened(words: str, most: int) -> str:
    """On one line."""
    words = " ".join(words.split())
    return words if len(words) <= most else f"{words[: most - 1]}…"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    minutes = round(seconds / 60)
    if minutes >= 48 * 60:
        return f"{minutes / (24 * 60):,.0f} days"
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
