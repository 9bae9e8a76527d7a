"""The figures and tables of the gaze paper's protocol."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.protocol import Reproduction
from lelantus.results.report.chart import SERIES, Chart, Ink, name_rows, rows_height_in
from lelantus.results.report.page import Block, Heading, Notes, Paragraph, Section, Table, decimals, estimate
from lelantus.results.report.record import version_table
from lelantus.results.report.topics import model_name
from tracker.sources.base import DataKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METHODS = {"kmeans": "K-means", "forest": "Plain forest", "gaze-forest": "Gaze forest", "auto": "Lelantus"}
MEASURES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "false_detection_rate": "False detections",
    "f1": "F-score",
    "average_precision": "Average precision",
    "classification_precision": "Precision for any topic",
    "chance": "Chance",
    "annotated": "Shots annotated",
    "correctly_annotated": "Rightly annotated",
    "nmi": "Normalised mutual information",
    "ami": "Adjusted mutual information",
}
CASES = {
    1: ("Case 1: known topics", "People and topics are held out, and each search’s topic is known."),
    2: ("Case 2: new people", "People are held out, and their searches are clustered into topics."),
    3: ("Case 3: new people and topics", "People and topics are held out, and the searches are clustered."),
}
TARGETS = {"submissions": "the test participants’ submissions", "truth": "the judgements"}
_DETECTION = ["accuracy", "precision", "recall", "false_detection_rate", "f1"]
_ANNOTATION = ["average_precision", "classification_precision", "chance", "annotated", "correctly_annotated"]
_COLOURS = dict(zip(METHODS, (SERIES[1], SERIES[3], SERIES[2], SERIES[0]), strict=True))
_ABOUT = (
    "These are the three experiments of section 9.1 of Vrochidis, Patras and Kompatsiaris, on this study. "
    "Nothing of the test participants, or in cases 1 and 3 of the test topics, reaches training, scaling or "
    "tuning. Figures are means over the splits, with 95% jackknife intervals over participants. K-means and "
    "the forests are given the true number of topics, and annotate with the paper’s SVM. Lelantus, the "
    "default method, chooses the number itself and annotates with its own model. Accuracy and recall are "
    "over the shots that were looked at, and false detections are 1 − precision."
)


def protocol_sections(found: Reproduction, kind: DataKind, notes: list[str]) -> list[Section]:
    sections = [Section("The protocol", [Paragraph([_ABOUT]), Notes(notes)])]
    for case, (title, about) in CASES.items():
        annotation, by_topics, clustering = (
            table[table["case"] == case]
            for table in (found.annotation, found.annotation_by_topics, found.clustering)
        )
        blocks = [
            *_clustering_blocks(clustering, case, kind),
            *_annotation_blocks(annotation, by_topics, kind),
        ]
        sections.append(Section(title, [Paragraph([about]), *(blocks or [Notes(["It could not be run."])])]))
    return [*sections, Section("Versions", [version_table()])]


def approach_names(rows: pd.DataFrame) -> list[str]:
    """Case 1 compares interest models, and the others ways of clustering."""
    pairs = zip(rows["method"], rows["model"], strict=True)
    return [METHODS.get(method) or model_name(model) for method, model in pairs]


def _annotation_blocks(annotation: pd.DataFrame, by_topics: pd.DataFrame, kind: DataKind) -> list[Block]:
    blocks: list[Block] = []
    for against, target in TARGETS.items():
        rows, pairs = (table[table["against"] == against] for table in (annotation, by_topics))
        if rows.empty:
            continue
        rows, pairs = (table.assign(approach=approach_names(table)) for table in (rows, pairs))
        title, keys = f"Annotation against {target}", {"approach": "Method"}
        name = f"case-{rows['case'].iloc[0]}-{against}"
        blocks += [
            _dot_chart(name, title, rows, ["precision", "recall", "f1"], kind),
            _wide_table(title, rows, keys, _DETECTION),
            _wide_table(f"{title}: further measures", rows, keys, _ANNOTATION, folded=True),
            _wide_table(
                f"{title}, by topics", pairs, {"test_topics": "Topics"} | keys, _DETECTION, folded=True
            ),
        ]
    return blocks


def _clustering_blocks(rows: pd.DataFrame, case: int, kind: DataKind) -> list[Block]:
    if rows.empty:
        return []
    shown = rows.assign(
        approach=rows["method"].map(METHODS),
        trees=rows["trees"].astype("string").fillna(""),
        clusters=rows["clusters"].astype("string").fillna("Its own choice"),
    )
    keys = {"approach": "Method", "trees": "Trees", "clusters": "Clusters"}
    table = _wide_table("Agreement of the clusters with the topics", shown, keys, ["nmi", "ami"], case == 2)
    if case == 2:
        return [_nmi_chart(rows[rows["measure"] == "nmi"], kind), table]
    told = (rows["method"] == "auto") & rows["clusters"].notna()
    return [_dot_chart(f"case-{case}-clustering", table.title, shown[~told], ["nmi", "ami"], kind), table]


def _wide_table(
    title: str, rows: pd.DataFrame, keys: dict[str, str], measures: list[str], folded: bool = False
) -> Table:
    cells: dict[tuple[str, ...], dict[str, str | None]] = {}
    for row in rows[rows["measure"].isin(measures)].to_dict("records"):
        number = decimals(1 if row["measure"].endswith("annotated") else 2)
        cell = estimate(row["mean"], row["low"], row["high"], number)
        cells.setdefault(tuple(row[key] for key in keys), {})[row["measure"]] = cell
    records = [dict(zip(keys, key, strict=True)) | values for key, values in cells.items()]
    headings = {name: Heading(text) for name, text in (keys | {m: MEASURES[m] for m in measures}).items()}
    return Table(title, pd.DataFrame(records, columns=list(headings), dtype=object), headings, folded=folded)


def _dot_chart(name: str, title: str, rows: pd.DataFrame, measures: list[str], kind: DataKind) -> Chart:
    approaches = pd.Index(rows["approach"].unique())

    def draw(figure: "Figure", ink: Ink) -> None:
        all_axes = figure.subplots(1, len(measures), sharey=True, gridspec_kw={"wspace": 0.08})
        for axes, measure in zip(all_axes, measures, strict=True):
            own = rows[rows["measure"] == measure]
            places = approaches.get_indexer(own["approach"])
            axes.hlines(places, own["low"], own["high"], ink.accent, linewidth=2)
            axes.scatter(own["mean"], places, 50, ink.accent, edgecolors=ink.surface, zorder=3, clip_on=False)
            axes.set(xlabel=MEASURES[measure], xlim=(min(0, axes.get_xlim()[0] * (measure == "ami")), 1))
            name_rows(axes, list(approaches))

    caption = "Means over the splits, with 95% intervals over participants."
    return Chart(name, title, caption, kind, draw, rows_height_in(len(approaches)))


def _nmi_chart(rows: pd.DataFrame, kind: DataKind) -> Chart:
    own_choice, rows = rows[rows["clusters"].isna()], rows.dropna(subset="clusters")
    counts = sorted(set(rows["clusters"]))
    trees = sorted(set(rows["trees"].dropna()))

    def draw(figure: "Figure", ink: Ink) -> None:
        columns = min(len(counts), 4)
        grid = figure.subplots(-(-len(counts) // columns), columns, sharey=True, squeeze=False)
        for axes in grid.ravel()[len(counts) :]:
            axes.remove()
        for axes, count in zip(grid.ravel(), counts, strict=False):
            for method, own in rows[rows["clusters"] == count].groupby("method", sort=False):
                level = own["trees"].isna().all()
                places = (
                    [-0.2, len(trees) - 0.8] if level else np.searchsorted(trees, own["trees"].to_numpy(int))
                )
                mean, low, high = (
                    np.broadcast_to(own[name], len(places)) for name in ("mean", "low", "high")
                )
                colour = _COLOURS[str(method)]
                axes.plot(places, mean, "-" if level else "o-", c=colour, ms=3.5, label=METHODS[str(method)])
                axes.fill_between(places, low, high, color=colour, alpha=0.1, linewidth=0)
            for mean in own_choice["mean"]:
                axes.axhline(mean, color=_COLOURS["auto"], ls=":", label="Lelantus, choosing the number")
            axes.set_xticks(range(len(trees)), map(str, trees), size=8.5)
            axes.set(title=f"{count} clusters", xlabel="Trees", ylim=(0, 1.02))
        grid[0, 0].set_ylabel("NMI")
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)

    caption = "Normalised mutual information with the true topics. Bands are 95% intervals over participants."
    height_in = 1 + 2.4 * -(-len(counts) // 4)
    return Chart("case-2-clustering", "Clustering by trees and clusters", caption, kind, draw, height_in)
