"""The colours of the window and its charts."""

from dataclasses import dataclass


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
    # The ramp runs one way in lightness, so that it reads in greyscale and with any colour blindness.
    bands: tuple[str, ...]
    on_bands: tuple[str, ...]


LIGHT = Palette(
    window="#f4f5f7", card="#ffffff", border="#dfe3e8", text="#1c2530", muted="#5d6875",
    accent="#1f6f8b", on_accent="#ffffff", selection="#dfeef4",
    evidence="#fdeebc", flag="#6a3aa8", flag_evidence="#e4d6f7",
    bands=("#d5e1e8", "#f1c877", "#df8344", "#9c2c43"), on_bands=("#1c2530", "#1c2530", "#1c2530", "#ffffff"),
)  # fmt: skip
DARK = Palette(
    window="#15191e", card="#1e242b", border="#323a44", text="#e6eaee", muted="#9ba6b2",
    accent="#63b7d4", on_accent="#0e1a20", selection="#263c48",
    evidence="#574a1f", flag="#c3a1f2", flag_evidence="#4b3573",
    bands=("#c3d1da", "#e3b964", "#d0763a", "#b0384f"), on_bands=("#15191e", "#15191e", "#15191e", "#ffffff"),
)  # fmt: skip
