from importlib.util import find_spec

import numpy as np
import pytest

from analysis.resources import MissingResource, model_files
from lelantus.collection import nouns
from lelantus.collection.models import siglip
from lelantus.search import Request, Searcher, SearchSettings

T5 = "google-t5/t5-small"


def test_the_shipped_noun_bank_is_the_models_own(need):
    try:
        siglip.MODEL.folder(siglip.MODEL.default)
    except MissingResource as missing:
        need(False, str(missing))
    bank = nouns.unpack((nouns.FOLDER / "siglip-base-patch16-224.npz").read_bytes())
    fresh = siglip.encoder().texts([nouns.PROMPT.format(noun) for noun in nouns.nouns()[:: len(bank) - 1]])
    assert len(bank) == len(nouns.nouns())
    assert np.sum(fresh * bank[[0, -1]], axis=1) == pytest.approx(1, abs=0.005)


def test_keywords_are_translated_by_the_named_model(need, room):
    need(find_spec("transformers"), "needs the models extra")
    try:
        model_files(T5, ["config.json", "tokenizer.json", "model.safetensors"])
    except MissingResource as missing:
        need(False, str(missing))
    settings = SearchSettings(embeddings=False, translation_models=(f"{T5}:German",))
    ranking = Searcher(room, settings).search(Request(text="water"))
    assert ranking.shot_ids[0] == room.at("talk", 5) and ranking.shot_ids[0] in ranking.moments_s


def test_search_goes_on_without_an_absent_translation_model(room, tmp_path, monkeypatch):
    monkeypatch.setattr("lelantus.search.translation.find_spec", lambda name: None)
    searcher = Searcher(room, SearchSettings(translation_models=(str(tmp_path),)))
    assert searcher.text("floods").shot_ids and "not translated" in searcher.text("floods").note
    with pytest.raises(MissingResource, match="models extra"):
        searcher.warm_up()
