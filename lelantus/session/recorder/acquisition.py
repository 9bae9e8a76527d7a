"""What the recorder process does with a tracker's samples and the window's messages."""

import math
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lelantus.session.recorder.channel import Message, Status
from lelantus.session.recorder.saver import Saver
from lelantus.session.recording import Event, Header, Recording, RecordingWriter, ShotIdentity
from lelantus.session.recording.format import PointerMove
from tracker.clock import now_ms
from tracker.errors import TrackerError
from tracker.fixations import DetectorSettings
from tracker.layouts import Layout
from tracker.mapping import GazeMapper, MappedGaze
from tracker.samples import Samples, new_samples
from tracker.screen import Screen
from tracker.sources.base import GazeSource, Notice, SourceInfo
from tracker.sources.create import create_source
from tracker.sources.mouse import MouseSource
from tracker.sources.settings import TrackerSettings

RECENT_MS = 20_000
"""How far back validation and the console can ask for samples."""
MAX_TRANSIT_MS = 1000
LATENCY_BINS_PER_MS = 10
FREQUENT_EVENTS = {"scroll", "tile_size", "play_seek"}
"""These wait for the next timed commit, and are not published as markers."""


def _source_for(tracker: TrackerSettings, screen: Screen) -> GazeSource:
    if tracker.name != "replay":
        return create_source(tracker, screen)
    from tracker.files import read_gaze_file
    from tracker.sources.replay import ReplaySource

    if not tracker.file:
        raise TrackerError("The replay tracker needs a file: a recording, or a tracker's export.")
    path = Path(tracker.file)
    if Recording.recognises(path):
        return ReplaySource(Recording(path).samples(), {"file": path.name})
    export = read_gaze_file(path, screen)
    for note in export.notes:
        print(f"lelantus: {note}", file=sys.stderr)
    return ReplaySource(export.samples, {"file": path.name, "notes": list(export.notes)})


