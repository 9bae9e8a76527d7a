"""Small collections, studies and recordings, made through the product's own calls."""

import numpy as np
from PIL import Image

from lelantus.collection.ingest import ingest
from lelantus.session.recording import Event, RecordingWriter
from lelantus.study import Study
from lelantus.study.protocol import Protocol
from tracker.samples import new_samples
from tracker.sources.base import SourceInfo


def make_pictures(folder, names, seed=0):
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    for name in names:
        Image.fromarray(random.integers(0, 255, (48, 64, 3), dtype=np.uint8)).save(folder / name)
    return folder


def make_collection(folder):
    ingest([make_pictures(folder / "media", [f"{n}.jpg" for n in "abcd"])], folder / "collection")
    return folder / "collection"


def make_protocol(collection, **changes):
    topics = [
        {"id": str(n), "text": f"Find {what}"} for n, what in enumerate(["cats", "dogs", "boats", "maps"], 1)
    ]
    values = {"name": "Trial run", "collection": collection, "tracker": {"name": "tobii"}, "topics": topics}
    return Protocol.model_validate(values | changes)


def make_study(path, collection, **changes):
    return Study.create(path, make_protocol(collection, **changes))


def changed(protocol, **changes):
    return Protocol.model_validate(protocol.model_dump() | changes)


def trial_events(task, t_ms, ended=True):
    names = ("trial", "topic", "text", "condition", "tutorial", "duration_s")
    events = [
        Event(t_ms, "trial_start", {name: getattr(task, name) for name in names}),
        Event(t_ms + 100, "submit", {"shot": "a-shot", "query": 1}),
        Event(t_ms + 900, "trial_end", {"reason": "time"}),
    ]
    return events if ended else events[:-1]


def write_run(enrolment, trials=None, end="finished"):
    """Returns the open writer. Without an `end`, the last of the trials is cut short."""
    if enrolment.resumed:
        writer = RecordingWriter(enrolment.path, durable=False)
    else:
        writer = RecordingWriter.create(enrolment.path, enrolment.header, durable=False)
    t_ms = -writer.begin_run(SourceInfo("tobii", enrolment.kind), 0.0)
    done = [number for number, trial in enrolment.earlier.items() if trial.end_reason]
    tasks = [task for task in enrolment.tasks if task.trial not in done][:trials]
    items = [new_samples(2000)]
    for task in tasks:
        items += trial_events(task, t_ms, ended=bool(end) or task is not tasks[-1])
        t_ms += 1000
    writer.write([*items, *([Event(t_ms, "session_end", {"reason": end})] if end else [])], t_ms)
    return writer


def take_part(study, code, kind="real", **how):
    enrolment = study.enrol(code, kind)
    study.begin(enrolment)
    write_run(enrolment, **how).close()
    return enrolment
