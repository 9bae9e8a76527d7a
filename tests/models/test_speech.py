"""The real voice detector, whisper-base, and once the default model."""

import json
import shutil
import subprocess
import tracemalloc

import numpy as np
import pytest

from benchmarks._sounds import speechless, video_with_sound
from lelantus.collection import Collection
from lelantus.collection.analysers import analyser, understand
from lelantus.collection.audio import SAMPLE_RATE_HZ, read_sound, sound_tracks
from lelantus.collection.ingest import ingest
from lelantus.collection.subtitles import read_subtitles
from lelantus.progress import Cancelled
from lelantus.search import Searcher
from tests.collection.media import photo, slides

PAUSE = np.zeros(2 * SAMPLE_RATE_HZ)


@pytest.fixture(autouse=True)
def _whisper_base(need_models, monkeypatch):
    monkeypatch.setenv("LELANTUS_SPEECH_MODEL", "openai/whisper-base")
    need_models("speech")


def sound_of(path, start_s=0, end_s=100):
    return np.concatenate(list(read_sound(path, sound_tracks(path)[0], start_s, end_s)))


@pytest.fixture
def manifesto(public_data):
    return lambda *times_s: sound_of(public_data("videos") / "unlicensed" / "manifesto.mp4", *times_s)


@pytest.fixture
def synthetic_voice(need, tmp_path):
    need(shutil.which("espeak-ng"), "needs espeak-ng")

    def speak(voice, text):
        subprocess.run(["espeak-ng", "-v", voice, "-s", "145", "-w", tmp_path / "said.wav", text], check=True)
        return sound_of(tmp_path / "said.wav")

    return speak


def ingested(tmp_path, *media):
    assert not ingest(media, tmp_path / "collection").problems()
    return tmp_path / "collection"


def heard(folder):
    """By kind and source."""
    said = {}
    with Collection(folder) as collection:
        for texts in collection.texts(range(len(collection)), collection.snapshot()):
            for key in texts.keys() - {("name", "")}:
                said[key] = f"{said.get(key, '')} {texts[key].lower()}"
    return said


def moment_s(folder, words):
    with Collection(folder) as collection:
        ranking = Searcher(collection).text(words, 1)
        return ranking.moments_s[ranking.shot_ids[0]]


def test_phrases_spoken_over_music_find_their_moments(public_data, lelantus, tmp_path):
    trailer = public_data("videos") / "open" / "sintel-trailer.mp4"
    folder = ingested(tmp_path, shutil.copy(trailer, tmp_path / "no subtitles.mp4"))
    assert lelantus("understand", folder, "--analysers", "speech").code == 0
    for cue in read_subtitles(trailer.with_suffix(".vtt")):
        best = json.loads(lelantus("search", folder, cue.text, "--json").out)[0]
        assert cue.start_s - 1 < best["moment_s"] < cue.end_s, cue
    assert list(heard(folder)) == [("speech", "en")]
    with Collection(folder) as collection:
        assert analyser("speech").recorded_model(collection) == "openai/whisper-base"


def test_nothing_is_heard_where_nobody_speaks(public_data, tmp_path):
    sounds = speechless(8)
    for name in ("open/bigbuckbunny.mp4", "unlicensed/echo-hereweare.webm", "unlicensed/simpl-small.webm"):
        sounds[name.split("/")[1]] = sound_of(public_data("videos") / name)
    videos = [video_with_sound(tmp_path / f"{name}.mkv", {"und": sound}) for name, sound in sounds.items()]
    folder = ingested(tmp_path, *videos, slides(tmp_path / "mute.mp4", [1]), photo(tmp_path / "still.jpg", 2))
    assert not understand(folder, ["speech"]).problems()
    assert not heard(folder)


def test_whisper_rejects_what_the_voice_detector_lets_through(monkeypatch, tmp_path):
    monkeypatch.setattr(
        "lelantus.collection.models.voice._voiced", lambda before, samples: [(0, len(samples))]
    )
    sounds = speechless(5)
    folder = ingested(
        tmp_path,
        *(video_with_sound(tmp_path / f"{name}.mkv", {"und": sounds[name]}) for name in ("silence", "tune")),
    )
    assert not understand(folder, ["speech"]).problems()
    assert not heard(folder)


