"""All methods on the same training, validation and test parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.concepts.association import CHI_SQUARED_THRESHOLD, chi_squared
from analysis.concepts.base import as_labels, average_precisions
from analysis.concepts.methods import applicable, fit_methods, pick
from analysis.concepts.splits import split
from analysis.errors import AnalysisError

SHARES = {"training": 0.6, "validation": 0.2, "test": 0.2}
MIN_EXAMPLES = 10
PICKED, CHANCE = "picked by validation", "chance"


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame
    """split, method, concept, and the average precision in `validation` and in `test`."""
    picked: list[str]
    """The method that validation picked in each split."""
    parts: np.ndarray
    """[split, shot]: 0 for training, 1 for validation and 2 for test."""
    left_out: list[str]
    """Concepts with too few positives or negatives."""
    associated: list[str]
    """Those that χ² pruning keeps, over all the shots."""

    def part_sizes(self) -> dict[str, int]:
        """The mean number of shots in each part."""
        return {name: round((self.parts == part).sum(axis=1).mean()) for part, name in enumerate(SHARES)}

    def summary(self) -> pd.DataFrame:
        """Each method's MAP, and how its test scores differ from local fusion's, concept by concept."""
        means = self.scores.groupby(["method", "concept"], sort=False)[["validation", "test"]].mean()
        table = means.groupby("method", sort=False).mean()
        baseline = "local-fusion" if "local-fusion" in table.index else table.index[0]
        gains = means["test"].sub(means["test"][baseline], level="concept").groupby("method", sort=False)
        return table.assign(
            gain=gains.mean(),
            standard_error=gains.sem(),
            better=gains.agg(lambda gain: (gain > 1e-9).sum()).astype(int),
            worse=gains.agg(lambda gain: (gain < -1e-9).sum()).astype(int),
        ).reset_index()


def compare(
    X: np.ndarray,
    y: ArrayLike,
    concepts: Sequence[str],
    groups: ArrayLike | None = None,
    splits: int = 3,
    random_state: int = 0,
    progress: Callable[[float, str], None] = lambda fraction, message: None,
) -> Comparison:
    """All learning is in the training part. Validation only picks, and the test part only reports."""
    labels = as_labels(y)
    groups = np.arange(len(labels)) if groups is None else np.asarray(groups)
    enough = np.minimum((labels == 1).sum(axis=0), (labels == 0).sum(axis=0)) >= MIN_EXAMPLES
    if not enough.any():
        raise AnalysisError(
            f"A comparison needs a concept with {MIN_EXAMPLES} shots for it and as many against."
        )
    labels, names = labels[:, enough], np.array(concepts)[enough]
    methods, tables, picked = applicable(X, len(names)), [], []
    parts = np.array([split(labels, groups, list(SHARES.values()), random_state + n) for n in range(splits)])
    for number, part_of in enumerate(parts):
        training, *held = (part_of == part for part in range(3))
        everywhere = np.all([(labels[rows] == 1).any(axis=0) for rows in (training, *held)], axis=0)
        if not everywhere.any():
            raise AnalysisError(
                "No concept is shown in enough videos to be in the training, validation and test parts. "
                "Label shots of more videos."
            )
        found = {}
        for name, method in fit_methods(
            methods, X[training], labels[training], groups[training], random_state=random_state
        ):
            found[name] = [
                average_precisions(labels[rows], method.decision_function(X[rows])) for rows in held
            ]
            progress((number + len(found) / len(methods)) / splits, f"Split {number + 1} of {splits}: {name}")
        picked.append(pick({name: validation[everywhere] for name, (validation, _) in found.items()}))
        found[PICKED] = found[picked[-1]]
        found[CHANCE] = [average_precisions(labels[rows], np.zeros_like(labels[rows])) for rows in held]
        tables += [
            pd.DataFrame(
                {"split": number, "method": name, "concept": names, "validation": first, "test": second}
            )[everywhere]
            for name, (first, second) in found.items()
        ]
    scores = pd.concat(tables, ignore_index=True)
    left_out = sorted(set(concepts) - set(scores["concept"]))
    associated = names[(chi_squared(labels) > CHI_SQUARED_THRESHOLD).any(axis=0)].tolist()
    return Comparison(scores, picked, parts, left_out, associated)
