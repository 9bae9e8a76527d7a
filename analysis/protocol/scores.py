"""One split's measures, each also without each test participant, from which the intervals come."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from analysis.interest.searches import Searches
from analysis.metrics import detection_scores, scored_average_precision
from analysis.topics.metrics import ami, nmi

Row = dict[str, Any]
_EVERYONE = ""
_PAIR = ["topic", "shot"]


def clustering_rows(test: Searches, clusters: np.ndarray) -> Iterator[Row]:
    topics = pd.factorize(test.subsessions["topic"])[0]
    people = test.subsessions["participant"].to_numpy()

    def measure(left_out: str) -> dict[str, float]:
        kept = people != left_out
        return {"nmi": nmi(topics[kept], clusters[kept]), "ami": ami(topics[kept], clusters[kept])}

    return _jackknifed(measure, test)


class Judge:
    """Scores annotations of the test searches against their submissions and, if given, the truth.

    An annotation is right if its shot is relevant to the topic of most of its cluster's subsessions. The
    shots scored are those fixated under each true topic, and any others that were annotated under it.
    """

    def __init__(self, test: Searches, truth: pd.DataFrame | None) -> None:
        self._test = test
        views = test.views[test.views["fixation_count"] > 0].rename(columns={"group": "topic"})
        self._fixated = views[_PAIR].drop_duplicates().astype(object)
        self._lookers = views[["shot", "participant"]].drop_duplicates()
        submitted = test.shots[test.shots["submitted_by"] > 0]
        self._answers = {"submissions": (submitted, set(test.subsessions["topic"]))}
        if truth is not None:
            self._answers["truth"] = (truth[truth["relevant"]], set(truth["topic"]))

    def rows(self, grouped: Searches, scores: pd.DataFrame, against: str) -> Iterator[Row]:
        """`scores` are of `grouped.shots`."""
        right, judged_topics = self._answers[against]
        scored = pd.concat([grouped.shots[[*_PAIR, "fixation_count"]], scores], axis=1)
        scored = scored[scored["fixation_count"] > 0].astype(dict.fromkeys(_PAIR, object))
        table = self._fixated.merge(scored.groupby(_PAIR)[["score", "passes"]].max(), on=_PAIR, how="outer")
        table = table[table["topic"].isin(judged_topics)]
        if table.empty:
            return iter(())
        relevant = pd.MultiIndex.from_frame(table[_PAIR]).isin(pd.MultiIndex.from_frame(right[_PAIR]))
        fixated = pd.MultiIndex.from_frame(table[_PAIR]).isin(pd.MultiIndex.from_frame(self._fixated))
        chosen, score = table["passes"].eq(True).to_numpy(), table["score"].fillna(-np.inf).to_numpy()
        of_some_topic = (
            table["shot"].isin(right["shot"][right["topic"].isin(self._fixated["topic"])]).to_numpy()
        )
        share_each = 1 / table["shot"].map(self._lookers["shot"].value_counts()).to_numpy(float)

        def measure(left_out: str) -> dict[str, float]:
            theirs = table["shot"].isin(self._lookers["shot"][self._lookers["participant"] == left_out])
            weights = (1 - share_each * theirs.to_numpy()) * (fixated | chosen)
            measures = {
                **detection_scores(relevant, chosen, weights),
                "average_precision": scored_average_precision(relevant, score, weights),
                "classification_precision": detection_scores(of_some_topic, chosen, weights)["precision"],
                "chance": detection_scores(relevant, fixated, weights)["precision"],
            }
            counts = {"annotated": chosen.sum(), "correctly_annotated": (chosen & relevant).sum()}
            return measures if left_out else measures | counts

        return _jackknifed(measure, self._test)

    @property
    def targets(self) -> list[str]:
        return list(self._answers)


def _jackknifed(measure: Callable[[str], dict[str, float]], test: Searches) -> Iterator[Row]:
    people = sorted(set(test.subsessions["participant"]))
    for left_out in [_EVERYONE, *(people if len(people) > 1 else [])]:
        for name, value in measure(left_out).items():
            yield {"measure": name, "left_out": left_out, "value": value}


def whole_splits(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["left_out"] == _EVERYONE].drop(columns="left_out").reset_index(drop=True)


def summarise(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """For each of `keys` and measure: the `mean` over `splits`, with a 95% interval over participants.

    Splits share people, so their spread says little. The jackknife (Tukey, 1958) asks instead how far the
    mean moves when one person's part in every test set is taken away.
    """
    keys = [*keys, "measure"]
    rows = rows.assign(cell=rows.groupby(keys, sort=False, dropna=False).ngroup())
    whole = whole_splits(rows)
    table = whole.drop_duplicates("cell").set_index("cell")[keys]
    table[["mean", "splits"]] = whole.groupby("cell")["value"].agg(["mean", "count"])
    parts = rows[rows["left_out"] != _EVERYONE].merge(whole[["cell", "split", "value"]], on=["cell", "split"])
    moves = (parts["value_x"] - parts["value_y"]).groupby([parts["cell"], parts["left_out"]]).sum(min_count=1)
    people = moves.groupby("cell").count().where(lambda count: count > 1)
    error = moves.groupby("cell").std(ddof=0) * np.sqrt(people - 1) / table["splits"]
    margin = error * pd.Series(stats.t.ppf(0.975, people - 1), people.index)
    lowest = np.where(table["measure"] == "ami", -1, 0)
    table["low"], table["high"] = (
        np.maximum(table["mean"] - margin, lowest),
        np.minimum(table["mean"] + margin, 1),
    )
    return table[[*keys, "mean", "low", "high", "splits"]].reset_index(drop=True)
