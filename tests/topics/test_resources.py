import os
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from analysis import resources
from analysis.words.sentences import load_sentence_encoder


def test_a_fetched_folder_serves_a_bare_machine(sentence_model, public_data, tmp_path, monkeypatch, request):
    public_data("nltk_data")
    resources.SENTENCE_MODEL.fetch(tmp_path / "models")
    resources.fetch_wordnet(tmp_path / "models")
    request.getfixturevalue("bare_machine")
    with pytest.raises(resources.MissingResource, match="models fetch"):
        load_sentence_encoder(download=False)
    monkeypatch.setenv("LELANTUS_MODELS", str(tmp_path / "models"))
    car, automobile, soup = load_sentence_encoder(download=False).encode(["car", "an automobile", "soup"])
    assert car @ automobile > car @ soup + 0.2
    assert resources.wordnet_path(download=False).parent == tmp_path / "models"


def test_wordnet_is_downloaded_once(bare_machine, public_data, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=public_data("nltk_data") / "corpora")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(resources, "WORDNET_URL", f"http://127.0.0.1:{server.server_port}/wordnet.zip")
        threading.Thread(target=server.handle_request, daemon=True).start()
        path = resources.wordnet_path()
    assert resources.wordnet_path() == path


def test_the_command_runs_when_the_hub_does_not_answer(gloss, tmp_path):
    (tmp_path / "log.csv").write_text("query\ncar\nautomobile\nsoup\nbroth\n")
    with socket.socket() as deaf:  # Bound but not listening, so it refuses.
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        command = [sys.executable, "-m", "lelantus", "topics", tmp_path / "log.csv"]
        done = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True, check=True)
    assert "could not be downloaded" in done.stderr
    clusters = [line.split(",")[1] for line in done.stdout.splitlines()[1:]]
    assert clusters[0] == clusters[1] != clusters[2]
