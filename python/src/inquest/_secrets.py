"""The server redacts what it stores, but cannot know this process's environment. A live run leaves without them."""

import base64
import json
import os
import re
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from ._context import Message

_VARIABLE = re.compile(
    r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|(PG)?PASSWORD|PASSWD|PASS|MYSQL_PWD|CREDENTIALS?|TOKEN_BEDROCK)(_?\d+)?$", re.I
)
# Replacing a short value, a plain word such as `postgres`, or a path would damage ordinary text.
_ORDINARY = re.compile(r".{0,7}$|[a-z]{1,15}$|\[redacted|[.~]?/\w+/")


def report_secrets(send: Callable[[Message], None]) -> None:
    """For a suite, which redacts as it records. A `.env` may be loaded at any time, so later variables are sent too."""

    def report(name: str, value: str) -> None:
        if _VARIABLE.search(name):
            send({"type": "secret", "name": name, "value": value})

    def watch(event: str, args: tuple[Any, ...]) -> None:
        if event == "os.putenv":
            report(*map(os.fsdecode, args))

    for name, value in sorted(os.environ.items()):
        report(name, value)
    sys.addaudithook(watch)


class Secrets:
    def __init__(self) -> None:
        marks: dict[str, str] = {}
        for name, given in sorted(os.environ.items()):
            value = given.strip()
            if _VARIABLE.search(name) and not _ORDINARY.match(value):
                for spelling in (value, json.dumps(value)[1:-1], quote(value, safe="!'()*", errors="replace")):
                    marks.setdefault(spelling, f"[redacted:{name}]")
        # Longest first: one secret may contain another.
        self.marks = sorted(marks.items(), key=lambda pair: -len(pair[0]))

    def redact(self, value: Any) -> Any:
        if isinstance(value, str):
            for secret, mark in self.marks:
                value = value.replace(secret, mark)
            return value
        if isinstance(value, list):
            return [self.redact(item) for item in value]
        if isinstance(value, dict):
            return {self.redact(key): self.redact(item) for key, item in value.items()}
        return value

    def redact_bodies(self, steps: list[Message]) -> None:
        """A secret may lie across two chunks, so each body is searched whole, and cut again as it was."""
        bodies: dict[tuple[int, str], list[Message]] = {}
        for step in steps:
            if step["type"] == "chunk" or step.get("kind") == "http":
                bodies.setdefault((step["id"], "data" if step["type"] == "chunk" else "body"), []).append(step)
        for (_, field), parts in bodies.items():
            pieces = [base64.b64decode(part[field]) for part in parts]
            whole = self.redact(b"".join(pieces).decode(errors="surrogateescape")).encode(errors="surrogateescape")
            start = 0
            for part, piece in zip(parts, pieces, strict=True):
                end = len(whole) if part is parts[-1] else start + len(piece)
                part[field], start = base64.b64encode(whole[start:end]).decode(), end
