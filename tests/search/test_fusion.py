import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from analysis.resources import MissingResource
from lelantus.collection import Collection, publishing
from lelantus.collection.models import siglip
from lelantus.collection.spaces import TYPICAL_L1
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.search import Request, Searcher, SearchSettings, fusion
from lelantus.search.query import parse
from lelantus.search.text import match_text
from lelantus.search.visual import similarities
from lelantus.search.weights import DEFAULT_WEIGHTS, store_weights
from tests.collection.media import photo
from tests.search import newsroom
from tests.search.newsroom import Take

PAPER = SearchSettings(fusion=False, embeddings=False)
EVERYTHING = SearchSettings(context_analysis=True, pseudo_feedback=True, stacking=True)


def search(room, text="", switches=None, **request):
    return Searcher(room, SearchSettings(**switches or {})).search(Request(text=text, **request))


def horses(room):
    return {room.at("ride", 1), room.at("reverse", 1), *(room.at("stable", index) for index in (0, 1, 4))}


def requests(room):
    horse, face = room.at("ride", 1), room.at("news", 1)
    return [
        *(
            Request(text=text)
            for text in ("horse", "floods", "Tony Blair", '"gift horse"', "a horse, then a map")
        ),
        Request(shots=(horse, face)),
        Request(text="boat", keywords=("天安门",), filters=("not anchor",)),
        Request(faces=(face,), feedback={horse: 0.4, room.at("news", 0): -1}),
        Request(filters=("outdoor",)),
    ]


def test_a_spoken_word_comes_first_with_its_moment_and_pictures_follow(room):
    ranking, spoken = search(room, "horse"), room.at("talk", 0)
    assert (ranking.shot_ids[0], ranking.moments_s) == (spoken, {spoken: 1})
    assert set(ranking.shot_ids[1:6]) == horses(room)
    assert ranking.why(spoken)[0][0] == "The words as typed"
    assert ranking.why(ranking.shot_ids[1])[0][0] == "Picture shows the words"


@pytest.mark.parametrize("text", ["gift horse", "never look a sift horse in the mouth", '"gift horse" pony'])
def test_quotations_come_first_even_if_misheard(room, text):
    ranking = search(room, text)
    assert ranking.shot_ids[0] == room.at("talk", 0) and ranking.shot_ids[0] in ranking.moments_s
    assert ('"' in text) == horses(room).isdisjoint(ranking.shot_ids)


def test_file_names_and_annotations_come_before_pictures(room):
    publishing.publish(room.path, "study", [(room.at("news", 2), "pony", 0.3)])
    assert search(room, "pony").shot_ids[:2] == [room.at("news", 2), room.at("stable", 2)]
    assert set(search(room, "ride").shot_ids[:8]) == set(room.resolve("ride"))


def test_without_fusion_and_embeddings_search_is_the_gaze_papers(room):
    searcher, snapshot = Searcher(room, PAPER), room.snapshot()
    for text in ("horse", "storms floods", "Tony Blair", "tea then biscuits"):
        found, ranking = match_text(room, snapshot, parse(text), 1000), searcher.text(text)
        expected = dict(zip(room.ids_at(found.rows), found.scores, strict=True))
        assert dict(zip(ranking.shot_ids, ranking.scores, strict=True)) == pytest.approx(expected)
    matrices = {name: room.features(name, snapshot) for name in TYPICAL_L1}
    ranking = searcher.similar(room.at("news", 4))
    assert ranking.shot_ids[:2] == [room.at("news", 4), room.at("news", 0)]
    expected = similarities({name: matrix[4] for name, matrix in matrices.items()}, matrices)
    assert ranking.scores == pytest.approx(np.sort(expected)[::-1])


def test_without_fusion_the_text_goes_ahead_of_the_pictures(room):
    ranking = search(room, "horse", {"fusion": False})
    assert ranking.shot_ids[:3] == [room.at("talk", index) for index in range(3)]
    assert set(ranking.shot_ids[3:8]) == horses(room)


