"""A recording's samples and layouts as tables. They are too large to cache, so they are read when wanted."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lelantus.results.columns import LAYOUTS, SAMPLES
from lelantus.results.corpus import Entry, texts
from lelantus.results.correction import Correction, drift_offsets
from lelantus.results.periods import Floats, Periods, name_of
from lelantus.results.visibility import layout_times_ms, visible_tiles
from lelantus.session.recording import Recording
from lelantus.session.timeline import read_trials
from tracker.samples import SAMPLE_FIELDS, new_samples


class Part(NamedTuple):
    """Rows whose leading columns repeat: row i begins with row `label_rows[i]` of `labels`."""

    labels: pd.DataFrame
    label_rows: NDArray[np.intp]
    numbers: dict[str, Floats]


def joined(parts: Iterable[Part]) -> pd.DataFrame:
    frames = [
        pd.concat([labels.take(rows).reset_index(drop=True), pd.DataFrame(numbers)], axis=1)
        for labels, rows, numbers in parts
    ]
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)


def extra_fields(recordings: Iterable[Recording]) -> list[str]:
    fields = (name for recording in recordings for run in recording.runs for name in run.fields)
    return [name for name in dict.fromkeys(fields) if name not in SAMPLE_FIELDS]


def sample_parts(entry: Entry, correction: Correction, extras: list[str] | None = None) -> Iterator[Part]:
    """A part for each run. `extras` are the trackers' own fields to include, by default this recording's."""
    recording, screen = entry.recording, entry.recording.header.screen
    extras = extra_fields([recording]) if extras is None else extras
    labels, periods = _trial_labels(entry)
    events = recording.events(("calibration", "validation"))
    for run in [run.number for run in recording.runs] or [0]:
        samples = recording.samples(run) if run else new_samples(0)
        t_ms, x, y = samples["t_ms"], samples["x"], samples["y"]
        numbers = {"t_ms": t_ms, "x": x, "y": y, "x_px": x * screen.width_px, "y_px": y * screen.height_px}
        if correction.apply_drift:
            offsets = drift_offsets(t_ms, [event for event in events if event.run == run], screen)
            numbers |= {"corrected_x": x - offsets[:, 0], "corrected_y": y - offsets[:, 1]}
        unmeasured = np.full(len(samples), np.nan)
        for name in (*SAMPLE_FIELDS, *extras):
            values = samples[name] if name in (samples.dtype.names or ()) else unmeasured
            numbers[name if name in SAMPLE_FIELDS else extra_column(name)] = values
        yield Part(labels, periods.trial_at(t_ms), numbers)


def extra_column(field: str) -> str:
    """A tracker's own field never takes the name of one of ours."""
    return f"tracker_{field}" if field in SAMPLES else field


def layout_parts(entry: Entry) -> Iterator[Part]:
    recording, screen = entry.recording, entry.recording.header.screen
    trial_labels, periods = _trial_labels(entry)
    for number, end_ms in [(run.number, run.end_ms) for run in recording.runs] or [(0, 0.0)]:
        layouts = recording.layouts(number)
        visible, times_ms = visible_tiles(layouts), layout_times_ms(layouts, end_ms)
        placements = [(*each.placement.window[:2], *each.placement[1:]) for each in layouts]
        origins, sizes = np.hsplit(np.array(placements, float).reshape(-1, 4)[visible.layout], 2)
        scales = (screen.width_px, screen.height_px) / sizes
        corners, extents = (visible.rects[:, :2] + origins) * scales, visible.rects[:, 2:] * scales
        trial_rows = periods.clip(times_ms[:-1], times_ms[1:])[0][visible.layout] % len(trial_labels)
        label_rows, pairs = pd.factorize(visible.tile * len(trial_labels) + trial_rows)
        tiles, trials = np.divmod(pairs, len(trial_labels))
        labels = pd.concat(
            [
                trial_labels.take(trials).reset_index(drop=True),
                visible.tiles.take(tiles).reset_index(drop=True),
            ],
            axis=1,
        )
        numbers = {
            "t_ms": times_ms[visible.layout],
            "end_ms": times_ms[visible.layout + 1],
            **dict(
                zip(("left_px", "top_px", "width_px", "height_px"), (*corners.T, *extents.T), strict=True)
            ),
            "visible_share": visible.share,
            "scroll_px": visible.scroll_px,
        }
        yield Part(labels[[name for name in LAYOUTS if name not in numbers]], label_rows, numbers)


def _trial_labels(entry: Entry) -> tuple[pd.DataFrame, Periods]:
    """A row for each trial, and a last one for the time outside them."""
    trials = read_trials(entry.recording)
    names = texts([*(name_of(entry.id, trial.number) for trial in trials), None])
    labels = pd.DataFrame({"recording": entry.id, "participant": entry.participant, "trial": names})
    return labels, Periods(entry.id, trials)
