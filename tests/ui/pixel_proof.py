"""Run by test_gaze_on_pixels, in a process of its own because Qt fixes the display's scale at start.

The truth is a grab of the whole X screen, in which every keyframe is one flat colour.
"""

import json
import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog
from scipy.ndimage import maximum_filter, minimum_filter

from lelantus.session.recording import Recording
from lelantus.ui.application import application
from lelantus.ui.search.window import SearchWindow
from tests.sources.lsl_sender import LslSender
from tests.ui.driving import click, search, settle, wait, wait_until
from tracker.clock import now_ms
from tracker.sources.settings import TrackerSettings

OFF_SCREEN = (-0.3, -0.3)
EDGE_PX = 2
NONE = -1


def grab_shots(screen, colours):
    """For each pixel, the index of the keyframe that has its colour; and whether it is clear of any edge."""
    image = screen.grabWindow(0).toImage().convertToFormat(QImage.Format_RGBX8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3]
    table = np.full((64, 64, 64), NONE, np.int16)
    for index, (red, green, blue) in enumerate(np.array(colours) // 4):
        table[red - 1 : red + 2, green - 1 : green + 2, blue - 1 : blue + 2] = index
    shots = table[pixels[..., 0] // 4, pixels[..., 1] // 4, pixels[..., 2] // 4]
    return shots, maximum_filter(shots, 2 * EDGE_PX + 1) == minimum_filter(shots, 2 * EDGE_PX + 1)


def scenes(window):
    page = window.page
    yield "first page", lambda: None
    yield "half-visible tiles", lambda: page.results.scrollbar.setValue(97)
    yield "resized", lambda: window.resize(1011, 687)
    yield "new results", lambda: search(page, "odd")
    yield "basket", lambda: click(page, 1, "submit")
    yield "moved partly off the screen", lambda: window.move(437, 211)
    yield "moved, with small tiles", lambda: (window.move(33, 19), page.session.resize_tiles(150))
    yield "under the player", lambda: click(page, 0, "play")
    dialog = QDialog(window)
    dialog.setGeometry(400, 150, 333, 222)
    dialog.setAttribute(Qt.WA_ShowWithoutActivating)
    yield "under a dialog", lambda: (page.session.stop_playing(), dialog.show())


def main(folder, path):
    colour_of = json.loads((folder / "colours.json").read_text())
    screen = application().primaryScreen()
    random, grabs, looked_at = np.random.default_rng(0), [], []
    with LslSender(values=list(OFF_SCREEN), delay_s=0.1) as sender:
        window = SearchWindow(folder / "collection", TrackerSettings(name="lsl"))
        shots = [window.collection.resolve(name)[0] for name in colour_of]
        window.setGeometry(70, 40, 1200, 760)
        window.show()
        window.record(path).result()
        recorder = window.recorder
        wait_until(lambda: window.page.session.log is recorder)
        for name, act in scenes(window):
            act()
            settle(window.page)
            wait(150)
            seen, clear = grab_shots(screen, list(colour_of.values()))
            grabs.append((name, now_ms(), seen, clear))
            for on_a_shot in (False, True):
                y, x = random.choice(np.argwhere(clear & ((seen != NONE) == on_a_shot)))
                sender.look((x + 0.5) / seen.shape[1], (y + 0.5) / seen.shape[0])
                wait(300)
            looked_at.append(shots[seen[y, x]])
            # The next scene is painted while the last 100 ms of this look are still on their way.
            sender.look(*OFF_SCREEN)
        wait(300)
        window.close()

    recording = Recording(path)
    layouts, origin_ms = recording.layouts(), recording.runs[0].origin_ms
    for name, t_ms, seen, clear in grabs:
        layout = [each for each in layouts if each.t_ms <= t_ms - origin_ms][-1]
        height, width = seen.shape
        points = [
            (x, y) for x, y in random.integers((width, height), size=(12_000, 2)).tolist() if clear[y, x]
        ]
        assert len({seen[y, x] for x, y in points}) > 5, name
        for x, y in points:
            hit = layout.hit((x + 0.5) / width, (y + 0.5) / height)
            assert (shots.index(hit.tile.shot) if hit else NONE) == seen[y, x], (name, x, y, hit)
    later = recording.mapped_gaze().looks
    samples = recording.samples()
    assert np.median(samples["arrival_ms"] - samples["t_ms"]) >= 100
    assert [look.tile.shot for look in later] == looked_at
    assert list(recorder.looks) == later
    print(f"proved at scale {screen.devicePixelRatio():g}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
