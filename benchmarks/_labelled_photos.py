"""The COCO photos as a collection with embeddings and no captions, and their labels as topics."""

import argparse
import sys
from pathlib import Path

from benchmarks._common import data_path
from lelantus.collection import Collection
from lelantus.collection.analysers import understand
from lelantus.collection.ingest import ingest
from lelantus.study.judgements import read_judgements

FEWEST_PHOTOS = 20


def add_arguments(parser: argparse.ArgumentParser, seeds: int) -> None:
    parser.add_argument("--collection", type=Path, help="Of the COCO photos. It is made if it is not there.")
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--development", action="store_true", help="Other seeds and topics, to tune on.")


def seeds_of(options: argparse.Namespace) -> range:
    first = 1000 if options.development else 0
    return range(first, first + options.seeds)


def labels_file() -> Path:
    return data_path("coco") / "labels.csv"


def ready_collection(path: Path) -> Path:
    if not path.exists():
        ingest([data_path("coco") / "images"], path)
        if problems := understand(path, ["embedding"]).problems():
            sys.exit("\n".join(problems))
    return path


def relevant_by_topic(collection: Collection, development: bool) -> dict[str, set[str]]:
    """The labels with enough photos, dealt out by size in turn to development and to the report."""
    truth = read_judgements(labels_file(), collection)
    relevant = truth[truth["relevant"]].groupby("topic")["shot"].agg(set).to_dict()
    topics = sorted(relevant, key=lambda topic: (-len(relevant[topic]), topic))
    topics = [topic for topic in topics if len(relevant[topic]) >= FEWEST_PHOTOS]
    return {str(topic): relevant[topic] for topic in topics[0 if development else 1 :: 2]}
