"""What is said in each video, in its own language and in English."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from analysis.resources import Model
from lelantus.collection.analysers.video_text import Found, Read, Unreadable, VideoTextAnalyser
from lelantus.collection.media import Cue, video_id_of
from lelantus.collection.model import Shot
from lelantus.collection.reader import Collection
from lelantus.collection.writer import Writer

if TYPE_CHECKING:
    from lelantus.collection.models.whisper import Whisper

MODEL = Model(
    "openai/whisper-small",
    "LELANTUS_SPEECH_MODEL",
    (
        "preprocessor_config.json",
        "config.json",
        "generation_config.json",
        "tokenizer.json",
        "model.safetensors",
    ),
)
KINDS = ("speech", "translation")


class Speech(VideoTextAnalyser):
    name = "speech"
    gain = "Spoken words find their moments in videos without subtitles, in their language or in English."
    packages = ("torch", "transformers", "silero_vad")
    models = (MODEL,)
    cost = 2

    def model(self, collection: Collection) -> str:
        return MODEL.name(self.recorded_model(collection))

    def effort(self, last_shot: Shot, shots: int) -> float:
        return 0 if last_shot.is_image else last_shot.end_s

    def reader(self, model: str) -> Read:
        @cache
        def load() -> "Whisper":
            """Photos and silent footage never need it, nor its download."""
            folder = MODEL.folder(model)
            from lelantus.collection.models.whisper import Whisper

            return Whisper(folder)

        return partial(_listen, load)

    def store(self, writer: Writer, video: int, found: Found) -> None:
        """A source is a language's code, with the track's number after the first track."""
        query = "SELECT kind, source FROM texts WHERE video = ? AND kind IN (?, ?) AND retired IS NULL"
        texts: dict[tuple[str, str], list[Cue]] = {
            earlier: [] for earlier in writer.database.execute(query, [video, *KINDS])
        }
        for track, _, language, *cue_lists in found:
            source = f"{language}, track {track + 1}" if track else language
            for kind, cues in zip(KINDS, cue_lists, strict=True):
                texts.setdefault((kind, source), []).extend(Cue(*cue) for cue in cues)
        for (kind, source), cues in texts.items():
            writer.set_speech(video, source, cues, kind)


def _listen(
    load: Callable[[], "Whisper"],
    collection: Collection,
    shots: list[Shot],
    found: Found,
    report: Callable[[float], None],
) -> None:
    """Adds each passage as its track, its end, its language, its cues and their translation."""
    last = shots[-1]
    if last.is_image:
        return
    from lelantus.collection.audio import read_sound, sound_tracks
    from lelantus.collection.models.transcribing import transcribe
    from lelantus.collection.models.voice import BLOCK_S, utterances

    try:
        if video_id_of(last.video, partial(report, 0)) != last.video_id:
            raise Unreadable(f"{last.video} has changed since it was ingested.")
    except OSError as error:
        raise Unreadable(f"{last.video}: {error.strerror}.") from error
    tracks = sound_tracks(last.video)
    first_track, reached_s = found[-1][:2] if found else (0, 0.0)

    def still_working(time_s: float = 0) -> None:
        nonlocal reached_s
        reached_s = max(reached_s, time_s)
        report((track + min(reached_s / last.end_s, 1)) / len(tracks))

    def has_read(time_s: float) -> None:
        still_working(time_s - BLOCK_S)  # Listening is up to a block behind.

    for track in range(first_track, len(tracks)):
        sound = read_sound(last.video, tracks[track], reached_s, last.end_s, has_read)
        for passage in transcribe(utterances(sound, reached_s), load, still_working):
            found.append([track, *passage])
            still_working(passage.end_s)
        reached_s = 0.0


ANALYSER = Speech()
