"""Names as people type them: any case, any punctuation, singular or plural."""

from collections.abc import Sequence

from lelantus.collection.words import tokens

_IRREGULAR = {
    "buses": "bus",
    "busses": "bus",
    "center": "centre",
    "children": "child",
    "color": "colour",
    "knives": "knife",
    "men": "man",
    "mice": "mouse",
    "women": "woman",
}


def plain_words(text: str) -> list[str]:
    """Only plurals are undone. A stemmer would also turn training into train, and building into build."""
    return [_singular(word) for word in tokens(text)]


def key(name: str) -> str:
    """The same for all spellings of a name."""
    return "".join(plain_words(name))


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    # Both puppies and movies end in -ies, so -ie and -y are one ending.
    return word[:-2] + "y" if len(word) > 3 and word.endswith("ie") else word


def listed(names: Sequence[str]) -> str:
    """For a message of one line."""
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return ", ".join(f"“{name[:80]}”" for name in names[:8]) + more
