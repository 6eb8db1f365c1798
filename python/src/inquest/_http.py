"""Model and HTTP calls, captured at the transports of httpx or httpx2."""

import base64
import functools
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from ._boundary import Step, in_time
from ._context import Frame, Message, active_frame, answered, note_stray, within
from ._revive import revive_error


def capture_httpx(httpx: Any) -> None:
    send = httpx.HTTPTransport.handle_request
    send_async = httpx.AsyncHTTPTransport.handle_async_request

    class Body(_Body, httpx.SyncByteStream):  # type: ignore[misc]
        pass

    class AsyncBody(_AsyncBody, httpx.AsyncByteStream):  # type: ignore[misc]
        pass

    @functools.wraps(send)
    def handle(transport: Any, request: Any) -> Any:
        if not (frame := _frame_for(request)):
            return send(transport, request)
        call = _Call(frame, httpx, request, request.read())
        verdict = call.run.ask(call.begin).result()
        if verdict["do"] == "run":
            with call.watching(), within("outside"):
                real = send(transport, request)
            head, body = call.head(real), Body(call, real)
            if not verdict.get("relay"):
                return call.response(head, body, real.extensions)
            with suppress(httpx.HTTPError):
                list(body)
            verdict = call.read().result()
        return call.response(verdict, Body(call, None))

    @functools.wraps(send_async)
    async def handle_async(transport: Any, request: Any) -> Any:
        if not (frame := _frame_for(request)):
            return await send_async(transport, request)
        call = _Call(frame, httpx, request, await request.aread())
        verdict = await answered(call.run.ask(call.begin))
        if verdict["do"] == "run":
            with call.watching(), within("outside"):
                real = await send_async(transport, request)
            head, body = call.head(real), AsyncBody(call, real)
            if not verdict.get("relay"):
                return call.response(head, body, real.extensions)
            with suppress(httpx.HTTPError):
                [chunk async for chunk in body]
            verdict = await answered(call.read())
        return call.response(await in_time(verdict), AsyncBody(call, None))

    httpx.HTTPTransport.handle_request = handle
    httpx.AsyncHTTPTransport.handle_async_request = handle_async


def _frame_for(request: Any) -> Frame | None:
    if request.url.scheme not in ("http", "https"):
        return None
    frame = active_frame()
    if frame is None:
        note_stray(f"a request to {request.url.host}", writes=request.method != "GET")
    return frame


def _pairs(headers: Any, without: tuple[str, ...]) -> list[list[str]]:
    pairs = [[name.decode("latin-1").lower(), value.decode("latin-1")] for name, value in headers.raw]
    return [pair for pair in pairs if pair[0] not in without]


class _Call(Step):
    def __init__(self, frame: Frame, httpx: Any, request: Any, body: bytes) -> None:
        headers = _pairs(request.headers, ("host", "connection"))
        start = {"kind": "http", "method": request.method, "url": str(request.url), "headers": headers}
        super().__init__(frame, {**start, "body": base64.b64encode(body).decode()})
        self.httpx = httpx
        self.ended = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        try:
            yield
        except GeneratorExit:
            raise
        except BaseException as error:
            self.finish(error=self.describe_error(error))
            raise

    def head(self, real: Any) -> Message:
        head = {"status": real.status_code, "statusText": real.reason_phrase, "headers": _pairs(real.headers, ())}
        self.run.tell({"type": "head", "id": self.id, **head})
        return {"do": "respond", **head}

    def chunk(self, data: bytes) -> bytes:
        self.run.tell({"type": "chunk", "id": self.id, "data": base64.b64encode(data).decode()})
        return data

    def finish(self, **how: Any) -> None:
        if not self.ended:
            self.ended = True
            self.run.tell({"type": "end", "id": self.id, **how})

    def read(self) -> Future[Message]:
        return self.run.ask({"type": "read", "id": self.id})

    def piece(self, verdict: Message) -> bytes:
        """Empty at the end."""
        return base64.b64decode(verdict["data"]) if verdict["do"] == "chunk" else self.serve(verdict) or b""

    def response(self, verdict: Message, body: object, extensions: Message | None = None) -> Any:
        if verdict["do"] != "respond":
            return self.serve(verdict)
        # The body is recorded and handed on inflated, so these would now mislead.
        inflated = any(name == "content-encoding" for name, _ in verdict["headers"])
        stale = ("content-encoding", "content-length") if inflated else ()
        headers = [
            (name, value.encode("latin-1", "replace")) for name, value in verdict["headers"] if name not in stale
        ]
        reason = {"reason_phrase": verdict["statusText"].encode()} if verdict["statusText"] else {}
        return self.httpx.Response(verdict["status"], headers=headers, stream=body, extensions=extensions or reason)

    def revive_error(self, encoded: Any) -> BaseException:
        classes = {"ETIMEDOUT": self.httpx.ReadTimeout, "ECONNRESET": self.httpx.RemoteProtocolError}
        return revive_error(encoded, lambda message, code: classes.get(code, self.httpx.ConnectError)(message))


class _Body:
    """Hands on each chunk as it arrives: from the real response, or without one, from Inquest."""

    def __init__(self, call: _Call, real: Any) -> None:
        self.call = call
        self.real = real

    def __iter__(self) -> Iterator[bytes]:
        if self.real is None:
            while piece := self.call.piece(self.call.read().result()):
                yield piece
            return
        with self.call.watching():
            for chunk in self.real.iter_bytes():
                yield self.call.chunk(chunk)
        self.call.finish()

    def close(self) -> None:
        if self.real is not None:
            self.call.finish(cancelled=True)
            self.real.close()


class _AsyncBody:
    def __init__(self, call: _Call, real: Any) -> None:
        self.call = call
        self.real = real

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if self.real is None:
            while piece := self.call.piece(await in_time(await answered(self.call.read()))):
                yield piece
            return
        with self.call.watching():
            async for chunk in self.real.aiter_bytes():
                yield self.call.chunk(chunk)
        self.call.finish()

    async def aclose(self) -> None:
        if self.real is not None:
            self.call.finish(cancelled=True)
            await self.real.aclose()
