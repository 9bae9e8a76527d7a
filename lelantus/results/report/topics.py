"""The report's parts on what the analysis found: annotations, interest and topics."""

import io
from typing import TYPE_CHECKING

from PIL import Image

from lelantus.results.report.chart import SERIES, STAMPS, Chart, Ink, short
from lelantus.results.report.page import Block, Heading, Notes, Paragraph, Strip, Table, decimals
from lelantus.results.summaries import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lelantus.results.findings import Findings

STRIPS, STRIP_LENGTH, THUMBNAIL_PX, TOPICS_NAMED = 12, 6, 280, 20
TARGETS = {
    "truth": "the judgements",
    "submissions": "participants’ own submissions",
    "others' submissions": "other participants’ submissions",
}


def model_name(model: str) -> str:
    return (model[0].upper() + model[1:]).replace("Default", "Lelantus").replace("'", "’")


def annotation_blocks(findings: "Findings") -> list[Block]:
    headings = {
        "label": Heading("Topic"),
        "annotations": Heading("Shots annotated"),
        "precision": Heading("Precision", decimals(2)),
        "unsubmitted": Heading("Of those, never submitted"),
        "unsubmitted_precision": Heading("Their precision", decimals(2)),
    }
    note = "Precision is against the judgements. The shots that nobody submitted are what gaze adds."
    if verdicts := findings.annotations["verdict"].count():
        note += f" The figures follow the researcher’s {counted(verdicts, 'verdict')} on annotations."
    if not findings.annotations["chosen"].any():
        return [Notes(["No shot was annotated."]), *_interest_tables(findings)]
    table = Table("Annotations by topic", findings.summary, headings, note)
    return [table, *_strips(findings), *_interest_tables(findings)]


def topic_blocks(findings: "Findings") -> list[Block]:
    topics, agreement = findings.topics, findings.agreement
    if topics.empty:
        return [Notes(["There were too few queries to discover topics in."])]
    text = f"The queries fell into {counted(len(topics), 'topic')}."
    if agreement["nmi"] == agreement["nmi"]:
        text += (
            " Against the topics that the study set, normalised mutual information is "
            f"{agreement['nmi']:.2f}, and adjusted mutual information {agreement['ami']:.2f}."
        )
    if findings.regrouped:
        text += " The researcher merged or split some of them."
    headings = {
        "label": Heading("Discovered topic"),
        "subsessions": Heading("Searches"),
        "participants": Heading("People"),
        "topic": Heading("Mostly on"),
        "queries": Heading("Commonest queries"),
    }
    table = topics.assign(queries=[", ".join(queries[:5]) for queries in topics["queries"]])
    note = "A search is a typed query with all that followed it, until the next."
    return [
        Paragraph([text]),
        _map(findings),
        Table("Discovered topics", table, headings, note, len(table) > 20),
    ]


def _interest_tables(findings: "Findings") -> list[Table]:
    scores = {
        "average_precision": "Average precision",
        "precision": "Precision",
        "recall": "Recall",
        "f1": "F-score",
        "chance": "Chance",
    }
    headings = {"condition": Heading("Using"), "model": Heading("Model")}
    headings |= {name: Heading(title, decimals(2)) for name, title in scores.items()}
    note = (
        "Over the shots that were looked at, by participants whom the models were not trained on. Aiming "
        "fixations are those made in order to click, which give the answer away."
    )
    tables: list[Table] = []
    for against, target in TARGETS.items():
        rows = findings.evaluation[findings.evaluation["against"] == against]
        if len(rows):
            first = rows["condition"].str.capitalize().mask(rows["condition"].duplicated(), "")
            rows = rows.assign(condition=first, model=rows["model"].map(model_name))
            title = f"How well gaze predicts {target}"
            tables.append(Table(title, rows, headings, note, folded=bool(tables)))
    return tables


def _strips(findings: "Findings") -> list[Strip]:
    collection, chosen = findings.tables.collection, findings.annotations[findings.annotations["chosen"]]
    if collection is None:
        return []
    strips, stamp = [], f" ({STAMPS[findings.kind].lower()})" if findings.kind in STAMPS else ""
    for group, rows in list(chosen.groupby("group", sort=False))[:STRIPS]:
        pictures = [
            (_thumbnail(collection.keyframe_jpeg(shot)), f"{dwell_ms / 1000:.1f} s of gaze")
            for shot, dwell_ms in rows[["shot", "dwell_ms"]][:STRIP_LENGTH].itertuples(index=False)
            if shot in collection
        ]
        strips.append(Strip(f"Strongest annotations for “{findings.labels[str(group)]}”{stamp}", pictures))
    return strips


def _thumbnail(jpeg: bytes) -> bytes:
    picture, data = Image.open(io.BytesIO(jpeg)), io.BytesIO()
    picture.thumbnail((THUMBNAIL_PX, THUMBNAIL_PX))
    picture.save(data, "JPEG", quality=80)
    return data.getvalue()


def _map(findings: "Findings") -> Chart:
    searches, named = findings.subsessions, findings.topics[:TOPICS_NAMED]

    def draw(figure: "Figure", ink: Ink) -> None:
        axes, rest = figure.subplots(), searches[~searches["cluster"].isin(named["cluster"])]
        marks, labels = [], [short(label) for label in named["label"]]
        for place, cluster in enumerate(named["cluster"]):
            own, (shape, colour) = searches[searches["cluster"] == cluster], divmod(place, len(SERIES))
            marks.append(
                axes.scatter(own["x"], own["y"], 24, SERIES[colour], marker="os^"[shape], alpha=0.8, lw=0)
            )
        if len(rest):
            marks.append(
                axes.scatter(rest["x"], rest["y"], 14, ink.muted, marker="x", alpha=0.6, linewidths=0.8)
            )
            labels.append("Other searches")
        axes.set_axis_off()
        legend = axes.legend(marks, ["."] * len(marks), loc="center left", bbox_to_anchor=(1, 0.5))
        # A legend would drop a label that begins with an underscore.
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)

    caption = "A dot for each search. Similar searches lie close together; the axes have no unit."
    height_in = max(3.6, 0.8 + 0.2 * len(named))
    return Chart("topic-map", "Map of the discovered topics", caption, findings.kind, draw, height_in)
