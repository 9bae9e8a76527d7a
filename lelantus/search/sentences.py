"""What the wording of a query says: its class, its keywords, and the steps of a sequence."""

import re

from lelantus.collection.words import tokens
from lelantus.errors import UserError
from lelantus.search.names import TITLES, names_a_thing, people_in, word_set

QUERY_CLASSES = ("named person", "named object", "general object", "sports", "scene")
MAX_STEPS = 4
MAX_OBJECT_WORDS = 2

_HEAD = re.compile(
    r"^\W*(?:(?:please\s+)?(?:find|show|retrieve|get|search\s+for|look\s+for)\s+(?:me\s+)?)?"
    r"(?:(?:all|any|some|the|a)\s+)?(?:(?P<kind>[\w-]+)\s+)??(?:shots?|clips?|footage|videos?|segments?)\s+"
    r"(?:of|with|showing|depicting|containing|that\s+show|in\s+which|where):?\s+"
    r"|^\W*find\s+(?:(?:shots?|clips?|footage|videos?)\s+)?",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    r"\b(?:one or more|at least one|any (?:type|kind)s? of)\s+|\s+(?:clearly )?visible\b", re.IGNORECASE
)
_THEN = re.compile(r"\s*(?:[,;]\s*|\s)(?:and\s+)?(?:then|followed\s+by)\s+|\s*(?:->|→)\s*", re.IGNORECASE)
_QUOTES = re.compile('["“”„«»「」＂]')
FUNCTION_WORDS = word_set("""
    a about above across after again against all along also am among an and another any are around as at
    back be because been before behind being below beside between both but by can could did do does dont
    down during each either etc few for from front get go going got had has have having he her here him his
    how i if im in inside into is it its just know least like many may me more most much must my near next
    no not now of off oh on one only onto or other others our out outside over own possibly really said same
    say see seen several she should shown so some someone something such than that the their them then there
    these they think this those three through to too toward towards two under up us very was we well were
    what when where whether which while who whose why will with within without would yeah yes you your
""")
_SPORTS = word_set("""
    archery athlete athletes athletics badminton baseball basketball biathlon bowling boxing cricket cycling
    football goalkeeper golf golfer gymnast gymnastics handball hockey judo karate lacrosse marathon olympic
    olympics referee rowing rugby skateboarding skating skier skiers skiing snowboarding soccer softball
    sport sports surfing tennis touchdown volleyball wrestling
""")
_EQUIPMENT = word_set("""
    ball balls bat bats cap club glove gloves racket rackets racquet shirt shoe shoes stick car cars
""")
_NOUNS_IN_ING = word_set(
    "building ceiling clothing drawing evening lightning meeting morning painting wedding"
)
_SETTINGS = word_set("""
    beach city cityscape countryside crowd daytime desert forest indoor indoors kitchen landscape meeting
    mountains night nighttime office outdoor outdoors room scene street sunrise sunset underwater
""")


def description(sentence: str) -> str:
    """A topic's sentence without "Find shots of" and the like. Its quotation marks demand nothing."""
    stripped = _HEAD.sub(lambda head: f"{head['kind']} " if head["kind"] else "", unquoted(sentence), 1)
    return " ".join(_QUANTITY.sub("", stripped).split()).rstrip(".") or sentence


def keywords(text: str) -> tuple[str, ...]:
    """The noun phrases, roughly: the runs of words that function words and participles leave."""
    phrases: list[list[str]] = [[]]
    for word in re.findall(r"[\w'’-]+|[,;:()]|(?<=\w\w)\.", text):
        folded = "".join(tokens(word))
        acts = bool(phrases[-1]) and word.islower() and len(folded) > 5 and folded.endswith("ing")
        if (
            not folded
            or folded in FUNCTION_WORDS
            or (acts and folded not in _SPORTS and folded not in _NOUNS_IN_ING)
        ):
            phrases.append([])
        else:
            phrases[-1].append(word)
    return tuple(dict.fromkeys(" ".join(phrase) for phrase in phrases if phrase))


def steps(text: str) -> list[str]:
    """The parts of “a horse, then a map”, or just the text. Within quotation marks, "then" is a word."""
    typed, text = text, " ".join(text.split())
    parts, start = [], 0
    for joint in _THEN.finditer(text):
        if len(_QUOTES.findall(text, 0, joint.start())) % 2 == 0:
            parts.append(text[start : joint.start()])
            start = joint.end()
    parts = [part.strip() for part in (*parts, text[start:])]
    if len(parts) == 1 or not all(telling_words(part) or _QUOTES.search(part) for part in parts):
        return [typed]
    if len(parts) > MAX_STEPS:
        raise UserError(f"A sequence can have at most {MAX_STEPS} steps. Leave some out, or quote the words.")
    return [re.sub(r"(?i)^first,?\s+(?=(?:an?|the)\s)", "", parts[0]), *parts[1:]]


def query_class(text: str, has_faces: bool = False) -> str:
    """One of QUERY_CLASSES, by the first rule that fits."""
    words, people = telling_words(text), people_in(text)
    if has_faces or any(sure for _, sure in people):
        return "named person"
    if not _SPORTS.isdisjoint(words) and not (len(words) <= MAX_OBJECT_WORDS and words[-1] in _EQUIPMENT):
        return "sports"
    if people:
        return "named person"
    if names_a_thing(text):
        return "named object"
    if len(words) > MAX_OBJECT_WORDS or (words and words[-1] in _SETTINGS):
        return "scene"
    return "general object"


def is_a_name(text: str) -> bool:
    """Whether the text is a person's name and no more, but for a title."""
    named = {word for name, _ in people_in(text) for word in tokens(name)}
    return bool(named) and set(tokens(text)) - TITLES - {"the", "prime", "vice", "former"} <= named


def unquoted(text: str) -> str:
    return " ".join(_QUOTES.sub(" ", text).split())


def telling_words(text: str) -> list[str]:
    return [word for word in tokens(text) if word not in FUNCTION_WORDS]
