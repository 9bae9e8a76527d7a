"""A real scheduler and two worker processes, on loopback."""

import importlib.util
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from types import ModuleType

import pandas as pd
import psutil
import pytest

from analysis.errors import AnalysisError
from analysis.parallel import open_pool, parallel_map
from analysis.protocol import reproduce
from lelantus.collection import Collection
from lelantus.collection import ingest as ingesting
from lelantus.collection.jobs import analyse_video
from tests.collection.media import photo, slides, subtitles
from tests.interest.simulated import simulate

pytestmark = pytest.mark.xdist_group("cluster")

WORKER = """
import asyncio, sys
from distributed import Worker
async def main():
    async with Worker(sys.argv[1], local_directory=sys.argv[2], host="127.0.0.1", nthreads=1,
                      dashboard=False, dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()
asyncio.run(main())
"""


@pytest.fixture(scope="module", autouse=True)
def _dask(need):
    need(importlib.util.find_spec("distributed"), "the extra `cluster` is not installed")


@contextmanager
def scheduler():
    from distributed import LocalCluster

    options = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(
        n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address=None, **options
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def staffed(tmp_path_factory):
    """Called before a test, it replaces the workers that were killed, and gives the address."""
    with scheduler() as cluster, ExitStack() as ending:
        workers = []

        def staff():
            workers[:] = [worker for worker in workers if worker.poll() is None]
            while len(workers) < 2:
                command = [
                    sys.executable,
                    "-c",
                    WORKER,
                    cluster.scheduler_address,
                    tmp_path_factory.mktemp("dask"),
                ]
                workers.append(ending.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)))
                ending.callback(workers[-1].kill)
            cluster.wait_for_workers(2, timeout=120)
            return cluster.scheduler_address

        yield staff


def killing_once(work, marker):
    """The first worker that takes this work is killed in the middle of it."""

    def kill_and_work(*arguments):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return work(*arguments)
        psutil.Process().parent().kill()
        os._exit(1)

    return kill_and_work


def contents(path):
    with Collection(path) as collection:
        snapshot, shot_ids = collection.snapshot(), list(collection.shot_ids())
        features = {name: collection.features(name, snapshot).tobytes() for name in snapshot.features}
        stored = [(collection.keyframe_jpeg(shot), collection.transcript(shot)) for shot in shot_ids]
        return collection.shots(shot_ids), stored, features


def test_ingest_equals_a_local_one_though_a_worker_is_killed(staffed, lelantus, tmp_path, monkeypatch):
    media = tmp_path / "media"
    for seed in range(4):
        slides(media / f"{seed}.mp4", [seed, seed + 10])
    subtitles(media / "2.srt", [(0, 1, "the harbour")])
    photo(media / "still.png", 5)
    (media / "broken.mp4").write_bytes(b"not a video")
    local = lelantus("ingest", media, "--collection", tmp_path / "local")
    monkeypatch.setattr(ingesting, "analyse_video", killing_once(analyse_video, tmp_path / "killed"))
    spread = lelantus("ingest", media, "--collection", tmp_path / "spread", "--scheduler", staffed())
    assert (tmp_path / "killed").exists()
    assert spread.out.replace("spread", "local") == local.out
    assert "Left out" in spread.err
    assert contents(tmp_path / "spread") == contents(tmp_path / "local")


def test_the_protocol_equals_a_local_one_though_a_worker_is_killed(staffed, tmp_path, monkeypatch):
    from analysis.protocol import run

    subsessions, views, truth = simulate(4, 2, pages=2, pool=60)
    options = {"max_splits": 1, "tree_counts": [5], "cluster_counts": [2], "download": False}
    quick = partial(reproduce, subsessions, views, truth=truth, **options)
    local = quick(jobs=1)
    monkeypatch.setattr(run, "run_split", killing_once(run.run_split, tmp_path / "killed"))
    pd.testing.assert_frame_equal(quick(scheduler=staffed()).splits, local.splits, check_exact=True)
    assert (tmp_path / "killed").exists()


def test_a_crashing_job_leaves_the_workers_running_and_progress_arrives(staffed):
    def slow(report):
        for _ in range(15):
            time.sleep(0.1)
            report(0.5)
        yield os.getppid()

    seen = []
    with open_pool(1, staffed()) as pool:
        results = pool.run(
            [lambda report: os._exit(139), slow], lambda fractions: seen.extend(fractions.values())
        )
        assert next(results) is None
        assert psutil.pid_exists(next(results)[0])
        assert (pool.size, 0.5 in seen) == (2, True)
        results.close()


def test_abandoning_the_work_frees_the_workers(staffed, tmp_path):
    def endless(name):
        (tmp_path / name).write_text(str(os.getpid()))
        time.sleep(600)

    def stop_once_begun():
        if (tmp_path / "a").exists() and (tmp_path / "a").read_text():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(parallel_map(endless, ["a"], scheduler=staffed(), waiting=stop_once_begun))
    process_id, deadline_s = int((tmp_path / "a").read_text()), time.monotonic() + 60
    while psutil.pid_exists(process_id):
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


def test_workers_must_have_the_files_and_the_program(staffed, tmp_path, monkeypatch):
    picture = photo(tmp_path / "a.png", 1)
    with open_pool(1, staffed()) as pool:
        pool.require_files({picture: picture.stat().st_size})
        for files in ({tmp_path / "unmounted.mp4": 5}, {picture: 5}):
            with pytest.raises(AnalysisError, match=r"cannot see .* same path"):
                pool.require_files(files)
    only_here = ModuleType("only_here")
    exec("def edition(): return 'Lelantus'", only_here.__dict__)
    monkeypatch.setitem(sys.modules, "only_here", only_here)
    for edition in (only_here.edition, lambda: f"Lelantus {os.getpid()}"):
        monkeypatch.setattr("analysis.parallel.cluster._edition", edition)
        with pytest.raises(AnalysisError, match="lacks Lelantus"):
            open_pool(1, staffed())


def test_a_missing_cluster_is_one_line(lelantus, tmp_path, monkeypatch):
    def refusal(address):
        outcome = lelantus("ingest", picture, "--collection", tmp_path / "c", "--scheduler", address)
        assert (outcome.code, outcome.err.count("\n"), (tmp_path / "c").exists()) == (1, 1, False)
        return outcome.err

    picture = photo(tmp_path / "a.png", 1)
    monkeypatch.setattr("analysis.parallel.cluster.WORKER_WAIT_S", 0.2)
    with scheduler() as idle:
        assert "no workers" in refusal(idle.scheduler_address)
    monkeypatch.setattr("analysis.parallel.cluster.CONNECT_WAIT_S", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        for wrong in (f"tcp://{address}", f"tpc://{address}"):
            assert "No Dask scheduler" in refusal(wrong)
        assert "empty" in refusal("")
        monkeypatch.delitem(sys.modules, "analysis.parallel.cluster")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "lelantus[cluster]" in refusal(address)
