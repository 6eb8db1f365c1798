"""Seals runs behind the application's back, so that it never waits for the server."""

import atexit
import os
import queue
import threading
import time
from collections.abc import Callable
from typing import Protocol

from ._client import Unavailable
from ._context import InquestError, in_thread

MAX_WAITING = 1000
EXIT_SECONDS = 5.0
RETRY_SECONDS = (0.2, 1.0)
_THREADS = 4


class Job(Protocol):
    def prepare(self) -> Callable[[], object]: ...

    def settle(self, error: Exception | None) -> None: ...


class Sender:
    def __init__(self) -> None:
        self.reset()
        atexit.register(self.drain)
        if hasattr(os, "register_at_fork"):
            # A forked worker has none of the threads, and its parent's runs are not its to send.
            os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self.queue: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self.pending: set[Job] = set()
        self.changed = threading.Condition()
        self.threads = 0

    def add(self, job: Job) -> None:
        with self.changed:
            if len(self.pending) >= MAX_WAITING:
                raise InquestError(f"{MAX_WAITING} runs are already waiting for the server.")
            if self.threads < min(_THREADS, len(self.pending) + 1):
                in_thread(self.work)
                self.threads += 1
            self.pending.add(job)
        self.queue.put(job)

    def work(self) -> None:
        while True:
            job = self.queue.get()
            try:
                _with_retries(job.prepare())
            except Exception as error:
                job.settle(error)
            else:
                job.settle(None)
            with self.changed:
                self.pending.discard(job)
                self.changed.notify_all()

    def drain(self) -> None:
        with self.changed:
            self.changed.wait_for(lambda: not self.pending, EXIT_SECONDS)
            left = list(self.pending)
        for job in left:
            job.settle(InquestError("The process ended before the server had answered."))


def _with_retries(send: Callable[[], object]) -> object:
    for pause in RETRY_SECONDS:
        try:
            return send()
        except Unavailable:
            time.sleep(pause)
    return send()


sender = Sender()
