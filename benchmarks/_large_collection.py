"""A synthetic collection of any size, drawn from distributions fitted to a collection of real photos."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks._common import data_path
from lelantus.collection import Collection
from lelantus.collection.analysers import understand
from lelantus.collection.ingest import ingest
from lelantus.collection.media import Cue
from lelantus.collection.spaces import TYPICAL_L1
from lelantus.collection.writer import Writer

SHOTS_PER_VIDEO = 360
SHOT_S = 10
VIDEOS_PER_COMMIT = 50
COMPONENTS = 256
HELD_OUT = 200
"""The first photos are only ever queries."""

Sampler = Callable[[int], np.ndarray]


def real_collection(folder: Path) -> Path:
    """Flickr8k's photos with their captions and embeddings."""
    photos = data_path("flickr8k")
    if not folder.exists():
        ingest([photos / "images"], folder, captions=photos / "captions.csv")
    if problems := understand(folder, "embedding", _tell).problems():
        sys.exit(problems[0])
    return folder


def captions_of(real: Collection) -> list[str]:
    """The first of each photo's."""
    return [real.transcript(shot).splitlines()[0] for shot in real.shot_ids()]


def large_collection(folder: Path, real: Collection, shots: int) -> Path:
    """Hour-long videos whose subtitles are captions drawn at random. What is built already is kept."""
    with Writer(folder) as writer:
        if writer.shots < shots:
            _fill(writer, real, shots)
    if problems := understand(folder, "concepts", _tell).problems():
        sys.exit(problems[0])
    return folder


def _fill(writer: Writer, real: Collection, shots: int) -> None:
    random, snapshot = np.random.default_rng(writer.shots), real.snapshot()
    samplers = {
        name: _sampler(name, real.features_at(name, snapshot, range(HELD_OUT, len(real))), random)
        for name in ("embedding", *TYPICAL_L1, "motion", "qualities")
    }
    captions = captions_of(real)[HELD_OUT:]
    if not writer.shots:
        # A million keyframes would fill 10 GB. Past these, every shot shows the stand-in at row -1.
        keyframes = enumerate(map(real.keyframe_jpeg, real.shot_ids()), -1)
        writer.database.executemany("INSERT INTO keyframes VALUES (?, ?)", keyframes)
    while writer.shots < shots:
        _tell(writer.shots / shots, "Drawing synthetic shots")
        first_row = writer.shots
        while writer.shots < min(shots, first_row + VIDEOS_PER_COMMIT * SHOTS_PER_VIDEO):
            count = min(SHOTS_PER_VIDEO, shots - writer.shots)
            _add_video(writer, [captions[index] for index in random.integers(len(captions), size=count)])
        for name, sample in samplers.items():
            rows = sample(writer.shots - first_row).astype(real.features(name, snapshot).dtype)
            writer.append_features(name, real.feature_model(name, snapshot), rows)
        writer.commit()


def _add_video(writer: Writer, lines: list[str]) -> None:
    first_row, video_id = writer.shots, f"{writer.shots:016x}"
    writer.shots += len(lines)
    video = writer.database.execute(
        "INSERT INTO videos VALUES (NULL, ?, '', '', 1, 0, ?, ?)", [video_id, first_row, writer.shots]
    ).lastrowid
    assert video is not None
    cues = [Cue(index * SHOT_S, (index + 1) * SHOT_S, line) for index, line in enumerate(lines)]
    writer.database.executemany(
        "INSERT INTO shots VALUES (?, ?, ?, ?, ?, ?)",
        (
            (row, f"{video_id}_{start_s * 1000}_{end_s * 1000}", video, start_s, end_s, start_s)
            for row, (start_s, end_s, _) in enumerate(cues, first_row)
        ),
    )
    writer.link(video, writer.path / f"synthetic {video}.mp4")
    writer.set_speech(video, ".srt", cues)


def _sampler(name: str, real: np.ndarray, random: np.random.Generator) -> Sampler:
    if name in ("motion", "qualities"):
        return lambda count: real[random.integers(len(real), size=count)]
    mixture = _mixture(real.astype(np.float32), random)

    def sample(count: int) -> np.ndarray:
        rows = mixture(count)
        return rows / np.linalg.norm(rows, axis=1)[:, None] if name == "embedding" else rows.clip(0, 255)

    return sample


def _mixture(real: np.ndarray, random: np.random.Generator) -> Sampler:
    """Gaussians at the K-means centres, sharing the full covariance that is left around them."""
    from sklearn.cluster import KMeans

    clusters = KMeans(COMPONENTS, n_init=1, max_iter=20, random_state=0).fit(real)
    centres = clusters.cluster_centers_[clusters.labels_]
    _, spreads, axes = np.linalg.svd((real - centres) / len(real) ** 0.5, full_matrices=False)
    root = spreads[:, None] * axes
    return lambda count: (
        centres[random.integers(len(centres), size=count)]
        + random.standard_normal((count, len(root)), np.float32) @ root
    )


def _tell(fraction: float, message: str) -> None:
    print(f"\r{fraction:4.0%} {message[:70]:70}", end="", file=sys.stderr)
