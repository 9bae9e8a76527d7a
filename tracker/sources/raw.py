"""Every value that a tracker sends is kept, beside the fields that Lelantus derives from it."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tracker.samples import Samples, new_samples


def samples_with_extras(rows: ArrayLike, extra_fields: Sequence[str]) -> Samples:
    """A sample for each row of `extra_fields`, with its other fields NaN."""
    values = np.asarray(rows, dtype=float).reshape(-1, len(extra_fields))
    dtype = _dtype(tuple(extra_fields))
    table = np.full((len(values), dtype.itemsize // 8), np.nan)
    table[:, -len(extra_fields) :] = values
    return table.reshape(-1).view(dtype)


@cache
def _dtype(extra_fields: tuple[str, ...]) -> np.dtype:
    """Building it would cost more than the rest of a sample's way."""
    return new_samples(0, extra_fields).dtype
