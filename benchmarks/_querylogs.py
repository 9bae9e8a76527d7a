"""The public query logs, with everything that gives the topic away taken out."""

from pathlib import Path

import numpy as np
import pandas as pd


def read_public_log(path: Path) -> pd.DataFrame:
    log = pd.read_csv(path, dtype=str, keep_default_na=False).astype({"order": int})
    if "examined_shots" in log:
        log["shots"] = (log["examined_shots"] + " " + log["submitted_shots"]).str.strip()
    return log


def fair_log(log: pd.DataFrame, seed: int, *, keep_tasks_together: bool = True) -> pd.DataFrame:
    """Each user's tasks in an order of their own, at evenly spaced times, with the rows shuffled.

    `topic` stays, for scoring. Without `keep_tasks_together`, each user's queries are in a random order.
    """
    rng = np.random.default_rng(seed)
    tasks = log.groupby(["user", "topic"]).ngroup().to_numpy()
    place = rng.permutation(tasks.max() + 1)[tasks] if keep_tasks_together else rng.permutation(len(log))
    ordered = log.assign(place=place).sort_values(["user", "place", "order"])
    ordered["time"] = (30 * ordered.groupby("user").cumcount()).astype(str)
    shown = [name for name in ("user", "time", "query", "shots", "topic") if name in ordered]
    return ordered[shown].iloc[rng.permutation(len(log))].reset_index(drop=True)
