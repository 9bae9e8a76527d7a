"""What happens in a study: the contents of study.toml."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from lelantus.session.task import Features
from lelantus.study import texts
from tracker.fixations import DetectorSettings
from tracker.quality import QualityLimits
from tracker.screen import Screen
from tracker.sources.settings import TrackerSettings

FORMAT_VERSION = 1
MAX_TOPICS = 1000
MAX_TIME_S = 24 * 3600

Key = tuple[str | int, ...]
"""The way to a value in the protocol, such as ("topics", 0, "text")."""
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Identifier = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^\S+$")]
"""Without spaces, which separate the columns of qrels and runs."""


def _unescaped(path: str) -> str:
    r"""In double quotes, TOML takes the \b of D:\backup for a backspace."""
    if any(character < " " for character in path):
        raise ValueError("a backslash in this path was read as an escape, so write the path with /")
    return path


Location = Annotated[
    Text,
    BeforeValidator(lambda path: path.as_posix() if isinstance(path, PurePath) else path),
    AfterValidator(_unescaped),
]
"""A path, absolute or relative to the study's folder."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Topic(_Part):
    id: Identifier
    text: Text
    examples: tuple[Location, ...] = ()
    keywords: tuple[Text, ...] = ()
    """What simulated searchers type. Participants never see them."""


class Tutorial(_Part):
    enabled: bool = True
    text: Text = texts.TUTORIAL
    time_s: float = Field(default=120, gt=0, le=MAX_TIME_S)


class Calibration(_Part):
    points: Literal[5, 9, 13] = 9
    drift_check: bool = True
    limits: QualityLimits = QualityLimits()


class Question(_Part):
    id: Identifier
    text: Text
    kind: Literal["scale", "choice", "text"] = "scale"
    points: int = Field(5, ge=2, le=11)
    """A scale runs from 1, labelled `low`, to this, labelled `high`."""
    low: str = ""
    high: str = ""
    choices: tuple[Text, ...] = Field((), validate_default=True)
    required: bool = True

    @field_validator("choices")
    @classmethod
    def _offers_a_choice(cls, choices: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        kind = info.data.get("kind")
        if kind == "choice" and len(choices) < 2:
            raise ValueError("give at least two answers to choose from")
        if kind in ("scale", "text") and choices:
            raise ValueError('only a question with kind = "choice" has choices')
        _require_distinct(choices, "answers are")
        return choices


class Questionnaires(_Part):
    before: tuple[Question, ...] = ()
    after_topic: tuple[Question, ...] = ()
    end: tuple[Question, ...] = ()

    @field_validator("before", "after_topic", "end")
    @classmethod
    def _ids_differ(cls, questions: tuple[Question, ...], info: ValidationInfo) -> tuple[Question, ...]:
        earlier = [question for others in info.data.values() for question in others]
        _require_distinct((question.id for question in (*earlier, *questions)), "questions have the id")
        return questions


class Condition(_Part):
    name: Text
    features: Features = Features.model_validate({})


class Protocol(_Part):
    format: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    name: Text
    collection: Location
    qrels: Location | None = None
    backup_folder: Location | None = None
    time_per_topic_s: float = Field(300, gt=0, le=MAX_TIME_S)
    design: Literal["within", "between"] = "within"
    screen_name: Text | None = None
    theme: Literal["light", "dark"] = "light"
    """The study's and not the computer's, since pupil size and tracking depend on the screen's brightness."""
    consent: Text = texts.CONSENT
    instructions: Text = texts.INSTRUCTIONS
    thanks: Text = texts.THANKS
    tracker: TrackerSettings
    screen: Screen = Screen()
    calibration: Calibration = Calibration()
    detector: DetectorSettings = DetectorSettings()
    tutorial: Tutorial = Tutorial()
    questionnaires: Questionnaires = Questionnaires()
    topics: tuple[Topic, ...]
    conditions: tuple[Condition, ...] = (Condition(name="standard"),)

    @field_validator("tracker")
    @classmethod
    def _is_named(cls, tracker: TrackerSettings) -> TrackerSettings:
        if "name" not in tracker.model_fields_set:
            raise ValueError("name the tracker: tobii, gazepoint, lsl, replay or mouse")
        if tracker.name == "replay" and not tracker.file:
            raise ValueError("replay needs a file to play")
        _unescaped(tracker.file or "")
        return tracker

    @field_validator("topics")
    @classmethod
    def _has_topics(cls, topics: tuple[Topic, ...]) -> tuple[Topic, ...]:
        if not 1 <= len(topics) <= MAX_TOPICS:
            raise ValueError(f"keep at most {MAX_TOPICS} topics" if topics else "add at least one topic")
        _require_distinct((topic.id for topic in topics), "topics have the id")
        return topics

    @field_validator("conditions")
    @classmethod
    def _can_be_met(cls, conditions: tuple[Condition, ...], info: ValidationInfo) -> tuple[Condition, ...]:
        if not conditions:
            raise ValueError("add at least one condition")
        _require_distinct((condition.name for condition in conditions), "conditions are named")
        if info.data.get("design") == "within" and len(info.data.get("topics", conditions)) < len(conditions):
            raise ValueError("each participant needs a topic for each condition, so add topics")
        return conditions


def mistakes(error: ValidationError) -> dict[Key, str]:
    """What is wrong with each key, in an experimenter's words."""
    return {tuple(mistake["loc"]): _explain(mistake) for mistake in error.errors()}


def key_name(key: Key) -> str:
    """Such as topics[2].text, counting from 1 as people do."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


def _explain(mistake: Any) -> str:
    plain = {
        "missing": "this is missing",
        "extra_forbidden": "there is no such setting",
        "string_too_short": "this cannot be empty",
        "float_parsing": "this should be a number",
        "int_parsing": "this should be a whole number",
        "int_from_float": "this should be a whole number",
        "tuple_type": "this should be a list, in square brackets",
        "model_type": "this should be a table of settings",
    }
    if mistake["type"] == "string_pattern_mismatch" and mistake["loc"][-1] == "id":
        return "an id cannot hold spaces"
    return plain.get(mistake["type"]) or (
        mistake["msg"].removeprefix("Value error, ").replace("Input should", "this should")
    )


def _require_distinct(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"two {what} {name!r}")
        seen.add(name.casefold())
