"""python -m tests.formats.generate keeps a tiny collection, study and recording in today's formats.

The footage is drawn and the participants are simulated. Once a version is released its archive is never
made again: raise the version, and keep one more.
"""

import json
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from analysis.interest.saving import save_model
from lelantus.collection import Collection, reference, schema
from lelantus.collection.ingest import ingest
from lelantus.collection.media import Cue
from lelantus.collection.writer import Writer
from lelantus.demo.build import create_study
from lelantus.demo.footage import generate_footage
from lelantus.results import open_results
from lelantus.results.correction import Correction
from lelantus.results.judging import Judging
from lelantus.search import Request, Searcher, concepts
from lelantus.search.weights import DEFAULT_WEIGHTS, store_weights
from lelantus.session.log import EVENTS
from lelantus.session.queries import Refinement
from lelantus.session.rapid.panes import rapid_panes
from lelantus.session.rapid.run import RapidRun
from lelantus.session.recording import Event, Header, Recording, RecordingWriter
from lelantus.session.recording.format import RECORDING_FORMAT
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.desk import Desk
from lelantus.session.simulation.eye import SimulatedEye
from lelantus.session.simulation.log import SimulatedLog
from lelantus.session.task import Features, Task
from lelantus.session.timeline import read_trials
from lelantus.study import history
from lelantus.study.enrolment import place_of
from lelantus.study.protocol import FORMAT_VERSION
from lelantus.study.simulate import simulate
from tests.formats.contents import READERS, as_json
from tests.study.making import changed
from tracker.layouts import Layout
from tracker.screen import Screen

VERSION = max(schema.FORMAT.version, RECORDING_FORMAT.version, FORMAT_VERSION)
ARCHIVE = Path(__file__).with_name(f"version-{VERSION}.zip")
MAX_BYTES = 1_000_000
ELSEWHERE = "/simulated-lab"
"""Where the files say that they were made."""
RATE_HZ = 30
SCREEN = Screen()
TOOLS = Features(preset="everything", gaze_rerank=False, gaze_strip=False)


def make_collection(folder):
    """Returns the true shots. Speech, text in the picture and faces stand in for what models find."""
    media, path = folder / "videos", folder / "collection"
    true_shots = generate_footage(media, video_count=1)[:10]
    rows = [f"{shot.video.name},{shot.start_s},{shot.end_s}" for shot in true_shots]
    (folder / "reference.csv").write_text("\n".join(["video,start_s,end_s", *rows]))
    ingest([media], path, shot_reference=folder / "reference.csv")
    with Collection(path) as collection:
        shots = list(collection.shot_ids())
        (media / "still-ø.jpg").write_bytes(collection.keyframe_jpeg(shots[1]))
    (folder / "captions.csv").write_text("file,caption\nstill-ø.jpg,A drawn café\n", encoding="utf-8")
    ingest([media], path, captions=folder / "captions.csv")
    with Writer(path) as writer:
        writer.set_speech(1, "de", [Cue(0.5, 1.5, "Veraltet")], "speech")
        writer.append_features("face_embedding", "stand-in 1", np.eye(2, dtype=np.float16))
        writer.commit()
        writer.set_speech(1, "de", [Cue(0.5, 1.5, "Grüße vom Leuchtturm")], "speech")
        writer.set_speech(1, "de", [Cue(0.5, 1.5, "Greetings from the lighthouse")], "translation")
        writer.set_screen_text(1, "stand-in", [["NEWSFLASH"], *[[]] * (len(shots) - 1)])
        writer.append_features("face_embedding", "stand-in 2", np.eye(writer.shots, dtype=np.float16))
        writer.append_features("faces", "stand-in 2", np.tile(np.float16([1, 0.9, 0.1]), (writer.shots, 1)))
    store_weights(path, {"scene": {**DEFAULT_WEIGHTS["scene"], "text": 7.25}})
    concepts.teach(path, "opening", shots[:4])
    return true_shots


