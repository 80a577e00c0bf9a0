"""An evaluation as a table."""

from dataclasses import dataclass

from deprisk_desktop.analysis.evaluation import Evaluation
from deprisk_desktop.domain.schemes import Kind, Scheme

HEADINGS = ("Label", "In gold", "Given", "Precision", "Recall", "F1", "AUROC")


@dataclass(frozen=True)
class ScoreTable:
    scheme: Scheme
    scores: Evaluation

    def rows(self) -> list[tuple[str, ...]]:
        """Under HEADINGS."""
        scores = self.scores
        labels = [
            (label.title, f"{s.positives:,}", f"{s.given:,}", *map(_figure, (s.precision, s.recall, s.f1, s.auroc)))
            for label, s in zip(self.scheme.labels, scores.labels.values(), strict=True)
        ]
        means = [
            ("Macro (mean of labels)", "", "", "", "", _figure(scores.macro_f1), _figure(scores.auroc)),
            ("Micro (all answers)", "", "", "", "", _figure(scores.micro_f1), ""),
        ]
        return labels + means if labels else []

    def floor(self) -> str:
        """What needs no model, and the scales' own scores."""
        kinds, scores = {question.kind for question in self.scheme.questions}, self.scores
        blind = ["yes to everything"] * (Kind.YES_NO in kinds)
        blind += ["with the commonest option"] * bool(kinds & {Kind.ONE_OF, Kind.ORDINAL})
        figures = f"{_figure(scores.all_yes_micro_f1)}/{_figure(scores.all_yes_macro_f1)}"
        titles = {question.name: question.title for question in self.scheme.questions}
        scales = [
            f"{titles[name]} is off by {s.mean_error:.2f} on average (always giving the median: {s.floor_error:.2f}), "
            f"with correlation {_figure(s.correlation)}."
            for name, s in scores.scales.items()
        ]
        return " ".join([f"Answering {' and '.join(blind)} scores micro/macro F1 {figures}."] * bool(blind) + scales)


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
