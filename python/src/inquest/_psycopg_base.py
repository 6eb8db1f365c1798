"""What the sync and async faces of psycopg share."""

from collections import namedtuple
from types import SimpleNamespace
from typing import Any

import psycopg
from psycopg.rows import tuple_row

from ._boundary import permit
from ._context import Frame, InquestError, Message, active_frame, process, within
from ._postgres_source import PostgresSource, as_the_server_has_it
from ._query import QueryStep, Result, Rows, bound_of, first_word, note_stray_query, use_of

Column = namedtuple("Column", "name type_code display_size internal_size precision scale null_ok")
_HARMLESS = ("adapters", "info", "closed", "broken", "isolation_level", "read_only", "prepare_threshold")


class BaseConnection:
    """`_real` is None while the agent is loaded for drift or replay, which need no server until it is read."""

    _real: Any
    _source: PostgresSource
    _offline: SimpleNamespace

    def __init__(self, real: Any, conninfo: str = "", **arguments: Any) -> None:
        offline = SimpleNamespace(row_factory=arguments.pop("row_factory", None) or tuple_row, closed=False)
        offline.autocommit = arguments.pop("autocommit", False)
        offline.adapters = psycopg.adapt.AdaptersMap(arguments.pop("context", psycopg).adapters)
        arguments.pop("cursor_factory", None)
        if real is not None:
            conninfo, arguments = real.info.dsn, {"password": real.info.password or None}
        source = PostgresSource(conninfo, {**arguments, "context": (real or offline).adapters})
        vars(self).update(_real=real, _source=source, _offline=offline)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._real or self._offline, name, value)

    def __getattr__(self, name: str) -> Any:
        if name in vars(self._offline):
            return getattr(self._real or self._offline, name)
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "pipeline":
            raise InquestError("source() reads each result at once, so it does not support pipeline().")
        return getattr(self._real if self._real and name in _HARMLESS else self._unrecordable(name), name)

    def _unrecordable(self, what: str) -> Any:
        """Call before using a part of the driver that cannot be recorded. Gives the real connection."""
        frame, name = active_frame(), self._source.name or "PostgreSQL"
        if frame:
            permit(frame, f"{what} on {name}")
        if self._real is None or (frame and frame.run.isolates and self._source.options["isolate"]):
            raise InquestError(f"{name} does not support {what} in drift, replay or an isolated trial.")
        if frame:
            frame.gap(f"What {name} did through {what} was not recorded.")
        return self._real

    def _frame(self) -> Frame | None:
        """The frame in which a query is to be recorded, if it is."""
        frame = active_frame()
        if frame and not self._source.name:
            permit(frame, "a PostgreSQL connection that is not wrapped in source()")
            return None
        return frame

    def _text(self, query: Any) -> str:
        if isinstance(query, bytes | str):
            return query.decode() if isinstance(query, bytes) else query
        return str(query.as_string(self._real))

    def _must_begin(self, frame: Frame, sql: str) -> bool:
        """The driver begins a transaction by itself. A step shows where, so that checks know what a rollback undid."""
        return not (self.autocommit or use_of(frame, self).in_transaction or bound_of(sql))

    def _step(self, frame: Frame, sql: str, params: Any = None) -> QueryStep:
        return QueryStep(frame, self._source, use_of(frame, self), *as_the_server_has_it(sql, params))

    def _isolated(self, frame: Frame, verdict: Message, sql: str, query: Any, params: Any) -> Result:
        if not verdict.get("isolated"):
            raise InquestError(
                f"{self._source.name} cannot be reached while the agent is loaded for {process.purpose}."
            )
        result: Result = self._source.copy(frame.run).run(sql, lambda own: self._source.execute(own, query, params))
        return result

    def _unrecorded(self, sql: str, query: Any, params: Any) -> Result | None:
        """None where the real connection is to be asked."""
        if self._source.name:
            note_stray_query(self._source, sql)
        if first_word(sql) == "set" and params is None and " local " not in sql.lower():
            self._source.settings[sql] = None
        with within("outside"):
            return None if self._real else self._source.without_writing(sql, query, params)

    def _ends_unrecorded(self, frame: Frame | None) -> bool:
        return self._real is not None and not (frame and self._source.name in frame.run.copies)

    def _bounds(self, frame: Frame) -> tuple[list[str], list[str], list[str]]:
        """The statements that begin, commit and undo a `transaction()` block."""
        if not use_of(frame, self).in_transaction:
            return ["BEGIN"], ["COMMIT"], ["ROLLBACK"]
        return ["SAVEPOINT block"], ["RELEASE block"], ["ROLLBACK TO block", "RELEASE block"]


class BaseCursor(Rows):
    def __init__(self, connection: Any, row_factory: Any) -> None:
        super().__init__()
        self.connection = connection
        self.row_factory = row_factory or connection.row_factory

    def __getattr__(self, name: str) -> Any:
        if name not in ("copy", "stream"):
            raise AttributeError(f"A cursor of source() has no {name}.")
        return getattr(self.connection._unrecordable(f"{name}()").cursor(row_factory=self.row_factory), name)

    def _present(self, result: Result) -> Any:
        self._result = result
        self._show(result, self.row_factory(self) if result.rows else tuple)
        return self

    @property
    def description(self) -> list[Column] | None:
        return [Column(name, None, None, None, None, None, None) for name in self._result.columns] or None

    # The driver's row factories read the names from these two.
    _encoding = "utf-8"

    @property
    def pgresult(self) -> Any:
        columns, status = self._result.columns, psycopg.pq.ExecStatus.TUPLES_OK
        return SimpleNamespace(status=status, nfields=len(columns), fname=lambda index: columns[index].encode())