class Acquisition:
    """Times come in on the host's clock. They are mapped and saved on the recording's."""

    def __init__(
        self,
        tracker: TrackerSettings,
        screen: Screen,
        detector: DetectorSettings,
        tell: Callable[[Message], None],
    ) -> None:
        self._screen, self._detector, self._tell = screen, detector, tell
        self._saver: Saver | None = None
        self._origin_ms = 0.0
        self._known_until_ms = self._consent_ms = self._started_ms = -math.inf
        self._has_polled = False
        self._latest_layout: Layout | None = None
        self._latest_number = 0
        self._recent: deque[tuple[float, Samples]] = deque()
        self._gaze: tuple[float, float] | None = None
        self._shot: str | None = None
        self._loss: Notice | None = None
        self._fixation_is_open = False
        self._early_notices: dict[str, Notice] = {}
        """What the device said while nothing was being recorded."""
        self._latency_counts = np.zeros(1000 * LATENCY_BINS_PER_MS, dtype=np.int64)
        # Compiling the detector takes seconds the first time, so it comes before any sample does.
        GazeMapper(screen, detector).add_samples(new_samples(1))
        self._mapper = GazeMapper(screen, detector)
        self._markers = None
        if tracker.publish_markers:
            from tracker.sources.lsl_markers import MarkerOutlet

            self._markers = MarkerOutlet(tracker.host)
        self.source = _source_for(tracker, screen)
        self.info: SourceInfo = self.source.open()
        # So the window has the tracker's warnings by the time it hears that it is connected.
        self._take_notices()

    def poll(self) -> None:
        self._take_notices()
        samples = self.source.read()
        self._has_polled = True
        if now_ms() < self._consent_ms + MAX_TRANSIT_MS:
            samples = samples[samples["t_ms"] >= self._consent_ms]
        if len(samples):
            self._take(samples)
        self._report(self._mapper.advance(self._known_until_ms - self._origin_ms))
        # Only a later sample ends a fixation, and a lost tracker sends none.
        lost_for_ms = self._known_until_ms - self._loss.t_ms if self._loss else 0
        if self._fixation_is_open and lost_for_ms > self._detector.max_gap_ms:
            self._fixation_is_open = False
            self._report(self._mapper.finish())

    def status(self) -> Status:
        saver = self._saver
        return Status(
            gaze=None if self._loss else self._gaze,
            shot=None if self._loss else self._shot,
            head=self.source.head_position(),
            recording=saver is not None,
            samples_saved=saver.samples_saved if saver else 0,
            commits=saver.commits if saver else 0,
            confirmed=saver.confirmed if saver else self._latest_number,
            tracker_problem=(self._loss.message or "The tracker sends no gaze.") if self._loss else None,
            storage_problem=saver.problem if saver else None,
        )

    def record(self, path: Path, header: Header | None) -> None:
        """Starts a new recording or, with no header, continues one."""
        writer = RecordingWriter.create(path, header) if header else RecordingWriter(path)
        start_ms = now_ms()
        try:
            origin_ms = writer.begin_run(self.info, start_ms)
        except BaseException:
            writer.abandon()
            raise
        self._mapper, self._origin_ms = GazeMapper(self._screen, self._detector), origin_ms
        # Samples still on their way may be from before consent, unless the tracker was started for this.
        self._consent_ms = start_ms if self._has_polled else -math.inf
        self._saver, self._started_ms = Saver(writer, origin_ms, self._latest_number), start_ms
        if self._latest_layout:
            self.layout(self._latest_layout)
        for notice in filter(None, [*self._early_notices.values(), self._loss]):
            self._store(replace(notice, t_ms=start_ms))

    def stop_recording(self) -> None:
        self.poll()
        self._report(self._mapper.finish())
        self._mapper = GazeMapper(self._screen, self._detector)
        saver, self._saver = self._saver, None
        if self._latest_layout:
            self.layout(self._latest_layout)
        if saver:
            saver.close()

    def close(self) -> None:
        try:
            self.source.close()
        finally:
            self.stop_recording()
            if self._markers:
                self._markers.close()

    def event(self, number: int, t_ms: float, kind: str, data: dict[str, Any]) -> None:
        self._latest_number = number
        frequent = kind in FREQUENT_EVENTS
        if self._saver:
            # Consent is given while the file is still being opened.
            event = Event(max(t_ms, self._started_ms) - self._origin_ms, kind, data)
            self._saver.add(event, number, urgent=not frequent)
        if self._markers and not frequent:
            subject = next((data[key] for key in ("topic", "shot", "query") if data.get(key) is not None), "")
            self._markers.push(t_ms, f"{kind} {subject}".strip())

    def layout(self, layout: Layout) -> None:
        self._latest_layout = layout
        layout = replace(layout, t_ms=layout.t_ms - self._origin_ms)
        self._mapper.add_layout(layout)
        if self._saver:
            self._saver.add(layout)

    def unrecorded_layout(self, layout: Layout) -> None:
        if not self._saver:
            self._mapper.add_layout(replace(layout, t_ms=layout.t_ms - self._origin_ms))

    def shots(self, shots: list[ShotIdentity]) -> None:
        if self._saver:
            for shot in shots:
                self._saver.add(shot)

    def pointer(self, t_ms: float, x: float, y: float) -> None:
        if isinstance(self.source, MouseSource):
            self.source.move(t_ms, x, y)
        if self._saver:
            self._saver.add(PointerMove(t_ms - self._origin_ms, x, y))

    def tick(self, t_ms: float) -> None:
        self._known_until_ms = t_ms
        if isinstance(self.source, MouseSource):
            self.source.advance(t_ms)

    def samples_between(self, start_ms: float, end_ms: float) -> Samples:
        batches = [batch for arrival_ms, batch in self._recent if arrival_ms >= start_ms]
        dtype = new_samples(0, self.info.extra_fields).dtype
        samples = np.frombuffer(b"".join(batch.tobytes() for batch in batches), dtype)
        return samples[(samples["t_ms"] >= start_ms) & (samples["t_ms"] < end_ms)]

    def latency_ms(self, quantile: float) -> float:
        """From a sample's arrival until it is mapped."""
        counts = np.cumsum(self._latency_counts)
        return float(np.searchsorted(counts, quantile * counts[-1]) + 1) / LATENCY_BINS_PER_MS

    def _take(self, host_samples: Samples) -> None:
        samples = host_samples.copy()
        samples["t_ms"] -= self._origin_ms
        samples["arrival_ms"] -= self._origin_ms
        if self._saver:
            self._saver.add(samples)
        self._mapper.add_samples(samples)
        self._fixation_is_open = True
        t_ms, x, y = (float(samples[name][-1]) for name in ("t_ms", "x", "y"))
        hit = self._mapper.hit(t_ms, x, y)
        self._gaze, self._shot = (None if math.isnan(x + y) else (x, y)), (hit.tile.shot if hit else None)

        mapped_ms = now_ms()
        bins = np.nan_to_num((mapped_ms - host_samples["arrival_ms"]) * LATENCY_BINS_PER_MS)
        np.add.at(self._latency_counts, bins.clip(0, len(self._latency_counts) - 1).astype(int), 1)
        self._recent.append((mapped_ms, host_samples))
        while self._recent[0][0] < mapped_ms - RECENT_MS:
            self._recent.popleft()

    def _take_notices(self) -> None:
        for notice in self.source.notices():
            if notice.kind in ("lost", "restored"):
                self._loss = notice if notice.kind == "lost" else None
            elif notice.kind == "device" and not self._saver:
                self._early_notices[notice.message] = notice
            self._store(notice)
            if notice.kind != "clock_offset":
                self._tell(("notice", notice))

    def _store(self, notice: Notice) -> None:
        if self._saver:
            data = {"state": notice.kind, "message": notice.message, **notice.values}
            self._saver.add(Event(notice.t_ms - self._origin_ms, "tracker", data))

    def _report(self, mapped: MappedGaze) -> None:
        if mapped.looks:
            self._tell(("looks", mapped.looks))
