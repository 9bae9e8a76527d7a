"""What a researcher decides about results. It is kept under decisions/, and outlives every analysis."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from lelantus.results.correction import Correction
from lelantus.study.decisions import Decision, DecisionFile
from tracker.sources.base import DataKind


class Settings(Decision):
    correction: Correction = Correction()
    precision: float | None = Field(None, ge=0, le=1)
    """The precision wanted of annotations. Without one, the model's own threshold decides."""


class Members(BaseModel):
    """A discovered topic. Its number changes with each analysis, so it is known by its subsessions."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    subsessions: frozenset[str]
    recordings: frozenset[str]
    """All that had been analysed. Subsessions of later ones speak neither for nor against a match."""


class _AboutTopic(Decision):
    topic: str | Members
    """The id of one of the study's topics, or a discovered one."""


class Naming(_AboutTopic):
    name: str


class Verdicts(_AboutTopic):
    accepted: dict[str, bool]
    """By shot."""


class Grouping(Decision):
    """These subsessions are one topic, after a merge or a split."""

    topic: Members


class Publication(Decision):
    source: str
    """The set's name in the collection."""
    collection: str
    recordings: list[str]
    kind: DataKind
    count: int
    """0 where it was undone."""


class Decisions:
    def __init__(self, study_path: Path) -> None:
        self._settings = DecisionFile(study_path, "analysis", Settings)
        self.names = DecisionFile(study_path, "topic_names", Naming)
        self.groupings = DecisionFile(study_path, "topic_groupings", Grouping)
        self.verdicts = DecisionFile(study_path, "verdicts", Verdicts)
        self.publications = DecisionFile(study_path, "publications", Publication)

    def settings(self) -> Settings:
        return (self._settings.read() or [Settings()])[-1]

    def change_settings(self, **changes: Any) -> None:
        with self._settings.edit() as stored:
            stored[:] = [Settings(**self.settings().model_dump(exclude={"time"}) | changes)]

    def forget(self, recording_id: str) -> None:
        """Takes a recording's subsessions out of every topic, and drops the topics that it alone made."""
        files: list[DecisionFile[Any]] = [self.names, self.groupings, self.verdicts]
        for file in files:
            with file.edit() as decisions:
                changed = [
                    each.model_copy(update={"topic": _without(each.topic, recording_id)})
                    for each in decisions
                ]
                decisions[:] = [each for each in changed if each.topic is not None]


def recording_of(name: str) -> str:
    """Of a trial or subsession."""
    return name.rpartition(":")[0]


def _without(topic: str | Members, recording_id: str) -> str | Members | None:
    if isinstance(topic, str):
        return topic
    subsessions = frozenset(name for name in topic.subsessions if recording_of(name) != recording_id)
    return (
        Members(subsessions=subsessions, recordings=topic.recordings - {recording_id})
        if subsessions
        else None
    )