def test_each_language_and_track_is_kept_and_translated(manifesto, synthetic_voice, tmp_path):
    german = synthetic_voice("de", "Guten Abend, meine Damen und Herren. Der Präsident ist heute in Berlin.")
    tracks = {"eng": np.concatenate([manifesto(21, 25), PAUSE, german]), "fre": manifesto(1, 4)}
    folder = ingested(tmp_path, video_with_sound(tmp_path / "news.mkv", tracks))
    assert not understand(folder, ["speech"]).problems()
    said = heard(folder)
    assert sorted(said) == [
        ("speech", "de"),
        ("speech", "en"),
        ("speech", "en, track 2"),
        ("translation", "de"),
    ]
    assert moment_s(folder, "haunting Europe") < 2
    assert moment_s(folder, "Guten Abend") == pytest.approx(6, abs=1)
    assert moment_s(folder, "good evening") == pytest.approx(6, abs=1)


def test_the_default_model_hears_chinese(need_models, synthetic_voice, monkeypatch, tmp_path):
    monkeypatch.delenv("LELANTUS_SPEECH_MODEL")
    need_models("speech")
    chinese = synthetic_voice("cmn-latn-pinyin", "今天的天气很好，我们一起去公园看足球比赛。")
    folder = ingested(
        tmp_path, video_with_sound(tmp_path / "news.mkv", {"und": np.concatenate([PAUSE, chinese])})
    )
    assert not understand(folder, ["speech"]).problems()
    assert "park" in heard(folder)["translation", "zh"]
    assert moment_s(folder, "我们一起") == moment_s(folder, "我們一起") > 2


def test_a_long_video_reports_progress_and_resumes_where_it_stopped(manifesto, monkeypatch, tmp_path):
    from lelantus.collection.models.whisper import Whisper

    folder = ingested(tmp_path, video_with_sound(tmp_path / "book.mkv", {"eng": manifesto(12, 55)}))
    encode, encoded, fractions = Whisper.encode, [], []
    monkeypatch.setattr(Whisper, "encode", lambda self, samples: encoded.append(1) or encode(self, samples))

    def stop_in_the_second_window(fraction, message):
        fractions.append(fraction)
        if len(encoded) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        understand(folder, ["speech"], stop_in_the_second_window)
    assert 0.4 < fractions[-1] < 0.8
    assert not understand(folder, ["speech"]).problems()
    assert len(encoded) == 3
    assert moment_s(folder, "haunting Europe") == pytest.approx(9, abs=2)
    assert moment_s(folder, "two things result") == pytest.approx(39.5, abs=2)
    assert not list(folder.glob("*unfinished*"))


def test_a_video_that_is_gone_or_changed_waits_for_its_return(manifesto, tmp_path):
    first = video_with_sound(tmp_path / "a.mkv", {"eng": manifesto(1, 4)})
    second = video_with_sound(tmp_path / "b.mkv", {"eng": manifesto(21, 25)})
    folder = ingested(tmp_path, first, second)
    first.rename(tmp_path / "away")
    (problem,) = understand(folder, ["speech"]).problems()
    assert str(first) in problem
    assert "europe" in heard(folder)["speech", "en"]
    assert not understand(folder, ["speech"]).problems()
    shutil.copy(second, first)
    assert "has changed" in understand(folder, ["speech"]).problems()[0]
    (tmp_path / "away").replace(first)
    assert not understand(folder, ["speech"]).problems()
    assert "public domain" in heard(folder)["speech", "en"]


def test_voices_are_found_across_blocks_in_flat_memory(manifesto):
    import torch

    from lelantus.collection.models.voice import utterances

    threads, minute = torch.get_num_threads(), np.zeros(59 * SAMPLE_RATE_HZ, np.float32)
    minute[: 2 * SAMPLE_RATE_HZ] = manifesto(21.2, 23.2)
    list(utterances([minute]))
    tracemalloc.start()
    starts_s = [
        heard.start_s for heard in utterances(part for _ in range(20) for part in np.split(minute, 59))
    ]
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert starts_s == pytest.approx(np.arange(20) * 59, abs=0.6)
    assert peak_bytes < 8 * minute.nbytes
    assert torch.get_num_threads() == threads
