"""Public eye-tracking data with relevance labels, as the tables of `analysis.tables`."""

from pathlib import Path

import pandas as pd

from analysis.tables import check_tables, check_truth

MIN_FIXATION_MS = 100


def read_study(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Subsessions, views and truth. A page is a subsession, an item a shot, and its label a submission."""
    items, fixations = (pd.read_csv(folder / f"{name}.csv.gz") for name in ("items", "fixations"))
    for table in (items, fixations):
        table["subsession"] = table["participant"].astype(str) + "/" + table["trial"]
        table["shot"] = table["trial"] + "/" + table["item"].astype(str)
    if "onset_ms" not in fixations:
        elapsed_ms = fixations.groupby("subsession")["duration_ms"].cumsum()
        fixations["onset_ms"] = elapsed_ms - fixations["duration_ms"]
    fixations = fixations[(fixations["item"] >= 0) & (fixations["duration_ms"] >= MIN_FIXATION_MS)]
    arrives = fixations["shot"] != fixations.groupby("subsession")["shot"].shift()
    gaze = (
        fixations.assign(arrives=arrives)
        .groupby(["subsession", "shot"])
        .agg(
            fixation_count=("duration_ms", "size"),
            dwell_ms=("duration_ms", "sum"),
            longest_fixation_ms=("duration_ms", "max"),
            first_fixation_ms=("onset_ms", "min"),
            visits=("arrives", "sum"),
        )
    )
    views = items.join(gaze, on=["subsession", "shot"]).fillna({"fixation_count": 0, "dwell_ms": 0})
    views = views.assign(submitted=views["relevant"], revisits=views["visits"] - 1)
    # gazeRE's paragraphs have one width, which it does not state. Only ratios of areas matter.
    views["area_px"] = views["width"].fillna(1) * views["height"]
    # gazeRE's paragraphs come in an order; the tiles laid over COCO-Search18's scenes have none.
    if "system_relevant" in items:
        views["rank"] = views["item"]
    subsessions = items.drop_duplicates("subsession").rename(columns={"trial_ms": "duration_ms"})
    truth = items.assign(relevant=items.get("system_relevant", items["relevant"]))
    return (
        *check_tables(subsessions[["subsession", "participant", "topic", "duration_ms"]], views),
        check_truth(truth),
    )
