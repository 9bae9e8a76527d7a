"""What each kind of query looks for, and what it is called."""

from dataclasses import replace
from typing import TYPE_CHECKING

from lelantus.search import Request
from lelantus.session.queries import QueryType

if TYPE_CHECKING:
    from lelantus.session.search_session import SearchSession

MAYBE_WEIGHT = 0.5
HEADINGS = {
    "browse": "All shots",
    "text": "Results for {quoted}",
    "similar": "Similar to a shot of {video}",
    "video": "All shots of {video}",
    "neighbours": "Before and after, in {video}",
    "image": "Similar to your image",
    "face": "The same face",
    "best": "Best of {text}",
    "automatic": "Found automatically for the topic",
    "feedback": "More like the basket",
    "rapid": "RSVP",
    "pages": "Manual browsing",
}


def heading_for(session: "SearchSession", type: QueryType, text: str, shot: str | None) -> str:
    return HEADINGS[type].format(
        text=text,
        quoted=text if set(text) & set('"“”„') else f"“{text}”",
        video=session.collection.shot(shot).video.name if shot else "",
    )


def evidence_for(session: "SearchSession", type: QueryType, text: str, shot: str | None) -> Request | None:
    if type == "text":
        return Request(text=text)
    if type == "similar" and shot:
        return Request(shots=(shot,))
    if type == "face":
        return Request(faces=(shot,) if shot else tuple(session.ranked_basket()))
    if type == "best":
        return Request(filters=(text,))
    if type == "automatic":
        return session.searcher.topic_request(session.task.text, session.task.examples)
    if type == "feedback":
        return _with_feedback(session)
    return None


def passed_over(session: "SearchSession") -> list[str]:
    """The results on view that were seen, and left out, above the last one that was submitted."""
    view = session.view
    ranked = view.shot_ids if view.query.evidence is not None else ()
    last = max((place for place, shot in enumerate(ranked) if shot in session.basket), default=0)
    return [shot for shot in ranked[:last] if shot in session.in_plain_view and shot not in session.basket]


def _with_feedback(session: "SearchSession") -> Request:
    """The query on view, moved towards the basket and away from what was passed over to fill it."""
    evidence = session.view.query.evidence or Request()
    feedback = {shot: weight for shot, weight in evidence.feedback.items() if weight < 0}
    feedback |= dict.fromkeys(passed_over(session), -1.0)
    feedback |= {shot: MAYBE_WEIGHT if shot in session.maybes else 1.0 for shot in session.basket}
    return replace(evidence, feedback=feedback, exclude=frozenset(feedback))
