"""Which topics a participant gets, in which order and under which conditions."""

from typing import Literal, NamedTuple

Design = Literal["within", "between"]


class Assignment(NamedTuple):
    """Positions in the protocol's lists."""

    topic: int
    condition: int


def square_rows(size: int) -> int:
    """An odd square needs its mirror image too, before each item follows each other equally often."""
    return 2 * size if size % 2 and size > 1 else size


def square_row(size: int, row: int) -> list[int]:
    """A row of a balanced Latin square (Williams, 1949). Rows repeat after `square_rows`."""
    row %= square_rows(size)
    first = [(at + 1) // 2 if at % 2 else -at // 2 for at in range(size)]
    order = [(item + row) % size for item in first]
    return order if row < size else order[::-1]


def assignments(slot: int, topics: int, conditions: int, design: Design) -> list[Assignment]:
    """For a slot, counted from 1. Within participants, each condition is a block of consecutive topics.

    As many neighbouring slots as there are conditions share a topic order. The comparison of conditions is
    then free of topic and position after each such group, even if the study ends before its square does.
    """
    order = square_row(topics, (slot - 1) // conditions)
    if design == "between":
        return [Assignment(topic, (slot - 1) % conditions) for topic in order]
    blocks = square_row(conditions, slot - 1)
    return [Assignment(topic, blocks[at * conditions // topics]) for at, topic in enumerate(order)]


def cycle_length(topics: int, conditions: int) -> int:
    """The participants that it takes to balance everything, topic order included."""
    return square_rows(topics) * conditions
