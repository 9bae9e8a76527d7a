"""Turns the script into video files and their ground truth."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from lelantus.demo.footage.canvas import Canvas
from lelantus.demo.footage.film import CAMERAS, FRAMES_PER_S, Take, write_video
from lelantus.demo.footage.narration import Narrator
from lelantus.demo.footage.script import SCENES, VIDEOS, Scene
from lelantus.progress import Progress, no_progress

CUT_CONTRAST = 35
"""The mean difference, out of 255, sought between the thumbnails of consecutive shots."""
MAX_DRAFTS = 10


@dataclass(frozen=True)
class TrueShot:
    """What a shot really shows.

    `topic` is the id of the topic that it is relevant to. `camera` is static, pan left or right, tilt up or
    down, or zoom in or out. `transition` is how it begins: start (of the video), cut, fade or dissolve. The
    last two have their middle at `first_frame`.
    """

    video: Path
    start_s: float
    end_s: float
    first_frame: int
    scene: str
    topic: str | None
    camera: str
    transition: str
    narration: str


def generate_footage(
    folder: Path, *, seed: int = 0, video_count: int = len(VIDEOS), progress: Progress = no_progress
) -> list[TrueShot]:
    """Write the first `video_count` videos of the collection that `seed` determines.

    The second video has its subtitles embedded, and the others have SRT files beside them.
    """
    if not 1 <= video_count <= len(VIDEOS):
        raise ValueError(f"video_count must be from 1 to {len(VIDEOS)}, not {video_count}")
    folder.mkdir(parents=True, exist_ok=True)
    random = Random(seed)
    narrator = Narrator(Random(seed))
    shots = []
    for index, (name, scenes) in enumerate(list(VIDEOS.items())[:video_count]):
        video = folder / f"{name}.mp4"
        progress(index / video_count, f"Drawing {video.name}")
        takes = _shoot(scenes, narrator.narrate(scenes), random)
        write_video(video, takes, embed_subtitles=index == 1)
        shots += [_truth(video, scene, take) for scene, take in zip(scenes, takes, strict=True)]
    progress(1, "Drew the footage")
    return shots


def _shoot(scenes: list[str], sentences: list[str], random: Random) -> list[Take]:
    gradual = dict(zip(random.sample(range(1, len(scenes)), 2), ("fade", "dissolve"), strict=True))
    transitions = {0: "start", **gradual}
    takes: list[Take] = []
    for index, (scene, sentence) in enumerate(zip(scenes, sentences, strict=True)):
        takes.append(
            Take(
                picture=_draw(SCENES[scene], random, unlike=takes[-1].picture if takes else None),
                first_frame=sum(take.frame_count for take in takes),
                frame_count=random.randint(2 * FRAMES_PER_S, 3 * FRAMES_PER_S),
                camera=random.choice(("static", "static", *CAMERAS)),
                transition=transitions.get(index, "cut"),
                narration=sentence,
            )
        )
    return takes


def _draw(scene: Scene, random: Random, unlike: np.ndarray | None) -> np.ndarray:
    """A picture that differs clearly from the one before, or else the most different of those drawn."""
    drafts = []
    for _ in range(MAX_DRAFTS):
        canvas = Canvas()
        scene.draw(canvas, random, random.choice(scene.palettes))
        picture = canvas.picture()
        contrast = 255 if unlike is None else cv2.absdiff(_thumbnail(picture), _thumbnail(unlike)).mean()
        drafts.append((contrast, picture))
        if contrast >= CUT_CONTRAST:
            break
    return max(drafts, key=lambda draft: draft[0])[1]


def _thumbnail(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, (16, 9), interpolation=cv2.INTER_AREA)


def _truth(video: Path, scene: str, take: Take) -> TrueShot:
    return TrueShot(
        video=video,
        start_s=take.first_frame / FRAMES_PER_S,
        end_s=(take.first_frame + take.frame_count) / FRAMES_PER_S,
        first_frame=take.first_frame,
        scene=scene,
        topic=SCENES[scene].topic,
        camera=take.camera,
        transition=take.transition,
        narration=take.narration,
    )
