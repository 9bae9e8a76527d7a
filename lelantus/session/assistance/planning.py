"""From evidence to a plan: which shots are most worth showing next. It changes nothing, so any thread may."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lelantus.search import Request, Searcher
from lelantus.session.assistance.attention import Encounter, Place
from lelantus.session.assistance.strip import LIKELY
from lelantus.session.views import View

POOL = 200
"""Where a query has fewer results, the strip also draws on what the evidence alone finds."""


@dataclass(frozen=True)
class Evidence:
    encounters: Mapping[Place, Encounter]
    grades: Mapping[str, float]
    """1 for a submitted shot, less for a maybe, and below 0 for one that was taken out again."""
    wanted: Request | None
    """What the subsession began by asking for."""


@dataclass(frozen=True)
class Plan:
    query: int
    order: Sequence[str] = ()
    """The query's results, best first; empty where they are to stay as they are."""
    suggestions: Sequence[tuple[str, str]] = ()
    """Shots with their reasons, best first."""
    noticed: Sequence[str] = ()
    """Shots that were looked at with interest and not submitted, nor yet looked at in the strip."""


def make_plan(searcher: Searcher, view: View, evidence: Evidence) -> Plan:
    # The interest model loads pandas and scikit-learn, which a search without assistance does not wait for.
    from lelantus.session.assistance.beliefs import beliefs_from

    beliefs, request = beliefs_from(evidence.encounters, evidence.grades), view.request
    results = [] if request is None else list(view.shot_ids)
    # A look through a video is still part of the search that led to it.
    asked = request or replace(evidence.wanted or Request(), filters=view.query.refinement.filters)
    guided = replace(asked, feedback={**beliefs.feedback, **asked.feedback}, group_by=None)
    further = (
        searcher.search(replace(guided, limit=POOL)).shot_ids
        if len(results) < POOL and beliefs.has_lead
        else []
    )
    pool = list(dict.fromkeys([*results, *further, *beliefs.noticed]))
    # Until something has drawn interest, the results' own order is the best guess.
    by_content = beliefs.by_content(
        searcher.rescore(guided, pool) if beliefs.has_lead else -np.arange(len(pool))
    )
    best = np.argsort(-beliefs.worth(pool, by_content), kind="stable")
    noticed = {
        shot: beliefs.noticed[shot] + odds
        for shot, odds in zip(pool, by_content, strict=True)
        if shot in beliefs.noticed
    }
    worthiest = [pool[index] for index in best[:POOL]]
    keeps_order = request is None or request.group_by is not None
    return Plan(
        view.query.number,
        () if keeps_order else [pool[index] for index in best[best < len(results)]],
        [(shot, beliefs.reasons.get(shot, LIKELY)) for shot in worthiest if shot not in evidence.grades],
        sorted(noticed, key=noticed.__getitem__, reverse=True),
    )
