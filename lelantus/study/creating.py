"""A new study from topics as people have them: typed, in a topic file, or as labels."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.study.judgements import describe_coverage
from lelantus.study.protocol import Protocol
from lelantus.study.protocol_file import first_mistake
from lelantus.study.study import Study
from lelantus.study.topics import free_id, label_topics, read_topics


def new_study(
    path: Path,
    collection_path: Path,
    *,
    texts: Sequence[str] = (),
    topic_file: Path | None = None,
    labels: Path | None = None,
    chosen_labels: Sequence[str] = (),
    qrels: Path | None = None,
    **settings: Any,
) -> tuple[Study, list[str]]:
    """The study, and notes on its files. `settings` are keys of the protocol. A mistake writes nothing."""
    if labels and qrels:
        raise UserError("The labels serve as the study's qrels. Give the labels or the qrels, not both.")
    if chosen_labels and not labels:
        raise UserError("A label comes from a table of image and label. Name that with --labels.")
    with Collection(collection_path) as collection, tempfile.TemporaryDirectory() as pictures:
        topics, notes = [], []
        if topic_file:
            read = read_topics(topic_file, collection, Path(pictures))
            topics, notes = [topic.model_dump() for topic in read.topics], read.notes
        if labels:
            topics += [topic.model_dump() for topic in label_topics(labels, chosen_labels)]
        for text in texts:
            topics.append({"id": free_id(topic["id"] for topic in topics), "text": text})
        if not topics:
            raise UserError("A study needs topics. Give --topic, --topics, or --labels with --label.")
        if judgements := labels or qrels:
            notes.append(describe_coverage(judgements, [topic["id"] for topic in topics], collection))
            settings["qrels"] = judgements.resolve()
        try:
            protocol = Protocol.model_validate(
                {"name": path.resolve().name, "collection": collection.path, "topics": topics, **settings}
            )
        except ValidationError as error:
            raise UserError(first_mistake(error)) from None
        return Study.create(path, protocol), notes
