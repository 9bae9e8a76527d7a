"""What every gaze source promises."""

import json
import math
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest

from tests.sources.gazepoint_server import GazepointServer
from tests.sources.lsl_sender import LslSender
from tests.sources.polling import Poller, connect
from tests.sources.tobii_stand_ins import BINDINGS, FakeTobii, install
from tracker.clock import now_ms
from tracker.samples import SAMPLE_FIELDS, new_samples
from tracker.sources.mouse import MouseSource
from tracker.sources.replay import ReplaySource

REAL = [pytest.param("lsl", marks=pytest.mark.loopback), "gazepoint", *BINDINGS]
PLACES = [(0.0, 0.0), (1.0, 0.0), (0.25, 0.75), (math.nan, math.nan), (1.0, 1.0), (-0.125, 1.25)]


class Pointer:
    def __init__(self):
        self.source = MouseSource()

    def look(self, x, y):
        self.source.move(now_ms(), x, y)


class Recording:
    """Goes through the places by itself, over and over."""

    def __init__(self):
        samples = new_samples(7200)
        samples["t_ms"] = np.arange(7200) * 1000 / 120
        samples["x"], samples["y"] = np.array(PLACES)[np.arange(7200) // 17 % len(PLACES)].T
        self.source = ReplaySource(samples)

    def look(self, x, y):
        pass


@pytest.fixture
def rig(request, monkeypatch, need):
    """The open source, and what stands in for its tracker."""
    with ExitStack() as stack:
        match request.param:
            case "mouse":
                device = Pointer()
                poller = Poller(device.source, lambda: device.source.advance(now_ms()))
            case "replay":
                device = Recording()
                poller = Poller(device.source)
            case "lsl":
                device = stack.enter_context(LslSender())
                poller = connect("lsl")
            case "gazepoint":
                device = stack.enter_context(GazepointServer())
                poller = connect("gazepoint", address=device.address)
            case binding:
                device = stack.enter_context(FakeTobii())
                install(binding, [device], monkeypatch, need)
                poller = connect("tobii")
        yield stack.enter_context(poller), device


def assert_on_the_hosts_clock(samples):
    delays_ms = samples["arrival_ms"] - samples["t_ms"]
    assert (np.diff(samples["t_ms"]) >= 0).all()
    assert delays_ms.min() > -1 and np.quantile(delays_ms, 0.1) < 100
    assert samples["arrival_ms"].max() <= now_ms()


@pytest.mark.parametrize("rig", ["mouse", "replay", *REAL], indirect=True)
def test_every_source_keeps_the_contract(rig):
    poller, device = rig
    info = poller.info
    assert (info.kind == "real") == (info.tracker not in ("mouse", "replay"))
    json.dumps(info.details, allow_nan=False)
    assert poller.source.read().dtype.names == (*SAMPLE_FIELDS, *info.extra_fields)

    for x, y in PLACES:
        device.look(x, y)
        assert poller.sees("x", x)["y"] == pytest.approx(y, nan_ok=True)

    # A reader that stalls loses nothing, and samples keep their capture times, not those of reading.
    before = len(poller.samples)
    time.sleep(0.4)
    closed_ms = now_ms()
    poller.close()
    samples = poller.samples[before:]
    assert np.diff(samples["t_ms"]) == pytest.approx(1000 / info.rate_hz, abs=0.5)
    assert samples["t_ms"][-1] > closed_ms - 1000 / info.rate_hz - 0.5
    assert np.isfinite(samples["raw_ms"]).all()
    assert_on_the_hosts_clock(poller.samples)

    poller.source.close()
    time.sleep(0.03)
    assert len(poller.source.read()) == 0
    assert not poller.of_kind("lost") and not poller.of_kind("clock_jump")
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("The ")]


@pytest.mark.parametrize("rig", REAL, indirect=True)
def test_a_tracker_that_drops_out_and_returns_leaves_one_exact_gap(rig):
    poller, device = rig
    poller.more()
    device.drop_out()
    lost = poller.notice("lost")
    assert lost.t_ms == poller.samples["t_ms"][-1] and "reconnects" in lost.message
    count = len(poller.samples)
    device.come_back()
    restored = poller.notice("restored")
    device.look(0.125, 0.25)
    poller.sees("x", 0.125)
    assert restored.t_ms == poller.samples["t_ms"][count]
    assert [n.kind for n in poller.notices if n.kind in ("lost", "restored")] == ["lost", "restored"]
    assert_on_the_hosts_clock(poller.samples[count:])


@pytest.mark.parametrize("rig", REAL, indirect=True)
def test_clock_jumps_are_reported_and_corrected(rig):
    poller, device = rig
    for number, by_s in enumerate([3600, -7200], 1):
        poller.more(20)
        device.jump_clock(by_s)
        poller.until(lambda count=number: len(poller.of_kind("clock_jump")) == count)
        assert poller.notice("clock_jump").values["jump_ms"] == pytest.approx(by_s * 1000, abs=1000)
    last = poller.more(30)
    assert_on_the_hosts_clock(poller.samples[-25:])
    assert 0 <= np.diff(poller.samples["t_ms"]).min() <= np.diff(poller.samples["t_ms"]).max() < 1000
    assert np.abs(np.diff(poller.samples["raw_ms"])).max() > 7_000_000
    offsets_ms = [notice.values["offset_ms"] for notice in poller.of_kind("clock_offset")]
    assert last["raw_ms"] + offsets_ms[-1] == pytest.approx(last["t_ms"], abs=1000)
    assert offsets_ms[-1] - offsets_ms[0] == pytest.approx(3_600_000, abs=1000)
