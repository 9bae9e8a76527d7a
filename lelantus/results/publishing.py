"""A study's annotations in its collection, where text search finds them."""

import uuid
from typing import TYPE_CHECKING

from lelantus.collection import Collection, publishing
from lelantus.errors import UserError
from lelantus.results.decisions import Decisions, Publication, recording_of
from lelantus.study import Study
from lelantus.study.locations import portable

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
