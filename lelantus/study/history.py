"""A study's versions: those in its log, and those that only its recordings tell of."""

from pathlib import Path

from lelantus.session.recording import Header
from lelantus.session.recording.format import wall_time
from lelantus.study.amendments import Amendment, LoggedVersion, Version, changes_between, read_log, write_log
from lelantus.study.enrolment import Place
from lelantus.study.roster import Inventory, kind_of

FROZEN = "Frozen by the first recording."
UNLOGGED = "Found in a recording that was made with another copy of this study."


def versions(folder: Path, inventory: Inventory) -> list[LoggedVersion]:
    """Without a log, as when recordings were copied into a fresh copy of the study, they stand in for it."""
    if logged := read_log(folder):
        return logged
    found: list[LoggedVersion] = []
    for header, place in _people(inventory):
        if not found or changes_between(found[-1], place):
            found.append(LoggedVersion(**_fields(place), time=header.created, reason=UNLOGGED))
    return found


def log_version(folder: Path, known: list[LoggedVersion], version: Version, reason: str) -> None:
    """Freezes the first version, and adds a later one if it differs."""
    if not known or changes_between(known[-1], version):
        entry = LoggedVersion(**_fields(version), time=wall_time(), reason=reason if known else FROZEN)
        write_log(folder, [*known, entry])
    elif not read_log(folder):
        write_log(folder, known)


def amendments(known: list[LoggedVersion], inventory: Inventory) -> list[Amendment]:
    first_under: dict[int, str] = {}
    strangers: list[Place] = []
    found = []
    for header, place in _people(inventory):
        same = [number for number, version in enumerate(known) if not changes_between(version, place)]
        if same:
            for number in range(1 + (place.amendment if place.amendment in same else same[0])):
                first_under.setdefault(number, header.participant)
        elif all(changes_between(stranger, place) for stranger in strangers):
            strangers.append(place)
            nearest = min((changes_between(version, place) for version in known), key=len)
            found.append(Amendment(header.created, nearest, UNLOGGED, header.participant))
    for number, version in enumerate(known[1:], start=1):
        changes = changes_between(known[number - 1], version)
        found.append(Amendment(version.time, changes, version.reason, first_under.get(number)))
    return sorted(found, key=lambda amendment: amendment.time)


def _people(inventory: Inventory) -> list[tuple[Header, Place]]:
    return [
        (recording.header, place)
        for recording in inventory.recordings
        if (place := inventory.places.get(recording.header.id)) and kind_of(recording, place) != "simulated"
    ]


def _fields(version: Version) -> dict:
    return {name: getattr(version, name) for name in Version.model_fields}
