"""Runs Lelantus from this folder, in an environment that it makes on first use.

python run.py demo      or any other lelantus command
python run.py test      the tests; further arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("LELANTUS_VENV") or ROOT / ".venv")
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def fingerprint() -> str:
    """Of what an editable install copies, and so what calls for installing again."""
    digest = hashlib.sha256(str(ROOT).encode())
    for path in [ROOT / "pyproject.toml", *sorted((ROOT / "assets").rglob("*.*"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def install(extras: str) -> None:
    stamp = ENVIRONMENT / f"lelantus{extras}.installed"
    if stamp.exists() and stamp.read_text() == fingerprint():
        return
    print(f"Installing Lelantus into {ENVIRONMENT}. The first time takes a few minutes.", file=sys.stderr)
    has_pip = PYTHON.exists() and not subprocess.call([PYTHON, "-c", "import pip"], stderr=subprocess.DEVNULL)
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Python could not make an environment. On Debian or Ubuntu: sudo apt install python3-venv")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Installing failed; pip's reason is above. The first run needs a network.")
    stamp.write_text(fingerprint())


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("Lelantus needs Python 3.10 or later.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call(
            [
                PYTHON,
                "-m",
                "pytest",
                "--numprocesses=auto",
                "--maxprocesses=4",
                "--dist=loadgroup",
                *arguments[1:],
            ],
            cwd=ROOT,
        )
    install("")
    return subprocess.call([PYTHON.with_name("lelantus"), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
