"""What a shot shows as it ends. Where the camera moves, that differs from its keyframe."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from lelantus.collection.analysers.base import Describe, keyframes, rows_done
from lelantus.collection.analysers.embedding import SiglipAnalyser
from lelantus.collection.media import video_id_of
from lelantus.collection.model import Shot
from lelantus.collection.models import siglip
from lelantus.collection.reader import Collection
from lelantus.errors import UserError
from lelantus.progress import Progress

BEFORE_END_S = 0.25
"""The very last frames may already belong to a dissolve."""
MOVES = ("moving-camera", "pan", "tilt", "zoom")


class Endings(SiglipAnalyser):
    name = "endings"
    gain = "Filters can ask what a pan or a zoom ends on."
    feature_sets = ("end_embedding",)
    cost = 0.5
    batch_size = 8

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            model = self.model(collection)
            moving = _moving(
                collection, range(rows_done(collection, "end_embedding", model), len(collection))
            )
            shots = (collection.shot(collection.ids_at([row])[0]) for row in moving)
            # An unplugged disk must not leave keyframes standing in for good.
            if moving and not any(shot.video.exists() for shot in shots):
                video = collection.shot(collection.ids_at(moving[:1])[0]).video
                raise UserError(f"{video} is not there. Put it back, or ingest it where it is now.")
            ends = _Ends(model)
            self.run_with(model, collection, progress, ends)
        if ends.unread:
            raise UserError(
                f"{len(ends.unread):,} videos are missing, changed or damaged, such as {min(ends.unread)}. "
                "Their keyframes stand for their shots' ends, and the rest are done."
            )

    def load(self, model: str) -> Describe:
        return _Ends(model)


class _Ends:
    def __init__(self, model: str) -> None:
        self.unread: set[Path] = set()
        self._model = model
        self._checked_video_id = ""

    def __call__(self, collection: Collection, rows: range) -> Mapping[str, np.ndarray]:
        pictures = {row: self._last_picture(collection, row) for row in _moving(collection, rows)}
        embedded, snapshot = rows_done(collection, "embedding", self._model), collection.snapshot()
        vectors = []
        for row in rows:
            picture = pictures.get(row)
            if picture is None and row < embedded:
                vectors.append(collection.features_at("embedding", snapshot, [row]))
            else:
                vectors.append(
                    self._encoder.pictures(keyframes(collection, [row]) if picture is None else [picture])
                )
        return {"end_embedding": np.concatenate(vectors).astype(np.float16)}

    @cached_property
    def _encoder(self) -> siglip.Encoder:
        return siglip.bulk_encoder(self._model)

    def _last_picture(self, collection: Collection, row: int) -> np.ndarray | None:
        from av import FFmpegError

        from lelantus.collection.pictures import KEYFRAME_SIDE_PX
        from lelantus.collection.seeking import picture_at

        shot, last_shot = collection.shots(collection.ids_at([row, collection.video_spans([row])[0, 1] - 1]))
        time_s = max(shot.keyframe_s, shot.end_s - BEFORE_END_S)
        try:
            if shot.video not in self.unread and self._is_unchanged(shot):
                return picture_at(shot.video, time_s, last_shot.end_s, KEYFRAME_SIDE_PX)
        except (OSError, FFmpegError, UserError):
            pass
        self.unread.add(shot.video)
        return None

    def _is_unchanged(self, shot: Shot) -> bool:
        if self._checked_video_id != shot.video_id:
            self._checked_video_id = video_id_of(shot.video)
        return self._checked_video_id == shot.video_id


def _moving(collection: Collection, rows: range) -> list[int]:
    """Those that any motion filter can give, even relaxed."""
    from lelantus.collection.qualities import NAMED

    snapshot = collection.snapshot()
    if "motion" not in snapshot.features:
        return []
    motion = collection.features("motion", snapshot)[rows.start : rows.stop]
    moves = np.any([NAMED[name].score(motion) >= NAMED[name].relaxed for name in MOVES], axis=0)
    return (rows.start + np.flatnonzero(moves)).tolist()


ANALYSER = Endings()