class Sitting:
    """One run of a simulated searcher who does as told."""

    def __init__(self, writer, collection, task, earlier=None):
        self.log = SimulatedLog(None, eye := SimulatedEye(SCREEN, RATE_HZ, np.random.default_rng(0)))
        start_ms = -writer.begin_run(eye.info, 0.0)
        self.log.wait(start_ms)
        self.log.commit()
        self.log._writer = writer
        self.session = SearchSession(collection, Searcher(collection), task, self.log, earlier)
        self.desk = Desk(self.session, SCREEN)

    def do(self, action, *arguments, **named):
        getattr(self.session, action)(*arguments, **named)
        self.desk.paint()
        tiles = self.desk.readable_tiles()
        x, y, width, height = tiles[0][1] if tiles else self.desk.regions["results"]
        self.log.fixate(self.desk.placement.to_screen(x + width / 2, y + height / 2), 250)

    def browse_rapidly(self, type, mode, keys):
        self.session.search(type)
        run = RapidRun(self.session, self.session.view.shot_ids, mode)
        for key in ["", *keys]:
            run.press(key)
            panes = rapid_panes(run, SCREEN.width_px, SCREEN.height_px, 16 / 9, lambda shot: 16 / 9, {})
            self.session.painted(Layout(self.log.now_ms(), self.desk.placement, tuple(panes)))
            run.painted(run.on_view.shots if run.on_view else (), self.log.now_ms())
            self.log.fixate((0.5, 0.5), 250)


@contextmanager
def sitting(writer, collection_path, task, earlier=None):
    with Collection(collection_path) as collection:
        yield (each := Sitting(writer, collection, task, earlier))
        each.log.commit()
    writer.close()


def make_recording(folder):
    """Free search in two runs, with every type of query, and every kind of event that no study has."""
    path, task = folder / "search.sqlite", Task(text="Find shots of a map", features=TOOLS)
    header = Header(participant="simulated", collection=str(folder / "collection"))
    with sitting(RecordingWriter.create(path, header, False), folder / "collection", task) as first:
        do, log, collection = first.do, first.log, first.session.collection
        shots = list(collection.shot_ids())
        do("submit", shots[2])
        do("submit", shots[3], maybe=True)
        do("submit", shots[4])
        do("unsubmit", shots[4])
        log.point_at((0.4, 0.4))
        log.event("click", x=0.4, y=0.4, shot=shots[0], action="similar")
        for type in ("similar", "video", "neighbours", "face"):
            do("search", type, shot=shots[0])
        do("go", -1)
        do("search", "image", evidence=Request(images=(collection.keyframe_jpeg(shots[0]),)))
        do("search", "automatic")
        do("search", "feedback")
        do("search", "best", "opening")
        do("search", "text", "café")
        do("show", first.session.run(first.session.refine(Refinement(("not opening",), False, "video"))))
        do("play", shots[0])
        log.event("play_seek", shot=shots[0], to_s=1.0)
        log.event("play_pause", shot=shots[0], paused=True, at_s=1.0)
        log.event("explain", shot=shots[0], query=first.session.view.query.number)
        log.event("tracker", state="lost", message="Simulated")
        log.event("storage", state="failed", message="Simulated")
        do("pause", "tracker", "One moment")
        log.event("storage", state="restored")
        log.event("tracker", state="restored", message="Simulated")
        do("resume", "tracker")
    (earlier,) = read_trials(Recording(path))
    with sitting(RecordingWriter(path, False), folder / "collection", task, earlier) as second:
        do = second.do
        do("search", "browse")
        do("resize_tiles", 480)
        do("scroll_to", 200)
        do("set_features", TOOLS.model_copy(update={"show_gaze": True}))
        second.browse_rapidly("rapid", "rsvp", ["Space", "J", "Enter"])
        second.browse_rapidly("pages", "pages", ["G"])
        do("search", "similar", shot=shots[5])
        do("promote", 8, second.session.view.shot_ids[-1:])
        do("suggest", [(shots[6], "Looked at")])
        second.log.event("assistance_failed", message="Simulated")
        do("end", "closed")


