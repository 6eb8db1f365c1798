"""Sealing one interaction with the rows that it rested on, and comparing those rows later."""

from collections.abc import Sequence

from ._client import post, subject_ids
from ._codec import encode, plain
from ._context import InquestError
from ._fingerprint import fingerprint
from ._secrets import Secrets


def log_interaction(
    *,
    id: str,
    code_version: str,
    setup: object,
    query: str,
    rows: Sequence[object],
    subject: str | int | Sequence[str | int] | None = None,
    url: str | None = None,
) -> str:
    """Gives the rows' fingerprint once the run is durable. Logging an id twice raises."""
    for name, value in (("id", id), ("code_version", code_version), ("query", query)):
        if not isinstance(value, str) or (name == "id" and not value):
            raise InquestError(f"log_interaction() needs {name} as text.")
    _require_rows("log_interaction", rows)
    given = {"codeVersion": code_version, "setup": plain(setup), "query": query, "rows": encode(rows, "rows")}
    known = {"id": id, "subjects": subject_ids("log_interaction", subject), **_fingerprints(rows)}
    return str(post("interactions", {**Secrets().redact(given), **known}, url)["dataHash"])


def verify_reproducibility(id: str, current_rows: Sequence[object], *, url: str | None = None) -> bool:
    """Whether these are the rows that the run read, in any order unless its query ordered them."""
    _require_rows("verify_reproducibility", current_rows)
    return bool(post("comparisons", {"id": str(id), **_fingerprints(current_rows)}, url)["same"])


def _fingerprints(rows: Sequence[object]) -> dict[str, str]:
    """Both, as it is the server that reads the query."""
    return {"ordered": fingerprint(rows, ordered=True), "unordered": fingerprint(rows)}


def _require_rows(caller: str, rows: object) -> None:
    if not isinstance(rows, list | tuple):
        raise InquestError(f"{caller}() needs rows as a list. For no rows, pass [].")
