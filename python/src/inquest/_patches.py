"""What is changed in other libraries, once there is a run to record."""

import functools
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import ModuleSpec
from typing import Any

from ._context import active_frame, place, within
from ._http import capture_httpx

_installing = threading.Lock()
_installed = False


def install_capture() -> None:
    global _installed
    with _installing:
        if _installed:
            return
        _installed = True
        # The OpenAI and Anthropic clients use one or the other, by their version.
        when_imported("httpx", capture_httpx)
        when_imported("httpx2", capture_httpx)
        _carry_into_pools()
        sys.addaudithook(_note_bypass)


def when_imported(name: str, patch: Callable[[Any], None]) -> None:
    if name in sys.modules:
        patch(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Watcher(name, patch))


class _Watcher:
    def __init__(self, name: str, patch: Callable[[Any], None]) -> None:
        self.name = name
        self.patch = patch

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != self.name:
            return None
        after = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in after if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_patch(module: Any) -> None:
            execute(module)
            if module.__name__ == name:
                self.patch(module)

        spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


def _carry_into_pools() -> None:
    """Tasks and `asyncio.to_thread` carry the context by themselves, and a pool of threads does not."""
    submit: Any = ThreadPoolExecutor.submit

    @functools.wraps(submit)
    def carrying(self: ThreadPoolExecutor, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        here = place.get()

        def carried() -> Any:
            with within(here):
                return function(*args, **kwargs)

        return submit(self, function, *args, **kwargs) if here is None else submit(self, carried)

    ThreadPoolExecutor.submit = carrying  # type: ignore[method-assign, assignment]


def _note_bypass(event: str, args: tuple[Any, ...]) -> None:
    """A request that reaches the network from inside a run did not come through httpx. Say so in the run."""
    if event not in ("socket.connect", "http.client.send") or not (frame := active_frame()):
        return
    address = args[1] if event == "socket.connect" else (args[0].host, args[0].port)
    where = ":".join(map(str, address[:2])) if isinstance(address, tuple) else address
    frame.gap(f"A request to {where} was not recorded: its client does not use httpx.", may_hide_path=True)
