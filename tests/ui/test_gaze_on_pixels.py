import itertools
import json
import math
import os
import shutil
import subprocess
import sys
from dataclasses import astuple

import pandas as pd
import pytest
from PIL import Image, ImageColor

from lelantus.collection.ingest import ingest
from lelantus.session.recording import Recording
from lelantus.ui.search.window import SearchWindow
from lelantus.ui.theme import LIGHT
from tests.sources.lsl_sender import LslSender
from tests.ui.driving import click, place_of, search, wait, wait_until
from tracker.sources.settings import TrackerSettings

pytestmark = pytest.mark.loopback
THEME_COLOURS = [ImageColor.getrgb(colour) for colour in astuple(LIGHT)[1:]]


@pytest.fixture(scope="module")
def colour_folder(tmp_path_factory):
    folder, colours = tmp_path_factory.mktemp("colours"), {}
    vivid = [rgb for rgb in itertools.product((22, 74, 126, 178, 230), repeat=3) if max(rgb) - min(rgb) > 100]
    vivid = [rgb for rgb in vivid if not any(math.dist(rgb, ours) < 20 for ours in THEME_COLOURS)]
    for index, (colour, size) in enumerate(
        zip(vivid, itertools.cycle([(160, 90), (160, 90), (120, 90), (60, 90)]))
    ):
        name = f"{'odd' if index % 2 else 'even'} {index}.png"
        Image.new("RGB", size, colour).save(folder / name)
        colours[name] = colour
    (folder / "colours.json").write_text(json.dumps(colours))
    ingest([folder / name for name in colours], folder / "collection")
    return folder


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_the_colour_under_gaze_is_that_of_the_mapped_shot(scale, colour_folder, tmp_path, need, pytestconfig):
    need(shutil.which("xvfb-run"), "needs Xvfb")
    screen = f"-screen 0 {round(1366 * scale)}x{round(866 * scale)}x24"
    run = subprocess.run(
        [
            "xvfb-run",
            "-a",
            "-s",
            screen,
            sys.executable,
            "-m",
            "tests.ui.pixel_proof",
            colour_folder,
            tmp_path / "r",
        ],
        env={**os.environ, "QT_QPA_PLATFORM": "xcb", "QT_SCALE_FACTOR": str(scale), "QT_FONT_DPI": "96"},
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
        check=False,
    )
    assert f"proved at scale {scale}" in run.stdout, run.stdout + run.stderr


def test_gaze_from_another_process_becomes_the_right_shots_dwell(qtbot, demo_collection, tmp_path, lelantus):
    with LslSender(values=[-0.3, -0.3]) as sender:
        window = SearchWindow(demo_collection, TrackerSettings(name="lsl"))
        qtbot.addWidget(window)
        window.show()
        window.record(tmp_path / "gaze.sqlite")
        page, screen = window.page, window.screen().geometry()
        wait_until(lambda: page.session.log is window.recorder)
        search(page, "horse")
        for index, dwell_ms in ((0, 400), (1, 1200), (2, 400)):
            point = window.mapToGlobal(place_of(page, index))
            sender.look(point.x() / screen.width(), point.y() / screen.height())
            wait(dwell_ms)
        sender.look(-0.3, -0.3)
        click(page, 1, "submit")
        shots = list(page.results.shots[:3])
        window.close()

    assert (
        lelantus("export", tmp_path / "gaze.sqlite", "--format", "csv", "--out", tmp_path / "csv").code == 0
    )
    dwell_ms = pd.read_csv(tmp_path / "csv" / "looks.csv").groupby("shot", sort=False)["duration_ms"].sum()
    assert list(dwell_ms.index) == shots and dwell_ms.idxmax() == shots[1]
    assert (dwell_ms > [330, 1100, 330]).all()
    actions = pd.read_csv(tmp_path / "csv" / "actions.csv")
    assert actions.loc[actions["kind"] == "submit", "shot"].tolist() == [shots[1]]
    assert len(pd.read_csv(tmp_path / "csv" / "samples.csv")) == len(
        Recording(tmp_path / "gaze.sqlite").samples()
    )
