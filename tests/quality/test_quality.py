import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.calibration import calibration_points, validation_points
from tracker.errors import TrackerError
from tracker.quality import QualityLimits, Validation, measure_validation, smallest_tile_px, stream_quality
from tracker.samples import combine_eyes, new_samples
from tracker.screen import Screen

SCREEN, LIMITS, CENTRE = Screen(), QualityLimits(), (0.5, 0.5)
DEGREE_X = SCREEN.distance_mm * math.tan(math.radians(1)) / SCREEN.width_mm
DEGREE_Y = DEGREE_X * SCREEN.width_mm / SCREEN.height_mm


def gaze(left, right=None, count=120, noise_deg=0.0, rate_hz=120):
    samples = new_samples(count)
    samples["t_ms"] = 5000 + np.arange(count) * 1000 / rate_hz
    random = np.random.default_rng(0)
    for eye, point in [("left", left), ("right", right)]:
        if point:
            samples[f"{eye}_x"] = point[0] + random.normal(0, noise_deg * DEGREE_X, count)
            samples[f"{eye}_y"] = point[1] + random.normal(0, noise_deg * DEGREE_Y, count)
    combine_eyes(samples)
    return samples


def validate(*measurements):
    return measure_validation(measurements, SCREEN, 120)


@pytest.mark.parametrize("count", [5, 9, 13])
def test_validation_targets_keep_clear_of_every_calibration_target(count):
    fitted, checked = calibration_points(count), validation_points(count)
    assert len(set(fitted)) == len(set(checked)) == count
    assert min(math.dist(a, b) for a in calibration_points(13) for b in checked) > 0.07
    assert all(0.1 <= value <= 0.9 for point in fitted + checked for value in point)


def test_a_caller_that_uses_up_the_points_leaves_the_second_calibration_whole():
    calibration_points(13).clear()
    validation_points(13).clear()
    assert len(calibration_points(13)) == len(validation_points(13)) == 13


def test_other_counts_are_refused():
    with pytest.raises(TrackerError, match="5, 9 or 13"):
        calibration_points(7)
    with pytest.raises(TrackerError, match="1 to 13"):
        validation_points(0)


def test_each_eye_has_its_own_error_and_both_is_their_mean():
    result = validate((CENTRE, gaze((0.5 + DEGREE_X, 0.5), CENTRE)))
    errors = {eye: figures.accuracy_deg for eye, figures in result.eyes.items()}
    assert errors == pytest.approx({"left": 1, "right": 0, "both": 0.5}, abs=1e-3)
    assert result.offset == pytest.approx((DEGREE_X / 2, 0))


fractions = st.tuples(st.floats(0, 1), st.floats(0, 1))


@given(fractions, fractions)
def test_accuracy_is_the_angle_at_the_eye_anywhere_on_the_screen(target, looked):
    a, b = [np.array([(x - 0.5) * 531, (y - 0.5) * 299, 650]) for x, y in (target, looked)]
    cosine = min(a @ b / np.linalg.norm(a) / np.linalg.norm(b), 1)
    result = validate((target, gaze(looked, count=3)))
    assert result.accuracy_deg == pytest.approx(math.degrees(math.acos(cosine)), abs=1e-4)


def test_white_noise_gives_the_precision_that_theory_says():
    result = validate((CENTRE, gaze(CENTRE, count=5000, noise_deg=0.2)))
    assert result.std_deg == pytest.approx(0.2 * math.sqrt(2), rel=0.03)
    assert result.rms_s2s_deg == pytest.approx(0.4, rel=0.03)
    assert result.accuracy_deg < 0.02
    assert 30 <= len(result.points[0].eyes["both"].gaze) <= 60


def test_loss_counts_invalid_and_missing_samples_and_no_step_spans_either():
    samples = gaze(CENTRE)
    samples["x"][30:] += DEGREE_X
    samples["x"][80:] += DEGREE_X
    samples["x"][20:32] = np.nan
    result = validate((CENTRE, np.delete(samples, slice(70, 88))))
    assert (result.data_loss, result.rms_s2s_deg) == (pytest.approx(30 / 120), 0)


@pytest.mark.parametrize("measurements", [[], [(CENTRE, new_samples(0))], [(CENTRE, gaze(None))]])
def test_a_validation_without_gaze_fails_and_can_be_stored(measurements):
    result = measure_validation(measurements, SCREEN, None)
    assert result.failures(LIMITS) == ["No gaze was measured at any point."]
    assert (result.offset, result.data_loss) == (None, 1)
    assert Validation.model_validate_json(json.dumps(result.model_dump(), allow_nan=False)) == result


def test_monocular_and_combined_only_gaze_can_pass():
    combined = gaze(CENTRE)
    combined["left_x"] = np.nan
    for samples, eyes in [(gaze(None, CENTRE), {"both", "right"}), (combined, {"both"})]:
        result = validate((CENTRE, samples))
        assert set(result.eyes) == set(result.points[0].eyes) == eyes
        assert result.failures(LIMITS) == []
        assert Validation.model_validate_json(result.model_dump_json()) == result


