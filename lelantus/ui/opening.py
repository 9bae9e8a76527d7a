"""Opens whatever a path holds in the window that suits it, and remembers it."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from lelantus.collection import is_collection
from lelantus.collection.files import known_as
from lelantus.errors import UserError
from lelantus.session.recording import Recording
from lelantus.session.task import Task
from lelantus.study import is_study
from lelantus.ui.application import preferences, present

if TYPE_CHECKING:
    from lelantus.ui.panel import PanelWindow

RECENT_COUNT = 8
DEMO_HINT = "Try horse, map, book or dinner. The ring is your gaze, which follows the mouse."


def is_media_folder(path: Path) -> bool:
    return path.is_dir() and not is_collection(path) and not is_study(path)


def open_window(path: Path) -> QWidget:
    """A collection opens for searching; a study or a recording opens in the analysis panel."""
    window: QWidget
    if is_collection(path):
        from lelantus.ui.search.window import SearchWindow

        window = SearchWindow(path)
    elif is_study(path) or Recording.recognises(path):
        from lelantus.ui.panel import PanelWindow

        window = PanelWindow(path)
    elif path.exists():
        raise UserError(f"{path} is not a collection, a study or a recording. For videos, name their folder.")
    else:
        raise UserError(f"There is nothing at {path}.")
    remember(path)
    return present(window)


def recent_paths() -> list[Path]:
    return [Path(line) for line in str(preferences().value("recent", "")).splitlines() if Path(line).exists()]


def remember(path: Path) -> None:
    """A folder of media is remembered itself, so that opening it again finds its new files."""
    paths = dict.fromkeys([known_as(path), *recent_paths()])
    preferences().setValue("recent", "\n".join(map(str, list(paths)[:RECENT_COUNT])))


def open_demo(folder: Path) -> QWidget:
    """The analysis panel and, in front of it, free search with the mouse as gaze."""
    from lelantus.ui.search.switches import usual_features
    from lelantus.ui.search.window import SearchWindow

    cast("PanelWindow", open_window(folder / "study")).show_view("Annotations")
    task = Task(text=DEMO_HINT, features=usual_features())
    window = present(SearchWindow(folder / "collection", task=task, analyse=False))
    window.show_gaze(True)
    return window
