"""Tables and settings in one NumPy archive, which loads quickly, keeps column types and needs no pickle."""

import io
import json
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from analysis.resources import replacing


def write_archive(path: Path, settings: dict[str, Any], tables: dict[str, pd.DataFrame]) -> None:
    """Whole or not at all. Columns that hold neither numbers nor booleans are stored as text."""
    with replacing(path) as draft, draft.open("wb") as file:
        _write(file, settings, tables)


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    with path.open("rb") as file:
        return _read(file)


def archive_to_bytes(settings: dict[str, Any], tables: dict[str, pd.DataFrame]) -> bytes:
    _write(file := io.BytesIO(), settings, tables)
    return file.getvalue()


def archive_from_bytes(content: bytes) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    return _read(io.BytesIO(content))


def _write(file: BinaryIO, settings: dict[str, Any], tables: dict[str, pd.DataFrame]) -> None:
    arrays: dict[str, Any] = {}
    layout: dict[str, dict[str, Any]] = {name: {} for name in tables}
    for name, table in tables.items():
        for column, values in table.items():
            key = f"column{len(arrays)}"
            entry = layout[name][column] = {"key": key}
            if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
                arrays[key] = values.to_numpy()
            elif pd.api.types.is_numeric_dtype(values.dtype):
                arrays[key], entry["nullable"] = values.to_numpy(float, na_value=np.nan), str(values.dtype)
            else:
                codes, texts = pd.factorize(values)
                arrays[key], entry["texts"] = codes.astype(np.int32), [str(text) for text in texts]
    header = json.dumps({"settings": settings, "tables": layout}).encode()
    np.savez(file, header=np.frombuffer(header, np.uint8), **arrays)


def _read(file: BinaryIO) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    with np.load(file, allow_pickle=False) as arrays:
        header = json.loads(arrays["header"].tobytes())
        return header["settings"], {
            name: pd.DataFrame(
                {column: _column(arrays[entry["key"]], entry) for column, entry in layout.items()}
            )
            for name, layout in header["tables"].items()
        }


def _column(values: np.ndarray, entry: dict[str, Any]) -> Any:
    if "texts" in entry:
        return np.array([*entry["texts"], np.nan], object)[values]
    return pd.array(values, entry["nullable"]) if "nullable" in entry else values
