"""The base ingest of a folder, against PySceneDetect finding only its cuts.

python -m benchmarks ingest [FOLDER] [--quick] [--no-embedding]

Both run as new processes, so both pay for their imports. The peer runs as its users run it, one file after
another with its own threads, and also with the files shared among a process per core. Memory is measured on
generated videos of two lengths. With the extra `models`, the embedding benchmark follows.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np

from analysis.parallel import usable_cores
from benchmarks._common import PeakMemory, best_time_s, data_path
from benchmarks.cuts import RATE, write_video
from lelantus.collection import Collection
from lelantus.collection.analysers import analyser
from lelantus.collection.files import find_media, is_image

PEER = """
import sys, scenedetect
for path in sys.argv[1:]:
    scenedetect.detect(path, scenedetect.ContentDetector())
"""
SHOT_S, SHOTS = 2, 15


def ingest(paths: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "lelantus", "ingest", *map(str, paths), "--collection", folder]
        subprocess.run([*command, "--analysers", "none"], check=True, capture_output=True)
        with Collection(Path(folder)) as collection:
            return len(collection)


def find_cuts(paths: list[Path], processes: int) -> None:
    by_size = sorted(paths, key=lambda path: path.stat().st_size)
    commands = [[sys.executable, "-c", PEER, *map(str, by_size[n::processes])] for n in range(processes)]
    for process in [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]:
        if process.wait():
            sys.exit("PySceneDetect failed on one of the videos.")


def peak_mb_by_length(lengths_min: tuple[int, ...]) -> dict[str, int]:
    """Of all our processes, for a slide show of photos that is repeated to each length."""
    files = sorted((data_path("coco") / "images").iterdir())[:SHOTS]
    photos = [cv2.resize(np.asarray(cv2.imread(str(file))), (480, 270)) for file in files]
    peaks = {}
    with tempfile.TemporaryDirectory() as folder:
        part = write_video(Path(folder, "part.mp4"), [each for each in photos for _ in range(SHOT_S * RATE)])
        for minutes in lengths_min:
            video = _repeated(part, minutes * 60 // (SHOT_S * SHOTS), Path(folder, f"{minutes}.mp4"))
            with PeakMemory() as memory:
                idle_mb = memory.peak_mb
                ingest([video])
            peaks[f"{minutes} min"] = round(memory.peak_mb - idle_mb)
    return peaks


def _repeated(part: Path, times: int, path: Path) -> Path:
    with av.open(str(part)) as source, av.open(str(path), "w") as target:
        original = source.streams.video[0]
        stream = target.add_stream_from_template(original)
        for round_number in range(times):
            source.seek(0)
            for packet in source.demux(original):
                if packet.pts is not None:
                    packet.pts = packet.dts = packet.pts + round_number * (original.duration or 0)
                    packet.stream = stream
                    target.mux(packet)
    return path


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks ingest")
    parser.add_argument("folder", nargs="?", type=Path, help="default: the public videos")
    parser.add_argument(
        "--quick", action="store_true", help="three videos timed once, and little of the rest"
    )
    parser.add_argument("--no-embedding", action="store_true")
    options = parser.parse_args(arguments)
    videos = [path for path in find_media([options.folder or data_path("videos")]) if not is_image(path)]
    videos, repeats = (videos[:3], 1) if options.quick else (videos, 2)
    shots: list[int] = []
    ours_s = best_time_s(lambda: shots.append(ingest(videos)), repeats)
    peer_s = best_time_s(lambda: find_cuts(videos, 1), repeats)
    parallel_peer_s = best_time_s(lambda: find_cuts(videos, usable_cores()), repeats)
    figures = {
        "ratio": round(ours_s / peer_s, 3),
        "ratio_to_parallel_peer": round(ours_s / parallel_peer_s, 3),
        "ours_s": round(ours_s, 2),
        "peer_s": round(peer_s, 2),
        "videos": len(videos),
        "shots": shots[0],
        "peak_mb": peak_mb_by_length((1, 2) if options.quick else (2, 30)),
    }
    if options.no_embedding or analyser("embedding").missing():
        return figures
    from benchmarks.embedding import measure

    return figures | {"embedding": measure(16) if options.quick else measure()}
