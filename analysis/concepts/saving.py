"""Fitted estimators as arrays and settings. Loading runs no stored code, and builds only our classes."""

import zipfile
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from analysis.archive import archive_from_bytes, archive_to_bytes
from analysis.concepts import context, fusion, learner, methods, modalities, regions
from analysis.errors import AnalysisError

VERSION = 1
_CLASSES = {
    name: value
    for module in (context, fusion, learner, methods, modalities, regions)
    for name, value in vars(module).items()
    if isinstance(value, type) and issubclass(value, BaseEstimator) and value.__module__ == module.__name__
}


def to_bytes(model: Any) -> bytes:
    """An estimator, or lists and dictionaries that hold some."""
    tables: dict[str, pd.DataFrame] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, BaseEstimator):
            public = {name: encode(each) for name, each in vars(value).items() if not name.startswith("_")}
            return {"class": type(value).__name__, "attributes": public}
        if isinstance(value, np.ndarray):
            tables[name := str(len(tables))] = pd.DataFrame({"values": value.ravel()})
            return {"array": name, "shape": value.shape}
        if isinstance(value, dict):
            return {"items": {name: encode(each) for name, each in value.items()}}
        if isinstance(value, list | tuple):
            return [encode(each) for each in value]
        return value.item() if isinstance(value, np.generic) else value

    return archive_to_bytes({"version": VERSION, "model": encode(model)}, tables)


def from_bytes(content: bytes) -> Any:
    def decode(value: Any) -> Any:
        if isinstance(value, list):
            return [decode(each) for each in value]
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return np.array(tables[value["array"]]["values"]).reshape(value["shape"])
        if "items" in value:
            return {name: decode(each) for name, each in value["items"].items()}
        estimator = _CLASSES[value["class"]]()
        vars(estimator).update({name: decode(each) for name, each in value["attributes"].items()})
        return estimator

    try:
        settings, tables = archive_from_bytes(content)
        if settings["version"] > VERSION:
            raise AnalysisError("This concept was taught by a newer Lelantus. Update to use it.")
        return decode(settings["model"])
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise AnalysisError("A taught concept's model is damaged. Teach it again.") from error
