"""What a user asks of a labelling job."""

from dataclasses import asdict, dataclass, field
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.schemes import Scheme

LOGITS, GENERATE = METHODS = ("logits", "generate")
MOST_TRIALS = 20
MOST_EXAMPLES = 30
HIGHEST_TEMPERATURE = 2.0
TRIAL_TEMPERATURE = 0.8  # Ollama's default, which the agreement study left alone


@dataclass(frozen=True)
class Scope:
    """Which posts a run is of. A filter takes in later posts too; a sample is drawn once."""

    dataset: str | None = None
    community: str | None = None
    first_day: str | None = None  # ISO
    last_day: str | None = None
    sample: int | None = None
    seed: int | None = None  # of the sample
    where: str | None = None  # column=value
    drawn: str | None = None  # the name of a sample that was drawn before

    def in_words(self) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in self.to_dict().items())

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Prompting:
    """How a language model is asked."""

    method: str | None = None  # by default logits or, if there are trials or a temperature, generate
    trials: int = 1
    temperature: float | None = None
    definitions: bool = True
    instructions: str | None = None
    examples_from: str | None = None  # a run
    examples: int = 6

    def method_recipe(self, seed: int) -> dict[str, Any]:
        """The method with its settings, checked and with the defaults filled in."""
        if not 1 <= self.trials <= MOST_TRIALS or not 0 <= (self.temperature or 0) <= HIGHEST_TEMPERATURE:
            raise DepRiskError(f"Use 1 to {MOST_TRIALS} trials, and a temperature from 0 to {HIGHEST_TEMPERATURE:g}.")
        samples = self.trials > 1 or self.temperature is not None
        if self.method == LOGITS and samples:
            raise DepRiskError(
                "The logits method gives the same answer every time, so it takes no trials and no temperature. "
                "Use --method generate for those."
            )
        if self.method != GENERATE and not samples:
            return {"method": LOGITS}
        temperature = TRIAL_TEMPERATURE * (self.trials > 1) if self.temperature is None else self.temperature
        return {"method": GENERATE, "trials": self.trials, "temperature": temperature, "seed": seed * bool(temperature)}


@dataclass(frozen=True)
class Order:
    scheme: Scheme | str | None = None  # by default a taught head's own, and otherwise the emotions
    model: str = "starter"
    name: str | None = None
    scope: Scope = field(default_factory=Scope)
    prompting: Prompting = field(default_factory=Prompting)
    seed: int = 0  # of the sample, the examples and the trials
    allow_unfit: bool = False
