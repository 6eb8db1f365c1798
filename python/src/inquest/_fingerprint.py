"""The fingerprint of the TypeScript package: SHA-256 over RFC 8785 text."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from ._codec import TAG, encode, exact_decimal
from ._context import InquestError

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# The codec writes these as lists, in an order that is an accident, and another one in JavaScript.
_UNORDERED = ("set", "map", "object")


def fingerprint(rows: Sequence[object] | Mapping[str, object], *, ordered: bool = False) -> str:
    """64 hex digits. Key order never matters, row order only if `ordered`, and duplicate rows count."""
    if isinstance(rows, list | tuple):
        texts = [canonical(encode(row, f"rows[{index}]")) for index, row in enumerate(rows)]
        text = f"[{','.join(texts if ordered else sorted(texts, key=_utf16))}]"
    elif isinstance(rows, Mapping) and (encoded := encode(rows, "rows")).get(TAG, "object") == "object":
        text = canonical(encoded)
    else:
        raise InquestError("fingerprint() takes a list of rows, or one dict. For no rows, pass [].")
    return hashlib.sha256(text.encode()).hexdigest()


def canonical(value: Any) -> str:
    if isinstance(value, str):
        text = json.dumps(_utf16(value).decode("utf-16-be", "surrogatepass"), ensure_ascii=False)
        return _LONE_SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    if isinstance(value, float):
        return _number(value)
    if isinstance(value, list):
        return f"[{','.join(map(canonical, value))}]"
    if isinstance(value, dict) and value.get(TAG) in _UNORDERED:
        members = ",".join(sorted(map(canonical, value["value"]), key=_utf16))
        return f'{{"{TAG}":"{value[TAG]}","value":[{members}]}}'
    if isinstance(value, dict):
        return f"{{{','.join(f'{canonical(key)}:{canonical(value[key])}' for key in sorted(value, key=_utf16))}}}"
    return json.dumps(value)


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


def _number(value: float) -> str:
    """As JavaScript writes it. Both languages find the same digits, and differ in when they use an exponent."""
    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return exact_decimal(Decimal(repr(value)))
    return re.sub(r"e([+-])0*", r"e\1", repr(value))
