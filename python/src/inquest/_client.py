"""Requests to `inquest serve`."""

import gzip
import json
import os
from typing import Any

from ._context import PROTOCOL, InquestError, Message, within

MAX_BODY_BYTES = 32 * 1024 * 1024
_TIMEOUT_SECONDS = 10


class Unavailable(InquestError):
    """Trying again may help."""


def post(route: str, body: Message, url: str | None) -> Any:
    import http.client
    from urllib.parse import urlsplit

    address = urlsplit(url or os.environ.get("INQUEST_URL", ""))
    if address.scheme not in ("http", "https") or not address.hostname:
        raise InquestError('Set INQUEST_URL to the address that "inquest serve" prints, with its http://.')
    content = json.dumps({"protocol": PROTOCOL, **body}).encode()
    if len(content) > MAX_BODY_BYTES:
        raise InquestError(f"It is over the limit of {MAX_BODY_BYTES >> 20} MiB.")
    headers = {"content-type": "application/json", "content-encoding": "gzip"}
    if token := os.environ.get("INQUEST_TOKEN", "").strip():
        headers["authorization"] = f"Bearer {token}"
    # Not urllib, which would hand the token to a proxy or follow a redirect with it.
    connect = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    connection = connect(address.hostname, address.port, timeout=_TIMEOUT_SECONDS)
    try:
        with within("outside"):
            path = f"{address.path.rstrip('/')}/v1/recorder/{route}"
            connection.request("POST", path, gzip.compress(content, 1), headers)
            response = connection.getresponse()
            text = response.read()
    except (OSError, http.client.HTTPException) as error:
        problem = Unavailable if isinstance(error, ConnectionRefusedError) else InquestError
        raise problem(f"{address.hostname}:{connection.port} did not answer ({error}). Check INQUEST_URL.") from error
    finally:
        connection.close()
    try:
        answer = dict(json.loads(text))
    except (ValueError, TypeError):
        raise InquestError(f"{address.hostname} answered {response.status}, not as Inquest does.") from None
    if response.status != 200:
        problem = Unavailable if response.status in (429, 503) else InquestError
        raise problem(f"The server answered {response.status}: {answer.get('message')}")
    return answer


def subject_ids(caller: str, subject: object) -> list[str]:
    ids = [] if subject is None else list(subject) if isinstance(subject, list | tuple) else [subject]
    if all(type(each) in (str, int) and each != "" for each in ids):
        return [str(each) for each in ids]
    raise InquestError(f"{caller}() needs subject as text or a whole number, or a list of them, as in subject='8821'.")
