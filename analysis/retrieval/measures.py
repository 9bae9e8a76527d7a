"""trec_eval's measures. pytrec_eval holds its version 9, so what changed or came later is computed here."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pytrec_eval

Grades = Mapping[str, int]
"""Above 0 is relevant. Below 0 is in the pool, but not judged."""
Scores = dict[str, float]

# In the order of trec_eval's output.
_STANDARD = "num_ret num_rel num_rel_ret map gm_map Rprec bpref recip_rank iprec_at_recall P"
_FURTHER = (
    "recall infAP gm_bpref Rprec_mult utility 11pt_avg binG G ndcg ndcg_rel Rndcg ndcg_cut map_cut "
    "relative_P success set_P set_relative_P set_recall set_map set_F num_nonrel_judged_ret"
)
STANDARD = ("num_q", *_STANDARD.split())
"""The families of measures that trec_eval gives unless asked for others."""
MIN_GEOMETRIC = 1e-5
RBP_PERSISTENCE = 0.9
_FAMILIES = f"{_STANDARD} {_FURTHER}".split()


def score_topics(rankings: Mapping[str, Sequence[str]], qrels: Mapping[str, Grades]) -> dict[str, Scores]:
    """Every measure of `-m all_trec`, for each topic that is in both. A ranking is best first."""
    scores = {}
    for topic in sorted(rankings.keys() & qrels.keys()):
        ranking, grades = rankings[topic], qrels[topic]
        found = _trec_eval(ranking, grades, _FAMILIES)
        found = {name: found[name] for name in sorted(found, key=_place)} | _later_measures(ranking, grades)
        scores[topic] = found if ranking else dict.fromkeys(found, 0.0) | {"num_rel": found["num_rel"]}
        scores[topic] |= {"gm_map": scores[topic]["map"], "gm_bpref": scores[topic]["bpref"]}
    return scores


def summarise(topics: Iterable[Scores]) -> Scores:
    """Counts are added up, gm_ measures get a geometric mean, and the rest a mean."""
    each = list(topics)
    summary = {"num_q": float(len(each))}
    for name in each[0] if each else ():
        values = np.array([scores[name] for scores in each])
        if name.startswith("gm_"):
            summary[name] = float(np.exp(np.log(np.maximum(values, MIN_GEOMETRIC)).mean()))
        else:
            summary[name] = float(values.sum() if name.startswith(("num_", "inum_")) else values.mean())
    return summary


def by_depth(ranking: Sequence[str], grades: Grades, depths: Sequence[int]) -> np.ndarray:
    """Two rows: the AP of the first results down to each depth, and their AP if perfectly re-ranked.

    With the relevant ones first, precision is 1 at each of them, so the second is recall.
    """
    names = [[f"{family}_{depth}" for depth in depths] for family in ("map_cut", "recall")]
    found = _trec_eval(ranking, grades, [*names[0], *names[1]])
    return np.array([[found[name] for name in row] for row in names])


def _trec_eval(ranking: Sequence[str], grades: Grades, measures: Sequence[str]) -> Scores:
    # Its C code gets numbers for names and ranks for scores: it would cut names at a NUL, and round scores.
    numbers = {name: str(number) for number, name in enumerate(dict.fromkeys([*ranking, *grades]))}
    run = {numbers[name]: -float(rank) for rank, name in enumerate(ranking)}
    # It also needs a result and a judged shot, so these stand-ins change no score.
    judged = {numbers[name]: int(grade) for name, grade in grades.items()}
    judged |= {"not relevant": 0} if max(grades.values(), default=-1) < 0 else {}
    evaluator = pytrec_eval.RelevanceEvaluator({"topic": judged}, measures)
    found = evaluator.evaluate({"topic": run or {"unjudged": 0.0}})["topic"]
    return {name: float(np.nan_to_num(value)) for name, value in found.items()}


def _place(name: str) -> tuple[int, float]:
    family, _, cutoff = (name, "", "0") if name in _FAMILIES else name.rpartition("_")
    return _FAMILIES.index(family), float(cutoff)


def _later_measures(ranking: Sequence[str], grades: Grades) -> Scores:
    ranked = np.array([grades.get(name, -1) for name in ranking])
    ranks = np.flatnonzero(ranked > 0) + 1
    best_from = np.maximum.accumulate((np.arange(1, len(ranks) + 1) / ranks)[::-1])[::-1]
    relevant = sum(grade > 0 for grade in grades.values())
    scores = {}
    for level in np.arange(11) / 10:
        needed = max(int(level * relevant + 0.5), 1)  # Version 9 added 0.9.
        scores[f"iprec_at_recall_{level:.2f}"] = best_from[needed - 1] if needed <= len(ranks) else 0
    scores["11pt_avg"] = np.mean(list(scores.values()))
    reached = (1 - RBP_PERSISTENCE) * RBP_PERSISTENCE ** np.arange(len(ranked))
    scores["rbp"] = reached @ np.maximum(ranked, 0) / max([1, *grades.values()])
    scores["rbp_resid"] = (reached @ (ranked < 0) + RBP_PERSISTENCE ** len(ranked)) * (ranked < 0).any()
    scores |= {f"unj_{depth}": (ranked[:depth] < 0).sum() / depth for depth in (5, 10, 20)}
    return {name: float(value) for name, value in scores.items()}
