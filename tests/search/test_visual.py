import cv2
import numpy as np
from scipy.spatial.distance import pdist

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.collection.pictures import read_picture
from lelantus.search import NEAR_DUPLICATE_DISTANCE, Searcher

PHOTOS = 200


def altered(picture, random):
    """Up to 8% cropped from each side, up to 10% brighter or darker."""
    height, width = picture.shape[:2]
    left, right, top, bottom = (random.uniform(0, 0.08, 4) * (width, width, height, height)).astype(int)
    return cv2.convertScaleAbs(
        picture[top : height - bottom, left : width - right], alpha=random.uniform(0.9, 1.1)
    )


def test_altered_photos_are_found_and_are_near_duplicates(public_data, tmp_path):
    random = np.random.default_rng(0)
    photos = sorted((public_data("coco") / "images").iterdir())[:PHOTOS]
    copies = [tmp_path / f"copy{index}.jpg" for index in range(PHOTOS)]
    for photo, copy in zip(photos, copies, strict=True):
        cv2.imwrite(
            str(copy), altered(read_picture(photo), random)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 50]
        )
    ingest([*photos, *copies], tmp_path / "collection")
    with Collection(tmp_path / "collection") as collection:
        searcher, ids = Searcher(collection), list(collection.shot_ids())
        pairs = zip(ids[:PHOTOS], ids[PHOTOS:], strict=True)
        nearest = np.mean([searcher.similar(photo, 2).shot_ids == [photo, copy] for photo, copy in pairs])
        vectors = searcher.near_duplicate_vectors(ids)
    recall = (np.linalg.norm(vectors[:PHOTOS] - vectors[PHOTOS:], axis=1) <= NEAR_DUPLICATE_DISTANCE).mean()
    false_rate = (pdist(vectors[:PHOTOS]) <= NEAR_DUPLICATE_DISTANCE).mean()
    print(f"nearest {nearest}, recall {recall}, false rate {false_rate}")
    assert min(nearest, recall) >= 0.97
    assert false_rate < 0.001
