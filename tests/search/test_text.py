import pytest
from hypothesis import given
from hypothesis import strategies as st

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.errors import UserError
from lelantus.search import Searcher
from tests.collection.media import photo, slides, subtitles

CAPTIONS = {
    "scrambled": ["car car red red, fast"],
    "spaced": ["a red and rather rusty car stands in a long street among many other things"],
    "exact": ["we saw a red car in a long street among many other things on that day"],
    "parted": ["the door is red", "car parks are full"],
    "running": ["Two dogs were running; the owner's café doesn't mind"],
    "chinese": ["北京天安门广场上的人群"],
    "city": ["南京的天气"],
    "japanese": ["東京タワーに行きました"],
    "arabic": ["ذَهَبَ الأَوْلادُ إلى المدرسة"],
    "russian": ["Ёлка в Москве"],
    "hindi": ["यह किताब है"],
    "HarbourCrane_07": [""],
}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    for seed, name in enumerate(CAPTIONS):
        photo(folder / f"{name}.png", seed)
    rows = [f'{name}.png,"{line}"' for name, lines in CAPTIONS.items() for line in lines]
    (folder / "c.csv").write_text("\n".join(["image,caption", *rows]), encoding="utf-8")
    slides(folder / "film.mp4", range(20, 26), shot_s=4)
    cues = [(1, 2, "we sail at"), (2, 3, "dawn"), (9.5, 10.5, "<i>a lighthouse</i>"), (22, 23, "keeper")]
    subtitles(folder / "film.srt", cues)
    ingest([folder], folder / "collection", captions=folder / "c.csv")
    with Collection(folder / "collection") as collection:
        yield Searcher(collection)


def names(searcher, text):
    return [shot.video.stem for shot in searcher.collection.shots(searcher.text(text).shot_ids)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("red car", ["exact", "spaced", "scrambled", "parted"]),
        ('"red car"', ["exact"]),
        ("“red cars” rusty", ["exact"]),
        ('"car red" "door"', []),
        ("DOG runs", ["running"]),
        ("the owner", ["running"]),
        ("cafe", ["running"]),
        ("doesn’t", ["running"]),
        ("dog AND NOT (x* OR -y):^'; --", ["running"]),
        ('"dog', ["running"]),
        ("天安门", ["chinese"]),
        ("北京", ["chinese"]),
        ("ﾀﾜｰ", ["japanese"]),
        ("مدرسة", ["arabic"]),
        ("اولاد", ["arabic"]),
        ("елка", ["russian"]),
        ("किताब", ["hindi"]),
        ("कातिब", []),
        ("crane", ["HarbourCrane_07"]),
        ("HarbourCrane_07.png", ["HarbourCrane_07"]),
    ],
)
def test_queries_find(searcher, text, expected):
    assert names(searcher, text) == expected


def test_a_phrase_crosses_cues_but_not_a_long_pause(searcher):
    assert list(searcher.text('"sail at dawn"').moments_s.values()) == [1]
    assert "quotation marks" in searcher.text('"lighthouse keeper"').note


def test_scores_decay_over_neighbours_within_the_video(searcher):
    ids = searcher.collection.resolve("film")
    ranking = searcher.text("lighthouse")
    assert ranking.shot_ids == [ids[2], ids[1], ids[3], ids[0], ids[4]]
    assert ranking.scores[0] > ranking.scores[1] == ranking.scores[2] > ranking.scores[3]
    assert ranking.moments_s == {ids[2]: 9.5}
    assert searcher.text("keeper").shot_ids == ids[:2:-1]


@given(st.lists(st.sampled_from(["red", "car", "the", "dawn", '"', "北京", " "]) | st.text(max_size=4)))
def test_any_text_gives_a_ranking_whose_head_ignores_the_limit(searcher, parts):
    ranking = searcher.text(" ".join(parts))
    assert ranking.scores == sorted(ranking.scores, reverse=True)
    assert bool(ranking.note) != bool(ranking.shot_ids)
    assert searcher.text(" ".join(parts), 2).shot_ids == ranking.shot_ids[:2]


def test_an_overlong_query_is_refused(searcher):
    with pytest.raises(UserError, match="Shorten"):
        searcher.text("word " * 1000)


def test_a_collection_without_text_says_how_to_add_some(tmp_path):
    ingest([photo(tmp_path / "a.png", 1)], tmp_path / "collection")
    with Collection(tmp_path / "collection") as collection:
        assert "--captions" in Searcher(collection).text("horse").note
