"""`tool` and `retrieval`."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast, overload

from ._boundary import Step
from ._codec import encode, plain
from ._context import Frame, InquestError, active_frame, announce, note_stray, process

F = TypeVar("F", bound=Callable[..., Any])

# Agent frameworks pass their own state beside the model's arguments. It is large, and differs on every run.
_FRAMEWORK_STATES = {
    *("ToolRuntime", "Runtime", "CallbackManager", "CallbackManagerForToolRun", "AsyncCallbackManager"),  # LangChain
    *("AsyncCallbackManagerForToolRun", "RunContextWrapper", "ToolContext", "RunContext"),  # OpenAI Agents, Pydantic AI
}


@overload
def tool(name: F, /) -> F: ...
@overload
def tool(name: str | None = None, /, *, writes: bool = True, opaque: bool = False) -> Callable[[F], F]: ...
def tool(name: Any = None, /, *, writes: bool = True, opaque: bool = False) -> Any:
    """Records each call as a tool step. Outside a run it simply calls the function.

    A tool that does not say otherwise counts as one that `writes`. A replay runs the tool again, unless it is `opaque`.
    """
    return _decorator(name, {"kind": "tool", "writes": bool(writes), "opaque": bool(opaque)})


@overload
def retrieval(name: F, /) -> F: ...
@overload
def retrieval(name: str | None = None, /) -> Callable[[F], F]: ...
def retrieval(name: Any = None, /) -> Any:
    """Records each call with the documents that it found. A replay gives those documents back."""
    return _decorator(name, {"kind": "retrieval", "writes": False, "opaque": True})


def _decorator(name: Any, start: dict[str, Any]) -> Any:
    if callable(name) or isinstance(name, classmethod):
        return _wrap(name, None, start)
    if name is not None and not (isinstance(name, str) and name):
        raise InquestError(f"{start['kind']}() takes a name, as in @inquest.{start['kind']}('find').")
    return lambda function: _wrap(function, name, start)


def _wrap(function: F, given: str | None, start: dict[str, Any]) -> F:
    if isinstance(function, staticmethod | classmethod):
        return cast(F, type(function)(_wrap(function.__func__, given, start)))
    kind = start["kind"]
    name = given or getattr(function, "__name__", None)
    if not inspect.isroutine(function) and not (callable(function) and given):
        raise InquestError(f"@inquest.{kind} needs a function. Put it below a framework's own decorator.")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InquestError(f"The {kind} {name} is a generator, whose result cannot be recorded. Return a list.")
    name = str(name)
    signature = inspect.signature(function)
    code = _code_of(function)
    if name not in process.tools:
        announce({"type": "tool", "name": name})
        process.tools.add(name)

    def step(frame: Frame, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Step:
        return _ToolStep(frame, {**start, "name": name, "code": code, "input": _input_of(signature, args, kwargs)})

    def stray() -> None:
        note_stray(f"{kind} {name}", writes=start["writes"], tool=name)

    @functools.wraps(function)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        if frame := active_frame():
            return step(frame, args, kwargs).call(lambda _: function(*args, **kwargs))
        stray()
        return function(*args, **kwargs)

    @functools.wraps(function)
    async def wrapped_async(*args: Any, **kwargs: Any) -> Any:
        if frame := active_frame():
            return await step(frame, args, kwargs).call_async(lambda _: function(*args, **kwargs))
        stray()
        return await function(*args, **kwargs)

    return cast(F, wrapped_async if inspect.iscoroutinefunction(function) else wrapped)


class _ToolStep(Step):
    def settle(self, value: Any) -> Any:
        # A plain function may hand on a coroutine, whose work is still the tool's.
        return self.finish_async(lambda: value) if inspect.iscoroutine(value) else super().settle(value)


def _code_of(function: Callable[..., Any]) -> str:
    try:
        text = inspect.getsource(function)
    except (OSError, TypeError):
        # Its code is unknown, so no other process may take it for unchanged.
        text = repr(function)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _input_of(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The arguments by name, as a model gives them, however they were passed."""
    try:
        bound = signature.bind(*args, **kwargs).arguments
    except TypeError:
        return plain({"args": args, **kwargs} if args else kwargs)
    named: dict[str, Any] = {}
    for name, value in bound.items():
        named.update(value if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD else {name: value})
    return plain({name: _data_of(value) for name, value in named.items() if not _is_state(name, value)})


def _data_of(value: object) -> object:
    """An object that only holds data counts as its public attributes, so that a replay can tell one from another."""
    attributes = getattr(value, "__dict__", None)
    if isinstance(attributes, dict) and not _is_data(value):
        public = {name: item for name, item in attributes.items() if not name.startswith("_")}
        if public and _is_data(public):
            return public
    return value


def _is_data(value: object) -> bool:
    with suppress(Exception):
        encode(value, "")
        return True
    return False


def _is_state(name: str, value: object) -> bool:
    is_config = isinstance(value, dict) and isinstance(value.get("configurable"), dict)
    return name in ("self", "cls") or is_config or type(value).__name__ in _FRAMEWORK_STATES
