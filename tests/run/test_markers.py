import pytest

from benchmarks._participant import submit_another
from tests.sources.lsl_sender import LslSender
from tracker.sources.lsl_network import load_lsl


@pytest.mark.loopback
def test_a_run_with_an_lsl_tracker_publishes_every_event_at_its_recorded_time(lab):
    with LslSender():
        lab.design(tracker={"name": "lsl", "publish_markers": True}).open()
        pylsl = load_lsl(None)
        (stream,) = pylsl.resolve_byprop("type", "Markers", timeout=20)
        inlet = pylsl.StreamInlet(stream)
        inlet.open_stream(20)
        lab.go_to("result").run.calibration.override("This sender does not follow the dot")
        submit_another(lab.go_to("search").window)
        (shot,) = lab.run.session.basket
        lab.run.stop()
        recording = lab.finish()
    markers = []
    while not markers or markers[-1][0] != "session_end":
        (text,), stamp_s = inlet.pull_sample(20)
        markers.append((text, stamp_s * 1000))
    texts, stamps_ms = zip(*markers, strict=True)
    events = [event for event in recording.events() if event.kind not in ("tracker", "scroll")]
    assert [text.split()[0] for text in texts] == [event.kind for event in events]
    assert {"consent", "trial_start 1", f"submit {shot}"} <= set(texts)
    # Consent comes before the recording's clock starts.
    offsets_ms = [stamp_ms - event.t_ms for stamp_ms, event in zip(stamps_ms[1:], events[1:], strict=True)]
    assert offsets_ms == pytest.approx([recording.runs[0].origin_ms] * len(offsets_ms), abs=20)
