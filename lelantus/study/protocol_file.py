"""Reading and writing study.toml, keeping the comments and layout that people gave it."""

import difflib
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, InlineTable

from lelantus.errors import UserError
from lelantus.study import FILE_NAME as FILE_NAME
from lelantus.study.files import write_atomically
from lelantus.study.protocol import FORMAT_VERSION, Protocol, key_name, mistakes
from tracker.errors import TrackerError
from tracker.textfiles import TextFile

MAX_BYTES = 2 * 1024**2
HEADING = """\
# A Lelantus study. Edit it here or in the designer. Paths are relative to this folder.
# Once a participant has been recorded, each change is logged as an amendment.

"""


def read_protocol(file: Path) -> Protocol:
    values = _parse(file).unwrap()
    version = values.get("format")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UserError(
            f"{file} has study format {version}, and this Lelantus reads up to {FORMAT_VERSION}. "
            "Upgrade Lelantus to open it."
        )
    try:
        return Protocol.model_validate(values)
    except ValidationError as error:
        raise UserError(f"{file}: {first_mistake(error)}") from None


def first_mistake(error: ValidationError) -> str:
    """A misspelt key comes first, because it also makes the right one missing."""
    found = mistakes(error)
    unknown = [tuple(each["loc"]) for each in error.errors() if each["type"] == "extra_forbidden"]
    key = next(iter(unknown or found))
    hint = ""
    if unknown:
        schema = Protocol.model_json_schema()
        known = {name for part in (schema, *schema["$defs"].values()) for name in part.get("properties", ())}
        if key[-1] in known:
            hint = " It belongs under another heading, or above the first."
        elif close := difflib.get_close_matches(str(key[-1]).lower(), known, 1):
            hint = f" Did you mean {close[0]}?"
    return f"{key_name(key)}: {found[key]}.{hint}"


def write_protocol(file: Path, protocol: Protocol) -> None:
    values = _without_empty_lists(protocol.model_dump(mode="json", exclude_none=True))
    document = _parse(file) if file.exists() else tomlkit.document()
    _keep_departures(values, protocol, document.unwrap())
    _update(document, values)
    text = ("" if file.exists() else HEADING) + document.as_string()
    if Protocol.model_validate(tomlkit.parse(text).unwrap()) != Protocol.model_validate(values):
        raise UserError(f"{file} is laid out in a way that cannot take this change. Make it by hand.")
    write_atomically(file, text)


def _parse(file: Path) -> tomlkit.TOMLDocument:
    if file.stat().st_size > MAX_BYTES:
        raise UserError(f"{file} is larger than the limit of {MAX_BYTES // 1024**2} MB for a protocol.")
    try:
        return tomlkit.parse(TextFile(file).lines().read())
    except TrackerError:
        raise UserError(f"{file} is not a text file. Save it as plain text.") from None
    except TOMLKitError as error:
        raise UserError(
            f"{file} is not valid TOML: {error}. Text goes in straight quotes, and paths are written with /."
        ) from None


def _keep_departures(values: dict[str, Any], protocol: Protocol, before: dict[str, Any]) -> None:
    """Only switches that differ from the preset, or were there: with all, a new preset would do nothing."""
    try:
        written = {each["name"]: set(each.get("features", ())) for each in before.get("conditions", ())}
    except (KeyError, TypeError):
        written = {}  # Mistakes made by hand are about to be replaced.
    for entry, condition in zip(values["conditions"], protocol.conditions, strict=True):
        kept = {"preset", *condition.features.departures(), *written.get(condition.name, ())}
        entry["features"] = {name: value for name, value in entry["features"].items() if name in kept}


def _without_empty_lists(value: Any) -> Any:
    """`before = []` would stop a person from adding [[questionnaires.before]] below it."""
    if isinstance(value, list):
        return [_without_empty_lists(each) for each in value]
    if isinstance(value, dict):
        pruned = {key: _without_empty_lists(each) for key, each in value.items()}
        return {key: each for key, each in pruned.items() if each not in ([], {})}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _update(table: MutableMapping[str, Any], values: dict[str, Any]) -> None:
    for key in [key for key in table if key not in values]:
        del table[key]
    for key, value in values.items():
        old = table.get(key)
        if isinstance(old, InlineTable) and old != value:
            table[key] = _inline(value)
        elif isinstance(value, dict) and isinstance(old, MutableMapping):
            _update(old, value)
        elif isinstance(old, AoT):
            _update_entries(old, value)
        elif isinstance(old, Array) and isinstance(value[0], dict) and old != value:
            table[key] = tomlkit.array().multiline(True)
            table[key].extend(map(_inline, value))
        elif old != value:
            table[key] = _item(value)


def _update_entries(tables: AoT, entries: list[dict[str, Any]]) -> None:
    """A topic, question or condition keeps its comments when it is moved or renamed."""

    def identity(entry: Any) -> str:
        return str(entry.get("id", entry.get("name")))

    wanted = [identity(entry) for entry in entries]
    old = list(tables)
    kept = {identity(table): table for table in old}
    renamed = {at: table for at, table in enumerate(old) if identity(table) not in wanted}
    new = []
    for at, entry in enumerate(entries):
        table = kept.get(wanted[at], renamed.get(at))
        if table is None:
            table = _item(entry)
        _update(table, entry)
        new.append(table)
    if list(map(id, new)) != list(map(id, old)):
        del tables[:]
        for table in new:
            tables.append(table)


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update({key: _inline(value) if isinstance(value, dict) else value for key, value in values.items()})
    return table


def _item(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.table()
        _update(table, value)
        return table
    if isinstance(value, list) and isinstance(value[0], dict):
        return AoT([_item(entry) for entry in value])
    if isinstance(value, str) and "\n" in value and "\r" not in value:
        return tomlkit.string(value, multiline=True)
    return value
