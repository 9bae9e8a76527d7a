from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from lelantus.study.counterbalancing import assignments, cycle_length


@st.composite
def designs(draw):
    conditions = draw(st.integers(1, 5))
    return draw(st.integers(conditions, 9)), conditions, draw(st.sampled_from(["within", "between"]))


def assert_even(things, kinds):
    counts = Counter(things)
    assert len(counts) == kinds
    assert len(set(counts.values())) <= 1


@given(designs())
def test_a_cycle_balances_topic_condition_and_position_together(design):
    topics, conditions, _ = design
    rows = [assignments(slot + 1, *design) for slot in range(cycle_length(topics, conditions))]
    assert all(sorted(step.topic for step in row) == list(range(topics)) for row in rows)
    assert_even(((at, step) for row in rows for at, step in enumerate(row)), topics * topics * conditions)
    assert_even(((a.topic, b.topic) for row in rows for a, b in pairwise(row)), topics * (topics - 1))
    if design[2] == "within":
        changes = [(a.condition, b.condition) for row in rows for a, b in pairwise(row)]
        assert_even((pair for pair in changes if pair[0] != pair[1]), conditions * (conditions - 1))


@given(designs(), st.integers(1, 12))
def test_a_study_that_ends_early_still_crosses_conditions_with_topics_and_positions(design, groups):
    topics, conditions, _ = design
    rows = [assignments(slot + 1, *design) for slot in range(groups * conditions)]
    assert_even((step for row in rows for step in row), topics * conditions)
    assert_even(((at, step.condition) for row in rows for at, step in enumerate(row)), topics * conditions)


@given(designs(), st.integers(1, 500))
def test_a_participant_meets_every_condition_in_blocks_or_just_one(design, slot):
    met = [step.condition for step in assignments(slot, *design)]
    expected = design[1] if design[2] == "within" else 1
    counts = Counter(met).values()
    assert len(counts) == expected == 1 + sum(a != b for a, b in pairwise(met))
    assert max(counts) - min(counts) <= 1
