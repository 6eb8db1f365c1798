"""Where code is running: in which run, and under which step."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

PROTOCOL = 1

T = TypeVar("T")
Message = dict[str, Any]


class InquestError(Exception):
    """Bad input, trouble with the server, or a call that a replay refuses."""


@dataclass(frozen=True)
class AgentInput:
    """What the agent's function is given on each turn."""

    #: The conversation so far, ending with the user's new message. Each has a `role` and `content`.
    messages: list[dict[str, Any]]
    #: The same for every turn of one trial, and different for every trial.
    thread_id: str
    vars: dict[str, Any]
    setup: dict[str, Any]


class Run:
    """Takes the reports of one run's steps."""

    #: Whether it has its own data in the sources that ask for that. A live application does not.
    isolates = False

    def __init__(self) -> None:
        self.ids = itertools.count()
        self.began = time.perf_counter()
        self.open = True
        #: A recording answers its effects, so whatever else would reach a real system must ask first.
        self.guarded = False
        #: Its isolated data, by source. Each has `interrupt()` and `close()`.
        self.copies: dict[str, Any] = {}
        self._resources: dict[object, Any] = {}
        self._lock = threading.RLock()

    def tell(self, message: Message) -> None:
        raise NotImplementedError

    def ask(self, message: Message) -> Future[Message]:
        raise NotImplementedError

    def resource(self, key: object, create: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._resources:
                self._resources[key] = create()
            found: T = self._resources[key]
            return found


@dataclass(frozen=True)
class Frame:
    run: Run
    step: int | None = None

    def gap(self, text: str, *, may_hide_path: bool = False) -> None:
        self.run.tell({"type": "gap", "parent": self.step, "text": text, "mayHidePath": may_hide_path})


@dataclass
class Process:
    """The only state that is not passed in."""

    #: Reaches Inquest, if it started this process.
    ask: Callable[[Message], Future[Message]] | None = None
    #: Why the agent's file is imported. Unless it is to run it, nothing may change real data.
    purpose: str = "run"
    loading: bool = False
    tools: set[str] = field(default_factory=set)


process = Process()

#: "outside" during the recorder's own I/O, and None in code that no run started.
Place = Frame | Literal["outside"] | None
place: ContextVar[Place] = ContextVar("inquest", default=None)


def active_frame() -> Frame | None:
    here = place.get()
    return here if isinstance(here, Frame) and here.run.open else None


@contextmanager
def within(here: Place) -> Iterator[None]:
    before = place.get()
    place.set(here)
    try:
        yield
    finally:
        # Not `reset`, which fails in a generator that another context finishes.
        place.set(before)


def announce(message: Message) -> None:
    """Tells Inquest of something that belongs to no run. It may refuse."""
    if process.ask is not None:
        verdict = process.ask(message).result()
        if verdict["do"] == "raise":
            raise InquestError(verdict["error"]["value"]["message"])


def note_stray(what: str, *, writes: bool, **names: str) -> None:
    if process.ask is not None and place.get() != "outside":
        announce({"type": "stray", "what": what, "writes": writes, "loading": process.loading, **names})


def in_thread(work: Callable[..., T], *args: Any) -> Future[T]:
    """On a thread of its own, which does not keep the process alive."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    here = place.get()

    def run() -> None:
        place.set("outside" if here == "outside" else None)
        try:
            future.set_result(work(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="inquest", daemon=True).start()
    return future


async def answered(future: Future[Message]) -> Message:
    if future.done():
        return future.result()
    import asyncio

    return await asyncio.wrap_future(future)
