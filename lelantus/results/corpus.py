"""The derived recordings of a study, or one recording: what every selection shares."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from lelantus.collection import Collection
from lelantus.errors import EXPECTED_ERRORS, UserError
from lelantus.progress import Progress
from lelantus.results.cache import Cache, Derived, derive_all, stamp_of
from lelantus.results.correction import Correction
from lelantus.results.decisions import Decisions
from lelantus.results.packed import TEXT, Packed, unpack
from lelantus.results.periods import name_of
from lelantus.session.recording import Recording
from lelantus.study import Study, is_study
from lelantus.study.enrolment import Place, place_of
from lelantus.study.locations import locate
from lelantus.study.roster import Inventory

Cause = Literal[
    "damaged", "in use", "duplicate", "withdrawn", "another study", "unfinished", "collection", "judgements"
]


class Problem(NamedTuple):
    path: Path
    cause: Cause
    message: str
    """Names the file, and says what to do."""


@dataclass(frozen=True, eq=False)
class Entry:
    recording: Recording
    participant: str
    """The code, with the recording's id where another recording has the same code."""
    place: Place | None
    packed: Packed
    digest: str

    @property
    def id(self) -> str:
        return self.recording.header.id


@dataclass(eq=False)
class Corpus:
    path: Path
    study: Study | None
    correction: Correction
    entries: list[Entry]
    left_out: list[Problem]
    inventory: Inventory | None = None
    """The study's recordings as they were when it was opened."""
    memory: dict[str, Any] = field(default_factory=dict)
    """What was worked out while it has been open."""

    @classmethod
    def open(cls, path: Path, correction: Correction | None, progress: Progress) -> "Corpus":
        path = Path(path).resolve()
        if is_study(path) or (path.suffix == ".toml" and is_study(path.parent)):
            return cls._of_study(Study(path), correction, progress)
        if not path.is_file():
            raise UserError(f"{path} is neither a study nor a recording. Give a study's folder, or a file.")
        recording, correction = Recording(path), correction or Correction()
        (derived,) = derive_all([recording], correction, None, progress)
        if isinstance(derived, str):
            raise UserError(derived)
        entry = Entry(recording, recording.header.participant, place_of(recording), *derived[:2])
        return cls(path, None, correction, [entry], [])

    @classmethod
    def _of_study(cls, study: Study, correction: Correction | None, progress: Progress) -> "Corpus":
        inventory, cache = study.inventory(), Cache(study.path)
        correction = correction or Decisions(study.path).settings().correction
        left_out = [Problem(*each) for each in inventory.left_out]
        whole: list[tuple[Recording, Derived]] = []
        outcomes = derive_all(inventory.recordings, correction, cache, progress)
        for recording, outcome in zip(inventory.recordings, outcomes, strict=True):
            if isinstance(outcome, str):
                left_out.append(Problem(recording.path, "damaged", outcome))
            else:
                whole.append((recording, outcome))
        cache.keep_only(recording.header.id for recording, _ in whole)
        uses = Counter(recording.header.participant.casefold() for recording, _ in whole)
        entries = []
        for recording, derived in whole:
            code, recording_id = recording.header.participant, recording.header.id
            name = code if uses[code.casefold()] == 1 else f"{code} ({recording_id})"
            entries.append(Entry(recording, name, inventory.places.get(recording_id), *derived[:2]))
        return cls(study.path, study, correction, entries, left_out, inventory)

    def entry(self, recording_id: str) -> Entry:
        for entry in self.entries:
            if recording_id in (entry.id, entry.participant):
                return entry
        raise UserError(f"{self.path} has no readable recording with the id or code {recording_id}.")

    def refuse_withdrawn(self) -> None:
        """Called before anything is written, since another window may have withdrawn someone since."""
        withdrawn = {each.recording_id for each in self.study.withdrawals.read()} if self.study else set()
        if names := [entry.participant for entry in self.entries if entry.id in withdrawn]:
            raise UserError(f"{names[0]} has been withdrawn since {self.path} was opened. Open it again.")

    def whole(self, name: str) -> pd.DataFrame:
        """A cached table's rows from every recording, with their recording and participant."""
        table = unpack(name, [(entry.packed, entry.packed.tables[name]) for entry in self.entries])
        counts = [len(entry.packed.tables[name]) for entry in self.entries]
        owners = [entry for entry, count in zip(self.entries, counts, strict=True) for _ in range(count)]
        table = table.assign(
            recording=texts([entry.id for entry in owners]),
            participant=texts([entry.participant for entry in owners]),
        )
        if "data_kind" in table:
            # Gaze is real only if both the enrolment and the tracker say so.
            enrolled = texts([entry.place.kind if entry.place else "real" for entry in owners])
            table["data_kind"] = table["data_kind"].where(table["data_kind"] != "real", enrolled)
        return table

    @cached_property
    def trials(self) -> pd.DataFrame:
        trials = self.whole("trials")
        amendments = {entry.id: entry.place.amendment for entry in self.entries if entry.place}
        return trials.assign(
            trial=texts(list(map(name_of, trials["recording"], trials["trial_number"]))),
            amendment=trials["recording"].map(amendments),
        )

    @cached_property
    def footage(self) -> pd.DataFrame:
        """Each shot that was shown, with its video and times."""
        parts = [(entry.packed, entry.packed.tables["footage"]) for entry in self.entries]
        return unpack("footage", parts).drop_duplicates("shot").set_index("shot")

    @property
    def collection_path(self) -> Path:
        if self.study:
            return self.study.collection_path
        return Path(self.entries[0].recording.header.collection)

    @cached_property
    def collection(self) -> tuple[Collection | None, list[Problem]]:
        """As the study pinned it or, failing that, as it is now."""
        path, problems = self.collection_path, []
        for pinned in (True, False) if self.study else (False,):
            try:
                collection = (
                    self.study.open_collection(None, self.inventory)
                    if self.study and pinned
                    else Collection(path)
                )
                break
            except EXPECTED_ERRORS as error:
                problems = [Problem(path, "collection", str(error))]
        else:
            return None, problems
        return collection, problems

    @cached_property
    def missing_shots(self) -> list[str]:
        """Those that participants saw, and the collection lacks."""
        collection, shots = self.collection[0], self.footage.index.tolist()
        if collection is None:
            return shots
        try:
            collection.rows(shots)
        except UserError:
            return [shot for shot in shots if shot not in collection]
        return []

    def truth(self) -> tuple[pd.DataFrame | None, list[Problem]]:
        """Read again whenever a file of judgements has changed."""
        collection = self.collection[0]
        if self.study is None or collection is None:
            return None, []
        qrels = self.study.protocol.qrels
        files = [*([locate(self.path, qrels)] if qrels else []), self.study.judged_path]
        stamps = [(file, stamp_of(file)) for file in files if file.exists()]
        if self.memory.get("truth stamps") != stamps:
            try:
                self.memory["truth"] = self.study.truth(collection, self.inventory), []
            except EXPECTED_ERRORS as error:
                self.memory["truth"] = None, [Problem(files[0], "judgements", str(error))]
            self.memory["truth stamps"] = stamps
        return self.memory["truth"]

    def close(self) -> None:
        collection, _ = self.__dict__.pop("collection", (None, []))
        if collection is not None:
            collection.close()


def texts(values: Sequence[str | None]) -> pd.Series:
    return pd.Series([np.nan if value is None else value for value in values], dtype=TEXT)
