"""The kinds of vector that shots are searched by, and the names under which their indexes are stored."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lelantus.collection.model import Snapshot

# Median distances between unrelated photos. They are fixed, so that a score never depends on what else
# the collection holds. docs/methods/search.md says how they were fitted.
TYPICAL_L1 = {
    "colour_layout": 111,
    "scalable_colour": 564,
    "colour_structure": 2578,
    "edge_histogram": 169,
    "homogeneous_texture": 1586,
}


class Space(NamedTuple):
    name: str
    scales: Mapping[str, float]
    """The feature sets that stand side by side in a vector, each with what it is divided by."""
    code_bytes: int
    index_from_rows: int = 5000
    """Fewer vectors are scanned as they are."""
    by_product: bool = True
    """Otherwise, by distance."""

    @property
    def codes(self) -> str:
        """The feature set that holds the index."""
        return f"{self.name}_codes"

    def rows(self, snapshot: Snapshot) -> int:
        return min(snapshot.features[name].rows if name in snapshot.features else 0 for name in self.scales)

    def vectors(self, matrices: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.hstack([matrices[name].astype(np.float32) / scale for name, scale in self.scales.items()])

    def origin(self, snapshot: Snapshot) -> str:
        """How the name of an index's quantiser starts, if it was made from these versions of the features."""
        return (
            f"{self.name} index of {'.'.join(str(snapshot.features[name].version) for name in self.scales)} "
        )


SPACES = {
    space.name: space
    for space in (
        Space("embedding", {"embedding": 1}, 128),
        Space("face_embedding", {"face_embedding": 1}, 32),
        Space("descriptors", TYPICAL_L1, 48, index_from_rows=200_000, by_product=False),
    )
}
