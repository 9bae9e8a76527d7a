"""Interest models as JSON: numbers and settings only, with nothing about participants or shots."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from analysis.errors import AnalysisError
from analysis.interest.features import FEATURES, GAZE_FEATURES
from analysis.interest.model import InterestModel
from analysis.interest.paper import GazeSVM, PaperModel

Model = InterestModel | PaperModel

_VERSION = 1
# The shape of each learned attribute. -1 is the number of support vectors.
_SHAPES: dict[str, dict[str, tuple[int, ...]]] = {
    "auto": {
        **dict.fromkeys(["means", "scales"], (len(GAZE_FEATURES),)),
        "weights": (1 + len(FEATURES),),
        "crowd_weights": (4,),
        **dict.fromkeys(
            ["agreement", "labelling_rate", "unaimed_rate", "submission_threshold", "trained", "calibrated"],
            (),
        ),
    },
    "paper": {
        **dict.fromkeys(["mean", "scale"], (5,)),
        "support_vectors": (-1, 5),
        "dual_coef": (-1,),
        "platt": (2,),
        **dict.fromkeys(["intercept", "gamma", "cost", "balanced"], ()),
    },
}


def model_to_dict(model: Model) -> dict[str, Any]:
    kind, fitted = ("paper", model.svm_) if isinstance(model, PaperModel) else ("auto", model)
    learned = {name: np.asarray(getattr(fitted, f"{name}_")).tolist() for name in _SHAPES[kind]}
    return {"interest_model": kind, "version": _VERSION, **learned}


def model_from_dict(stored: dict[str, Any]) -> Model:
    """Raises ValueError, KeyError or TypeError for what `model_to_dict` did not make."""
    if stored["version"] > _VERSION:
        raise AnalysisError("This interest model was saved by a newer Lelantus. Update to use it.")
    kind = stored["interest_model"]
    fitted = GazeSVM() if kind == "paper" else InterestModel()
    for name, shape in _SHAPES[kind].items():
        values = np.asarray(stored[name])
        expected = tuple(len(stored["dual_coef"]) if size < 0 else size for size in shape)
        if values.shape != expected or not np.isfinite(values).all():
            raise ValueError(name)
        setattr(fitted, f"{name}_", values if shape else values.item())
    if kind == "auto":
        return fitted
    model = PaperModel()
    model.svm_ = fitted
    return model


def save_model(model: Model, path: Path | str) -> None:
    try:
        Path(path).write_text(json.dumps(model_to_dict(model)), encoding="utf-8")
    except OSError as error:
        raise AnalysisError(f"Cannot write {path}: {error.strerror}.") from None


def load_model(path: Path | str) -> Model:
    try:
        return model_from_dict(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise AnalysisError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise AnalysisError(f"{path} is not a saved interest model, or is damaged. Save it again.") from None
