"""Builds the demo: drawn footage, its collection, and a study of simulated participants."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.demo.footage import TOPICS, TrueShot, generate_footage
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress, part_of
from lelantus.results import Results, Selection, open_results
from lelantus.results.findings import Findings
from lelantus.study import Study, is_study
from lelantus.study.judgements import write_qrels
from lelantus.study.protocol import Protocol, Topic
from lelantus.study.simulate import simulate
from tracker.sources.settings import TrackerSettings

PARTICIPANTS = 8
TIME_PER_TOPIC_S = 90
WARM_UP = "import tracker.fixations as f, tracker.screen as s; f.FixationDetector(s.Screen()).finish()"
MARKER = "about-this-demo.txt"
ABOUT = "Lelantus drew these videos and simulated these participants. None of it is evidence about people.\n"


def build_and_analyse(folder: Path, progress: Progress = no_progress) -> tuple[Results, Findings]:
    """Uses the models that are installed, and never the network."""
    # Drawing takes one core, and the first compiling of the detector takes as long.
    with subprocess.Popen([sys.executable, "-c", WARM_UP], cwd=Path(__file__).parents[2]):
        study = build_demo(folder, part_of(progress, 0, 0.7))
    results = open_results(study.path, part_of(progress, 0.7, 0.8)).select(Selection(kind="simulated"))
    findings = results.analyse(download=False, progress=part_of(progress, 0.8, 1))
    return results, findings


def build_demo(folder: Path, progress: Progress = no_progress) -> Study:
    """Makes `folder`/collection and `folder`/study. What an earlier run finished is kept."""
    taken = [name for name in ("videos", "collection", "study") if (folder / name).exists()]
    if taken and not (folder / MARKER).exists():
        raise UserError(f"{folder / taken[0]} exists and is not the demo's. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).write_text(ABOUT, encoding="utf-8")
    if not is_study(folder / "study"):
        true_shots = generate_footage(folder / "videos", progress=part_of(progress, 0, 0.45))
        ingest([folder / "videos"], folder / "collection", progress=part_of(progress, 0.45, 0.85))
        create_study(folder / "study", folder / "collection", true_shots)
    study = Study(folder / "study")
    simulated = sum(recording.kind == "simulated" for recording in study.recordings())
    if simulated < PARTICIPANTS:
        simulate(study, PARTICIPANTS - simulated, progress=part_of(progress, 0.85, 1))
    return study


def create_study(path: Path, collection_path: Path, true_shots: Sequence[TrueShot]) -> Study:
    """The gaze paper's four topics, with the generator's ground truth as qrels."""
    with Collection(collection_path) as collection:
        shown = {
            shot.id: true.topic
            for shot in collection.all_shots()
            for true in true_shots
            if true.video.name == shot.video.name and true.start_s <= shot.keyframe_s < true.end_s
        }
    rows = [(topic.id, shot, topic.id == its_topic) for topic in TOPICS for shot, its_topic in shown.items()]
    path.mkdir(parents=True, exist_ok=True)
    write_qrels(pd.DataFrame(rows, columns=["topic", "shot", "relevant"]), path / "qrels.txt")
    protocol = Protocol(
        name="Demo (simulated)",
        collection=str(collection_path.resolve()),
        qrels="qrels.txt",
        tracker=TrackerSettings(name="mouse"),
        time_per_topic_s=TIME_PER_TOPIC_S,
        topics=tuple(Topic(id=topic.id, text=topic.text, keywords=topic.keywords) for topic in TOPICS),
    )
    return Study.create(path, protocol)
