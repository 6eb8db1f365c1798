import asyncio
import contextvars
import gzip
import json
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import inquest
import pytest


@pytest.fixture
def server(monkeypatch):
    """Stands in for `inquest serve`, which test/python-agent/live.test.ts uses itself."""
    state = SimpleNamespace(runs=[], status=200, may_answer=threading.Event())
    state.may_answer.set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            state.runs.append(json.loads(gzip.decompress(self.rfile.read(int(self.headers["content-length"])))))
            state.may_answer.wait()
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write(b'{"message": "No."}')

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("INQUEST_URL", f"http://127.0.0.1:{listener.server_port}")
        yield state
        listener.shutdown()


def begun(run):
    return [step for step in run["steps"] if step["type"] == "begin"]


@inquest.tool
async def echo(text, config=None):
    await asyncio.sleep(0)
    return text


def test_does_nothing_without_a_server(monkeypatch):
    monkeypatch.delenv("INQUEST_URL", raising=False)
    with inquest.record() as run, inquest.span("a"):
        assert asyncio.run(echo("x")) == "x"
    assert not run.wait()


def test_does_not_wait_for_the_server(server):
    server.may_answer.clear()
    with inquest.record(input="Hi") as run:
        run.reply = "Hello"
    assert not run.wait(0)
    server.may_answer.set()
    assert run.wait()


def test_says_when_a_run_was_not_sealed(server, caplog):
    server.status = 403
    with pytest.raises(KeyError), inquest.record(on_error=lambda _: 1 / 0) as run:
        raise KeyError("mine")
    assert not run.wait()
    assert f"Run {run.id} was not sealed. The server answered 403: No." in caplog.text


def test_bad_options_do_not_break_the_application(server):
    errors = []
    with inquest.record(subject=1.5, on_error=errors.append):
        pass
    assert "needs subject" in str(errors[0])


def test_concurrent_runs_keep_their_own_steps(server):
    async def handle(text):
        async with inquest.record(id=text) as run:
            run.reply = await echo(text, config={"configurable": {}})
        return run

    async def both():
        return await asyncio.gather(handle("a"), handle("b"))

    assert all(run.wait() for run in asyncio.run(both()))
    inputs = {run["id"]: [step["input"] for step in begun(run)] for run in server.runs}
    assert inputs == {"a": [{"text": "a"}], "b": [{"text": "b"}]}


@pytest.mark.parametrize("is_pooled", [True, False])
def test_says_when_a_generator_lost_its_context(server, is_pooled):
    def stream():
        with inquest.record() as run:
            yield run
            inquest.event("later")

    # Starlette reads each item of a plain generator in a fresh copy of the context.
    shared, items = contextvars.copy_context(), stream()
    run, _ = [(shared.copy() if is_pooled else shared).run(next, items, None) for _ in range(2)]
    assert run.wait()
    assert server.runs[0]["steps"][0]["type"] == ("gap" if is_pooled else "begin")


def test_a_method_is_a_tool_however_it_is_decorated(server):
    class Shop:
        @inquest.tool
        def own(self, n):
            return n

        @inquest.tool
        @staticmethod
        def static(n):
            return n

        @inquest.tool
        @classmethod
        def shared(cls, n):
            return n

    with inquest.record() as run:
        assert [Shop().own(1), Shop().static(2), Shop().shared(3)] == [1, 2, 3]
    assert run.wait()
    assert [step["input"] for step in begun(server.runs[0])] == [{"n": 1}, {"n": 2}, {"n": 3}]


def test_a_secret_does_not_leave_the_process(server, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "tiger-Lily-4471")
    with inquest.record(input="It is tiger-Lily-4471") as run:
        inquest.event("seen", {"text": "tiger-Lily-4471"})
    assert run.wait()
    assert json.dumps(server.runs).count("[redacted:SHOP_TOKEN]") == 2


def use(database):
    database.row_factory = sqlite3.Row
    database.executescript("CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)")
    with database:
        many = database.executemany("INSERT INTO t (name) VALUES (?)", [("a",), ("b",), ("c",)]).rowcount
        last = database.execute("INSERT INTO t (name) VALUES (:name)", {"name": "d"}).lastrowid
    with pytest.raises(sqlite3.IntegrityError), database:
        database.execute("DELETE FROM t WHERE id = 2")
        database.execute("INSERT INTO t (id) VALUES (1)")
    cursor = database.cursor().execute("SELECT id, name, id FROM t")
    return many, last, cursor.description, cursor.fetchone()["name"], len(cursor.fetchmany(2)), list(map(tuple, cursor))


def test_a_source_behaves_as_its_driver(server):
    expected = use(sqlite3.connect(":memory:"))
    assert use(inquest.source("db", sqlite3.connect(":memory:"))) == expected
    with inquest.record() as run:
        assert use(inquest.source("db", sqlite3.connect(":memory:"))) == expected
    assert run.wait()
    words = [step["sql"].split()[0] for step in begun(server.runs[0])]
    assert words[-6:] == ["COMMIT", "BEGIN", "DELETE", "INSERT", "ROLLBACK", "SELECT"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: inquest.source("db", "shop.db"), "needs a sqlite3 or psycopg 3 connection"),
        (lambda: inquest.source("db", sqlite3.connect(":memory:"), keys=["id"]), "a column for each table"),
        (lambda: inquest.tool(lambda: (yield)), "is a generator"),
        (lambda: inquest.verify_reproducibility("a", None), "needs rows as a list"),
        (lambda: inquest.verify_reproducibility("a", [], url="localhost"), "Set INQUEST_URL"),
    ],
)
def test_bad_input(mistake, message):
    with pytest.raises(inquest.InquestError, match=message):
        mistake()
