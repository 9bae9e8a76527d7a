"""A study's protocol, its participants and the researcher's decisions. docs/study-file.md has the formats."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lelantus.study.enrolment import Enrolment
    from lelantus.study.study import Study

__all__ = ["FILE_NAME", "Enrolment", "Study", "is_study"]

FILE_NAME = "study.toml"


def is_study(path: Path) -> bool:
    return (Path(path) / FILE_NAME).is_file()


def __getattr__(name: str) -> Any:
    """The classes load on first use, so that asking whether a folder is a study costs nothing."""
    if name in ("Enrolment", "Study"):
        return getattr(import_module(f"{__name__}.{name.lower()}"), name)
    raise AttributeError(name)
