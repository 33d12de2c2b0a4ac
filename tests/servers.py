"""Servers on the loopback address for tests to call, and their clients."""

import json
import socket
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from typing import Any, NamedTuple
from urllib.parse import urlencode

import pytest
from helpers import MSTLINK
from processes import running

uvicorn = pytest.importorskip("uvicorn")
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
ALL_STAGES = {"tokenizer": "", "tagger": "", "parser": ""}


class Answer(NamedTuple):
    status: int
    text: str
    headers: Any

    @classmethod
    def of(cls, response):
        return cls(response.status, response.read().decode(), response.headers)

    @property
    def json(self):
        assert self.status == 200, self.text
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.text)

    def refusal(self, status=400):
        assert self.status == status, self.text
        assert self.headers["Content-Type"] == "text/plain; charset=utf-8"
        return self.text


class Client(NamedTuple):
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def ask(self, path, body=None, headers=None, method=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            method = method or ("GET" if body is None else "POST")
            connection.request(method, path, body, headers or {})
            return Answer.of(connection.getresponse())

    def process(self, **parameters):
        return self.ask("/process", urlencode(parameters), FORM)

    def post(self, path, **fields):
        return self.ask(path, json.dumps(fields))

    def begin(self, body, size=None, path="/parse"):
        """A socket that has sent `body`, of a request that declares `size` bytes."""
        client = socket.create_connection(("127.0.0.1", self.port), timeout=120)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size or len(body)}"
        client.sendall(f"{head}\r\n\r\n{body}".encode())
        return client

    def wait_for_waiting(self, count):
        deadline = time.monotonic() + 120
        while self.ask("/health").json["waiting"] != count:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def answer_on(client):
    with client, closing(HTTPResponse(client)) as response:
        response.begin()
        return Answer.of(response)


@contextmanager
def command(*options):
    """`mstlink serve` in a process of its own: a client, and the process."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running(*MSTLINK, "serve", "--port", 0, *options, **pipes) as process:
        line = process.stdout.readline()
        assert " at http://127.0.0.1:" in line, process.stderr.read()
        yield Client(int(line.rpartition(":")[2])), process


@contextmanager
def in_thread(pipelines, **settings):
    """A server in this process, which starts sooner, and can be given any pipeline."""
    from mstlink.server.app import create_app
    from mstlink.server.models import Models
    from mstlink.server.settings import Settings

    app = create_app(Models(pipelines), Settings(**settings), is_loopback=True)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = Client(listener.getsockname()[1])
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
