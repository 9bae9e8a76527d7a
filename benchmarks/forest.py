"""The gaze forest against scikit-learn's plain forest, each from an affinity matrix to proximities."""

import argparse

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from analysis.interest.paper import GazeSVM, pooled_features
from analysis.topics.affinity import affinity_matrix
from analysis.topics.forest import GazeForest
from analysis.topics.homogeneity import gaze_of
from analysis.topics.metrics import nmi
from analysis.topics.scaling import clusters_from_proximities
from benchmarks._common import PeakMemory, best_time_s
from benchmarks._searches import simulated_study


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks forest", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="50 trees, and only 240 subsessions")
    parser.add_argument("--jobs", type=int, default=-1, help="threads for both forests (default: all cores)")
    options = parser.parse_args(arguments)
    svm, n_trees = trained_svm(), 50 if options.quick else 500
    figures = _compare(240, n_trees, svm, options.jobs, repeats=3)
    if not options.quick:
        figures["large"] = _compare(2400, n_trees, svm, options.jobs, repeats=1)
    return figures


def trained_svm(seed: int = 1) -> GazeSVM:
    """Trained as in the paper, on gaze pooled by topic, from other simulated participants."""
    subsessions, views = simulated_study(5, seed=seed)
    shots = (
        views.merge(subsessions[["subsession", "topic"]])
        .groupby(["topic", "shot"], as_index=False)[["fixation_count", "dwell_ms", "submitted"]]
        .sum()
    )
    search_ms = shots["topic"].map(subsessions.groupby("topic")["duration_ms"].sum())
    features = pooled_features(shots["fixation_count"], shots["dwell_ms"], 5, search_ms)
    return GazeSVM().fit(features, shots["submitted"] > 0)


def _compare(n: int, n_trees: int, svm: GazeSVM, n_jobs: int, repeats: int) -> dict:
    subsessions, views = simulated_study(n // 40, (10, 10))
    affinity, _ = affinity_matrix(subsessions, views, download=False)
    found = {}

    def ours() -> None:
        forest = GazeForest(svm=svm, n_trees=n_trees, n_jobs=n_jobs)
        found["ours"] = forest.fit(affinity, gaze=gaze_of(subsessions, views)).proximities()

    def peer() -> None:
        found["peer"] = _plain_proximities(affinity, n_trees, n_jobs)

    GazeForest(n_trees=1).fit(affinity).proximities()  # Numba compiles once for each installation.
    with PeakMemory() as memory:
        ours_s = best_time_s(ours, repeats)
    peer_s = best_time_s(peer, repeats)
    print(f"{n} simulated subsessions: gaze forest {ours_s:.2f} s, scikit-learn {peer_s:.2f} s")
    return {
        "ratio": ours_s / peer_s,
        "subsessions": n,
        "trees": n_trees,
        "seconds": ours_s,
        "peer_seconds": peer_s,
        "peak_mb": memory.peak_mb,
        "nmi": _score(found["ours"], subsessions),
        "peer_nmi": _score(found["peer"], subsessions),
    }


def _plain_proximities(affinity: np.ndarray, n_trees: int, n_jobs: int) -> np.ndarray:
    n = len(affinity)
    rows = np.vstack([affinity, np.random.default_rng(0).permuted(affinity, axis=0)])
    forest = RandomForestClassifier(n_trees, n_jobs=n_jobs, random_state=0).fit(rows, np.arange(2 * n) < n)
    leaves = forest.apply(affinity)
    columns = (leaves + np.arange(n_trees) * (leaves.max() + 1)).ravel()
    in_leaf = sparse.csr_matrix((np.ones(leaves.size), columns, np.arange(n + 1) * n_trees))
    return (in_leaf @ in_leaf.T).toarray() / n_trees


def _score(proximities: np.ndarray, subsessions: pd.DataFrame) -> float:
    return nmi(subsessions["topic"], clusters_from_proximities(proximities, [4])[4])
