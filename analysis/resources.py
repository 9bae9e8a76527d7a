"""Where WordNet, hub models and caches are found. What is on disk is used without touching the network."""

import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PureWindowsPath
from urllib.request import urlopen

import platformdirs

from analysis.errors import AnalysisError

WORDNET_URL = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
NETWORK_TIMEOUT_S = 10
_OFFLINE_FIX = "Run `lelantus models fetch DIR` on a connected machine, and set LELANTUS_MODELS to DIR."


class MissingResource(AnalysisError):
    """A model or WordNet is not on this machine, and could not be downloaded."""


@dataclass(frozen=True)
class Model:
    """A model on the hub, the environment variable that names another, and the files that it needs."""

    default: str
    setting: str
    files: tuple[str, ...]
    """The smallest first: asking for it tells whether the hub can be reached."""
    optional: bool = False
    """Its job can be done without it, though less well."""

    def name(self, recorded: str | None = None) -> str:
        """The setting; else the model that the work was begun with; else the default."""
        name = os.environ.get(self.setting)
        return str(Path(name).resolve()) if name and Path(name).is_dir() else name or recorded or self.default

    def folder(self, name: str | None = None, *, download: bool = True) -> Path:
        first = model_files(name or self.name(), self.files, download=download)[0]
        return first.parents[self.files[0].count("/")]

    def fetch(self, folder: Path) -> Path:
        """Put it in a folder for LELANTUS_MODELS, and give its place there."""
        source, target = self.folder(), folder / _place(self.name())
        for file in self.files:
            _copy(source / file, target / file)
        return target


SENTENCE_MODEL = Model(
    "Xenova/all-MiniLM-L6-v2", "LELANTUS_SENTENCE_MODEL", ("tokenizer.json", "onnx/model_quantized.onnx")
)


def cache_folder() -> Path:
    return Path(os.environ.get("LELANTUS_CACHE") or platformdirs.user_cache_dir("lelantus", appauthor=False))


def model_files(name: str, files: Sequence[str], *, download: bool = True) -> list[Path]:
    """From the folder `name`, the models folder, the hub's cache or the hub, in that order."""
    for folder in [Path(name), *(models / _place(name) for models in _models_folders())]:
        if all((folder / file).is_file() for file in files):
            return [folder / file for file in files]

    import huggingface_hub as hub

    # The client's errors share no base class, and differ between its versions.
    try:
        cached = [hub.try_to_load_from_cache(name, file) for file in files]
        if all(isinstance(path, str) for path in cached):
            return [Path(str(path)) for path in cached]
        if download:
            # One short request first: a download retries for a long time where there is no network.
            hub.get_hf_file_metadata(hub.hf_hub_url(name, files[0]), timeout=NETWORK_TIMEOUT_S)
            return [Path(hub.hf_hub_download(name, file)) for file in files]
    except Exception as error:
        raise MissingResource(
            f"The model {name} could not be downloaded ({type(error).__name__}). {_OFFLINE_FIX}"
        ) from error
    raise MissingResource(f"The model {name} is not on this machine. {_OFFLINE_FIX}")


def wordnet_path(*, download: bool = True) -> Path:
    """NLTK's WordNet 3.0, as a zip file or an unpacked folder."""
    import nltk.data

    downloaded = cache_folder() / "wordnet.zip"
    folders = [*_models_folders(), *(Path(folder) / "corpora" for folder in nltk.data.path), cache_folder()]
    for folder in folders:
        if (folder / "wordnet.zip").is_file():
            return folder / "wordnet.zip"
        if (folder / "wordnet" / "data.noun").is_file():
            return folder / "wordnet"
    if not download:
        raise MissingResource(f"WordNet is not on this machine. {_OFFLINE_FIX}")
    try:
        # NLTK's own downloader has no timeout.
        with urlopen(WORDNET_URL, timeout=NETWORK_TIMEOUT_S) as response:
            data = response.read()
        zipfile.ZipFile(io.BytesIO(data)).getinfo("wordnet/data.noun")
    except (OSError, HTTPException, zipfile.BadZipFile, KeyError) as error:
        raise MissingResource(f"WordNet could not be downloaded ({error}). {_OFFLINE_FIX}") from error
    with replacing(downloaded) as partial:
        partial.write_bytes(data)
    return downloaded


def fetch_wordnet(folder: Path) -> Path:
    """Put it in a folder for LELANTUS_MODELS, and give its place there."""
    source = wordnet_path()
    for file in source.iterdir() if source.is_dir() else [source]:
        _copy(file, folder / file.relative_to(source.parent))
    return folder / source.name


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which becomes `path` once complete, so that no reader sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        yield partial
        partial.replace(path)


def _models_folders() -> list[Path]:
    return [Path(folder)] if (folder := os.environ.get("LELANTUS_MODELS")) else []


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        shutil.copyfile(source, partial)


def _place(name: str) -> str:
    """Within a models folder. A model that came from a folder, on any system, goes by that folder's name."""
    path = PureWindowsPath(name)
    return path.name if path.anchor else name
