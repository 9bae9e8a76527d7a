"""Section B.4: a shot gets the concepts that are common to the regions that resemble its own."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils.extmath import randomized_svd

from analysis.concepts.base import Detector
from analysis.concepts.modalities import field
from analysis.concepts.shots import REGIONS

MAX_SHOTS = 5000
CHUNK_REGIONS = 1024
WALK_STEPS = 20


class CommonRelationships(Detector):
    """A random walk with restart over a graph of keyframes, their regions, and links between alike regions.

    A new keyframe's walk starts at the known regions nearest its own. Its score is the share of the walk's
    visits to keyframes that go to those with the concept. Each region's share is worked out when fitting.
    """

    def __init__(
        self, neighbours: int = 10, restart: float = 0.5, dimensions: int = 64, random_state: int | None = 0
    ) -> None:
        self.neighbours = neighbours
        self.restart = restart
        self.dimensions = dimensions
        self.random_state = random_state

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        # Past the limit, shots with the rarest concepts stay.
        rarity = ((labels == 1) / (labels == 1).sum(axis=0).clip(1)).max(axis=1)
        kept = np.lexsort((check_random_state(self.random_state).random_sample(len(labels)), -rarity))[
            :MAX_SHOTS
        ]
        regions, labels = field(inputs[kept], REGIONS), labels[kept]
        shots, each = regions.shape[:2]
        flat = regions.reshape(shots * each, -1)
        self.mean_ = flat.mean(axis=0)
        count = min(self.dimensions, *flat.shape)
        self.axes_ = randomized_svd(flat - self.mean_, count, n_iter=2, random_state=self.random_state)[2].T
        self.regions_ = self._reduced(flat).astype(np.float16)

        owners = np.repeat(np.arange(shots), each)
        alike = self._links(self.regions_.astype(np.float32), owners)
        belongs = sparse.csr_array((np.ones(len(flat)), (np.arange(len(flat)), owners)))
        # From a region, half of the steps go to its keyframe and half to the regions like it.
        steps = normalize(
            sparse.block_array([[normalize(alike + alike.T, "l1"), belongs], [belongs.T, None]]), "l1"
        )
        at_keyframes = np.hstack([labels == 1, ~np.isnan(labels)])
        rewards = visits = np.vstack([np.zeros((len(flat), at_keyframes.shape[1])), at_keyframes])
        for _ in range(WALK_STEPS):
            visits = rewards + (1 - self.restart) * (steps @ visits)
        self.visits_ = visits[: len(flat)].astype(np.float32)

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        regions = field(inputs, REGIONS)
        starts = self._links(self._reduced(regions.reshape(-1, regions.shape[2])))
        visits = (starts @ self.visits_).reshape(len(regions), regions.shape[1], -1).mean(axis=1)
        shown, judged = np.split(visits, 2, axis=1)
        return np.log(shown + 1e-4) - np.log((judged - shown).clip(0) + 1e-4)

    def _reduced(self, flat: np.ndarray) -> np.ndarray:
        return normalize((flat - self.mean_) @ self.axes_)

    def _links(self, vectors: np.ndarray, owners: np.ndarray | None = None) -> sparse.csr_array:
        """From each vector to its nearest known regions, leaving out those of its own keyframe."""
        known = self.regions_.astype(np.float32)
        count, nearest = min(self.neighbours, len(known)), []
        for start in range(0, len(vectors), CHUNK_REGIONS):
            distances = -vectors[start : start + CHUNK_REGIONS] @ known.T
            if owners is not None:
                distances[owners[start : start + CHUNK_REGIONS, None] == owners] = np.inf
            nearest.append(np.argpartition(distances, count - 1, axis=1)[:, :count].copy())
        columns = np.concatenate(nearest).ravel()
        starts = np.arange(len(vectors) + 1) * count
        return sparse.csr_array(
            (np.full(len(columns), 1 / count), columns, starts), (len(vectors), len(known))
        )
