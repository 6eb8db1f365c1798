"""The effect boundary: each step is reported, and Inquest says whether it runs or is answered."""

import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from ._codec import snapshot
from ._context import Frame, InquestError, Message, Place, answered, within
from ._revive import describe_error, revive, revive_error


class Step:
    def __init__(self, frame: Frame, start: Message) -> None:
        self.run = frame.run
        self.id = next(frame.run.ids)
        self.frame = frame
        self.inner: Place = Frame(frame.run, self.id)
        self.begin = {"type": "begin", "id": self.id, "parent": frame.step, **start}

    def call(self, work: Callable[[Message], Any]) -> Any:
        """`work` is given the verdict that lets it run."""
        verdict = self.run.ask(self.begin).result()
        if verdict["do"] != "run":
            return self.serve(verdict)
        try:
            with within(self.inner):
                value = work(verdict)
        except BaseException as error:
            ending = self.end({"error": self.describe_error(error)})
            if not isinstance(error, Exception) or ending.result()["do"] == "run":
                raise
            return self.serve(ending.result())
        return self.settle(value)

    def settle(self, value: Any) -> Any:
        verdict = self.end(self.describe(value)).result()
        return value if verdict["do"] == "run" else self.serve(verdict)

    async def call_async(self, work: Callable[[Message], Awaitable[Any]]) -> Any:
        verdict = await answered(self.run.ask(self.begin))
        if verdict["do"] == "run":
            return await self.finish_async(lambda: work(verdict))
        return self.serve(await in_time(verdict))

    async def finish_async(self, work: Callable[[], Awaitable[Any]]) -> Any:
        try:
            with within(self.inner):
                value = await work()
        except BaseException as error:
            ending = self.end({"error": self.describe_error(error)})
            if not isinstance(error, Exception) or (await answered(ending))["do"] == "run":
                raise
            return self.serve(ending.result())
        verdict = await answered(self.end(self.describe(value)))
        return value if verdict["do"] == "run" else self.serve(verdict)

    def end(self, result: Message) -> Future[Message]:
        return self.run.ask({"type": "end", "id": self.id, **result})

    def serve(self, verdict: Message) -> Any:
        try:
            if verdict["do"] == "return":
                return self.revive(verdict)
            error = self.revive_error(verdict["error"])
        except InquestError as problem:
            # The agent may swallow the exception, and the run must not then pass for a faithful one.
            self.run.tell({"type": "refuse", "text": str(problem)})
            raise
        raise error

    def describe(self, value: Any) -> Message:
        output, types = snapshot(value)
        return {} if value is None else {"output": output, **({"types": types} if types else {})}

    def describe_error(self, error: BaseException) -> Any:
        described = describe_error(error)
        if type(error).__name__ == "CancelledError":
            described["value"]["cancelledAfter"] = round(time.perf_counter() - self.run.began, 3)
        return described

    def revive(self, verdict: Message) -> Any:
        return revive(verdict.get("output"), verdict.get("types"))

    def revive_error(self, encoded: Any) -> BaseException:
        return revive_error(encoded)


async def in_time(verdict: Message) -> Message:
    """A recorded cancellation came from outside the step, mostly from the agent's own time limit, which must end it
    again. Only if none does, in the time that the run had then taken, is it raised from here."""
    error = verdict.get("error")
    kept = error.get("value") if isinstance(error, dict) else None
    if isinstance(kept, dict) and "cancelledAfter" in kept:
        import asyncio

        await asyncio.sleep(kept["cancelledAfter"] + 1)
    return verdict


def permit(frame: Frame, what: str, file: str | None = None) -> bool:
    """Asks before something is done that no recording covers. Raises if it is refused; False if it is to be dropped."""
    verdict = frame.run.ask({"type": "guard", "parent": frame.step, "what": what, "file": file}).result()
    if verdict["do"] == "raise":
        raise revive_error(verdict["error"])
    return bool(verdict["do"] == "run")
