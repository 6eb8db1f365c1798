"""`source`, and what every database has in common."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from ._context import InquestError, Message, Run, announce, within

C = TypeVar("C")
Columns = Mapping[str, str | Sequence[str]]

sources: dict[str, "Source"] = {}


class Source:
    """A database as drift, checks and isolated trials see it. Its SQL has the server's own placeholders."""

    #: What a fault at this source raises.
    failure: Callable[[str], BaseException]
    dialect: str
    name = ""
    file: str | None = None
    options: Message

    def declaration(self) -> Message:
        file = {"file": self.file} if self.file else {}
        return {"name": self.name, "dialect": self.dialect, "options": self.options, **file}

    def read(self, sql: str, params: list[Any]) -> Message:
        """On the real data, in a way that the database guarantees cannot write."""
        raise NotImplementedError

    def isolate(self) -> Any:
        raise NotImplementedError

    def copy(self, run: Run) -> Any:
        """The run's own data, which has `inspect` and `rehearse`."""

        def create() -> Any:
            run.copies[self.name] = self.isolate()
            return run.copies[self.name]

        return run.resource(("copy", self.name), create)


def source(
    name: str,
    connection: C,
    *,
    isolate: bool = False,
    keep_rows: bool = True,
    keys: Columns | None = None,
    subjects: Columns | None = None,
) -> C:
    """Records the queries made through a sqlite3 or psycopg 3 connection. The result has the driver's own API."""
    if not isinstance(name, str) or not name:
        raise InquestError("source() takes a name first, as in source('crm', connection).")
    options: Message = {"isolate": bool(isolate), "keepRows": bool(keep_rows)}
    for option, columns in (("keys", keys), ("subjects", subjects)):
        if columns is not None:
            options[option] = _columns(columns, f"source('{name}') needs {option}")
    with within("outside"):
        handle = _wrap(name, connection)
    made: Source = handle._source
    made.name, made.options = name, options
    if name not in sources or sources[name].declaration() != made.declaration():
        announce({"type": "source", "source": made.declaration()})
    sources[name] = made
    return cast(C, handle)


def _columns(given: object, who: str) -> dict[str, list[str]]:
    if isinstance(given, Mapping):
        lists = {table: names if isinstance(names, list | tuple) else [names] for table, names in given.items()}
        if all(isinstance(name, str) and name for table, names in lists.items() for name in (table, *names)):
            return {table: list(names) for table, names in lists.items()}
    raise InquestError(f"{who} as a column for each table, as in {{'customers': 'user_id'}}.")


def _wrap(name: str, connection: object) -> Any:
    if "sqlite3" in sys.modules and isinstance(connection, sys.modules["sqlite3"].Connection):
        from ._sqlite import Connection

        return Connection(connection)
    if "psycopg" in sys.modules:
        from ._psycopg import wrap

        if handle := wrap(connection):
            return handle
    hint = " Await it first." if hasattr(connection, "__await__") else ""
    raise InquestError(
        f"source('{name}') needs a sqlite3 or psycopg 3 connection, not a {type(connection).__name__}.{hint}"
    )
