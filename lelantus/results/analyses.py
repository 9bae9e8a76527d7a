"""Runs the analysis on a selection's tables, and keeps its outcome under results/."""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import BaseModel, ValidationError

from analysis import resources
from analysis.errors import AnalysisError
from analysis.tables import SUBSESSION_COLUMNS, VIEW_COLUMNS
from lelantus.errors import UserError
from lelantus.progress import Progress, part_of
from lelantus.results.cache import RESULTS_FOLDER, key_of, settings_key
from lelantus.results.content import Embeddings, embeddings_of, load_content
from lelantus.results.decisions import recording_of
from lelantus.results.selection import Selection
from lelantus.results.tables import Tables
from lelantus.search import NEAR_DUPLICATE_DISTANCE, Searcher
from lelantus.study.files import write_atomically
from tracker.sources.base import DataKind

if TYPE_CHECKING:  # These load scikit-learn, which a study with no analysis yet need not wait for.
    from analysis.interest.saving import Model
    from analysis.pipeline import Analysis
    from analysis.topics import KeyframeVectors

FOLDER = "analyses"
ANALYSIS_VERSION = 4
"""Raise it when the same tables would give another analysis."""
ANALYSES_KEPT = 12


class Request(BaseModel):
    """What an analysis was made from."""

    version: int
    method: str
    n_clusters: int | None
    kind: DataKind
    participants: list[str]
    topics: list[str]
    conditions: list[str]
    data_key: str
    truth_key: str
    model_key: str | None
    """Of the interest model that was given, if one was."""
    resources: tuple[bool, bool]
    """Whether it had the method's model of words, and the collection."""
    embeddings: Embeddings | None

    @property
    def selection(self) -> Selection:
        return Selection(self.participants, self.topics, self.conditions, self.kind)

    @property
    def key(self) -> str:
        return key_of(self.model_dump(exclude={"participants", "topics", "conditions"}))


def data_key(tables: Tables) -> str:
    trials = tables.analysed_names
    people = map(tables.corpus.entry, dict.fromkeys(map(recording_of, trials)))
    return key_of(
        settings_key(tables.correction), [(each.participant, each.digest) for each in people], trials
    )


def truth_key(truth: pd.DataFrame | None) -> str:
    return key_of(None if truth is None else int(pd.util.hash_pandas_object(truth, index=False).sum()))


def run_analysis(
    tables: Tables,
    method: str,
    n_clusters: int | None,
    model: Model | Path | str | None,
    download: bool,
    progress: Progress,
) -> tuple[Request, Analysis]:
    from analysis.interest.saving import load_model, model_to_dict
    from analysis.pipeline import analyse

    if tables.selection.everything:
        raise UserError("A selection of everything mixes excluded trials and kinds of data. Choose one kind.")
    if not tables.analysed_names:
        reasons = " ".join(tables.notes)
        raise UserError(f"{tables.path}: {reasons} Run or simulate a participant, or widen the selection.")
    tables.corpus.refuse_withdrawn()
    model = load_model(model) if isinstance(model, Path | str) else model
    request = Request(
        version=ANALYSIS_VERSION,
        method=method,
        n_clusters=n_clusters,
        kind=tables.kind,
        **{name: getattr(tables.selection, name) for name in ("participants", "topics", "conditions")},
        data_key=data_key(tables),
        truth_key=truth_key(tables.truth),
        model_key=None if model is None else key_of(model_to_dict(model)),
        resources=(_has_words(method), tables.collection is not None),
        embeddings=embeddings_of(tables) if method == "auto" else None,
    )
    may_improve = download and not request.resources[0]
    if may_improve or (analysis := _load(tables, request)) is None:
        keyframes = content = None
        if method == "auto":
            content, notes = load_content(tables, part_of(progress, 0, 0.15))
        else:
            keyframes, notes = clicked_keyframes(tables)
        analysis = analyse(
            tables.subsessions[list(SUBSESSION_COLUMNS)],
            tables.views[list(VIEW_COLUMNS)],
            method=method,
            n_clusters=n_clusters,
            keyframes=keyframes,
            content=content,
            truth=tables.truth,
            model=model,
            download=download,
            progress=part_of(progress, 0.15, 1),
        )
        analysis = replace(analysis, notes=analysis.notes + notes)
        request.resources = _has_words(method), request.resources[1]
        _store(tables, request, analysis)
    return request, analysis


def mark_latest(tables: Tables, request: Request, analysis: Analysis) -> None:
    """There is a latest analysis for each kind of data."""
    tables.corpus.memory.pop(f"unsaved {request.kind}", None)
    if folder := _folder(tables):
        with suppress(OSError):
            write_atomically(folder / f"latest-{request.kind}.json", request.model_dump_json())
            if (folder / request.key).is_dir():
                return
    tables.corpus.memory[f"unsaved {request.kind}"] = request, analysis


def has_latest(tables: Tables) -> bool:
    """Quick, where loading it is not."""
    folder = _folder(tables)
    return bool(folder and (folder / f"latest-{tables.kind}.json").exists())


def load_latest(tables: Tables) -> tuple[Request, Analysis] | None:
    """None if there is none. If there is one that cannot be loaded, a UserError says why."""
    if unsaved := tables.corpus.memory.get(f"unsaved {tables.kind}"):
        return unsaved
    folder = _folder(tables)
    if not folder or not has_latest(tables):
        return None
    request = _read_request(file := folder / f"latest-{tables.kind}.json")
    if request is None:
        raise UserError(f"{file} is damaged, or from another version of Lelantus. Analyse the study again.")
    if request.version != ANALYSIS_VERSION:
        raise UserError("Another version of Lelantus made the saved analysis. Analyse the study again.")
    if (analysis := _load(tables, request)) is None:
        raise UserError(
            f"The analysis in {folder / request.key} is missing or damaged. Analyse the study again."
        )
    return request, analysis


def _has_words(method: str) -> bool:
    try:
        if method == "auto":
            resources.SENTENCE_MODEL.folder(download=False)
        else:
            resources.wordnet_path(download=False)
    except AnalysisError:
        return False
    return True


def _folder(tables: Tables) -> Path | None:
    return tables.path / RESULTS_FOLDER / FOLDER if tables.study else None


def _read_request(file: Path) -> Request | None:
    try:
        return Request.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        return None


def _load(tables: Tables, request: Request) -> Analysis | None:
    from analysis.pipeline import Analysis

    if folder := _folder(tables):
        with suppress(AnalysisError):
            return Analysis.load(folder / request.key)
    return None


def _store(tables: Tables, request: Request, analysis: Analysis) -> None:
    if folder := _folder(tables):
        with suppress(OSError):
            analysis.save(folder / request.key)
            latest = {each.key for file in folder.glob("latest-*.json") if (each := _read_request(file))}
            others = [path for path in folder.iterdir() if path.is_dir() and path.name not in latest]
            for path in sorted(others, key=lambda path: path.stat().st_mtime_ns)[:-ANALYSES_KEPT]:
                shutil.rmtree(path)


def clicked_keyframes(tables: Tables) -> tuple[KeyframeVectors | None, list[str]]:
    """For the shots that were clicked, which the paper's affinity compares."""
    from analysis.topics import KeyframeVectors

    if tables.collection is None:
        return None, ["Without the collection, near-duplicate keyframes do not match each other."]
    views = tables.views
    shots = sorted(set(views.loc[views["clicked"], "shot"]) - set(tables.corpus.missing_shots))
    vectors = Searcher(tables.collection).near_duplicate_vectors(shots)
    return KeyframeVectors(dict(zip(shots, vectors, strict=True)), NEAR_DUPLICATE_DISTANCE), []
