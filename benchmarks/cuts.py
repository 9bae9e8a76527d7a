"""Cut detection against PySceneDetect: on the labelled clips, and on edits generated from real footage.

python -m benchmarks cuts [--quick] [--seed N]
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks._common import data_path
from lelantus.collection import Collection
from lelantus.collection.ingest import ingest

RATE = 25
SIZE = (256, 144)
TOLERANCE_FRAMES = 2
UNEDITED = ("cockatoo.mp4", "vtest.avi", "car-detection.mp4", "carphone_pristine.mp4", "bigbuckbunny.mp4")


@dataclass(frozen=True)
class Transition:
    kind: str
    start_s: float
    end_s: float


def filmed(photo: np.ndarray, random: np.random.Generator, whip: bool = False) -> list[np.ndarray]:
    """Five seconds of a camera drifting over a photo. A whip pan crosses two frame widths in 0.6 s."""
    count = 5 * RATE
    width, height = SIZE
    scene = cv2.resize(photo, (3 * width, 2 * height) if whip else (3 * width // 2, 3 * height // 2))
    room = np.array(scene.shape[1::-1]) - SIZE
    start = random.uniform(0, 1, 2) * room
    path = np.linspace(start, start + random.choice([0, 0.5, 1]) * (room - 2 * start), count)
    if whip:
        path[:, 0] = room[0] * (1 - np.cos(np.pi * np.clip((np.arange(count) - 55) / 15, 0, 1))) / 2
    return [cv2.warpAffine(scene, np.array([[1, 0, -x], [0, 1, -y]]), SIZE) for x, y in path]


def with_flashes(frames: list[np.ndarray], random: np.random.Generator) -> list[np.ndarray]:
    frames = list(frames)
    for start in (len(frames) // 2 - 6, len(frames) // 2 + 6):
        for index in range(start, start + random.integers(1, 4)):
            frames[index] = cv2.convertScaleAbs(frames[index], alpha=1.5, beta=random.uniform(60, 255))
    return frames


def edit(
    shots: Iterable[list[np.ndarray]], kinds: Iterable[str], lengths: Iterable[int]
) -> tuple[list, list]:
    """The frames and transitions of shots joined by a cut, dissolve, fade (black) or white fade."""
    shots = iter(shots)
    frames, transitions = list(next(shots)), []
    for shot, kind, length in zip(shots, kinds, lengths, strict=False):
        length = 0 if kind == "cut" else length
        start = len(frames) - length
        for index in range(length):
            share = (index + 1) / (length + 1)
            old, new = 1 - share, share
            if kind != "dissolve":
                old, new = max(1 - 2 * share, 0), max(2 * share - 1, 0)
            white = 255 * (1 - old - new) * (kind == "white fade")
            frames[start + index] = cv2.addWeighted(frames[start + index], old, shot[index], new, white)
        frames += shot[length:]
        transitions.append(Transition(kind, start / RATE, (start + length) / RATE))
    return frames, transitions


def generated_edits(count: int, seed: int) -> Iterator[tuple[list[np.ndarray], list[Transition]]]:
    """Each has 12 shots. A third are real footage, a sixth have whip pans, and a quarter have flashes."""
    random = np.random.default_rng(seed)
    photos = sorted((data_path("coco") / "images").iterdir())
    clips = []
    for name in UNEDITED:
        with av.open(str(next(data_path("videos").glob(f"*/{name}")))) as container:
            frames = islice(container.decode(video=0), 14 * RATE)
            clips.append([frame.reformat(*SIZE, "rgb24").to_ndarray() for frame in frames])

    def shot(index: int) -> list[np.ndarray]:
        if index % 3 == 0:
            clip = clips[random.integers(len(clips))]
            start = random.integers(max(len(clip) - 5 * RATE, 1))
            frames = clip[start : start + 5 * RATE]
        else:
            photo = np.asarray(cv2.imread(str(photos[random.integers(len(photos))])))[..., ::-1]
            frames = filmed(photo, random, whip=index % 6 == 1)
        return with_flashes(frames, random) if random.random() < 0.25 else frames

    for _ in range(count):
        kinds = random.choice(["cut", "dissolve", "fade", "white fade"], 11, p=[0.35, 0.35, 0.2, 0.1])
        yield edit(map(shot, range(12)), map(str, kinds), random.integers(10, 51, 11))


def write_video(path: Path, frames: Sequence[np.ndarray]) -> Path:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, options={"preset": "ultrafast", "threads": "1"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return path


def labelled_cuts(videos: Path) -> dict[Path, list[Transition]]:
    cuts: dict[Path, list[Transition]] = {}
    with (videos / "cuts.csv").open() as file:
        for row in csv.DictReader(file):
            time_s = float(row["pts_seconds"])
            cuts.setdefault(videos / "open" / row["video"], []).append(Transition("cut", time_s, time_s))
    return cuts


def our_cuts(paths: Sequence[Path]) -> dict[Path, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        ingest(paths, Path(folder), max_shot_s=3600)
        with Collection(Path(folder)) as collection:
            shots = [collection.shots(collection.resolve(str(path))) for path in paths]
    return {path: [shot.start_s for shot in own[1:]] for path, own in zip(paths, shots, strict=True)}


def peer_cuts(paths: Sequence[Path], detector: str = "ContentDetector") -> dict[Path, list[float]]:
    import scenedetect

    scenes = {path: scenedetect.detect(str(path), getattr(scenedetect, detector)()) for path in paths}
    return {path: [start.seconds for start, _ in found[1:]] for path, found in scenes.items()}


def score(truth: dict[Path, list[Transition]], found: dict[Path, list[float]]) -> dict[str, float]:
    """A transition is found by one cut inside it, or within two frames of it. Any other cut is false."""
    tolerance_s = (TOLERANCE_FRAMES + 0.5) / RATE
    hits: dict[str, list[bool]] = {}
    for path, transitions in truth.items():
        for transition in transitions:
            start_s, end_s = transition.start_s - tolerance_s, transition.end_s + tolerance_s
            hits.setdefault(transition.kind, []).append(any(start_s <= s <= end_s for s in found[path]))
    right, wanted = sum(map(sum, hits.values())), sum(map(len, hits.values()))
    given = sum(map(len, found.values()))
    figures = {
        "f1": 2 * right / (wanted + given),
        "precision": right / max(given, 1),
        "recall": right / wanted,
    }
    figures |= {f"recall of {kind}": sum(own) / len(own) for kind, own in hits.items() if len(hits) > 1}
    return {name: round(value, 3) for name, value in figures.items()}


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks cuts")
    parser.add_argument("--quick", action="store_true", help="one generated edit instead of 20")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    detectors: dict[str, Callable[[Sequence[Path]], dict[Path, list[float]]]] = {
        "ours": our_cuts,
        "content": peer_cuts,
        "adaptive": lambda paths: peer_cuts(paths, "AdaptiveDetector"),
    }
    scores, times_s = {}, dict.fromkeys(detectors, 0.0)
    with tempfile.TemporaryDirectory() as folder:
        edits = enumerate(generated_edits(1 if options.quick else 20, options.seed))
        generated = {write_video(Path(folder, f"{n}.mp4"), frames): truth for n, (frames, truth) in edits}
        for name, truth in {"labelled": labelled_cuts(data_path("videos")), "generated": generated}.items():
            for detector, detect in detectors.items():
                start_s = time.perf_counter()
                scores[name, detector] = score(truth, detect(list(truth)))
                times_s[detector] += time.perf_counter() - start_s
                print(name, detector, scores[name, detector])
    peers = ("content", "adaptive")
    return {
        "ratio": round(times_s["ours"] / min(times_s[peer] for peer in peers), 3),
        "f1": scores["labelled", "ours"]["f1"],
        "peer_f1": max(scores["labelled", peer]["f1"] for peer in peers),
        "generated_f1": scores["generated", "ours"]["f1"],
        "generated_peer_f1": max(scores["generated", peer]["f1"] for peer in peers),
    }
