"""Small collections of drawn pictures, with made-up embeddings where a test needs them."""

import json

import numpy as np

from lelantus.collection import Collection, is_collection
from lelantus.collection.analysers import understand
from lelantus.collection.concepts import ready
from lelantus.collection.concepts.vocabulary import PHRASES
from lelantus.collection.descriptors import describe
from lelantus.collection.media import DescribedShot, Media
from lelantus.collection.models.siglip import MODEL
from lelantus.collection.pictures import to_jpeg
from lelantus.collection.qualities import to_row
from lelantus.collection.writer import Writer
from lelantus.search import filters
from tests.collection.media import scene


def add_pictures(path, names, motion=None, captions=None):
    """A name that starts with `red` gives a red picture."""
    first = len(Collection(path)) if is_collection(path) else 0
    with Writer(path) as writer:
        for row, name in enumerate(names, first):
            picture = scene(row, (64, 48))
            if name.startswith("red"):
                picture = picture // 3 + np.uint8([170, 0, 0])
            features = describe(picture) | {
                "motion": to_row("motion", (motion or {}).get(name, {})),
                "qualities": to_row("qualities", {"thirds": row % 2}),
            }
            media = Media(f"v{row}", True, [DescribedShot(0, 0, 0, to_jpeg(picture), features)])
            file = path.parent / f"{name}.jpg"
            video = writer.add_media(media, file, 1, "test")
            writer.remember_file(video, file, 1)
            if captions:
                writer.set_description(video, "caption", "captions.csv", [captions(name)])
    return path


def meaning(*phrases):
    """A synthetic embedding that lies about as near these phrases as a photo's would."""
    vectors = ready.phrase_vectors(MODEL.default)
    own = np.mean([vectors[PHRASES.index(phrase)] for phrase in phrases], axis=0) - vectors.mean(axis=0)
    return 0.3 * own / np.linalg.norm(own)


def add_features(path, name, rows, model=MODEL.default, dtype=np.float16):
    with Writer(path) as writer:
        writer.append_features(name, model, np.array(rows, dtype))
    assert not understand(path, "concepts").problems()


def add_objects(path, classes, rows):
    with Writer(path) as writer:
        writer.set_document("objects of detector", json.dumps(classes).encode())
    add_features(path, "objects", rows, "detector", np.uint8)


def passing(path, *typed, snapshot=None):
    """The names of the pictures that pass."""
    with Collection(path, snapshot) as collection:
        mask, strength = filters.apply(collection, collection.snapshot(), typed)
        assert ((strength >= 0) & (strength <= 1)).all()
        return {shot.video.stem for shot in collection.shots(collection.ids_at(np.flatnonzero(mask)))}
