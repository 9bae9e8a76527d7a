"""Query logs, captions and gaze exports give the same, however they were saved."""

import csv
import io
import unicodedata

import pytest

from lelantus.collection.attaching import read_captions
from lelantus.querylog import log_tables, read_log
from tracker.files import read_gaze_file

PHRASES = {
    "cp1252": "Fußgänger überqueren die Straße vor dem Café",
    "cp1250": "Żółta łódź płynie po rzece pod mostem",
    "cp1251": "Красная машина едет по улице ночью",
    "shift_jis": "赤い車が夜の街を走っています",
    "gb18030": "一辆红色的汽车在夜晚的街道上行驶",
    "utf-8-sig": "Un café près de la mer",
    "utf-16": "Un café près de la mer",
}
LAYOUTS = {
    "plain": (",", ".", ""),
    "continental": (";", ",", ""),
    "titled": ("\t", ",", "Exported 1 May 2024\r\n\r\n"),
    "declared": (";", ".", "sep=;\r\n"),
}


@pytest.fixture(params=PHRASES)
def encoding(request):
    return request.param


@pytest.fixture(params=LAYOUTS)
def saved(request, encoding, tmp_path):
    separator, mark, title = LAYOUTS[request.param]

    def save(*rows):
        cells = [
            [str(each).replace(".", mark) if type(each) is float else each for each in row] for row in rows
        ]
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(cells)
        (path := tmp_path / "données 实验.csv").write_bytes((title + text.getvalue()).encode(encoding))
        return path

    return save


def test_a_query_log(saved, encoding):
    path = saved(["User", "Time", "Query"], ["a", 9.5, PHRASES[encoding]], ["a", 10.25, "cars; red, fast"])
    subsessions, _ = log_tables(read_log(path), path)
    assert subsessions["query"].tolist() == [PHRASES[encoding], "cars; red, fast"]
    assert subsessions["start_ms"].tolist() == [9500, 10250]


def test_captions(saved, encoding):
    path = saved(["Image", "Caption"], ["007.jpg", PHRASES[encoding]], ["007.jpg", 'A "red" car'])
    assert read_captions(path) == {"007.jpg": [PHRASES[encoding], 'A "red" car']}


def test_gaze(saved, encoding):
    rows = [[PHRASES[encoding], t_ms, 960.0, 607.5] for t_ms in (0.0, 16.667, 33.333)]
    file = read_gaze_file(saved(["Participant", "t_ms", "x_px", "y_px"], *rows))
    assert file.recording == PHRASES[encoding]
    assert file.samples[["t_ms", "x", "y"]][1].tolist() == (16.667, 0.5, 0.5625)


def test_accents_as_macos_spells_them_are_the_same_query_and_person(tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "user,query\nZoë,café\n" + unicodedata.normalize("NFD", "Zoë,café\n"), encoding="utf-8"
    )
    subsessions, _ = log_tables(read_log(path), path)
    assert subsessions[["participant", "query"]].to_numpy().tolist() == [["Zoë", "café"]] * 2
