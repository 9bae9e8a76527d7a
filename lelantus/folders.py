"""Making a folder whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lelantus.errors import UserError


@contextmanager
def packing_into(destination: Path) -> Iterator[Path]:
    """A hidden folder to fill, which then becomes `destination`."""
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise UserError(f"{destination} is not empty. Pack into a new folder.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".packing-") as scratch:
        # The scratch folder itself is readable by its owner alone.
        (folder := Path(scratch) / "packed").mkdir()
        yield folder
        if destination.exists():
            destination.rmdir()
        folder.rename(destination)
