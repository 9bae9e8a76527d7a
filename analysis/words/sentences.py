"""Sentence embeddings: MiniLM's mean token vector (Reimers and Gurevych 2019), on ONNX Runtime."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.preprocessing import normalize

from analysis import resources

BATCH_TOKENS = 512
_TRUNCATION = {"max_length": 128, "direction": "Right", "strategy": "LongestFirst", "stride": 0}


class SentenceEncoder:
    def __init__(self, tokenizer_file: Path, model_file: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Batches are small, so a thread for each is quicker than all threads on one.
        options.intra_op_num_threads = 1
        try:  # Both libraries raise plain Exception.
            settings = json.loads(tokenizer_file.read_bytes()) | {"padding": None, "truncation": _TRUNCATION}
            tokenizer = Tokenizer.from_str(json.dumps(settings))
            self._model = onnxruntime.InferenceSession(model_file, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise resources.MissingResource(
                f"The model in {tokenizer_file.parent} is damaged. Delete that folder and fetch it again."
            ) from error
        # Version 1 of tokenizers must compile. Python 3.10 has only earlier versions, which cannot.
        self._tokenizer: Any = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A unit row for each of one or more texts."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)  # Texts of one length need no padding.
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        batches = [
            rows[start : start + BATCH_TOKENS // length]
            for length, rows in by_length.items()
            for start in range(0, len(rows), BATCH_TOKENS // length)
        ]
        vectors = joblib.Parallel(n_jobs=-1, require="sharedmem")(
            joblib.delayed(self._embed)(np.array([tokens[row] for row in rows], np.int64)) for rows in batches
        )
        return normalize(np.concatenate(vectors)[np.argsort(np.concatenate(batches))], copy=False)

    def _embed(self, ids: np.ndarray) -> np.ndarray:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {port.name: inputs[port.name] for port in self._model.get_inputs()}
        return self._model.run(None, wanted)[0].mean(axis=1)


def load_sentence_encoder(name: str | None = None, *, download: bool = True) -> SentenceEncoder:
    """`name` is a hub model or a folder. Raises MissingResource where it cannot be had."""
    name = name or resources.SENTENCE_MODEL.name()
    return _encoder(*resources.model_files(name, resources.SENTENCE_MODEL.files, download=download))


_encoder = cache(SentenceEncoder)
