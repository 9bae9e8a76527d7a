import numpy as np
import pytest
from pydantic import ValidationError

from tracker.errors import TrackerError
from tracker.screen import Screen
from tracker.sources.lsl_channels import StreamDescription, choose_mapping
from tracker.sources.settings import ChannelSettings, TrackerSettings

NAN = np.nan


def stream(labels, name="Eyes", **common):
    return StreamDescription(
        name, "Gaze", len(labels.split()), [{"label": x, **common} for x in labels.split()], 600
    )


def convert(description, row, fields="x y", **options):
    mapping = choose_mapping(description, Screen(), **options)
    [sample] = mapping.to_samples([row])
    np.testing.assert_array_equal(sample[list(mapping.extra_fields)].tolist(), row)
    return pytest.approx(tuple(sample[field] for field in fields.split()), nan_ok=True)


@pytest.mark.parametrize(
    ("description", "row"),
    [
        (StreamDescription("Eyes", "gaze", 2), [0.25, 0.75]),
        (stream("x y"), [0.25, 0.75]),
        (stream("time Y X"), [9, 0.75, 0.25]),
        (stream("gaze_x gaze_y confidence pupil"), [0.25, 0.75, 0.9, 3]),
        (stream("ScreenX ScreenY", unit="Pixels"), [480, 810]),
        (stream("x_px y_px"), [480, 810]),
        (stream("GazeLeftX GazeLeftY GazeRightX GazeRightY"), [0.2, 0.7, 0.3, 0.8]),
        (stream("left_pupil_x left_pupil_y left_x left_y"), [7, 7, 0.25, 0.75]),
        (
            stream("FPOGX FPOGY FPOGV BPOGX BPOGY BPOGV", "GazepointEyeTracker2", unit="percent"),
            [0, 0, 0, 0.25, 0.75, 1],
        ),
        (stream("left_x left_y right_x right_y left_pupil right_pupil", "Tobii"), [0.2, 0.7, 0.3, 0.8, 3, 3]),
        (stream("FPOGX FPOGY FPOGV LPOGX LPOGY LPOGV", "GazepointEyeTracker"), [0, 0, 1, 0.25, 0.75, 1]),
        (stream("x y a b c d", "Tobii"), [0.25, 0.75, 1, 2, 3, 4]),
    ],
)
def test_plain_streams_need_no_settings(description, row):
    assert convert(description, row) == (0.25, 0.75)


def test_the_xdf_convention_is_read_whatever_the_labels_and_order():
    kinds = [
        ("right", "ScreenY"),
        ("left", "PupilX"),
        ("right", "ScreenX"),
        ("left", "ScreenX"),
        ("left", "ScreenY"),
    ]
    kinds += [("left", "Confidence"), ("right", "Diameter")]
    channels = [{"label": "x", "eye": eye, "type": kind, "unit": "normalized"} for eye, kind in kinds]
    channels[-1]["unit"] = "mm"
    description = StreamDescription("Eyes", "Gaze", 7, channels)
    assert convert(description, [0.8, 9, 0.4, 0.2, 0.6, 1, 3], "x y right_pupil") == (0.3, 0.7, 3)
    assert convert(description, [0.8, 9, 0.4, 0.2, 0.6, 0, 3], "x left_x") == (0.4, NAN)
    assert choose_mapping(description, Screen()).channels.pupil_unit == "mm"


def test_app_tobii_pro_gives_fractions_and_its_declared_rate_is_not_believed():
    description = stream("left_x left_y left_pupil right_x right_y right_pupil", "Tobii", unit="screencoords")
    assert convert(description, [0.2, 0.6, 3, 0.4, 0.8, 4], "x y left_pupil right_pupil") == (0.3, 0.7, 3, 4)
    assert convert(description, [NAN, NAN, NAN, 0.4, 1.2, 4]) == (0.4, 1.2)
    assert choose_mapping(description, Screen()).rate_hz is None