def make_study(folder, true_shots):
    study = create_study(folder / "study", folder / "collection", true_shots)
    topics = [topic.model_dump() for topic in study.protocol.topics[:2]]
    topics[0]["examples"] = [folder / "videos" / "still-ø.jpg"]
    questions = {
        "before": [{"id": "job", "text": "Your work?", "kind": "choice", "choices": ["News", "Other"]}],
        "after_topic": [{"id": "ease", "text": "How easy was it?"}],
        "end": [{"id": "remarks", "text": "Any remarks?", "kind": "text"}],
    }
    conditions = [{"name": "plain"}, {"name": "rapid", "features": {"preset": "informedia", "tile_px": 300}}]
    settings = {"time_per_topic_s": 9, "calibration": {"points": 5}, "tutorial": {"enabled": False}}
    study.save(
        changed(study.protocol, topics=topics, questionnaires=questions, conditions=conditions, **settings)
    )
    first, _, withdrawn = map(Recording, simulate(study, 3, rate_hz=RATE_HZ))
    for kind, data in [
        ("consent", {}),
        ("calibration", {"points": [[0.5, 0.5]], "succeeded": True}),
        ("override", {"reason": "Simulated", "failures": ["Accuracy"]}),
        ("note", {"text": "Simulated note"}),
        ("answers", {"questionnaire": "before", "trial": None, "answers": {"job": "News"}}),
        ("answers", {"questionnaire": "after_topic", "trial": 1, "answers": {"ease": 4}}),
    ]:
        RecordingWriter.append(first.path, Event(first.end_ms, kind, data))
    # Simulated participants alone never freeze a study.
    history.log_version(study.path, [], place_of(first), "")
    study.save(changed(study.protocol, time_per_topic_s=20), "More time")
    interrupted = study.enrol("sim04", "simulated")
    writer = RecordingWriter.create(interrupted.path, interrupted.header, False)
    with sitting(writer, study.collection_path, interrupted.tasks[0]) as each:
        each.do("submit", each.session.view.shot_ids[0], maybe=True)
    study.exclusions.exclude(first.header.id, topics[1]["id"], "Simulated reason")
    with open_results(study.path) as results, results.withdraw(withdrawn.header.id) as left:
        decide(left.corrected(Correction(apply_drift=True, min_fixation_ms=90)), folder)
    return study


def decide(results, folder):
    with results:
        judging, shots = Judging(results), list(results.collection.shot_ids())
        judging.judge(results.study.protocol.topics[0].id, shots[-1], True)
        findings = results.analyse(n_clusters=3, download=False)
        save_model(findings.model, folder / "interest-model.json")
        findings.merge(findings.topics["group"][-2:])
        findings.rename(findings.topics["group"][0], "Merged")
        best = findings.all_annotations.iloc[0]
        findings.rename(best["group"], "Zeppelins")
        findings.judge(best["group"], best["shot"], True)
        findings.judge(findings.topics["group"][0], shots[0], False)
        findings.set_precision(0.8)
        results.publish(findings, not_real=True)


def move_elsewhere(path, folder):
    """Rewrites every path in a database, and leaves no trace of the old ones."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for _, column, type, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
                if type == "TEXT":
                    change = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                    database.execute(change, [str(folder), ELSEWHERE])
        if path.name == schema.DATABASE_NAME:
            change = "UPDATE documents SET content = ? WHERE name = ?"
            database.execute(change, [f"{ELSEWHERE}/reference.csv".encode(), reference.DOCUMENT])
        database.execute("VACUUM")


def generate(folder):
    true_shots = make_collection(folder)
    make_recording(folder)
    study = make_study(folder, true_shots)
    for name in ("videos", "study/results"):
        shutil.rmtree(folder / name)
    for path in [*folder.glob("*.csv"), *folder.rglob("*.lock")]:
        path.unlink()
    recordings = [*folder.rglob("*.sqlite")]
    for path in [*recordings, study.collection_path / schema.DATABASE_NAME]:
        move_elsewhere(path, folder)
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
    expected = as_json({name: read(folder) for name, read in READERS.items()})
    files["expected.json"] = json.dumps(expected).encode()
    if lacking := set(EVENTS) - {event.kind for path in recordings for event in Recording(path).events()}:
        print(f"No recording has these events. Add them: {', '.join(sorted(lacking))}")
    for name, content in files.items():
        for trace in (folder.name, str(Path(__file__).parents[2])):
            assert trace.encode() not in content, f"{name} holds a path of this machine"
    return files


def main():
    with tempfile.TemporaryDirectory() as scratch:
        files = generate(Path(scratch).resolve())
    size = sum(map(len, files.values()))
    assert size < MAX_BYTES, {name: len(each) for name, each in files.items()}
    with zipfile.ZipFile(ARCHIVE, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    print(f"Wrote {ARCHIVE.name}: {len(files)} files of {size:,} bytes in all.")


if __name__ == "__main__":
    main()
