"""The study that the panel benchmark opens: real photos, and copies of a few simulated participants."""

import shutil
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks._common import data_path
from lelantus.collection.ingest import ingest
from lelantus.session.recording import Recording
from lelantus.session.simulation import searcher
from lelantus.study import Study, is_study, roster
from lelantus.study.creating import new_study
from lelantus.study.simulate import simulate

LABELS = ("dog", "pizza", "bus", "tennis racket", "cat", "train", "umbrella", "bicycle")
RATE_HZ = 300
SIMULATED = 3
TOUCHPAD: dict[str, Any] = {"SCROLL_STEP_MS": 1000 / 60, "SCROLL_STEP_PX": 8}
"""A layout in every frame while scrolling, which is the most that a real window logs."""


def build_study(folder: Path, participants: int, minutes: float) -> Study:
    """What an earlier run left in the folder is kept."""
    coco = data_path("coco")
    if not is_study(folder / "study"):
        ingest([coco / "images"], folder / "collection", captions=coco / "captions.csv")
        new_study(
            folder / "study",
            folder / "collection",
            labels=coco / "labels.csv",
            chosen_labels=LABELS,
            name="Panel benchmark (simulated)",
            tracker={"name": "mouse"},
            time_per_topic_s=round(minutes * 60 / len(LABELS)),
        )
    study = Study(folder / "study")
    with mock.patch.multiple(searcher, **TOUCHPAD):
        simulate(study, max(0, min(SIMULATED, participants) - len(study.recordings())), rate_hz=RATE_HZ)
    recordings = study.recordings()
    for number in range(len(recordings), participants):
        copy_participant(study, recordings[number % SIMULATED], f"sim{number + 1:02}")
    return study


def copy_participant(study: Study, recording: Recording, code: str) -> Path:
    header = recording.header.model_copy(update={"id": uuid.uuid4().hex[:12], "participant": code})
    draft = shutil.copyfile(recording.path, study.recordings_path / ".copy")
    with closing(sqlite3.connect(draft)) as db, db:
        db.execute("UPDATE header SET json = ?", [header.model_dump_json()])
    return draft.rename(study.recordings_path / roster.file_name(header))
