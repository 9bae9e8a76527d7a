import io

import numpy as np
import pandas as pd
import pytest

from benchmarks.fixations import CONDITIONS, agreement, degrade, lund_recordings
from tests.fixations.gaze import TARGETS, scanpath
from tracker.fixations import detect_fixations

LUND_SCREEN = ["--screen-px", "1024x768", "--screen-mm", "380x300", "--distance-mm", "670"]


def as_table(samples, width_px=1920, height_px=1080):
    return pd.DataFrame(
        {"t_ms": samples["t_ms"], "x_px": samples["x"] * width_px, "y_px": samples["y"] * height_px}
    )


@pytest.fixture
def gaze_csv(tmp_path):
    as_table(scanpath(120, 0.05)).to_csv(tmp_path / "gaze.csv", index=False)
    return tmp_path / "gaze.csv"


@pytest.fixture(scope="module")
def lund(public_data):
    public_data("gaze/lund2013")
    return lund_recordings()


@pytest.mark.parametrize(
    ("condition", "target"),
    [
        ("native", 0.80),
        ("60 Hz", 0.76),
        ("60 Hz, 0.3° noise", 0.70),
        ("300 Hz, 0.3° coloured noise, losses", 0.70),
    ],
)
def test_what_is_printed_agrees_with_human_coders(lund, lelantus, tmp_path, condition, target):
    def printed(samples, screen):
        as_table(samples, screen.width_px, screen.height_px).to_csv(tmp_path / "lund.csv", index=False)
        return pd.read_csv(io.StringIO(lelantus("fixations", tmp_path / "lund.csv", *LUND_SCREEN).out))

    random = np.random.default_rng(1)
    result = agreement([degrade(each, random, **CONDITIONS[condition]) for each in lund], printed)
    assert result["kappa"] >= target
    assert 0.85 < result["count_ratio"] < 1.1


def test_a_real_tobii_is_not_split_more_than_by_tobii_itself(public_data):
    from tracker.files import read_gaze_file

    path = public_data("gaze/vendor") / "tobii_prolab/export.tsv"
    labels = pd.read_csv(path, sep="\t", usecols=["Eye movement type", "Eye movement type index"])
    theirs = len(labels[labels["Eye movement type"] == "Fixation"].drop_duplicates())
    file = read_gaze_file(path)
    assert len(detect_fixations(file.samples, file.screen)) == pytest.approx(theirs, rel=0.15)


@pytest.mark.parametrize("method", ["adaptive", "IVT", "idt"])
def test_prints_pixels_and_says_what_it_assumed(lelantus, gaze_csv, method):
    outcome = lelantus("fixations", gaze_csv, "--method", method, "--distance-mm", 600)
    table = pd.read_csv(io.StringIO(outcome.out))
    assert list(table) == ["onset_ms", "offset_ms", "x_px", "y_px", "duration_ms"]
    assert table[["x_px", "y_px"]].to_numpy() == pytest.approx(TARGETS * (1920, 1080), abs=5)
    assert "Assuming 1920x1080 pixels" in outcome.err
    assert "distance" not in outcome.err


def test_participants_stay_apart(lelantus, tmp_path):
    one = as_table(scanpath(60))
    path = tmp_path / "both.csv"
    pd.concat([one.assign(participant="P1"), one.assign(participant="=P2")]).to_csv(path, index=False)
    table = pd.read_csv(io.StringIO(lelantus("fixations", path).out))
    assert table.recording.value_counts().to_dict() == {"P1": 6, "'=P2": 6}
    assert len(lelantus("fixations", path, "--recording", "P1").out.splitlines()) == 7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--screen-px", "1920"], "1920x1080"),
        (["--screen-px", "0x1080"], "--screen-px"),
        (["--distance-mm", "nan"], "--distance-mm"),
        (["--distance-mm", "65"], "millimetres"),
        (["--screen-mm", "53x30"], "millimetres"),
        (["--velocity-deg-s", "40"], "--method ivt"),
        (["--recording", "P9"], "no recording 'P9'"),
    ],
)
def test_a_wrong_option_gets_one_line(lelantus, gaze_csv, options, cause):
    outcome = lelantus("fixations", gaze_csv, *options)
    assert outcome.code != 0
    assert outcome.out == ""
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1