@pytest.mark.parametrize("settings", [SearchSettings(), EVERYTHING, PAPER])
def test_scores_are_explained_and_agree_with_rescoring(room, settings):
    searcher = Searcher(room, settings)
    for request in requests(room):
        ranking = searcher.search(request)
        assert ranking.scores == sorted(ranking.scores, reverse=True) and ranking.scores
        explained = [sum(part for _, part in ranking.why(shot)) for shot in ranking.shot_ids]
        assert explained == pytest.approx(ranking.scores, abs=1e-4)
        assert searcher.rescore(request, ranking.shot_ids[::-3]) == pytest.approx(
            ranking.scores[::-3], abs=1e-4
        )
        rest = searcher.search(replace(request, exclude=frozenset(ranking.shot_ids[:2])))
        assert rest.shot_ids == ranking.shot_ids[2:]


def test_a_pinned_snapshot_ranks_the_same_whatever_is_added(room):
    with Collection(room.path, room.snapshot()) as pinned:
        before = [Searcher(pinned, EVERYTHING).search(request) for request in requests(room)]
        people = Searcher(pinned).people()
    newsroom.add(room.path, {"later": [Take("horse", "Boris Johnson saw floods", "outdoor", "blair")] * 9})
    store_weights(room.path, {name: {"meaning": 9} for name in DEFAULT_WEIGHTS})
    with Collection(room.path, pinned.snapshot()) as again:
        assert [Searcher(again, EVERYTHING).search(request) for request in requests(room)] == before
        assert Searcher(again).people() == people
    assert search(room, "horse").scores != before[0].scores


def test_filters_and_exclusions_reach_beyond_the_first_candidates(room, monkeypatch):
    monkeypatch.setattr(fusion, "CANDIDATES", 3)
    searcher = Searcher(room)
    assert set(searcher.search(Request(text="desk", filters=("graphics",), limit=3)).shot_ids) == {
        room.at("news", 2),
        room.at("news", 5),
    }
    seen = frozenset(room.resolve("talk"))
    assert len(searcher.search(Request(text="desk", exclude=seen, limit=3)).shot_ids) == 3
    assert "already seen" in searcher.search(Request(text='"gift horse"', exclude=seen)).note
    assert "filters" in searcher.search(Request(text='"gift horse"', filters=("anchor",))).note


def test_a_shot_that_looks_right_keeps_its_match_of_a_common_word(room, monkeypatch):
    monkeypatch.setattr(fusion, "CANDIDATES", 4)
    takes = [Take("desk", "zebra")] * 9 + [Take("zebra", "and there at last we see a zebra"), Take("zebra")]
    newsroom.add(room.path, {"safari": takes})
    assert list(search(room, "zebra", limit=1).moments_s) == [room.at("safari", 9)]


def test_crops_find_a_small_thing(room):
    crops = np.tile(room.features("embedding", room.snapshot()), 4)
    (row,) = room.rows([room.at("ride", 0)])
    crops[row, : newsroom.WIDTH] = newsroom.vector(["kite"])
    with Writer(room.path) as writer:
        writer.append_features("regions", newsroom.MODEL, crops[:20])
    ranking = search(room, "kite")
    assert ranking.why(ranking.shot_ids[0])[0][0] == "A part of it fits the words"
    assert ranking.shot_ids[0] == room.at("ride", 0)


def test_person_x_prefers_the_face_beside_the_anchor_who_names_it(room):
    ranking, (anchor, person, chart) = search(room, "Tony Blair"), room.resolve("news")[:3]
    assert (ranking.query_class, ranking.shot_ids[:3]) == ("named person", [person, anchor, chart])
    assert dict(ranking.why(anchor))["For this kind of query: anchor"] < 0
    assert search(room, "Tony Blair", {"person_x": False}).shot_ids[0] == anchor
    assert search(room, "Tony Blair visited").shot_ids[0] == anchor
    stacked = dict(search(room, "Tony Blair", {"stacking": True}).why(person))
    assert stacked["For this kind of query: anchor (previous shot)"] > 0


