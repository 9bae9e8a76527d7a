"""Carries decisions over to the clusters of any analysis, by the subsessions that they share."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.topics.labels import frequent_queries
from analysis.topics.rows import UNASSIGNED, largest_first
from analysis.words.spelling import content_words
from lelantus.results.decisions import Grouping, Members, Naming, Verdicts, recording_of

TOPIC, CLUSTER = "topic:", "cluster:"
"""The two beginnings of a group's name."""
KEEPS_LABEL_SHARE = 0.9


class Clusters:
    """A method's clusters, after the researcher's merges and splits."""

    def __init__(
        self,
        subsessions: pd.DataFrame,
        found: np.ndarray,
        labels: dict[int, str],
        groupings: Sequence[Grouping],
    ) -> None:
        self._names = pd.Index(subsessions["subsession"])
        self._recordings = self._names.map(recording_of)
        self._queries = subsessions["query"].str.casefold().to_numpy(object)
        self.numbers, self.labels, self._made = found, labels, set[int]()
        if groupings:
            self._regroup(found, [grouping.topic for grouping in groupings])

    def members(self, rows: np.ndarray) -> Members:
        return Members(subsessions=frozenset(self._names[rows]), recordings=frozenset(self._recordings))

    def same_as(self, topic: Members) -> int | None:
        """The cluster that shares most with the topic, if that is at least half of each."""
        of_cluster, of_topic = self._shares(topic)
        both = np.minimum(of_cluster, of_topic)
        return int(both.argmax()) if len(both) and both.max() >= 0.5 else None

    def heirs_of(self, topic: Members, accepted: bool) -> list[int]:
        """The clusters to which a verdict passes.

        Parts of the topic take both verdicts. A wider cluster takes a rejection, so that a rejected shot is
        not published, but an acceptance only if the researcher made that cluster.
        """
        of_cluster, of_topic = self._shares(topic)
        return [
            number
            for number in range(len(of_cluster))
            if of_cluster[number] > 0.5
            or (of_topic[number] >= 0.5 and (not accepted or number in self._made))
        ]

    def _shares(self, topic: Members) -> tuple[np.ndarray, np.ndarray]:
        """For each cluster, what it has in common with the topic, as a share of itself and of the topic."""
        inside, assigned = self._names.isin(topic.subsessions), self.numbers != UNASSIGNED
        count = self.numbers.max(initial=UNASSIGNED) + 1
        common = np.bincount(self.numbers[inside & assigned], minlength=count)
        known = np.bincount(self.numbers[self._recordings.isin(topic.recordings) & assigned], minlength=count)
        return common / known.clip(1), common / max(inside.sum(), 1)

    def _regroup(self, found: np.ndarray, topics: Sequence[Members]) -> None:
        first = found.max(initial=UNASSIGNED) + 1
        numbers, seen = found.copy(), np.zeros(len(found), bool)
        for number, topic in enumerate(topics, first):
            numbers[self._names.isin(topic.subsessions)] = number
            seen |= self._recordings.isin(topic.recordings)
        fixed = numbers >= first
        for cluster in range(first):
            rows = found == cluster
            if 2 * (rows & fixed).sum() > (rows & seen).sum():
                # The others follow: those with the same query if there are any, and else the majority.
                for row in np.flatnonzero(rows & ~fixed):
                    alike = rows & fixed & (self._queries == self._queries[row])
                    numbers[row] = np.bincount(numbers[alike if alike.any() else rows & fixed]).argmax()
        self.numbers = largest_first(numbers)
        self._made = set(self.numbers[fixed].tolist())
        labels = frequent_queries(self._queries.tolist(), self.numbers)
        for cluster in sorted(self.labels, reverse=True):
            heirs = self.numbers[found == cluster]
            heir = int(np.bincount(heirs).argmax())
            if (heirs == heir).mean() >= KEEPS_LABEL_SHARE:
                labels[heir] = self.labels[cluster]
        self.labels = labels


def groups_of(topic: str | Members, clusters: Clusters, accepted: bool) -> list[str]:
    if isinstance(topic, str):
        return [f"{TOPIC}{topic}"]
    return [f"{CLUSTER}{number}" for number in clusters.heirs_of(topic, accepted)]


def named_group(naming: Naming, clusters: Clusters) -> str | None:
    if isinstance(naming.topic, str):
        return f"{TOPIC}{naming.topic}"
    number = clusters.same_as(naming.topic)
    return None if number is None else f"{CLUSTER}{number}"


def verdicts_by_annotation(decisions: Sequence[Verdicts], clusters: Clusters) -> dict[tuple[str, str], bool]:
    """By group and shot. Where two speak of the same, the later decides."""
    verdicts: dict[tuple[str, str], bool] = {}
    for decision in decisions:
        groups = {accepted: groups_of(decision.topic, clusters, accepted) for accepted in (True, False)}
        for shot, accepted in decision.accepted.items():
            verdicts |= {(group, shot): accepted for group in groups[accepted]}
    return verdicts


def with_verdict(
    decisions: Sequence[Verdicts],
    clusters: Clusters,
    group: str,
    topic: str | Members,
    shot: str,
    accepted: bool | None,
) -> list[Verdicts]:
    """An inherited verdict may hold for other groups too, so a new one only outranks it."""
    if accepted is not None:
        own = next((each.accepted for each in decisions if each.topic == topic), {})
        others = [each for each in decisions if each.topic != topic]
        return [*others, Verdicts(topic=topic, accepted=own | {shot: accepted})]
    kept = []
    for each in decisions:
        verdicts = dict(each.accepted)
        if shot in verdicts and group in groups_of(each.topic, clusters, verdicts[shot]):
            del verdicts[shot]
        if verdicts:
            kept.append(each.model_copy(update={"accepted": verdicts}))
    return kept


def topic_label(topic_id: str, text: str, queries: Sequence[str]) -> str:
    """The id where it is in words that were read or typed, such as `cars`. For `0221`, the topic's text."""
    name = topic_id.replace("_", " ")
    used = " ".join([text, *queries]).casefold()
    if any(
        len(word) > 2 and word.isalpha() and word.removesuffix("s") in used for word in content_words(name)
    ):
        return name
    return (
        re.sub(r"(?i)^find (shots|images|pictures) (of|with|showing) ", "", " ".join(text.split())).rstrip(
            "."
        )
        or name
    )
