import os
from dataclasses import dataclass

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from benchmarks._common import DATA

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Only the tests of the models pay for them.
os.environ.setdefault("LELANTUS_ANALYSERS", "none")
if (DATA / "nltk_data").exists():
    os.environ.setdefault("NLTK_DATA", str(DATA / "nltk_data"))

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws the literals of whichever modules are loaded, which differs with the order of tests.
providers._get_local_constants = lambda: providers._local_constants

pytest_plugins = ["tests.fixtures", "tests.loopback"]


@pytest.fixture(scope="session")
def need():
    """need(condition, reason) skips the test where something is missing, but fails it in CI."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def public_data(need):
    """public_data("videos") is the path of a public data set."""

    def path(name):
        need((DATA / name).exists(), f"{name} is not in {DATA}; set LELANTUS_DATA")
        return DATA / name

    return path


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def lelantus(capsys):
    """lelantus("shots", folder) runs the command line in this process."""
    from lelantus.cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
