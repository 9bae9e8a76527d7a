"""Runs the analysers in a process of their own, so that a window stays smooth and can stop them at once."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, cast

import lelantus
from lelantus.errors import EXPECTED_ERRORS, describe_error
from lelantus.progress import Cancelled

NICENESS = 10
CRASHED = "The analysis ended unexpectedly, perhaps for lack of memory. What it had finished is kept."


class Understanding:
    """Starts at once. Its attributes follow the process, and no call blocks."""

    def __init__(self, collection_path: Path) -> None:
        self.fraction, self.message = 0.0, "Starting"
        self.problems: list[str] | None = None
        """Known once the process has ended."""
        self._stopped = False
        # Started in the install's folder, where no file of the user's can shadow one of our modules.
        self.process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(collection_path.resolve())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            cwd=Path(lelantus.__file__).parents[1],
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def stop(self) -> None:
        """Analysers commit every few seconds, and a commit that is cut short leaves nothing."""
        self._stopped = True
        self.process.kill()

    def _listen(self) -> None:
        problems = None
        with cast(IO[bytes], self.process.stdout) as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self.fraction, self.message, problems = json.loads(line)
        self.process.wait()
        self.problems = problems if problems is not None else [] if self._stopped else [CRASHED]


def _work(collection_path: Path) -> None:
    from lelantus.collection.analysers import understand

    # Whatever a model's library prints goes to standard error, and not among the reports.
    reports = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if hasattr(os, "nice"):
        os.nice(NICENESS)

    def report(fraction: float, message: str, problems: list[str] | None = None) -> None:
        try:
            os.write(reports, f"{json.dumps([fraction, message, problems])}\n".encode())
        except OSError:
            raise Cancelled from None  # The window has gone.

    try:
        try:
            failures = understand(collection_path, None, report).failures
            report(1, "Done", [f"The analyser {name} stopped: {cause}" for name, cause in failures.items()])
        except EXPECTED_ERRORS as error:
            report(1, "Done", [describe_error(error)])
    except Cancelled:
        pass


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
