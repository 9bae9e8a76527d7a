"""Which trials count."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import pandas as pd

from lelantus.errors import UserError
from tracker.sources.base import DataKind

KINDS: tuple[DataKind, ...] = get_args(DataKind)
KIND_NOTES = {
    "simulated": "These data are simulated. They test the software, and are no evidence about people.",
    "mouse": "This gaze is the mouse pointer. It is no evidence of where anybody looked.",
    "replay": "This gaze was replayed from a file. It is no evidence of where these participants looked.",
}


@dataclass(frozen=True)
class Selection:
    """What is left empty filters nothing. Participants go by code or by recording id."""

    participants: Iterable[str] = ()
    topics: Iterable[str] = ()
    conditions: Iterable[str] = ()
    kind: DataKind | None = None
    """Unless given: real if the participants have any real trial, and otherwise their commonest kind."""
    everything: bool = False
    """Also excluded trials, tutorials, every kind of data, and gaze outside trials. Not for pooling."""

    def __post_init__(self) -> None:
        for name in ("participants", "topics", "conditions"):
            values = getattr(self, name) or ()
            object.__setattr__(
                self, name, tuple(sorted({values} if isinstance(values, str) else set(values)))
            )
        if self.kind not in (None, *KINDS):
            raise UserError(f"There is no kind of data called {self.kind!r}. Choose from {', '.join(KINDS)}.")

    def has_person(self, table: pd.DataFrame) -> pd.Series:
        named = table["participant"].isin(self.participants) | table["recording"].isin(self.participants)
        return named | (not self.participants)

    def matches(self, trials: pd.DataFrame) -> pd.Series:
        on_topic = trials["topic"].isin(self.topics) | (not self.topics)
        in_condition = trials["condition"].isin(self.conditions) | (not self.conditions)
        return self.has_person(trials) & on_topic & in_condition

    def kind_among(self, trials: pd.DataFrame) -> DataKind:
        """Real data that was excluded still rules out the other kinds, which must never stand in unasked."""
        theirs = trials[self.has_person(trials)]
        proper = theirs[~theirs["tutorial"]]
        if self.kind or (proper["data_kind"] == "real").any():
            return self.kind or "real"
        candidates = (proper[~proper["excluded"]], proper, theirs)
        kinds: list[str] = next((table["data_kind"].tolist() for table in candidates if len(table)), [])
        return max(KINDS, key=kinds.count)

    def counts(self, trials: pd.DataFrame) -> pd.Series:
        if self.everything:
            return self.matches(trials) & ((trials["data_kind"] == self.kind) | (self.kind is None))
        of_kind = trials["data_kind"] == self.kind_among(trials)
        return self.matches(trials) & of_kind & ~trials["tutorial"] & ~trials["excluded"]
