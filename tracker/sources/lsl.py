"""Gaze from a Lab Streaming Layer stream."""

import json
import subprocess
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from tracker.clock import now_ms
from tracker.errors import TrackerError
from tracker.samples import Samples
from tracker.screen import Screen
from tracker.sources.alignment import clock_offset_ms
from tracker.sources.base import SourceInfo
from tracker.sources.live import LiveSource
from tracker.sources.lsl_channels import ChannelMapping, StreamDescription, choose_mapping
from tracker.sources.lsl_network import ANSWER_S, describe, load_lsl, resolve_streams
from tracker.sources.settings import Found, TrackerSettings

SEARCHES = 10
MAX_PULL = 4096
FIRST_SAMPLE_S = 0.2
IMPOSSIBLE_FRACTION = 20.0
"""Gaze this many screens away is in another unit."""


class LslSource(LiveSource):
    def __init__(self, settings: TrackerSettings, screen: Screen) -> None:
        super().__init__("The LSL stream")
        self._settings, self._screen = settings, screen
        self._lsl = load_lsl(settings.host)
        self._inlet: Any = None
        self._correction_ms = self._local_offset_ms = 0.0
        self._unit_checked = False

    def _connect(self) -> SourceInfo:
        stream = self._find()
        self._identity = _identity(stream)
        self._title = f"The LSL stream '{stream.name()}'"
        inlet, xml = self._subscribe(stream)
        self._mapping = self._map(describe(xml))
        self._start(inlet, stream)
        self._first = self._pull(FIRST_SAMPLE_S)
        if self._first is not None and (problem := self._unit_problem(self._first)):
            raise TrackerError(problem)
        details = {
            "stream": stream.name(),
            "source_id": stream.source_id(),
            "preset": self._mapping.preset,
            "channels": self._mapping.channels.model_dump(exclude_none=True),
            "software": f"liblsl {self._lsl.library_version() / 100:.2f}",
            "stream_xml": xml,
        }
        rate_hz = self._settings.rate_hz or self._mapping.rate_hz
        pupil_unit = self._mapping.channels.pupil_unit
        return SourceInfo("lsl", "real", rate_hz, pupil_unit, self._mapping.extra_fields, details)

    def _find(self) -> Any:
        wanted, place = self._settings.stream, self._settings.host or "this machine"
        for _ in range(SEARCHES):
            streams = resolve_streams(self._settings.host)
            matches = [info for info in streams if self._fits(info)]
            if len(matches) == 1:
                self._rivals = {info.uid() for info in streams} - {matches[0].uid()}
                return matches[0]
            if matches:
                raise TrackerError(
                    f"Several LSL streams on {place} fit: {_listed(matches)}. "
                    "Set `stream` to the name or source id of one, or stop the others."
                )
        missing = f"No LSL stream '{wanted}'" if wanted else "No LSL stream of type Gaze"
        others = f", or set `stream` to one of {_listed(streams)}" if streams else ""
        raise TrackerError(f"{missing} was found on {place}. Start the tracker's LSL program{others}.")

    def _fits(self, stream: Any) -> bool:
        if self._settings.stream:
            return self._settings.stream in (stream.name(), stream.source_id())
        return describe(stream.as_xml()).is_gaze

    def _subscribe(self, stream: Any) -> tuple[Any, str]:
        # Left to itself, a sender may gather many seconds of samples into one chunk.
        inlet = self._lsl.StreamInlet(stream, max_chunklen=1, as_numpy=True)
        try:
            xml = inlet.info(ANSWER_S).as_xml()
            self._correction_ms = inlet.time_correction(ANSWER_S) * 1000
            inlet.open_stream(ANSWER_S)
        except (self._lsl.util.TimeoutError, self._lsl.util.LostError) as error:
            raise TrackerError(
                f"{self._title} does not answer. Check its sender and the firewall."
            ) from error
        return inlet, xml

    def _map(self, description: StreamDescription) -> ChannelMapping:
        return choose_mapping(description, self._screen, self._settings.preset, self._settings.channels)

    def _start(self, inlet: Any, stream: Any) -> None:
        self._inlet, self._uid = inlet, stream.uid()
        self._buffer = np.empty((MAX_PULL, stream.channel_count()), inlet.np_dtype)
        self._measure_clock()

    def _receive(self, wait_s: float) -> Samples | None:
        samples = self._pull(wait_s) if self._first is None else self._first
        self._first = None
        if samples is not None and (problem := self._unit_problem(samples)):
            self._tell(problem)
        return samples

    def _pull(self, wait_s: float) -> Samples | None:
        try:
            rows, stamps_s = self._inlet.pull_chunk(wait_s, MAX_PULL, self._buffer, min_samples=1)
        except self._lsl.util.LostError as error:
            self._uid = None
            raise TrackerError("its sender has stopped") from error
        if not len(stamps_s):
            return None
        arrival_ms = now_ms()
        # liblsl measures in the background, and afresh when a sender returns.
        with suppress(self._lsl.util.TimeoutError, self._lsl.util.LostError):
            self._correction_ms = self._inlet.time_correction(0.0) * 1000
        samples = self._mapping.to_samples(rows)
        samples["raw_ms"], samples["arrival_ms"] = stamps_s * 1000, arrival_ms
        samples["t_ms"] = samples["raw_ms"] + (self._correction_ms + self._local_offset_ms)
        return samples

    def _unit_problem(self, samples: Samples) -> str | None:
        """Judged once, on the first gaze, as many senders state no unit."""
        x = np.abs(samples["x"])
        if self._unit_checked or not (x > 0).any():
            return None
        self._unit_checked = True
        if (typical := np.median(x[x > 0])) < IMPOSSIBLE_FRACTION:
            return None
        return (
            f"{self._title} gives values such as {typical:.0f}, which are not screen fractions. "
            'If they are pixels, map its channels in [tracker.channels] with unit = "pixels".'
        )

    def _measure_clock(self) -> dict[str, float]:
        self._local_offset_ms = clock_offset_ms(lambda: self._lsl.local_clock() * 1000)
        return {"lsl_correction_ms": self._correction_ms, "lsl_to_host_ms": self._local_offset_ms}

    def _reconnect(self) -> bool:
        """liblsl recovers only senders that keep their source id, which many lack or draw at random."""
        streams = [
            info
            for info in resolve_streams(self._settings.host)
            if _identity(info) == self._identity and self._fits(info) and info.uid() not in self._rivals
        ]
        if len(streams) != 1 or streams[0].uid() == self._uid or self._inlet.samples_available():
            return False
        inlet, xml = self._subscribe(streams[0])
        if self._map(describe(xml)) != self._mapping:
            raise TrackerError(f"{self._title} came back with other channels. Start its sender as before.")
        self._start(inlet, streams[0])
        return True

    def _disconnect(self) -> None:
        self._inlet = None


