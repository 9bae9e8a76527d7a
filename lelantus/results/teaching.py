"""Examples to teach concepts from: a basket, a label file, or a study's gaze annotations."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from lelantus.collection import Collection
from lelantus.collection.concepts.examples import Examples, check_size
from lelantus.collection.concepts.spelling import key, listed
from lelantus.errors import UserError
from lelantus.session.recording import Recording
from lelantus.session.timeline import read_trials
from lelantus.study.judgements import read_judgements
from tracker.textfiles import read_table

if TYPE_CHECKING:
    from lelantus.results.findings import Findings

DOUBTFUL_PROBABILITY = 0.2
"""A shot that was not annotated, yet is this likely to be relevant, is no fit negative."""

Judged = dict[str, bool | None]


def from_basket(path: Path, collection: Collection, name: str, topic: str | None = None) -> Examples:
    """From a recording, or from a basket that was saved as CSV. Maybes count neither way."""
    judged: Judged
    if Recording.recognises(path):
        recording, baskets = Recording(path), dict[str, Judged]()
        for trial in read_trials(recording):
            if trial.basket and not trial.tutorial:
                maybes, basket = trial.maybes, baskets.setdefault(trial.topic or "", {})
                basket |= {shot: None if shot in maybes else True for shot in trial.basket}
        if not baskets:
            raise UserError(f"Nothing was submitted in {path}. Choose another recording.")
        judged, recordings = (
            baskets[_one_topic({each: each for each in baskets}, topic, path)],
            [recording.header.id],
        )
        source = "a simulated basket" if recording.kind == "simulated" else "a recorded basket"
    else:
        table = read_table(path, {"shot": ("shot id", "image", "file", "file name")}, {"maybe": ()})
        maybes_column = table["maybe"] if "maybe" in table else [""] * len(table)
        judged = {
            shot: None if maybe.casefold() not in ("", "false", "0", "no", "n") else True
            for named, maybe in zip(table["shot"], maybes_column, strict=True)
            for shot in collection.resolve(named) or [named]
            if named
        }
        source, recordings = path.name, []
    present = {shot: shown for shot, shown in judged.items() if shot in collection}
    if judged and not present:
        raise UserError(f"No shot of {path} is in {collection.path}. Name the collection that was searched.")
    return Examples({name: present}, source, recordings, _missing(len(judged) - len(present), path))


def from_labels(
    path: Path, collection: Collection, unjudged: Path | None = None, name: str | None = None
) -> Examples:
    """All the file's concepts, or the one named.

    Without a column of verdicts, a shot that the file names is a negative for each label that it lacks.
    """
    table = read_judgements(path, collection)
    doubts = read_judgements(unjudged, collection) if unjudged else table[:0]
    shots = {*table["shot"], *doubts["shot"]}
    topics: dict[str, list[str]] = {}
    for topic in table["topic"].unique():
        topics.setdefault(key(topic) or topic, []).append(topic)
    if not topics:
        raise UserError(f"{path} holds no labels. Give a row for each shot and label.")
    if name is not None:
        if key(name) not in topics:
            known = listed([spellings[0].replace("_", " ") for spellings in topics.values()])
            raise UserError(f"{path} has no label {name!r}. It has {known}.")
        topics = {key(name): topics[key(name)]}
    check_size(len(topics), len(shots))
    doubt_keys = doubts["topic"].map(key)
    judgements = {}
    for its_key, spellings in topics.items():
        judged: Judged = dict.fromkeys(shots if spellings[0] in table.attrs["complete"] else (), False)
        judged |= dict.fromkeys(doubts["shot"][doubt_keys == its_key])
        own = table[table["topic"].isin(spellings)].sort_values("relevant")
        judged |= dict(zip(own["shot"], own["relevant"].tolist(), strict=True))
        judgements[name or spellings[0].replace("_", " ")] = judged
    return Examples(judgements, path.name, notes=_missing(table.attrs["unknown"], path), representative=True)


def from_annotations(
    findings: "Findings", name: str | None = None, topic: str | None = None, not_real: bool = False
) -> Examples:
    """A concept for each topic under its label, or one under `name`. Rejected annotations are negatives."""
    from analysis.topics.labels import NO_QUERY
    from lelantus.results.decisions import recording_of

    if findings.kind != "real" and not not_real:
        raise UserError(
            f"These annotations come from {findings.kind} data, and would mislead real searches. "
            "To teach from them all the same, confirm it (--not-real)."
        )
    if findings.data_changed:
        raise UserError("The study has changed since this analysis. Analyse it again, then teach.")
    table = findings.all_annotations
    labels = dict(table.loc[table["chosen"], ["group", "label"]].itertuples(index=False))
    if name or topic:
        wanted = topic or next((label for label in labels.values() if key(label) == key(name or "")), None)
        group = _one_topic(labels, wanted, findings.tables.path) if labels else ""
        labels = {group: name or labels[group]} if group else {}
    judgements: dict[str, Judged] = {}
    for group, label in labels.items():
        if not label.startswith(NO_QUERY):
            own, judged = table[table["group"] == group], judgements.setdefault(label, {})
            judged |= dict.fromkeys(own["shot"][own["probability"] >= DOUBTFUL_PROBABILITY])
            judged |= dict.fromkeys(own["shot"][own["verdict"] == "rejected"], False)
            judged |= dict.fromkeys(own["shot"][own["chosen"]], True)
    if not judgements:
        raise UserError("No annotation is chosen. Lower the precision wanted, or accept some.")
    recordings = sorted(set(findings.analysis.searches.subsessions["subsession"].map(recording_of)))
    return Examples(judgements, f"annotations from {findings.kind} gaze", recordings)


def _one_topic(labels: Mapping[str, str], wanted: str | None, path: Path) -> str:
    """The group that is wanted by its label or its id, or else the only one."""
    found = [
        group
        for group, label in labels.items()
        if wanted is None or key(wanted) in (key(label), key(group), key(group.partition(":")[2]))
    ]
    if len(found) != 1:
        cause = "has several topics" if found else f"has no examples of the topic {wanted!r}"
        raise UserError(f"{path} {cause}. Choose one with --topic: {listed(list(labels.values()))}.")
    return found[0]


def _missing(count: int, path: Path) -> list[str]:
    return [f"Names in {path.name} that are not in the collection: {count}."] if count else []
