"""What a kept set of files holds, as the product reads it. Only what is stored: nothing that is derived."""

import json
import zlib
from dataclasses import astuple

import numpy as np

from analysis.interest.saving import load_model
from lelantus.collection import Collection, publishing
from lelantus.results.decisions import Decisions
from lelantus.search import concepts
from lelantus.search.weights import stored_weights
from lelantus.session.recording import Recording
from lelantus.session.timeline import read_trials
from lelantus.study import Study


def as_json(value):
    return json.loads(json.dumps(value, default=str))


def checksum(value):
    return zlib.crc32(value if isinstance(value, bytes) else json.dumps(value, default=str).encode())


def of_collection(folder):
    with Collection(folder / "collection") as collection:
        snapshot, ids = collection.snapshot(), list(collection.shot_ids())
        texts = collection.texts(range(len(ids)), snapshot)
        return {
            "snapshot": [snapshot.revision, snapshot.token, snapshot.annotations],
            "shots": [[each.id, each.video.name, *astuple(each)[3:7]] for each in collection.all_shots()],
            "keyframes": [checksum(collection.keyframe_jpeg(shot)) for shot in ids],
            "aliases": collection.aliases(ids),
            "texts": [sorted([*key, text] for key, text in each.items()) for each in texts],
            "features": {
                name: [
                    collection.feature_model(name, snapshot),
                    checksum(collection.features(name, snapshot).tobytes()),
                ]
                for name in snapshot.features
            },
            "published": publishing.published(collection.path),
            "taught": {
                name: [round(float(score), 3) for score in concepts.scores(collection, snapshot, name)]
                for name in concepts.taught(collection, snapshot)
            },
            "weights": stored_weights(collection, snapshot)["scene"],
        }


def of_recording(folder, path="search.sqlite"):
    recording = Recording(folder / path)
    recording.verify()
    header, samples = recording.header, recording.samples()
    return {
        "header": [
            header.id,
            header.participant,
            header.created,
            header.screen.width_px,
            header.detector.method,
        ],
        "runs": [[run.start_ms, run.end_ms, run.source.kind, run.closed] for run in recording.runs],
        "samples": {name: checksum(samples[name].tobytes()) for name in samples.dtype.names},
        "events": checksum([[event.t_ms, event.kind, event.data] for event in recording.events()]),
        "pointer": checksum(recording.pointer().tobytes()),
        "shots": checksum(sorted(recording.shots().values())),
        "layouts": checksum(
            [
                [
                    layout.t_ms,
                    layout.placement,
                    pane.name,
                    pane.rect,
                    pane.tiles,
                    pane.scroll_px,
                    pane.details,
                ]
                for layout in recording.layouts()
                for pane in layout.panes
            ]
        ),
        "trials": [
            {
                "topic": trial.topic,
                "queries": [query.type for query in trial.queries.values()],
                "basket": list(trial.basket),
                "maybes": sorted(trial.maybes),
                "images": {name: checksum(jpeg) for name, jpeg in trial.images.items()},
            }
            for trial in read_trials(recording)
        ],
    }


def of_study(folder):
    study, decisions = Study(folder / "study"), Decisions(folder / "study")
    protocol, settings = study.protocol, decisions.settings()
    with study.open_collection() as pinned:
        truth, revision = study.truth(pinned), pinned.snapshot().revision
    return {
        "protocol": [protocol.name, protocol.time_per_topic_s, protocol.tracker.name],
        "topics": [[topic.id, topic.text, topic.examples, topic.keywords] for topic in protocol.topics],
        "conditions": [
            [each.name, each.features.rsvp, each.features.tile_px] for each in protocol.conditions
        ],
        "questions": [question.id for _, questions in protocol.questionnaires for question in questions],
        "amendments": [[each.reason, each.changes] for each in study.amendments()],
        "pinned": revision,
        "truth": sorted(truth[["topic", "shot", "relevant"]].to_numpy(object).tolist()),
        "participants": {
            each.code: [each.state, each.kind, each.trials_done] for each in study.participants()
        },
        "recordings": [of_recording(folder, each.path) for each in study.recordings()],
        "left out": study.left_out(),
        "withdrawals": [each.recording_id for each in study.withdrawals.read()],
        "exclusions": [[each.recording_id, each.topic, each.reason] for each in study.exclusions.read()],
        "settings": [
            settings.precision,
            settings.correction.apply_drift,
            settings.correction.min_fixation_ms,
        ],
        "names": [each.name for each in decisions.names.read()],
        "groupings": [sorted(each.topic.subsessions) for each in decisions.groupings.read()],
        "verdicts": [each.accepted for each in decisions.verdicts.read()],
        "publications": [
            [each.source, each.count, each.recordings] for each in decisions.publications.read()
        ],
    }


def of_interest_model(folder):
    return {"weights": np.asarray(load_model(folder / "interest-model.json").weights_).tolist()}


READERS = {
    "collection": of_collection,
    "recording": of_recording,
    "study": of_study,
    "interest model": of_interest_model,
}
