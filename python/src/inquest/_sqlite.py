"""The API of sqlite3, with its queries recorded."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._boundary import permit
from ._codec import plain
from ._context import Frame, InquestError, Message, active_frame, within
from ._query import QueryStep, Result, Rows, first_word, note_stray_query, use_of
from ._sqlite_schema import cursor_with
from ._sqlite_source import SqliteSource, execute

_SETTINGS = (
    "create_function",
    "create_aggregate",
    "create_window_function",
    "create_collation",
    "enable_load_extension",
    "load_extension",
)
_UNRECORDABLE = ("backup", "blobopen", "iterdump", "serialize", "deserialize")


class Connection:
    _real: sqlite3.Connection
    _source: SqliteSource

    def __init__(self, real: sqlite3.Connection) -> None:
        vars(self).update(_real=real, _source=SqliteSource(real))

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._real, name, value)

    def __getattr__(self, name: str) -> Any:
        frame = active_frame()
        if name in _SETTINGS:
            return lambda *args, **kwargs: self._configure(lambda database: getattr(database, name)(*args, **kwargs))
        if frame and name == "in_transaction":
            return use_of(frame, self).in_transaction
        if frame and name in _UNRECORDABLE:
            permit(frame, f"{name}() on {self._source.name}")
            if self._source.options["isolate"] and frame.run.isolates:
                raise InquestError(f"{self._source.name} does not support {name}() in an isolated trial.")
            frame.gap(f"What {self._source.name} did through {name}() was not recorded.")
        return getattr(self._real, name)

    def cursor(self) -> "Cursor":
        return Cursor(self)

    def execute(self, sql: str, parameters: Any = (), /) -> "Cursor":
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> "Cursor":
        return self.cursor().executemany(sql, parameters)

    def executescript(self, script: str, /) -> "Cursor":
        return self.cursor().executescript(script)

    def commit(self) -> None:
        self._end("COMMIT", lambda database: database.commit())

    def rollback(self) -> None:
        self._end("ROLLBACK", lambda database: database.rollback())

    def close(self) -> None:
        frame = active_frame()
        if frame and use_of(frame, self).in_transaction:
            self.rollback()
        with within("outside"):
            self._source.note_pragmas()
        self._real.close()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.commit() if kind is None else self.rollback()

    def _configure(self, apply: Callable[[sqlite3.Connection], object]) -> None:
        apply(self._real)
        self._source.settings.append(apply)
        if (frame := active_frame()) and (copy := frame.run.copies.get(self._source.name)):
            apply(copy.real)

    def _end(self, sql: str, end: Callable[[sqlite3.Connection], None]) -> None:
        frame = active_frame()
        if frame and use_of(frame, self).in_transaction:
            self._step(frame, sql, [], end)
        elif not (frame and self._source.name in frame.run.copies):
            end(self._real)

    def _query(self, frame: Frame, sql: str, params: Any) -> Result:
        # The driver begins a transaction by itself. This step shows where, so that checks know what a rollback undid.
        autocommit = getattr(self._real, "autocommit", -1)
        is_implicit = autocommit is False or (autocommit is not True and self._real.isolation_level is not None)
        writes = first_word(sql) in ("insert", "update", "delete", "replace")
        if is_implicit and writes and not use_of(frame, self).in_transaction:
            self._step(frame, "BEGIN", [], self._begin)
        if isinstance(params, Mapping):
            encoded = plain([{key: _bound(value) for key, value in params.items()}])
        else:
            encoded = plain([_bound(value) for value in params])
        return self._step(frame, sql, encoded, lambda database: execute(database, sql, params))

    def _begin(self, database: sqlite3.Connection) -> None:
        if database is not self._real and not database.in_transaction:
            database.execute("BEGIN")

    def _step(self, frame: Frame, sql: str, params: Any, work: Callable[[sqlite3.Connection], object]) -> Result:
        def perform(verdict: Message) -> Result:
            target = self._source.copy(frame.run) if verdict.get("isolated") else self._source
            with target.lock:
                result = work(target.real)
            return result if isinstance(result, Result) else Result()

        result: Result = QueryStep(frame, self._source, use_of(frame, self), sql, params).call(perform)
        return result


def _bound(value: object) -> object:
    """As SQLite gets it, so that the query can be repeated."""
    try:
        return sqlite3.adapt(value, sqlite3.PrepareProtocol, value)
    except Exception:
        return value


class Cursor(Rows):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self.connection = connection
        self.row_factory = connection._real.row_factory
        #: The driver's own cursor, after a query outside any run.
        self._plain: sqlite3.Cursor | None = None

    def execute(self, sql: str, parameters: Any = (), /) -> "Cursor":
        frame = active_frame()
        if frame is None:
            return self._unrecorded("execute", sql, parameters)
        return self._present(self.connection._query(frame, sql, parameters))

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> "Cursor":
        frame = active_frame()
        if frame is None:
            return self._unrecorded("executemany", sql, parameters)
        counts = [self.connection._query(frame, sql, each).rowcount for each in parameters]
        return self._present(Result(rowcount=sum(counts)))

    def executescript(self, script: str, /) -> "Cursor":
        frame = active_frame()
        if frame is None:
            return self._unrecorded("executescript", script)
        self.connection.commit()
        return self._present(self.connection._step(frame, script, [], lambda database: database.executescript(script)))

    def _unrecorded(self, method: str, sql: str, *parameters: Any) -> "Cursor":
        note_stray_query(self.connection._source, sql)
        self._plain = self._rows = self.connection._real.cursor()
        self._plain.row_factory = self.row_factory
        getattr(self._plain, method)(sql, *parameters)
        return self

    def _present(self, result: Result) -> "Cursor":
        factory: Any = self.row_factory
        self._plain = None
        self._show(result, (lambda row: factory(cursor_with(tuple(result.columns)), row)) if factory else tuple)
        return self

    @property
    def description(self) -> Any:
        if self._plain:
            return self._plain.description
        return tuple((name, *[None] * 6) for name in self._result.columns) or None

    @property
    def rowcount(self) -> int:
        return (self._plain or self._result).rowcount

    @property
    def lastrowid(self) -> int | None:
        return (self._plain or self._result).lastrowid

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchmany(self, size: int | None = None) -> list[Any]:
        return self._take(self.arraysize if size is None else size)

    def fetchall(self) -> list[Any]:
        return self._take(None)

    def __iter__(self) -> "Cursor":
        return self

    def __next__(self) -> Any:
        return next(self._rows)

    def close(self) -> None:
        if self._plain:
            self._plain.close()
