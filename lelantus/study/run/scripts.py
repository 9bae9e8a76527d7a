"""Procedures that wait without blocking: generators, which each tick of the window moves on."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import TypeVar

from tracker.clock import now_ms

Result = TypeVar("Result")
Script = Generator[None, None, Result]


def wait(duration_ms: float) -> Script[None]:
    until_ms = now_ms() + duration_ms
    while now_ms() < until_ms:
        yield


def result_of(future: Future[Result]) -> Script[Result]:
    while not future.done():
        yield
    return future.result()


def in_background(work: Callable[[], Result]) -> Script[Result]:
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run).start()
    return result_of(future)
