"""The running application's code, as it was when first asked for."""

import functools
import hashlib
import subprocess
import sys
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from ._context import Message

LOADED_AT = datetime.now(timezone.utc).isoformat()


@functools.cache
def application_code() -> Message:
    """The loaded modules under the working folder, and the commit if there is one."""
    root = Path.cwd()
    files = {}
    for module in list(sys.modules.values()):
        with suppress(Exception):  # It has no file, or not one of the project's.
            path = Path(vars(module)["__file__"]).resolve()
            if path.suffix == ".py" and not {"site-packages", "dist-packages"} & set(path.parts):
                name = path.relative_to(root).as_posix()
                files[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    with suppress(OSError, subprocess.SubprocessError):
        return {
            "files": files,
            "commit": _git("rev-parse", "HEAD"),
            "dirty": bool(_git("status", "--porcelain", "-uno")),
        }
    return {"files": files}


def _git(*args: str) -> str:
    command = ["git", "--no-optional-locks", *args]
    return subprocess.run(command, capture_output=True, check=True, timeout=5).stdout.decode(errors="replace").strip()
