"""Recorded values and exceptions, as Python had them."""

import base64
import dataclasses
import re
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Context, Decimal
from enum import Enum
from pathlib import Path as FilePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from ._codec import TAG, Path, Types, class_name, find_class, plain, snapshot, tagged
from ._context import InquestError, Message


def revive(encoded: Any, types: Types | None = None, *, lenient: bool = False) -> Any:
    """`lenient` gives None for what was not kept, where that would otherwise be refused."""
    notes: dict[Path, list[list[Any]]] = defaultdict(list)
    for path, *note in types or []:
        notes[tuple(path)].append(note)

    def walk(value: Any, path: Path) -> Any:
        kind = value.get(TAG) if isinstance(value, dict) else None
        inner = dict(value["value"]) if kind == "object" else value["value"] if kind else value
        if isinstance(inner, list):
            inner = [walk(item, (*path, index)) for index, item in enumerate(inner)]
        elif isinstance(inner, dict):
            inner = {key: walk(item, (*path, key)) for key, item in inner.items()}
        if kind == "unrecorded" and not lenient:
            raise InquestError(f"The recorded result holds {inner}, which could not be kept. Return plain data.")
        result = _TAGS[kind](inner) if kind in _TAGS else inner
        for name, *detail in notes.get(path, []):
            # Redaction or an edited pin may have left a value that no longer fits its type.
            with suppress(ValueError, TypeError, ArithmeticError, AttributeError, KeyError):
                result = _TYPES[name](result, *detail) if name in _TYPES else result
        return result

    return walk(encoded, ())


def parse_datetime(text: str) -> datetime:
    """Python 3.10 reads neither a Z nor a fraction of any length."""
    whole, _, fraction = text.removesuffix("Z").partition(".")
    return datetime.fromisoformat(f"{whole}.{fraction[:6]:0<6}{'+00:00' if text.endswith('Z') else ''}")


def _in_zone(value: datetime, zone: str | float) -> datetime:
    return value.astimezone(ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(seconds=zone)))


def _decimal(text: str, exponent: int | str) -> Decimal:
    value = Decimal(text)
    if isinstance(exponent, str):
        return value
    return value.quantize(Decimal((0, (1,), exponent)), context=Context(prec=len(text) + abs(exponent) + 1))


def _timedelta(text: str) -> timedelta:
    days, _, seconds, _ = text.split()
    return timedelta(days=int(days), microseconds=int(seconds.replace(".", "")))


def _row(fields: dict[str, Any]) -> Any:
    from ._sqlite_schema import make_row

    return make_row(tuple(re.sub(r"#\d+$", "", name) for name in fields), tuple(fields.values()))


def _instance(data: Any, name: str, given: list[str] | None = None) -> Any:
    cls: Any = find_class(name)
    if cls is not None and issubclass(cls, Enum):
        return cls(data)
    if hasattr(cls, "model_construct"):
        return cls.model_construct(set(data if given is None else given), **data)
    if hasattr(cls, "_fields") and issubclass(cls, tuple):
        return cls(**data)
    if not dataclasses.is_dataclass(cls):
        raise InquestError(f"The recorded result holds a {name}. Define that class at the top level of its module.")
    instance = object.__new__(cls)  # type: ignore[arg-type]
    for key, value in data.items():
        object.__setattr__(instance, key, value)
    return instance


_TAGS: dict[str | None, Callable[[Any], Any]] = {
    "undefined": lambda _: None,
    "unrecorded": lambda _: None,
    "number": float,
    "bigint": int,
    "bytes": base64.b64decode,
    "date": lambda text: text and parse_datetime(text),
    "map": dict,
    "set": set,
}
_TYPES: dict[str, Callable[..., Any]] = {
    "float": float,
    "tuple": tuple,
    "Decimal": _decimal,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime": parse_datetime,
    "zone": _in_zone,
    "timedelta": _timedelta,
    "UUID": UUID,
    "Path": FilePath,
    "Row": _row,
    "class": _instance,
}


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its message raised when read)"


def describe_error(error: BaseException) -> Any:
    # Only this form of an OSError's arguments holds its file name.
    args = error.__reduce__()[1] if isinstance(error, OSError) else error.args
    fields = {key: value for key, value in vars(error).items() if not key.startswith("_")}
    state, types = snapshot({"args": list(args), "fields": fields})
    kept = {"name": type(error).__name__, "message": _text_of(error), "class": class_name(type(error))}
    code = plain(getattr(error, "sqlstate", None))
    return tagged("error", {**kept, **({"code": code} if code else {}), "state": state, "types": types})


def describe_failure(error: BaseException) -> Message:
    stack = "".join(traceback.format_exception(error, limit=-20))
    return {"name": type(error).__name__, "message": _text_of(error), "stack": stack}


def revive_error(encoded: Any, foreign: Callable[[str, str], BaseException] | None = None) -> BaseException:
    """`foreign` makes the exception for a fault or a mock's error, from its message and code."""
    kept = encoded["value"] if isinstance(encoded, dict) and encoded.get(TAG) == "error" else {"message": encoded}
    message = str(kept.get("message"))
    if kept.get("name") == "InquestError":
        return InquestError(message)
    if "class" not in kept:
        cause = kept.get("cause", encoded)
        code = str(cause.get("value", {}).get("code")) if isinstance(cause, dict) else ""
        if foreign is not None:
            return foreign(message, code)
        return {"ETIMEDOUT": TimeoutError, "ECONNRESET": ConnectionResetError}.get(code, RuntimeError)(message)

    cls = find_class(kept["class"])
    if cls is None or not issubclass(cls, BaseException):
        raise InquestError(f"The recording holds a {kept['class']}. Define that class at the top level of its module.")
    state = revive(kept.get("state"), kept.get("types"), lenient=True) or {"args": [message], "fields": {}}
    # Its constructor may take other arguments than it keeps, and its message may rest on what was not kept.
    with suppress(Exception):
        error = cls(*state["args"])
        vars(error).update(state["fields"])
        if str(error) == message:
            return error
    error = _bare(cls, state)
    if _text_of(error) == message:
        return error
    return _bare(type(cls.__name__, (cls,), {"__str__": lambda _: message, "__module__": cls.__module__}), state)


def _bare(cls: type[BaseException], state: Message) -> BaseException:
    try:
        error = cls.__new__(cls)
    except TypeError as cause:
        raise InquestError(f"The recording holds a {cls.__name__}, which cannot be made again.") from cause
    error.args = tuple(state["args"])
    vars(error).update(state["fields"])
    return error
