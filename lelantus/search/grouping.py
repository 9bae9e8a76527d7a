"""Results gathered by video or story, with the groups ranked by their best shots."""

import numpy as np

from lelantus.collection.spaces import TYPICAL_L1
from lelantus.search import concepts
from lelantus.search.evidence import Scope

MAX_STORY_GAP_SHOTS = 12
LINK_SHOTS = 3
NEW_SCENE_DISTANCE = 0.75
"""In typical distances between unrelated photos."""
SUPPORT = (0.6, 0.25, 0.15)
"""What a group's best three shots count in its score."""


def groups_of(scope: Scope, rows: np.ndarray, by: str) -> np.ndarray:
    """For each of the rows, the first of them that is in its group."""
    order = np.argsort(rows)
    rows = rows[order]
    videos = scope.collection.video_spans(rows)[:, 0]
    joined = videos[1:] == videos[:-1]
    if by == "story":
        joined &= np.diff(rows) <= MAX_STORY_GAP_SHOTS
        gaps = [np.arange(rows[at] + 1, rows[at + 1] + 1) for at in np.flatnonzero(joined)]
        if gaps:
            between = np.concatenate(gaps)
            stories = np.searchsorted(between[_begins_story(scope, between)], rows, "right")
            joined &= stories[1:] == stories[:-1]
    groups = np.empty_like(rows)
    groups[order] = np.maximum.accumulate(np.where(np.append(False, joined), -1, rows))
    return groups


def group_scores(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For shots that come best first. Places that a small group cannot fill count as the lowest result."""
    members: dict[int, list[float]] = {}
    for group, score in zip(groups.tolist(), scores.tolist(), strict=True):
        members.setdefault(group, []).append(score)
    filler = [scores[-1]] * len(SUPPORT)
    score_of = {group: np.dot(SUPPORT, (its + filler)[: len(SUPPORT)]) for group, its in members.items()}
    return np.array([score_of[group] for group in groups.tolist()])


def labels(scope: Scope, groups: np.ndarray, by: str) -> list[str]:
    firsts = np.unique(groups)
    label_of: dict[int, str] = {}
    taken = set()
    for first, shot in zip(
        firsts.tolist(), scope.collection.shots(scope.collection.ids_at(firsts)), strict=True
    ):
        minutes, seconds = divmod(int(shot.start_s), 60)
        label = shot.video.name + ("" if by == "video" or shot.is_image else f", from {minutes}:{seconds:02}")
        # Files in different folders may share a name.
        label_of[first] = f"{label} ({len(label_of) + 1})" if label in taken else label
        taken.add(label)
    return [label_of[group] for group in groups.tolist()]


def _begins_story(scope: Scope, rows: np.ndarray) -> np.ndarray:
    """Where an anchor comes on; with none around, where nothing after the cut looks familiar."""
    around = scope.around(rows, range(-MAX_STORY_GAP_SHOTS, MAX_STORY_GAP_SHOTS + 1))
    here = MAX_STORY_GAP_SHOTS
    linked = around[:, here - LINK_SHOTS : here + LINK_SHOTS]
    needed, slots = np.unique(np.maximum(linked, 0), return_inverse=True)
    distances = np.zeros((len(rows), LINK_SHOTS, LINK_SHOTS))
    for name, typical in TYPICAL_L1.items():
        values = scope.features(name, needed).astype(np.int16)[slots.reshape(linked.shape)]
        gaps = np.abs(values[:, :LINK_SHOTS, None] - values[:, None, LINK_SHOTS:])
        distances += gaps.sum(axis=3, dtype=np.int32) / (typical * len(TYPICAL_L1))
    inside = (linked[:, :LINK_SHOTS, None] >= 0) & (linked[:, None, LINK_SHOTS:] >= 0)
    new_scene = ~(inside & (distances < NEW_SCENE_DISTANCE)).any(axis=(1, 2))

    if "anchor" not in concepts.names(scope.collection, scope.snapshot):
        return np.asarray(new_scene)
    needed, slots = np.unique(np.maximum(around, 0), return_inverse=True)
    anchors = (
        concepts.scores(scope.collection, scope.snapshot, "anchor", needed)[slots.reshape(around.shape)]
        >= 0.5
    )
    anchors &= around >= 0
    return np.where(anchors.any(axis=1), anchors[:, here] & ~anchors[:, here - 1], new_scene)