def test_titta_has_a_validity_channel_for_each_eye():
    row = np.zeros(37)
    row[[0, 1, 5, 7, 18, 19, 23, 25]] = 0.2, 0.6, 0, 3, 0.4, 0.8, 1, 4
    description = StreamDescription("Tobii_gaze", "Gaze", 37, rate_hz=1200)
    assert convert(description, row, "x y left_x right_pupil") == (0.4, 0.8, NAN, 4)


def test_gazepoints_percent_means_a_fraction():
    description = stream("FPOGX FPOGY FPOGS FPOGD FPOGID FPOGV", "GazepointEyeTracker", unit="percent")
    assert convert(description, [0.25, 0.75, 9, 1, 7, 1]) == (0.25, 0.75)
    assert convert(description, [0.25, 0.75, 9, 1, 7, 0]) == (NAN, NAN)


@pytest.mark.parametrize("untracked", [0, -32768])
def test_eyelinks_untracked_eye_does_not_pull_gaze_to_the_corner(untracked):
    row = [untracked, untracked, 480, 810, 0, 900, 35, 35, 1, 2]
    assert convert(StreamDescription("EyeLink", "Gaze", 10), row, "x y left_pupil") == (0.25, 0.75, NAN)
    assert convert(StreamDescription("Renamed", "Gaze", 10), row, preset="eyelink") == (0.25, 0.75)


def test_a_manual_mapping_takes_labels_positions_units_and_origin():
    channels = ChannelSettings(x="H", y=2, unit="pixels", origin="bottom-left", missing=-1)
    assert convert(stream("t h v"), [5, 480, 270], channels=channels) == (0.25, 0.75)
    assert convert(stream("t h v"), [5, -1, -1], channels=channels) == (NAN, NAN)


@pytest.mark.parametrize(
    ("description", "options", "reason"),
    [
        (stream("confidence norm_pos_x norm_pos_y", "pupil_capture"), {}, "scene camera"),
        (stream("confidence norm_pos_x norm_pos_y", "Renamed"), {}, "scene camera"),
        (stream("x y", "Neon Companion_Neon Gaze"), {}, "scene camera"),
        (stream("x y", "Lab_Neon Gaze"), {"channels": ChannelSettings(x=0, y=1)}, "scene camera"),
        (stream("x y", "Scene camera gaze"), {}, "scene camera"),
        (stream("scene_x scene_y"), {}, "scene camera"),
        (stream("x y", type="PupilX"), {}, "Cannot tell"),
        (stream("x y", unit="degrees"), {}, "in degrees"),
        (stream("a b"), {}, r"Cannot tell.*\(a, b\)"),
        (StreamDescription("Eyes", "Gaze", 3), {}, "3 without labels"),
        (StreamDescription("Brain", "EEG", 2), {}, "Cannot tell"),
        (stream("x y"), {"preset": "titta"}, "no single channel 5"),
        (stream("x x y"), {"channels": ChannelSettings(x="x", y="y")}, "no single channel 'x'"),
    ],
)
def test_what_would_be_a_guess_is_refused_with_the_reason(description, options, reason):
    with pytest.raises(TrackerError, match=reason):
        choose_mapping(description, Screen(), **options)


def test_extra_fields_are_unique_and_plain_whatever_the_labels():
    mapping = choose_mapping(stream('x y t_ms t_ms =cmd|"é'), Screen())
    assert mapping.extra_fields == ("ch0_x", "ch1_y", "ch2_t_ms", "ch3_t_ms", "ch4_cmd")
    assert len(mapping.to_samples([])) == 0


@pytest.mark.parametrize(
    "table",
    [{"name": "eyelink"}, {"adress": "x"}, {"rate_hz": 0}, {"host": "a}\n[b]"}, {"channels": {"x": 0}}],
)
def test_mistaken_settings_are_refused(table):
    with pytest.raises(ValidationError):
        TrackerSettings(**table)
