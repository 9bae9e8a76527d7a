"""A protocol while it is being edited, which need not be valid yet."""

import copy
import re
from collections.abc import Callable, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from lelantus.collection import is_collection
from lelantus.study import is_study
from lelantus.study.locations import locate
from lelantus.study.protocol import Key, Protocol, Topic, mistakes
from lelantus.study.study import Study
from lelantus.study.topics import free_id
from tracker.sources.settings import TrackerSettings

FOLDER: Key = ("folder",)
"""Where a new study goes. It is edited like a key of the protocol, but is none."""


def blank(model: type[BaseModel], **values: Any) -> dict[str, Any]:
    """The model's defaults as plain values, with empty text for what has none."""
    fields = model.model_fields.items()
    return {
        name: "" if field.is_required() else to_jsonable_python(field.get_default(call_default_factory=True))
        for name, field in fields
    } | values


class Draft:
    def __init__(self, path: Path | None = None, collection: Path | None = None) -> None:
        self.study = Study(path) if path and (is_study(path) or path.is_file()) else None
        self.observers: list[Callable[[], None]] = []
        self.values: dict[str, Any] = blank(
            Protocol,
            name=path.name if path else "My study",
            folder=str(path.resolve()) if path else None,
            collection=str(collection.resolve()) if collection else "",
            tracker=blank(TrackerSettings, name=None),
            topics=[blank(Topic, id="1")],
        )
        self.new_material = False
        self._touched: set[Key] = set()
        self._checking_all = False
        self._load()

    @property
    def dirty(self) -> bool:
        return self.values != self._saved_values or self.new_material

    @property
    def folder(self) -> Path:
        """Unless one is chosen, a folder named after the study, beside its collection."""
        if self.study:
            return self.study.path
        collection = Path(self.values["collection"])
        home = collection.parent if collection.is_absolute() else Path.home()
        name = re.sub(r"[^\w-]+", "-", self.values["name"]).strip("-").lower() or "study"
        return locate(home, self.values["folder"] or name)

    @property
    def collection_path(self) -> Path | None:
        """None until it names a collection."""
        path = self.locate(self.values["collection"])
        return path if self.values["collection"] and _holds(is_collection, path) else None

    @property
    def changed_elsewhere(self) -> bool:
        return self.study is not None and self.study.protocol != self._saved_protocol

    def locate(self, location: str) -> Path:
        return locate(self.folder, location)

    def get(self, key: Key) -> Any:
        return reduce(getitem, key, self.values)  # type: ignore[arg-type]

    def set(self, key: Key, value: Any) -> None:
        self.get(key[:-1])[key[-1]] = value
        if isinstance(value, list):
            self._touched = {each for each in self._touched if each[: len(key)] != key}
        self._touched.add(key)
        self._changed()

    def take_new_material(self, wanted: bool) -> None:
        self.new_material = wanted
        self._changed()

    def mark_clean(self) -> None:
        """What has been filled in so far is no edit of the user's."""
        self._saved_values = copy.deepcopy(self.values)
        self._changed()

    def add_topics(self, topics: Sequence[Topic]) -> None:
        """They replace topics that are still empty. One that is there already is not added again."""
        kept = [topic for topic in self.values["topics"] if topic["text"].strip() or topic["examples"]]
        present = {(topic["id"], topic["text"]) for topic in kept}
        added = [topic.model_dump(mode="json") for topic in topics if (topic.id, topic.text) not in present]
        self.set(("topics",), kept + added)

    def free_id(self, key: Key) -> str:
        """For a new entry of the topics, or of a questionnaire."""
        if key == ("topics",):
            return free_id(topic["id"] for topic in self.values["topics"])
        return free_id((each["id"] for part in self.values["questionnaires"].values() for each in part), "q")

    def protocol(self) -> Protocol:
        return Protocol.model_validate({key: value for key, value in self.values.items() if key != FOLDER[0]})

    def check_all(self) -> bool:
        """Whether it can be saved. From now on, `problems` also holds those of untouched fields."""
        self._checking_all = True
        self._changed()
        return not self.problems

    def changes(self) -> list[str]:
        """What saving would log as an amendment."""
        return self.study.changes(self.protocol(), self.new_material) if self.study else []

    def write(self, reason: str | None = None) -> Study:
        """It tells no observer, so any thread can do it. Pass the result to `continue_from`."""
        if not self.study:
            return Study.create(self.folder, self.protocol())
        self.study.save(self.protocol(), reason, self.new_material)
        return self.study

    def continue_from(self, study: Study) -> None:
        self.study = study
        self._load()

    def _load(self) -> None:
        self._saved_protocol = self.study.protocol if self.study else None
        if self.study and self._saved_protocol:
            self.values = self._saved_protocol.model_dump(mode="json") | {"folder": str(self.study.path)}
        self.new_material, self._checking_all = False, self.study is not None
        self.mark_clean()

    def _changed(self) -> None:
        self.problems: dict[Key, str] = {
            key: f"{problem[0].upper()}{problem[1:]}."
            for key, problem in self._find_problems().items()
            if self._checking_all or self._concerns_an_edit(key)
        }
        for observer in self.observers:
            observer()

    def _concerns_an_edit(self, key: Key) -> bool:
        return any(touched[: len(key)] == key for touched in self._touched)

    def _find_problems(self) -> dict[Key, str]:
        values, found = self.values, {}
        try:
            self.protocol()
        except ValidationError as error:
            found = mistakes(error)
        if not self.collection_path:
            found[("collection",)] = "choose a collection, or make one from a folder of videos or images"
        if not self.study and _holds(is_study, self.folder):
            found[FOLDER] = f"{self.folder} holds a study already, so choose another name or folder"
        if not values["tracker"]["name"]:
            found[("tracker", "name")] = "choose the tracker"
        files: list[tuple[Key, str]] = [
            (("qrels",), values["qrels"]),
            (("tracker", "file"), values["tracker"]["file"]),
        ]
        for at, topic in enumerate(values["topics"]):
            files += [(("topics", at, "examples"), example) for example in topic["examples"]]
        for key, location in files:
            if location and not _holds(Path.is_file, self.locate(location)):
                found[key] = f"there is no file {self.locate(location)}"
        return found


def _holds(check: Callable[[Path], bool], path: Path) -> bool:
    """A path that is being typed passes through folders that may not be read."""
    try:
        return check(path)
    except OSError:
        return False
