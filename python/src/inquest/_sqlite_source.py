"""A SQLite database as a source: its real data, and each isolated trial's copy."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ._codec import plain
from ._context import InquestError, Message
from ._query import Result
from ._scratch import scratch
from ._source import Source
from ._sqlite_schema import origins


def execute(database: sqlite3.Connection, sql: str, params: Any = ()) -> Result:
    with closing(database.cursor()) as cursor:
        cursor.row_factory = None
        rows = cursor.execute(sql, params).fetchall()
        result = Result([column[0] for column in cursor.description or ()], rows, cursor.rowcount)
        # After a read it is whatever the connection last inserted, perhaps for another trial.
        result.lastrowid = cursor.lastrowid if cursor.rowcount >= 0 else None
    if result.columns:
        types, primary = origins(database, sql, len(result.columns))
        # What a converter made of a value is kept as its text, which is what it was made from.
        stored = int | float | str | bytes | None
        values = [[plain(cell if isinstance(cell, stored) else str(cell)) for cell in row] for row in rows]
        result.table = {"columns": result.columns, "types": types, "primary": primary, "values": values}
    return result


def _bindings(params: list[Any]) -> Any:
    return params[0] if len(params) == 1 and isinstance(params[0], dict) else params


class SqliteSource(Source):
    dialect = "sqlite"
    failure = sqlite3.OperationalError

    def __init__(self, real: sqlite3.Connection) -> None:
        self.real = real
        self.lock = threading.RLock()
        #: Calls that configure a connection, which the connections that stand in for it repeat.
        self.settings: list[Callable[[sqlite3.Connection], object]] = []
        self.detect_types = scratch.detect_types.get(id(real), 0)
        self.pragmas: dict[str, Any] = {}
        self.note_pragmas()
        self.opened = self._pragma("database_list")[2]
        self.opened = self.opened.decode() if isinstance(self.opened, bytes) else self.opened
        self.file = scratch.original(self.opened) if self.opened else None

    def note_pragmas(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It is closed, so they are as last seen.
            self.pragmas = {name: self._pragma(name)[0] for name in ("foreign_keys", "recursive_triggers")}

    def _pragma(self, name: str) -> Any:
        with self.lock, closing(self.real.cursor()) as cursor:
            cursor.row_factory = None
            return cursor.execute(f"PRAGMA {name}").fetchall()[0]

    def connect(self, path: str | None) -> sqlite3.Connection:
        """Read-only to a file, or to a new database in memory."""
        address = f"{Path(path).as_uri()}?mode=ro" if path else ":memory:"
        database = sqlite3.Connection(address, uri=True, detect_types=self.detect_types, check_same_thread=False)
        for apply in self.settings:
            apply(database)
        return database

    def read(self, sql: str, params: list[Any]) -> Message:
        if self.file is None:
            with self.lock:
                self.real.execute("PRAGMA query_only = ON")
                try:
                    return execute(self.real, sql, _bindings(params)).evidence()
                finally:
                    self.real.execute("PRAGMA query_only = OFF")
        if not Path(self.file).exists():
            raise InquestError(f"{self.file} is gone; restore it")
        with closing(self.connect(self.file)) as database:
            return execute(database, sql, _bindings(params)).evidence()

    def isolate(self) -> "Copy":
        return Copy(self)


class Copy:
    """One trial's own, in memory."""

    def __init__(self, source: SqliteSource) -> None:
        self.lock = threading.RLock()
        self.real = source.connect(None)
        if source.opened:
            with closing(source.connect(source.opened)) as original:
                original.backup(self.real)
        else:
            with source.lock:
                if source.real.in_transaction:
                    raise InquestError(f"{source.name} cannot be copied in the middle of a write. Call commit() first.")
                source.real.backup(self.real)
        source.note_pragmas()
        for name, value in source.pragmas.items():
            self.real.execute(f"PRAGMA {name} = {value}")
        # The steps begin each transaction themselves.
        self.real.isolation_level = None
        self.real.text_factory = source.real.text_factory

    def rehearse(self, sql: str, params: list[Any]) -> Message:
        with self.lock:
            if not params and ";" in sql.strip().rstrip(";"):
                self.real.executescript(sql)
                return {}
            return execute(self.real, sql, _bindings(params)).evidence()

    inspect = rehearse

    def interrupt(self) -> None:
        self.real.interrupt()

    def close(self) -> None:
        with self.lock:
            self.real.close()
