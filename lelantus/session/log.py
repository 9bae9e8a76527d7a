"""Where a session sends what happens in it."""

from collections.abc import Iterable
from typing import Any

from lelantus.session.recording.format import ShotIdentity
from tracker.clock import now_ms
from tracker.layouts import Layout

EVENTS = {
    "trial_start": "A topic or free search began, or was taken up again after an interruption",
    "trial_end": "It ended, with the reason",
    "pause": "The countdown stopped and the results were hidden, with the reason",
    "resume": "That reason no longer holds",
    "query": "A query was made: its number, type, text or example shot, subsession, evidence and refinement",
    "image": "An outside image, as it was searched by: its name, and its JPEG in Base64",
    "features": "In free search, the switches were changed",
    "explain": "Why a shot ranks where it does was shown",
    "results": "That query's results replaced those on view, best first",
    "navigate": "Back or forward to an earlier query's results",
    "click": "A mouse click: where, and on which shot and action if any",
    "submit": "A shot went into the basket, or changed between sure and maybe",
    "unsubmit": "A shot was taken out of the basket",
    "rerank": "Assistance moved these shots up to this place (from 0), past all that had been shown",
    "suggest": "The strip of suggestions changed: its shots and their reasons",
    "assistance_failed": "Gaze assistance could not make a plan, with the reason; the search went on",
    "rapid": "Rapid browsing changed stage, speed or page size, or its mark key was pressed",
    "play": "Playback of a shot began",
    "play_pause": "Playback was paused or continued",
    "play_seek": "Playback jumped to another moment",
    "play_stop": "The player closed",
    "scroll": "The results scrolled to an offset",
    "tile_size": "The size of the tiles changed",
    "tracker": "A notice from the tracker: lost, restored, clock offset or jump, overflow",
    "consent": "The participant agreed to take part and to gaze being stored",
    "answers": "A questionnaire's answers",
    "calibration": "The tracker was calibrated",
    "validation": "Accuracy and precision were measured, after calibration or as a drift check",
    "override": "The experimenter went on after a failed validation, with the reason",
    "note": "The experimenter's note",
    "session_end": "The participant finished or stopped",
    "storage": "Writing failed, or worked again; what came between was held in memory",
}


class Log:
    """Keeps nothing. The recorder, and the simulation's log, keep everything."""

    @property
    def confirmed(self) -> int:
        """Events up to this number are safe on disk."""
        return 0

    def now_ms(self) -> float:
        return now_ms()

    def event(self, kind: str, /, **data: Any) -> int:
        """Logs JSON values at the present time, and returns the event's number."""
        return 0

    def layout(self, layout: Layout) -> None:
        pass

    def shots(self, shots: Iterable[ShotIdentity]) -> None:
        pass
