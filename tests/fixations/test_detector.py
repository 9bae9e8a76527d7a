import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fixations.gaze import DWELL_MS, SACCADE_MS, SCREEN, TARGETS, gaze, lose, scanpath
from tracker.fixations import DetectorSettings, FixationDetector, detect_fixations

METHODS = ["adaptive", "ivt", "idt"]


def resting(duration_ms, rate_hz=250, start_ms=0):
    return gaze(start_ms + np.arange(0, duration_ms, 1000 / rate_hz), 0.5, 0.5)


def assert_finds_targets(found, within_ms):
    assert len(found) == len(TARGETS)
    onsets_ms = DWELL_MS * np.arange(len(TARGETS))
    assert found["onset_ms"] == pytest.approx(onsets_ms, abs=within_ms)
    assert found["offset_ms"] == pytest.approx(onsets_ms + DWELL_MS - SACCADE_MS, abs=within_ms)
    assert np.column_stack([found["x"], found["y"]]) == pytest.approx(TARGETS, abs=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rate_hz", [30, 60, 120, 300, 1200, 2000])
def test_every_method_finds_clean_fixations_at_any_rate(method, rate_hz):
    found = detect_fixations(scanpath(rate_hz, 0.02), SCREEN, DetectorSettings(method=method))
    assert_finds_targets(found, within_ms=35 + 1000 / rate_hz)


@pytest.mark.parametrize("rate_hz", [60, 300, 1200])
@pytest.mark.parametrize("noise_deg", [0, 0.1, 0.3, 0.5])
def test_the_default_follows_the_noise(rate_hz, noise_deg):
    assert_finds_targets(detect_fixations(scanpath(rate_hz, noise_deg), SCREEN), within_ms=55)


def test_clumped_timestamps():
    samples = scanpath(600, 0.1)
    samples["t_ms"] = samples["t_ms"] // 16 * 16
    assert_finds_targets(detect_fixations(samples, SCREEN), within_ms=55)


@pytest.mark.parametrize(
    ("method", "threshold"), [("ivt", {"velocity_deg_s": 2000}), ("idt", {"dispersion_deg": 90})]
)
def test_classic_thresholds_are_obeyed(method, threshold):
    assert len(detect_fixations(scanpath(300), SCREEN, DetectorSettings(method=method, **threshold))) == 1


def test_short_losses_and_spikes_do_not_split_a_fixation():
    samples = lose(resting(1000, rate_hz=120), 300, 350)
    samples["x"][80] = 0.9
    (found,) = detect_fixations(samples, SCREEN)
    assert found["x"] == pytest.approx(0.5)


def test_a_blink_is_padded_and_a_hole_is_not():
    samples = lose(resting(1000), 400, 600)
    blink = detect_fixations(samples, SCREEN, DetectorSettings(blink_padding_ms=30))
    assert (blink["offset_ms"][0], blink["onset_ms"][1]) == pytest.approx((370, 630), abs=8)
    hole = detect_fixations(samples[np.isfinite(samples["x"])], SCREEN)
    assert (hole["offset_ms"][0], hole["onset_ms"][1]) == (396, 600)


def test_a_mouse_that_rests_moves_and_rests():
    t_ms = np.arange(0, 1500, 8.0)
    x_px = np.interp(t_ms // 16 * 16, [500, 1000], [400, 1400]).round()
    found = detect_fixations(gaze(t_ms, x_px / 1920, 0.5), SCREEN)
    assert found["x"] * 1920 == pytest.approx([400, 1400], abs=3)


def test_slow_pursuit_is_dwell_in_pieces_that_stay_near_the_gaze():
    t_ms = np.arange(0, 4000, 4.0)
    y = np.interp(t_ms, [0, 4000], [0.2, 0.8])
    found = detect_fixations(gaze(t_ms, 0.5, y), SCREEN)
    assert (found["offset_ms"] - found["onset_ms"]).sum() > 3800
    off_px = np.abs(np.interp(found["offset_ms"], t_ms, y) - found["y"]) * SCREEN.height_px
    assert off_px.max() < 2.5 * SCREEN.px_per_degree


def test_late_samples_are_ignored_and_a_clock_reset_starts_afresh():
    samples = resting(1000, start_ms=5000)
    samples["t_ms"][100] -= 300
    found = detect_fixations(np.concatenate([samples, resting(500)]), SCREEN)
    assert found[["onset_ms", "offset_ms"]].tolist() == [(5000, 5996), (0, 496)]


def test_an_hour_of_rest_is_one_fixation_in_flat_memory():
    detector, second = FixationDetector(SCREEN), resting(1000)
    tracemalloc.start()
    for _ in range(3600):
        assert not len(detector.push(second))
        second["t_ms"] += 1000
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 200_000
    assert detector.finish().tolist() == [(0, 3_599_996, 0.5, 0.5)]


def test_read_only_and_strided_samples():
    samples = scanpath(600)[::2]
    samples.flags.writeable = False
    assert_finds_targets(detect_fixations(samples, SCREEN), within_ms=40)


@st.composite
def rough_gaze(draw):
    """Noise, losses, holes, and timestamps that jitter, repeat and step back."""
    seed = draw(st.integers(0, 10_000))
    random = np.random.default_rng(seed)
    samples = scanpath(draw(st.sampled_from([30, 60, 250, 600])), draw(st.floats(0, 0.6)), seed)
    for start_ms in random.uniform(0, 2400, draw(st.integers(0, 6))):
        lose(samples, start_ms, start_ms + random.exponential(100))
    samples["t_ms"][random.integers(len(samples)) :] += draw(st.sampled_from([0, 60, 90, 5000]))
    samples["t_ms"] = (samples["t_ms"] + random.normal(0, draw(st.floats(0, 4)), len(samples))).round()
    samples[draw(st.sampled_from(["t_ms", "x"]))][random.integers(len(samples))] = np.inf
    return samples


any_settings = st.builds(
    DetectorSettings,
    method=st.sampled_from(METHODS),
    min_duration_ms=st.sampled_from([0, 40, 100]),
    max_gap_ms=st.sampled_from([35, 75, 100]),
    blink_padding_ms=st.sampled_from([0, 10, 30]),
)


@given(rough_gaze(), any_settings, st.lists(st.integers(0, 1500), max_size=30))
def test_chunking_changes_no_bit(samples, settings, cuts):
    detector = FixationDetector(SCREEN, settings)
    chunked = [*map(detector.push, np.split(samples, sorted(cuts))), detector.finish()]
    assert np.concatenate(chunked).tobytes() == detect_fixations(samples, SCREEN, settings).tobytes()


@given(rough_gaze(), any_settings)
def test_fixations_come_in_order_on_time_and_never_before_settled(samples, settings):
    detector = FixationDetector(SCREEN, settings)
    now_ms = settled_ms = ended_ms = -np.inf
    for sample in np.split(samples, len(samples)):
        for onset_ms, offset_ms, x, y in detector.push(sample).tolist():
            assert max(settled_ms, ended_ms) <= onset_ms < offset_ms
            assert now_ms < offset_ms + 150
            assert np.isfinite([x, y]).all()
            ended_ms = offset_ms
        assert detector.settled_ms >= settled_ms
        settled_ms = detector.settled_ms
        if np.isfinite(sample["t_ms"][0]):
            now_ms = max(now_ms, sample["t_ms"][0])
    assert (detector.finish()["onset_ms"] >= settled_ms).all()


def test_settled_time_advances_while_there_is_no_gaze():
    detector = FixationDetector(SCREEN)
    assert len(detector.push(lose(resting(2000), 500, 2000))) == 1
    assert detector.settled_ms > 1990


@pytest.mark.parametrize("method", ["adaptive", "idt"])
@pytest.mark.parametrize("rate_hz", [60, 300])
@pytest.mark.parametrize("loss_ms", [20, 50, 65, 80])
def test_a_small_saccade_within_a_short_loss_ends_the_fixation_on_time(method, rate_hz, loss_ms):
    samples = resting(1000, rate_hz)
    samples["x"][samples["t_ms"] > 505] += 1.3 * SCREEN.px_per_degree / SCREEN.width_px
    lose(samples, 505, 505 + loss_ms)
    detector = FixationDetector(SCREEN, DetectorSettings(method=method, max_gap_ms=100))
    due = np.searchsorted(samples["t_ms"], 505 + loss_ms / 2 + 150)
    assert detector.push(samples[: due + 1])["x"].tolist() == [0.5]
