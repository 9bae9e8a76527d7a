"""Any query log as the tables that topic finding reads. docs/query-logs.md gives the format."""

import re
import warnings
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from lelantus.errors import UserError
from tracker.errors import abridged
from tracker.textfiles import read_table, to_numbers

MAX_BYTES = 128 * 1024**2
MAX_ROWS = 200_000
MAX_CHOSEN_SHOTS = 2_000_000
_MISSING = ["", "nan", "na", "n/a", "null", "nat"]
_LONGEST_TIME = 100
_NO_TIME = "is no number or date. Write it as 2024-02-01 13:30:00"
_NUMBER = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?"
_ELAPSED = r"\d+(?::\d\d){1,2}(?:[.,]\d+)?"
_DAY_AND_MONTH = r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})[./-]\d{2}"


def read_log(path: Path) -> pd.DataFrame:
    """Every column as text, indexed by line number."""
    return read_table(path, {"query": ()}, {"user": (), "time": (), "shots": ()}, MAX_BYTES, MAX_ROWS)


def log_tables(log: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Subsessions and views, from `query`, `user`, `time` and `shots` alone. `path` is for messages."""
    names = np.arange(len(log)).astype(str)
    users = log["user"].str.normalize("NFC") if "user" in log else pd.Series("everyone", log.index)
    times = _times_ms(log["time"], users, path) if "time" in log else pd.Series(np.nan, log.index)
    subsessions = pd.DataFrame(
        {
            "subsession": names,
            "participant": users.to_numpy(),
            "query": log["query"].str.normalize("NFC").to_numpy(),
            "start_ms": times.where(users != "").to_numpy(),
            "duration_ms": np.nan,
        }
    )
    cells = log["shots"] if "shots" in log else [""] * len(log)
    named = (
        (name, shot, re.sub(r"(?<=.)_\d+$", "", shot))
        for name, cell in zip(names, cells, strict=True)
        for shot in sorted(set(re.findall(r"[^\s,;|\[\]'\"]+", cell)))
        if shot.lower() not in _MISSING
    )
    chosen = list(islice(named, MAX_CHOSEN_SHOTS + 1))
    if len(chosen) > MAX_CHOSEN_SHOTS:
        raise UserError(f"{path} names more shots than the limit of {MAX_CHOSEN_SHOTS:,}. Split it.")
    views = pd.DataFrame(chosen, columns=["subsession", "shot", "video"])
    return subsessions, views.assign(
        fixation_count=0, dwell_ms=0.0, clicked=True, played=False, submitted=False
    )


def _times_ms(column: pd.Series, users: pd.Series, path: Path) -> pd.Series:
    """Plain numbers are taken as seconds, though only their order matters."""
    cells = column[~column.str.lower().isin(_MISSING)]
    _refuse(cells[cells.str.len() > _LONGEST_TIME], path, _NO_TIME)
    numeric = cells.str.fullmatch(_NUMBER)
    if numeric.sum() >= len(cells) / 2:
        seconds = to_numbers(cells, path)
    elif cells.str.fullmatch(_ELAPSED).all():
        seconds = cells.str.replace(",", ".").map(_elapsed_s)
    else:
        _refuse(cells[numeric], path, "is a number among dates. Use one or the other")
        seconds = _dates_s(cells, users[cells.index], path)
    times_ms = 1000 * seconds.astype(float)
    _refuse(cells[np.isinf(times_ms)], path, _NO_TIME)
    return times_ms.reindex(column.index)


def _elapsed_s(cell: str) -> float:
    return sum(float(part) * unit_s for part, unit_s in zip(cell.split(":"), (3600, 60, 1), strict=False))


def _dates_s(cells: pd.Series, users: pd.Series, path: Path) -> pd.Series:
    parts = cells.str.extract(_DAY_AND_MONTH)
    first, second = parts[0].astype(float), parts[2].astype(float)
    day_first, month_first = (first > 12) | (parts[1] == "."), second > 12
    if day_first.any():
        _refuse(cells[month_first], path, "has the month first, unlike other dates. Write them as 2024-02-01")
    # pandas would also swap the month and day of a date that starts with its year.
    seconds = _parse(cells, first.notna() & day_first.any())
    _refuse(cells[seconds.isna()], path, _NO_TIME)
    if first.notna().any() and not (day_first.any() or month_first.any()):
        reordered = seconds.groupby(users).rank() != _parse(cells, first.notna()).groupby(users).rank()
        _refuse(cells[reordered], path, "could have the day or the month first. Write dates as 2024-02-01")
    return seconds


def _parse(cells: pd.Series, day_first: pd.Series) -> pd.Series:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About a named time zone, which is left out.
        dates = pd.concat(
            pd.to_datetime(group, format="mixed", dayfirst=bool(swapped), utc=True, errors="coerce")
            for swapped, group in cells.groupby(day_first)
        )
    # A time with no date may come back in the year 1, where it would sort before all others.
    dates = dates.where(dates.dt.year.between(1700, 2200))
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().reindex(cells.index)


def _refuse(cells: pd.Series, path: Path, reason: str) -> None:
    if len(cells):
        raise UserError(f"{path}, line {cells.index[0]}: the time {abridged(cells.iloc[0])!r} {reason}.")
