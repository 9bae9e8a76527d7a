"""Finding the media, and their subtitle files, in what the user names."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from lelantus.collection.names import folded
from lelantus.collection.schema import DATABASE_NAME
from lelantus.errors import UserError

IMAGE_SUFFIXES = {
    ".avif",
    ".bmp",
    ".gif",
    ".heic",
    ".jfif",
    ".jpeg",
    ".jpg",
    ".png",
    ".tif",
    ".tiff",
    ".webp",
}
VIDEO_SUFFIXES = {
    *(".3gp", ".asf", ".avi", ".dv", ".f4v", ".flv", ".m2ts", ".m2v", ".m4v", ".mkv", ".mov", ".mp4"),
    *(
        ".mpeg",
        ".mpg",
        ".mts",
        ".mxf",
        ".ogg",
        ".ogv",
        ".rm",
        ".rmvb",
        ".ts",
        ".vob",
        ".webm",
        ".wmv",
        ".y4m",
    ),
}
SUBTITLE_SUFFIXES = {".ass", ".srt", ".ssa", ".vtt"}
MEDIA_COLLECTION_NAME = "lelantus-collection"


def collection_for_media(folder: Path) -> Path:
    """Where a folder of videos and images keeps its collection."""
    return folder / MEDIA_COLLECTION_NAME


def known_as(path: Path) -> Path:
    """A collection inside its folder of media goes by that folder; any other path by itself."""
    path = path.resolve()
    return path.parent if path.name == MEDIA_COLLECTION_NAME else path


def describe_missing(videos: list[Path]) -> str:
    """For videos that are no longer where they were."""
    others = f" and {len(videos) - 1} more" if len(videos) > 1 else ""
    return (
        f"Cannot find {videos[0]}{others}. The shots stay searchable, but cannot be played. "
        "Ingest the folder that a video was moved to, and it is relinked."
    )


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def find_media(paths: Iterable[Path]) -> list[Path]:
    """Named files whatever they are called, and the media in folders, without hidden files or collections."""
    found: dict[Path, None] = {}
    for path in paths:
        if not Path(path).exists():
            raise UserError(f"{path} does not exist. Name a video, an image or a folder of them.")
        path = Path(path).parent.resolve() / Path(path).name if Path(path).is_file() else Path(path).resolve()
        if path.is_dir():
            found.update(dict.fromkeys(_walk(path)))
        elif path.suffix.lower() not in SUBTITLE_SUFFIXES:
            found[path] = None
    return list(found)


def find_sidecars(videos: set[Path]) -> dict[Path, list[Path]]:
    """talk.mp4 owns talk.srt, talk.mp4.srt and talk.en.srt, unless there is a talk.en.mp4."""
    sidecars: dict[Path, list[Path]] = {}
    for folder in {video.parent for video in videos}:
        files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        owners: dict[str, list[Path]] = {}
        for path in files:
            if path in videos or path.suffix.lower() in VIDEO_SUFFIXES:
                for name in (path.name, path.stem):
                    owners.setdefault(folded(name), []).append(path)
        for path in files:
            if path.suffix.lower() in SUBTITLE_SUFFIXES:
                name = folded(path.stem)
                while name and name not in owners:
                    name = name.rpartition(".")[0]
                for video in owners.get(name, []):
                    sidecars.setdefault(video, []).append(path)
    return sidecars


def _walk(root: Path) -> Iterator[Path]:
    seen = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        real_folder = Path(folder).resolve()
        if real_folder in seen:
            folders.clear()
            continue
        seen.add(real_folder)
        own = "features" if DATABASE_NAME in names else None
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != own)
        for path in (real_folder / name for name in sorted(names) if not name.startswith(".")):
            if is_image(path) or path.suffix.lower() in VIDEO_SUFFIXES:
                yield path
