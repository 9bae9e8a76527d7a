"""Two ways to find the faces in a picture and to describe one, so that it can be matched with others."""

from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from lelantus.collection.models.siglip import Encoder

YUNET_SIDE_PX = 640
"""The size that the published detector was exported with. OpenCV 5 can insist on it."""
YUNET_CONFIDENCE = 0.8

FACES = ["a human face", "a person's face with eyes, nose and mouth"]
NOT_FACES = ["hair", "clothing", "a shirt", "a hand", "an arm", "legs", "background", "a wall", "sky"]
NOT_FACES += ["grass", "food", "an object", "an animal", "an animal's head"]
MAX_CANDIDATES = 3
CANDIDATE_PEAK = 0.15
SIGLIP_CONFIDENCE = 0.5


class Face(NamedTuple):
    box: np.ndarray
    """Left, top, width and height, in pixels."""
    confidence: float
    vector: np.ndarray
    """Of unit length."""


class FaceFinder(Protocol):
    width: int

    def find(self, picture: np.ndarray) -> list[Face]: ...


class OpenCvFaces:
    """YuNet (Wu and others, 2023) finds faces, and SFace (Zhong and others, 2021) tells people apart."""

    width = 128

    def __init__(self, detector: Path, recogniser: Path) -> None:
        # From memory, because OpenCV cannot open every path on Windows.
        no_settings = np.empty(0, np.uint8)
        self._detector = cv2.FaceDetectorYN.create(
            "onnx", np.fromfile(detector, np.uint8), no_settings, (YUNET_SIDE_PX,) * 2, YUNET_CONFIDENCE
        )
        self._recogniser = cv2.FaceRecognizerSF.create("onnx", np.fromfile(recogniser, np.uint8), no_settings)

    def find(self, picture: np.ndarray) -> list[Face]:
        scale = min(1, YUNET_SIDE_PX / max(picture.shape[:2]))
        square = cv2.warpAffine(
            cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), scale * np.eye(2, 3), (YUNET_SIDE_PX,) * 2
        )
        _, found = self._detector.detect(square)
        faces = []
        for row in [] if found is None else found:
            vector = self._recogniser.feature(self._recogniser.alignCrop(square, row[None]))[0]
            faces.append(Face(row[:4] / scale, float(row[-1]), vector / np.linalg.norm(vector)))
        return faces


class SiglipFaces:
    """With no model but the embedding's. It looks for face-like patches, then at each more closely."""

    def __init__(self, encoder: Encoder) -> None:
        self.width = encoder.width
        self._encoder = encoder
        self._prompts = encoder.texts(FACES + NOT_FACES)

    def find(self, picture: np.ndarray) -> list[Face]:
        faces: list[Face] = []
        for candidate, _ in self._spots(picture)[:MAX_CANDIDATES]:
            left, top, crop = _around(picture, candidate, 2.2)
            for spot, peak in self._spots(crop)[:1]:
                box = spot + np.array([left, top, 0, 0])
                if peak < SIGLIP_CONFIDENCE**2:
                    continue
                # Dark or plain patches can pass for a face, but the crop as a whole does not.
                vector = self._encoder.pictures([_around(picture, box, 1.4)[2]])[0]
                if (confidence := float(np.sqrt(peak * self._likeness(vector)))) >= SIGLIP_CONFIDENCE:
                    faces.append(Face(box, confidence, vector))
        # Two looks at one face give boxes that overlap, and the surer is kept.
        kept = cv2.dnn.NMSBoxes(
            [face.box.tolist() for face in faces], [face.confidence for face in faces], 0, 0
        )
        return [faces[index] for index in kept]

    def _likeness(self, vectors: np.ndarray) -> np.ndarray:
        logits = self._encoder.logit_scale * vectors @ self._prompts.T
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        return odds[..., : len(FACES)].sum(-1) / odds.sum(-1)

    def _spots(self, picture: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """The box and the peak likeness of each group of face-like patches, the strongest first."""
        # Smoothed, since a lone patch anywhere may describe the picture as a whole.
        likeness = cv2.GaussianBlur(self._likeness(self._encoder.places(picture)), (3, 3), 0)
        patch_px = np.tile(np.divide(picture.shape[1::-1], len(likeness)), 2)
        left, spots = likeness.copy(), []
        while (peak := float(left.max())) > CANDIDATE_PEAK:
            _, groups, boxes, _ = cv2.connectedComponentsWithStats((left > peak / 2).astype(np.uint8))
            group = int(groups.flat[left.argmax()])
            spots.append((boxes[group, :4] * patch_px, peak))
            left[cv2.dilate((groups == group).astype(np.uint8), np.ones((3, 3))) > 0] = 0
        return spots


def _around(picture: np.ndarray, box: np.ndarray, times: float) -> tuple[int, int, np.ndarray]:
    """The left, top and pixels of a square about a box, as far as the picture reaches."""
    centre, reach = box[:2] + box[2:] / 2, times * np.sqrt(box[2] * box[3]) / 2
    left, top = np.maximum(centre - reach, 0).astype(int)
    right, bottom = np.ceil(centre + reach).astype(int)
    return left, top, picture[top:bottom, left:right]
