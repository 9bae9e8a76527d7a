"""The whole ingest of a folder, against PySceneDetect finding only its cuts.

python -m benchmarks ingest [FOLDER] [--quick]

Both run as new processes, so both pay for their imports. The peer runs as its users run it, one file after
another with its own threads, and also with the files shared among a process per core.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from analysis.parallel import usable_cores
from benchmarks._common import PeakMemory, best_time_s, data_path
from lelantus.collection import Collection
from lelantus.collection.files import find_media, is_image

PEER = """
import sys, scenedetect
for path in sys.argv[1:]:
    scenedetect.detect(path, scenedetect.ContentDetector())
"""


def ingest(paths: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "lelantus", "ingest", *map(str, paths), "--collection", folder]
        subprocess.run(command, check=True, capture_output=True)
        with Collection(Path(folder)) as collection:
            return len(collection)


def find_cuts(paths: list[Path], processes: int) -> None:
    by_size = sorted(paths, key=lambda path: path.stat().st_size)
    commands = [[sys.executable, "-c", PEER, *map(str, by_size[n::processes])] for n in range(processes)]
    for process in [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]:
        if process.wait():
            sys.exit("PySceneDetect failed on one of the videos.")


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks ingest")
    parser.add_argument("folder", nargs="?", type=Path, help="default: the public videos")
    parser.add_argument("--quick", action="store_true", help="three videos, timed once")
    options = parser.parse_args(arguments)
    videos = [path for path in find_media([options.folder or data_path("videos")]) if not is_image(path)]
    videos, repeats = (videos[:3], 1) if options.quick else (videos, 2)
    with PeakMemory() as memory:
        shots = ingest(videos)
    ours_s = best_time_s(lambda: ingest(videos), repeats)
    peer_s = best_time_s(lambda: find_cuts(videos, 1), repeats)
    parallel_peer_s = best_time_s(lambda: find_cuts(videos, usable_cores()), repeats)
    return {
        "ratio": round(ours_s / peer_s, 3),
        "ratio_to_parallel_peer": round(ours_s / parallel_peer_s, 3),
        "ours_s": round(ours_s, 2),
        "peer_s": round(peer_s, 2),
        "videos": len(videos),
        "shots": shots,
        "peak_mb": round(memory.peak_mb),
    }
