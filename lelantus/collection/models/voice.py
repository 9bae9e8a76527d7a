"""Where in a stream of sound somebody speaks, by Silero's voice detector, whose model is in its package."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from lelantus.collection.audio import SAMPLE_RATE_HZ

BLOCK_S = 60
FRAME_SAMPLES = 512
WARM_UP_FRAMES = 160
"""Started cold in the middle of music, the detector hears a voice."""
MAX_UTTERANCE_S = 14
"""Two fit in Whisper's window. Longer speech is cut at its longest pause."""
MIN_PAUSE_MS = 250
MARGIN_MS = 500
"""Under music, the detector notices a voice late."""
VOICE_PROBABILITY = 0.35
"""Below Silero's 0.5, which loses speech under music. Whisper then rejects what is not speech."""


@dataclass(frozen=True)
class Utterance:
    start_s: float
    samples: np.ndarray

    @property
    def length_s(self) -> float:
        return len(self.samples) / SAMPLE_RATE_HZ

    @property
    def end_s(self) -> float:
        return self.start_s + self.length_s


def utterances(sound: Iterable[np.ndarray], start_s: float = 0) -> Iterator[Utterance]:
    """In order. Only a block of the sound is held at a time."""
    before = np.empty(0, np.float32)
    held, count = [before], 0
    for samples in sound:
        held.append(samples)
        count += len(samples)
        if count < BLOCK_S * SAMPLE_RATE_HZ:
            continue
        block = np.concatenate(held)
        # What is said in the last second may go on, so it waits for the next block.
        cut = count - SAMPLE_RATE_HZ
        for first, end in _voiced(before, block):
            if end > cut:
                cut = min(cut, first)
                break
            yield Utterance(start_s + first / SAMPLE_RATE_HZ, block[first:end].copy())
        before, held = block[:cut][-WARM_UP_FRAMES * FRAME_SAMPLES :], [block[cut:]]
        count, start_s = count - cut, start_s + cut / SAMPLE_RATE_HZ
    block = np.concatenate(held)
    for first, end in _voiced(before, block):
        yield Utterance(start_s + first / SAMPLE_RATE_HZ, block[first:end].copy())


def _voiced(before: np.ndarray, samples: np.ndarray) -> list[tuple[int, int]]:
    if not samples.any():
        return []
    probabilities = _detector().audio_forward(np.concatenate([before, samples]))
    from silero_vad import get_speech_timestamps_from_probs

    spans = get_speech_timestamps_from_probs(
        probabilities[len(before) // FRAME_SAMPLES :],
        threshold=VOICE_PROBABILITY,
        max_speech_duration_s=MAX_UTTERANCE_S,
        min_silence_duration_ms=MIN_PAUSE_MS,
        speech_pad_ms=MARGIN_MS,
        audio_length_samples=len(samples),
    )
    return [(span["start"], span["end"]) for span in spans]


@cache
def _detector() -> Any:
    import torch

    threads = torch.get_num_threads()
    from silero_vad import load_silero_vad

    torch.set_num_threads(threads)  # Importing it leaves PyTorch one thread for the whole process.
    return load_silero_vad(sequence=True)
