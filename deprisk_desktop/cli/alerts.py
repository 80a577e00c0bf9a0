"""The command for early alerts."""

import math
from pathlib import Path
from typing import Any

import click

from deprisk_desktop.cli import options, terminal

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command()
@terminal.project_argument
@click.option(
    "--policy", metavar="NAME", default="sequential", help="sequential, tiered, window-10, window-5, simple or hybrid."
)
@click.option(
    "--false-alerts",
    metavar="PERCENT",
    type=float,
    default=2,
    show_default=True,
    help="That the sequential test accepts.",
)
@click.option(
    "--scorer",
    type=click.Choice(["ratings", "trained", "zero-shot", "summarise"]),
    help="By default ratings or, with a model, zero-shot.",
)
@click.option("--model", metavar="NAME_OR_GGUF", help="A language model.")
@click.option("--allow-unfit", is_flag=True, help="Use a model that fails the probes, and mark the results.")
@click.option(
    "--truth", metavar="FILE", type=_FILE, help="Who is truly positive; by default any truth that was imported."
)
@click.option(
    "--decisions", metavar="FOLDER", type=click.Path(path_type=Path, file_okay=False), help="Write eRisk's files there."
)
@click.option("--decide", nargs=2, metavar="AUTHOR TEXT", help="Record what was decided about someone, and stop.")
@options.shown_results
@terminal.source_ids_option
@options.saving
@terminal.json_option
def alerts(path: Path, decide: tuple[str, str] | None, source_ids: bool, as_json: bool, **given: Any) -> None:
    """Replay each person's writings in order, and show who would have been noticed, and how soon."""
    from deprisk_desktop.analysis.policies import Policy
    from deprisk_desktop.domain.posts import iso_day, iso_time, post_name
    from deprisk_desktop.reports import alert_charts
    from deprisk_desktop.study import alerting, browsing, choosing, scoring, self_states

    policy, model = Policy(given["policy"], given["false_alerts"] / 100), given["model"]
    scorer = scoring.Scorer(
        given["scorer"] or (scoring.ZERO_SHOT if model else scoring.RATINGS), model, given["allow_unfit"]
    )
    with terminal.unlock(path) as project, terminal.watched_job() as job:
        if decide:
            alerting.decide(project, self_states.person_called(project, decide[0]), decide[1])
            terminal.show("Recorded.")
            return
        results = browsing.read_results(project, None) if model else alerting.rated(project, given["run_name"], job)
        results = browsing.measured_by(results, given["question"])
        shown = choosing.filtered(results, options.take_scope(given))
        replay = alerting.narrowed(alerting.replayed(project, results, scorer, job, given["truth"]), shown)
        names, decided = alerting.names(project, replay, source_ids), alerting.follow_ups(project)
        if folder := given["decisions"]:
            rounds = alerting.write_decisions(project, replay, policy, folder, source_ids, job)
            terminal.say(
                f"Wrote {rounds:,} rounds to {folder}."
                + " For eRisk's own names, give --source-ids." * (not source_ids)
            )
    terminal.say(f"Scorer: {replay.scorer}. Policy: {policy.title}. {alert_charts.HUMAN_LOOK}")
    posts, say = replay.scores.rounds.posts.post, iso_time if source_ids else iso_day
    subjects = [
        {
            "author": names[row],
            "alert_round": number or None,
            "score": _figure(score),
            "date": say(time) or None,
            "new": new,
            "posts": list(map(post_name, posts[replay.scores.behind(row, place)])) if number else [],
            "decided": person in decided,
        }
        for row, person, score, place, number, time, new in zip(
            *(each.tolist() for each in replay.standing(policy)), strict=True
        )
    ]
    charts = alert_charts.comparisons(replay, policy)
    if as_json:
        measures = {name: _figure(value) for name, value in replay.measures(policy).items()}
        terminal.print_json(
            {"subjects": subjects, **measures, "unfit": replay.unfit, "tables": terminal.chart_records(charts)}
        )
    else:
        rows = (
            (
                s["author"],
                "new" * s["new"] or "",
                "yes" * s["decided"],
                s["date"] or "",
                " ".join(s["posts"][:3]),
                s["alert_round"],
                f"{s['score']:.3f}",
            )
            for s in subjects
            if s["alert_round"]
        )
        terminal.print_table(
            ("Person", "New", "Decided", "Date", "Posts behind it", "Round", "Score now"), rows, text_columns=5
        )
        click.echo(f"{alert_charts.summary(replay, policy)}\n")
        terminal.print_charts(charts, False)
    options.save_figures(charts, given["save"], given["kinds"])


def _figure(value: float) -> float | None:
    return None if math.isnan(value) else value
