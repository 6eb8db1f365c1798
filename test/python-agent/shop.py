"""An agent that does whatever its message names."""

import asyncio
import dataclasses
import os
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from pathlib import Path

import inquest
from prices import VAT

Path("shop.db").unlink(missing_ok=True)
shop = inquest.source("shop", sqlite3.connect("shop.db"), isolate=True)
shop.executescript("""
    CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total REAL);
    INSERT INTO orders VALUES (7, 'paid', 10.0), (8, 'paid', 2.5);
""")
print('{"type": "done", "request": 1}')


class Declined(Exception):
    def __init__(self, order, *, code):
        super().__init__(f"order {order} was declined")
        self.code = code


@dataclasses.dataclass(frozen=True)
class Quote:
    price: Decimal
    until: date
    box: tuple


@inquest.tool(writes=False)
def total(order_id):
    return shop.execute("SELECT total FROM orders WHERE id = ?", (order_id,)).fetchone()[0] * VAT


@inquest.tool
def refund(order_id, commit=True):
    changed = shop.execute("UPDATE orders SET status = 'refunded' WHERE id = ? AND status = 'paid'", [order_id])
    if commit:
        shop.commit()
    return changed.rowcount


@inquest.tool(opaque=True)
async def quote():
    return Quote(Decimal("1.50"), date(2030, 1, 2), (1.0, 2))


@inquest.tool(opaque=True)
def charge():
    raise Declined(7, code="51")


@inquest.tool(opaque=True)
def handle():
    return object()


@inquest.tool
def escape(how):
    if how == "file":
        Path("escaped").write_text("x")
    elif how == "process":
        subprocess.run([sys.executable, "-S", "-c", "open('escaped', 'w')"], check=True)
    elif how == "socket":
        with socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))) as connection:
            connection.sendall(b"GET /escaped HTTP/1.0\r\n\r\n")
            connection.recv(1)
    else:
        return sqlite3.connect("shop.db").execute("SELECT count(*) FROM orders").fetchone()[0]
    return how


async def values():
    try:
        charge()
    except Declined as error:
        declined = f"{error} ({error.code})"
    try:
        shop.execute("INSERT INTO orders (id) VALUES (7)")
    except sqlite3.IntegrityError as error:
        shop.rollback()
        duplicate = str(error)
    with inquest.span("pricing"), ThreadPoolExecutor() as pool:
        totals = list(pool.map(total, [7, 8]))
    return f"{await quote()} {declined} {duplicate} {totals} {inquest.now()!r} {inquest.uuid()!r} {inquest.random()}"


def escapes():
    with open("agent.log", "a") as log:
        log.write("x")
    return str([escape(how) for how in ("file", "process", "socket", "database")])


def caught():
    try:
        return str(total(7))
    except Exception as error:
        return type(error).__name__


def stray():
    thread = threading.Thread(target=total, args=[7])
    thread.start()
    thread.join()
    return "done"


async def block():
    time.sleep(600)


def reply(turn):
    return {
        "values": values,
        "escapes": escapes,
        "caught": caught,
        "stray": stray,
        "total": lambda: f"It is {total(7)}",
        "status": lambda: shop.execute("SELECT status FROM orders WHERE id = ?", [7]).fetchone()[0],
        "refund": lambda: f"refunded {refund(7)}",
        "forget": lambda: f"refunded {refund(7, commit=False)}",
        "handle": lambda: type(handle()).__name__,
        "pid": lambda: str(os.getpid()),
        "raise": lambda: {}["missing"],
        "die": lambda: os._exit(9),
        "block": block,
        "sleep": lambda: asyncio.sleep(600),
    }[turn.messages[-1]["content"]]()
