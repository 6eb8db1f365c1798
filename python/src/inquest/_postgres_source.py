"""A PostgreSQL database as a source: its real data, and each isolated trial's transaction."""

import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.rows import tuple_row
from psycopg.types.json import Json, Jsonb

from ._codec import plain
from ._context import Message, place
from ._query import Result, bound_of, may_read
from ._source import Source

PRIMARY_KEYS = (
    "SELECT conrelid, conkey FROM pg_catalog.pg_constraint WHERE contype = 'p' AND conrelid = ANY (%s::oid[])"
)
# A held cursor is read to its end at commit. This one then fails, so the server itself refuses to commit the trial.
_COMMIT_GUARD = (
    "DECLARE inquest_guard CURSOR WITH HOLD FOR "
    "SELECT ('an isolated trial cannot commit' || left(random()::text, 0))::int"
)
_PLACEHOLDER = re.compile(r"%%|%(?:\(([^)]+)\))?[sbt]")

#: The driver's own, whatever later stands in for it.
connect: Callable[..., Any] = psycopg.Connection.connect


def as_the_server_has_it(sql: str, params: Any) -> tuple[str, Any]:
    """With `$1` for `%s`, as every other driver's queries are recorded."""
    if params is None:
        return sql, []
    names: dict[str | int, int] = {}

    def number(match: re.Match[str]) -> str:
        return "%" if match[0] == "%%" else f"${names.setdefault(match[1] or len(names), len(names) + 1)}"

    text = _PLACEHOLDER.sub(number, sql)
    values = [params.get(name) for name in names] if isinstance(params, Mapping) else list(params)
    return text, plain([value.obj if isinstance(value, Json | Jsonb) else value for value in values])


def _is_evidence() -> bool:
    """A step's query runs outside its run. An application's own, which nobody records, has no place at all."""
    return place.get() == "outside"


class PostgresSource(Source):
    dialect = "postgres"
    failure = psycopg.OperationalError

    def __init__(self, conninfo: str, arguments: Message) -> None:
        self.conninfo = conninfo
        self.arguments = arguments
        #: How the connection was set up, as by `SET search_path`. The connections that stand in for it repeat that.
        self.settings: dict[str, None] = {}
        self.keys: dict[int, list[int]] = {}

    def unknown_tables(self, cursor: Any) -> list[int]:
        raw = cursor.pgresult
        if not _is_evidence():
            return []
        return list({raw.ftable(column) for column in range(raw.nfields)} - {0, *self.keys})

    def learn_keys(self, tables: list[int], found: list[Any]) -> None:
        self.keys.update({**{table: [] for table in tables}, **dict(found)})

    def result_of(self, cursor: Any, rows: list[Any]) -> Result:
        """The evidence is the server's own text, which is exact."""
        result = Result([column.name for column in cursor.description or ()], rows, cursor.rowcount)
        if not (result.columns and _is_evidence()):
            return result
        raw, encoding = cursor.pgresult, cursor.connection.info.encoding
        columns = range(raw.nfields)
        origins = [(raw.ftable(column), raw.ftablecol(column)) for column in columns]
        primary = [
            index
            for index, (table, number) in enumerate(origins)
            if number in self.keys.get(table, []) and all((table, part) in origins for part in self.keys[table])
        ]
        cells = ((raw.get_value(row, column) for column in columns) for row in range(raw.ntuples))
        values = [
            [None if cell is None else bytes(cell).decode(encoding, "backslashreplace") for cell in row]
            for row in cells
        ]
        types = [raw.ftype(column) for column in columns]
        result.table = {"columns": result.columns, "types": types, "primary": primary, "values": values}
        return result

    def execute(self, connection: Any, query: Any, params: Any, make: Any = None, **options: Any) -> Result:
        with (make or connection.cursor_factory)(connection, row_factory=tuple_row) as cursor:
            cursor.execute(query, params, **options)
            rows = cursor.fetchall() if cursor.description else []
            if tables := self.unknown_tables(cursor):
                found = psycopg.Cursor(connection, row_factory=tuple_row).execute(PRIMARY_KEYS, [tables])
                self.learn_keys(tables, found.fetchall())
            return self.result_of(cursor, rows)

    def recall(self, connection: Any, sql: str, params: list[Any]) -> Result:
        # A prepared query is one statement only, so its text cannot end the transaction and go on.
        values = [Jsonb(value) if isinstance(value, dict) else value for value in params]
        return self.execute(connection, sql, values, psycopg.RawCursor, prepare=True)

    def open(self) -> Any:
        """A connection of our own, which writes only in a transaction that asks to."""
        connection = connect(self.conninfo, **{**self.arguments, "autocommit": True, "prepare_threshold": 1_000_000})
        for setting in [*self.settings, "SET default_transaction_read_only = on"]:
            connection.execute(setting)
        return connection

    def read(self, sql: str, params: list[Any]) -> Message:
        with self.open() as connection:
            return self.recall(connection, sql, params).evidence()

    def without_writing(self, sql: str, query: Any, params: Any) -> Result:
        """A query made while the agent loads for drift or replay. Only a read needs the server."""
        if may_read(sql):
            with suppress(psycopg.errors.ReadOnlySqlTransaction), self.open() as connection:
                return self.execute(connection, query, params, prepare=True)
        return Result(rowcount=0)

    def isolate(self) -> "Transaction":
        return Transaction(self)


class Transaction:
    """One that is never committed. The agent's own transactions are savepoints in it."""

    def __init__(self, source: PostgresSource) -> None:
        self.source = source
        self.lock = threading.RLock()
        self.connection = source.open()
        self.connection.execute(f"BEGIN READ WRITE; {_COMMIT_GUARD}")
        self.is_inside = False

    def run(self, sql: str, work: Callable[[Any], Result]) -> Result:
        with self.lock:
            if bound := bound_of(sql):
                return self._bound(bound)
            if self.is_inside:
                return work(self.connection)
            # By itself, a statement that fails must not spoil those after it.
            self._bound("BEGIN")
            try:
                return work(self.connection)
            finally:
                self._bound("COMMIT")

    def _bound(self, bound: str) -> Result:
        failed = self.connection.info.transaction_status == psycopg.pq.TransactionStatus.INERROR
        if bound == "BEGIN" and not self.is_inside:
            self.connection.execute("SAVEPOINT inquest_agent")
        elif bound != "BEGIN" and self.is_inside:
            undo = "ROLLBACK TO inquest_agent; " if bound == "ROLLBACK" or failed else ""
            self.connection.execute(f"{undo}RELEASE inquest_agent")
        self.is_inside = bound == "BEGIN"
        return Result()

    def rehearse(self, sql: str, params: list[Any]) -> Message:
        with self.lock:
            self.connection.execute("SAVEPOINT inquest_own")
            try:
                return self.source.recall(self.connection, sql, params).evidence()
            except psycopg.Error:
                self.connection.execute("ROLLBACK TO inquest_own")
                raise
            finally:
                self.connection.execute("RELEASE inquest_own")

    inspect = rehearse

    def interrupt(self) -> None:
        self.connection.cancel()

    def close(self) -> None:
        with self.lock, suppress(psycopg.Error), self.connection:
            self.connection.execute("ROLLBACK")
