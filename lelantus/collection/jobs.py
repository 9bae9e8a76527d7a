"""What workers run. Decoders load inside the worker, so the coordinator never pays for them.

Paths travel as text, since a worker on another system could not unpickle them.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from analysis.parallel import Report
from lelantus.collection.media import DescribedShot, Failure, Media, Spans, video_id_of
from lelantus.errors import EXPECTED_ERRORS


def analyse_video(
    path: str, cutting: float | Spans, threads: int, report: Report
) -> Iterator[DescribedShot | Media | Failure]:
    """Each shot, and last the video without them."""
    from lelantus.collection.video import read_video

    return _guarded(partial(read_video, Path(path), cutting, threads, report))


def analyse_images(paths: list[str], report: Report) -> Iterator[DescribedShot | Media | Failure]:
    for done, path in enumerate(paths):
        report(done / len(paths))
        yield from _guarded(partial(_read_image, Path(path)))


def _guarded(
    read: Callable[[], Iterator[DescribedShot | Media]],
) -> Iterator[DescribedShot | Media | Failure]:
    """Decoders raise all sorts on bad files, and one file must not stop the rest."""
    try:
        yield from read()
    except EXPECTED_ERRORS as error:
        yield Failure(getattr(error, "strerror", None) or str(error))
    except Exception as error:
        yield Failure(f"{type(error).__name__}: {error}")


def _read_image(path: Path) -> Iterator[Media]:
    import cv2

    from lelantus.collection.describing import describe_shot
    from lelantus.collection.pictures import read_picture

    cv2.setNumThreads(1)
    yield Media(video_id_of(path), is_image=True, shots=[describe_shot(0.0, 0.0, 0.0, read_picture(path))])
