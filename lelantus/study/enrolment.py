"""One participant's place in a study, as their recording carries it."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lelantus.collection import Snapshot
from lelantus.errors import UserError
from lelantus.session.recording import Header, Recording
from lelantus.session.task import Features, Task
from lelantus.session.timeline import Trial
from lelantus.study.amendments import Version
from lelantus.study.counterbalancing import assignments
from lelantus.study.protocol import Protocol
from tracker.sources.base import DataKind

MAX_CODE_LENGTH = 40


class Step(BaseModel):
    topic: str
    condition: str


class Place(Version):
    """The `study` of a recording's header."""

    kind: DataKind
    slot: int
    order: list[Step]
    amendment: int = 0
    """How many amendments had been made when the participant began."""


@dataclass(frozen=True)
class Enrolment:
    path: Path
    header: Header
    tasks: list[Task]
    protocol: Protocol
    snapshot: Snapshot
    kind: DataKind
    slot: int
    resumed: bool = False
    earlier: dict[int, Trial] = field(default_factory=dict)
    """The trials begun before, by number. One without an `end_reason` is to be continued."""


def place_of(recording: Recording) -> Place | None:
    """None for free search."""
    if recording.header.study is None:
        return None
    try:
        return Place.model_validate(recording.header.study)
    except ValidationError:
        raise UserError(
            f"{recording.path} holds a protocol that this Lelantus cannot read. Upgrade Lelantus."
        ) from None


def checked_code(code: str) -> str:
    code = unicodedata.normalize("NFC", code.strip())
    if not re.fullmatch(r"[^\W_][\w-]*", code) or len(code) > MAX_CODE_LENGTH:
        raise UserError(
            f"{code[:60]!r} cannot be a participant code. "
            f"Use up to {MAX_CODE_LENGTH} letters, digits, - and _, such as P01."
        )
    return code


def folded_code(code: str) -> str:
    """The same however it was typed, and however a file system spells its accents."""
    return unicodedata.normalize("NFC", code.strip()).casefold()


def order_for(protocol: Protocol, slot: int) -> list[Step]:
    return [
        Step(topic=protocol.topics[topic].id, condition=protocol.conditions[condition].name)
        for topic, condition in assignments(
            slot, len(protocol.topics), len(protocol.conditions), protocol.design
        )
    ]


def tasks_for(protocol: Protocol, order: list[Step], folder: Path) -> list[Task]:
    topics = {topic.id: topic for topic in protocol.topics}
    features = {condition.name: condition.features for condition in protocol.conditions}
    tasks = []
    if protocol.tutorial.enabled:
        tasks.append(
            Task(
                text=protocol.tutorial.text,
                duration_s=protocol.tutorial.time_s,
                tutorial=True,
                features=_all_of([features[step.condition] for step in order]),
            )
        )
    for step in order:
        tasks.append(
            Task(
                trial=len(tasks) + 1,
                topic=step.topic,
                text=topics[step.topic].text,
                examples=tuple(folder / example for example in topics[step.topic].examples),
                duration_s=protocol.time_per_topic_s,
                condition=step.condition,
                features=features[step.condition],
            )
        )
    return tasks


def _all_of(met: list[Features]) -> Features:
    """The tutorial offers whatever the participant will meet, so that no condition is the unpractised one."""
    return met[0].model_copy(update={name: True for each in met for name, value in each if value is True})
