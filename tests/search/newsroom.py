"""A synthetic collection, with embeddings, concepts and faces made up to fit what each shot stands for."""

import json
import zlib
from dataclasses import dataclass

import numpy as np

from lelantus.collection.concepts import records
from lelantus.collection.concepts.codes import to_codes
from lelantus.collection.descriptors import describe
from lelantus.collection.media import Cue, DescribedShot, Media
from lelantus.collection.pictures import to_jpeg
from lelantus.collection.writer import Writer
from tests.collection.media import scene

MODEL = "stand-in"
WIDTH = 256
SHOT_S = 4
DARK_SET = 3
CONCEPTS = ("face", "anchor", "graphics", "outdoor", "boat")


@dataclass
class Take:
    shows: str
    said: str = ""
    concepts: str = ""
    face: str = ""
    set: int | None = None
    """Takes on one set have the same picture."""


def vector(words):
    total = sum(np.random.default_rng(zlib.crc32(word.encode())).normal(size=WIDTH) for word in words)
    return (total / np.linalg.norm(total)).astype(np.float32)


class StandInEncoder:
    """Like SigLIP's, its texts lie only a little nearer to their pictures than to others."""

    def texts(self, texts):
        words = [
            [word for word in text.lower().strip(".").split() if word not in ("a", "photo", "of")]
            for text in texts
        ]
        return np.array([0.15 * vector(its or ["nothing"]) for its in words])

    def pictures(self, pictures):
        return np.array([vector(["horse"]) for _ in pictures])


def add(path, videos, analysed=True):
    with Writer(path) as writer:
        for name, takes in videos.items():
            shots = []
            for index, take in enumerate(takes):
                picture = scene(
                    zlib.crc32(f"{name}{index}".encode()) if take.set is None else take.set, (64, 36)
                )
                picture //= 4 if take.set == DARK_SET else 1
                start_s = index * SHOT_S
                shots.append(
                    DescribedShot(start_s, start_s + SHOT_S, start_s, to_jpeg(picture), describe(picture))
                )
            cues = [
                Cue(shot.start_s + 1, shot.start_s + 3, take.said)
                for shot, take in zip(shots, takes, strict=True)
                if take.said
            ]
            file = path.parent / f"{name}.mp4"
            video = writer.add_media(Media(f"v{name}", False, shots, {"en": cues}), file, 1, "test")
            writer.remember_file(video, file, 1)
            if analysed:
                _analyse(writer, name, takes)
    return path


def _analyse(writer, name, takes):
    def append(feature_set, rows, dtype=np.float16):
        writer.append_features(feature_set, MODEL, np.array(rows, dtype))

    own = [f"{name}{index}" for index in range(len(takes))]
    append("embedding", [vector([*take.shows.split(), word]) for take, word in zip(takes, own, strict=True)])
    append("faces", [[1, 0.9, 0.1] if take.face else [0, 0, 0] for take in takes])
    faces = [
        vector([take.face, take.face, word]) * bool(take.face) for take, word in zip(takes, own, strict=True)
    ]
    append("face_embedding", faces)
    shown = np.array(
        [[name in [*take.concepts.split(), take.face and "face"] for name in CONCEPTS] for take in takes]
    )
    append(records.READY_SET, to_codes(np.where(shown, 4, -7)), np.uint8)
    writer.set_document(records.columns_document(MODEL), json.dumps(CONCEPTS).encode())


def filler(count):
    return [Take(f"thing{index}") for index in range(count)]


VIDEOS = {
    "news": [
        Take("studio", "Today Tony Blair visited a shipyard.", "anchor", "host", set=1),
        Take("crowd", face="blair"),
        Take("chart", concepts="graphics"),
        Take("harbour", concepts="outdoor boat"),
        Take("studio", "Now the weather, with storms and floods.", "anchor", "host", set=1),
        Take("map", "Storms will bring floods to the coast, says Angela Merkel.", "graphics"),
        Take("rain", "Mr Blair saw the floods.", "outdoor"),
    ],
    "ride": [Take("field"), Take("horse", concepts="outdoor"), Take("gate"), Take("map"), *filler(4)],
    "reverse": [Take("map"), Take("horse", concepts="outdoor"), *filler(5), Take("map")],
    "talk": [
        Take("desk", "never look a gift horse in the mouth", set=2),
        Take("desk", set=2),
        Take("desk", "we had tea then biscuits", set=2),
        Take("lawn", face="blair", set=DARK_SET),
        Take("lawn", "天安门 广场", set=DARK_SET),
        Take("lawn", "das Wasser", set=DARK_SET),
    ],
    "stable": [
        Take("horse pony"),
        Take("horse saddle"),
        Take("pony"),
        Take("saddle"),
        Take("horse"),
        *filler(12),
    ],
}
