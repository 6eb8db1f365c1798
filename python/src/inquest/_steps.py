"""Spans, events, and the clock and chance that a replay gives back."""

import random as chance
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from typing import TypeVar
from uuid import UUID, uuid4

from ._boundary import Step
from ._codec import plain
from ._context import InquestError, Message, active_frame, within
from ._revive import describe_error

T = TypeVar("T")


class span:
    """`with span("name"):` makes one named link in the agent's decision chain, in sync and async code alike."""

    def __init__(self, name: str) -> None:
        self._scope = _scope("span", name)

    def __enter__(self) -> None:
        self._scope.__enter__()

    def __exit__(self, *exception: object) -> None:
        self._scope.__exit__(*exception)  # type: ignore[arg-type]


def handoff(to: str) -> None:
    """Notes that another agent takes over."""
    with _scope("handoff", to):
        pass


def event(name: str, data: object = None) -> None:
    """Notes that something happened, with any data."""
    with _scope("event", name, data):
        pass


def now() -> datetime:
    """The current time in UTC. A replay gets exactly the recorded one."""
    return _effect("clock", "now", lambda _: datetime.now(timezone.utc))


def random() -> float:
    """A number from 0 up to 1, not for cryptography. In a suite it follows the seed; a replay gets the recorded one."""
    return _effect("random", "random", lambda verdict: float(verdict.get("draw", chance.random())))


def uuid() -> UUID:
    """A fresh UUID. A replay gets the recorded one."""
    return _effect("random", "uuid", lambda _: uuid4())


def _effect(kind: str, name: str, work: Callable[[Message], T]) -> T:
    frame = active_frame()
    value: T = Step(frame, {"kind": kind, "name": name}).call(work) if frame else work({})
    return value


@contextmanager
def _scope(kind: str, name: str, data: object = None) -> Iterator[None]:
    if not isinstance(name, str) or not name:
        raise InquestError(f"{kind}() takes a name, as in {kind}('billing').")
    frame = active_frame()
    if frame is None:
        yield
        return
    # It always executes, so there is no verdict to wait for.
    step = Step(frame, {"kind": kind, "name": name, **({} if data is None else {"input": plain(data)})})
    frame.run.tell(step.begin)
    result = {}
    try:
        with within(step.inner):
            yield
    except BaseException as error:
        result["error"] = describe_error(error)
        raise
    finally:
        frame.run.tell({"type": "end", "id": step.id, **result})
