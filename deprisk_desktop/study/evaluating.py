"""Score one run against another that is taken as the truth."""

from dataclasses import dataclass

from deprisk_desktop.analysis import evaluation
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.browsing import ResultsReader

HEADINGS = ("Label", "In gold", "Precision", "Recall", "F1", "AUROC")


@dataclass(frozen=True)
class Comparison:
    run: Run
    gold: Run
    scores: evaluation.Evaluation
    left_out: int  # posts with gold labels that the run has not rated

    def rows(self) -> list[tuple[str, ...]]:
        """A table under HEADINGS."""
        scores = self.scores
        labels = [
            (question.title, f"{s.positives:,}", *map(_figure, (s.precision, s.recall, s.f1, s.auroc)))
            for question, s in zip(self.run.scheme.questions, scores.labels.values(), strict=True)
        ]
        return [
            *labels,
            ("Macro (mean of labels)", "", "", "", _figure(scores.macro_f1), _figure(scores.auroc)),
            ("Micro (all answers)", "", "", "", _figure(scores.micro_f1), ""),
        ]

    def note(self) -> str:
        floor = f"{_figure(self.scores.all_yes_micro_f1)}/{_figure(self.scores.all_yes_macro_f1)}"
        note = f"{counted(self.scores.n, 'post')} compared. Answering yes to everything scores micro/macro F1 {floor}."
        return note + (f" Left out, as not rated: {counted(self.left_out, 'post')}." if self.left_out else "")


def evaluate(project: Project, run: Run, gold: Run) -> Comparison:
    """Over the posts that both have rated."""
    if run.scheme.names != gold.scheme.names:
        raise DepRiskError(f'"{run.name}" and "{gold.name}" answer different questions. Choose runs of one scheme.')
    reader = ResultsReader(project)
    with project.reading():  # both must see the same posts
        rated, truth = reader.read(run), reader.read(gold)
    both = rated.rated & truth.rated
    if not both.any():
        raise DepRiskError(f'No post is rated in both "{run.name}" and "{gold.name}". Label the posts first.')
    scores = evaluation.evaluate(run.scheme.names, truth.answers[both], rated.answers[both], rated.probabilities[both])
    return Comparison(run, gold, scores, int((truth.rated & ~both).sum()))


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
