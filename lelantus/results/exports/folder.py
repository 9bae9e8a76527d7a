"""An export's folder. It replaces only files that an earlier export wrote and nobody has changed since."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lelantus.errors import UserError
from lelantus.results.cache import stamp_of
from lelantus.study.files import write_atomically


class Folder:
    def __init__(self, out: Path, scratch: Path, earlier: dict[str, list[int]]) -> None:
        self.names: list[str] = []
        self._out, self._scratch, self._earlier = out, scratch, earlier

    def file(self, name: str) -> Path:
        """Where to write the file that is to have this name."""
        self._refuse_foreign(name)
        self.names.append(name)
        (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
        return self._scratch / name

    def write_text(self, name: str, text: str) -> None:
        self.file(name).write_text(text, encoding="utf-8", newline="\n")

    def write_json(self, name: str, value: Any) -> None:
        self.write_text(name, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")

    def put_in_place(self) -> None:
        """Also removes what is left of the earlier export, such as a withdrawn participant's files."""
        for name in self.names:
            self._refuse_foreign(name)
        for name in self.names:
            (self._out / name).parent.mkdir(parents=True, exist_ok=True)
            (self._scratch / name).replace(self._out / name)
        for name in self._earlier.keys() - set(self.names):
            path = (self._out / name).resolve()
            if path.is_relative_to(self._out) and self._is_ours(name):
                path.unlink()
                with suppress(OSError):
                    for parent in Path(name).parents[:-1]:
                        (self._out / parent).rmdir()

    def _is_ours(self, name: str) -> bool:
        return (self._out / name).is_file() and stamp_of(self._out / name) == self._earlier.get(name)

    def _refuse_foreign(self, name: str) -> None:
        if (self._out / name).exists() and not self._is_ours(name):
            whose = (
                "was changed after it was exported" if name in self._earlier else "is not from this export"
            )
            raise UserError(f"{self._out / name} exists and {whose}. Move it, or choose another folder.")


@contextmanager
def export_folder(out: Path, format: str) -> Iterator[Folder]:
    if out.is_file():
        raise UserError(f"{out} is a file. Name a folder to export into.")
    out.mkdir(parents=True, exist_ok=True)
    manifest = out / f".lelantus-{format}.json"
    try:
        earlier = TypeAdapter(dict[str, list[int]]).validate_json(manifest.read_bytes())
    except (OSError, ValidationError):
        earlier = {}
    with tempfile.TemporaryDirectory(dir=out, prefix=".exporting-") as scratch:
        folder = Folder(out, Path(scratch), earlier)
        yield folder
        folder.put_in_place()
    write_atomically(manifest, json.dumps({name: stamp_of(out / name) for name in folder.names}))
