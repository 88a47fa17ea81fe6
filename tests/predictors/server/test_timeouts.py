"""Stalled clients, against a server in this process that needs no model."""

import json
import select
import socket
import threading

import pytest
import uvicorn
from fastapi import FastAPI, Request, Response

from srl_syntax.predictors.server.timeouts import create_protocol_class

TIMEOUT = 0.3
HEADERS = b"POST /echo HTTP/1.1\r\nHost: x\r\nContent-Length: 10000\r\n\r\n"
LARGE_BODY_BYTES = 20_000_000


@pytest.fixture(scope="module")
def server():
    app = FastAPI()

    @app.post("/echo")
    async def echo(request: Request):
        while (await request.receive()).get("more_body"):
            pass

    @app.get("/slow")
    def answer_slowly():
        threading.Event().wait(2 * TIMEOUT)

    @app.get("/large")
    async def answer_with_large_body():
        return Response(bytes(LARGE_BODY_BYTES))

    protocol = create_protocol_class(TIMEOUT)
    server = uvicorn.Server(uvicorn.Config(app, http=protocol, ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server.address = listener.getsockname()
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield server
        server.should_exit = True
        thread.join()


@pytest.fixture
def connection(server):
    with socket.create_connection(server.address, timeout=60) as connection:
        yield connection


def read_until_closed(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


@pytest.mark.parametrize("sent", [HEADERS[:25], HEADERS + b"{"], ids=["headers", "body"])
def test_stalled_upload_gets_408(connection, sent):
    connection.sendall(sent)
    head, body = read_until_closed(connection).split(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 408")
    assert "timeout of 0.3 seconds" in json.loads(body)["detail"]


def test_silent_connection_is_closed(connection):
    assert read_until_closed(connection) == b""


@pytest.mark.parametrize("sent", [HEADERS[:-4] + b"\r\nX: ", HEADERS], ids=["headers", "body"])
def test_slow_upload_does_not_extend_the_timeout(connection, sent):
    connection.sendall(sent)
    for _ in range(1000):
        if select.select([connection], [], [], TIMEOUT / 10)[0]:
            break
        connection.sendall(b"a")
    assert connection.recv(12, socket.MSG_DONTWAIT) == b"HTTP/1.1 408"


def test_timeout_excludes_the_handler_and_restarts_for_the_next_request(connection):
    connection.sendall(b"GET /slow HTTP/1.1\r\nHost: x\r\n\r\n" + HEADERS)
    responses = read_until_closed(connection)
    assert responses.startswith(b"HTTP/1.1 200") and b"HTTP/1.1 408" in responses


def test_client_that_does_not_read_is_dropped(server, connection):
    connection.sendall(b"GET /large HTTP/1.1\r\nHost: x\r\n\r\n")
    assert connection.recv(12) == b"HTTP/1.1 200"
    for _ in range(1200):
        if not server.server_state.connections:
            break
        threading.Event().wait(0.05)
    assert not server.server_state.connections
