import time

import numpy as np

from tracker.samples import new_samples
from tracker.screen import Screen
from tracker.sources.create import create_source
from tracker.sources.settings import TrackerSettings


class Poller:
    """Opens a source and polls it as the recorder does, keeping all that it gave."""

    def __init__(self, source, before_each_read=lambda: None):
        self.source, self.notices, self._before = source, [], before_each_read
        self.info = source.open()
        self._batches = [new_samples(0, self.info.extra_fields)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def samples(self):
        self._batches = [np.concatenate(self._batches)] if len(self._batches) > 1 else self._batches
        return self._batches[0]

    def poll(self):
        self._before()
        self._batches.append(self.source.read())
        self.notices += self.source.notices()

    def until(self, condition):
        deadline_s = time.monotonic() + 30
        while self.poll() or not condition():
            assert time.monotonic() < deadline_s, (
                f"gave up after {len(self.samples)} samples and {self.notices}"
            )
            time.sleep(0.02)

    def more(self, count=10):
        """Waits for `count` further samples, and gives the last of them."""
        self.poll()
        wanted = len(self.samples) + count
        self.until(lambda: len(self.samples) >= wanted)
        return self.samples[-1]

    def sees(self, field, value):
        self.until(lambda: len(self.samples) and np.isclose(self.samples[field][-1], value, equal_nan=True))
        return self.samples[-1]

    def of_kind(self, kind):
        return [notice for notice in self.notices if notice.kind == kind]

    def notice(self, kind):
        self.until(lambda: self.of_kind(kind))
        return self.of_kind(kind)[-1]

    def close(self):
        self.source.close()
        self.poll()


def connect(name, **settings):
    return Poller(create_source(TrackerSettings(name=name, **settings), Screen()))
