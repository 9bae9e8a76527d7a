"""Thin commands over the same calls that the windows make."""

import importlib
import pkgutil
import sys

from lelantus.cli import commands
from lelantus.cli.app import app
from lelantus.errors import EXPECTED_ERRORS

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="lelantus")
    except EXPECTED_ERRORS as error:
        print(f"lelantus: {error}", file=sys.stderr)
        sys.exit(1)
