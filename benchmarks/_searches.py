"""Simulated study tables with known topics, for timing and for tests. No evidence about people."""

from typing import Any

import numpy as np
import pandas as pd

QUERIES = {
    "vehicles": "car,road,vehicle,traffic,street,truck,highway,driving,red car,bus,cars road,motorway",
    "water": "boat,ship,sea,water,harbour,sailing,ocean,yacht,river boat,lake,ferry,waves",
    "food": "food,dinner,table,eating,kitchen,restaurant,meal,cooking,lunch,plate food,drink,pizza",
    "reading": "book,library,reading,paper,page,writing,newspaper,author,open book,text,school,letter",
}
STRAYS = "weather,president,dog,music,mountain,football,telephone,asdf,flower,soldier,clock,baby,money,snow"


def simulated_study(
    participants: int = 8,
    queries_per_topic: tuple[int, int] = (5, 15),
    *,
    fixated: int = 35,
    n_shots: int = 3000,
    stray_share: float = 0.08,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Subsessions and views. Fixations on targets and on other shots follow COCO-Search18's statistics."""
    rng = np.random.default_rng(seed)
    topics = list(QUERIES)
    relevant_to = rng.choice(len(topics) + 1, n_shots, p=[0.04] * 4 + [0.84])
    results: dict[str, np.ndarray] = {}
    subsessions, views = list[Any](), list[Any]()
    for participant in range(participants):
        start_ms = 0.0
        for topic in rng.permutation(len(topics)):
            for _ in range(rng.integers(*queries_per_topic, endpoint=True)):
                stray = rng.random() < stray_share
                query = str(rng.choice((STRAYS if stray else QUERIES[topics[topic]]).split(",")))
                if query not in results:  # One query always finds the same shots.
                    chance = np.where((relevant_to == topic) & (not stray), 9.0, 1.0)
                    results[query] = rng.choice(n_shots, 3 * fixated, replace=False, p=chance / chance.sum())
                shots = rng.choice(results[query], rng.integers(fixated // 2, fixated * 3 // 2 + 2), False)
                target = relevant_to[shots] == topic
                noticed = rng.random(len(shots)) < np.where(target, 0.85, 0.04)
                count = 1 + rng.poisson(np.where(noticed, 0.67, 0.15))
                mean_ms = rng.lognormal(np.where(noticed, 5.62, 5.21), np.where(noticed, 0.51, 0.38))
                submitted = noticed & (rng.random(len(shots)) < np.where(target, 0.6, 0.1))
                clicked = noticed & (rng.random(len(shots)) < 0.15)
                name, duration_ms = f"s{len(subsessions)}", (count * mean_ms).sum() * rng.uniform(1.5, 4)
                subsessions.append(
                    (name, f"P{participant}", query, start_ms, duration_ms, topics[topic], stray)
                )
                views.extend(
                    (name, f"v{shot // 3}_{shot}", f"v{shot // 3}", *rest, False)
                    for shot, *rest in zip(shots, count, count * mean_ms, submitted, clicked, strict=True)
                )
                start_ms += duration_ms
    subsession_columns = ["subsession", "participant", "query", "start_ms", "duration_ms", "topic", "stray"]
    view_columns = [
        "subsession",
        "shot",
        "video",
        "fixation_count",
        "dwell_ms",
        "submitted",
        "clicked",
        "played",
    ]
    return pd.DataFrame(subsessions, columns=subsession_columns), pd.DataFrame(views, columns=view_columns)
