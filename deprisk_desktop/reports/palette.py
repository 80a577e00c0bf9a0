"""The colours of the window and its charts."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.measures import Measure
from deprisk_desktop.domain.schemes import Kind

# For options in no order: Paul Tol's muted scheme, which stays distinct with colour blindness.
CATEGORIES = ("#88ccee", "#cc6677", "#ddcc77", "#117733", "#aa4499", "#44aa99", "#6655bb", "#999933", "#882255")


@dataclass(frozen=True)
class Palette:
    window: str
    card: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    evidence: str
    flag: str
    flag_evidence: str
    adaptive: str
    maladaptive: str
    # The ramp runs one way in lightness, so that it reads in greyscale and with any colour blindness.
    ramp: tuple[str, ...]
    lines: tuple[str, ...]  # after Okabe and Ito

    def series(self, count: int) -> list[str]:
        return [self.accent] if count == 1 else [self.lines[number % len(self.lines)] for number in range(count)]

    def bands(self, measure: Measure) -> list[str]:
        count = len(measure.bands)
        if measure.kind == Kind.YES_NO:
            return [self.ramp[0], self.accent]
        if not measure.ordered:
            return [CATEGORIES[number % len(CATEGORIES)] for number in range(count)]
        stops, places = np.linspace(0, 1, len(self.ramp)), np.linspace(0, 1, count)[:: -1 if measure.positive else 1]
        channels = [np.interp(places, stops, channel) for channel in np.array(list(map(_channels, self.ramp))).T]
        return [f"#{bytes(colour).hex()}" for colour in np.round(channels).astype(int).T.tolist()]


def ink_on(fill: str) -> str:
    return "#15191e" if np.dot(_channels(fill), (0.3, 0.59, 0.11)) > 125 else "#ffffff"


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


LIGHT = Palette(
    window="#f4f5f7", card="#ffffff", border="#dfe3e8", text="#1c2530", muted="#5d6875",
    accent="#1f6f8b", on_accent="#ffffff", selection="#dfeef4",
    evidence="#fdeebc", flag="#6a3aa8", flag_evidence="#e4d6f7", adaptive="#2a7fb8", maladaptive="#c8551b",
    ramp=("#d5e1e8", "#f1c877", "#df8344", "#9c2c43"),
    lines=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b88600", "#444c55"),
)  # fmt: skip
DARK = Palette(
    window="#15191e", card="#1e242b", border="#323a44", text="#e6eaee", muted="#9ba6b2",
    accent="#63b7d4", on_accent="#0e1a20", selection="#263c48",
    evidence="#574a1f", flag="#c3a1f2", flag_evidence="#4b3573", adaptive="#6cb4e4", maladaptive="#ee8f52",
    ramp=("#c3d1da", "#e3b964", "#d0763a", "#b0384f"),
    lines=("#56b4e9", "#f08a3c", "#35c29a", "#e39ac4", "#e6c84a", "#c3ccd4"),
)  # fmt: skip
