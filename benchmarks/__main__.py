"""Runs one benchmark. Its `run` prints what it likes, and returns the figures for the closing JSON line."""

import importlib
import json
import pkgutil
import sys

import benchmarks

if __name__ == "__main__":
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name[0] != "_"]
    if len(sys.argv) < 2 or sys.argv[1] not in names:
        sys.exit(f"Usage: python -m benchmarks {{{'|'.join(names)}}}")
    print(json.dumps(importlib.import_module(f"benchmarks.{sys.argv[1]}").run(sys.argv[2:])))
