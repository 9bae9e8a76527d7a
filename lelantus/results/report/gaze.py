"""The report's parts on gaze: how good it was, and where it went."""

from typing import TYPE_CHECKING

from lelantus.results.report.chart import SERIES, Chart, Ink, name_rows, rows_height_in
from lelantus.results.report.page import Block, Heading, Notes, Table, decimals, share
from lelantus.results.tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUALITY = {
    "accuracy_deg": Heading("Accuracy (°)", decimals(2)),
    "rms_s2s_deg": Heading("Precision, RMS-S2S (°)", decimals(2)),
    "data_loss": Heading("Data loss", share(1)),
    "effective_rate_hz": Heading("Effective rate (Hz)", decimals(1)),
}
RANKS_SHOWN, RANKS_POOLED = 60, 4


def quality_blocks(tables: Tables) -> list[Block]:
    trials = tables.analysed_trials
    if not trials["fixations"].any():
        return [Notes(["No gaze was recorded, so there are no figures on its quality or on attention."])]
    people = trials.groupby("participant")
    table = people[list(QUALITY)].mean().assign(trials=people.size(), fixations=people["fixations"].sum())
    headings = {"participant": Heading("Participant"), "trials": Heading("Trials")} | QUALITY
    note = (
        "Means over each person’s trials. Accuracy is the mean error at the last validation before a trial. "
        "Precision and loss were measured while searching, so loss includes blinks and looks away."
    )
    headings["fixations"] = Heading("Fixations", decimals(0))
    return [
        _quality_chart(tables),
        Table("Gaze quality by participant", table.reset_index(), headings, note, folded=len(table) > 12),
        *_rank_chart(tables),
    ]


def _quality_chart(tables: Tables) -> Chart:
    trials = tables.analysed_trials
    places, people = trials["participant"].factorize(sort=True)
    panels = {QUALITY[name].title: trials[name] for name in ("accuracy_deg", "rms_s2s_deg")}
    panels["Data loss (%)"] = trials["data_loss"] * 100
    panels = {title: values for title, values in panels.items() if values.count()}

    def draw(figure: "Figure", ink: Ink) -> None:
        (all_axes,) = figure.subplots(
            1, len(panels), sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08}
        )
        for axes, (title, values) in zip(all_axes, panels.items(), strict=True):
            axes.scatter(values, places, 26, ink.accent, alpha=0.6, linewidths=0, clip_on=False)
            axes.set(xlabel=title, xlim=(0, 1.1 * values.max() or 1))
            axes.locator_params("x", nbins=4)
            name_rows(axes, list(people))

    caption = "A dot for each trial. Lower is better."
    return Chart("gaze-quality", "Gaze quality", caption, tables.kind, draw, rows_height_in(len(people), 0.2))


def _rank_chart(tables: Tables) -> list[Chart]:
    views, trials = tables.views, tables.analysed_trials
    with_gaze = views["trial"].isin(trials["trial"][trials["fixations"] > 0])
    shown = views[with_gaze & (views["visible_ms"] > 0) & (views["rank"] <= RANKS_SHOWN)]
    if shown.empty:
        return []
    firsts = (shown["rank"].astype(int) - 1) // RANKS_POOLED * RANKS_POOLED + 1
    shares = shown.assign(looked=shown["fixation_count"] > 0).groupby(firsts)[["looked", "submitted"]].mean()
    lines = {"Looked at": shares["looked"] * 100, "Submitted": shares["submitted"] * 100}

    def draw(figure: "Figure", ink: Ink) -> None:
        axes = figure.subplots()
        for (label, values), colour in zip(lines.items(), (ink.accent, SERIES[2]), strict=True):
            axes.plot(values, "o-", color=colour, label=label, markersize=4, clip_on=False)
        axes.set_xticks(shares.index, [f"{at}–{at + RANKS_POOLED - 1}" for at in shares.index], size=8)
        axes.set(xlabel="Place in the results", ylabel="Share of the shots (%)", ylim=(0, 100))
        figure.legend(loc="outside lower center", ncols=2)

    caption = "Of the shots that came on screen, each at its best place within a search."
    return [Chart("attention-by-rank", "Attention by rank", caption, tables.kind, draw)]
