"""Python values in Inquest's encoding, with notes of the types that the encoding does not tell apart."""

import base64
import dataclasses
import math
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from ._context import InquestError

TAG = "$inquest"
MAX_SAFE_INTEGER = 2**53 - 1
MAX_DEPTH = 80

Path = tuple[str | int, ...]
#: Each is `[path, type, detail]`, inner values first.
Types = list[list[Any]]


def tagged(kind: str, value: Any = None) -> dict[str, Any]:
    return {TAG: kind, "value": value}


def encode(value: object, root: str) -> Any:
    """What cannot be kept exactly is refused, with its path from `root`."""
    return _Encoder(root).encode(value, ())


def snapshot(value: object) -> tuple[Any, Types]:
    """Never raises: what cannot be kept is marked as such in its place."""
    encoder = _Encoder(None)
    try:
        return encoder.encode(value, ()), encoder.types
    except Exception:
        return tagged("unrecorded", "a value that raised when read"), []


def plain(value: object) -> Any:
    return snapshot(value)[0]


def exact_decimal(value: Decimal) -> str:
    if not value.is_finite():
        return "NaN" if value.is_nan() else str(value)
    text = format(value, "f")
    return (text.rstrip("0").rstrip(".") if "." in text else text) if value else "0"


def exact_timestamp(value: datetime) -> str:
    aware = value.utcoffset() is not None
    local = value.astimezone(timezone.utc).replace(tzinfo=None) if aware else value
    return local.isoformat(timespec="microseconds").rstrip("0").rstrip(".") + ("Z" if aware else "")


def unique_names(columns: Sequence[str]) -> list[str]:
    """A join can give two columns one name. The second `id` becomes `id#2`."""
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return names


def class_name(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def find_class(name: str) -> type | None:
    """Only among the modules that are loaded: a recording must not make us import anything."""
    module, _, path = name.partition(":")
    found: object = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, part, None)
    return found if isinstance(found, type) else None


class _Encoder:
    def __init__(self, root: str | None) -> None:
        self.root = root
        self.types: Types = []
        self.ancestors: list[int] = []

    def encode(self, value: object, path: Path) -> Any:
        if value is None or type(value) in (str, bool):
            return value
        if id(value) in self.ancestors:
            return self.refuse("a circular reference", path)
        if len(path) >= MAX_DEPTH:
            return self.refuse(f"nested more than {MAX_DEPTH} deep", path)
        self.ancestors.append(id(value))
        encoded, *note = self.scalar(value, path) or self.compound(value, path)
        self.ancestors.pop()
        if note:
            self.types.append([list(path), *note])
        return encoded

    def scalar(self, value: object, path: Path) -> tuple[Any, ...] | None:
        """The encoded value, and then its type and a detail if it needs them to come back as itself."""
        if isinstance(value, Enum):
            return self.encode(value.value, path), "class", class_name(type(value))
        if isinstance(value, str):
            return (str.__str__(value),)
        if isinstance(value, int):
            return (int(value) if abs(value) <= MAX_SAFE_INTEGER else tagged("bigint", str(value)),)
        if isinstance(value, float):
            if not math.isfinite(value):
                return (tagged("number", exact_decimal(Decimal(value))),)
            return (float(value), "float") if value.is_integer() else (float(value),)
        if isinstance(value, Decimal):
            return exact_decimal(value), "Decimal", value.as_tuple().exponent
        if isinstance(value, bytes | bytearray | memoryview):
            return (tagged("bytes", base64.b64encode(bytes(value)).decode()),)
        if isinstance(value, datetime):
            offset = value.utcoffset()
            if offset is None:
                return exact_timestamp(value), "datetime"
            zone = getattr(value.tzinfo, "key", None) or offset.total_seconds()
            text = value.astimezone(timezone.utc).isoformat(timespec="microseconds")
            return tagged("date", re.sub(r"(000)?\+00:00$", "Z", text)), "zone", zone
        if isinstance(value, date | time):
            return value.isoformat(), "date" if isinstance(value, date) else "time"
        if isinstance(value, timedelta):
            return f"{value.days} days {value.seconds}.{value.microseconds:06} seconds", "timedelta"
        if isinstance(value, UUID | PurePath):
            return str(value), "UUID" if isinstance(value, UUID) else "Path"
        return None

    def compound(self, value: Any, path: Path) -> tuple[Any, ...]:
        cls = type(value)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return self.fields(dict(zip(value._fields, value, strict=True)), path), "class", class_name(cls)
        if isinstance(value, list | tuple):
            items = [self.encode(item, (*path, index)) for index, item in enumerate(value)]
            return (items, "tuple") if isinstance(value, tuple) else (items,)
        if isinstance(value, set | frozenset):
            return (tagged("set", self.encode(sorted(value, key=repr), path)),)
        if isinstance(value, Mapping) and not all(isinstance(key, str) for key in value):
            return (tagged("map", self.encode([list(pair) for pair in value.items()], path)),)
        if isinstance(value, Mapping):
            return (self.fields(value, path),)
        if class_name(cls) == "sqlite3:Row":
            return self.fields(dict(zip(unique_names(value.keys()), value, strict=True)), path), "Row"
        if dataclasses.is_dataclass(cls):
            names = [field.name for field in dataclasses.fields(cls)]
            return self.fields({name: getattr(value, name) for name in names}, path), "class", class_name(cls)
        if hasattr(cls, "model_construct"):
            # Which fields were set matters: the model clients send only those.
            return self.fields(dict(value), path), "class", class_name(cls), sorted(value.model_fields_set)
        return (self.refuse(f"a {cls.__name__}", path),)

    def fields(self, source: Mapping[str, Any], path: Path) -> Any:
        result = {str.__str__(key): self.encode(item, (*path, key)) for key, item in source.items()}
        return tagged("object", [list(pair) for pair in result.items()]) if TAG in result else result

    def refuse(self, what: str, path: Path) -> Any:
        if self.root is None:
            return tagged("unrecorded", what)
        where = "".join(f"[{key!r}]" for key in path)
        raise InquestError(f"{self.root}{where} is {what}, which cannot be recorded. Pass plain data.")