def test_one_bad_or_empty_point_fails_a_good_mean_until_it_is_redone():
    targets = validation_points(9)
    measured = [(target, gaze(target)) for target in targets]
    measured[1] = (targets[1], gaze((targets[1][0], targets[1][1] - 4 * DEGREE_Y)))
    measured[2] = (targets[2], new_samples(0))
    result = validate(*measured)
    assert result.accuracy_deg < LIMITS.accuracy_deg
    empty, worst = result.failures(LIMITS)
    assert "1 of 9 points" in empty and "worst point" in worst
    assert result.points_to_redo(LIMITS) == targets[1:3]
    redone = validate(*measured, *[(target, gaze(target)) for target in targets[1:3]])
    assert (redone.failures(LIMITS), len(redone.points)) == ([], 9)


def test_each_limit_is_named_when_it_is_missed():
    samples = gaze((0.5 + 2 * DEGREE_X, 0.5), noise_deg=0.8)
    samples["x"][:60] = np.nan
    result = validate((CENTRE, samples))
    assert [text.split(" is")[0] for text in result.failures(LIMITS)] == [
        "Mean error",
        "Noise (RMS-S2S)",
        "Data loss",
    ]


def test_a_tile_must_span_twice_the_error():
    assert smallest_tile_px(1, SCREEN) == math.ceil(2 * SCREEN.px_per_degree) == 83
    assert smallest_tile_px(1, Screen(width_px=3840, height_px=2160)) == 165


def test_clumped_timestamps_show_although_the_mean_rate_is_right():
    regular, clumped = gaze(CENTRE, count=1200), gaze(CENTRE, count=1200)
    clumped["t_ms"] = np.arange(1200) // 10 * 1000 / 12 + np.arange(1200) % 10 * 0.01
    good, bad = (stream_quality(samples, SCREEN, 120) for samples in (regular, clumped))
    assert bad.effective_rate_hz == pytest.approx(good.effective_rate_hz, rel=0.01)
    assert (good.irregular_share, bad.irregular_share) == (0, 1)
    assert bad.interval_max_ms > 80 and bad.interval_sd_ms > 20 and bad.interval_median_ms < 1


def test_saccades_and_the_edges_of_blinks_do_not_pass_for_noise():
    samples = gaze(CENTRE, count=200_000, noise_deg=0.05, rate_hz=1200)
    samples["x"] += np.arange(200_000) // 900 % 2 * 5 * DEGREE_X
    for blink in range(3000, 200_000, 5000):
        samples["y"][blink - 20 : blink] += np.linspace(0, 8, 20) * DEGREE_Y
        samples["x"][blink : blink + 250] = np.nan
    quality = stream_quality(samples, SCREEN, 1200)
    assert quality.rms_s2s_deg == pytest.approx(0.1, rel=0.05)
    assert (quality.data_loss, quality.effective_rate_hz) == pytest.approx((0.05, 1140))


def test_the_quick_saccades_of_visual_search_do_not_pass_for_noise():
    samples = gaze(CENTRE, count=6000, noise_deg=0.1, rate_hz=60)
    samples["x"] += np.arange(6000) // 13 % 2 * 6 * DEGREE_X
    assert stream_quality(samples, SCREEN, 60).rms_s2s_deg == pytest.approx(0.2, rel=0.08)


def test_silence_at_the_end_of_a_stretch_is_loss():
    quality = stream_quality(gaze(CENTRE), SCREEN, 120, duration_ms=4000)
    assert (quality.invalid_share, quality.data_loss, quality.effective_rate_hz) == (0, 0.75, 30)


@pytest.mark.parametrize("count", [0, 1, 2])
@pytest.mark.parametrize("rate_hz", [None, 120])
def test_the_shortest_stretches_have_a_quality(count, rate_hz):
    assert stream_quality(gaze(CENTRE, count=count), SCREEN, rate_hz).data_loss == (0 if count else 1)


def test_real_tobii_gaze_gives_the_figures_of_etdqualitizer(public_data):
    """The expected values are those of ETDQualitizer 1.2.0, for the same screen and target."""
    recorded = json.loads((public_data("gaze") / "vendor/tobii_sdk/gaze_data.json").read_text())
    samples = new_samples(len(recorded))
    samples["t_ms"] = [sample["system_time_stamp"] / 1000 for sample in recorded]
    samples["x"], samples["y"] = np.array([s["left_gaze_point_on_display_area"] for s in recorded], float).T
    result = validate(((0.3, 0.6), samples))
    figures = result.accuracy_deg, result.rms_s2s_deg, result.std_deg, result.data_loss
    assert figures == pytest.approx((10.704920201, 0.273950365, 1.990826585, 0.999030315), abs=1e-6)
