"""A run against qrels: pairing their topics and their names for shots, and scoring it."""

from dataclasses import dataclass, field

from analysis.retrieval import Scores, inferred_scores, score_topics, summarise
from lelantus.collection import Collection
from lelantus.collection.files import IMAGE_SUFFIXES
from lelantus.collection.names import folded
from lelantus.errors import UserError
from lelantus.study.judgements import Qrels, shots_named
from lelantus.study.runs import Run

MAX_RESULTS = 1000
"""What TRECVID's search tasks allow a run for each topic."""


@dataclass
class Evaluation:
    name: str
    overall: Scores
    topics: dict[str, Scores]
    first_grades: dict[str, list[int | None]]
    """Of each topic's first ten results. None is a shot that the qrels do not list."""
    is_sampled: bool
    notes: list[str] = field(default_factory=list)


def evaluate(
    run: Run,
    qrels: Qrels,
    collection: Collection | None = None,
    *,
    all_topics: bool = False,
    max_results: int | None = None,
) -> Evaluation:
    """Over the topics that are in both, or with `all_topics` over all that are judged, as by trec_eval -c.

    With a collection, either may name a shot by its id, its alias or its file.
    """
    paired = qrels.for_topics(list(run.rankings), keep_others=True)
    unjudged = [topic for topic in run.rankings if topic not in paired.grades]
    absent = [topic for topic in paired.grades if topic not in run.rankings]
    if len(unjudged) == len(run.rankings):
        raise UserError(
            f"The run's topics, such as {', '.join(unjudged[:2])}, are not among those judged, such as "
            f"{', '.join(absent[:2]) or 'none'}. Give both the same ids."
        )
    rankings = {topic: names for topic, names in run.rankings.items() if topic in paired.grades}
    rankings |= {topic: [] for topic in absent if all_topics}
    paired, notes = paired.for_topics(list(rankings)), []
    if collection is not None:
        paired = paired.in_collection(collection)
        rankings = _in_collection(rankings, collection)
    else:
        rankings = _as_judged(rankings, paired)
    rankings = {topic: list(dict.fromkeys(names))[:max_results] for topic, names in rankings.items()}
    if unjudged:
        notes.append(f"Topics left out, as they have no judgements: {_some(unjudged)}.")
    if absent and not all_topics:
        notes.append(
            f"Judged topics left out, as they have no results: {_some(absent)}. --all-topics counts them."
        )
    if collection is None and not any(
        paired.grades[topic].keys() & names for topic, names in rankings.items()
    ):
        notes.append(
            "No result is among the judged shots. If the files name shots differently, add --collection."
        )
    return _scored(run.name, rankings, paired, max_results or MAX_RESULTS, notes + paired.notes())


def _scored(
    name: str, rankings: dict[str, list[str]], qrels: Qrels, max_results: int, notes: list[str]
) -> Evaluation:
    topics, first_grades = score_topics(rankings, qrels.all_grades(rankings)), {}
    for topic, scores in topics.items():
        grades = qrels.grades[topic]
        first_grades[topic] = [grades.get(shot) for shot in rankings[topic][:10]]
        if qrels.strata:
            strata = dict.fromkeys(grades, "") | qrels.strata.get(topic, {})
            scores |= inferred_scores(rankings[topic], grades, strata, max_results)
    return Evaluation(name, summarise(topics.values()), topics, first_grades, qrels.is_sampled(), notes)


def _in_collection(rankings: dict[str, list[str]], collection: Collection) -> dict[str, list[str]]:
    shots = shots_named({name for names in rankings.values() for name in names}, collection)
    return {
        topic: [shot for name in names for shot in shots[name] or [name]] for topic, names in rankings.items()
    }


def _as_judged(rankings: dict[str, list[str]], qrels: Qrels) -> dict[str, list[str]]:
    """Case is ignored, and so are a photo's folder and extension, unless that would confuse two names."""
    judged = {name for grades in qrels.grades.values() for name in grades}
    ranked = {name for names in rankings.values() for name in names}
    theirs, ours = _by_plain_name(judged), _by_plain_name(ranked)
    renamed = {
        names[0]: theirs[plain][0]
        for plain, names in ours.items()
        if len(names) == 1 == len(theirs.get(plain, ()))
    }
    return {topic: [renamed.get(name, name) for name in names] for topic, names in rankings.items()}


def _by_plain_name(names: set[str]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for name in names:
        plain = folded(name)
        stem, dot, extension = plain.rpartition("/")[2].rpartition(".")
        spellings.setdefault(stem if dot + extension in IMAGE_SUFFIXES else plain, []).append(name)
    return spellings


def _some(topics: list[str]) -> str:
    return ", ".join(topics[:5]) + (f" and {len(topics) - 5} more" if len(topics) > 5 else "")
