"""Serves an agent function to a suite, over JSON lines."""

import asyncio
import importlib
import importlib.util
import inspect
import itertools
import json
import os
import queue
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import Any

from ._codec import plain
from ._context import PROTOCOL, AgentInput, Frame, InquestError, Message, Run, in_thread, process, within
from ._guards import guard_real_systems, prepare_sqlite
from ._patches import install_capture, when_imported
from ._revive import describe_failure, revive
from ._scratch import scratch
from ._secrets import report_secrets
from ._source import sources


class Trial(Run):
    isolates = True

    def __init__(self, host: "Host", number: int) -> None:
        super().__init__()
        self.host = host
        self.number = number
        self.idle = threading.Lock()
        self.task: asyncio.Task[Any] | None = None
        self.refusal: str | None = None

    def tell(self, message: Message) -> None:
        if message["type"] == "refuse":
            self.refusal = self.refusal or message["text"]
        else:
            self.host.send({**message, "run": self.number})

    def ask(self, message: Message) -> Future[Message]:
        return self.host.ask({**message, "run": self.number})


class Host:
    def __init__(self) -> None:
        # The lines move to descriptors of their own, so that nothing the agent prints or reads can disturb them.
        self.incoming = os.fdopen(os.dup(0), "rb")
        self.outgoing = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.outbox: queue.SimpleQueue[str] = queue.SimpleQueue()
        self.asks: dict[int, Future[Message]] = {}
        self.numbers = itertools.count()
        self.trials: dict[int, Trial] = {}
        self.loaded: Future[Message] = Future()
        self.agent: Callable[[AgentInput], Any]
        # One loop for all trials, as an async client that is made at import belongs to the loop that first uses it.
        self.loop = asyncio.new_event_loop()

    def serve(self) -> None:
        process.ask = self.ask
        in_thread(self.write)
        in_thread(self.read)
        asyncio.set_event_loop(self.loop)
        # On the main thread, where a module may set a signal handler.
        self.answer(self.load, self.loaded.result())
        self.loop.run_forever()

    def send(self, message: Message) -> None:
        self.outbox.put(json.dumps(message))

    def ask(self, message: Message) -> Future[Message]:
        number = next(self.numbers)
        future = self.asks[number] = Future()
        self.send({**message, "ask": number})
        return future

    def write(self) -> None:
        while True:
            self.outgoing.write(f"{self.outbox.get()}\n".encode())
            self.outgoing.flush()

    def read(self) -> None:
        try:
            for line in self.incoming:
                self.follow(json.loads(line))
        finally:
            os._exit(0)

    def follow(self, message: Message) -> None:
        kind = message["type"]
        if kind == "verdict":
            with suppress(InvalidStateError):  # The task that asked was cancelled.
                self.asks.pop(message["ask"]).set_result(message)
        elif kind == "load":
            self.loaded.set_result(message)
        elif kind == "cancel":
            in_thread(self.cancel, self.trials.get(message["run"]))
        else:
            if "run" in message and message["run"] not in self.trials:
                self.trials[message["run"]] = Trial(self, message["run"])
            in_thread(self.answer, {"turn": self.turn, "close": self.close}.get(kind, self.query), message)

    def answer(self, handle: Callable[[Message], Message], message: Message) -> None:
        try:
            result = handle(message)
        except BaseException as error:
            result = {"failure": describe_failure(error)}
        self.send({"type": "done", "request": message["request"], **result})

    def load(self, message: Message) -> Message:
        if message["protocol"] != PROTOCOL:
            versions = f"Inquest speaks protocol {message['protocol']}, and this recorder {PROTOCOL}"
            raise InquestError(f"{versions}. Install the recorder that came with it.")
        process.purpose = message["purpose"]
        scratch.folder, scratch.databases = message["scratch"], set(map(os.path.realpath, message["databases"]))
        report_secrets(self.send)
        install_capture()
        when_imported("sqlite3", prepare_sqlite)
        if process.purpose != "run":
            guard_real_systems()
        process.loading = True
        module = _import(Path(message["file"]))
        process.loading = False
        agent = getattr(module, message["entry"], None)
        if not callable(agent):
            raise InquestError(f"it has no function {message['entry']}. Define {message['entry']}(turn) in it.")
        self.agent = agent
        return {}

    def turn(self, message: Message) -> Message:
        trial = self.trials[message["run"]]
        trial.guarded = message["guarded"]
        given = revive(message["input"], lenient=True)
        with trial.idle, within(Frame(trial)):
            reply = self.agent(AgentInput(given["messages"], given["threadId"], given["vars"], given["setup"]))
            if inspect.isawaitable(reply) or isinstance(reply, AsyncIterator):
                reply = asyncio.run_coroutine_threadsafe(_settle(reply, trial), self.loop).result()
            if isinstance(reply, Iterator):
                reply = _join(list(reply))
        if isinstance(reply, BaseException):
            raise reply
        if trial.refusal:
            raise InquestError(trial.refusal)
        if reply is None:
            raise InquestError("the agent returned None; return its reply")
        return {"reply": plain(reply)}

    def query(self, message: Message) -> Message:
        source = sources.get(message["source"])
        if source is None:
            raise InquestError(f"the agent has not opened {message['source']}; call source() as its file is imported")
        with within("outside"):
            target = source if message["type"] == "read" else source.copy(self.trials[message["run"]])
            result: Message = getattr(target, message["type"])(message["sql"], revive(message["params"]))
        return result

    def cancel(self, trial: Trial | None) -> None:
        if trial and trial.task:
            self.loop.call_soon_threadsafe(trial.task.cancel)
        for copy in list(trial.copies.values()) if trial else []:
            copy.interrupt()

    def close(self, message: Message) -> Message:
        trial = self.trials.pop(message["run"])
        with within("outside"):
            for copy in list(trial.copies.values()):
                copy.close()
        # No answer comes while the agent's code goes on, which is how Inquest learns that it hangs.
        with trial.idle:
            return {}


def _import(file: Path) -> Any:
    """Under its own name, so that the classes in a recording are found again."""
    root, name = file.parent, file.stem
    while (root / "__init__.py").exists():
        root, name = root.parent, f"{root.name}.{name}"
    sys.path.insert(0, str(root))
    found = importlib.util.find_spec(name)
    if found is None or found.origin is None or not file.samefile(found.origin):
        raise InquestError(f"Python takes the name {name} for another module. Rename the file.")
    return importlib.import_module(name)


async def _settle(reply: Any, trial: Trial) -> Any:
    trial.task = asyncio.current_task()
    try:
        reply = await reply if inspect.isawaitable(reply) else reply
        return _join([piece async for piece in reply]) if isinstance(reply, AsyncIterator) else reply
    except (SystemExit, KeyboardInterrupt) as error:
        # Raised here, it would stop the loop under every other trial.
        return error


def _join(pieces: list[Any]) -> str:
    if not all(isinstance(piece, str) for piece in pieces):
        raise InquestError("the agent returned a stream of objects; return a stream of the reply's text")
    return "".join(pieces)