def test_a_face_finds_its_person(room):
    person, again = room.at("news", 1), room.at("talk", 3)
    assert search(room, faces=(person,)).shot_ids[:2] == [person, again]
    assert search(room, "Tony Blair", faces=(person,)).shot_ids[:2] == [person, again]
    with pytest.raises(UserError, match="No face"):
        search(room, faces=(room.at("ride", 1),))


def test_the_most_named_people(room):
    assert Searcher(room).people() == ["Tony Blair", "Angela Merkel"]


def test_a_named_concept_finds_shots_without_any_other_evidence(room):
    harbour = room.at("news", 3)
    assert search(room, "boats", {"embeddings": False}).shot_ids[0] == harbour
    assert not search(room, "boats", {"embeddings": False, "matched_concepts": False}).shot_ids


def test_context_analysis_adds_the_concept_that_the_first_results_share(room):
    takes = [Take("tennis", concepts="outdoor")] * 8 + [Take("court", concepts="outdoor"), Take("court")]
    newsroom.add(room.path, {"match": takes})
    outside, inside = room.resolve("match")[-2:]
    ranking = search(room, "tennis", {"context_analysis": True})
    label = "Judging by the first results: outdoor"
    assert dict(ranking.why(outside))[label] > 100 * dict(ranking.why(inside))[label] > 0


def test_pseudo_feedback_adds_the_words_that_the_first_results_share(room):
    ranking = search(room, "storms", {"pseudo_feedback": True, "embeddings": False})
    assert "Words from the first results: floods" in dict(ranking.why(room.at("news", 6)))


def test_keywords_match_text_in_any_language_and_never_pictures(room):
    ranking = search(room, keywords=("天安门", "Wasser", "pony"))
    assert set(ranking.shot_ids[:2]) == {room.at("talk", 4), room.at("talk", 5)}
    assert set(ranking.shot_ids) <= set(room.resolve("talk"))
    assert search(room, "天安门").shot_ids[0] == room.at("talk", 4)
    assert not search(room, "北京").shot_ids


def test_translations_and_screen_text_can_be_left_out(room):
    with Writer(room.path) as writer:
        writer.set_screen_text(1, "", [["LIVE"], *[[]] * 6])
    assert search(room, "live", {"embeddings": False}).shot_ids[0] == room.at("news", 0)
    assert not search(room, "live", {"embeddings": False, "all_text": False}).shot_ids


def test_a_sequence_is_found_in_its_order_only(room):
    assert search(room, "a horse, then a map").shot_ids[:2] == [room.at("ride", 1), room.at("ride", 3)]
    assert search(room, "map followed by horse").shot_ids[:2] == room.resolve("reverse")[:2]
    assert search(room, "field, then a horse, then a map").shot_ids[:3] == [
        room.at("ride", at) for at in (0, 1, 3)
    ]
    words_only = {"embeddings": False}
    assert search(room, "shipyard then coast", words_only).shot_ids[0] in room.resolve("news")
    assert "one after another" in search(room, "biscuits, then shipyard", words_only).note


def test_then_is_a_word_where_it_was_spoken(room):
    ranking = search(room, "tea then biscuits")
    assert ranking.moments_s[ranking.shot_ids[0]] == 9


def test_examples_find_their_subject_from_a_shot_a_file_or_bytes(room, tmp_path):
    example, file = room.at("stable", 4), photo(tmp_path / "a.png", 1)
    ranking = search(room, shots=(example,))
    assert ranking.shot_ids[0] == example and set(ranking.shot_ids[:5]) == horses(room)
    assert set(search(room, images=(file,)).shot_ids[:5]) == horses(room)
    assert search(room, images=(file.read_bytes(),)) == search(room, images=(file,))
    with pytest.raises(UserError, match="this picture: it is not an image"):
        search(room, images=(b"text",))


