import threading

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from lelantus.ui import thumbnails as module
from lelantus.ui.thumbnails import Thumbnail, Thumbnails
from tests.ui.driving import wait_until


def test_a_picture_that_is_given_up_and_wanted_again_still_arrives():
    gate, size = threading.Event(), QSize(8, 8)
    thumbnails = Thumbnails(lambda name: gate.wait() and Thumbnail(QImage(size, QImage.Format_RGB32)))
    thumbnails.want(["first", "second", "late"], size)
    thumbnails.want(["first", "second"], size)
    gate.set()
    # Both loaders meet here only once each has finished what came before.
    meeting = threading.Barrier(2)
    for future in [module._loaders.submit(meeting.wait) for _ in range(2)]:
        future.result()
    thumbnails.want(["late"], size)
    wait_until(lambda: thumbnails.get("late"), 10_000)
