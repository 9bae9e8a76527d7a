"""Utterances to timed text. Whisper hears them side by side, without the silence and music between."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lelantus.collection.media import Cue
from lelantus.collection.models.voice import Utterance
from lelantus.collection.words import is_unspaced, tokens

if TYPE_CHECKING:
    from lelantus.collection.models.whisper import Decoding, Piece, Whisper

WINDOW_S = 30
MAX_CUE_S = 2
"""The index spreads a cue's words evenly over its time, so short cues keep them in their shots."""
MAX_PAUSE_S = 0.5
SWITCH_COST = 2.5
"""The evidence, in log odds, that it takes to change language between utterances."""
FULL_EVIDENCE_S = 3
MAX_UNHEARD_S = 4
WORD_END_S = 0.1
MIN_LOG_PROBABILITY = -1.0
MAX_NO_SPEECH_PROBABILITY = 0.6
MAX_DOUBT = 1.5
_GRUNT = re.compile("h*m+|[aeou]+h+m*|u+m+|huh|(ha)+h?")
_SENTENCE_ENDS = tuple(".?!。？！؟")


class Passage(NamedTuple):
    end_s: float
    """All that is said up to here has been given."""
    language: str
    cues: list[Cue]
    translation: list[Cue]
    """Empty for English."""


def transcribe(
    utterances: Iterable[Utterance], load: Callable[[], "Whisper"], still_working: Callable[[], None]
) -> Iterator[Passage]:
    for window in _windows(utterances):
        whisper = load()
        for run in _language_runs(whisper, window):
            yield from _passages(whisper, run, still_working)


def _windows(utterances: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    window: list[Utterance] = []
    for utterance in utterances:
        if _edges_s(window)[-1] + utterance.length_s > WINDOW_S:
            yield window
            window = []
        window.append(utterance)
    if window:
        yield window


def _joined(window: Sequence[Utterance]) -> np.ndarray:
    return np.concatenate([utterance.samples for utterance in window])


def _edges_s(window: Sequence[Utterance]) -> np.ndarray:
    return np.cumsum([0.0, *(utterance.length_s for utterance in window)])


def _language_runs(whisper: "Whisper", window: list[Utterance]) -> list[list[Utterance]]:
    """Given two languages at once, Whisper drops or translates one. Viterbi's algorithm parts them."""
    if len(window) == 1 or len(whisper.languages) == 1:
        return [window]
    scores, choices = np.zeros(len(whisper.languages)), []
    for utterance in window:
        probabilities = whisper.language_probabilities(whisper.encode_unpadded(utterance.samples))
        stays = scores >= scores.max() - SWITCH_COST
        choices.append(np.where(stays, np.arange(len(scores)), scores.argmax()))
        evidence = min(utterance.length_s / FULL_EVIDENCE_S, 1) * np.log(probabilities + 1e-6)
        scores = np.maximum(scores, scores.max() - SWITCH_COST) + evidence
    path = [int(scores.argmax())]
    for choice in reversed(choices[1:]):
        path.insert(0, int(choice[path[0]]))
    runs = groupby(zip(path, window, strict=True), key=lambda pair: pair[0])
    return [[utterance for _, utterance in run] for _, run in runs]


def _passages(
    whisper: "Whisper", window: list[Utterance], still_working: Callable[[], None]
) -> Iterator[Passage]:
    encoded = whisper.encode(_joined(window))
    language = whisper.languages[whisper.language_probabilities(encoded).argmax()]
    length_s = _edges_s(window)[-1]
    decode = partial(whisper.decode, encoded, length_s, language, still_working=still_working)

    def without_loops(first_try: "Decoding", task: str) -> "Decoding":
        return first_try if first_try.finished else decode(task, may_repeat=False)

    heard = decode("transcribe")
    if len(window) > 1 and _went_astray(heard, length_s):
        for half in (window[: len(window) // 2], window[len(window) // 2 :]):
            yield from _passages(whisper, half, still_working)
        return
    heard = without_loops(heard, "transcribe")
    cues = _cues(heard.pieces, window) if _is_speech(heard) else []
    translation = []
    if cues and language != "en":
        english = without_loops(decode("translate"), "translate")
        translation = _cues(english.pieces, window) if english.log_probability > -MAX_DOUBT else []
    yield Passage(window[-1].end_s, language, cues, translation)


def _went_astray(heard: "Decoding", length_s: float) -> bool:
    """It looped, or passed over seconds of voice."""
    times_s = [0, *(piece.start_s for piece in heard.pieces), length_s]
    return not heard.finished or np.diff(times_s).max() > MAX_UNHEARD_S


def _is_speech(heard: "Decoding") -> bool:
    """OpenAI drops text that passes both limits. Here, the worse one score, the better the other must be."""
    doubt = (
        heard.log_probability / MIN_LOG_PROBABILITY + heard.no_speech_probability / MAX_NO_SPEECH_PROBABILITY
    )
    words = tokens("".join(piece.text for piece in heard.pieces))
    return heard.finished and doubt < MAX_DOUBT and not all(map(_GRUNT.fullmatch, words))


def _cues(pieces: Sequence["Piece"], window: Sequence[Utterance]) -> list[Cue]:
    """Sentences on the video's clock, cut where the speaker pauses, and kept short."""
    edges_s = _edges_s(window)
    cues: list[Cue] = []
    for word in _words(pieces):
        # A pause goes to the word after it, so a word's end tells best where it is.
        spoken_s = max((word.start_s + word.end_s) / 2, word.end_s - WORD_END_S)
        index = min(int(np.searchsorted(edges_s, spoken_s, "right")), len(window)) - 1
        utterance = window[index]
        start_s, end_s = (
            round(utterance.start_s + float(np.clip(time_s - edges_s[index], 0, utterance.length_s)), 2)
            for time_s in word[:2]
        )
        last = cues[-1] if cues and start_s - cues[-1].end_s < MAX_PAUSE_S else None
        if cues and not last and _is_stray(cues[-1].text):
            word = word._replace(text=cues.pop().text + word.text)
        if last and end_s - last.start_s < MAX_CUE_S and not last.text.endswith(_SENTENCE_ENDS):
            cues[-1] = Cue(last.start_s, max(end_s, last.end_s), last.text + word.text)
        else:
            cues.append(Cue(start_s, max(end_s, start_s + 0.01), word.text.lstrip()))
    return [cue for cue in cues if tokens(cue.text)]


def _is_stray(text: str) -> bool:
    """A sentence's first small word, which the timing put on some sound before the pause."""
    return len(text) <= 3 and text[-1:].isalpha()


def _words(pieces: Sequence["Piece"]) -> list[Cue]:
    """Punctuation joins the word before it, and does not lengthen it."""
    words: list[Cue] = []
    for piece, following in pairwise(pieces):
        if not words or piece.text[:1].isspace() or is_unspaced(piece.text):
            words.append(Cue(piece.start_s, following.start_s, piece.text))
        else:
            end_s = following.start_s if tokens(piece.text) else words[-1].end_s
            words[-1] = Cue(words[-1].start_s, end_s, words[-1].text + piece.text)
    return words
