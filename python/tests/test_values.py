import dataclasses
import enum
import json
import sqlite3
from collections import namedtuple
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

import httpx
import pydantic
import pytest
from inquest import InquestError, fingerprint
from inquest._codec import snapshot
from inquest._revive import describe_error, revive, revive_error

Point = namedtuple("Point", "x y")
Colour = enum.Enum("Colour", {"RED": "red"})


@dataclasses.dataclass(frozen=True)
class Box:
    corner: Point
    colour: Colour


class Order(pydantic.BaseModel):
    total: Decimal
    day: date


class Declined(Exception):
    def __init__(self, *, card):
        super().__init__()
        self._card = card

    def __str__(self):
        return f"{self._card} was declined"


def stored(value):
    """As JavaScript gives it back, which has no whole floats."""
    return json.loads(
        json.dumps(value), parse_float=lambda text: int(float(text)) if float(text) % 1 == 0 else float(text)
    )


@pytest.mark.parametrize(
    "value",
    [
        [1.0, 1, 2.5, 1e20, 2**70, float("inf"), None, True, b"\0"],
        (Decimal("1.50"), Decimal("1E+3"), Decimal("0.00"), Decimal("NaN")),
        [date(2024, 3, 10), time(1, 2), timedelta(days=-1, microseconds=5), datetime(2024, 3, 10, 1, 2)],
        datetime(2024, 3, 10, 1, 2, 3, 4, timezone(timedelta(hours=5, minutes=30))),
        {1: (2.0,), (3, 4): {5}},
        {"$inquest": (1.0,), "id": uuid4(), "file": Path("a/b")},
        Box(Point(1.0, 2), Colour.RED),
        [Order(total=Decimal("2.50"), day=date(2024, 3, 10))],
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_comes_back_as_itself(value):
    assert repr(revive(*stored(snapshot(value)))) == repr(value)


def test_what_was_not_kept_is_refused():
    loop = []
    loop.append(loop)
    for value in (loop, {"a": object()}):
        with pytest.raises(InquestError, match="could not be kept"):
            revive(*snapshot(value))


@pytest.mark.parametrize(
    "error",
    [
        KeyError("id"),
        FileNotFoundError(2, "No such file", "a.txt"),
        json.JSONDecodeError("Expecting value", "{", 1),
        sqlite3.IntegrityError("UNIQUE constraint failed"),
        httpx.ReadTimeout("timed out"),
        Declined(card="visa"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_exception_comes_back_as_its_class(error):
    again = revive_error(stored(describe_error(error)))
    assert isinstance(again, type(error))
    assert (type(again).__name__, str(again)) == (type(error).__name__, str(error))


def test_a_recording_can_name_only_exceptions():
    encoded = describe_error(ValueError("x"))
    encoded["value"]["class"] = "builtins:dict"
    with pytest.raises(InquestError, match="builtins:dict"):
        revive_error(encoded)


def test_a_row_keeps_columns_of_one_name():
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    row, other = database.execute("SELECT 1 AS id, 2 AS id UNION ALL SELECT 1, 3").fetchall()
    assert revive(*stored(snapshot(row))) == row
    assert fingerprint([row]) == fingerprint([{"id": 1, "id#2": 2}]) != fingerprint([other])


class Reply(pydantic.BaseModel):
    text: str
    refusal: str | None = None


def test_a_model_keeps_which_fields_were_set():
    assert revive(*stored(snapshot(Reply(text="a")))).model_dump(exclude_unset=True) == {"text": "a"}
