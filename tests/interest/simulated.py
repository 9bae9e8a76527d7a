"""Simulated studies, made straight as tables. They test the plumbing, and are no evidence about people."""

import numpy as np
import pandas as pd

QUERIES = {
    "horses": ["horse", "horse riding", "pony", "rider horse"],
    "maps": ["map", "world map", "atlas", "weather map"],
    "books": ["book", "library", "reading book", "bookshelf"],
    "food": ["food", "dinner table", "meal", "food drinks"],
}


def simulate(participants=8, topics=4, *, pages=3, page_size=40, pool=200, submit_rate=0.5, seed=0):
    """Subsessions, views and truth. People miss targets, linger on striking shots, and aim their clicks."""
    rng = np.random.default_rng(seed)
    names = list(QUERIES)[:topics]
    relevant = rng.random((topics, pool)) < 0.2
    striking = rng.random((topics, pool)) < 0.08
    subsessions, views = [], []
    for person in range(participants):
        pace = rng.normal(0, 0.15)
        for number, topic in enumerate(names):
            in_basket = np.zeros(pool, bool)
            for page in range(pages):
                name = f"P{person}/{topic}/{page}"
                start_ms = (number * pages + page) * 60_000.0
                query = rng.choice(QUERIES[topic])
                subsessions.append((name, f"P{person}", topic, query, start_ms, rng.uniform(30_000, 60_000)))
                shots = rng.choice(pool, page_size, replace=False)
                fixated = rng.random(page_size) < np.linspace(0.9, 0.5, page_size)
                seen = fixated & relevant[number, shots] & (rng.random(page_size) < 0.9)
                lingers = seen | (striking[number, shots] & (rng.random(page_size) < 0.6))
                submitted = fixated & (rng.random(page_size) < np.where(seen, submit_rate, submit_rate / 100))
                submitted &= ~in_basket[shots]
                in_basket[shots[submitted]] = True
                clicked = fixated & (rng.random(page_size) < np.where(seen, 0.08, 0.005))
                count = fixated * (1 + rng.poisson(np.where(lingers, 0.67, 0.15)))
                each_ms = 100 + rng.lognormal(np.where(lingers, 5.2, 4.5) + pace, 0.55)
                aiming_ms = (submitted | clicked) * rng.lognormal(5.7, 0.4, page_size)
                views.append(
                    {
                        "subsession": np.full(page_size, name),
                        "shot": np.char.add(f"{topic}-", shots.astype(str)),
                        "rank": np.arange(page_size),
                        "fixation_count": count + (aiming_ms > 0),
                        "dwell_ms": count * each_ms + aiming_ms,
                        "longest_fixation_ms": np.maximum(fixated * each_ms, aiming_ms),
                        "aiming_count": aiming_ms > 0,
                        "aiming_ms": aiming_ms,
                        "clicked": clicked,
                        "submitted": submitted,
                    }
                )
    columns = ["subsession", "participant", "topic", "query", "start_ms", "duration_ms"]
    truth = [(topic, f"{topic}-{n}", relevant[t, n]) for t, topic in enumerate(names) for n in range(pool)]
    return (
        pd.DataFrame(subsessions, columns=columns),
        pd.DataFrame({column: np.concatenate([page[column] for page in views]) for column in views[0]}),
        pd.DataFrame(truth, columns=["topic", "shot", "relevant"]),
    )
