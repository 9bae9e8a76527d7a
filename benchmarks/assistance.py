"""Simulated searchers on real photos: gaze assistance against clicks-only feedback and shuffled gaze.

A seed is one simulated person, who searches for every topic in every arm. The last line's `ratio` is the
relevant shots found with gaze over those found with the better of the two controls: higher is better.
"""

import argparse
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from analysis.comparison import summarise_conditions
from benchmarks import _labelled_photos as photos
from lelantus.collection import Collection
from lelantus.search import Searcher
from lelantus.session.assistance.assistant import Assistant
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation import live_gaze
from lelantus.session.simulation.eye import SimulatedEye
from lelantus.session.simulation.log import SimulatedLog
from lelantus.session.simulation.searcher import Habits, SimulatedSearcher
from lelantus.session.simulation.vocabulary import Vocabulary
from lelantus.session.task import Features, Task
from tracker.layouts import Layout, Rect, Tile
from tracker.mapping import Look
from tracker.screen import Screen

GAZE, CLICKS, SHUFFLED, NONE = "gaze", "clicks only", "shuffled gaze", "no assistance"
ARMS = {
    GAZE: {"gaze_rerank": True, "gaze_strip": True},
    CLICKS: {"gaze_rerank": True, "gaze_strip": True, "gaze_evidence": False},
    SHUFFLED: {"gaze_rerank": True, "gaze_strip": True},
    NONE: {},
}
RATE_HZ = 60


class PairedSearcher(SimulatedSearcher):
    """The same searcher, with common random numbers: its nth decision of a kind has one luck in all arms.

    Every draw is as random as before. Only the noise in the difference between arms shrinks.
    """

    def search_with(self, seed: Sequence[int]) -> None:
        self._seed, self._counts = seed, Counter[str]()
        self.search()

    @contextmanager
    def _luck(self, decision: str) -> Iterator[None]:
        self._counts[decision] += 1
        outer, key = self._random, zlib.crc32(decision.encode())
        self._random = np.random.default_rng([*self._seed, key, self._counts[decision]])
        yield
        self._random = outer

    def _appeal(self, shot: str) -> Any:
        with self._luck(f"appeal {shot}"):
            return super()._appeal(shot)

    def _judge(self, tile: Tile, rect: Rect, appeal: str) -> None:
        with self._luck(f"judge {tile.shot}"):
            super()._judge(tile, rect, appeal)

    def _scan_page(self) -> list[Tile]:
        with self._luck("page"):
            return super()._scan_page()

    def _scan_results(self) -> list[Tile]:
        with self._luck("results"):
            return super()._scan_results()

    def _follow_up(self, noticed: list[Tile]) -> None:
        with self._luck("follow-up"):
            super()._follow_up(noticed)


class ShuffledAssistant(Assistant):
    """Gets the same looks, but each tile's go to another of those that first came into view with it."""

    def __init__(self, session: SearchSession) -> None:
        self._random = np.random.default_rng(session.task.trial)
        self._layouts: list[Layout] = []
        self._swaps: dict[Tile, Tile] = {}
        super().__init__(session)

    def painted(self, layout: Layout) -> None:
        self._layouts.append(layout)
        super().painted(layout)

    def looked(self, looks: Iterable[Look]) -> None:
        super().looked([look._replace(tile=self._swapped(look)) for look in looks])

    def _swapped(self, look: Look) -> Tile:
        if look.tile not in self._swaps:
            layout = next(each for each in reversed(self._layouts) if each.t_ms <= look.onset_ms)
            tiles = [
                tile
                for tile, _, share in layout.visible_tiles()
                if tile.role == look.tile.role and share >= 0.5 and tile not in self._swaps
            ]
            self._swaps |= {
                tile: tiles[at] for tile, at in zip(tiles, self._random.permutation(len(tiles)), strict=True)
            }
        return self._swaps.get(look.tile, look.tile)


def search(searcher: Searcher, arm: str, topic: str, relevant: set[str], seed: int, seconds: float) -> dict:
    """The arms share the person's habits and tracker, and their chances until what they see differs."""
    words, screen, collection = topic.replace("_", " "), Screen(), searcher.collection
    features = Features.model_validate(ARMS[arm])
    task = Task(seed + 1, topic, f"Find shots of: {words}", duration_s=seconds, features=features)
    habits = Habits.draw(np.random.default_rng([seed, 0]))
    log = SimulatedLog(None, SimulatedEye(screen, RATE_HZ, np.random.default_rng([seed, 1])))
    random = np.random.default_rng([seed, 2, *topic.encode()])
    session = SearchSession(collection, searcher, task, log)
    submitted_ms: dict[str, float] = {}
    session.observers.append(
        lambda: submitted_ms.update(dict.fromkeys(session.basket.keys() - submitted_ms, log.now_ms()))
    )
    vocabulary = Vocabulary(task.text, [words], collection, random)
    with mock.patch.object(live_gaze, "Assistant", ShuffledAssistant if arm == SHUFFLED else Assistant):
        person = PairedSearcher(session, log, screen, relevant, vocabulary, habits, random)
        person.search_with([seed, zlib.crc32(topic.encode())])
    found = len(relevant & set(session.basket))
    early = sum(submitted_ms[shot] <= seconds * 500 for shot in relevant & set(session.basket))
    return {
        "found": found,
        "by half time": early,
        "recall": found / len(relevant),
        "wrong": len(session.basket) - found,
    }


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser("python -m benchmarks assistance", description=__doc__)
    photos.add_arguments(parser, seeds=20)
    parser.add_argument("--seconds", type=float, default=60, help="For each topic.")
    options = parser.parse_args(arguments)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Collection(photos.ready_collection(options.collection or Path(scratch) / "coco")) as latest,
        Collection(latest.path, latest.snapshot()) as collection,
    ):
        searcher = Searcher(collection, Features().search_settings)
        topics = photos.relevant_by_topic(collection, options.development)
        trials = pd.DataFrame(
            {"participant": seed, "topic": topic, "condition": arm}
            | search(searcher, arm, topic, relevant, seed, options.seconds)
            for seed in photos.seeds_of(options)
            for topic, relevant in topics.items()
            for arm in ARMS
        )
    return _report(trials, options.seconds)


def _report(trials: pd.DataFrame, seconds: float) -> dict:
    means = trials.groupby("condition", sort=False)[["found", "by half time", "recall", "wrong"]].mean()
    seeds, topics = trials["participant"].nunique(), trials["topic"].nunique()
    print(
        f"SIMULATION: {seeds} seeds, {topics} topics of {seconds:g} s. Means for a topic:\n{means.round(3)}\n"
    )
    by_seed = trials.pivot_table("found", "participant", "condition")
    gains = {}
    for arm in (CLICKS, SHUFFLED, NONE):
        differences = (by_seed[GAZE] - by_seed[arm]).rename("found").reset_index().assign(condition=arm)
        row = summarise_conditions(differences, "found").iloc[0]
        gains[arm] = [round(float(row[name]), 3) for name in ("mean", "low", "high")]
        won = (by_seed[GAZE] > by_seed[arm]).sum()
        print(
            "Gaze less {}: {:+.2f} (95% interval {:+.2f} to {:+.2f}),".format(arm, *gains[arm]),
            f"{won} seeds won",
        )
    found = means["found"]
    ratio = round(found[GAZE] / max(found[CLICKS], found[SHUFFLED]), 3)
    return {
        "ratio": ratio,
        "data": "simulated",
        "found": found.round(3).to_dict(),
        "gain_and_interval": gains,
    }
