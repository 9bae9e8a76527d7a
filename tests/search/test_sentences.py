import pytest
from hypothesis import given
from hypothesis import strategies as st

from lelantus.errors import UserError
from lelantus.search.names import people_in
from lelantus.search.sentences import QUERY_CLASSES, description, keywords, query_class, steps

CLASSES = {
    "named person": [
        "Find shots of Hu Jintao, president of the People's Republic of China",
        "Find shots of Iyad Allawi, the former prime minister of Iraq",
        "the 43rd president George W. Bush sitting down talking with people indoors",
        "tony blair",
        "President Lincoln",
    ],
    "named object": ["Find shots of a graphic map of Iraq", "the Eiffel Tower", "New York", "Fire Truck"],
    "general object": [
        "Find shots of one or more palm trees",
        "Horse",
        "tennis racket",
        "a red car",
        "北京",
        "",
    ],
    "sports": [
        "Find shots of basketball players on the court",
        "a goal being made in a soccer match",
        "tennis",
    ],
    "scene": [
        "Find shots of people with banners or signs in a street",
        "an office setting with desks",
        "beach",
    ],
}


@pytest.mark.parametrize(
    ("sentence", "expected"), [(one, name) for name, its in CLASSES.items() for one in its]
)
def test_queries_are_classed(sentence, expected):
    assert query_class(description(sentence)) == expected


@pytest.mark.parametrize(
    ("sentence", "wanted", "words"),
    [
        ("Find shots of one or more ships or boats.", "ships or boats", ("ships", "boats")),
        ("Find underwater shots of one or more fish.", "underwater fish", ("underwater fish",)),
        ("Find shots inside an airplane", "inside an airplane", ("airplane",)),
        ("a man holding a “stop” sign", "a man holding a stop sign", ("man", "stop sign")),
        ("Find shots of a tall building", "a tall building", ("tall building",)),
        ("Find shots of: teddy bear", "teddy bear", ("teddy bear",)),
        ("close-up shots of a hand", "close-up a hand", ("close-up", "hand")),
    ],
)
def test_keywords_are_drawn_from_a_topics_sentence(sentence, wanted, words):
    assert (description(sentence), keywords(description(sentence))) == (wanted, words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("first a horse, and then a map", ["a horse", "a map"]),
        ("horse->map followed by rain", ["horse", "map", "rain"]),
        ('"now and then" then a clock', ['"now and then"', "a clock"]),
        ("and then we went home", None),
        ("back then it was cold", None),
        ("Athens by night", None),
    ],
)
def test_sequences_are_parted(text, expected):
    assert steps(text) == (expected or [text])


def test_a_long_sequence_is_refused():
    with pytest.raises(UserError, match="at most 4"):
        steps(", then ".join(["horse"] * 5))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Yesterday Mr. Blair's aide met Angela Merkel. Later they left the White House.",
            ["Blair", "Angela Merkel"],
        ),
        ("SAID TONY BLAIR TODAY", ["Tony Blair"]),
        ("It was Martin Luther King, in New York", ["Martin Luther King"]),
        ("Good Morning. The president said no.", []),
    ],
)
def test_people_are_told_from_other_capitals(text, expected):
    assert [name for name, sure in people_in(text) if sure] == expected


@given(
    st.lists(
        st.sampled_from(["Find shots of", "then", "Mr", "van", "Tony", "tennis", '"', ","])
        | st.text(max_size=4),
        max_size=6,
    )
)
def test_any_text_can_be_read(parts):
    text = " ".join(parts)
    assert query_class(description(text)) in QUERY_CLASSES
    assert all(keywords(text)) and all(set(step) <= {*text, " "} for step in steps(text))
