"""A post head: one linear model from a post's stored vector to any scheme's answers. Teaching makes one."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.scheme_form import form_of, scheme_from_form
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.raters.head import linear
from deprisk_desktop.raters.scaling import outputs_from


@dataclass(frozen=True, eq=False)
class PostHead:
    scheme: Scheme
    vectors: str  # the kind that it reads
    weights: np.ndarray  # to the scheme's outputs; the last row is the bias
    about: dict[str, Any] = field(default_factory=dict)  # figures only: how many posts taught it, and how well

    @classmethod
    def load(cls, path: Path) -> PostHead:
        try:
            with safe_open(path, "numpy") as file:
                about, weights = json.loads(file.metadata()["about"]), file.get_tensor("weights")
            head = cls(scheme_from_form(about["scheme"]), about["vectors"], weights, about["about"])
            if head.sha256 == about["sha256"]:
                return head
        except SafetensorError, KeyError, TypeError, ValueError:
            pass
        raise DepRiskError(f"{path.name} is damaged, or is not a taught head. Copy it again, or teach it again.")

    def to_bytes(self) -> bytes:
        """A head leaves the encrypted project, so definitions stay behind: they may quote posts."""
        about = {"scheme": self._bare_form, "vectors": self.vectors, "about": self.about, "sha256": self.sha256}
        return save({"weights": np.ascontiguousarray(self.weights, np.float32)}, {"about": json.dumps(about)})

    @property
    def sha256(self) -> str:
        described = json.dumps([self._bare_form, self.vectors, self.unfit]).encode()
        return hashlib.sha256(described + self.weights.astype("<f4").tobytes()).hexdigest()

    @property
    def unfit(self) -> bool:
        return self.about.get("unfit", False)

    def outputs(self, vectors: np.ndarray) -> np.ndarray:
        return outputs_from(self.scheme, linear(vectors, self.weights))

    @property
    def _bare_form(self) -> dict[str, Any]:
        return form_of(self.scheme.without_definitions())
