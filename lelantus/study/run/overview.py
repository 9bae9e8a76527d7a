"""What the experimenter needs to know before starting a participant."""

from typing import NamedTuple

from lelantus.study.protocol import Protocol
from lelantus.study.roster import Participant
from lelantus.study.study import Study


class Overview(NamedTuple):
    protocol: Protocol
    next_code: str
    resumable: list[tuple[Participant, Protocol]]
    """Each with the protocol that they began with."""
    changes: list[str]
    """Edits by hand, which the next new participant makes an amendment."""
    problems: list[str]
    """With recordings and their backups."""


def look_over(study: Study) -> Overview:
    """Also recovers what a crash left, and makes the backups that are due."""
    with study.lock():
        problems, inventory, changes = study.recover(), study.inventory(), study.changes()
        resumable = [
            (each, inventory.places[each.recording_id].protocol)
            for each in study.participants(inventory)
            if each.state == "resumable" and each.kind != "simulated"
        ]
    return Overview(study.protocol, study.suggest_code(), resumable, changes, problems)
