"""A real LSL outlet in another process, whose gaze a test steers. Mark tests that use it `loopback`.

with LslSender() as sender:
    sender.look(0.25, 0.75)
"""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

from tracker.sources.lsl_network import load_lsl


class LslSender:
    """`channels` is a list of {label, eye, type, unit}; by default x and y in screen fractions."""

    def __init__(
        self, name="Test gaze", type="Gaze", rate_hz=120, channels=None, source_id="test-gaze", **state
    ):
        channels = [{"label": "x"}, {"label": "y"}] if channels is None else channels
        self.stream = {"name": name, "type": type, "rate_hz": rate_hz, "channels": channels, "id": source_id}
        self.state = {"values": [0.5] * len(channels), "clock_s": 0.0, "delay_s": 0.0, "paused": False}
        self.state |= {"counter": None, "chunk": 0, **state}
        self.process = None

    def start(self):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.sources.lsl_sender", json.dumps([self.stream, self.state])],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout.readline(), "the sender did not start"
        return self

    def set(self, **state):
        """values; paused; clock_s (added to stamps); delay_s (sent this long after capture); counter (the
        channel that numbers the samples). Returns how many samples were sent so far."""
        self.state |= state
        print(json.dumps(state), file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())

    def look(self, x, y):
        self.set(values=[x, y, *self.state["values"][2:]])

    def stop(self):
        """As a crash would."""
        self.process.kill()
        self.process.communicate()

    drop_out, come_back = stop, start

    def jump_clock(self, by_s):
        self.set(clock_s=self.state["clock_s"] + by_s)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()


def _send(stream, state):
    pylsl = load_lsl(None)
    count = len(stream["channels"])
    info = pylsl.StreamInfo(
        stream["name"], stream["type"], count, stream["rate_hz"], "double64", stream["id"]
    )
    channels = info.desc().append_child("channels")
    for entries in stream["channels"]:
        channel = channels.append_child("channel")
        for key, value in entries.items():
            channel.append_child_value(key, value)
    outlet = pylsl.StreamOutlet(info, chunk_size=state["chunk"])
    lock, waiting, sent = threading.Lock(), [], 0

    def capture():
        nonlocal sent
        due_s = pylsl.local_clock()
        while True:
            with lock:
                now_s = pylsl.local_clock()
                while due_s <= now_s:
                    if not state["paused"]:
                        waiting.append((due_s, due_s + state["clock_s"], list(state["values"])))
                    due_s += 1 / stream["rate_hz"]
                while waiting and waiting[0][0] + state["delay_s"] <= now_s:
                    _, stamp_s, values = waiting.pop(0)
                    if state["counter"] is not None:
                        values[state["counter"]] = sent
                    outlet.push_sample(values, stamp_s, pushthrough=not state["chunk"])
                    sent += 1
            time.sleep(max(due_s - pylsl.local_clock(), 0.001))

    threading.Thread(target=capture, daemon=True).start()
    print("ready", flush=True)
    for line in sys.stdin:
        with lock:
            state.update(json.loads(line))
            print(sent, flush=True)


if __name__ == "__main__":
    _send(*json.loads(sys.argv[1]))
