"""Generated pictures, videos and subtitles, whose truth is known."""

from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image

from benchmarks.cuts import RATE, write_video
from lelantus.collection import Collection
from lelantus.collection.video import read_video


def scene(seed, size=(256, 144)):
    """Coloured shapes, different for each seed."""
    random = np.random.default_rng(seed)
    picture = cv2.resize(random.integers(30, 226, (3, 4, 3), dtype=np.uint8), size)
    for _ in range(40):
        corner = (random.random(2) * size).astype(int)
        other = corner + (random.uniform(0.03, 0.2, 2) * size).astype(int)
        cv2.rectangle(picture, corner.tolist(), other.tolist(), random.integers(0, 256, 3).tolist(), -1)
    return picture


def photo(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(scene(seed)).save(path)
    return path


def slides(path, seeds, shot_s=2):
    """A video of still shots."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pictures = [scene(seed, (128, 72)) for seed in seeds]
    return write_video(path, [picture for picture in pictures for _ in range(shot_s * RATE)])


def timed_video(path, pictures, times_ms):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", options={"preset": "ultrafast"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        for picture, time_ms in zip(pictures, times_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def subtitles(path, cues):
    def stamp(time_s):
        return f"00:{int(time_s // 60):02}:{time_s % 60:06.3f}".replace(".", ",")

    blocks = (
        f"{n}\n{stamp(start)} --> {stamp(end)}\n{text}\n" for n, (start, end, text) in enumerate(cues, 1)
    )
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def shots_in(video, max_shot_s=20, threads=1):
    """Decoded in this process."""
    return list(read_video(video, max_shot_s, threads, lambda fraction: None))[:-1]


def shots_of(collection_path):
    with Collection(collection_path) as collection:
        return list(collection.all_shots())


def keyframe(collection, shot_id):
    return cv2.imdecode(np.frombuffer(collection.keyframe_jpeg(shot_id), np.uint8), cv2.IMREAD_COLOR)[
        ..., ::-1
    ]
