"""Why each relevant shot was missed: the furthest that it got on its way to the basket."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lelantus.results.columns import CONTEXT, SHOT, Columns, typed
from lelantus.results.packed import TEXT
from lelantus.results.periods import name_of
from lelantus.results.views import AIMED_ACTIONS

if TYPE_CHECKING:
    from lelantus.results.tables import Tables

NEVER_RETRIEVED, NEVER_SHOWN, NOT_LOOKED_AT, PASSED_OVER = REASONS = (
    "never retrieved",
    "never shown",
    "shown but not looked at",
    "looked at and passed over",
)
MISSED_COLUMNS: Columns = (
    CONTEXT
    | SHOT
    | typed("text", reason=f"Why the relevant shot is not in the basket: {', '.join(REASONS)}")
    | typed("boolean", has_gaze="The trial has fixations; without any, nothing shows what was not looked at")
    | typed("integer", rank="Its best place in the results of the trial's queries")
    | typed(
        "number",
        visible_ms="Its time on screen in the trial",
        dwell_ms="Total duration of the looks on it that count",
        t_ms="The moment to replay: the longest look, else when it was acted on, shown or retrieved",
    )
)
PAINT_MS = 100.0
"""Results are logged just before they are painted, so their moment is a little later."""
_KEY = ["trial", "shot"]


def missed_shots(tables: "Tables", trials: pd.DataFrame) -> pd.DataFrame:
    """MISSED_COLUMNS for each of these trials, and each relevant shot that its basket lacks."""
    truth = tables.truth
    relevant = pd.DataFrame(columns=["topic", "shot"]) if truth is None else truth[truth["relevant"]]
    wanted = trials[list(CONTEXT)].assign(has_gaze=trials["fixations"] > 0)
    wanted = wanted.merge(relevant[["topic", "shot"]].astype(TEXT), on="topic")
    submitted = pd.MultiIndex.from_frame(tables.submissions[_KEY])
    missed = wanted[~pd.MultiIndex.from_frame(wanted[_KEY]).isin(submitted)]
    for evidence in _evidence(tables, set(missed["shot"])):
        missed = missed.merge(evidence.astype(dict.fromkeys(_KEY, TEXT)), on=_KEY, how="left")
    missed = missed.fillna({"visible_ms": 0.0, "dwell_ms": 0.0})
    # Whoever clicks a shot, or takes it out of the basket, has seen it, whatever the tracker caught.
    seen_ms = missed["looked_ms"].fillna(missed["acted_ms"])
    stages = [seen_ms.notna(), missed["visible_ms"] > 0, missed["rank"].notna()]
    reasons = np.select(stages, [PASSED_OVER, NOT_LOOKED_AT, NEVER_SHOWN], NEVER_RETRIEVED)
    return missed.assign(
        reason=pd.Series(reasons, missed.index, dtype=TEXT),
        t_ms=seen_ms.fillna(missed["shown_ms"]).fillna(missed["retrieved_ms"]),
    )[list(MISSED_COLUMNS)]


def _evidence(tables: "Tables", shots: set[str]) -> list[pd.DataFrame]:
    """Tables with at most one row for each trial and shot."""
    looks, actions, views = (
        table[table["shot"].isin(shots)] for table in (tables.looks, tables.actions, tables.views)
    )
    looks = looks[looks["counted"] | looks["paced"]]
    longest = looks.sort_values("dwell_ms", kind="stable").groupby(_KEY, as_index=False)
    acted = actions[actions["kind"].isin(AIMED_ACTIONS)].groupby(_KEY, as_index=False)
    shown = views.sort_values("visible_ms", kind="stable").groupby(_KEY, as_index=False)
    return [
        longest.agg(looked_ms=("onset_ms", "last"), dwell_ms=("dwell_ms", "sum")),
        acted.agg(acted_ms=("t_ms", "last")),
        shown.agg(shown_ms=("shown_ms", "last"), visible_ms=("visible_ms", "sum")),
        _best_ranks(tables, shots),
    ]


def _best_ranks(tables: "Tables", shots: set[str]) -> pd.DataFrame:
    """From the packed rankings, since as a table they would take hundreds of megabytes."""
    rows: list[tuple[str, str, float, float]] = []
    for entry in tables.corpus.entries:
        packed = entry.packed
        ranked = packed.tables["rankings"]
        ranked = ranked[np.array([text in shots for text in packed.texts])[ranked["shot"]]]
        ranked = ranked[np.argsort(ranked["rank"], kind="stable")]
        pairs = ranked["trial_row"].astype(np.int64) * len(packed.texts) + ranked["shot"]
        best = ranked[np.unique(pairs, return_index=True)[1]]
        names = [name_of(entry.id, int(number)) for number in packed.tables["trials"]["trial_number"]]
        rows += zip(
            [names[row] for row in best["trial_row"]],
            *(packed.texts[best["shot"]], best["rank"], best["query_number"]),
            strict=True,
        )
    numbers = {"rank": float, "query_number": float}
    best_ranks = pd.DataFrame(rows, columns=[*_KEY, *numbers]).astype(numbers | {"trial": TEXT})
    arrivals = tables.actions[tables.actions["kind"] == "results"]
    arrivals = (
        arrivals[["trial", "query_number"]]
        .astype({"query_number": float})
        .assign(retrieved_ms=arrivals["t_ms"] + PAINT_MS)
    )
    return best_ranks.merge(arrivals.drop_duplicates(["trial", "query_number"]), how="left")
