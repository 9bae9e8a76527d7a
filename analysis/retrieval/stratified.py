"""Scores inferred from a pool whose strata were sampled at different rates.

The method is Yilmaz, Kanoulas and Aslam's (SIGIR 2008), with the constants of NIST's sample_eval.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.retrieval.measures import Grades, Scores

SMOOTHING = 1e-5
"""In a stratum with no judged shot so far, a third are taken to be relevant."""
PRECISION_DEPTHS = (10, 100, 1000)


def inferred_scores(
    ranking: Sequence[str], grades: Grades, strata: Mapping[str, str], max_results: int = 1000
) -> Scores:
    """For one topic. A shot outside the pool is not relevant. xinfAP is what sample_eval calls infAP."""
    number_of = {stratum: number for number, stratum in enumerate(dict.fromkeys(strata.values()))}
    pool_strata = np.array([number_of[strata[name]] for name in grades], dtype=int)
    pool_grades = np.array(list(grades.values()))
    sampled = np.bincount(pool_strata, pool_grades >= 0)
    stands_for = np.bincount(pool_strata) / np.maximum(sampled, 1)
    relevant = stands_for[pool_strata] @ (pool_grades > 0)

    ranking = ranking[:max_results]
    ranks = np.arange(1, len(ranking) + 1)
    in_stratum = np.array([number_of.get(strata.get(name, " "), -1) for name in ranking], dtype=int)
    ranked = np.array([grades.get(name, -1) for name in ranking])
    found = np.zeros(len(ranking) + 1)
    gain = 0.0
    for stratum in np.unique(in_stratum[in_stratum >= 0]):
        its = in_stratum == stratum
        pooled, judged, hits = (np.cumsum(its & which) for which in (True, ranked >= 0, ranked > 0))
        found[1:] += pooled * (hits + SMOOTHING) / (judged + 3 * SMOOTHING)
        gain += (its * np.maximum(ranked, 0) / np.log2(ranks + 1)).sum() * pooled[-1] / max(judged[-1], 1)
    precisions = (1 + found[:-1]) / ranks
    total = (precisions * stands_for[in_stratum])[ranked > 0].sum()
    best_gain = _best_gain(pool_grades, stands_for[pool_strata], max_results)
    scores = {
        # Where more are relevant than a run may hold, a full run of them scores 1.
        "xinfAP": total / min(relevant, max_results) if relevant else 0,
        "infNDCG": gain / best_gain if best_gain else 0,
        **{f"iP{depth}": found[min(depth, len(ranking))] / depth for depth in PRECISION_DEPTHS},
        "inum_rel_ret": found[-1],
        "inum_rel": relevant,
    }
    return {name: float(value) for name, value in scores.items()}


def _best_gain(grades: np.ndarray, stands_for: np.ndarray, max_results: int) -> float:
    gain, above = 0.0, 0.0
    for grade in np.unique(grades[grades > 0])[::-1]:
        count = stands_for[grades == grade].sum()
        ranks = above + np.arange(1, int(count + 1e-9) + 1)
        gain += (grade / np.log2(ranks[ranks <= max_results] + 1)).sum()
        above += count
    return gain
