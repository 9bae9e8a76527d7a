"""With their subtitles hidden, do spoken phrases find their moments, and is anything invented?

The peer is transformers' own long-form transcription, with the same model and precision.
The ratio is for the clips with speech.
"""

import argparse
import json
import os
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from nltk import edit_distance

from benchmarks._common import data_path
from benchmarks._sounds import speechless, video_with_sound
from lelantus.collection import Collection
from lelantus.collection.analysers import understand
from lelantus.collection.analysers.speech import MODEL
from lelantus.collection.audio import SAMPLE_RATE_HZ, read_sound, sound_tracks
from lelantus.collection.ingest import ingest
from lelantus.collection.media import Cue
from lelantus.collection.subtitles import read_subtitles
from lelantus.collection.words import tokens
from lelantus.collection.writer import Writer
from lelantus.search import Searcher

SUBTITLED = (
    "open/sintel-trailer.vtt",
    "unlicensed/friday.vtt",
    "unlicensed/manifesto.srt",
    "unlicensed/nasa_13013.srt",
)
SPEECHLESS = (
    "open/big-buck-bunny-480p-30sec.mp4",
    "open/bigbuckbunny.mp4",
    "open/car-detection.mp4",
    "unlicensed/cockatoo.mp4",
    "unlicensed/echo-hereweare.webm",
    "unlicensed/no_duration.webm",
    "unlicensed/simpl-small.webm",
)
MIN_PHRASE_WORDS = 3
TOLERANCE_S = 2


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default=MODEL.default)
    parser.add_argument("--peer-everywhere", action="store_true", help="also where nobody speaks: slow")
    options = parser.parse_args(arguments)
    os.environ[MODEL.setting] = options.model
    folder = data_path("videos")
    truth = {(folder / name).with_suffix(".mp4"): _heard_cues(folder / name) for name in SUBTITLED}
    import_module("lelantus.collection.models.whisper")  # Neither side is timed importing the libraries.
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "collection")
        ours_s = _transcribe(list(truth), path)
        generated = [
            video_with_sound(Path(scratch, f"{name}.mkv"), {"und": sound})
            for name, sound in speechless(20).items()
        ]
        without_speech = [*(folder / name for name in SPEECHLESS), *generated]
        _transcribe(without_speech, path)
        with Collection(path) as collection:
            figures = _phrase_figures(collection, truth) | _word_figures(_transcripts(path), truth)
        print(json.dumps(figures), flush=True)
        start_s = time.perf_counter()
        theirs = _peer(options.model, list(truth))
        figures["ratio"] = round(ours_s / (time.perf_counter() - start_s), 3)
        theirs |= _peer(options.model, without_speech) if options.peer_everywhere else {}
        peer = _word_figures(theirs, truth)
        figures |= {
            f"peer_{name}": peer[name] for name in (peer if options.peer_everywhere else ["word_error_rate"])
        }
    return {"model": options.model, "seconds": round(ours_s, 1), **figures}


def _transcribe(videos: list[Path], path: Path) -> float:
    problems = ingest(videos, path).failures
    hide_subtitles(path)
    start_s = time.perf_counter()
    if failed := problems or understand(path, ["speech"]).problems():
        raise SystemExit(str(failed))
    return time.perf_counter() - start_s


def hide_subtitles(path: Path) -> None:
    """Those beside the videos, and those within them."""
    with Writer(path) as writer:
        query = "SELECT video, source FROM texts WHERE kind = 'subtitles' AND retired IS NULL"
        for video, source in writer.database.execute(query).fetchall():
            writer.set_speech(video, source, [])


def _sound(video: Path) -> np.ndarray:
    return np.concatenate(list(read_sound(video, sound_tracks(video)[0], 0, 3600)))


def _heard_cues(subtitles: Path) -> list[Cue]:
    """One clip's subtitles run on after its sound has ended."""
    length_s = len(_sound(subtitles.with_suffix(".mp4"))) / SAMPLE_RATE_HZ
    return [cue for cue in read_subtitles(subtitles) if (cue.start_s + cue.end_s) / 2 < length_s]


def _phrase_figures(collection: Collection, truth: dict[Path, list[Cue]]) -> dict[str, Any]:
    searcher, errors_s = Searcher(collection), []
    for video, cues in truth.items():
        for cue in (cue for cue in cues if len(tokens(cue.text)) >= MIN_PHRASE_WORDS):
            ranking = searcher.text(cue.text, 1)
            shots = [shot for shot in collection.shots(ranking.shot_ids) if shot.video == video.resolve()]
            moment_s = ranking.moments_s.get(shots[0].id, np.inf) if shots else np.inf
            errors_s.append(max(cue.start_s - moment_s, moment_s - cue.end_s, 0))
            if errors_s[-1] > TOLERANCE_S:
                print(f"Missed at {cue.start_s:.1f} s of {video.name}, found at {moment_s:.1f} s: {cue.text}")
    found = int(np.less_equal(errors_s, TOLERANCE_S).sum())
    return {"phrases": len(errors_s), "found": found, "recall": round(found / len(errors_s), 3)}


def _transcripts(path: Path) -> dict[str, str]:
    query = "SELECT path, content FROM texts JOIN videos USING (video) WHERE kind = 'speech'"
    said: dict[str, str] = {}
    with Writer(path) as writer:
        for video, content in writer.database.execute(query).fetchall():
            name = Path(video).name
            said[name] = " ".join([said.get(name, ""), *(text for _, _, text in json.loads(content))])
    return said


def _word_figures(said: dict[str, str], truth: dict[Path, list[Cue]]) -> dict[str, Any]:
    wanted = {video.name: tokens(" ".join(cue.text for cue in cues)) for video, cues in truth.items()}
    errors = sum(edit_distance(words, tokens(said.get(name, ""))) for name, words in wanted.items())
    invented = {name: text for name, text in said.items() if name not in wanted and tokens(text)}
    for name, text in invented.items():
        print(f"Invented in {name}: {text[:80]}")
    return {
        "word_error_rate": round(errors / sum(map(len, wanted.values())), 3),
        "clips_with_invented_text": len(invented),
    }


def _peer(name: str, videos: list[Path]) -> dict[str, str]:
    from tokenizers import Tokenizer
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    from lelantus.collection.models.device import device, fast_dtype

    folder, dtype = MODEL.folder(name), fast_dtype(device())
    model: Any = WhisperForConditionalGeneration.from_pretrained(folder, dtype=dtype)
    model.to(device())
    spectrogram = WhisperFeatureExtractor.from_pretrained(folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    said = {}
    for video in videos:
        sound = _sound(video)
        whole: dict[str, Any] = (
            {"truncation": False, "padding": "longest"} if len(sound) > 30 * SAMPLE_RATE_HZ else {}
        )
        heard = spectrogram(
            sound, sampling_rate=SAMPLE_RATE_HZ, return_tensors="pt", return_attention_mask=True, **whole
        )
        ids = model.generate(
            **heard.to(device(), dtype),
            return_timestamps=True,
            temperature=0.0,
            num_beams=1,
            no_speech_threshold=0.6,
            logprob_threshold=-1.0,
        )
        said[video.name] = tokenizer.decode(
            [token for token in ids[0].tolist() if token < model.config.eos_token_id]
        )
    return said
