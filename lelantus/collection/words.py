"""Text to index terms, in the same way for documents and queries."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from typing import Any

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: words are not set apart, so each character is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_UNSPACED += "\uac00-\ud7a3\U00020000-\U0003ffff"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are marks, which \w leaves out.
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_INDIC}])+")
_UNSPACED_TOKEN = re.compile(f"[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u00ad\u200c-\u200f]")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=(?:t|ll|re|ve|d|m)\b)")
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
# Letters that are typed for one another, Persian and Urdu forms among them, and those with no accent to drop.
_LETTERS = dict(
    zip(map(ord, "ىیةەٱک٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹øłđı"), "ييههاك01234567890123456789oldi", strict=True)
)
_LETTERS |= {ord("æ"): "ae", ord("œ"): "oe", ord("著"): "着"}
_BRITISH = re.compile(
    r"(?<=..)tre(?=s?$)|(?<=...)our(?=(?:s|ed|ing|ful|ites?|able|hoods?)?$)|(?<=....)is(?=(?:e[sdr]?|ing|ations?)$)"
)
_AMERICAN = {"tre": "ter", "our": "or", "is": "iz"}
_AND = re.compile("^و+(?=...)")  # Arabic joins it to the next word.
# After the light stemmer of Larkey, Ballesteros and Connell: the article, and common endings.
_ARABIC_WORD = re.compile(r"(?:[وبكف]?ال|لل)?([\u0621-\u064a]{2,}?)(?:ها|ان|ات|ون|ين|يه|ه|ي)?")


def tokens(text: str) -> list[str]:
    """Words without case, accents or punctuation, and with Chinese in simplified characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
        text = _HAN.sub(lambda found: _simplified(found[0]), text.casefold().translate(_LETTERS))
    return _TOKEN.findall(_APOSTROPHE.sub("", _POSSESSIVE.sub("", text.casefold())))


def is_unspaced(token: str) -> bool:
    return bool(_UNSPACED_TOKEN.match(token))


def stems(words: Iterable[str]) -> dict[str, str]:
    """Each token's term. English uses SQLite's Porter stemmer, which is the same on every machine."""
    terms = {word: word for word in words}
    english = [word for word in terms if word.isascii() and word.isalpha()]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter ascii')")
        database.execute("CREATE VIRTUAL TABLE terms USING fts5vocab(words, instance)")
        database.execute("INSERT INTO words VALUES (?)", [" ".join(map(_american, english))])
        for term, offset in database.execute("SELECT term, offset FROM terms"):
            terms[english[offset]] = term
    for word in terms:
        if arabic := _ARABIC_WORD.fullmatch(word):
            terms[word] = _AND.sub("", arabic[1])
    return terms


def _american(word: str) -> str:
    """Recognised speech has either spelling, whoever spoke. A word wrongly changed still matches itself."""
    return _BRITISH.sub(lambda ending: _AMERICAN[ending[0]], word)


@cache
def _simplified(character: str) -> str:
    """One at a time, so that a query agrees with a text whatever stands around its characters."""
    return _converter().convert(_converter().convert(character))  # A few simplify twice.


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
