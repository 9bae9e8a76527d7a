"""Uses the real search window, and prints the times as JSON. The search benchmark runs this."""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks._driving import use_any_screen, wait_for, wait_until
from lelantus.ui.application import application
from lelantus.ui.search.window import SearchWindow

ROUNDS = 40
FILTERS = ("outdoor", "not person", "dog", "static-camera", "car")
SCROLL_FRAMES = 600
SCROLL_STEP_PX = 30
FRAME_S = 1 / 60


class Searching:
    """Times acts until their results are painted with every picture. Encoding text is counted apart."""

    def __init__(self, page: Any) -> None:
        from lelantus.collection.models import siglip

        self.page, self.session = page, page.session
        self.times_ms: dict[str, list[float]] = {}
        collection = self.session.collection
        encoder = siglip.encoder(collection.feature_model("embedding", collection.snapshot()))
        self._encode, self._encoding_s = encoder.texts, 0.0
        encoder.texts = self._timed_encoding  # type: ignore[method-assign,assignment]

    def time(self, kind: str, act: Callable[[], object]) -> None:
        wait_until(lambda: not self.page.results.thumbnails.busy)  # A person looks before acting again.
        earlier, start_s, self._encoding_s = self.session.view, time.perf_counter(), 0.0
        act()
        wait_for(
            self.page.results.painted, lambda: self.session.view is not earlier and is_painted(self.page)
        )
        self.times_ms.setdefault(kind, []).append(1000 * (time.perf_counter() - start_s - self._encoding_s))
        if self._encoding_s > 0.001:
            self.times_ms.setdefault(f"{kind}_encoding", []).append(1000 * self._encoding_s)

    def type(self, text: str) -> None:
        self.page.search_box.setText(text)
        self.page.search_box.returnPressed.emit()

    def _timed_encoding(self, texts: list[str]) -> Any:
        start_s = time.perf_counter()
        vectors = self._encode(texts)
        self._encoding_s += time.perf_counter() - start_s
        return vectors


def is_painted(page: Any) -> bool:
    results = page.results
    pane, wanted = results.painted_pane, len(results.grid.visible(results.scrollbar.value()))
    if not (page.session and pane and len(pane.tiles) == wanted):
        return False
    return all(tile.query == page.session.view.query.number for tile in pane.tiles)


def search(page: Any, texts: dict[str, list[str]]) -> dict[str, float]:
    page.session.searcher.warm_up()
    searching, session, actions = Searching(page), page.session, page._actions
    for round_number in range(ROUNDS):
        for kind, each in texts.items():
            searching.time(kind, partial(searching.type, each[round_number]))
        searching.time("filter", partial(actions.refine, filters=(FILTERS[round_number % len(FILTERS)],)))
        searching.time("filter", partial(actions.refine, filters=()))
        for shot in session.view.shot_ids[:5]:
            session.submit(shot)
        searching.time("feedback", partial(actions.search_from_basket, "feedback"))
        searching.time("similar", partial(actions.on_result, "picture", session.view.shot_ids[3]))
        searching.time("best", partial(actions.best_of, ("dog", "road", "crowd")[round_number % 3]))
        for shot in list(session.basket):
            session.unsubmit(shot)
    return {
        f"{kind}_{figure}_ms": value
        for kind, each in searching.times_ms.items()
        for figure, value in [("median", statistics.median(each)), ("p95", _p95(each))]
    }


def scroll(page: Any) -> dict[str, float]:
    """Down the whole collection, a step each sixtieth of a second, with pictures arriving meanwhile."""
    earlier = page.session.view
    page._actions.browse()
    wait_until(lambda: page.session.view is not earlier and is_painted(page))
    scrollbar, late_ms, start_s = page.results.scrollbar, [], time.perf_counter()
    for frame in range(SCROLL_FRAMES):
        due_s = start_s + frame * FRAME_S
        wait_until(lambda due_s=due_s: time.perf_counter() >= due_s)  # type: ignore[misc]
        scrollbar.setValue(scrollbar.value() + SCROLL_STEP_PX)
        page.results.repaint()
        late_ms.append(1000 * (time.perf_counter() - due_s))
    in_time = statistics.mean(each < 1000 * FRAME_S for each in late_ms)
    return {"scroll_frame_p95_ms": _p95(late_ms), "scroll_frames_in_time": in_time}


def memory_mb() -> dict[str, float]:
    import psutil

    process = psutil.Process()
    total, maps = process.memory_info().rss, process.memory_maps() if sys.platform != "darwin" else []
    models = sum(each.rss for each in maps if "huggingface" in each.path or ".safetensors" in each.path)
    return {"memory_mb": (total - models) / 1024**2, "model_memory_mb": models / 1024**2}


def measure(collection: Path, texts: dict[str, list[str]], launched_s: float) -> dict[str, float]:
    application()
    window = SearchWindow(collection)
    window.resize(1440, 900)
    window.show()
    wait_until(lambda: is_painted(window.page))
    figures = {"open_s": time.time() - launched_s}
    if texts:
        figures |= search(window.page, texts) | scroll(window.page) | memory_mb()
    window.close()
    return {name: round(value, 3) for name, value in figures.items()}


def _p95(values: list[float]) -> float:
    return sorted(values)[int(0.95 * len(values))]


if __name__ == "__main__":
    use_any_screen()
    with tempfile.TemporaryDirectory() as preferences:
        os.environ |= {"LELANTUS_CONFIG": preferences, "LELANTUS_ANALYSERS": "none"}
        print(json.dumps(measure(Path(sys.argv[1]), json.loads(sys.argv[2]), float(sys.argv[3]))))
