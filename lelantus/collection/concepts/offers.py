"""What a collection offers to learn from, and which taught concepts have fallen behind it."""

from lelantus.collection.concepts.records import Lesson
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection

DESCRIPTORS: dict[str, tuple[str, ...]] = {
    "colour": ("colour_layout", "scalable_colour", "colour_structure"),
    "texture": ("homogeneous_texture",),
    "edges": ("edge_histogram",),
}
TEXT_KINDS = ("subtitles", "speech", "translation", "screen")
"""What is heard or seen in the footage itself."""
GRID = "grid"
"""Stands for the model of regions that are described without one."""


def offered(collection: Collection, snapshot: Snapshot, last_row: int) -> dict[str, str]:
    """The modalities that have reached this row, each with its model."""
    reached = {name for name, pin in snapshot.features.items() if pin.rows > last_row}
    found = {modality: "" for modality, names in DESCRIPTORS.items() if set(names) <= reached}
    found |= {"text": "", "regions": GRID}
    if "embedding" in reached:
        names = reached & {"embedding", "regions"}
        found |= {name: collection.feature_model(name, snapshot) for name in sorted(names)}
    return found


def needs_relearning(collection: Collection, snapshot: Snapshot, lesson: Lesson) -> bool:
    """Embeddings have come since it was taught, or those that it reads now come from another model."""
    now = offered(collection, snapshot, lesson.last_row)
    return "embedding" in now and now["embedding"] != lesson.offered.get("embedding")


def scoring_work(collection: Collection, snapshot: Snapshot, lesson: Lesson) -> tuple[str, int]:
    """What to record as the model of its scores, and how many shots can be scored now."""
    model, end = lesson.token, snapshot.shots
    for name in ("embedding", "regions"):
        if name in lesson.modalities and lesson.offered[name] != GRID:
            same = (
                name in snapshot.features and collection.feature_model(name, snapshot) == lesson.offered[name]
            )
            end = min(end, snapshot.features[name].rows if same else 0)
    # Stored scores never change. So when these inputs grow, the scores are made again as a new version.
    growing = ["end_embedding"] * ("embedding" in lesson.modalities)
    growing += ["speech", "screen-text"] * ("text" in lesson.modalities)
    for name in growing:
        if pin := snapshot.features.get(name):
            model += f", {name} {pin.version}:{pin.rows}"
    return model, end
