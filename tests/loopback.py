"""Runs tests marked `loopback` in a network namespace of their own.

LSL listens on every interface whatever its settings, and Tobii's discovery broadcasts. Each file's marked
tests therefore become one test, which starts pytest again where there is nothing but loopback.
"""

import os
import shutil
import socket
import struct
import subprocess
import sys

import pytest

INSIDE = "LELANTUS_TEST_NAMESPACE"
UNSHARE = ["unshare", "--user", "--map-root-user", "--net"]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def pytest_configure():
    if os.environ.get(INSIDE):
        import fcntl

        with socket.socket() as handle:
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


class NamespaceRun(pytest.Item):
    def __init__(self, *, tests, **arguments):
        super().__init__(**arguments)
        self.tests = tests

    def runtest(self):
        if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], check=False).returncode:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Linux network namespaces")
        run = subprocess.run(
            [*UNSHARE, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *self.tests],
            cwd=self.config.rootpath,
            env={**os.environ, INSIDE: "1"},
            capture_output=True,
            text=True,
            check=False,
        )
        if run.returncode:
            pytest.fail(run.stdout + run.stderr, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    if os.environ.get(INSIDE):
        return
    by_file = {}
    for item in [item for item in items if item.get_closest_marker("loopback")]:
        items.remove(item)
        by_file.setdefault(item.getparent(pytest.Module), []).append(item.nodeid)
    items += [NamespaceRun.from_parent(file, name="loopback", tests=tests) for file, tests in by_file.items()]
