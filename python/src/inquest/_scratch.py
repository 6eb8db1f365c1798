"""Scratch copies of SQLite files. An agent that seeds its data as it loads must not wipe out the drift in question."""

import os
import re
import shutil
import threading
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ._context import InquestError, process, within

_HEADER = b"SQLite format 3\0"
_SIDE_FILE = re.compile(r"-(wal|shm|journal)$")
_MAX_COPY_BYTES = 256 * 1024 * 1024


class Scratch:
    def __init__(self) -> None:
        self.folder = ""
        #: The files that the run used, which are known for databases even when they are gone.
        self.databases: set[str] = set()
        #: What sqlite3 does not say of a connection, by its id.
        self.detect_types: dict[int, int] = {}
        self._copies: dict[str, str] = {}
        self._lock = threading.RLock()

    def original(self, path: str) -> str:
        return next((file for file, copy in self._copies.items() if copy == path), path)

    def copy_of(self, file: str) -> str:
        with self._lock, within("outside"):
            if file not in self._copies:
                copy = os.path.join(os.path.realpath(self.folder), f"{len(self._copies)}.db")
                for side in ("", "-wal"):
                    if os.path.exists(file + side) and not _is_huge(file):
                        shutil.copyfile(file + side, copy + side)
                self._copies[file] = copy
            return self._copies[file]

    def redirect(self, path: Any) -> Any:
        """For a database or one of its side files, the copy's."""
        if not isinstance(path, str | os.PathLike):
            return path
        file = os.path.realpath(os.fsdecode(path))
        database = _SIDE_FILE.sub("", file)
        return self.copy_of(database) + file[len(database) :] if self._is_database(database) else path

    def refuse_removal(self, folder: Any) -> None:
        inside = os.path.join(os.path.realpath(os.fsdecode(folder)), "")
        present = (os.path.join(parent, name) for parent, _, names in os.walk(inside) for name in names)
        for file in chain(self.databases, list(self._copies), filter(self._is_database, present)):
            if file.startswith(inside):
                raise InquestError(f"Removing {folder} would remove {file}, in a load for {process.purpose}.")

    def address(self, database: Any, is_uri: bool) -> str | None:
        """The URI to open in place of this database. None for one in memory."""
        text = os.fsdecode(database)
        path, _, query = text[5:].partition("?") if is_uri and text.startswith("file:") else (text, "", "")
        if path in ("", ":memory:") or "mode=memory" in query:
            return None
        file = os.path.realpath(unquote(re.sub(r"^//(localhost)?", "", path)) if path != text else path)
        if _is_huge(file) and file not in self._copies:
            return f"{Path(file).as_uri()}?mode=ro"
        return f"{Path(self.copy_of(file)).as_uri()}?mode=rwc"

    def _is_database(self, file: str) -> bool:
        if file in self.databases or file in self._copies:
            return True
        if file.startswith(os.path.realpath(self.folder)) or not os.path.isfile(file):
            return False
        try:
            with open(file, "rb") as content:
                return content.read(len(_HEADER)) == _HEADER
        except OSError:
            return False


def _is_huge(file: str) -> bool:
    return os.path.exists(file) and os.path.getsize(file) > _MAX_COPY_BYTES


scratch = Scratch()
