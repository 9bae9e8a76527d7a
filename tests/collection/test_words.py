from hypothesis import given
from hypothesis import strategies as st

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.collection.subtitles import read_subtitles
from lelantus.collection.words import tokens
from lelantus.errors import EXPECTED_ERRORS
from lelantus.search import Searcher
from tests.collection.media import slides, subtitles

WRITTEN_AND_TYPED = [
    ("今天的天氣很好", "天气"),
    ("国家主席访问台湾", "臺灣"),
    ("他看著我們", "看着"),
    ("ذَهَبَ الرَّئِيسُ", "رئيس"),
    ("وصل الوفد ووزير الخارجية", "الوزير"),
    ("انتخابات عام ٢٠٠٥", "2005"),
    ("إلى أمريكا", "امریکا"),
    ("the harbour theatre", '"harbor theater"'),
    ("organized colors", '"organising colours"'),
    ("Wrocław og Tromsø", "wroclaw tromso"),
]


def test_words_are_found_however_they_are_spelt(tmp_path):
    video = slides(tmp_path / "news.mp4", range(len(WRITTEN_AND_TYPED)))
    cues = [(2 * n + 0.2, 2 * n + 1.8, written) for n, (written, _) in enumerate(WRITTEN_AND_TYPED)]
    subtitles(tmp_path / "news.srt", cues)
    ingest([video], tmp_path / "collection")
    with Collection(tmp_path / "collection") as collection:
        found = [Searcher(collection).text(typed, 1).shot_ids for _, typed in WRITTEN_AND_TYPED]
        assert found == [[shot_id] for shot_id in collection.shot_ids()]


def test_a_word_taken_from_the_index_finds_itself():
    words = tokens("".join(map(chr, range(0x4E00, 0xA000))))
    assert tokens("".join(words)) == words


SUBTITLE_PARTS = [
    *[
        "WEBVTT",
        "1",
        "00:00:01,000 --> 00:00:02,000",
        "00:01.000 --> 00:00.500",
        "NOTE",
        "<i>",
        "{\\an8}",
        "\n",
        "\n\n",
    ],
    *[
        "99999999:00:00,000 --> 1:00:00,000",
        "[Script Info]",
        "[Events]",
        "[V4+ Styles]",
        "Style: a,b",
        "ScriptType: v4.00+",
    ],
    *[
        "Dialogue: 0,0:00:01.00,0:00:02.00,a,,0,0,0,,hi",
        "Dialogue: ,",
        "{1}{1}0",
        "{1}{2}hi",
        "[1][2]hi",
        "0:00:01:hi",
    ],
    *['{"', '{"events": 1}', "<tt>", "<SAMI>", "<SYNC Start=x>", "{\\p1}", "\r", "\x00", "é"],
]


@given(
    st.lists(st.sampled_from(SUBTITLE_PARTS) | st.text(max_size=4), max_size=12), st.sampled_from(["\n", ""])
)
def test_any_subtitle_file_gives_cues_or_a_message(tmp_path_factory, parts, between):
    path = tmp_path_factory.getbasetemp() / "fuzzed.srt"
    path.write_text(between.join(parts), encoding="utf-8")
    try:
        cues = read_subtitles(path)
    except EXPECTED_ERRORS as error:
        assert str(path) in str(error)
    else:
        assert all(cue.text and cue.end_s > cue.start_s for cue in cues)
