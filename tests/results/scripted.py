"""A participant who does exactly what a test says, with steady eyes, so that every measure is known."""

from contextlib import contextmanager

import numpy as np

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.search import Searcher
from lelantus.session.log import Log
from lelantus.session.recording import Event, Header, RecordingWriter
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.desk import Desk
from lelantus.session.task import Task
from tests.study.making import make_pictures
from tracker.fixations import DetectorSettings
from tracker.quality import measure_validation
from tracker.samples import new_samples
from tracker.screen import Screen
from tracker.sources.base import SourceInfo

RATE_HZ = 250
SCREEN = Screen()
DETECTOR = DetectorSettings(method="idt")
"""These eyes jump in no time, and only dispersion ends a fixation at the very sample."""
AWAY = (0.05, 0.02)
ANIMALS = ("cats", "dogs", "boats", "maps")


def make_collection(folder):
    """Fifteen pictures of each of ANIMALS, found by their file names."""
    names = [f"{animal} {number:02}.jpg" for animal in ANIMALS for number in range(15)]
    ingest([make_pictures(folder / "media", names)], folder / "collection")
    return folder / "collection"


class Script(Log):
    """Time passes only while the eyes rest somewhere."""

    def __init__(self, writer, collection, kind, extra_fields=()):
        self.collection, self.drift, self.pupil_mm = collection, (0, 0), 3.0
        self._writer, self._items, self._extra_fields = writer, [], extra_fields
        self._random = np.random.default_rng(0)
        self.t_ms = -writer.begin_run(SourceInfo("tobii", kind, RATE_HZ, "mm", extra_fields), 0.0)

    def now_ms(self):
        return self.t_ms

    def event(self, kind, /, **data):
        self._items.append(Event(self.t_ms, kind, data))
        return 0

    def layout(self, layout):
        self.shown = layout
        self._items.append(layout)

    def shots(self, shots):
        self._items += shots

    def gaze(self, point, duration_ms):
        samples = new_samples(round(duration_ms * RATE_HZ / 1000), self._extra_fields)
        samples["t_ms"] = samples["raw_ms"] = self.t_ms + (np.arange(len(samples)) + 0.5) * 1000 / RATE_HZ
        for axis, value, drift in zip("xy", point, self.drift, strict=True):
            values = value + drift + self._random.normal(0, 1e-4, len(samples))
            samples[axis] = samples[f"left_{axis}"] = samples[f"right_{axis}"] = values
        samples["left_pupil"] = samples["right_pupil"] = self.pupil_mm
        for name in self._extra_fields:
            samples[name] = 7.25
        self._items.append(samples)
        self.t_ms += duration_ms
        return samples

    def away(self, duration_ms=400):
        self.gaze(AWAY, duration_ms)

    def look(self, rank, duration_ms, at=(0.5, 0.5), pane=None):
        """Returns the shot."""
        pane = pane or self.desk.results
        tile = next(tile for tile in pane.tiles if tile.rank == rank)
        rect = pane.place(tile)
        point = self.desk.placement.to_screen(rect.x + at[0] * rect.width, rect.y + at[1] * rect.height)
        self.gaze(point, duration_ms)
        return tile.shot

    def validate(self, purpose="calibration"):
        result = measure_validation([((0.5, 0.5), self.gaze((0.5, 0.5), 400))], SCREEN, RATE_HZ)
        self.event("validation", purpose=purpose, passed=True, result=result.model_dump(mode="json"))

    def begin(self, task=None, earlier=None):
        self.session = SearchSession(
            self.collection, Searcher(self.collection), task or Task(), self, earlier
        )
        self.desk = Desk(self.session, SCREEN)

    def do(self, action, *arguments, **named):
        getattr(self.session, action)(*arguments, **named)
        self.desk.paint()

    def end(self):
        self.session.end("time")
        self.desk.clear()
        self.away()

    def save(self):
        self._writer.write(self._items, self.t_ms)


@contextmanager
def recording(path, collection_path, kind="real", header=None, closed=True, **options):
    """A new file, or a new run of one that exists."""
    header = header or Header(participant="P01", collection=str(collection_path), detector=DETECTOR)
    writer = RecordingWriter(path, False) if path.exists() else RecordingWriter.create(path, header, False)
    with Collection(collection_path) as collection:
        script = Script(writer, collection, kind, **options)
        yield script
        script.save()
    writer.close() if closed else writer.abandon()


def take_part(study, code, kind="real", query=None):
    """On each topic, makes two queries, dwells on the first three results and submits two of them."""
    enrolment = study.enrol(code, kind)
    study.begin(enrolment)
    with recording(enrolment.path, study.collection_path, kind, enrolment.header) as script:
        script.event("answers", questionnaire="before", trial=None, answers={"job": "=cmd()"})
        script.validate()
        for task in enrolment.tasks:
            script.begin(task)
            animal = "maps" if task.tutorial else task.text.split()[-1]
            for text in (animal, f"{query or ''} {animal[:-1]}".strip()):
                script.do("search", "text", text)
                script.away()
                for rank, duration_ms in [(4, 160), (1, 800), (5, 140), (2, 720), (6, 180), (3, 640)]:
                    shot = script.look(rank, duration_ms)
                    if rank < 3:
                        script.do("submit", shot)
                script.away()
            script.end()
            script.event(
                "answers", questionnaire="after_topic", trial=task.trial, answers={"ease": task.trial}
            )
        script.event("session_end", reason="finished")
    return enrolment.header.id
