"""What keyframes show, as a second witness beside gaze: it confirms or doubts each candidate annotation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis.errors import AnalysisError
from analysis.interest.logistic import Examples, fit_logistic
from analysis.interest.searches import Searches

CONTENT_COLUMNS = ["gaze_probability", "query_likeness", "shot_likeness", "content_evidence"]
_FEWEST_SHOTS = 8
"""In a group, for any of them to stand out."""
_RIDGE = 4.0
_PRIOR = np.array([(0.0, 0.1), (0.0, 1.0), (1.0, 10.0), (0.0, 5.0), (0.0, 5.0)])
"""Weight and penalty of: 1, showings, the group's richness, and the two likenesses."""
_MOST_EVIDENCE = 4.0
"""In log odds. An embedding overlooks small things, so it never overrules many people's submissions."""


@dataclass(frozen=True, eq=False)
class Content:
    """Embeddings in one space, a row each. `keyframes` is indexed by shot, and `queries` by the text typed.

    Either may lack rows: a shot without one is judged by gaze alone.
    """

    keyframes: pd.DataFrame
    queries: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        for name, table in self._parts().items():
            if not table.index.is_unique:
                raise AnalysisError(
                    f"{name} has several rows for {table.index[table.index.duplicated()][0]!r}."
                )
            if table.shape[1] != self.keyframes.shape[1]:
                raise AnalysisError(
                    "queries and keyframes must be embedded by one model: their widths differ."
                )
            if (
                not all(dtype.kind in "fiu" for dtype in table.dtypes)
                or not np.isfinite(table.to_numpy()).all()
            ):
                raise AnalysisError(f"{name} must hold finite numbers only, with the names as its index.")

    def to_tables(self) -> dict[str, pd.DataFrame]:
        """Narrow ones, for an archive."""
        tables = {}
        for name, table in self._parts().items():
            tables[f"{name}_names"] = pd.DataFrame({"name": table.index.astype(str)})
            tables[f"{name}_values"] = pd.DataFrame({"value": table.to_numpy().ravel()})
        return tables

    @classmethod
    def from_tables(cls, tables: dict[str, pd.DataFrame]) -> "Content | None":
        parts = [
            pd.DataFrame(tables[f"{name}_values"].to_numpy().reshape(len(names), -1), names["name"].tolist())
            for name in ("keyframes", "queries")
            if (names := tables.get(f"{name}_names")) is not None and len(names)
        ]
        return cls(*parts) if len(tables.get("keyframes_names", ())) else None

    def _parts(self) -> dict[str, pd.DataFrame]:
        return {"keyframes": self.keyframes} | ({} if self.queries is None else {"queries": self.queries})


def weigh_content(searches: Searches, by_gaze: pd.DataFrame, content: Content | None) -> pd.DataFrame:
    """`InterestModel.score_shots` with the content's evidence added, and with CONTENT_COLUMNS.

    How much each likeness counts is learnt from how well it foretells gaze and submissions in this study.
    Content that says nothing about the topics thus reorders little, and no true label is used.
    """
    if content is None:
        return by_gaze.assign(**dict.fromkeys(CONTENT_COLUMNS, np.nan))
    chance, groups = by_gaze["probability"].to_numpy(), searches.shots["group"].to_numpy()
    likeness = _likeness(searches, chance, content)
    known = likeness.notna().any(axis=1).to_numpy()
    evidence = np.full(len(chance), np.nan)
    if known.any():
        showings = np.bincount(searches.shot_of_view[searches.shot_of_view >= 0])[known]
        evidence[known] = _evidence(
            likeness[known].fillna(0).to_numpy(), chance[known], showings, groups[known]
        )
    score = by_gaze["score"] + np.nan_to_num(evidence)
    return (
        likeness.groupby(groups)
        .rank(pct=True)
        .assign(
            score=score,
            probability=expit(score),
            passes=score >= 0,
            gaze_probability=chance,
            content_evidence=evidence,
        )
    )


def _likeness(searches: Searches, chance: np.ndarray, content: Content) -> pd.DataFrame:
    """For each of `searches.shots`, to its group's queries and to its other shots. NaN where unknown."""
    places = content.keyframes.index.get_indexer(searches.shots["shot"])
    keyframes, likeness = content.keyframes.to_numpy(), np.full((len(places), 2), np.nan)
    typed = searches.subsessions.groupby("group")["query"].agg(list)
    for group, members in searches.shots.groupby("group").indices.items():
        rows = members[places[members] >= 0]
        if len(rows) >= _FEWEST_SHOTS:
            vectors = _unit(keyframes[places[rows]])
            likeness[rows, 0] = _like_queries(vectors, typed[group], content.queries)
            likeness[rows, 1] = _like_attended(vectors, chance[rows])
    return pd.DataFrame(likeness, columns=["query_likeness", "shot_likeness"])


def _like_queries(vectors: np.ndarray, typed: Sequence[str], queries: pd.DataFrame | None) -> np.ndarray:
    """To their mean, in which a query counts as often as it was typed, so that stray ones fade."""
    known = [] if queries is None else [text for text in typed if text in queries.index]
    if queries is None or not known:
        return np.full(len(vectors), np.nan)
    likeness = vectors @ _unit(queries.loc[known].to_numpy()).mean(axis=0)
    return (likeness - likeness.mean()) / max(likeness.std(), 1e-6)


def _like_attended(vectors: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Each shot's chance as a ridge regression foretells it from all the others: none vouches for itself."""
    centred, target = _unit(vectors - vectors.mean(axis=0)), chance - chance.mean()
    if len(centred) > centred.shape[1]:
        spreads, axes = np.linalg.eigh(centred.T @ centred)
        basis = centred @ axes
    else:
        spreads, axes = np.linalg.eigh(centred @ centred.T)
        basis = axes * np.sqrt(spreads.clip(0))
    shrunk = basis / (spreads + _RIDGE)
    # The mean is fitted too, so it has its share of each shot's leverage.
    leverage = np.minimum((shrunk * basis).sum(axis=1) + 1 / len(target), 0.99)
    foretold = (shrunk @ (basis.T @ target) - leverage * target) / (1 - leverage)
    return (foretold - foretold.mean()) / max(foretold.std(), 1e-6)


def _evidence(
    likeness: np.ndarray, chance: np.ndarray, showings: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The log odds of relevance given the content, less those given only what gaze has counted already.

    That is how often a shot was shown: search ranks by content too, and would otherwise be heard twice.
    Gaze is read against its own page, so it has not counted how rich in relevant shots a group is.
    """

    def group_means(values: np.ndarray) -> np.ndarray:
        return pd.Series(values).groupby(groups).transform("mean").to_numpy()

    def fit(design: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        labels, columns = np.repeat([True, False], len(chance)), design.shape[1]
        examples = Examples(np.r_[design, design], labels, np.r_[chance, 1 - chance])
        return fit_logistic(examples, _PRIOR[:columns, 0], penalties[:columns])

    counted = np.c_[np.ones(len(chance)), np.log(showings) - group_means(np.log(showings))]
    design = np.c_[counted, logit(group_means(chance).clip(1e-3, 1 - 1e-3)), likeness]
    weights = fit(design, _PRIOR[:, 1])
    # Being unlike is never evidence for a shot.
    if (against := np.r_[False, False, False, weights[3:] < 0]).any():
        weights = fit(design, np.where(against, 1e9, _PRIOR[:, 1]))
    return (design @ weights - counted @ fit(counted, _PRIOR[:, 1])).clip(-_MOST_EVIDENCE, _MOST_EVIDENCE)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