def _identity(stream: Any) -> tuple[str, ...]:
    return stream.hostname(), stream.name(), stream.type()


def _listed(streams: list[Any]) -> str:
    return ", ".join(f"'{info.name()}' ({info.source_id() or 'no source id'})" for info in streams)


def discover_streams(settings: TrackerSettings) -> list[Found]:
    """Searches in a process of its own, as liblsl cannot change hosts once it has started."""
    command = [sys.executable, "-m", "tracker.sources.lsl_network", settings.host or ""]
    search = subprocess.run(command, capture_output=True, text=True, check=False)
    if search.returncode:
        raise TrackerError("The search for LSL streams failed. Check that pylsl is installed and loads.")
    answer = json.loads(search.stdout)
    if "error" in answer:
        raise TrackerError(answer["error"])
    streams = [(source_id, describe(xml)) for source_id, xml in answer["streams"]]
    names = [stream.name for _, stream in streams]
    found = []
    for source_id, stream in streams:
        key = source_id if names.count(stream.name) > 1 and source_id else stream.name
        problem = None
        try:
            choose_mapping(stream, Screen(), settings.preset, settings.channels)
        except TrackerError as error:
            problem = str(error)
        label = stream.name if key == stream.name else f"{stream.name} [{key}]"
        label += f" ({stream.type or 'no type'}, {stream.channel_count} channels)"
        found.append(Found(label, settings.model_copy(update={"stream": key}), problem))
    return sorted(found, key=lambda entry: entry.problem is not None)
