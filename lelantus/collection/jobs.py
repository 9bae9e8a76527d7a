"""What workers run. Decoders load inside the worker, so the coordinator never pays for them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from lelantus.collection.media import DescribedShot, Media, video_id_of
from lelantus.collection.pool import Failure, attempt

Report = Callable[[float], None]


def analyse_video(path: Path, max_shot_s: float, threads: int, report: Report) -> list[Media | Failure]:
    from lelantus.collection.video import read_video

    return [read_video(path, max_shot_s, threads, report)]


def analyse_images(paths: list[Path], report: Report) -> list[Media | Failure]:
    import cv2

    cv2.setNumThreads(1)
    return [attempt(partial(_analyse_image, path)) for path in paths]


def _analyse_image(path: Path) -> Media:
    from lelantus.collection.composition import describe_composition
    from lelantus.collection.descriptors import describe
    from lelantus.collection.pictures import read_picture, to_jpeg
    from lelantus.collection.qualities import to_row

    picture = read_picture(path)
    more = {"qualities": describe_composition(picture), "motion": to_row("motion", {})}
    shot = DescribedShot(0.0, 0.0, 0.0, to_jpeg(picture), describe(picture) | more)
    return Media(video_id_of(path), is_image=True, shots=[shot])
