"""What each part of the ranking adds: Tables 2 and 3 of the Informedia paper's part C, and its Figure 5."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from analysis.retrieval import by_depth
from lelantus.collection import Collection
from lelantus.collection.words import is_unspaced, tokens
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress, part_of
from lelantus.results.batch import run_topics
from lelantus.results.evaluation import evaluate
from lelantus.results.report.chart import SERIES, Chart, Ink
from lelantus.search import Searcher, SearchSettings
from lelantus.search.sentences import QUERY_CLASSES, description, query_class
from lelantus.spreadsheet import write_csv
from lelantus.study.files import drafting
from lelantus.study.judgements import Qrels
from lelantus.study.protocol import Topic

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DEPTH = 5000
_OFF = SearchSettings.model_validate(
    {name: False for name, field in SearchSettings.model_fields.items() if field.annotation is bool}
)
_TEXT = ("all_text",)
_FUSED = (*_TEXT, "fusion")
_UPDATED = (*_FUSED, "matched_concepts")
STAGES = {
    "": ("All text", _TEXT),
    ".QC": ("Fusion by query class", _FUSED),
    ".QCU": ("QC, with matched concepts", _UPDATED),
    "_PRF.QCU": ("QCU, with pseudo-relevance feedback", (*_UPDATED, "pseudo_feedback")),
    ".QCCA": ("QCU, with context analysis", (*_UPDATED, "context_analysis")),
    ".QCU.PersonX": ("QCU, with Person-X", (*_UPDATED, "person_x")),
    ".QCU.PersonX.S3": ("Person-X, with stacking", (*_UPDATED, "person_x", "stacking")),
}
"""The ending of a run's name, what it adds, and the switches that are on."""
_WITH_OTHER_LANGUAGES = ("", ".QCU", ".QCCA")


class Variant(NamedTuple):
    name: str
    description: str
    settings: SearchSettings
    topics: list[Topic]


@dataclass
class Ablation:
    table: pd.DataFrame
    """A row for each run: its overall scores, and its MAP in each class of query."""
    classes: dict[str, str]
    """Of each topic."""
    curve: pd.DataFrame
    """For the last run: depth, map, and perfect_map."""
    notes: list[str]

    def chart(self) -> Chart:
        curve, run = self.curve, self.table["run"].iloc[-1]

        def draw(figure: "Figure", ink: Ink) -> None:
            axes = figure.subplots()
            axes.fill_between(
                curve["depth"], curve["map"], curve["perfect_map"], color=SERIES[1], alpha=0.1, lw=0
            )
            axes.plot(
                curve["depth"],
                curve["perfect_map"],
                "s--",
                color=SERIES[1],
                ms=4,
                label="Perfectly re-ranked",
            )
            axes.plot(curve["depth"], curve["map"], "o-", color=ink.accent, ms=4, label=f"As ranked ({run})")
            axes.set(xscale="log", ylim=(0, 1.03), xlabel="Depth (shots)", ylabel="Mean average precision")
            axes.set_xticks(curve["depth"], [f"{depth:,}" for depth in curve["depth"]])
            axes.minorticks_off()
            axes.set_title(f"MAP by depth, over {len(self.classes)} topics")
            axes.legend(loc="upper left")

        caption = "The gap is what a searcher can gain by looking through the results down to each depth."
        return Chart("map-by-depth", "MAP by depth", caption, "real", draw, 4.0)

    def save(self, folder: Path) -> list[Path]:
        paths = [
            folder / name
            for name in ("ablation.csv", "map-by-depth.csv", "map-by-depth.svg", "map-by-depth.png")
        ]
        for path, table in zip(paths, (self.table, self.curve), strict=False):
            with drafting(path) as draft:
                write_csv(table, draft)
        for path in paths[2:]:
            self.chart().save(path)
        return paths


