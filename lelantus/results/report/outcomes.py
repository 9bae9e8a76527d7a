"""The search outcome's figures and tables, which the report and the panel both show."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lelantus.results.outcome import FATES, Outcome
from lelantus.results.report.chart import Chart, Ink, name_rows, rows_height_in, short
from lelantus.results.report.page import Block, Heading, Notes, Table, decimals, estimate, intervals, share

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FATE_COLOURS = dict(
    zip(FATES, ("#2f9e6b", "#d55e00", "#f0b23b", "#c9b6d8", "#6fa8ec", "#8f99ad"), strict=True)
)


def outcome_blocks(outcome: Outcome) -> list[Block]:
    blocks: list[Block] = [Notes(outcome.notes)]
    if not outcome.measures:
        return blocks
    measure = outcome.main_measure
    compared = outcome.trials["condition"].nunique() > 1
    for by in ("condition", "topic") if compared else ("topic",):
        blocks += [score_chart(outcome, measure, by), score_table(outcome, measure, by)]
        if by == "condition":
            pairs = outcome.comparisons.groupby(["first", "second"])
            blocks += [difference_table(outcome, rows, "measure") for _, rows in pairs]
    blocks.append(score_table(outcome, measure, "participant"))
    if chart := fate_chart(outcome, "topic"):
        blocks += [chart, fate_table(outcome, "topic")]
        blocks += [fate_table(outcome, "condition")] if compared else []
    return [*blocks, trial_table(outcome)]


def score_chart(outcome: Outcome, measure: str, by: str) -> Chart:
    title, _, scale = outcome.measures[measure]
    summary = outcome.summary(measure, by).set_index("name")[["mean", "low", "high"]] * scale
    unit = "trial" if by == "participant" else "participant"
    dots = outcome.trials.groupby([unit, by])[measure].mean().unstack().reindex(columns=summary.index) * scale
    places = np.arange(len(summary))

    def draw(figure: "Figure", ink: Ink) -> None:
        axes = figure.subplots()
        heights = places + np.linspace(0.14, 0.34, len(dots) + 2)[1:-1, None]
        if by == "condition":
            axes.plot(dots.to_numpy().T, heights.T, color=ink.muted, alpha=0.25, linewidth=0.8)
        axes.scatter(
            dots.to_numpy().ravel(), heights.ravel(), 18, ink.muted, alpha=0.5, linewidths=0, clip_on=False
        )
        axes.hlines(places, summary["low"], summary["high"], ink.accent, linewidth=2.2, zorder=3)
        axes.scatter(summary["mean"], places, 70, ink.accent, edgecolors=ink.surface, zorder=4, clip_on=False)
        name_rows(axes, list(summary.index))
        top = 1 if measure in ("average_precision", "precision", "recall") else max(axes.get_xlim()[1], 1)
        axes.set(xlabel=short(title, 70), xlim=(0, 1.02 * top))

    caption = (
        "Small dots are trials, and large dots their means."
        if by == "participant"
        else "Small dots are participants. Large dots are their means, with 95% intervals."
    )
    name = f"{measure if measure.isidentifier() else 'rating'}-by-{by}".replace("_", "-")
    return Chart(name, f"{title} by {by}", caption, outcome.kind, draw, rows_height_in(len(summary), 0.4))


def score_table(outcome: Outcome, measure: str, by: str) -> Table:
    title, places, scale = outcome.measures[measure]
    table, number = outcome.summary(measure, by), decimals(places, scale)
    headings = {
        "name": Heading(by.capitalize()),
        "participants": Heading("People"),
        "trials": Heading("Trials"),
        "mean": Heading("Mean", number),
        "sd": Heading("SD", number),
        "interval": Heading("95% interval"),
        "unjudged_share": Heading("Unjudged", share()),
    }
    for name in ("participants", "sd", "interval") if by == "participant" else ():
        del headings[name]
    table = table.assign(interval=intervals(table["low"], table["high"], number))
    return Table(f"{title} by {by}", table, headings, folded=by == "participant" and len(table) > 12)


def difference_table(outcome: Outcome, differences: pd.DataFrame, each_row: str) -> Table:
    """Each row is a `measure` of one pair of conditions, or a `pair` on one measure."""
    rows = []
    for row in differences.dropna(subset="difference").to_dict("records"):
        title, places, scale = outcome.measures[row["measure"]]
        people = row["n_first"] + row["n_second"] - row["n_paired"]
        rows.append(
            (
                title,
                f"{row['second']} − {row['first']}",
                f"{row['design'].capitalize()}, n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{people}",
                estimate(row["difference"], row["low"], row["high"], decimals(places, scale)),
                estimate(row["effect_size"], row["effect_low"], row["effect_high"], decimals(2)),
                row["p_adjusted"],
            )
        )
    headings = {
        "measure": Heading("Measure"),
        "pair": Heading("Conditions"),
        "design": Heading("Design"),
        "difference": Heading("Difference (95% interval)"),
        "effect": Heading("Hedges’ g (95% interval)"),
        "p": Heading("p", lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}"),
    }
    note = (
        "Each person’s trials in a condition are averaged first. The p values are two-sided, with Holm’s "
        "correction over the pairs of conditions, but none over the measures. An interval needs at least two "
        "people in each condition, and values that vary."
    )
    table = pd.DataFrame(rows, columns=list(headings)).astype({"p": float})
    shared = "pair" if each_row == "measure" else "measure"
    del headings[shared]
    return Table(f"Differences: {''.join(table[shared][:1])}", table, headings, note)


def fate_chart(outcome: Outcome, by: str) -> Chart | None:
    counts = outcome.fates(by)
    if counts.empty:
        return None
    shares = counts.div(counts.sum(axis=1), axis=0) * 100

    def draw(figure: "Figure", ink: Ink) -> None:
        axes, lefts = figure.subplots(), shares.cumsum(axis=1) - shares
        for fate in shares:
            bars = axes.barh(
                range(len(shares)),
                shares[fate],
                0.68,
                lefts[fate],
                color=FATE_COLOURS[fate],
                edgecolor=ink.surface,
            )
            bars.set_label(fate.capitalize())
            if len(shares) * 0.22 < figure.get_figheight() - 1:
                labels = [f"{value:.0f}%" if value >= 6 else "" for value in shares[fate]]
                axes.bar_label(bars, labels, label_type="center", color="#11141b", size=8.5)
        name_rows(axes, list(shares.index))
        axes.set(xlim=(0, 100), xlabel="Share of the relevant shots (%)")
        figure.legend(loc="outside lower center", ncols=5 if len(shares.columns) == 5 else 3)

    caption = (
        "Each relevant shot counts once in each trial on its topic, at the furthest step that it reached."
    )
    height_in = rows_height_in(len(shares), 0.36) + 0.3
    return Chart(
        f"missed-by-{by}", "What became of the relevant shots", caption, outcome.kind, draw, height_in
    )


def fate_table(outcome: Outcome, by: str) -> Table:
    counts = outcome.fates(by)
    headings = {fate: Heading(fate.capitalize(), decimals(0)) for fate in counts}
    return Table(f"Relevant shots by {by}", counts.reset_index(), {by: Heading(by.capitalize())} | headings)


def trial_table(outcome: Outcome) -> Table:
    headings = {name: Heading(name.capitalize()) for name in ("participant", "topic", "condition")} | {
        "order": Heading("Order", decimals(0)),
        "queries": Heading("Queries"),
        "shots_submitted": Heading("Submitted"),
        "relevant_submitted": Heading("Relevant", decimals(0)),
        "unjudged_share": Heading("Unjudged", share()),
        "recall": Heading("Recall", decimals(2)),
        "average_precision": Heading("Average precision", decimals(2)),
    }
    return Table("Every trial", outcome.trials, headings, folded=True)
