"""Judged topics to learn ranking weights from: a topic file with its qrels, or what a study's people did."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lelantus.errors import UserError
from lelantus.results.batch import request_for
from lelantus.results.results import Results
from lelantus.search import Request, Searcher
from lelantus.search.training import JudgedTopic
from lelantus.study.judgements import read_judgements, topic_id
from lelantus.study.locations import locate
from lelantus.study.protocol import Topic
from lelantus.study.topics import read_labels

QUERIES_A_TOPIC = 5


def from_judgements(
    searcher: Searcher, path: Path, topics: Sequence[Topic] | None = None
) -> list[JudgedTopic]:
    """Without `topics`, the file must be a table of labels, and each label is its own query."""
    truth = read_judgements(path, searcher.collection, [topic.id for topic in topics] if topics else None)
    if topics is not None:
        requests = {topic.id: request_for(searcher, topic) for topic in topics}
    elif labels := read_labels(path):
        requests = {topic_id(label): Request(text=label.replace("_", " ")) for label in labels}
    else:
        raise UserError(f"{path} does not say what its topics ask for. Give their file with --topics.")
    relevant, listed = _shots_by_topic(truth[truth["relevant"]]), _shots_by_topic(truth)
    # Where only relevant shots are listed, the rest are all that there is to tell them from.
    return [
        JudgedTopic(name, request, relevant[name], listed[name] if listed[name] != relevant[name] else None)
        for name, request in requests.items()
        if name in relevant
    ]


def from_study(searcher: Searcher, results: Results, not_real: bool = False) -> list[JudgedTopic]:
    """What anyone submitted is relevant, and what all saw and left is not. Maybes are neither."""
    if results.study is None:
        raise UserError(f"{results.path} is one recording. Give its study's folder.")
    if not not_real and "simulated" in set(results.analysed_trials["data_kind"]):
        raise UserError(
            "This study's participants are simulated, and weights learnt from them would mislead real "
            "searches. To learn them all the same, confirm it (--not-real)."
        )
    submissions, queries = results.submissions, results.queries
    known = [shot in searcher.collection for shot in submissions["shot"]]
    if not any(known):
        raise UserError(f"Nobody in {results.path} submitted a shot of {searcher.collection.path}.")
    submissions = submissions[known]
    relevant = _shots_by_topic(submissions[~submissions["maybe"].astype(bool)])
    unsure, shown = _shots_by_topic(submissions), _shots_by_topic(results.views)
    judged = []
    for topic in results.study.protocol.topics:
        if topic.id not in relevant:
            continue
        passed_over = {
            shot for shot in shown.get(topic.id, set()) - unsure[topic.id] if shot in searcher.collection
        }
        typed = queries.loc[(queries["topic"] == topic.id) & (queries["type"] == "text"), "query"]
        requests = [
            searcher.topic_request(topic.text, [locate(results.path, example) for example in topic.examples]),
            *(Request(text=text) for text in typed.str.strip().value_counts().index[:QUERIES_A_TOPIC]),
        ]
        judged += [JudgedTopic(topic.id, request, relevant[topic.id], passed_over) for request in requests]
    return judged


def _shots_by_topic(table: pd.DataFrame) -> dict[str, set[str]]:
    return {str(topic): set(shots) for topic, shots in table.groupby("topic")["shot"]}
