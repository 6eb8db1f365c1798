"""The async API of psycopg 3, with its queries recorded. An isolated trial's run in a thread."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

import psycopg
from psycopg.rows import tuple_row

from ._context import Frame, Message, in_thread
from ._postgres_source import PRIMARY_KEYS
from ._psycopg_base import BaseConnection, BaseCursor
from ._query import Result, use_of


class AsyncConnection(BaseConnection):
    def cursor(self, name: str = "", *, row_factory: Any = None, **options: Any) -> Any:
        if name or any(options.values()):
            return self._unrecordable("a named or binary cursor").cursor(name, row_factory=row_factory, **options)
        return AsyncCursor(self, row_factory)

    async def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        return await self.cursor(binary=options.pop("binary", False)).execute(query, params, **options)

    async def set_autocommit(self, value: bool) -> None:
        self._offline.autocommit = value
        if self._real:
            await self._real.set_autocommit(value)

    async def commit(self) -> None:
        await self._end("COMMIT")

    async def rollback(self) -> None:
        await self._end("ROLLBACK")

    async def close(self) -> None:
        if (frame := self._frame()) and use_of(frame, self).in_transaction:
            await self.rollback()
        if self._real:
            await self._real.close()

    async def __aenter__(self) -> "AsyncConnection":
        return self

    async def __aexit__(self, kind: object, *_: object) -> None:
        try:
            if not self.closed:
                await self._end("COMMIT" if kind is None else "ROLLBACK")
        finally:
            await self.close()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        if not (frame := self._frame()):
            if self._real is None:
                yield
                return
            async with self._real.transaction():
                yield
            return
        begin, commit, undo = self._bounds(frame)
        await self._send(frame, begin)
        try:
            yield
        except BaseException as error:
            await self._send(frame, undo)
            if not isinstance(error, psycopg.Rollback):
                raise
        else:
            await self._send(frame, commit)

    async def _end(self, sql: str) -> None:
        frame = self._frame()
        if frame and use_of(frame, self).in_transaction:
            await self._send(frame, [sql])
        elif self._ends_unrecorded(frame):
            await getattr(self._real, sql.lower())()

    async def _send(self, frame: Frame, statements: list[str]) -> None:
        for sql in statements:
            await self._recorded(frame, sql, sql, None, {})

    async def _query(self, query: Any, params: Any, options: Message) -> Result:
        sql = self._text(query)
        if not (frame := self._frame()):
            return self._unrecorded(sql, query, params) or await self._execute(query, params, options)
        if self._must_begin(frame, sql):
            await self._send(frame, ["BEGIN"])
        return await self._recorded(frame, sql, query, params, options)

    async def _recorded(self, frame: Frame, sql: str, query: Any, params: Any, options: Message) -> Result:
        async def perform(verdict: Message) -> Result:
            if verdict.get("isolated") or self._real is None:
                # Not the loop's own pool: trials that wait for a lock could fill it, and shut out the one that has it.
                return await asyncio.wrap_future(in_thread(self._isolated, frame, verdict, sql, query, params))
            if sql in ("COMMIT", "ROLLBACK"):
                await getattr(self._real, sql.lower())()
            elif sql != "BEGIN" or self.autocommit:
                return await self._execute(query, params, options)
            return Result()

        result: Result = await self._step(frame, sql, params).call_async(perform)
        return result

    async def _execute(self, query: Any, params: Any, options: Message) -> Result:
        async with self._real.cursor(row_factory=tuple_row) as cursor:
            await cursor.execute(query, params, **options)
            rows = await cursor.fetchall() if cursor.description else []
            if tables := self._source.unknown_tables(cursor):
                found = await psycopg.AsyncCursor(self._real, row_factory=tuple_row).execute(PRIMARY_KEYS, [tables])
                self._source.learn_keys(tables, await found.fetchall())
            return self._source.result_of(cursor, rows)


class AsyncCursor(BaseCursor):
    async def execute(self, query: Any, params: Any = None, *, prepare: bool | None = None) -> Any:
        return self._present(await self.connection._query(query, params, {"prepare": prepare}))

    async def executemany(self, query: Any, params_seq: Iterable[Any]) -> None:
        counts = [(await self.connection._query(query, each, {})).rowcount for each in params_seq]
        self._present(Result(rowcount=sum(counts)))

    async def fetchone(self) -> Any:
        return next(self._rows, None)

    async def fetchmany(self, size: int = 0) -> list[Any]:
        return self._take(size or self.arraysize)

    async def fetchall(self) -> list[Any]:
        return self._take(None)

    async def __aiter__(self) -> AsyncIterator[Any]:
        for row in self._rows:
            yield row

    async def close(self) -> None:
        pass

    async def __aenter__(self) -> "AsyncCursor":
        return self

    async def __aexit__(self, *_: object) -> None:
        pass
