"""Runs against gold: all in one table, label by label, their confusions, and their calibration."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from deprisk_desktop.analysis.estimates import Clusters
from deprisk_desktop.analysis.score_intervals import MEANS, Scored, ScoreIntervals, score_intervals
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.measures import Measure
from deprisk_desktop.domain.ratings import UNFIT_MARK, Run
from deprisk_desktop.domain.results import Listing
from deprisk_desktop.domain.wording import capitalised, counted, shortened
from deprisk_desktop.reports.estimate_charts import estimate_chart
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.intervals import MOST_SERIES, SHAPES, key, with_interval
from deprisk_desktop.reports.palette import Palette, ink_on
from deprisk_desktop.reports.scores import ScoreTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLES = {"models": "Scores", "labels": "Scores by label", "confusion": "Confusion", "calibration": "Calibration"}
FLOOR = "No model (the floor)"
BINS = 10
INTERVALS = "Intervals are 95%, from a seeded bootstrap over authors."


@dataclass(frozen=True)
class Evaluated:
    run: Run
    gold: Run
    table: ScoreTable
    scored: Scored
    left_out: int  # posts with gold labels that the run has not rated
    examples: int  # left out, since the prompt shows their answers
    chosen: int  # left out, since they were coded for being doubtful or grave
    taught: int  # posts that taught the run's head: left out, unless there are no others
    scored_on_taught: bool

    @cached_property
    def intervals(self) -> ScoreIntervals:
        return score_intervals(self.run.scheme, self.scored)

    def caveats(self) -> str:
        causes = {
            "not rated": self.left_out,
            "examples in the prompt": self.examples,
            "not drawn at random": self.chosen,
        }
        causes["the head learned from them"] = 0 if self.scored_on_taught else self.taught
        notes = [f"Left out, as {cause}: {counted(number, 'post')}." for cause, number in causes.items() if number]
        if self.scored_on_taught:
            notes.append(
                "The head learned from all these posts, so these scores flatter it: report the cross-validated ones."
            )
        notes += ["Each post is weighted by its chance of being drawn."] * bool(np.ptp(self.scored.weight))
        return " ".join(
            notes + [f'"{run.name}" comes from an {UNFIT_MARK}.' for run in (self.run, self.gold) if run.unfit]
        )

    def note(self) -> str:
        return f"{counted(self.table.scores.n, 'post')} compared. {self.table.floor()} {self.caveats()}".strip()


def evaluation_charts(runs: Sequence[Evaluated], measure: Measure) -> dict[str, Chart]:
    """Those that can be made."""
    charts = {}
    for name in TITLES:
        with contextlib.suppress(DepRiskError):
            charts[name] = evaluation_chart(name, runs, measure)
    return charts


def evaluation_chart(name: str, runs: Sequence[Evaluated], measure: Measure) -> Chart:
    """The confusion is the first run's."""
    if name != "confusion" and not runs[0].run.scheme.labels:
        raise DepRiskError(f"This codebook has only numbers, and so no F1. {runs[0].note()}")
    notes = " ".join(
        f"{each.run.name}: n = {counted(each.table.scores.n, 'post')}. {each.caveats()}".strip()
        for each in runs[: 1 if name == "confusion" else None]
    )
    title = f"{TITLES[name]} against “{runs[0].gold.title}”"
    if name == "confusion":
        return _confusion(title, notes, runs[0], measure)
    return {"models": _models, "labels": _labels, "calibration": _calibration}[name](title, notes, runs)


def _models(title: str, notes: str, runs: Sequence[Evaluated]) -> Chart:
    def say(name: str) -> str:
        return "Mean AUROC" if name == "auroc" else capitalised(name.replace("_", " ").replace("f1", "F1"))

    scores = runs[0].table.scores
    floor = {"micro_f1": scores.all_yes_micro_f1, "macro_f1": scores.all_yes_macro_f1, "auroc": 0.5}
    cells: dict[tuple[str, str], Sequence[object]] = {}
    for name in MEANS:
        cells |= {(say(name), each.run.title): each.intervals.means[name] for each in runs}
        if floor.get(name) is not None:
            cells[say(name), FLOOR] = floor[name], np.nan, np.nan
    caption = f"{notes} {runs[0].table.floor()} {INTERVALS}"
    return estimate_chart(title, caption, ("measure", "run", "value", "low", "high"), cells, "Score")


def _labels(title: str, notes: str, runs: Sequence[Evaluated]) -> Chart:
    cells, posts = dict[tuple[str, str], Sequence[object]](), {}
    for n, label in enumerate(runs[0].run.scheme.labels):
        for each in runs:
            found, scores = each.intervals.labels[n], each.table.scores.labels[label.name]
            others = (figure for name in ("precision", "recall", "auroc") for figure in found[name])
            cells[label.title, each.run.title] = (*found["f1"], scores.floor_f1, *others, scores.positives)
            gold, said = (answers[:, label.question] for answers in (each.scored.gold, each.scored.answers))
            wrong = ((gold == label.value) != (said == label.value)) & ~np.isnan(gold + said)
            posts[label.title, each.run.title] = Listing(
                f"Errors on {label.title.lower()}", each.scored.post[wrong].copy
            )
    columns = (f"{name}{end}" for name in ("precision", "recall", "auroc") for end in ("", "_low", "_high"))
    header = "label", "run", "f1", "low", "high", "floor_f1", *columns, "in_gold"
    return estimate_chart(title, f"{notes} {INTERVALS}", header, cells, "F1", posts)


