"""Camera motion on synthetic moves over real photos, and on real fixed cameras.

python -m benchmarks motion [--clips N] [--seed N] [--size WxH]

Each clip is encoded in H.264, MPEG-2 and VP9. The peer, for time only, is OpenCV's dense optical flow between
frames 0.2 s apart, at the small size at which we follow the camera.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from analysis.motion import DIRECTIONS
from benchmarks._common import data_path
from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.collection.qualities import METHODS, NAMED

FIXED_CAMERAS = ("car-detection.mp4", "bottle-detection.mp4", "vtest.avi")
SIZES = ((320, 180), (320, 240), (352, 288), (480, 270), (640, 360))
ENCODERS = {
    "h264": (
        "libx264",
        [{"preset": "ultrafast"}, {"preset": "veryfast", "crf": "28"}, {"preset": "fast", "refs": "3"}],
    ),
    "mpeg2": ("mpeg2video", [{"qmin": "4", "qmax": "4"}, {"qmin": "6", "qmax": "6", "bf": "2", "g": "15"}]),
    "vp9": ("libvpx-vp9", [{"deadline": "realtime", "cpu-used": "8", "crf": "34", "b": "0"}]),
}


@dataclass(frozen=True)
class Clip:
    speeds: tuple[float, float, float] = (0, 0, 0)
    """Pan right and tilt down in frames a second, and the logarithm of the zoom a second."""
    size: tuple[int, int] = (320, 180)
    rate: int = 25
    length_s: float = 2
    subjects: tuple[float, ...] = ()
    """The share of the picture that each moving foreground covers."""
    extras: frozenset[str] = field(default_factory=frozenset)
    """Of: pauses, overlay, letterbox, exposure, shake, rotated."""

    @property
    def truth(self) -> set[str]:
        moves = {DIRECTIONS[2 * axis + (speed > 0)] for axis, speed in enumerate(self.speeds) if speed}
        return moves or (set() if "shake" in self.extras else {"static-camera"})


def random_clip(random: np.random.Generator, sizes: Sequence[tuple[int, int]] = SIZES) -> Clip:
    """A fifth are still, and a fifth combine two moves. A move takes 4% to 60% of the frame a second."""
    axes = random.permutation(3)[: random.choice(3, p=[0.2, 0.6, 0.2])]
    pace = np.exp(random.uniform(np.log(0.05), np.log(0.5)))
    speeds = np.zeros(3)
    speeds[axes] = pace * random.uniform(0.8, 1.2, len(axes)) * random.choice([-1, 1], len(axes))
    chances = {
        "pauses": 0.25,
        "overlay": 0.25,
        "letterbox": 0.2,
        "exposure": 0.15,
        "shake": 0.12,
        "rotated": 0.15,
    }
    return Clip(
        (speeds[0], speeds[1], speeds[2]),
        sizes[int(random.integers(len(sizes)))],
        int(random.choice([15, 24, 25, 30])),
        random.uniform(1.6, min(3.5, 1.1 / pace)),
        tuple(random.uniform(0.06, 0.3) * random.dirichlet([4] * random.integers(1, 4))),
        frozenset(extra for extra, chance in chances.items() if random.random() < chance),
    )


def film(clip: Clip, photos: Sequence[np.ndarray], random: np.random.Generator) -> Iterator[np.ndarray]:
    """The first photo is the scene, and the others are cut into subjects that move across it."""
    size = np.array(clip.size)
    travelled_s = np.linspace(-clip.length_s / 2, clip.length_s / 2, round(clip.length_s * clip.rate))
    if "pauses" in clip.extras:
        rest_s = np.ones(clip.rate)
        travelled_s = np.concatenate([rest_s * travelled_s[0], travelled_s, rest_s * travelled_s[-1]])
    times_s = np.arange(len(travelled_s)) / clip.rate
    steps = np.exp(-clip.speeds[2] * travelled_s)[:, None]
    centres = np.cumsum(np.gradient(travelled_s)[:, None] * steps * clip.speeds[:2] * size, axis=0)
    if "shake" in clip.extras:
        centres += 0.005 * size[0] * np.sin(np.outer(times_s, random.uniform(7, 20, 2))) * steps
    corners = centres - steps * size / 2
    corners -= corners.min(axis=0)
    room = np.array(photos[0].shape[1::-1]) - 2
    extent = (corners + steps * size).max(axis=0)
    enlargement = (extent / room).max()
    scene = cv2.resize(photos[0], None, fx=enlargement, fy=enlargement, interpolation=cv2.INTER_CUBIC)
    corners += random.uniform(0, 1, 2) * (room * enlargement - extent)
    subjects = [
        _Subject(photo, share, size, random) for photo, share in zip(photos[1:], clip.subjects, strict=False)
    ]
    grain = random.integers(0, 5, (size[1] + 64, size[0], 3), dtype=np.uint8)
    for time_s, (step,), (x, y) in zip(times_s, steps, corners, strict=True):
        view = np.array([[step, 0, x], [0, step, y]])
        frame = cv2.warpAffine(scene, view, clip.size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        for subject in subjects:
            subject.draw(frame, time_s)
        gain = 1 - 0.3 * np.sin(1.5 * time_s) ** 2 * ("exposure" in clip.extras)
        frame = cv2.addWeighted(frame, gain, grain[random.integers(64) :][: size[1]], 1, -2)
        _decorate(frame, clip)
        yield np.ascontiguousarray(np.rot90(frame, -1)) if "rotated" in clip.extras else frame


class _Subject:
    """An ellipse cut from a photo, which keeps its speed and bounces off the edges."""

    def __init__(
        self, photo: np.ndarray, share: float, size: np.ndarray, random: np.random.Generator
    ) -> None:
        width, height = (size * (share * 4 / np.pi) ** 0.5).astype(int).tolist()
        self._picture = cv2.resize(photo, (width, height), interpolation=cv2.INTER_AREA)
        self._mask = np.zeros((height, width), np.uint8)
        cv2.ellipse(self._mask, ((width / 2, height / 2), (width, height), 0), 1, -1)
        self._room = size - (width, height)
        self._start = random.uniform(0, 2, 2) * self._room
        heading = random.uniform(0, 2 * np.pi)
        self._velocity = random.uniform(0.04, 0.35) * size[0] * np.array([np.cos(heading), np.sin(heading)])

    def draw(self, frame: np.ndarray, time_s: float) -> None:
        x, y = abs((self._start + self._velocity * time_s) % (2 * self._room) - self._room).astype(int)
        height, width = self._mask.shape
        cv2.copyTo(self._picture, self._mask, frame[y : y + height, x : x + width])


def _decorate(frame: np.ndarray, clip: Clip) -> None:
    width, height = clip.size
    if "letterbox" in clip.extras:
        frame[: height // 8] = frame[-(height // 8) :] = 0
    if "overlay" in clip.extras:
        frame[int(0.74 * height) : int(0.86 * height)] = (20, 40, 120)
        for text, x, y in (("A CAPTION THAT STAYS STILL", 0.04, 0.83), ("LOGO", 0.8, 0.22)):
            place = int(x * width), int(y * height)
            cv2.putText(frame, text, place, cv2.FONT_HERSHEY_SIMPLEX, width / 640, (255, 255, 255), 2)


def encode(
    stem: Path,
    clip: Clip,
    frames: Iterator[np.ndarray],
    variant: int,
    codecs: Sequence[str] = tuple(ENCODERS),
) -> dict[str, Path]:
    paths = {codec: stem.with_name(f"{stem.name}-{codec}.mp4") for codec in codecs}
    with ExitStack() as files:
        streams: list[Any] = []
        for codec, path in paths.items():
            encoder, variants = ENCODERS[codec]
            options = variants[variant % len(variants)] | {"threads": "1"}
            stream: Any = files.enter_context(av.open(str(path), "w")).add_stream(
                encoder, clip.rate, options=options
            )
            stream.codec_context.width, stream.codec_context.height = clip.size[
                :: -1 if "rotated" in clip.extras else 1
            ]
            if "rotated" in clip.extras:
                stream.set_display_rotation(90)
            streams.append(stream)
        for pixels in frames:
            planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420).astype(np.uint8, copy=False)
            for stream in streams:
                stream.container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        for stream in streams:
            stream.container.mux(stream.encode())
    return paths


def make_clips(
    folder: Path, count: int, seed: int, sizes: Sequence[tuple[int, int]] = SIZES
) -> list[tuple[Clip, dict[str, Path]]]:
    files = sorted((data_path("coco") / "images").iterdir())
    clips = []
    for number in range(count):
        random = np.random.default_rng([seed, number])
        clip = random_clip(random, sizes)
        chosen = random.choice(len(files), 4, replace=False)
        photos = [cv2.cvtColor(np.asarray(cv2.imread(str(files[at]))), cv2.COLOR_BGR2RGB) for at in chosen]
        clips.append((clip, encode(folder / f"{number:03}", clip, film(clip, photos, random), number)))
    return clips


def motion_rows(paths: Sequence[Path]) -> dict[Path, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        ingest(paths, Path(folder))
        with Collection(Path(folder)) as collection:
            rows = {path: collection.rows(collection.resolve(str(path))) for path in paths}
            return {
                path: collection.features_at("motion", collection.snapshot(), rows[path]) for path in paths
            }


def passes(rows: np.ndarray, name: str, threshold: str = "precise") -> bool:
    """A video has a move if any of its shots has, and is static if all are."""
    passed = NAMED[name].score(rows) >= getattr(NAMED[name], threshold)
    return bool(passed.all() if name == "static-camera" else passed.any())


def f1_scores(cases: Sequence[tuple[Clip, np.ndarray]], method: str, threshold: str) -> dict[str, float]:
    """A move in the wrong direction is both a miss and a false alarm."""
    scores = {}
    for move in ("pan", "tilt", "zoom", *([] if method else ["static-camera"])):
        names = [name for name in (*DIRECTIONS, "static-camera") if name.startswith(move)]
        true = np.array([name in clip.truth for clip, _ in cases for name in names])
        found = np.array([passes(rows, name + method, threshold) for _, rows in cases for name in names])
        scores[move] = round(float(2 * (true & found).sum() / max(true.sum() + found.sum(), 1)), 3)
    return scores


def dense_flow(path: Path) -> None:
    capture, last, count = cv2.VideoCapture(str(path)), None, 0
    while capture.grab():
        if count % round(capture.get(cv2.CAP_PROP_FPS) / 5) == 0:
            grey = cv2.cvtColor(cv2.resize(capture.retrieve()[1], (160, 90)), cv2.COLOR_BGR2GRAY)
            if last is not None:
                cv2.calcOpticalFlowFarneback(
                    last, grey, np.zeros((90, 160, 2), np.float32), 0.5, 3, 15, 3, 5, 1.2, 0
                )
            last = grey
        count += 1


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks motion")
    parser.add_argument("--clips", type=int, default=200)
    parser.add_argument("--seed", type=int, default=5)
    parser.add_argument("--size", help="such as 1280x720; default: five sizes up to 640x360")
    options = parser.parse_args(arguments)
    width, _, height = (options.size or "").partition("x")
    fixed = [next(data_path("videos").glob(f"*/{name}")) for name in FIXED_CAMERAS]
    with tempfile.TemporaryDirectory() as folder:
        sizes = [(int(width), int(height))] if options.size else SIZES
        clips = make_clips(Path(folder), options.clips, options.seed, sizes)
        paths = [path for _, encoded in clips for path in encoded.values()]
        start_s = time.perf_counter()
        rows = motion_rows(paths)
        ours_s = time.perf_counter() - start_s
        for path in paths:
            dense_flow(path)
        peer_s = time.perf_counter() - start_s - ours_s
    lowest = 1.0
    for codec in ENCODERS:
        cases = [(clip, rows[encoded[codec]]) for clip, encoded in clips]
        lowest = min(lowest, *f1_scores(cases, "", "precise").values())
        for method in METHODS:
            for threshold in ("precise", "relaxed"):
                print(codec + method, threshold, f1_scores(cases, method, threshold))
    static = sum(passes(own, "static-camera") for own in motion_rows(fixed).values())
    return {
        "ratio": round(ours_s / peer_s, 3),
        "lowest_f1": lowest,
        "fixed_cameras_static": f"{static} of {len(fixed)}",
    }
