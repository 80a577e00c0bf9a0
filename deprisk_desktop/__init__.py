"""DepRisk Desktop: a research instrument for labelling social-media posts, encrypted and offline."""

__version__ = "0.1.0"
