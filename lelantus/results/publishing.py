"""A study's annotations in its collection, and the withdrawal of a participant from everything."""

import shutil
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

from lelantus.collection import Collection, is_collection, publishing
from lelantus.errors import UserError
from lelantus.results.cache import CACHE_FOLDER, RESULTS_FOLDER, Cache
from lelantus.results.decisions import Decisions, Publication, recording_of
from lelantus.study import Study
from lelantus.study.locations import locate, portable

if TYPE_CHECKING:
    from lelantus.results.findings import Findings


def publish(study: Study, findings: "Findings", not_real: bool = False) -> int:
    """Replaces what the study published before with the chosen annotations, and returns their number."""
    from analysis.topics.labels import NO_QUERY

    if findings.kind != "real" and not not_real:
        raise UserError(
            f"These annotations come from {findings.kind} data, and would mislead real searches. "
            "To publish them all the same, confirm it (--not-real)."
        )
    if findings.data_changed:
        raise UserError("The study has changed since this analysis. Analyse it again, then publish.")
    table = findings.all_annotations
    table = table[table["chosen"] & ~table["label"].str.startswith(NO_QUERY)]
    with Collection(study.collection_path) as collection:
        table = table.loc[[shot in collection for shot in table["shot"]]]
    if table.empty:
        raise UserError("No annotation is chosen. Lower the precision wanted, or accept some.")
    weights = table["probability"].where(table["verdict"] != "accepted", 1.0)
    recordings = sorted(set(findings.analysis.searches.subsessions["subsession"].map(recording_of)))
    publications = Decisions(study.path).publications
    earlier = publications.read()
    publication = Publication(
        source=earlier[0].source if earlier else f"{study.protocol.name} ({uuid.uuid4().hex[:8]})",
        collection=portable(study.path, str(study.collection_path)),
        recordings=recordings,
        kind=findings.kind,
        count=len(table),
    )
    # Noted first, so that a withdrawal finds it even if the program dies while publishing.
    publications.put(publication, lambda each: False)
    try:
        annotations = zip(table["shot"], table["label"], weights, strict=True)
        publishing.publish(study.collection_path, publication.source, annotations)
    except UserError:
        publications.remove(lambda each: each == publication)
        raise
    return len(table)


def unpublish(study: Study) -> int:
    """Returns how many annotations were taken back."""
    if (current := published(study)) is None:
        return 0
    publishing.unpublish(study.collection_path, current.source)
    return current.count


def published(study: Study) -> Publication | None:
    """The study's publication that searches find now."""
    publications = Decisions(study.path).publications.read()
    if publications and publications[-1].source in publishing.published(study.collection_path):
        return publications[-1]
    return None


def withdraw(study: Study, recording_id: str) -> bool:
    """Returns whether published annotations were erased. If it is interrupted, call it again."""
    decisions = Decisions(study.path)
    tainted = [each for each in decisions.publications.read() if recording_id in each.recordings]
    if tainted and not is_collection(study.collection_path):
        raise UserError(
            f"Annotations from this participant were published to {study.collection_path}, which cannot be "
            "reached, so nothing was deleted. Connect its disk, or correct the study's settings."
        )
    study.withdraw(recording_id)
    Cache(study.path).forget(recording_id)
    _delete_pooled_results(study.path / RESULTS_FOLDER)
    decisions.forget(recording_id)
    if tainted:
        for collection in {study.collection_path, *(locate(study.path, each.collection) for each in tainted)}:
            if is_collection(collection):
                publishing.purge(collection, tainted[0].source)
        decisions.publications.remove(lambda each: True)
    return bool(tainted)


def _delete_pooled_results(folder: Path) -> None:
    """Analyses, reports and figures may all hold something of the participant."""
    for path in folder.glob("*"):
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.name != CACHE_FOLDER:
            shutil.rmtree(path)