def ablate(
    collection: Collection,
    topics: Sequence[Topic],
    qrels: Qrels,
    translation_models: Sequence[str] = (),
    max_depth: int = MAX_DEPTH,
    progress: Progress = no_progress,
) -> Ablation:
    """Over the topics that are judged. One with no results counts 0."""
    qrels = qrels.for_topics([topic.id for topic in topics]).in_collection(collection)
    judged = [topic for topic in topics if topic.id in qrels.grades]
    if not judged:
        raise UserError(f"{qrels.path} judges none of the topics. Give them the ids that it uses.")
    notes = qrels.notes()
    if len(judged) < len(topics):
        notes.append(f"Topics left out, as they have no judgements: {len(topics) - len(judged)}.")
    classes = {topic.id: query_class(description(topic.text)) for topic in judged}
    runs, rows = list(variants(judged, tuple(translation_models))), []
    # One snapshot serves every run, though an analyser may still be adding to the collection.
    with Collection(collection.path, collection.snapshot()) as pinned:
        for done, variant in enumerate(runs):
            part = part_of(progress, done / (len(runs) + 1), (done + 1) / (len(runs) + 1))
            searcher = Searcher(pinned, variant.settings)
            run, its_notes = run_topics(searcher, variant.topics, progress=_named(variant.name, part))
            scores = evaluate(run, qrels)
            overall = ["map", "P_30", "recall_1000"] + [
                "xinfAP" if qrels.strata else "infAP"
            ] * scores.is_sampled
            in_class = (
                pd.Series({topic: its["map"] for topic, its in scores.topics.items()}).groupby(classes).mean()
            )
            rows.append(
                {"run": variant.name, "description": variant.description}
                | {name: scores.overall[name] for name in overall}
                | {name: in_class.get(name, np.nan) for name in QUERY_CLASSES}
            )
            notes += its_notes
        deepest = min(max_depth, max(len(pinned), 1))
        part = part_of(progress, len(runs) / (len(runs) + 1), 1)
        run, _ = run_topics(searcher, variant.topics, limit=deepest, progress=_named("MAP by depth", part))
    steps = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
    depths = [*(depth for depth in steps if 1.3 * depth < deepest), deepest]
    means = np.mean([by_depth(run.rankings[topic], qrels.grades[topic], depths) for topic in classes], axis=0)
    curve = pd.DataFrame({"depth": depths, "map": means[0], "perfect_map": means[1]})
    return Ablation(pd.DataFrame(rows), classes, curve, list(dict.fromkeys(notes)))


def variants(topics: Sequence[Topic], translation_models: tuple[str, ...] = ()) -> Iterator[Variant]:
    """The paper's runs that these topics allow, and last the product's defaults."""
    letters = {_language(word) for topic in topics for word in topic.keywords}
    for kind in ("Auto", "Manu") if letters else ("Auto",):
        english = "E" if kind == "Manu" else ""
        yield _variant(f"{kind}.Baseline", "The basic text alone", (), topics, english)
        for ending, (adds, switches) in STAGES.items():
            yield _variant(f"{kind}.E{ending}", adds, switches, topics, english)
        if kind == "Auto":
            wider = {"ET": "translated keywords"} if translation_models else {}
        else:
            wider = {"EC": "Chinese keywords"} if "C" in letters else {}
            wider |= {"ECA" if wider else "EA": "keywords in every script"} if "A" in letters else {}
        for languages, words in wider.items():
            for ending in _WITH_OTHER_LANGUAGES:
                name, models = f"{kind}.{languages}{ending}", translation_models if kind == "Auto" else ()
                adds = f"{kind}.E{ending}, with {words}"
                yield _variant(name, adds, STAGES[ending][1], topics, english and languages, models)
    defaults = SearchSettings(translation_models=translation_models)
    if letters:
        yield Variant("Manu.Lelantus", "The defaults, with embeddings", defaults, list(topics))
    yield Variant("Auto.Lelantus", "The defaults, with embeddings", defaults, _narrowed(topics, "", True))


def _variant(
    name: str,
    adds: str,
    switches: Sequence[str],
    topics: Sequence[Topic],
    languages: str,
    models: tuple[str, ...] = (),
) -> Variant:
    settings = _OFF.model_copy(update=dict.fromkeys(switches, True) | {"translation_models": models})
    return Variant(name, adds, settings, _narrowed(topics, languages, settings.fusion))


def _narrowed(topics: Sequence[Topic], languages: str, with_examples: bool) -> list[Topic]:
    return [
        topic.model_copy(
            update={
                "keywords": tuple(word for word in topic.keywords if _language(word) in languages),
                "examples": topic.examples if with_examples else (),
            }
        )
        for topic in topics
    ]


def _language(keyword: str) -> str:
    """The paper's letters, by script: E for Latin, C for Chinese and the like, A for Arabic or another."""
    words = tokens(keyword)
    return "C" if any(map(is_unspaced, words)) else "E" if "".join(words).isascii() else "A"


def _named(name: str, progress: Progress) -> Progress:
    return lambda fraction, message: progress(fraction, f"{name}: {message}")
