"""What every one of our SQLite files has in common: a kind, and a format version."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from lelantus.errors import UserError


@dataclass(frozen=True)
class DatabaseFormat:
    kind: str
    application_id: int
    version: int
    schema: str

    def create(self, connection: sqlite3.Connection) -> None:
        """Lay out an empty database, all or nothing."""
        connection.executescript(
            f"BEGIN; {self.schema}; PRAGMA application_id = {self.application_id};"
            f"PRAGMA user_version = {self.version}; COMMIT;"
        )

    def check(self, connection: sqlite3.Connection, path: Path) -> None:
        """Refuse a file of another kind, or one that a newer Lelantus wrote."""
        try:
            (application_id,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            # These files are exchanged, and a view in a table's place can compute for ever.
            stand_in = connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'view' "
                "AND instr(?, 'TABLE ' || lower(name) || ' ')",
                [self.schema],
            ).fetchone()
        except sqlite3.DatabaseError as error:
            raise UserError(f"{path} cannot be read as a Lelantus {self.kind}: {error}.") from error
        if application_id != self.application_id:
            raise UserError(f"{path} is not a Lelantus {self.kind}.")
        if version > self.version:
            raise UserError(
                f"{path} has {self.kind} format {version}, and this Lelantus reads up to {self.version}. "
                "Upgrade Lelantus to open it."
            )
        if stand_in:
            raise UserError(f"{path} has been altered: {stand_in[0]} is no table. Restore it from a backup.")


def sqlite_uri(path: Path) -> str:
    """With an empty authority, SQLite also accepts a Windows network path."""
    return "file://" + path.resolve().as_uri().removeprefix("file:").replace("///", "/", 1)