def _confusion(title: str, notes: str, evaluated: Evaluated, measure: Measure) -> Chart:
    scored, scheme, names = evaluated.scored, evaluated.run.scheme, [band.name for band in measure.bands]
    gold, said = (measure.band_numbers(measure.score(scheme, each)) for each in (scored.gold, scored.answers))
    cells = {(g, s): (gold == g) & (said == s) for g in range(len(names)) for s in range(len(names))}
    shares = {
        (g, s): scored.weight @ rows / (scored.weight @ ((gold == g) & (said >= 0)) or np.nan)
        for (g, s), rows in cells.items()
    }

    def draw(axes: Axes, palette: Palette) -> None:
        from matplotlib.colors import LinearSegmentedColormap, to_hex

        ramp = LinearSegmentedColormap.from_list("", [palette.card, palette.accent])
        for (g, s), rows in cells.items():
            fill = to_hex(ramp(float(np.nan_to_num(shares[g, s]))))
            axes.bar(s, 0.94, 0.96, g - 0.47, color=fill, edgecolor=palette.border, linewidth=0.5)
            axes.text(s, g, f"{rows.sum():,}", ha="center", va="center", color=ink_on(fill))
        short = [shortened(name, 18) for name in names]
        axes.set_xticks(range(len(names)), short, color=palette.text)
        axes.set_yticks(range(len(names)), short)
        axes.set(xlabel=evaluated.run.title, ylabel=evaluated.gold.title, ylim=(len(names) - 0.5, -0.5))

    marks = []
    for (g, s), rows in cells.items():
        words = f"{names[g]} in gold, rated {names[s]}"
        box = s - 0.48, g - 0.47, s + 0.48, g + 0.47
        marks.append(Mark(box, f"{words}: {rows.sum():,}", Listing(words, scored.post[rows].copy)))
    table = [
        ("gold", "rated", "posts", "share_of_gold"),
        *((names[g], names[s], int(r.sum()), shares[g, s]) for (g, s), r in cells.items()),
    ]
    return Chart(f"{title}: {measure.title.lower()}", f"{notes} Shading is the share of each row.", table, marks, draw)


def _calibration(title: str, notes: str, runs: Sequence[Evaluated]) -> Chart:
    rows, marks, curves = list[Sequence[object]](), [], {}
    for each in runs[:MOST_SERIES]:
        scheme, scored = each.run.scheme, each.scored
        post, label = np.nonzero(scheme.asked(scored.gold) & ~np.isnan(scored.probabilities))
        if len(post):
            chance, truth = scored.probabilities[post, label], scheme.given(scored.gold)[post, label]
            place, weight = (chance * BINS).astype(int).clip(max=BINS - 1), scored.weight[post]
            shares, totals = Clusters(place, BINS, scored.cluster[post]).shares(truth), np.bincount(place, weight, BINS)
            used = np.flatnonzero(totals)
            x, y = (np.bincount(place, weight * values, BINS)[used] / totals[used] for values in (chance, truth))
            low, high = ((end[used] + y - shares.value[used]).clip(0, 1) for end in (shares.low, shares.high))
            curves[each.run.title] = x, y, low, high
            for n, number in enumerate(used.tolist()):
                rows.append((each.run.title, x[n], y[n], low[n], high[n], int(shares.n[number])))
                words = f"{each.run.title}, probabilities near {x[n]:.2f}"
                listing = Listing(words, np.unique(scored.post[post[place == number]]).copy)
                marks.append(
                    Mark((x[n], y[n]) * 2, f"{words}: {with_interval(y[n], low[n], high[n], True)} true", listing)
                )
    if not curves:
        raise DepRiskError("Calibration needs a run with probabilities. Choose a model's.")

    def draw(axes: Axes, palette: Palette) -> None:
        axes.plot([0, 1], [0, 1], "--", color=palette.muted, linewidth=0.8)
        lines = []
        for (x, y, low, high), colour, shape in zip(curves.values(), palette.series(len(curves)), SHAPES, strict=False):
            lines += axes.plot(x, y, marker=shape, markersize=4, color=colour)
            axes.vlines(x, low, high, colour, alpha=0.4)
        axes.set(xlabel="The model’s probability", ylabel="Share that gold says yes to")
        key(axes, lines, list(curves))

    table = [("run", "probability", "share_true", "low", "high", "answers"), *rows]
    return Chart(title, f"{notes} All labels together. Intervals are 95%, clustered by author.", table, marks, draw)
