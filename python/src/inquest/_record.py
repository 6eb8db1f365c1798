"""`record`, for a live application."""

import logging
import os
import threading
import time
import uuid
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from datetime import datetime, timezone
from typing import Any

from ._application import LOADED_AT, application_code
from ._client import MAX_BODY_BYTES, post, subject_ids
from ._codec import plain
from ._context import Frame, InquestError, Message, Run, active_frame, process, within
from ._patches import install_capture
from ._query import bound_of, may_read
from ._revive import describe_failure, revive
from ._secrets import Secrets
from ._sender import sender
from ._source import Source
from ._steps import span

MAX_STEP_MESSAGES = 200_000
_MAX_REREADS = 200
_LOST_CONTEXT = (
    "record() ended in another context than it began in, as in a generator that a pool of threads reads, so steps may"
    " be missing. Make the generator async."
)

_RUN: Future[Message] = Future()
_RUN.set_result({"do": "run"})


class record:
    """`with record(input=text) as run:` seals what the block does as a run. Set `run.reply` to the agent's answer.

    The run is sent once the block has ended. Trouble with the evidence goes to `on_error`, and is never raised.
    With neither `url` nor INQUEST_URL, nothing is recorded.
    """

    def __init__(
        self,
        name: str = "application",
        *,
        id: str | None = None,
        input: str | None = None,
        messages: Sequence[Mapping[str, object]] | None = None,
        thread_id: str | None = None,
        subject: str | int | Sequence[str | int] | None = None,
        vars: Mapping[str, object] | None = None,
        setup: Mapping[str, object] | None = None,
        url: str | None = None,
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        self.id = uuid.uuid4().hex if id is None else str(id)
        self.reply: object = None
        self._name, self._subject, self._url, self._on_error = name, subject, url, on_error
        said = messages if messages is not None else [] if input is None else [{"role": "user", "content": input}]
        self._given = {"messages": said, "vars": vars or {}, "setup": setup or {}}
        self._thread_id = str(thread_id or uuid.uuid4())
        self._scope = ExitStack()
        self._run: _LiveRun | None = None

    def wait(self, timeout: float | None = None) -> bool:
        """Call after the block. True once the run is durable; False if it was not sealed, or not within `timeout`."""
        run = self._run
        return run is not None and not run.open and run.over.wait(timeout) and run.sealed

    def __enter__(self) -> "record":
        try:
            outer = active_frame()
            if outer:
                if isinstance(outer.run, _LiveRun):
                    outer.run.facts["subjects"] += subject_ids("record", self._subject)
                self._scope.enter_context(span(self._name))
            elif process.ask is None and (self._url or os.environ.get("INQUEST_URL")):
                install_capture()
                facts = {"name": self._name, "threadId": self._thread_id, **plain(self._given)}
                facts |= {"id": self.id, "subjects": subject_ids("record", self._subject)}
                self._run = _LiveRun(facts, self._url, self._report)
                self._scope.enter_context(within(Frame(self._run)))
        except Exception as error:
            self._report(error)
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        here = active_frame()
        if self._run and not (here and here.run is self._run):
            Frame(self._run).gap(_LOST_CONTEXT, may_hide_path=True)
        self._scope.__exit__(kind, error, trace)
        if self._run:
            try:
                self._run.finish(self.reply, error)
            except Exception as trouble:
                self._run.settle(trouble)

    async def __aenter__(self) -> "record":
        return self.__enter__()

    async def __aexit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        self.__exit__(kind, error, trace)

    def _report(self, error: Exception) -> None:
        # A handler that fails must neither crash the application nor hide the trouble.
        with suppress(Exception):
            if self._on_error:
                self._on_error(error)
                return
        logging.getLogger("inquest").warning("Run %s was not sealed. %s", self.id, error)


class _LiveRun(Run):
    """Everything runs for real, so no step waits for a verdict."""

    def __init__(self, facts: Message, url: str | None, report: Callable[[Exception], None]) -> None:
        super().__init__()
        self.facts = {**facts, "startedAt": datetime.now(timezone.utc).isoformat(), "loadedAt": LOADED_AT}
        self.url, self.report = url, report
        self.steps: list[Message] = []
        self.streamed = 0
        self.over = threading.Event()
        self.sealed = False

    def elapsed(self) -> float:
        return round((time.perf_counter() - self.began) * 1000, 3)

    def is_too_large(self) -> bool:
        return len(self.steps) >= MAX_STEP_MESSAGES or self.streamed > MAX_BODY_BYTES

    def tell(self, message: Message) -> None:
        if self.open and message["type"] != "guard" and not self.is_too_large():
            self.streamed += len(message.get("data", ""))
            self.steps.append({**message, "at": self.elapsed()})

    def ask(self, message: Message) -> Future[Message]:
        self.tell(message)
        return _RUN

    def finish(self, reply: object, error: BaseException | None) -> None:
        if isinstance(reply, Iterator | AsyncIterator):
            Frame(self).gap("The reply was a stream. Read it inside record(), and set its text.", may_hide_path=True)
        elif reply is not None:
            self.facts["reply"] = plain(reply)
        self.open = False
        if self.is_too_large():
            raise InquestError(f"It is over {MAX_STEP_MESSAGES} step messages or {MAX_BODY_BYTES >> 20} MiB.")
        self.facts |= {"durationMs": self.elapsed(), **({"failure": describe_failure(error)} if error else {})}
        sender.add(self)

    def prepare(self) -> Callable[[], object]:
        sources = self.resource("sources", dict[str, Source])
        body = {**self.facts, "steps": self.steps, "rereads": self.reread(sources), "tools": sorted(process.tools)}
        body |= {"code": application_code(), "sources": [source.declaration() for source in sources.values()]}
        secrets = Secrets()
        secrets.redact_bodies(self.steps)
        body = {**secrets.redact(body), "id": self.facts["id"]}
        return lambda: post("runs", body, self.url)

    def reread(self, sources: dict[str, Source]) -> list[Message]:
        """With the state in which the run left the data, drift can tell its own writes from what others did later."""
        queries = [step for step in self.steps if step.get("kind") == "query" and not bound_of(step["sql"])]
        last_write = {step["name"]: step["id"] for step in queries if not may_read(step["sql"])}
        earlier = [step for step in queries if may_read(step["sql"]) and step["id"] < last_write.get(step["name"], -1)]
        found = []
        for step in earlier[:_MAX_REREADS]:
            source = sources[step["name"]]
            if source.dialect == "sqlite" and source.file is None:
                continue  # Only the application's own connection has it, and that is not ours to use now.
            # The server notes a read that it needed and did not get.
            with suppress(Exception), within("outside"):
                table = source.read(step["sql"], revive(step["params"]))["table"]
                found.append({"source": step["name"], "sql": step["sql"], "params": step["params"], "table": table})
        return found

    def settle(self, error: Exception | None) -> None:
        self.open, self.sealed, self.steps = False, error is None, []
        if error is not None:
            self.report(error)
        self.over.set()
