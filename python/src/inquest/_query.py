"""A query as a step, its result, and the cursor that hands that out."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ._boundary import Step
from ._codec import snapshot, unique_names
from ._context import Frame, Message, note_stray
from ._revive import revive, revive_error
from ._source import Source

_START = r"(?:\s|\(|--[^\n]*\n|/\*.*?\*/)*"
_FIRST_WORD = re.compile(_START + r"(\w*)", re.S)
_BOUNDS = {"begin": "BEGIN", "start": "BEGIN", "commit": "COMMIT", "end": "COMMIT", "rollback": "ROLLBACK"}
TYPED = "$python"


def first_word(sql: str) -> str:
    match = _FIRST_WORD.match(sql)
    return match[1].lower() if match else ""


def bound_of(sql: str) -> str | None:
    """Whether a lone statement begins or ends a transaction. Going back to a savepoint does neither."""
    bound = _BOUNDS.get(first_word(sql))
    return None if bound is None or re.search(r"\bto\b|;\s*\S", sql, re.I) else bound


def may_read(sql: str) -> bool:
    """A first look. Safety never rests on it, but on the database itself."""
    return first_word(sql) in ("select", "with", "values", "table", "show", "explain", "pragma")


def note_stray_query(source: Source, sql: str) -> None:
    if bound_of(sql) is None and first_word(sql) not in ("pragma", "set"):
        note_stray(f"a query on {source.name}", writes=not may_read(sql), source=source.name)


@dataclass
class Result:
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    rowcount: int = -1
    lastrowid: int | None = None
    #: The same rows as evidence, untouched by the driver's conversions.
    table: Message | None = None

    def evidence(self) -> Message:
        changes = {"changes": self.rowcount} if self.rowcount >= 0 else {}
        return {**changes, **({"table": self.table} if self.table else {})}


@dataclass
class Use:
    """One run's use of one connection."""

    number: int
    in_transaction: bool = False


def use_of(frame: Frame, connection: object) -> Use:
    uses: dict[object, Use] = frame.run.resource("connections", dict)
    return uses.setdefault(connection, Use(len(uses)))


class QueryStep(Step):
    def __init__(self, frame: Frame, source: Source, use: Use, sql: str, params: Any) -> None:
        start = {"kind": "query", "name": source.name, "sql": sql, "params": params, "connection": use.number}
        super().__init__(frame, start)
        self.source = source
        self.inner = "outside"
        frame.run.resource("sources", dict[str, Source])[source.name] = source
        if bound := bound_of(sql):
            use.in_transaction = bound == "BEGIN"

    def describe(self, value: Result) -> Message:
        names = unique_names(value.columns)
        rows = [{name: _cell(cell) for name, cell in zip(names, row, strict=True)} for row in value.rows]
        output = {"rowCount": value.rowcount, "fields": [{"name": name} for name in value.columns], "rows": rows}
        inserted = {} if value.lastrowid is None else {"lastInsertRowid": _cell(value.lastrowid)}
        return {"output": {**output, **inserted}, **value.evidence()}

    def revive(self, verdict: Message) -> Result:
        output = verdict.get("output") or {}
        columns = [column["name"] for column in output.get("fields", [])]
        names = unique_names(columns)
        rows = [tuple(_value(row.get(name)) for name in names) for row in output.get("rows", [])]
        return Result(columns, rows, output.get("rowCount", -1), _value(output.get("lastInsertRowid")))

    def revive_error(self, encoded: Any) -> BaseException:
        return revive_error(encoded, lambda message, _code: self.source.failure(message))


def _cell(value: object) -> Any:
    """A cell carries its own types, as a pin keeps rows without the step around them."""
    encoded, types = snapshot(value)
    return {TYPED: types, "value": encoded} if types or (isinstance(encoded, dict) and TYPED in encoded) else encoded


def _value(cell: Any) -> Any:
    return revive(cell["value"], cell[TYPED]) if isinstance(cell, dict) and TYPED in cell else revive(cell)


class Rows:
    """The reading side of a cursor. Inside a run the whole result is read first, as it is recorded whole."""

    arraysize = 1

    def __init__(self) -> None:
        self._show(Result())

    def _show(self, result: Result, make: Any = tuple) -> None:
        self._result = result
        self._rows: Any = map(make, result.rows)

    def _take(self, count: int | None) -> list[Any]:
        return list(islice(self._rows, count))

    @property
    def rowcount(self) -> int:
        return self._result.rowcount
