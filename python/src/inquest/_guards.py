"""A replay runs today's code, which may reach the world by ways that were never recorded. These guards stop it."""

import builtins
import functools
import io
import os
import pathlib
import platform
import re
import socket
import sys
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ._boundary import permit
from ._context import Frame, InquestError, note_stray, place, process, within
from ._patches import when_imported
from ._scratch import scratch

_NETWORK = "a network connection"
_FILE = "writing a file"
_PROCESS = "starting a process"
_OWN_SCHEMA = re.compile(r"main$|temp$|vacuum_")
_ATTEMPTS = {
    **dict.fromkeys(("socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo"), _NETWORK),
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"), _PROCESS),
    **dict.fromkeys(("os.fork", "os.forkpty", "os.startfile"), _PROCESS),
}
_FILE_EVENTS = {"os.remove", "os.rename", "os.truncate", "os.rmdir", "os.link", "os.symlink", "os.chmod", "os.chown"}
_connected: weakref.WeakSet[Any] = weakref.WeakSet()


def prepare_sqlite(sqlite3: Any) -> None:
    """Trials run in threads, so a connection that is opened at import must serve them all."""
    real = sqlite3.connect
    names = ("timeout", "detect_types", "isolation_level", "check_same_thread", "factory", "cached_statements", "uri")
    writes = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)

    def authorize(has_file: bool, action: int, _table: object, _column: object, schema: str | None, *_: object) -> Any:
        is_attached = not _OWN_SCHEMA.match(schema or "main")
        if action not in (*writes, sqlite3.SQLITE_READ) or not (has_file or is_attached):
            return sqlite3.SQLITE_OK
        here = place.get()
        if isinstance(here, Frame) and here.run.guarded:
            try:
                permit(here, "a SQLite database that is not wrapped in source()")
            except InquestError:
                return sqlite3.SQLITE_DENY
        # An attached file is the real one, and no scratch copy.
        return sqlite3.SQLITE_DENY if is_attached and action in writes else sqlite3.SQLITE_OK

    @functools.wraps(real)
    def connect(database: Any, *args: Any, **given: Any) -> Any:
        options = {**dict(zip(names, args, strict=False)), **given, "check_same_thread": False}
        if process.purpose == "run":
            opened = real(database, **options)
        else:
            copy = scratch.address(database, options.get("uri", False))
            with within("outside"):
                # SQLite asks the authorizer only as it compiles, so no statement is kept compiled.
                opened = real(copy or database, **{**options, "uri": True, "cached_statements": 0})
            opened.set_authorizer(functools.partial(authorize, copy is not None))
        scratch.detect_types[id(opened)] = options.get("detect_types", 0)
        return opened

    sqlite3.connect = sqlite3.dbapi2.connect = connect


def guard_real_systems() -> None:
    """They last as long as the process. Only scratch copies apply before a run has begun."""
    # Model clients ask for the first, which starts a process, once. The second tries writing a file.
    platform.platform()
    tempfile.gettempdir()
    sys.dont_write_bytecode = True
    when_imported("psycopg", _defer_psycopg)
    when_imported("psycopg2", lambda driver: _refuse(driver, "_connect", "psycopg2, which source() does not record"))
    when_imported("ssl", lambda ssl: _guard_sending(ssl.SSLSocket))
    _guard_sending(socket.socket)
    # No audit event is raised for a process that these spawn, nor for work that they hand to one that is running.
    when_imported("multiprocessing.process", lambda module: _guard_process(module.BaseProcess, "start"))
    when_imported("concurrent.futures.process", lambda module: _guard_process(module.ProcessPoolExecutor, "submit"))
    when_imported("multiprocessing.pool", _guard_pool)
    builtins.open = io.open = _guarded_open(io.open)
    for name in ("remove", "unlink", "truncate", "chmod", "utime", "rmdir"):
        setattr(os, name, _guarded_change(getattr(os, name), 1))
    for name in ("rename", "replace"):
        setattr(os, name, _guarded_change(getattr(os, name), 2))
    # The pathlib of Python 3.10 keeps the functions that it found at import.
    if accessor := getattr(pathlib, "_normal_accessor", None):
        accessor.open = io.open
        for name in ("unlink", "chmod", "rmdir", "rename", "replace"):
            setattr(accessor, name, getattr(os, name))
    sys.addaudithook(_audit)


def _defer_psycopg(_driver: Any) -> None:
    from ._psycopg import defer_connections

    defer_connections()


