import configparser

import pytest

from tests.sources.lsl_sender import LslSender
from tests.sources.polling import connect
from tracker.clock import now_ms
from tracker.errors import TrackerError
from tracker.sources import alignment, live, lsl, lsl_network
from tracker.sources.create import discover
from tracker.sources.lsl_markers import MarkerOutlet
from tracker.sources.settings import TrackerSettings

COUNTED = [{"label": "x"}, {"label": "y"}, {"label": "n"}]


@pytest.mark.loopback
def test_a_sender_of_huge_chunks_is_heard_at_once_from_its_first_sample_to_its_last():
    with LslSender(rate_hz=1200, channels=COUNTED, counter=2, chunk=100_000, paused=True) as sender:
        with connect("lsl") as poller:
            sender.set(paused=False)
            poller.more(600)
            sent = sender.set(paused=True)
        assert poller.samples["ch2_n"].tolist() == list(range(sent))


@pytest.mark.loopback
def test_late_gaze_keeps_its_capture_time_where_lsls_clock_is_not_ours(monkeypatch):
    for module in (alignment, live, lsl):
        monkeypatch.setattr(module, "now_ms", lambda: now_ms() + 4000)
    with LslSender(delay_s=0.1), connect("lsl") as poller:
        poller.more(30)
    samples = poller.samples
    assert samples["t_ms"] - samples["raw_ms"] == pytest.approx(4000, abs=0.5)
    assert (samples["arrival_ms"] - samples["t_ms"]).min() > 99
    assert poller.notice("clock_offset").values["lsl_to_host_ms"] == pytest.approx(4000, abs=0.5)


@pytest.mark.loopback
def test_streams_are_listed_and_none_is_guessed(monkeypatch):
    with (
        monkeypatch.context() as patch,
        pytest.raises(TrackerError, match=r"No LSL stream of type Gaze.*this machine"),
    ):
        patch.setattr(lsl, "SEARCHES", 1)
        connect("lsl")
    with (
        LslSender("Twin", source_id="a"),
        LslSender("Twin", source_id="b", values=[960, 270]),
        LslSender("Lab_Neon Gaze", source_id="c"),
    ):
        with pytest.raises(TrackerError, match=r"Several.*'Twin' \(a\), 'Twin' \(b\)"):
            connect("lsl")
        plain, pixels, glasses = discover(TrackerSettings(name="lsl"))
        assert (plain.settings.stream, pixels.settings.stream, plain.problem) == ("a", "b", None)
        assert "scene camera" in glasses.problem
        with pytest.raises(TrackerError, match="scene camera"):
            connect("lsl", stream=glasses.settings.stream)
        monkeypatch.setattr(lsl, "FIRST_SAMPLE_S", 10)
        with pytest.raises(TrackerError, match="such as 960, which are not screen fractions"):
            connect("lsl", stream="b")
        with connect(
            "lsl", stream="b", host="localhost", channels={"x": 0, "y": 1, "unit": "pixels"}
        ) as poller:
            assert poller.more()[["x", "y"]].tolist() == (0.5, 0.25)


@pytest.mark.loopback
@pytest.mark.parametrize("source_ids", [("", ""), ("run-1", "run-2")])
def test_a_sender_that_liblsl_cannot_recover_is_found_again_unless_its_channels_changed(source_ids):
    with LslSender(source_id=source_ids[0]) as sender, connect("lsl") as poller:
        poller.more()
        sender.drop_out()
        poller.notice("lost")
        with LslSender(source_id=source_ids[1], channels=[{"label": "y"}, {"label": "x"}]):
            assert "other channels" in poller.notice("device").message
        with LslSender(source_id=source_ids[1], values=[0.25, 0.75]):
            assert poller.sees("x", 0.25)["y"] == 0.75
            poller.notice("restored")


@pytest.mark.loopback
def test_markers_arrive_from_the_first_to_the_last_with_their_own_times():
    outlet, pylsl = MarkerOutlet(), lsl_network.load_lsl(None)
    [stream] = pylsl.resolve_byprop("type", "Markers", timeout=10)
    inlet = pylsl.StreamInlet(stream)
    inlet.open_stream(10)
    outlet.push(now_ms() - 250, "query: café")
    outlet.push(now_ms(), "end")
    pushed_s = pylsl.local_clock()
    outlet.close()
    outlet.push(now_ms(), "too late")
    (first, first_s), (last, last_s) = inlet.pull_sample(10), inlet.pull_sample(10)
    assert (first, last) == (["query: café"], ["end"])
    assert (first_s, last_s) == pytest.approx((pushed_s - 0.25, pushed_s), abs=0.1)


def test_a_labs_own_settings_keep_their_session_but_cannot_widen_the_search(tmp_path, monkeypatch):
    own = tmp_path / "lsl_api.cfg"
    own.write_text(
        "[multicast]\nResolveScope = global\n[ports]\nBasePort = 17000\nPortRange = many\n"
        "[lab]\nSessionID = room 2\nKnownPeers = {elsewhere}\n"
    )
    monkeypatch.setenv("LSLAPICFG", str(own))
    used = configparser.ConfigParser()
    used.read_string(lsl_network.configuration({"127.0.0.1"}))
    assert dict(used["lab"]) == {"knownpeers": "{127.0.0.1}", "sessionid": "room 2"}
    assert dict(used["ports"]) == {"ipv6": "disable", "baseport": "17000"}
    assert used["multicast"]["ResolveScope"] == "machine"
    own.write_text("not settings")
    with pytest.raises(TrackerError, match=r"lsl_api\.cfg"):
        lsl_network.configuration({"127.0.0.1"})


@pytest.mark.loopback
def test_a_stream_in_the_labs_own_session_is_found(tmp_path, monkeypatch):
    (tmp_path / "own.cfg").write_text("[lab]\nSessionID = room2\n")
    with monkeypatch.context() as patch:
        patch.setenv("LSLAPICFG", str(tmp_path / "own.cfg"))
        sender = LslSender().start()
        found = discover(TrackerSettings(name="lsl"))
    try:
        assert (len(found), discover(TrackerSettings(name="lsl"))) == (1, [])
    finally:
        sender.stop()
