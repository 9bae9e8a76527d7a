"""A stand-in for Gazepoint Control on loopback, which answers as the real one does in a published wire log.

with GazepointServer() as server:
    settings = TrackerSettings(name="gazepoint", address=server.address)
    server.look(0.25, 0.75)
"""

import math
import re
import select
import socket
import threading
import time
from contextlib import suppress

TICK_HZ = 3_517_968


class GazepointServer:
    def __init__(self, rate_hz=150, clock_s=0.0):
        """With `clock_s` 0 its ticks are the host's clock, as when both run on one Windows machine."""
        self.rate_hz, self.clock_s, self.port = rate_hz, clock_s, 0
        self.answers = {
            "PRODUCT_ID": f'VALUE="GP3HD" BUS="USB3" RATE="{rate_hz}"',
            "SERIAL_ID": 'VALUE="123"',
            "API_ID": 'VALUE="2.4"',
            "SCREEN_SIZE": 'X="0" Y="0" WIDTH="1920" HEIGHT="1080"',
            "TIME_TICK_FREQUENCY": f'FREQ="{TICK_HZ}"',
            "ENABLE_SEND_DATA": 'STATE="0"',
        }
        self.eyes = {"L": (0.5, 0.5), "R": (0.5, 0.5)}
        self.count, self.paused, self.point_s = 0, False, 0.02
        self.script = None
        """Bytes to send in place of generated records."""
        self.points, self.calibrations, self.showing = [], [], False
        self._started_s = time.perf_counter() - 700

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def look(self, x, y):
        self.eyes = dict.fromkeys("LR", None if math.isnan(x) else (x, y))

    def jump_clock(self, by_s):
        self.clock_s += by_s

    def start(self):
        self._listener = socket.create_server(("127.0.0.1", self.port))
        self.port = self._listener.getsockname()[1]
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._accept, daemon=True)]
        self._threads[0].start()
        return self

    def stop(self):
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        self._listener.close()

    drop_out, come_back, __enter__ = stop, start, start

    def __exit__(self, *_):
        self.stop()

    def _accept(self):
        while not self._stopping.is_set():
            if select.select([self._listener], [], [], 0.02)[0]:
                thread = threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True)
                self._threads.append(thread)
                thread.start()

    def _serve(self, client):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        enabled, unfinished, due_s = set(), b"", time.perf_counter()
        with client, suppress(OSError):
            while not self._stopping.is_set():
                if select.select([client], [], [], max(due_s - time.perf_counter(), 0))[0]:
                    if not (received := client.recv(65536)):
                        return
                    *lines, unfinished = (unfinished + received).split(b"\r\n")
                    for line in lines:
                        self._obey(client, line.decode(), enabled)
                    if b"CALIBRATE_START" in received:
                        due_s = time.perf_counter()
                while due_s <= time.perf_counter():
                    if "DATA" in enabled and self.script is not None:
                        piece, self.script = self.script[:4001], self.script[4001:]
                        client.sendall(piece)
                    elif "DATA" in enabled and not self.paused:
                        client.sendall(self._record(due_s, enabled).encode())
                    due_s += 1 / self.rate_hz

    def _obey(self, client, line, enabled):
        def send(text):
            client.sendall(f"<{text} />\r\n".encode())

        values = dict(re.findall(r'(\w+)="([^"]*)"', line))
        name, on = values["ID"], values.get("STATE") == "1"
        if line.startswith("<GET"):
            return send(
                f'ACK ID="{name}" {self.answers[name]}' if name in self.answers else f'NACK ID="{name}"'
            )
        if name in ("ENABLE_SEND_PUPILMM", "ENABLE_SEND_BLINK"):
            return None  # Older versions know neither.
        if name.startswith("ENABLE_SEND_"):
            (enabled.add if on else enabled.discard)(name.removeprefix("ENABLE_SEND_"))
        elif name == "CALIBRATE_CLEAR":
            self.points = []
        elif name == "CALIBRATE_ADDPOINT":
            self.points.append((float(values["X"]), float(values["Y"])))
        elif name == "CALIBRATE_SHOW":
            self.showing = on
        state = f'STATE="{int(on)}"' if "STATE" in values else f'PTS="{len(self.points)}"'
        send(f'ACK ID="{name}" {state}')
        if name == "CALIBRATE_START" and on:
            self._calibrate(send)

    def _calibrate(self, send):
        results = []
        for number, (x, y) in enumerate(self.points, 1):
            send(f'CAL ID="CALIB_START_PT" PT="{number}" CALX="{x:.4f}" CALY="{y:.4f}"')
            if self._stopping.wait(self.point_s):
                return
            send(f'CAL ID="CALIB_RESULT_PT" PT="{number}" CALX="{x:.4f}" CALY="{y:.4f}"')
            results.append(f'CALX{number}="{x:.5f}" CALY{number}="{y:.5f}"')
            for side, gaze in self.eyes.items():
                valid = int(gaze is not None)
                results.append(
                    f'{side}X{number}="{x * valid}" {side}Y{number}="{y * valid}" {side}V{number}="{valid}"'
                )
        self.calibrations.append((list(self.points), self.showing))
        self._started_s = time.perf_counter()
        send(f'CAL ID="CALIB_RESULT" {" ".join(results)}')

    def _record(self, captured_s, enabled):
        self.count += 1
        groups = {
            "COUNTER": f'CNT="{self.count}"',
            "TIME": f'TIME="{captured_s - self._started_s:.5f}"',
            "TIME_TICK": f'TIME_TICK="{round((captured_s + self.clock_s) * TICK_HZ)}"',
        }
        for side, name, across in [("L", "LEFT", 0.3), ("R", "RIGHT", 0.7)]:
            gaze = self.eyes[side]
            (x, y), valid = gaze or (0, 0), int(gaze is not None)
            groups[f"POG_{name}"] = f'{side}POGX="{x:.5f}" {side}POGY="{y:.5f}"{side}POGV="{valid}"'
            groups[f"PUPIL_{name}"] = (
                f'{side}PCX="{across}" {side}PCY="0.46" {side}PD="15.6" {side}PS="1.04" {side}PV="{valid}"'
            )
            groups[f"EYE_{name}"] = (
                f'{side}EYEX="0.03" {side}EYEY="0" {side}EYEZ="0.65" '
                f'{side}PUPILD="0.004" {side}PUPILV="{valid}"'
            )
        return f"<REC {' '.join(text for group, text in groups.items() if group in enabled)} />\r\n"
