"""Names in running text, told by capitals, titles and given names. No model is needed."""

import re
from collections.abc import Iterator

from lelantus.collection.nouns import nouns


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLES = word_set("""
    mr mrs ms miss dr sir dame lord president minister chancellor senator governor mayor secretary
    ambassador congressman congresswoman professor colonel captain pope king queen prince princess sheikh
    rabbi reverend
""")
# None of them is also an everyday word, so they mark a name even in text without capitals.
_GIVEN_NAMES = word_set("""
    aaron abdul abdullah adam ahmad ahmed alan albert alex alexander alexei ali alice amanda amy ana andrea
    andrew angela ann anna anne anthony antonio ariel arnold arthur barack barbara ben benjamin bernard
    boris brian bruce carl carlos catherine charles charlie chris christine christopher claire colin
    condoleezza daniel david dennis diana diego dmitri donald douglas edward elena elizabeth ellen emily
    emma emmanuel eric fatima fernando francis francois fred gary george gerhard gordon hans harold hassan
    helen henry hillary hugo ian ibrahim igor isabel ivan jacques james jane jason jeff jennifer jessica jim
    jimmy joan joe john jonathan jorge jose joseph juan julia julie karen karl kate keith kenneth kevin
    larry laura linda lisa louis lucy luis mahmoud margaret maria marie mario martin mary matthew michael
    michelle miguel mikhail mohamed mohammed muhammad nancy neil nelson nicholas nicolas olga oliver omar
    osama pablo patricia patrick paul pedro peter philip pierre rachel rebecca richard robert roger ronald
    ryan saddam sam samuel sara sarah scott sergei simon sophie stephen steve steven susan thomas tim tom
    tony victor vladimir walter william yasser
""")
_OF_THINGS = word_set("""
    academy administration africa agency air airlines airport america american arabia army association
    avenue bank bay beach bridge building canal canyon capitol castle cathedral center centre channel church
    city club coast college committee company congress corporation council county court cup day department
    desert earth east eastern europe festival force fort foundation games garden gate government group gulf
    hall harbor harbour hill hospital hotel house institute island islands kingdom kong korea lake las
    league library los market mount mountain mountains museum national nations navy new news north northern
    ocean office opera palace park party republic river road saint san school sea service south southern
    space square stadium state states station statue street studio system temple times tower union united
    university valley wall war west western world
""")
_NOT_NAMES = word_set("""
    a about after all also an and another any are as at be because before both but by can could dear did do
    does during each every find for former general from good had has have he hello her here hey hi his how i
    if in into is it its just last let like many me meanwhile more most my near next no not now of oh ok
    okay on one only or our out over please prime said says she shots so some speaking talking tell than
    thank thanks that the their them then there these they this those three to today tomorrow tonight two up
    us very vice was we well were what when where which while who why will with would yes yesterday you your
    monday tuesday wednesday thursday friday saturday sunday big black blue brown green grey gray large
    little long old orange pink red small white yellow young
""")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "di", "van", "von"})
_CLAUSE_END = re.compile(
    r"[,;:!?()\[\]\"“”\n]|['’]\w{1,2}\b"
    r"|(?<!\b\w)(?<!\b[MD]r)(?<!\b[MD]R)(?<!\bMs)(?<!\bMrs)\."
)
_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*")
MAX_NAME_WORDS = 3


def people_in(text: str) -> list[tuple[str, bool]]:
    """Each name that may be a person's, and whether a title or a given name makes that sure."""
    people = []
    for run, titled in _runs(text):
        folded = [word.lower() for word in run]
        given = next((index for index, word in enumerate(folded[:-1]) if word in _GIVEN_NAMES), None)
        name, sure = run[given or 0 :], titled or given is not None
        words = [word.lower() for word in name if word.lower() not in _PARTICLES]
        if not (1 if sure else 2) <= len(words) <= MAX_NAME_WORDS or not _OF_THINGS.isdisjoint(words):
            continue
        # Capitals alone do not make a Fire Truck a person.
        if sure or {words[-1], words[-1].removesuffix("s")}.isdisjoint(nouns()):
            people.append((" ".join(name), sure))
    return people


def names_a_thing(text: str) -> bool:
    """A capital at the start of a sentence is no sign of a name, unless more follow."""
    if text.islower() or text.isupper():
        return False
    sentences = re.split(r"[.!?]\s+", text.strip())
    return any(len(run) > 1 or not each.startswith(run[0]) for each in sentences for run, _ in _runs(each))


def _runs(text: str) -> Iterator[tuple[list[str], bool]]:
    """Words in a row that look like parts of a name, and whether a title stands before them."""
    for clause in _CLAUSE_END.split(text):
        words = _WORD.findall(clause)
        if clause.islower() or clause.isupper():
            words = _capitalised([word.lower() for word in words])
        run: list[str] = []
        titled = False
        for word in [*words, "."]:
            folded = word.lower()
            if (word[0].isupper() and folded not in TITLES and folded not in _NOT_NAMES) or (
                run
                and (
                    folded in _PARTICLES
                    or (folded in TITLES and word[0].isupper() and run[0].lower() in _GIVEN_NAMES)
                )
            ):
                run.append(word)
            else:
                if run:
                    yield run, titled
                run, titled = [], folded in TITLES


def _capitalised(words: list[str]) -> list[str]:
    """Text in one case shows a name only by a given name, which the next word is taken to complete."""
    before = ["", *words]
    return [word.title() if {word, before[at]} & _GIVEN_NAMES else word for at, word in enumerate(words)]
