"""What the sqlite3 module does not say of a result: the declared types of its columns, and which are keys."""

import functools
import re
import sqlite3
from contextlib import closing
from typing import Any

_PLACEHOLDER = re.compile(r"""('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/)|\?\d*|(?<!\w)[:@$]\w+""", re.S)
_COLUMNS = """SELECT m.name, c.name, c.type, c.pk FROM sqlite_master m, pragma_table_xinfo(m.name) c
    WHERE m.type = 'table' AND m.name NOT LIKE 'sqlite!_%' ESCAPE '!' AND m.sql NOT LIKE 'CREATE VIRTUAL%'"""

Origins = tuple[list[str], list[int]]


def origins(database: sqlite3.Connection, sql: str, width: int) -> Origins:
    """The declared type of each column, and the positions of those that make up a primary key."""
    try:
        with closing(sqlite3.Connection.cursor(database)) as cursor:
            cursor.row_factory = None
            schema = tuple(cursor.execute(_COLUMNS))
            views = tuple(text for (text,) in cursor.execute("SELECT sql FROM sqlite_master WHERE type = 'view'"))
        found = [schema[index] if index >= 0 else None for index in _sources_of(schema, views, sql)]
    except (sqlite3.Error, TypeError):
        found = []
    if len(found) != width:
        return [""] * width, []
    unselected = {column[0] for column in schema if column[3] and column not in found}
    primary = [index for index, column in enumerate(found) if column and column[3] and column[0] not in unselected]
    return [column[2] if column else "" for column in found], primary


@functools.lru_cache(maxsize=256)
def _sources_of(schema: tuple[Any, ...], views: tuple[str, ...], sql: str) -> list[int]:
    """In an empty twin of the database each column's type is its own number, and a view of the query shows those."""
    tables: dict[str, list[str]] = {}
    for index, (table, column, _, _) in enumerate(schema):
        tables.setdefault(table, []).append(f"{_quoted(column)} c{index}")
    with closing(sqlite3.Connection(":memory:")) as twin:
        for table, columns in tables.items():
            twin.execute(f"CREATE TABLE {_quoted(table)} ({', '.join(columns)})")
        for view in views:
            twin.execute(view)
        twin.execute(f"CREATE TEMP VIEW inquest_query AS {_PLACEHOLDER.sub(lambda match: match[1] or 'NULL', sql)}")
        types = [row[2] for row in twin.execute("PRAGMA table_info(inquest_query)")]
    return [int(name[1:]) if re.fullmatch(r"c\d+", name) else -1 for name in types]


@functools.lru_cache(maxsize=256)
def cursor_with(columns: tuple[str, ...]) -> sqlite3.Cursor:
    """A row factory reads the names from a real cursor, and a recorded result has none."""
    names = ", ".join(f"NULL AS {_quoted(name)}" for name in columns)
    with closing(sqlite3.Connection(":memory:", check_same_thread=False)) as database:
        return database.execute(f"SELECT {names} WHERE 0")


def make_row(columns: tuple[str, ...], values: tuple[Any, ...]) -> sqlite3.Row:
    return sqlite3.Row(cursor_with(columns), values)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
