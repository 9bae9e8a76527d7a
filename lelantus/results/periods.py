"""Which trial and subsession a moment of a recording belongs to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lelantus.results.packed import NO_TRIAL
from lelantus.session.timeline import Trial

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


def name_of(recording_id: str, number: int) -> str:
    """Of a trial or subsession. It holds however the participant is called."""
    return f"{recording_id}:{number}"


class Periods:
    """Searching time is that in which a trial's countdown ran. A span is an unbroken part of it."""

    def __init__(self, recording_id: str, trials: Sequence[Trial]) -> None:
        self.queries = pd.DataFrame(
            [
                (number, row, name_of(recording_id, query.subsession), query.text or None, query.type)
                for row, trial in enumerate(trials)
                for number, query in trial.queries.items()
            ],
            columns=["query_number", "trial_row", "subsession", "query", "type"],
        ).set_index("query_number")
        stretches = sorted(
            (*stretch[:2], row, np.nan if stretch.query is None else stretch.query)
            for row, trial in enumerate(trials)
            for stretch in trial.stretches
        )
        # A last, endless stretch of no trial gives every search something to find.
        start_ms, end_ms, rows, self._numbers = np.array([*stretches, (np.inf, np.inf, NO_TRIAL, np.nan)]).T
        self._stretch_ends_ms = end_ms
        begins = np.append(True, (start_ms[1:] != end_ms[:-1]) | (rows[1:] != rows[:-1]))
        self._starts_ms, self._ends_ms = start_ms[begins], end_ms[np.append(begins[1:], True)]
        self._rows = rows[begins].astype(np.intp)

    def spans(self, trial_row: int) -> Floats:
        """Rows of start and end."""
        return np.column_stack([self._starts_ms, self._ends_ms])[self._rows == trial_row]

    def clip(self, start_ms: Floats, end_ms: Floats) -> tuple[Integers, Floats, Floats]:
        """The trial of the first span that each interval reaches into, and its part in that span."""
        span = np.searchsorted(self._ends_ms[:-1], start_ms, "right")
        starts_ms, ends_ms = self._starts_ms[span], self._ends_ms[span]
        rows = np.where((starts_ms < end_ms) | (starts_ms <= start_ms), self._rows[span], NO_TRIAL)
        inside = rows != NO_TRIAL
        return (
            rows,
            np.where(inside, np.maximum(start_ms, starts_ms), start_ms),
            np.where(inside, np.minimum(end_ms, ends_ms), end_ms),
        )

    def trial_at(self, t_ms: Floats) -> Integers:
        return self.clip(t_ms, t_ms)[0]

    def query_at(self, t_ms: Floats) -> Floats:
        """The query whose results were on view; NaN outside searching time."""
        numbers = self._numbers[np.searchsorted(self._stretch_ends_ms[:-1], t_ms, "right")]
        return np.where(self.trial_at(t_ms) == NO_TRIAL, np.nan, numbers)

    def of_queries(self, column: str, query_numbers: ArrayLike) -> np.ndarray:
        """Each query's trial_row, subsession, query text or type; NaN for an unknown one."""
        return self.queries[column].reindex(np.asarray(query_numbers, float)).to_numpy()

    def used_ms(self, trial_row: int, t_ms: ArrayLike) -> Floats:
        """The trial's searching time up to each moment."""
        spans = self.spans(trial_row)
        if not len(spans):
            return np.zeros(np.shape(t_ms))
        steps_ms = np.column_stack([np.zeros(len(spans)), spans[:, 1] - spans[:, 0]])
        return np.interp(np.asarray(t_ms, float), spans.ravel(), steps_ms.cumsum())
