"""Which earlier queries were about the same thing. Interest in dogs must not steer a search for pizza."""

from lelantus.search import Request
from lelantus.search.query import MAX_QUERY_WORDS, parse
from lelantus.session.queries import Query


class Topics:
    """A study's trial has one topic. In free search, subsessions share one if they share a word."""

    def __init__(self, one_topic: bool) -> None:
        self._one_topic = one_topic
        self._queries: dict[int, Query] = {}
        self._words: dict[int, frozenset[str]] = {}

    def add(self, query: Query) -> bool:
        """Whether it is new."""
        is_new = query.number not in self._queries
        self._words.setdefault(query.subsession, _words(query))
        self._queries[query.number] = query
        return is_new

    def has_free_gaze(self, number: int) -> bool:
        """In RSVP the program decides how long each shot is looked at."""
        return number not in self._queries or self._queries[number].type != "rapid"

    def wanted(self, query: Query) -> Request | None:
        return self._queries.get(query.subsession, query).evidence

    def related(self, query: Query) -> set[int]:
        """The numbers of the queries on its topic. Safe on any thread."""
        words = self._words.get(query.subsession) or _words(query)
        return {query.number} | {
            number
            for number, other in self._queries.copy().items()
            if self._one_topic
            or other.subsession == query.subsession
            or words & self._words[other.subsession]
        }


def _words(query: Query) -> frozenset[str]:
    parsed = parse(query.text[:MAX_QUERY_WORDS])
    return frozenset(word for phrase in parsed.required + parsed.optional for word in phrase)
