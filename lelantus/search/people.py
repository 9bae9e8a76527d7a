"""The people most named in a collection's transcripts."""

from collections import Counter

import numpy as np

from lelantus.collection import Collection, Snapshot
from lelantus.search.names import people_in

SAMPLE_RUNS = 200
RUN_SHOTS = 40
UNSURE_SHARE = 0.5
"""What a mention counts if only capitals mark the name, which may then be a place's."""


def most_named(collection: Collection, snapshot: Snapshot) -> list[str]:
    """By the number of shots that name them. A large collection is sampled evenly, in runs of shots."""
    starts = np.linspace(0, max(snapshot.shots - RUN_SHOTS, 0), SAMPLE_RUNS).astype(int)
    rows = np.unique(starts[:, None] + np.arange(min(RUN_SHOTS, snapshot.shots)))
    shots: Counter[str] = Counter()
    sure = set()
    for texts in collection.texts(rows, snapshot):
        named = [
            (name.title() if name.isupper() else name, certain)
            for (kind, _), text in texts.items()
            if kind != "name"
            for name, certain in people_in(text)
        ]
        shots.update(sorted({name for name, _ in named}))
        sure |= {name for name, certain in named if certain}

    # "Mr Blair" counts for Tony Blair.
    full_names = {name.split()[-1]: name for name, _ in reversed(shots.most_common()) if " " in name}
    for name in [name for name in shots if name in full_names]:
        shots[full_names[name]] += shots.pop(name)
        sure.add(full_names[name])
    worth = {name: count if name in sure else count * UNSURE_SHARE for name, count in shots.items()}
    return sorted((name for name in worth if worth[name] >= 1), key=lambda name: (-worth[name], name))
