"""Thin commands over the same calls that the windows make."""

import importlib
import io
import pkgutil
import sys

from lelantus.cli import commands
from lelantus.cli.app import app
from lelantus.errors import EXPECTED_ERRORS, describe_error

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="lelantus")
    except EXPECTED_ERRORS as error:
        print(f"lelantus: {describe_error(error)}", file=sys.stderr)
        sys.exit(1)
