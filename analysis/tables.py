"""The tables that every analysis takes: their columns, defaults and checks."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.errors import AnalysisError

SUBSESSION_COLUMNS = {
    "subsession": "Unique name of one query with the visual and temporal queries that followed from it",
    "participant": "Code of the person searching",
    "trial": "Unique name of one participant's time on one topic",
    "topic": "The topic that the participant was given; missing in free search",
    "query": "The text typed; empty where the subsession began in another way",
    "start_ms": "When the subsession began, on its recording's clock",
    "duration_ms": "Time spent in the subsession",
}

VIEW_COLUMNS = {
    "subsession": "The subsession in which the shot was shown",
    "shot": "The shot's id",
    "video": "The video that holds the shot",
    "rank": "The shot's place in the results; lower is earlier; missing if unknown",
    "visible_ms": "Time that the shot's tile was on screen; missing if unknown",
    "area_px": "Area of the tile on screen, in square pixels; missing if unknown",
    "fixation_count": "Fixations of at least 100 ms on the tile",
    "dwell_ms": "Total duration of those fixations",
    "longest_fixation_ms": "Duration of the longest of them",
    "first_fixation_ms": "Time from the tile first being visible to its first fixation; missing with none",
    "revisits": "Times that gaze came back to the tile after leaving it",
    "pupil_change": "Pupil size on the tile relative to the person's baseline; missing without pupils",
    "sure_dwell_ms": "Dwell weighted by the chance, given the tracker's error, that gaze was inside the tile",
    "aiming_count": "The part of fixation_count that led up to or followed a click or submission on the shot",
    "aiming_ms": "The part of dwell_ms that led up to or followed a click or submission on the shot",
    "clicked": "The shot was the example of a visual or temporal query",
    "played": "The video was played from this shot",
    "submitted": "The participant submitted the shot as relevant",
}

TRUTH_COLUMNS = {
    "topic": "The topic judged",
    "shot": "The shot's id",
    "relevant": "The shot was judged relevant to the topic",
}

_AMOUNTS = ["fixation_count", "dwell_ms", "longest_fixation_ms", "revisits", "sure_dwell_ms"]
_AMOUNTS += ["aiming_count", "aiming_ms"]
_MAY_BE_UNKNOWN = ["rank", "visible_ms", "area_px", "first_fixation_ms", "pupil_change"]
ACTIONS = ["clicked", "played", "submitted"]


def check_subsessions(subsessions: pd.DataFrame) -> pd.DataFrame:
    """A copy with every column of SUBSESSION_COLUMNS, rows in the same order, indexed from 0.

    Only `subsession`, `participant` and `duration_ms` are required. Other columns are kept.
    """
    table = _with_names(subsessions, "subsessions", ["subsession", "participant"], ["duration_ms"])
    _refuse_repeats(table, "subsessions", ["subsession"])
    topic = table.get("topic", pd.Series(None, index=table.index, dtype=object))
    table["topic"] = topic.astype(str).where(topic.notna() & (topic != ""))
    table = _filled(table, {"query": "", "trial": table["participant"] + "/" + table["topic"].fillna("")})
    table[["query", "trial"]] = table[["query", "trial"]].astype(str)
    _to_numbers(table, "subsessions", ["duration_ms"], amounts=True)
    table = _filled(table, {"start_ms": table.groupby("participant")["duration_ms"].cumsum()
                            - table["duration_ms"]})  # fmt: skip
    _to_numbers(table, "subsessions", ["start_ms"], amounts=False)
    return table


def check_views(views: pd.DataFrame, subsessions: pd.DataFrame | None = None) -> pd.DataFrame:
    """A copy with every column of VIEW_COLUMNS, rows in the same order, indexed from 0.

    Only `subsession`, `shot`, `fixation_count` and `dwell_ms` are required. Other columns are kept.
    """
    table = _with_names(views, "views", ["subsession", "shot"], ["fixation_count", "dwell_ms"])
    _refuse_repeats(table, "views", ["subsession", "shot"])
    if subsessions is not None:
        strays = table["subsession"][~table["subsession"].isin(subsessions["subsession"])]
        if len(strays):
            raise AnalysisError(f"views names subsession {strays.iloc[0]!r}, which subsessions lacks.")
    _to_numbers(table, "views", ["fixation_count", "dwell_ms"], amounts=True)
    defaults = {
        "video": table["shot"],
        "longest_fixation_ms": table["dwell_ms"] / table["fixation_count"].clip(lower=1),
        "sure_dwell_ms": table["dwell_ms"],
        **dict.fromkeys(["revisits", "aiming_count", "aiming_ms"], 0),
        **dict.fromkeys(_MAY_BE_UNKNOWN, np.nan),
        **dict.fromkeys(ACTIONS, False),
    }
    table = _filled(table, defaults)
    table["video"] = table["video"].astype(str)
    _to_numbers(table, "views", _AMOUNTS, amounts=True)
    _to_numbers(table, "views", _MAY_BE_UNKNOWN + ACTIONS, amounts=False)
    table[ACTIONS] = table[ACTIONS] > 0
    return table


def check_tables(subsessions: pd.DataFrame, views: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    subsessions = check_subsessions(subsessions)
    return subsessions, check_views(views, subsessions)


def check_truth(truth: pd.DataFrame) -> pd.DataFrame:
    """One row a judged topic and shot. Grades above 0 are relevant; below 0, as in qrels, is unjudged."""
    table = _with_names(truth, "truth", ["topic", "shot"], ["relevant"])
    _to_numbers(table, "truth", ["relevant"], amounts=False)
    table = table[table["relevant"] >= 0]
    table = table.assign(relevant=table["relevant"] > 0)[list(TRUTH_COLUMNS)].drop_duplicates()
    _refuse_repeats(table, "truth", ["topic", "shot"])
    return table.reset_index(drop=True)


def _with_names(table: pd.DataFrame, title: str, names: list[str], values: list[str]) -> pd.DataFrame:
    """Checks that the required columns are there, and makes text of those that name things."""
    if missing := [column for column in names + values if column not in table]:
        raise AnalysisError(f"{title} lacks the column {', '.join(missing)}.")
    table = table.reset_index(drop=True)
    for column in names:
        if table[column].isna().any():
            raise AnalysisError(f"{title} has a row with no {column}.")
        table[column] = table[column].astype(str)
    return table


def _refuse_repeats(table: pd.DataFrame, title: str, key: list[str]) -> None:
    repeats = table.loc[table.duplicated(key), key]
    if len(repeats):
        which = " and ".join(f"{column} {value!r}" for column, value in repeats.iloc[0].items())
        raise AnalysisError(f"{title} has more than one row for {which}.")


def _filled(table: pd.DataFrame, defaults: Mapping[str, object]) -> pd.DataFrame:
    return table.assign(
        **{
            column: table[column].where(table[column].notna(), default) if column in table else default
            for column, default in defaults.items()
        }
    )


def _to_numbers(table: pd.DataFrame, title: str, columns: list[str], *, amounts: bool) -> None:
    for column in columns:
        try:
            table[column] = table[column].astype(float)
        except (TypeError, ValueError) as error:
            raise AnalysisError(f"{column} in {title} must hold numbers: {error}.") from None
        values = table[column].to_numpy()
        if np.isinf(values).any() or (amounts and not (values >= 0).all()):
            wanted = "a finite number, 0 or more, in every row" if amounts else "finite"
            raise AnalysisError(f"{column} in {title} must be {wanted}.")
