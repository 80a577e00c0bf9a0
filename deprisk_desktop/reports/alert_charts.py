"""Early alerts: one person's curve, the policies side by side, and what the test's setting costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from deprisk_desktop.analysis.alerts import Replay
from deprisk_desktop.analysis.policies import POLICIES, SEQUENTIAL, Policy
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.posts import iso_day, post_name
from deprisk_desktop.domain.ratings import UNFIT_MARK
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.reports.estimate_charts import estimate_chart
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.intervals import figure
from deprisk_desktop.reports.palette import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
METHOD = (
    "For early alerts, each person was replayed a writing or a thread at a time, and the first alert was final. The "
    "sequential test and five preset policies were compared by the eRisk lab's measures, with rounds counted from 1."
)
HUMAN_LOOK = "An alert is a prompt for a person to look. DepRisk contacts no one."


def summary(replay: Replay, policy: Policy) -> str:
    found, people = replay.measures(policy), int(replay.shown.sum())
    words = f"{found['alerted']:,.0f} of {counted(people, 'person', 'people')} alerted"
    words += f", half of them by round {found['median_round']:g}." if found["alerted"] else "."
    if "f1" in found:
        recall, false = ("–" if np.isnan(found[key]) else f"{found[key]:.1%}" for key in ("recall", "false_alerts"))
        words += (
            f" By the truth: {recall} of positives and {false} of controls; F_latency {figure(found['f_latency'])}."
        )
    return words + f" From an {UNFIT_MARK}." * replay.unfit


def curve_chart(replay: Replay, policy: Policy, row: int, place: int) -> Chart:
    scores, posts = replay.scores, replay.scores.rounds.posts
    own, testing = np.flatnonzero(scores.row == row), policy.name == SEQUENTIAL
    x, y = scores.round[own], (scores.evidence if testing else scores.score)[own]
    name, weighty = posts.names.people[scores.rounds.people[row]], scores.weight[scores.at[own]] > 0

    def draw(axes: Axes, palette: Palette) -> None:
        axes.plot(
            x,
            y,
            color=palette.accent,
            linewidth=1.6,
            marker="o",
            markersize=3.5,
            markevery=(weighty | (len(x) < 30)).tolist(),
        )
        if testing:
            axes.axhline(scores.bars(policy)[row], color=palette.muted, linewidth=0.9, linestyle="--")
        else:
            axes.set_ylim(-0.04, 1.04)
        if place >= 0:
            axes.axvline(scores.round[place], color=palette.flag, linewidth=1.4)
        axes.set(xlabel="Round", ylabel="Evidence (log odds)" if testing else "Score")
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        axes.grid(axis="y")

    at, table = scores.at[own], list[Sequence[object]]([("round", "post", "date", "score", "evidence")])
    table += zip(
        x.tolist(),
        map(post_name, posts.post[at]),
        map(iso_day, posts.time[at]),
        scores.score[own],
        scores.evidence[own],
        strict=True,
    )
    marks = [
        Mark((x[n], y[n]) * 2, f"Round {x[n]:,} {iso_day(posts.time[at[n]])}: {y[n]:.2f}", int(posts.post[at[n]]))
        for n in range(len(own))
    ]
    when = (
        f"Alerted in round {scores.round[place]:,}, {iso_day(posts.time[scores.at[place]]) or 'undated'}"
        if place >= 0
        else "No alert"
    )
    return _marked(replay, Chart(name, when + "; the dashes are the bar" * testing, table, marks, draw))


def comparisons(replay: Replay, policy: Policy) -> dict[str, Chart]:
    charts = {"policies": policies_chart(replay, policy), "trade-off": trade_off_chart(replay, policy)}
    return charts | ({"ranking": ranking_chart(replay, policy)} if replay.judged.any() else {})


def policies_chart(replay: Replay, chosen: Policy) -> Chart:
    found = {(policy := replace(chosen, name=name)).title: replay.measures(policy) for name in POLICIES}
    shown = (
        {"f1": "F1", "f_latency": "F_latency", "false_alerts": "Controls alerted"}
        if replay.judged.any()
        else {"alerted": "Alerted"}
    )
    cells = {(title, name): (each[key], np.nan, np.nan) for title, each in found.items() for key, name in shown.items()}
    chart = estimate_chart(
        "Alert policies", _caption(replay), (), cells, "" if replay.judged.any() else "People alerted"
    )
    table = [("policy", *next(iter(found.values()))), *((title, *each.values()) for title, each in found.items())]
    return _marked(replay, replace(chart, table=table))


def ranking_chart(replay: Replay, policy: Policy) -> Chart:
    if not (found := replay.rankings(policy)):
        raise DepRiskError("This needs to know who is truly positive. Import a truth file.")
    cells = {
        (f"After {counted(after, 'round')}", name.upper().replace("_", "@")): (value, np.nan, np.nan)
        for after, each in found.items()
        for name, value in each.items()
    }
    table = [("rounds", *found[1]), *((after, *each.values()) for after, each in found.items())]
    return _marked(replay, replace(estimate_chart("Ranking people", _caption(replay), (), cells, ""), table=table))


def trade_off_chart(replay: Replay, chosen: Policy) -> Chart:
    rates, judged = sorted({*RATES, chosen.false_alerts}), replay.judged.any()
    found = [replay.measures(Policy(SEQUENTIAL, rate)) for rate in rates]
    x = np.array([100 * each["false_alerts"] if judged else each["alerted"] for each in found])
    y = np.array([each["latency" if judged else "median_round"] for each in found])
    drawn = np.flatnonzero(~np.isnan(x + y)).tolist()

    def draw(axes: Axes, palette: Palette) -> None:
        axes.plot(x, y, "o-", color=palette.accent, markersize=4)
        for n in drawn:
            mine = rates[n] == chosen.false_alerts
            axes.plot(x[n], y[n], "D", color=palette.flag, markersize=7 * mine)
            if mine or n in (drawn[0], drawn[-1]):
                axes.annotate(f"{100 * rates[n]:g}%", (x[n], y[n]), (7, 5), textcoords="offset points")
        axes.set(xlabel="Controls alerted (%)" if judged else "People alerted", ylabel="Median round of the alert")
        axes.grid(axis="y")

    marks = [Mark((x[n], y[n]) * 2, f"Accepting {100 * rates[n]:g}%: round {y[n]:g}", None) for n in drawn]
    table = [("accepted_rate", *found[0]), *((rate, *each.values()) for rate, each in zip(rates, found, strict=True))]
    return _marked(replay, Chart("Earliness against false alerts", _caption(replay), table, marks, draw))


def _caption(replay: Replay) -> str:
    words = f"n = {counted(int(replay.shown.sum()), 'person', 'people')}. Scorer: {replay.scorer}."
    if judged := int(replay.judged.sum()):
        words += (
            f" Measures are of the {judged:,} with a truth, {int(replay.truth[replay.judged].sum()):,} of them "
            "positive."
        )
    return words + f" Left out, as they have no posts: {replay.strangers:,} subjects of the truth." * bool(
        replay.strangers
    )


def _marked(replay: Replay, chart: Chart) -> Chart:
    return chart.marked() if replay.unfit else chart
