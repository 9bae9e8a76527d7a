import importlib.util
import platform
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial

from lelantus import __version__
from lelantus.cli.app import app
from lelantus.cli.output import AsJson, print_json, print_table
from lelantus.collection.analysers import ANALYSERS, analyser
from lelantus.errors import EXPECTED_ERRORS, UserError
from lelantus.ui import system_libraries


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """What is installed, and the fix for what is not. It sends nothing over the network."""
    checks: dict[str, Callable[[], object]] = {
        "Lelantus": lambda: f"{__version__} on Python {platform.python_version()}, {platform.system()}",
        "Windows": system_libraries.require_for_windows,
        "Sound": lambda: system_libraries.require(system_libraries.SOUND_LIBRARIES),
        "Video decoding": lambda: f"PyAV {importlib.import_module('av').__version__}",
        "Text search": _text_search,
        "Sentence model": _sentence_model,
        "WordNet": _wordnet,
        "Device for models": _device,
        **{f"Analyser {name}": partial(_analyser, name) for name in ANALYSERS if name != "index"},
        "LSL": _lsl,
        "Tobii": _tobii,
    }
    rows = [(name, *_outcome(check)) for name, check in checks.items()]
    if as_json:
        print_json([dict(zip(("part", "ok", "detail"), row, strict=True)) for row in rows])
    else:
        print_table(
            ["part", "state", "detail"], [(name, "ok" if ok else "missing", text) for name, ok, text in rows]
        )


def _outcome(check: Callable[[], object]) -> tuple[bool, str]:
    try:
        return True, str(check() or "")
    except (*EXPECTED_ERRORS, ImportError) as error:
        return False, str(error)


def _text_search() -> str:
    with closing(sqlite3.connect(":memory:")) as db:
        if ("ENABLE_FTS5",) not in db.execute("PRAGMA compile_options").fetchall():
            raise UserError("This Python's SQLite lacks FTS5. Use a Python from python.org or conda-forge.")
    return f"SQLite {sqlite3.sqlite_version} with FTS5"


def _sentence_model() -> object:
    from analysis import resources

    return resources.SENTENCE_MODEL.folder(download=False)


def _analyser(name: str) -> str:
    from analysis.resources import MissingResource

    step = analyser(name)
    if fix := step.missing():
        raise UserError(f"{step.gain} {fix}")
    notes = []
    for model in step.models:
        try:
            model.folder(download=False)
            notes.append(model.name())
        except MissingResource as error:
            if not model.optional:
                raise UserError(f"{error} With a network, it is downloaded when first needed.") from error
            notes.append(f"without {model.name()}, which would do better")
    return "; ".join(notes)


def _device() -> str:
    if fix := analyser("embedding").missing():
        raise UserError(fix)
    from lelantus.collection.models.device import device, precision

    return f"{device()}, {precision(device())}"


def _wordnet() -> object:
    from analysis import resources

    return resources.wordnet_path(download=False)


def _lsl() -> str:
    from tracker.sources.lsl_network import load_lsl

    major, minor = divmod(load_lsl(None).library_version(), 100)
    return f"liblsl {major}.{minor}"


def _tobii() -> str:
    module = "tobii_research" if sys.version_info < (3, 11) else "TittaPy_v2"
    if not importlib.util.find_spec(module):
        raise UserError('Tobii trackers need an extra. In the Lelantus folder: pip install ".[tobii]"')
    return module
