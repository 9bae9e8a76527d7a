"""Taking rows from a feature set's file."""

from collections.abc import Sequence

import numpy as np

MAPPED_UP_TO_BYTES = 200 * 1024**2
"""Pages of a mapped file stay in memory once touched, so larger sets are read a row at a time."""


def gather(matrix: np.memmap, rows: Sequence[int] | np.ndarray) -> np.ndarray:
    """A copy of these rows. Half floats come as float32."""
    if isinstance(rows, range) and rows.step == 1 and 0 <= rows.start <= rows.stop <= len(matrix):
        count, offset = len(rows) * matrix.shape[1], rows.start * matrix.strides[0]
        found = np.fromfile(str(matrix.filename), matrix.dtype, count, offset=offset).reshape(
            -1, matrix.shape[1]
        )
    elif matrix.nbytes <= MAPPED_UP_TO_BYTES:
        found = np.asarray(matrix).take(np.asarray(rows, np.int64), axis=0)
    else:
        found = _read_rows(matrix, np.asarray(rows, np.int64))
    return _widened(found) if found.dtype == np.float16 else found


def _read_rows(matrix: np.memmap, rows: np.ndarray) -> np.ndarray:
    if len(rows) and not 0 <= rows.min() <= rows.max() < len(matrix):
        raise IndexError(f"{matrix.filename} has only {len(matrix)} rows")
    found = np.empty((len(rows), matrix.shape[1]), matrix.dtype)
    with open(str(matrix.filename), "rb", buffering=0) as file:  # noqa: PTH123
        for offset, row in zip((rows * matrix.strides[0]).tolist(), found, strict=True):
            file.seek(offset)
            file.readinto(row)
    return found


def _widened(halves: np.ndarray) -> np.ndarray:
    """Exact for finite values, and many times quicker than NumPy's own conversion."""
    bits = halves.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= np.int32(-0x70000001)  # Clears the three copies of the sign that the shift left in the exponent.
    singles = bits.view(np.float32)
    singles *= np.float32(2.0**112)
    return singles
