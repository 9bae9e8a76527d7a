"""Subtitle files to cues."""

import html
import re
from collections.abc import Iterable
from pathlib import Path

import pysubs2

from lelantus.collection.media import Cue
from lelantus.errors import UserError

MAX_SUBTITLE_BYTES = 32 * 1024**2
_MARKUP = re.compile(r"</?[A-Za-z\d][^<>\n]{0,200}>")
_CUE = re.compile(r"^[^\n]*-->.*", re.MULTILINE | re.DOTALL)


def read_subtitles(path: Path) -> list[Cue]:
    from tracker.textfiles import read_text

    text = "\n".join(read_text(path, MAX_SUBTITLE_BYTES).splitlines())
    if text.lstrip().startswith("WEBVTT"):
        text = _cues_only(text)
    try:
        events = pysubs2.SSAFile.from_string(text)
    except (pysubs2.Pysubs2Error, ValueError, IndexError, KeyError) as error:
        raise UserError(f"{path} cannot be read as subtitles. Save it as SRT, WebVTT or ASS.") from error
    return tidy(Cue(line.start / 1000, line.end / 1000, line.plaintext) for line in events if line.is_text)


def _cues_only(webvtt: str) -> str:
    """pysubs2 would take comments and cue names for speech, and word timings for new cues."""
    cues = (_CUE.search(block) for block in webvtt.split("\n\n"))
    return "\n\n".join(["WEBVTT", *(_MARKUP.sub("", cue[0]) for cue in cues if cue)])


def without_ass_codes(cue: Cue) -> Cue:
    return cue._replace(text=pysubs2.SSAEvent(text=cue.text).plaintext)


def tidy(cues: Iterable[Cue]) -> list[Cue]:
    """In time order and without markup. A line that rolling captions carry over is kept once."""
    tidied = []
    previous: list[str] = []
    previous_end_s = -1.0
    for cue in sorted(cues, key=lambda cue: cue.start_s):
        lines = [" ".join(html.unescape(_MARKUP.sub("", line)).split()) for line in cue.text.splitlines()]
        lines = [line for line in lines if line]
        rolls = cue.start_s - previous_end_s < 0.001 and lines[:1] == previous[-1:]
        if text := " ".join(lines[rolls:]):
            tidied.append(Cue(cue.start_s, max(cue.end_s, cue.start_s + 0.001), text))
        previous, previous_end_s = lines, cue.end_s
    return tidied
