"""A study's folder: its protocol, participants and decisions."""

import itertools
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.session.recording import Header, Recording
from lelantus.session.timeline import read_trials
from lelantus.study import FILE_NAME, backups, history, is_study, roster
from lelantus.study.amendments import (
    Amendment,
    LoggedVersion,
    Version,
    changes_between,
    material_changes,
    read_log,
)
from lelantus.study.decisions import FOLDER as DECISIONS_FOLDER
from lelantus.study.decisions import DecisionFile, Exclusions, Withdrawal
from lelantus.study.enrolment import Enrolment, Place, checked_code, order_for, tasks_for
from lelantus.study.files import editing, locked
from lelantus.study.locations import backup_folder, example_digests, locate, make_backup_folder, settled
from lelantus.study.protocol import Protocol
from lelantus.study.protocol_file import read_protocol, write_protocol
from lelantus.study.roster import Inventory, LeftOut, Participant
from tracker.sources.base import DataKind

if TYPE_CHECKING:
    import pandas as pd

BY_HAND = "Edited by hand, with no reason given."
TIDIED = "Files that the protocol names were taken into the study's folder."


class Study:
    """Every call reads the folder as it is now, so edits and copied files show without reopening."""

    def __init__(self, path: Path) -> None:
        path = Path(path).resolve()
        self.path = path.parent if path.name == FILE_NAME else path
        if not is_study(self.path):
            raise UserError(f"{path} is not a study: it has no {FILE_NAME}. Make one: lelantus study new")
        self.file = self.path / FILE_NAME
        self.recordings_path = self.path / roster.FOLDER
        self.judged_path = self.path / DECISIONS_FOLDER / "qrels.txt"
        self.exclusions = Exclusions(self.path)
        self.withdrawals = DecisionFile(self.path, "withdrawals", Withdrawal)
        self._parsed = self.file.read_bytes(), read_protocol(self.file)

    @classmethod
    def create(cls, path: Path, protocol: Protocol) -> "Study":
        path = Path(path).resolve()
        if is_study(path):
            raise UserError(f"{path} is a study already. Open it, or choose another folder.")
        Collection(locate(path, protocol.collection)).close()
        example_digests(path, protocol)
        make_backup_folder(path, protocol)
        (path / roster.FOLDER).mkdir(parents=True, exist_ok=True)
        write_protocol(path / FILE_NAME, settled(path, protocol))
        return cls(path)

    # The protocol

    @property
    def protocol(self) -> Protocol:
        if (data := self.file.read_bytes()) != self._parsed[0]:
            self._parsed = data, read_protocol(self.file)
        return self._parsed[1]

    @property
    def collection_path(self) -> Path:
        return locate(self.path, self.protocol.collection)

    @property
    def frozen(self) -> bool:
        return bool(self._versions())

    def changes(self, protocol: Protocol | None = None, new_material: bool = False) -> list[str]:
        """What saving this protocol would log. Without one: the edits by hand that the next run will log."""
        known = self._versions()
        if not known:
            return []
        return changes_between(known[-1], self._version(protocol or self.protocol, known, new_material))

    def new_material(self) -> list[str]:
        """What the collection has gained since it was pinned, which participants do not see."""
        known = self._versions()
        with Collection(self.collection_path) as collection:
            return material_changes(known[-1].snapshot, collection.snapshot()) if known else []

    def save(self, protocol: Protocol, reason: str | None = None, new_material: bool = False) -> None:
        """Once frozen, a change needs a reason. `new_material` pins the collection as it is now."""
        with editing(self.file):
            known, reason = self._versions(), (reason or "").strip()
            version = self._version(protocol, known, new_material)
            if known and changes_between(known[-1], version) and not reason:
                raise UserError(
                    "Participants have been recorded, so this is an amendment. Give a reason for it."
                )
            if protocol.backup_folder != self.protocol.backup_folder:
                make_backup_folder(self.path, protocol)
            protocol = settled(self.path, protocol)
            write_protocol(self.file, protocol)
            if known:
                examples = example_digests(self.path, protocol)
                version = Version(protocol=protocol, snapshot=version.snapshot, examples=examples)
                history.log_version(self.path, known, version, reason or TIDIED)

    def amendments(self, inventory: Inventory | None = None) -> list[Amendment]:
        inventory = inventory or self.inventory()
        return history.amendments(history.versions(self.path, inventory), inventory)

    def open_collection(
        self, enrolment: Enrolment | None = None, inventory: Inventory | None = None
    ) -> Collection:
        """Pinned once the study is frozen. With an enrolment, it is as that participant began with it."""
        if enrolment:
            return Collection(self.collection_path, enrolment.snapshot)
        known = self._versions(inventory)
        return Collection(self.collection_path, known[-1].snapshot if known else None)

    def truth(self, collection: Collection, inventory: Inventory | None = None) -> "pd.DataFrame | None":
        """The `qrels` file, overlaid by the judgements made in the study, for the study's topics."""
        from lelantus.study.judgements import study_truth

        protocols = [self.protocol, *(version.protocol for version in self._versions(inventory))]
        topics = {topic.id: None for protocol in protocols for topic in protocol.topics}
        qrels = locate(self.path, self.protocol.qrels) if self.protocol.qrels else None
        return study_truth(qrels, self.judged_path, list(topics), collection)

    # Participants

    def inventory(self) -> Inventory:
        """The recordings, and the files that are left out, from one look at the folder."""
        protocols = [self.protocol, *(version.protocol for version in read_log(self.path))]
        names = {protocol.name for protocol in protocols}
        topics = {(topic.id, topic.text) for protocol in protocols for topic in protocol.topics}

        def belongs(place: Place) -> bool:
            return place.protocol.name in names or any(
                (t.id, t.text) in topics for t in place.protocol.topics
            )

        withdrawn = {withdrawal.recording_id for withdrawal in self.withdrawals.read()}
        return roster.take_inventory(self.recordings_path, withdrawn, belongs)

    def recordings(self) -> list[Recording]:
        return self.inventory().recordings

    def left_out(self) -> list[LeftOut]:
        return self.inventory().left_out

    def participants(self, inventory: Inventory | None = None) -> list[Participant]:
        """With an inventory, a recording that proves damaged is moved to its `left_out`."""
        inventory = inventory or self.inventory()
        found = []
        for recording in list(inventory.recordings):
            excluded = self.exclusions.reason_for(recording.header.id) is not None
            try:
                found.append(roster.describe(recording, inventory.places.get(recording.header.id), excluded))
            except UserError as error:
                inventory.recordings.remove(recording)
                inventory.left_out.append(LeftOut(recording.path, "damaged", str(error)))
        return found

    def suggest_code(self, kind: DataKind = "real") -> str:
        if kind == "simulated":
            return roster.next_code(self.inventory(), "sim")
        return roster.next_code(self.inventory(), "P", len(self.withdrawals.read()))

    def lock(self) -> AbstractContextManager[None]:
        """Hold this from enrolment to backup."""
        refusal = f"Another Lelantus is running the study {self.path}. Let it finish, or close it."
        return locked(self.path / ".run.lock", 0, refusal)

    def enrol(self, code: str, kind: DataKind) -> Enrolment:
        """Writes nothing."""
        code, inventory = checked_code(code), self.inventory()
        self._refuse_used(code, inventory)
        known = history.versions(self.path, inventory)
        version = self._version(self.protocol, known)
        taken = {
            place.slot
            for recording_id, place in inventory.places.items()
            if place.kind == kind and self.exclusions.reason_for(recording_id) is None
        }
        slot = next(slot for slot in itertools.count(1) if slot not in taken)
        place = Place(
            **dict(version),
            kind=kind,
            slot=slot,
            order=order_for(version.protocol, slot),
            amendment=len(known) - (not changes_between(known[-1], version)) if known else 0,
        )
        header = Header(
            participant=code,
            collection=str(self.collection_path),
            screen=version.protocol.screen,
            detector=version.protocol.detector,
            study=place.model_dump(mode="json"),
        )
        return self._enrolment(self.recordings_path / roster.file_name(header), header, place)

    def begin(self, enrolment: Enrolment, reason: str | None = None) -> None:
        """Call after consent, just before recording. Freezes the study, or logs what was edited by hand."""
        if enrolment.resumed:
            return
        with editing(self.file):
            inventory = self.inventory()
            self._refuse_used(enrolment.header.participant, inventory)
            self.recordings_path.mkdir(exist_ok=True)
            if enrolment.kind != "simulated":
                place = Place.model_validate(enrolment.header.study)
                known = history.versions(self.path, inventory)
                # An amendment saved while this participant read the consent applies from the next one on.
                if place.amendment >= len(known) - 1:
                    history.log_version(self.path, known, place, (reason or "").strip() or BY_HAND)

    def resume(self, code: str) -> Enrolment:
        """By code or, where two share one, by recording id."""
        inventory = self.inventory()
        recording = roster.to_resume(code, self.participants(inventory), inventory.left_out).recording
        recording.verify()
        place = inventory.places[recording.header.id]
        example_digests(self.path, place.protocol)
        return self._enrolment(recording.path, recording.header, place, recording)

    def back_up(self, recording_path: Path, protocol: Protocol | None = None) -> Path | None:
        """The verified copy, or None if the study has no backup folder."""
        folder = backup_folder(self.path, protocol or self.protocol)
        return backups.back_up(Recording(recording_path), folder) if folder else None

    def recover(self) -> list[str]:
        """Folds in what a crash left, and makes every backup that is due. Returns what could not be done."""
        inventory, folder = self.inventory(), backup_folder(self.path, self.protocol)
        problems = [each.message for each in inventory.left_out if each.cause == "damaged"]
        if folder and (problem := backups.out_of_reach(folder)):
            return [*problems, problem]
        for recording in inventory.recordings:
            try:
                if folder and not backups.has_backup(recording, folder):
                    backups.back_up(recording, folder)
            except (UserError, OSError) as error:
                problems.append(str(error))
        return problems

    def withdraw(self, recording_id: str) -> list[Path]:
        """Deletes the recording, its backups and its exclusions for good. Only the id is remembered.

        Returns the earlier backup folders that are out of reach, and may still hold a copy.
        """
        inventory, folder = self.inventory(), backup_folder(self.path, self.protocol)
        named = [each for each in inventory.left_out if each.path.stem.endswith(f"_{recording_id}")]
        for each in named:
            if each.cause == "in use":
                raise UserError(each.message)
        known = [recording.header.id for recording in inventory.recordings]
        known += [withdrawal.recording_id for withdrawal in self.withdrawals.read()]
        if not named and recording_id not in known:
            raise UserError(f"{self.path} has no recording with the id {recording_id}.")
        if folder and not folder.is_dir():
            raise UserError(
                f"The backup folder {folder} cannot be reached, so nothing was deleted. "
                "Connect its disk, or take it out of the study's settings."
            )
        self.withdrawals.put(
            Withdrawal(recording_id=recording_id), lambda each: each.recording_id == recording_id
        )
        self.exclusions.remove(lambda exclusion: exclusion.recording_id == recording_id)
        protocols = [self.protocol, *(place.protocol for place in inventory.places.values())]
        used = {locate(self.path, each.backup_folder) for each in protocols if each.backup_folder}
        for reachable in filter(Path.is_dir, used):
            backups.delete_copies(recording_id, reachable.iterdir())
        backups.delete_copies(recording_id, self.recordings_path.rglob("*"))
        return sorted(each for each in used if not each.is_dir())

    def _versions(self, inventory: Inventory | None = None) -> list[LoggedVersion]:
        return read_log(self.path) or history.versions(self.path, inventory or self.inventory())

    def _version(self, protocol: Protocol, known: list[LoggedVersion], new_material: bool = False) -> Version:
        path, pinned = locate(self.path, protocol.collection), known[-1].snapshot if known else None
        if pinned and new_material:
            # Earlier participants' shots must still be there, so no other collection may take its place.
            Collection(path, pinned.model_copy(update={"features": {}, "annotations": {}})).close()
        with Collection(path, None if new_material else pinned) as collection:
            snapshot = collection.snapshot()
        return Version(protocol=protocol, snapshot=snapshot, examples=example_digests(self.path, protocol))

    def _enrolment(
        self, path: Path, header: Header, place: Place, earlier: Recording | None = None
    ) -> Enrolment:
        protocol, tracker = place.protocol, place.protocol.tracker
        if tracker.file:
            tracker = tracker.model_copy(update={"file": str(locate(self.path, tracker.file))})
        return Enrolment(
            path,
            header,
            tasks_for(protocol, place.order, self.path),
            protocol.model_copy(update={"tracker": tracker}),
            place.snapshot,
            place.kind,
            place.slot,
            resumed=earlier is not None,
            earlier={trial.number: trial for trial in read_trials(earlier)} if earlier else {},
        )

    def _refuse_used(self, code: str, inventory: Inventory) -> None:
        if code.casefold() in roster.used_codes(inventory):
            raise UserError(
                f"The code {code} has been used. Give a new one, such as {self.suggest_code()}, "
                f"or continue an interrupted participant: lelantus study run {self.path} --resume {code}"
            )
