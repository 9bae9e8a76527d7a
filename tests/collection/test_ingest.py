import json
import os
import shutil
import subprocess
import sys
import time
import wave

import av
import numpy as np
import pytest
from PIL import Image

from benchmarks.cuts import write_video
from lelantus.collection import Collection, writer
from lelantus.collection import ingest as ingesting
from lelantus.collection.describing import describe_shot
from lelantus.collection.files import collection_for_media
from lelantus.collection.ingest import ingest
from lelantus.collection.jobs import analyse_images, analyse_video
from lelantus.collection.pictures import read_picture
from lelantus.collection.subtitles import read_subtitles
from lelantus.errors import UserError
from lelantus.progress import Cancelled
from lelantus.search import Searcher
from tests.collection.media import photo, scene, shots_in, shots_of, slides, subtitles


@pytest.fixture
def media(tmp_path):
    (tmp_path / "médias #1").mkdir()
    return tmp_path / "médias #1"


@pytest.fixture
def store(media):
    return media / "collection"


def found(store, text):
    with Collection(store) as collection:
        return [shot.video.name for shot in collection.shots(Searcher(collection).text(text).shot_ids)]


def test_the_commands_ingest_list_and_search(media, store, lelantus):
    video, picture = slides(media / "talk.mp4", [1, 2]), photo(media / "more" / "boat.PNG", 3)
    subtitles(media / "talk.en.srt", [(2.5, 3.5, "the harbour")])
    (media / "captions.csv").write_text("My photos\n\nImage;Caption\nboat.png;A red dinghy\ngone.jpg;Lost\n")
    outcome = lelantus("ingest", media, "--collection", store, "--captions", media / "captions.csv")
    assert outcome.code == 0
    assert "gone.jpg" in outcome.err
    shots = json.loads(lelantus("shots", store, "--json").out)
    spans = [(shot["video"], shot["start_s"], shot["end_s"]) for shot in shots]
    assert spans == [(str(video), 0, 2), (str(video), 2, 4), (str(picture), 0, 0)]
    assert shots[1]["shot"] in lelantus("shots", store).out

    def best(*query):
        return json.loads(lelantus("search", store, *query, "--limit", 1, "--json").out)

    assert [(hit["shot"], hit["moment_s"]) for hit in best("harbours")] == [(shots[1]["shot"], 2.5)]
    for query in (["dinghy"], ["--image", picture], ["--like", shots[2]["shot"]]):
        assert best(*query)[0]["shot"] == shots[2]["shot"]
    assert "2.500" in lelantus("search", store, "harbour").out
    for mistake in ([store], [store, "--like", "nothing"], [store, "--image", video], [media, "word"]):
        outcome = lelantus("search", *mistake)
        assert (outcome.code, outcome.err.count("\n")) == (1, 1)


def test_a_folder_of_media_stands_for_the_collection_inside_it(tmp_path, lelantus):
    photo(tmp_path / "harbour.png", 1)
    ingest([tmp_path], collection_for_media(tmp_path))
    assert "harbour.png" in lelantus("shots", tmp_path).out
    assert "harbour.png" in lelantus("search", tmp_path, "harbour").out


def test_ingesting_again_skips_and_attaches_new_text(media, store):
    video = slides(media / "a.mp4", [1])
    ingest([media], store)
    with Collection(store) as collection:
        before = collection.snapshot()
        assert ingest([media], store).skipped == [video]
        assert collection.snapshot() == before
    for old, new in (("zebra", "otter"), ("otter", "heron")):
        subtitles(media / "a.srt", [(0, 1, f"spoken{new}")])
        (media / "c.csv").write_text(f"file,caption\na,{new}\n")
        report = ingest([media], store, captions=media / "c.csv")
        assert (report.added, report.texts_changed) == ([], 2)
        assert found(store, new) == found(store, f"spoken{new}") == ["a.mp4"]
        assert found(store, f"{old} spoken{old}") == []


def test_moved_videos_keep_their_shots(media, store, tmp_path):
    video = slides(media / "first.mp4", [1, 2])
    ingest([video], store)
    ids = [shot.id for shot in shots_of(store)]
    copy = shutil.copy(video, media / "copy.mp4")
    assert ingest([copy], store).relinked == []
    moved = video.rename(media / "second.mp4")
    assert ingest([moved], store).relinked == [moved]
    assert [(shot.id, shot.video) for shot in shots_of(store)] == [(shot_id, moved) for shot_id in ids]
    assert (found(store, "second"), found(store, "first")) == (["second.mp4"] * 2, [])
    elsewhere = media.rename(tmp_path / "elsewhere")
    assert shots_of(elsewhere / "collection")[0].video == elsewhere / "second.mp4"


def test_a_changed_file_is_a_new_video(media, store):
    ingest([photo(media / "a.png", 1)], store)
    report = ingest([photo(media / "a.png", 2)], store)
    assert "has changed" in report.warnings[0]
    with Collection(store) as collection:
        assert collection.resolve("a.png") == collection.shot_ids()[1:]