def _refuse(owner: Any, name: str, what: str) -> None:
    """Native code opens its sockets unseen."""

    def refused(*_args: object, **_options: object) -> None:
        _attempt(what)
        raise InquestError(f"The agent is loaded for {process.purpose}, and cannot use {what}.")

    setattr(owner, name, refused)


def _guard_process(cls: Any, name: str) -> None:
    real = getattr(cls, name)

    @functools.wraps(real)
    def guarded(*args: Any, **options: Any) -> Any:
        _attempt(_PROCESS)
        return real(*args, **options)

    setattr(cls, name, guarded)


def _guard_pool(module: Any) -> None:
    """Every way to give a pool work passes this method. A pool of threads is the same class, and is left as it was."""
    module.ThreadPool._check_running = module.Pool._check_running
    _guard_process(module.Pool, "_check_running")


def _attempt(what: str, file: str | None = None) -> bool:
    """Raises if it is refused; False if it is to be dropped."""
    here = place.get()
    if isinstance(here, Frame):
        return not here.run.guarded or permit(here, what, file)
    if file != "temporary" and not process.loading:
        note_stray(what, writes=True)
    return True


def _may_write(path: Any, *, appends: bool = False) -> bool:
    if isinstance(path, int) or os.fsdecode(path) == os.devnull:
        return True
    file = os.path.realpath(os.fsdecode(path))
    inside = [file.startswith(os.path.join(os.path.realpath(top), "")) for top in (tempfile.gettempdir(), os.getcwd())]
    return _attempt(_FILE, "temporary" if inside == [True, False] else "append" if appends else "write")


def _guarded_open(real: Callable[..., Any]) -> Any:
    @functools.wraps(real)
    def guarded(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        if place.get() == "outside" or not set(mode) & set("wax+"):
            return real(file, mode, *args, **options)
        if _may_write(file, appends="a" in mode):
            file = scratch.redirect(file)
        else:
            file, mode = os.devnull, mode.replace("x", "w")
        with within("outside"):
            return real(file, mode, *args, **options)

    return guarded


def _guarded_change(real: Callable[..., Any], count: int) -> Any:
    @functools.wraps(real)
    def guarded(*args: Any, **options: Any) -> Any:
        # A path from an open folder cannot be placed, and is left to the audit hook.
        if place.get() == "outside" or len(args) < count or options.get("dir_fd") is not None:
            return real(*args, **options)
        if not all(_may_write(path) for path in args[:count]):
            return None
        paths = [scratch.redirect(path) for path in args[:count]]
        is_copy = paths != list(args[:count])
        with within("outside"), suppress(*([FileNotFoundError] if is_copy else [])):
            return real(*paths, *args[count:], **options)

    return guarded


def _guard_sending(cls: Any) -> None:
    """For a connection that was opened while the agent loaded: sending on it raises no audit event."""

    def guard(send: Callable[..., Any]) -> Any:
        def guarded(self: Any, *args: Any) -> Any:
            if self in _connected or cls is not socket.socket:
                _attempt(_NETWORK)
            return send(self, *args)

        return guarded

    cls.send, cls.sendall = guard(cls.send), guard(cls.sendall)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event in _ATTEMPTS:
        _attempt(_ATTEMPTS[event])
        if event == "socket.connect" and isinstance(args[0], socket.socket):
            _connected.add(args[0])
    elif event == "sqlite3.connect" and place.get() != "outside" and args[0] not in (":memory:", ""):
        raise InquestError(f"The agent is loaded for {process.purpose}. Open {args[0]} with sqlite3.connect().")
    elif event == "os.mkdir":
        _attempt(_FILE, "temporary")
    elif event == "shutil.rmtree" and place.get() != "outside":
        scratch.refuse_removal(args[0])
        if _may_write(args[0]):
            return
        _attempt(_FILE)
    elif event in _FILE_EVENTS or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        # From here a write cannot be dropped or redirected, only refused.
        if place.get() == "outside":
            return
        if event in ("os.remove", "os.rmdir") and args[1] not in (None, -1):
            _attempt(_FILE, "temporary")  # From an open folder, as by the rmtree above.
            return
        if scratch.redirect(args[0]) is not args[0]:
            raise InquestError(f"The agent is loaded for {process.purpose}, and cannot change {args[0]} this way.")
        if not _may_write(args[0]):
            _attempt(_FILE)
