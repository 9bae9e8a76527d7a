"""Who has taken part, as the files in recordings/ tell it. No other list is kept, so none can disagree."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from lelantus.errors import UserError
from lelantus.session.recording import Header, Recording, RecordingInUse
from lelantus.study.enrolment import Place, folded_code, place_of
from tracker.sources.base import DataKind

FOLDER = "recordings"
SUFFIX = ".sqlite"
COMPANIONS = ("-wal", "-shm", "-journal")

State = Literal["finished", "stopped", "resumable", "excluded"]


class LeftOut(NamedTuple):
    path: Path
    cause: Literal["damaged", "in use", "duplicate", "withdrawn", "another study"]
    message: str
    """Names the file, and says what to do."""


@dataclass
class Inventory:
    recordings: list[Recording] = field(default_factory=list)
    """Each once, oldest first."""
    left_out: list[LeftOut] = field(default_factory=list)
    places: dict[str, Place] = field(default_factory=dict)
    """By recording id. Free search has none."""


@dataclass(frozen=True)
class Participant:
    code: str
    recording: Recording
    kind: DataKind
    slot: int | None
    trials_done: int
    trials_total: int
    """The tutorial counts in neither."""
    state: State

    @property
    def recording_id(self) -> str:
        return self.recording.header.id


def file_name(header: Header) -> str:
    return f"{header.participant}_{header.id}{SUFFIX}"


def used_codes(inventory: Inventory) -> set[str]:
    """In lower case, with those of the files that cannot be opened."""
    codes = [recording.header.participant for recording in inventory.recordings]
    return {code.casefold() for code in codes} | {_code_in_name(each.path) for each in inventory.left_out}


def next_code(inventory: Inventory, prefix: str, withdrawn: int = 0) -> str:
    """Past those who withdrew too, whose codes are no longer known here but may be on a consent form."""
    matches = (re.fullmatch(rf"{prefix.casefold()}(\d{{1,9}})", code) for code in used_codes(inventory))
    numbers = [int(match[1]) for match in matches if match]
    return f"{prefix}{max([len(numbers) + withdrawn, *numbers]) + 1:02}"


def to_resume(code: str, participants: list[Participant], left_out: list[LeftOut]) -> Participant:
    wanted = folded_code(code)
    named = [each for each in participants if wanted in (each.code.casefold(), each.recording_id)]
    resumable = [each for each in named if each.state == "resumable"]
    for each in left_out:
        # Another file with this code may be the one that is meant, and the wrong person would be continued.
        if each.cause in ("in use", "damaged") and _code_in_name(each.path) == wanted:
            raise UserError(each.message)
    if len(resumable) == 1:
        return resumable[0]
    if resumable:
        ids = " or ".join(
            f"{each.recording_id} (begun {each.recording.header.created:%Y-%m-%d %H:%M})"
            for each in resumable
        )
        raise UserError(f"Several participants have the code {code}. Resume by id: {ids}.")
    if named:
        reasons = {"finished": "has finished", "stopped": "chose to stop", "excluded": "is excluded"}
        raise UserError(f"{named[0].code} {reasons[named[0].state]}, so there is nothing to resume.")
    others = ", ".join(each.code for each in participants if each.state == "resumable") or "nobody"
    raise UserError(f"No participant has the code {code}. Those who can be resumed: {others}.")


def _visible_files(folder: Path) -> Iterator[Path]:
    """Also in subfolders, since people copy whole folders in."""
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not hidden and not path.name.endswith(COMPANIONS) and path.is_file():
            yield path


def take_inventory(folder: Path, withdrawn: Collection[str], belongs: Callable[[Place], bool]) -> Inventory:
    inventory = Inventory()
    copies: dict[str, list[Recording]] = {}
    for path in _visible_files(folder):
        try:
            if path.suffix != SUFFIX and not Recording.recognises(path):
                continue
            recording = Recording(path)
            place = place_of(recording)
        except (UserError, OSError) as error:
            in_use = isinstance(error, RecordingInUse)
            inventory.left_out.append(LeftOut(path, "in use" if in_use else "damaged", str(error)))
            continue
        if recording.header.id in withdrawn:
            message = f"{path} is a copy of a withdrawn participant's recording. Delete it."
            inventory.left_out.append(LeftOut(path, "withdrawn", message))
        elif place and not belongs(place):
            message = f"{path} was recorded in another study, {place.protocol.name!r}. Move it there."
            inventory.left_out.append(LeftOut(path, "another study", message))
        else:
            copies.setdefault(recording.header.id, []).append(recording)
            if place:
                inventory.places[recording.header.id] = place
    for same in copies.values():
        best = _best_copy(same, inventory.left_out) if len(same) > 1 else same[0]
        inventory.recordings.append(best)
    inventory.recordings.sort(key=lambda recording: (recording.header.created, recording.path))
    return inventory


def describe(recording: Recording, place: Place | None, excluded: bool) -> Participant:
    counted, done = False, 0
    state: State = "resumable" if place else "finished"
    for event in recording.events(("trial_start", "trial_end", "session_end")):
        if event.kind == "trial_start":
            counted = not event.data["tutorial"]
        elif event.kind == "trial_end":
            done += counted
        else:
            state = "finished" if event.data["reason"] == "finished" else "stopped"
    return Participant(
        recording.header.participant,
        recording,
        kind_of(recording, place),
        place.slot if place else None,
        done,
        len(place.order) if place else done,
        "excluded" if excluded else state,
    )


def kind_of(recording: Recording, place: Place | None) -> DataKind:
    """Real only if both the enrolment and every run say so."""
    return place.kind if place and recording.kind == "real" else recording.kind


def _code_in_name(path: Path) -> str:
    return folded_code(re.sub(r"_[0-9a-f]{12}\b.*", "", path.name))


def _best_copy(copies: list[Recording], left_out: list[LeftOut]) -> Recording:
    """The longest that is whole and, among equals, the one that the study itself would have made."""
    copies.sort(key=lambda copy: (copy.path.name != file_name(copy.header), len(copy.path.parts)))
    copies.sort(key=lambda copy: (not _is_whole(copy), -copy.end_ms, not copy.closed))
    best = copies[0]
    for copy in copies[1:]:
        if all(ours.started == theirs.started for ours, theirs in zip(best.runs, copy.runs, strict=False)):
            message = f"{copy.path} is a copy of {best.path.name}, and counts once. It can be deleted."
        else:
            message = f"{copy.path} and {best.path.name} were resumed separately. Only the latter is used."
        left_out.append(LeftOut(copy.path, "duplicate", message))
    return best


def _is_whole(recording: Recording) -> bool:
    try:
        recording.verify()
    except UserError:
        return False
    return True