def test_captions_go_to_the_file_that_they_name(media, store):
    for seed, name in enumerate(["cats/1.png", "cats/2.png", "dogs/2.png"]):
        photo(media / name, seed)
    rows = ["cats/1.png,purr", "dogs/1.png,bark", "dogs\\2.png,growl", "2.png,which"]
    (media / "c.csv").write_text("\n".join(["file,caption", *rows]))
    report = ingest([media], store, captions=media / "c.csv")
    assert "could be" in report.warnings[0]
    with Collection(store) as collection:
        assert list(map(collection.transcript, collection.shot_ids())) == ["purr", "", "growl"]
        with pytest.raises(UserError, match="more of its path"):
            collection.resolve("2.png")


def test_broken_files_are_named_and_the_rest_go_in(media, store):
    whole = slides(media / "whole.mp4", [1, 2])
    (media / "empty.mp4").touch()
    (media / "headless.mp4").write_bytes(whole.read_bytes()[:2000])
    (media / "text.jpg").write_text("not a picture")
    (media / "huge.y4m").write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1 Ip C420\nFRAME\n")
    (media / "whole.srt").write_text("no cues here")
    with wave.open(str(media / "sound.avi"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    cut_short = slides(media / "short.mkv", range(3, 9))
    cut_short.write_bytes(cut_short.read_bytes()[: cut_short.stat().st_size // 2])
    report = ingest([media], store)
    causes = {path.name: cause for path, cause in report.failures.items()}
    wanted = {"empty.mp4": "empty", "headless.mp4": "damaged", "text.jpg": "not an image"}
    wanted |= {"huge.y4m": "8K", "sound.avi": "only sound"}
    assert causes.keys() == wanted.keys()
    assert all(words in causes[name] for name, words in wanted.items()), causes
    assert report.added == [cut_short, whole]
    assert "cut short" in report.warnings[0]
    assert "whole.srt" in report.warnings[1]


def test_an_avi_that_is_cut_short_is_noticed(media, store):
    video = slides(media / "short.avi", range(6))
    assert ingest([video], store / "whole").warnings == []
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert "cut short" in ingest([video], store / "half").warnings[0]


def crash_on_bad(paths, report):
    if any(path.endswith("bad.png") for path in paths):
        os._exit(139)
    return analyse_images(paths, report)


def test_a_crashing_decoder_loses_only_its_file(media, store, monkeypatch):
    monkeypatch.setattr(ingesting, "analyse_images", crash_on_bad)
    first, bad, last = (photo(media / f"{name}.png", seed) for seed, name in enumerate(["a", "bad", "c"]))
    report = ingest([media], store)
    assert report.added == [first, last]
    assert "crashed" in report.failures[bad]


def test_a_hanging_decoder_is_ended(media, store, monkeypatch):
    monkeypatch.setattr(ingesting, "SILENCE_LIMIT_S", 0.2)
    monkeypatch.setattr(ingesting, "analyse_video", lambda *arguments: time.sleep(600))
    video = slides(media / "a.mp4", [1])
    assert "hung" in ingest([video], store).failures[video]


def test_a_video_that_crashes_midway_leaves_none_of_its_shots(media, store, monkeypatch):
    def crash_after_a_shot(path, *arguments):
        for value in analyse_video(path, *arguments):
            yield value
            if path.endswith("bad.mp4"):
                os._exit(139)

    monkeypatch.setattr(ingesting, "analyse_video", crash_after_a_shot)
    bad, good = slides(media / "bad.mp4", [1, 2]), slides(media / "good.mp4", [3])
    assert "crashed" in ingest([media], store).failures[bad]
    assert [shot.video for shot in shots_of(store)] == [good]


def test_warnings_outlive_an_interruption_and_are_told_once(media, store, monkeypatch):
    monkeypatch.setattr(writer, "COMMIT_EVERY_S", 0)
    video = slides(media / "short.mkv", range(6))
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])

    def interrupt_once_stored(fraction, message):
        if shots_of(store):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest([media], store, progress=interrupt_once_stored)
    assert "cut short" in ingest([media], store).warnings[0]
    assert ingest([media], store).warnings == []


def test_a_missing_video_is_named_until_it_is_relinked(media, store, lelantus, tmp_path):
    video, other = slides(media / "harbour.mp4", [1]), photo(media / "b.png", 2)
    ingest([media], store)
    moved = video.rename(tmp_path / "harbour.mp4")
    for command in (["shots", store], ["ingest", other, "--collection", store]):
        outcome = lelantus(*command)
        assert (outcome.code, f"Cannot find {video}." in outcome.err) == (0, True)
    assert found(store, "harbour") == ["harbour.mp4"]
    assert "1 relinked" in lelantus("ingest", moved, "--collection", store).out
    assert lelantus("shots", store).err == ""


def test_without_the_models_ingest_says_in_one_line_what_they_would_add(media, store, lelantus, monkeypatch):
    command = "ingest", photo(media / "a.png", 1), "--collection", store
    assert "no analyser" in lelantus(*command, "--analysers", "embeding").err
    assert not store.exists()
    monkeypatch.setenv("LELANTUS_ANALYSERS", "embedding,objects")
    monkeypatch.setitem(sys.modules, "torch", None)
    outcome = lelantus(*command)
    (advice,) = [line for line in outcome.err.splitlines() if "%" not in line]
    assert (outcome.code, len(shots_of(store)), "models" in advice) == (0, 1, True)
    assert lelantus(*command, "--analysers", "embedding").code == 1


def test_cancelling_keeps_what_is_done_and_readers_see_it_meanwhile(media, store, monkeypatch):
    monkeypatch.setattr(writer, "COMMIT_EVERY_S", 0)
    first, second = slides(media / "alpha.mp4", [1]), slides(media / "beta.mp4", [2])

    def cancel_once_searchable(fraction, message):
        if found(store, "alpha"):
            with pytest.raises(UserError, match="Another Lelantus"):
                ingest([media], store)
            raise Cancelled

    with pytest.raises(Cancelled):
        ingest([media], store, progress=cancel_once_searchable)
    report = ingest([media], store)
    assert (report.skipped, report.added) == ([first], [second])


DIE_WITHIN_SECOND_COMMIT = """
import os, sys
from lelantus.collection import ingest, writer
writer.COMMIT_EVERY_S = 0
write = writer.Writer._write_features
def die(self, *arguments):
    write(self, *arguments)
    if self.shots > 1:
        os._exit(9)
writer.Writer._write_features = die
ingest.ingest([sys.argv[1]], sys.argv[2])
"""


def test_a_kill_within_a_commit_leaves_a_collection_that_resumes(media, store):
    slides(media / "a.mp4", [1])
    lost = slides(media / "b.mp4", [2, 3])
    assert subprocess.run([sys.executable, "-c", DIE_WITHIN_SECOND_COMMIT, media, store]).returncode == 9
    assert len(shots_of(store)) == 1
    picture = photo(media / "c.png", 4)
    assert ingest([picture, media], store).added == [picture, lost]
    with Collection(store) as collection:
        rows = collection.rows(collection.resolve("c"))
        for name, values in describe_shot(0, 0, 0, read_picture(picture)).features.items():
            assert np.array_equal(collection.features_at(name, collection.snapshot(), rows)[0], values)


def test_mistakes_are_refused_before_anything_is_made(media, store):
    (media / "c.csv").write_text("a,b\n1,2\n")
    with pytest.raises(UserError, match="no videos or images"):
        ingest([media], store)
    with pytest.raises(UserError, match="does not exist"):
        ingest([media / "typo"], store)
    with pytest.raises(UserError, match="longest shot"):
        ingest([photo(media / "a.png", 1)], store, max_shot_s=0)
    assert not store.exists()


def test_an_interlaced_keyframe_shows_one_field(tmp_path):
    woven = np.zeros((144, 256, 3), np.uint8)
    woven[::2, :128] = woven[1::2, 128:] = 255
    with av.open(str(tmp_path / "a.mpg"), "w") as container:
        stream = container.add_stream("mpeg2video", 25, options={"flags": "+ildct+ilme"})
        stream.codec_context.height, stream.codec_context.width = woven.shape[:2]
        for frame in [*(av.VideoFrame.from_ndarray(woven, "rgb24") for _ in range(5)), None]:
            container.mux(stream.encode(frame))
    (shot,) = shots_in(tmp_path / "a.mpg")
    (tmp_path / "key.jpg").write_bytes(shot.jpeg)
    picture = read_picture(tmp_path / "key.jpg")
    assert picture[:, :120].min() > 220
    assert picture[:, 136:].max() < 35


def test_joined_transport_streams_run_on_one_clock(tmp_path):
    parts = [write_video(tmp_path / f"{seed}.ts", [scene(seed)] * 50).read_bytes() for seed in (1, 2)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    shots = shots_in(tmp_path / "joined.ts")
    assert [(shot.start_s, shot.end_s) for shot in shots] == [(0, 2), (2, 4)]


def test_photos_come_out_as_they_are_seen(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(scene(1, (1600, 900))).save(tmp_path / "turned.jpg", exif=exif)
    Image.new("RGBA", (8, 8)).save(tmp_path / "clear.png")
    Image.fromarray(np.full((8, 8), 32768, np.uint16)).save(tmp_path / "deep.png")
    assert read_picture(tmp_path / "turned.jpg").shape == (480, 270, 3)
    assert read_picture(tmp_path / "clear.png").min() == 255
    assert read_picture(tmp_path / "deep.png").max() == 128


def test_webvtt_gives_only_what_is_said(tmp_path):
    (tmp_path / "a.vtt").write_text(
        "WEBVTT\n\nNOTE a remark\n\nintro\n00:01.000 --> 00:02.000 line:0\n"
        "<v Ann>fish<00:01.300><c> &amp;</c><00:01.600> chips\n\n"
        "NOTE another\n\nrolling\n00:02.000 --> 00:03.000\nfish &amp; chips\nfor two\n",
        encoding="utf-16",
    )
    assert read_subtitles(tmp_path / "a.vtt") == [(1, 2, "fish & chips"), (2, 3, "for two")]
