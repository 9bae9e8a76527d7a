import numpy as np
import pytest

from tracker.errors import TrackerError
from tracker.samples import new_samples
from tracker.sources.replay import ReplaySource


@pytest.fixture
def clock(monkeypatch):
    now_ms = [50_000.0]
    monkeypatch.setattr("tracker.sources.replay.now_ms", lambda: now_ms[0])
    return now_ms


@pytest.fixture
def recorded():
    samples = new_samples(100, ["openness"])
    samples["t_ms"], samples["x"], samples["openness"] = 700 + 10 * np.arange(100), np.arange(100) / 100, 9
    return samples


def test_plays_each_sample_once_at_its_time_then_says_that_it_ended(clock, recorded):
    source = ReplaySource(recorded, {"file": "p1.tsv"})
    info = source.open()
    assert (info.kind, info.rate_hz, info.extra_fields) == ("replay", 100, ("openness",))
    assert info.details == {"file": "p1.tsv"}
    clock[0] += 25
    early = source.read()
    assert early["t_ms"].tolist() == [50_000, 50_010, 50_020]
    assert early["arrival_ms"].tolist() == [50_025] * 3
    assert not len(source.read())
    assert source.notices() == []
    clock[0] += 5000
    played = np.concatenate([early, source.read(), source.read()])
    assert played[["raw_ms", "x", "openness"]].tolist() == recorded[["t_ms", "x", "openness"]].tolist()
    assert [notice.message for notice in source.notices()] == ["The replay has reached its end."]
    assert source.notices() == []


def test_closing_keeps_what_was_due_and_plays_no_more(clock, recorded):
    source = ReplaySource(recorded)
    source.open()
    clock[0] += 45
    source.close()
    clock[0] += 500
    assert len(source.read()) == 5
    assert not len(source.read())


def test_nothing_to_play():
    with pytest.raises(TrackerError, match="no gaze"):
        ReplaySource(new_samples(0)).open()
