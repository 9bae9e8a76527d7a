"""Search in a synthetic collection of a million shots, through the index, Python, the command and the window.

The peer is an exact NumPy scan of the same embeddings, held in memory as float32. Queries are real: photos
that the collection was not fitted to, their captions, and single words.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from benchmarks._common import best_time_s, installed_python
from benchmarks._large_collection import HELD_OUT, captions_of, large_collection, real_collection
from lelantus.collection import Collection
from lelantus.collection.analysers import index as indexing
from lelantus.collection.models import siglip
from lelantus.collection.spaces import SPACES
from lelantus.collection.writer import Writer
from lelantus.search import vectors

TOP = 100
QUERIES = 50


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser("python -m benchmarks search", description=__doc__)
    parser.add_argument("--shots", type=int, default=1_000_000, help="36000 is the gaze paper's size")
    parser.add_argument("--folder", type=Path, help="keeps the collections here between runs (3 GB)")
    options = parser.parse_args(arguments)
    with ExitStack() as stack:
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        real = stack.enter_context(Collection(real_collection(folder / "real")))
        large = large_collection(folder / str(options.shots), real, options.shots)
        texts = _texts(real)
        encoder = siglip.bulk_encoder(real.feature_model("embedding", real.snapshot()))
        queries = {kind: encoder.texts(each) for kind, each in texts.items()}
        queries["image"] = real.features_at("embedding", real.snapshot(), range(QUERIES))
        figures = {"data": "synthetic", "shots": options.shots, **_against_exact(large, queries)}
        figures["real_vectors"] = _real_recall(
            real, Path(stack.enter_context(tempfile.TemporaryDirectory())), queries
        )
        return figures | _through_interfaces(large, texts, folder / "bytecode")


def _texts(real: Collection) -> dict[str, list[str]]:
    """Captions, and their longer words from the commonest to the rarest."""
    captions = captions_of(real)[:HELD_OUT]
    counts = Counter(word for caption in captions for word in caption.lower().split() if len(word) > 3)
    words = [word for word, _ in counts.most_common()]
    return {"sentence": captions[:QUERIES], "word": words[:: len(words) // QUERIES][:QUERIES]}


def _against_exact(path: Path, queries: dict[str, np.ndarray]) -> dict[str, Any]:
    with Collection(path) as collection:
        snapshot = collection.snapshot()
        matrix = collection.features_at("embedding", snapshot, range(snapshot.shots))

        def exact(query: np.ndarray) -> np.ndarray:
            scores = matrix @ query
            best = np.argpartition(scores, -TOP)[-TOP:]
            return best[np.argsort(-scores[best])]

        def ours(query: np.ndarray) -> np.ndarray:
            return vectors.top(collection, snapshot, query, TOP)[0]

        every = np.vstack(list(queries.values()))
        found = {
            method: {kind: list(map(method, each)) for kind, each in queries.items()}
            for method in (ours, exact)
        }
        # In turns of ten queries, so that both meet the same changes in the machine's speed.
        times_s: dict[object, list[float]] = {ours: [], exact: []}
        for turn, method in product(np.split(every, len(every) // 10), (ours, exact)):
            time.sleep(0.2)  # Until the other's threads have stopped spinning.
            times_s[method] += [best_time_s(partial(method, query), 1) for query in turn]
        times_ms = {method: 1000 * statistics.median(each) for method, each in times_s.items()}
    recalls = {
        kind: float(
            np.mean([np.isin(*pair) for pair in zip(found[exact][kind], found[ours][kind], strict=True)])
        )
        for kind in queries
    }
    return {
        "ratio": times_ms[ours] / times_ms[exact],
        "recall": statistics.mean(recalls.values()),
        **{f"recall_{kind}": recall for kind, recall in recalls.items()},
        "top_ms": times_ms[ours],
        "exact_ms": times_ms[exact],
    }


def _real_recall(real: Collection, folder: Path, queries: dict[str, np.ndarray]) -> dict[str, float]:
    """The index is forced on the real embeddings alone, which are fewer than it is meant for."""
    embeddings = real.features("embedding", real.snapshot())[HELD_OUT:]
    with Writer(folder) as writer:
        writer.shots = len(embeddings)
        writer.append_features("embedding", "real", embeddings)
    with mock.patch.dict(SPACES, embedding=SPACES["embedding"]._replace(index_from_rows=1)):
        indexing.ANALYSER.run(folder, lambda *_: None)
    figures = _against_exact(folder, queries)
    return {"count": len(embeddings)} | {name: value for name, value in figures.items() if "recall" in name}


def _through_interfaces(path: Path, texts: dict[str, list[str]], bytecode: Path) -> dict[str, Any]:
    python = partial(installed_python, bytecode)
    command = ["-m", "lelantus", "search", str(path), "--json"]
    with Collection(path) as collection:
        shot = collection.shot_ids()[1]
    figures: dict[str, Any] = {
        "help_s": best_time_s(lambda: python("-m", "lelantus", "--help")),
        "command_text_s": best_time_s(lambda: python(*command, texts["sentence"][0]), 2),
        "command_like_s": best_time_s(lambda: python(*command, "--like", shot), 2),
    }
    window = ["-m", "benchmarks._search_window", str(path)]
    python(*window, "{}", str(time.time()))
    return figures | json.loads(python(*window, json.dumps(texts), str(time.time())).splitlines()[-1])
