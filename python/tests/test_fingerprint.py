import json
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import pytest
from inquest import InquestError, fingerprint

# test/python-agent/fingerprints.test.ts reads the same file.
VECTORS = json.loads(Path(__file__).with_name("fingerprints.json").read_text("utf-8"))
MAKERS = {
    "float": float,
    "int": int,
    "decimal": Decimal,
    "date": date.fromisoformat,
    "instant": datetime.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "bytes": bytes.fromhex,
    "units": lambda digits: chr(int(digits, 16)),
}


def native(value):
    if isinstance(value, dict):
        return MAKERS[value["$"]](value["of"]) if "$" in value else {key: native(item) for key, item in value.items()}
    return [native(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_shared_vector(vector):
    rows = native(vector["rows"])
    assert fingerprint(rows) == fingerprint(rows[::-1]) == vector["unordered"]
    assert fingerprint(rows, ordered=True) == vector["ordered"]


def test_a_microsecond_counts():
    first, second = (datetime(2024, 3, 10, microsecond=micro, tzinfo=timezone.utc) for micro in (1, 2))
    assert fingerprint([first]) != fingerprint([second])


def test_refuses_what_it_cannot_keep():
    with pytest.raises(InquestError, match=r"rows\[1\]\['a'\]\[0\] is a object"):
        fingerprint([{}, {"a": [object()]}])
    with pytest.raises(InquestError, match="takes a list of rows"):
        fingerprint("text")
