"""Text in pictures, by PaddlePaddle's PP-OCR models as RapidOCR runs them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import rapidocr
from rapidocr.ch_ppocr_det import TextDetector
from rapidocr.ch_ppocr_rec import TextRecInput, TextRecognizer
from rapidocr.utils.process_img import get_rotate_crop_image
from threadpoolctl import threadpool_info

from analysis.resources import MissingResource
from lelantus.collection.words import is_unspaced, tokens

MIN_CONFIDENCE = 0.85
"""Above RapidOCR's 0.5, which lets textures and unknown scripts through as words."""
MIN_SIDE_PX = 32
MAX_LINES = 100
_ALEF = "\u0627"


class TextReader:
    """RapidOCR is handed its models ready loaded, since it would download any that it had to look for."""

    def __init__(self, further_recognisers: Sequence[Path] = ()) -> None:
        packaged = Path(rapidocr.__file__).parent / "models"
        settings = rapidocr.RapidOCR(params={"Global.log_level": "error"}).cfg
        # By default it would enlarge each picture to 736 pixels high, at five times the cost.
        detecting = {"limit_type": "max", "limit_side_len": 2000}
        self._detector = TextDetector(
            _Settings({**settings.Det, **detecting}, session=_load(max(packaged.glob("*_det_*.onnx"))))
        )
        self._recognisers = [
            _recogniser(settings.Rec, path)
            for path in (max(packaged.glob("*_rec_*.onnx")), *further_recognisers)
        ]

    def find(self, picture: np.ndarray) -> np.ndarray:
        """The four corners of each line of text in an RGB picture, in reading order."""
        boxes = self._detector(_bgr(picture)).boxes if min(picture.shape[:2]) >= MIN_SIDE_PX else None
        return np.array([] if boxes is None else boxes[:MAX_LINES], np.float32).reshape(-1, 4, 2)

    def read(self, picture: np.ndarray, boxes: np.ndarray) -> list[str]:
        """For each line its surest reading, if that is sure enough and more than a stray letter."""
        if not len(boxes):
            return []
        crops = [_bgr(get_rotate_crop_image(picture, box)) for box in boxes]
        outputs = [recogniser(TextRecInput(crops)) for recogniser in self._recognisers]
        readings = zip(
            *(zip(output.scores, output.txts or (), strict=True) for output in outputs), strict=True
        )
        surest = [max(of_line, key=lambda reading: reading[0] * len(reading[1])) for of_line in readings]
        return [text.strip() for score, text in surest if score >= MIN_CONFIDENCE and _is_wording(text)]


class _Settings(dict):
    """RapidOCR reads its settings both as keys and as attributes, and its own kind cannot hold a model."""

    __getattr__ = dict.get


def _recogniser(defaults: Any, path: Path) -> TextRecognizer:
    session = _load(path)
    characters = session.get_modelmeta().custom_metadata_map.get("character")
    if not characters:
        raise MissingResource(f"{path} lists no characters. Use one of RapidOCR's ONNX recognition models.")
    # A line is read from left to right, so RapidOCR must be told to turn Arabic round.
    direction = {"lang_type": "arabic"} if _ALEF in characters else {}
    # Lines in a batch are padded to the longest, which costs more than batching saves.
    return TextRecognizer(_Settings({**defaults, **direction}, session=session, rec_batch_num=1))


def _load(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.enable_cpu_mem_arena = False  # It would keep growing with each new width of line.
    options.intra_op_num_threads = min((pool["num_threads"] for pool in threadpool_info()), default=0)
    providers = [
        name for name in onnxruntime.get_available_providers() if name.startswith(("CUDA", "Dml", "CPU"))
    ]
    try:
        return onnxruntime.InferenceSession(path, options, providers)
    except Exception as error:  # Its errors share no other base class.
        raise MissingResource(f"{path} is missing, or is not an ONNX model. Fetch it again.") from error


def _bgr(picture: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(picture[..., ::-1])


def _is_wording(line: str) -> bool:
    words = tokens(line)
    return any(len(word) > 1 for word in words) or sum(map(is_unspaced, words)) > 1
