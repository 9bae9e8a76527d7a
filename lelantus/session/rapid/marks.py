"""What a searcher has marked. Each mark goes into the basket at once, so that nothing can lose it."""

from collections.abc import Iterable, Sequence
from typing import Literal

from lelantus.session.search_session import SearchSession

Grade = Literal["", "relevant", "maybe", "flagged"]
"""A flagged shot was on view when RSVP's key was pressed. Until checked, it is in the basket as a maybe."""


class Marks:
    def __init__(self, session: SearchSession) -> None:
        """Earlier maybes join the check, since they may be the marks of a run that was killed."""
        self._session = session
        self._unchecked = dict.fromkeys(shot for shot in session.basket if shot in session.maybes)
        # Where the searcher has no key for a maybe, only RSVP can have made one.
        self._flagged = set() if session.task.features.maybe else set(session.maybes)

    @property
    def unchecked(self) -> list[str]:
        """The marks that no correction has passed yet, in the order in which they were made."""
        return [shot for shot in self._unchecked if shot in self._session.basket]

    def grade(self, shot: str) -> Grade:
        if shot not in self._session.basket:
            return ""
        if shot not in self._session.maybes:
            return "relevant"
        return "flagged" if shot in self._flagged else "maybe"

    def is_saved(self, shot: str) -> bool:
        return self._session.basket.get(shot, 0) <= self._session.log.confirmed

    def flag(self, shots: Iterable[str]) -> None:
        """What is in the basket already was a judgement, and stays as it is."""
        self.set_all([shot for shot in shots if not self.grade(shot)], "flagged")

    def toggle(self, shot: str, grade: Grade) -> None:
        self.set(shot, "" if self.grade(shot) == grade else grade)

    def set(self, shot: str, grade: Grade) -> None:
        self._flagged.discard(shot)
        if not grade:
            self._session.unsubmit(shot)
            return
        if grade == "flagged":
            self._flagged.add(shot)
        self._unchecked[shot] = None
        self._session.submit(shot, maybe=grade != "relevant")

    def set_all(self, shots: Iterable[str], grade: Grade) -> None:
        with self._session.at_once():
            for shot in shots:
                self.set(shot, grade)

    def settle(self, shots: Sequence[str]) -> None:
        """The searcher has checked these. A flagged one that they passed over was only near the one meant."""
        self.set_all([shot for shot in shots if self.grade(shot) == "flagged"], "")
        for shot in shots:
            self._unchecked.pop(shot, None)
