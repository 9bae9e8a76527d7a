import json
import os
import shutil
import subprocess
import sys

from lelantus.collection import Collection
from lelantus.collection.analysers.objects import object_names
from tests.loopback import UNSHARE

# One process runs them all, so that the libraries are imported once.
COMMANDS = """
import contextlib, io, json, sys
from lelantus.cli import main
printed = []
for command in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            main(command)
        except SystemExit as stop:
            assert not stop.code, command
    printed.append(out.getvalue())
print(json.dumps(printed))
"""


def test_from_ingest_to_analysis_with_no_network(
    need, need_models, public_data, coco_photos, lelantus, tmp_path, monkeypatch
):
    need(
        shutil.which("unshare") and not subprocess.run([*UNSHARE, "true"]).returncode,
        "needs network namespaces",
    )
    public_data("nltk_data")
    monkeypatch.setenv("LELANTUS_SPEECH_MODEL", "openai/whisper-tiny")
    need_models("embedding", "speech", "screen-text", "objects")
    models = tmp_path / "módulos de visión"
    assert lelantus("models", "fetch", models).code == 0
    labels = [f"{path.name},{label}" for path, label in coco_photos.items()]
    (tmp_path / "labels.csv").write_text("\n".join(["image,label", *labels]))
    media = [*coco_photos, public_data("videos") / "unlicensed" / "friday.mp4"]
    (tmp_path / "media").mkdir()
    for path in media:  # Without the clip's subtitles.
        shutil.copy(path, tmp_path / "media")
    commands = [
        "ingest media --collection collection --analysers all",
        "understand collection --status --json",
        "search collection zebra --json",
        "study new study --collection collection --minutes 0.5 "
        "--labels labels.csv --label zebra --label pizza",
        "study simulate study --participants 2",
        "analyse study --json",
    ]
    empty = str(tmp_path / "empty")
    bare = dict.fromkeys(["HOME", "HF_HOME", "HF_HUB_CACHE", "NLTK_DATA", "LELANTUS_CACHE"], empty)
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-c", COMMANDS, json.dumps([command.split() for command in commands])],
        cwd=tmp_path,
        env=os.environ | bare | {"LELANTUS_MODELS": str(models), "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        encoding="utf-8",
    )
    shutil.rmtree(models)
    assert done.returncode == 0, done.stderr
    assert "download" not in done.stderr.replace("downloaded the first time", "")
    _, states, zebras, _, _, analysis = json.loads(done.stdout)
    assert [state["name"] for state in json.loads(states) if state["done"] < state["total"]] == []
    assert {hit["video"][-7:] for hit in json.loads(zebras)[:2]} == {"034.jpg", "154.jpg"}
    assert json.loads(analysis)["topics"]

    with Collection(tmp_path / "collection") as collection:
        snapshot = collection.snapshot()
        assert collection.transcript(collection.resolve("friday.mp4")[0])
        names, objects = object_names(collection, snapshot), collection.features("objects", snapshot)
        assert len(names) == objects.shape[1] == 80
        for path, label in coco_photos.items():
            (row,) = collection.rows(collection.resolve(path.name))
            assert objects[row, names.index(label)] > 200
            assert objects[row, names.index("train")] < 50
            crops = collection.features_at("regions", snapshot, [row]).reshape(4, -1)
            nearest = (
                collection.features_at("embedding", snapshot, range(len(collection))) @ crops.sum(0)
            ).argmax()
            assert nearest == row
