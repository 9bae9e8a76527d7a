"""The researcher's decisions: small JSON files under decisions/, which no analysis overwrites."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from lelantus.errors import UserError
from lelantus.session.recording.format import wall_time
from lelantus.study.files import editing, write_atomically
from lelantus.study.protocol import key_name, mistakes

FOLDER = "decisions"


class Decision(BaseModel):
    """Each kind of decision adds its own fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    time: datetime = Field(default_factory=lambda: wall_time().replace(microsecond=0))


D = TypeVar("D", bound=BaseModel)


class DecisionFile(Generic[D]):
    """decisions/NAME.json, a list of one kind of decision. It is read anew whenever it has changed."""

    def __init__(self, study_path: Path, name: str, kind: type[D]) -> None:
        self.path = study_path / FOLDER / f"{name}.json"
        self._adapter: TypeAdapter[list[D]] = TypeAdapter(list[kind])  # type: ignore[valid-type]
        self._parsed: tuple[bytes, list[D]] = (b"[]", [])

    def read(self) -> list[D]:
        data = self.path.read_bytes() if self.path.exists() else b"[]"
        if data != self._parsed[0]:
            try:
                self._parsed = data, self._adapter.validate_json(data.decode("utf-8-sig", "replace"))
            except ValidationError as error:
                key, problem = next(iter(mistakes(error).items()))
                where = f"entry {key_name(key)}: " if key else ""
                raise UserError(f"{self.path}: {where}{problem}. Correct the file, or restore it.") from None
        return list(self._parsed[1])

    @contextmanager
    def edit(self) -> Iterator[list[D]]:
        """The decisions, to change in place. They are saved together, unless the block raises."""
        with editing(self.path):
            decisions = self.read()
            yield decisions
            if decisions != self._parsed[1]:
                write_atomically(self.path, self._adapter.dump_json(decisions, indent=1).decode() + "\n")

    def put(self, decision: D, replacing: Callable[[D], bool]) -> None:
        with self.edit() as decisions:
            decisions[:] = [*(each for each in decisions if not replacing(each)), decision]

    def remove(self, matching: Callable[[D], bool]) -> None:
        with self.edit() as decisions:
            decisions[:] = [each for each in decisions if not matching(each)]


class Withdrawal(Decision):
    recording_id: str


class Exclusion(Decision):
    """Without a topic it is of a participant, and without a recording it is of a topic for everyone."""

    recording_id: str | None = None
    topic: str | None = None
    reason: str


class Exclusions(DecisionFile[Exclusion]):
    def __init__(self, study_path: Path) -> None:
        super().__init__(study_path, "exclusions", Exclusion)

    def exclude(self, recording_id: str | None = None, topic: str | None = None, reason: str = "") -> None:
        if recording_id is None and topic is None:
            raise UserError("Choose a participant or a topic to exclude.")
        if not reason.strip():
            raise UserError("An exclusion needs a reason, which the report shows. Give one.")
        exclusion = Exclusion(recording_id=recording_id, topic=topic, reason=reason.strip())
        self.put(exclusion, lambda each: (each.recording_id, each.topic) == (recording_id, topic))

    def include(self, recording_id: str | None = None, topic: str | None = None) -> None:
        """Undoes the exclusion that was made with the same arguments."""
        self.remove(lambda each: (each.recording_id, each.topic) == (recording_id, topic))

    def reason_for(self, recording_id: str | None = None, topic: str | None = None) -> str | None:
        """Why this participant, topic or trial is left out, or None if it counts."""
        for each in self.read():
            if each.recording_id in (None, recording_id) and each.topic in (None, topic):
                return each.reason
        return None
