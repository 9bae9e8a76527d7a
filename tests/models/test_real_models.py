import cv2
import numpy as np
import pytest

from analysis.resources import MissingResource
from benchmarks.cuts import RATE, write_video
from lelantus.collection import Collection
from lelantus.collection.analysers import faces, understand
from lelantus.collection.ingest import ingest
from lelantus.collection.models import siglip
from lelantus.collection.pictures import read_picture


def feature_set(folder, name):
    with Collection(folder) as collection:
        return collection.features_at(name, collection.snapshot(), range(len(collection)))


def test_siglip_agrees_with_transformers_in_every_precision(need_models, coco_photos, monkeypatch):
    need_models("embedding", "objects")
    import torch
    from transformers import AutoTokenizer, SiglipImageProcessorPil, SiglipModel

    from lelantus.collection.models.device import precision

    folder, pictures = siglip.MODEL.folder(), [read_picture(next(iter(coco_photos)))]
    texts = ["A Zebra, grazing!", "café 中文 " * 40]
    tokens = AutoTokenizer.from_pretrained(folder)(
        texts, padding="max_length", truncation=True, return_tensors="pt"
    )
    with torch.inference_mode():
        theirs = SiglipModel.from_pretrained(folder)(
            **tokens, **SiglipImageProcessorPil()(pictures, return_tensors="pt")
        )
    assert siglip.encoder().texts(texts) == pytest.approx(theirs.text_embeds.numpy(), abs=1e-4)
    assert siglip.encoder().pictures(pictures) == pytest.approx(theirs.image_embeds.numpy(), abs=1e-4)
    for name in {precision(torch.device("cpu")), "int8" if torch.cpu._is_avx2_supported() else "float32"}:
        monkeypatch.setenv("LELANTUS_PRECISION", name)
        assert siglip.bulk_encoder().pictures(pictures)[0] @ theirs.image_embeds[0].numpy() > 0.99


@pytest.mark.parametrize("weights", [b"", b"<html>Sign in</html>", b'\x40\0\0\0\0\0\0\0{"a": '])
def test_damaged_weights_are_named(tmp_path, weights):
    for name in siglip.MODEL.files:
        (tmp_path / name).write_bytes(weights if name == "model.safetensors" else b"{}")
    with pytest.raises(MissingResource, match=r"model\.safetensors is damaged"):
        siglip.encoder(str(tmp_path))


def test_a_pan_ends_on_what_it_turns_to(need_models, coco_photos, tmp_path):
    need_models("endings")
    of_label = {label: cv2.resize(read_picture(path), (256, 192)) for path, label in coco_photos.items()}
    strip = np.hstack([of_label[label] for label in ("zebra", "zebra", "zebra", "pizza")])
    lefts = np.linspace(0, 768, 6 * RATE).astype(int)
    video = write_video(tmp_path / "pan.mp4", [np.ascontiguousarray(strip[:, x : x + 256]) for x in lefts])
    folder = tmp_path / "collection"
    ingest([video, next(iter(coco_photos))], folder)

    video.rename(tmp_path / "away")
    assert "pan.mp4 is not there" in understand(folder, "embedding,endings").failures["endings"]
    (tmp_path / "away").rename(video)
    assert not understand(folder, "endings").problems()

    with Collection(folder) as collection:
        photo, pan = (
            collection.rows(collection.resolve(name))[-1]
            for name in (next(iter(coco_photos)).name, "pan.mp4")
        )
    keyframes, ends = feature_set(folder, "embedding"), feature_set(folder, "end_embedding")
    zebra, pizza = siglip.encoder().texts(["a zebra", "a pizza"])
    assert keyframes[pan] @ zebra > keyframes[pan] @ pizza
    assert ends[pan] @ pizza > ends[pan] @ zebra
    assert (ends[photo] == keyframes[photo]).all()


@pytest.mark.parametrize("model", [faces.BY_SIGLIP, faces.RECOGNISER.default])
def test_a_face_is_nearest_the_same_persons(
    model, need_models, public_data, coco_photos, tmp_path, monkeypatch
):
    need_models("faces")
    monkeypatch.setenv(faces.RECOGNISER.setting, model)
    if model != faces.BY_SIGLIP:
        try:
            faces.DETECTOR.folder(), faces.RECOGNISER.folder()
        except MissingResource as missing:
            pytest.skip(f"These models are optional. {missing}")
    clips = [
        public_data("videos") / name for name in ("open/asl-book.mkv", "unlicensed/carphone_pristine.mp4")
    ]
    ingest([*clips, next(iter(coco_photos))], tmp_path, max_shot_s=2.5)
    assert not understand(tmp_path, "faces").problems()
    with Collection(tmp_path) as collection:
        files = np.array([shot.video.name for shot in collection.all_shots()])
    counts, vectors = feature_set(tmp_path, "faces")[:, 0], feature_set(tmp_path, "face_embedding")
    is_person = np.isin(files, [clip.name for clip in clips])
    assert counts.tolist() == is_person.tolist()
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(is_person.astype(float), abs=0.01)
    nearest = (vectors @ vectors.T - 2 * np.eye(len(files))).argmax(axis=1)
    assert (files[nearest] == files)[is_person].all()
