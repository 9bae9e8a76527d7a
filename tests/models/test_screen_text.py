"""The real OCR models."""

import socket
from pathlib import Path

import numpy as np
import pytest
from matplotlib.font_manager import findSystemFonts
from PIL import Image, ImageDraw, ImageFont

from benchmarks.cuts import RATE, write_video
from lelantus.collection import Collection
from lelantus.collection.analysers import understand
from lelantus.collection.ingest import ingest
from lelantus.progress import Cancelled
from lelantus.search import Searcher
from tests.collection.media import scene


@pytest.fixture(autouse=True)
def _no_network(need_models, monkeypatch):
    need_models("screen-text")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **options: pytest.fail("it used the network"))


def captioned(seed, text, size=(480, 270), height_px=24, font_path=None):
    picture = Image.fromarray(scene(seed, size))
    draw = ImageDraw.Draw(picture)
    font = ImageFont.truetype(font_path, height_px) if font_path else ImageFont.load_default(height_px)
    draw.rectangle((0, size[1] - 3 * height_px, size[0], size[1]), "navy")
    draw.text((20, size[1] - 2 * height_px), text, "white", font)
    return np.asarray(picture)


def ingested(tmp_path, *pictures):
    video = write_video(tmp_path / "clip.mp4", [each for each in pictures for _ in range(RATE)])
    assert not ingest([video], tmp_path / "collection").problems()
    return tmp_path / "collection"


def written(folder):
    with Collection(folder) as collection:
        texts = collection.texts(range(len(collection)), collection.snapshot())
    return [text.get(("screen", "ocr"), "") for text in texts]


def test_each_shot_gets_its_own_text_also_after_an_interruption(tmp_path, monkeypatch):
    from lelantus.collection.models.ocr import TextReader

    lines = ["Floods in Valencia", "", "Election night 2005"]
    folder = ingested(tmp_path, *(captioned(seed, line) for seed, line in enumerate(lines)))
    find, looks = TextReader.find, []
    monkeypatch.setattr(TextReader, "find", lambda self, picture: looks.append(1) or find(self, picture))

    def stop_after_two(fraction, message):
        if len(looks) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        understand(folder, ["screen-text"], stop_after_two)
    assert not understand(folder, ["screen-text"]).problems()
    assert (written(folder), len(looks)) == (lines, 3)
    with Collection(folder) as collection:
        assert Searcher(collection).text("election", 1).shot_ids == [collection.shot_ids()[2]]


def test_small_text_is_read_from_the_original_while_that_is_there(tmp_path):
    line = "Ambassador Wilhelmina Quist, Reykjavik"
    for name, seed in (("kept", 1), ("replaced", 2), ("gone", 3)):
        Image.fromarray(captioned(seed, line, (1920, 1080), 26)).save(tmp_path / f"{name}.png")
    write_video(tmp_path / "video.mp4", [captioned(4, line, (1920, 1080), 26)] * 4)
    ingest(
        [tmp_path / name for name in ("kept.png", "replaced.png", "gone.png", "video.mp4")],
        tmp_path / "collection",
    )
    Image.fromarray(captioned(5, "Another picture", (1920, 1080), 26)).save(tmp_path / "replaced.png")
    (tmp_path / "gone.png").unlink()
    assert not understand(tmp_path / "collection", ["screen-text"]).problems()
    texts = written(tmp_path / "collection")
    assert texts.count(line) == 2
    assert "Another picture" not in texts


def test_chinese_is_read_and_found_in_either_script(need, tmp_path):
    fonts = sorted(font for font in findSystemFonts() if Path(font).name.startswith(("NotoSansCJK", "wqy")))
    need(fonts, "needs a Chinese font")
    folder = ingested(tmp_path, captioned(1, "国家主席访问法国", font_path=fonts[0]))
    understand(folder, ["screen-text"])
    assert written(folder) == ["国家主席访问法国"]
    with Collection(folder) as collection:
        assert Searcher(collection).text("訪問法國").shot_ids


def test_photos_without_writing_give_no_words(coco_photos, tmp_path):
    ingest([path for path, label in coco_photos.items() if label == "zebra"], tmp_path / "collection")
    assert not understand(tmp_path / "collection", ["screen-text"]).problems()
    assert written(tmp_path / "collection") == ["", ""]


def test_further_recognisers_are_used_and_a_wrong_file_is_named(tmp_path, monkeypatch):
    import rapidocr

    folder = ingested(tmp_path, captioned(1, "Weather"))
    (tmp_path / "page.onnx").write_text("<html>")
    monkeypatch.setenv("LELANTUS_OCR_MODELS", str(tmp_path / "page.onnx"))
    assert (
        "page.onnx is missing, or is not an ONNX model" in understand(folder, ["screen-text"]).problems()[0]
    )
    monkeypatch.setenv(
        "LELANTUS_OCR_MODELS", str(next(Path(rapidocr.__file__).parent.glob("models/*_rec_*")))
    )
    assert not understand(folder, ["screen-text"]).problems()
    assert written(folder) == ["Weather"]