def test_feedback_turns_the_ranking_towards_what_was_marked(room):
    with_pony, with_saddle, pony, saddle = room.resolve("stable")[:4]
    for liked, disliked, order in ((with_pony, with_saddle, 1), (with_saddle, with_pony, -1)):
        request = Request(text="horse", feedback={liked: 1, disliked: -1})
        assert order * np.diff(Searcher(room).rescore(request, [saddle, pony])) > 0
    sure, unsure = (Searcher(room).rescore(Request(feedback={with_pony: mark}), [pony]) for mark in (1, 0.1))
    assert sure > 3 * unsure > 0
    by_look = Searcher(room, PAPER).search(Request(feedback={room.at("news", 0): 1}))
    assert set(by_look.shot_ids[:2]) == {room.at("news", 0), room.at("news", 4)}
    with pytest.raises(UserError, match="between"):
        search(room, feedback={pony: float("nan")})


def test_results_are_gathered_by_video_or_story(room):
    by_video = search(room, "pony", group_by="video")
    labels = [by_video.groups[shot] for shot in by_video.shot_ids]
    assert labels[:17] == ["stable.mp4"] * 17 and labels == sorted(labels, key=labels.index)
    assert by_video.shot_ids[0] == room.at("stable", 2)
    assert by_video.scores == sorted(by_video.scores, reverse=True)
    stories = search(room, "floods", group_by="story").groups
    assert [stories[shot] for shot in room.resolve("news")] == ["news.mp4, from 0:00"] * 4 + [
        "news.mp4, from 0:16"
    ] * 3
    assert [stories[shot] for shot in room.resolve("talk")] == ["talk.mp4, from 0:00"] * 3 + [
        "talk.mp4, from 0:12"
    ] * 3


def test_shots_that_are_not_analysed_yet_can_be_found_and_searched_by(room):
    newsroom.add(
        room.path, {"fresh": [Take("", "a zeppelin", set=9), Take(""), Take("", set=9)]}, analysed=False
    )
    first, _, twin = room.resolve("fresh")
    ranking = search(room, "zeppelin")
    assert ranking.shot_ids[0] == first and "46 of 49 shots" in ranking.note
    assert search(room, shots=(first,)).shot_ids[0] == first
    assert twin in search(room, feedback={first: 1}).shot_ids[:3]
    with pytest.raises(UserError, match="understand"):
        search(room, faces=(first,))


def test_without_the_model_the_rest_works_and_the_note_says_how_to_get_it(room, monkeypatch, tmp_path):
    def absent(name):
        raise MissingResource("Run `lelantus models fetch DIR`.")

    monkeypatch.setattr(siglip, "encoder", absent)
    for ranking in (search(room, "horse"), search(room, images=(photo(tmp_path / "a.png", 1),))):
        assert ranking.shot_ids and "models fetch" in ranking.note
    assert set(search(room, shots=(room.at("stable", 4),)).shot_ids[:5]) == horses(room)
    with pytest.raises(MissingResource):
        Searcher(room).warm_up()
    Searcher(room, PAPER).warm_up()
    with Collection(newsroom.add(tmp_path / "bare", {"a": [Take("horse")]}, analysed=False)) as bare:
        assert "lelantus understand" in Searcher(bare).text("horse").note


def test_searching_loads_no_heavy_library(room):
    code = (
        "import sys; from lelantus.collection import Collection; from lelantus.search import *;"
        "settings = SearchSettings(embeddings=False, context_analysis=True);"
        "searcher = Searcher(Collection(sys.argv[1]), settings);"
        "assert searcher.text('floods').shot_ids;"
        "assert not {'torch', 'sklearn', 'scipy', 'pandas', 'faiss'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, room.path], check=True)
