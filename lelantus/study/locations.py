"""The files that a protocol names, kept so that a study can be moved."""

import os
import shutil
from pathlib import Path

from lelantus.errors import UserError
from lelantus.study.files import digest_of, drafting
from lelantus.study.protocol import Protocol
from lelantus.study.roster import FOLDER as RECORDINGS_FOLDER

EXAMPLES_FOLDER = "examples"


def locate(folder: Path, location: str) -> Path:
    # Path.expanduser would raise on a name that only begins with a tilde.
    return (folder / os.path.expanduser(location)).resolve()  # noqa: PTH111


def portable(folder: Path, location: str) -> str:
    """Relative, unless the two share nothing but the root of a disk and so would hardly move together."""
    if not Path(location).is_absolute():
        return location
    path = locate(folder, location)
    if path.parts[:2] != folder.parts[:2]:
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def check_example(path: Path) -> None:
    from PIL import Image

    try:
        with Image.open(path) as image:
            image.draft("RGB", (64, 64))
            image.load()
    except FileNotFoundError:
        raise UserError(
            f"The example image {path} is missing. Restore it, or remove it from its topic."
        ) from None
    except (OSError, ValueError, Image.DecompressionBombError):
        raise UserError(f"{path} cannot be shown as an example. Use a JPEG or PNG picture.") from None


def example_digests(folder: Path, protocol: Protocol) -> dict[str, str]:
    names = {example: None for topic in protocol.topics for example in topic.examples}
    for name in names:
        check_example(locate(folder, name))
    return {name: digest_of(locate(folder, name)) for name in names}


def backup_folder(folder: Path, protocol: Protocol) -> Path | None:
    backups = locate(folder, protocol.backup_folder) if protocol.backup_folder else None
    if backups and backups.is_relative_to(folder / RECORDINGS_FOLDER):
        raise UserError("The backup folder cannot be among the recordings. Choose one on another disk.")
    return backups


def make_backup_folder(folder: Path, protocol: Protocol) -> None:
    """Made when it is chosen, so that a folder that is missing later means a disk that is not connected."""
    if not (backups := backup_folder(folder, protocol)):
        return
    try:
        backups.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"The backup folder {backups} cannot be made: {error.strerror}.") from error


def settled(folder: Path, protocol: Protocol) -> Protocol:
    """With relative paths, and with its example images copied into the study."""
    values = protocol.model_dump()
    for key in ("collection", "qrels"):
        values[key] = values[key] and portable(folder, values[key])
    if protocol.tracker.file:
        values["tracker"]["file"] = portable(folder, protocol.tracker.file)
    for topic in values["topics"]:
        topic["examples"] = [_take_in(folder, example) for example in topic["examples"]]
    return Protocol.model_validate(values)


def _take_in(folder: Path, example: str) -> str:
    path = locate(folder, example)
    if not path.is_relative_to(folder):
        # Named by content, so that a new picture never replaces one that earlier participants saw.
        source, path = path, folder / EXAMPLES_FOLDER / f"{path.stem}-{digest_of(path)[:8]}{path.suffix}"
        with drafting(path) as draft:
            shutil.copyfile(source, draft)
    return path.relative_to(folder).as_posix()
