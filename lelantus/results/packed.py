"""One recording's tables as plain arrays: quick to store, load, filter and join with other recordings'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lelantus.results.columns import DERIVED, Column

TEXT = pd.Series([""]).dtype
"""What this pandas uses for text."""
NO_TRIAL = -1

_STORED = {"text": "<i4", "integer": "<f8", "number": "<f8", "boolean": "?"}


@cache
def stored_type(name: str) -> np.dtype:
    """`trial_row` is the row in the recording's trials."""
    # Rankings have by far the most rows, and no missing number.
    fields = [
        (column, "<i4" if name == "rankings" else _STORED[type])
        for column, (type, _) in DERIVED[name].items()
    ]
    return np.dtype([("trial_row", "<i4"), *fields])


@dataclass(frozen=True)
class Packed:
    tables: dict[str, NDArray[np.void]]
    texts: NDArray[np.object_]
    """A text column holds positions in this. The last, which -1 also finds, is NaN."""

    @classmethod
    def of(cls, frames: Mapping[str, pd.DataFrame]) -> "Packed":
        positions: dict[str, int] = {}
        tables = {name: np.zeros(len(frames[name]), stored_type(name)) for name in DERIVED}
        for name, table in tables.items():
            frame = frames[name]
            if frame.empty:
                continue
            table["trial_row"] = frame.get("trial_row", NO_TRIAL)
            for column, (type, _) in DERIVED[name].items():
                if type == "text":
                    codes, texts = pd.factorize(frame[column])
                    found = [positions.setdefault(str(text), len(positions)) for text in texts.tolist()]
                    table[column] = np.array([*found, -1])[codes]
                else:
                    table[column] = frame[column].to_numpy(table.dtype[column])
        return cls(tables, text_pool(list(positions)))


def text_pool(texts: Sequence[str]) -> NDArray[np.object_]:
    return np.array([*texts, np.nan], dtype=object)


def unpack(name: str, parts: Sequence[tuple[Packed, NDArray[np.void]]]) -> pd.DataFrame:
    """One table, from the chosen rows of several recordings."""

    def joined(column: str, kind: Column) -> pd.Series:
        if kind.type == "text":
            texts = [packed.texts[rows[column]] for packed, rows in parts]
            return pd.Series(np.concatenate([np.empty(0, object), *texts]), dtype=TEXT)
        values = np.concatenate([np.empty(0, _STORED[kind.type]), *(rows[column] for _, rows in parts)])
        whole = kind.type == "integer" and not np.isnan(values).any()
        return pd.Series(values.astype(np.int64) if whole else values)

    return pd.DataFrame({column: joined(column, kind) for column, kind in DERIVED[name].items()}, copy=False)
