"""The API of psycopg 3, with its queries recorded."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from ._context import Frame, Message
from ._psycopg_async import AsyncConnection
from ._psycopg_base import BaseConnection, BaseCursor
from ._query import Result, use_of


def wrap(connection: object) -> BaseConnection | None:
    if isinstance(connection, BaseConnection):
        return None if connection._source.name else connection
    if isinstance(connection, psycopg.AsyncConnection):
        return AsyncConnection(connection)
    return Connection(connection) if isinstance(connection, psycopg.Connection) else None


def defer_connections() -> None:
    """From here on no connection is really opened, so that an agent loads with its server away, and cannot write."""

    async def connect_async(conninfo: str = "", **arguments: Any) -> AsyncConnection:
        return AsyncConnection(None, conninfo, **arguments)

    def connect(conninfo: str = "", **arguments: Any) -> Connection:
        return Connection(None, conninfo, **arguments)

    driver: Any = psycopg
    driver.connect = connect
    driver.Connection.connect = staticmethod(connect)
    driver.AsyncConnection.connect = staticmethod(connect_async)


class Connection(BaseConnection):
    def cursor(self, name: str = "", *, row_factory: Any = None, **options: Any) -> Any:
        if name or any(options.values()):
            return self._unrecordable("a named or binary cursor").cursor(name, row_factory=row_factory, **options)
        return Cursor(self, row_factory)

    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        return self.cursor(binary=options.pop("binary", False)).execute(query, params, **options)

    def commit(self) -> None:
        self._end("COMMIT")

    def rollback(self) -> None:
        self._end("ROLLBACK")

    def close(self) -> None:
        if (frame := self._frame()) and use_of(frame, self).in_transaction:
            self.rollback()
        if self._real:
            self._real.close()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            if not self.closed:
                self._end("COMMIT" if kind is None else "ROLLBACK")
        finally:
            self.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if not (frame := self._frame()):
            if self._real is None:
                yield
                return
            with self._real.transaction():
                yield
            return
        begin, commit, undo = self._bounds(frame)
        self._send(frame, begin)
        try:
            yield
        except BaseException as error:
            self._send(frame, undo)
            if not isinstance(error, psycopg.Rollback):
                raise
        else:
            self._send(frame, commit)

    def _end(self, sql: str) -> None:
        frame = self._frame()
        if frame and use_of(frame, self).in_transaction:
            self._send(frame, [sql])
        elif self._ends_unrecorded(frame):
            getattr(self._real, sql.lower())()

    def _send(self, frame: Frame, statements: list[str]) -> None:
        for sql in statements:
            self._recorded(frame, sql, sql, None, {})

    def _query(self, query: Any, params: Any, options: Message) -> Result:
        sql = self._text(query)
        if not (frame := self._frame()):
            return self._unrecorded(sql, query, params) or self._source.execute(self._real, query, params, **options)
        if self._must_begin(frame, sql):
            self._send(frame, ["BEGIN"])
        return self._recorded(frame, sql, query, params, options)

    def _recorded(self, frame: Frame, sql: str, query: Any, params: Any, options: Message) -> Result:
        def perform(verdict: Message) -> Result:
            if verdict.get("isolated") or self._real is None:
                return self._isolated(frame, verdict, sql, query, params)
            if sql in ("COMMIT", "ROLLBACK"):
                getattr(self._real, sql.lower())()
            elif sql != "BEGIN" or self.autocommit:
                return self._source.execute(self._real, query, params, **options)
            return Result()

        result: Result = self._step(frame, sql, params).call(perform)
        return result


class Cursor(BaseCursor):
    def execute(self, query: Any, params: Any = None, *, prepare: bool | None = None) -> Any:
        return self._present(self.connection._query(query, params, {"prepare": prepare}))

    def executemany(self, query: Any, params_seq: Iterable[Any]) -> None:
        self._present(Result(rowcount=sum(self.connection._query(query, each, {}).rowcount for each in params_seq)))

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchmany(self, size: int = 0) -> list[Any]:
        return self._take(size or self.arraysize)

    def fetchall(self) -> list[Any]:
        return self._take(None)

    def __iter__(self) -> Any:
        return self._rows

    def close(self) -> None:
        pass

    def __enter__(self) -> "Cursor":
        return self

    def __exit__(self, *_: object) -> None:
        pass
