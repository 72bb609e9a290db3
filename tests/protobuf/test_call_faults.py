"""Replies that no sound server gives, from mocks on loopback."""

import json
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socketserver import BaseRequestHandler, TCPServer

import pytest
from calling import AUTHORIZATION, TOKEN, command, delimited, tools

from support.paths import peer

MESSAGE = delimited(1, b"a")


def frame(content: bytes, flags: int = 0) -> bytes:
    return bytes([flags]) + len(content).to_bytes(4, "big") + content


def response(content_type: str, body: bytes, status="200 OK", extra="", length=None) -> bytes:
    head = f"content-type: {content_type}\r\ncontent-length: {length or len(body)}\r\n{extra}"
    return f"HTTP/1.1 {status}\r\n{head}\r\n".encode() + body


@contextmanager
def mock(reply: bytes) -> Iterator[tuple[str, list[bytes]]]:
    """An HTTP/1 server that sends `reply` and hangs up. Yields its address and its requests."""
    requests = []

    class Handler(BaseRequestHandler):
        def handle(self):
            request = self.request.recv(65536)
            if request.startswith(b"POST"):
                requests.append(request)
                self.request.sendall(reply)
            else:
                self.request.sendall(response("text/plain", b"", "400 Bad Request"))

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}", requests
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def call():
    with tools() as call:
        yield call


WEB, STREAM = "application/grpc-web+proto", "application/connect+proto"
ONE, OK = frame(MESSAGE), frame(b"grpc-status: 0\r\n", 0x80)
PAGE = f"<html><title>Sign in ({TOKEN})</title></html>".encode()
FAULTS = {
    "no reply": ("connect Unary", b"", 0, "may have run"),
    "cut body": ("connect Unary", response("application/proto", MESSAGE, length=9), 0, "may have"),
    "no end": ("connect Download", response(STREAM, ONE), 1, "without its status"),
    "no trailers": ("grpc-web Download", response(WEB, ONE), 1, "without its status"),
    "cut frame": ("grpc-web Download", response(WEB, ONE + ONE[:-1]), 1, "inside a message"),
    "no frame": ("grpc-web Download", response(WEB, ONE + b"hello"), 1, "no frame"),
    "huge frame": ("grpc-web Download", response(WEB, ONE + b"\0\xff\0\0\0"), 1, "16 MiB"),
    "no response": ("grpc-web Unary", response(WEB, OK), 0, "promise one"),
    "two responses": ("grpc-web Unary", response(WEB, ONE + ONE + OK), 2, "promise one"),
    "odd code": ("grpc-web Unary", response(WEB, frame(b"grpc-status:x", 0x80)), 0, "UNKNOWN"),
    "error ok": (
        "connect Download",
        response(STREAM, frame(b'{"error": {"code": "ok"}}', 2)),
        0,
        "UNKNOWN",
    ),
    "bad gzip": (
        "grpc-web Download",
        response(WEB, frame(b"plain", 1), extra="grpc-encoding: gzip\r\n"),
        0,
        "decompressed",
    ),
    "page": (
        "connect Unary",
        response("text/html", PAGE),
        0,
        "a web page, not in connect; check the port and the protocol. It said: Sign in (<auth",
    ),
    "proxy": ("grpc-web Unary", response("text/html", PAGE, "502 Bad Gateway"), 0, "may have run"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_reply_is_a_failure_that_is_named_and_not_retried(call, fault):
    route, reply, kept, words = FAULTS[fault]
    protocol, name = route.split()
    with mock(reply) as (address, requests):
        arguments = {"name": name, "address": address, "protocol": protocol}
        answer = call("call_rpc", **arguments, headers=[AUTHORIZATION])
    assert not answer["success"] and answer["status"] != "OK" and words in answer["message"]
    assert answer["responses"] == [{"text": "a"}] * kept
    assert len(requests) == 1 and TOKEN not in json.dumps(answer)


def test_odd_trailers_keep_their_code(call):
    lines = b"Grpc-Status: 5\r\ngrpc-message: %82%a0\r\ngrpc-status-details-bin: !\r\na: 1\r\na: 2"
    with mock(response(WEB, frame(lines, 0x80))) as (address, _):
        answer = call("call_rpc", name="Unary", address=address, protocol="grpc-web")
    assert (answer["status"], answer["metadata"]) == ("NOT_FOUND", {"a": "1, 2"})
    assert answer["warnings"] == ["the server sent malformed error details"]


def test_no_redirect_is_followed_and_no_proxy_is_used():
    with mock(response("application/proto", MESSAGE)) as (other, strays):
        moved = response("text/plain", b"", "307 Moved", f"location: http://{other}/\r\n")
        names = ["http_proxy", "HTTP_PROXY", "ALL_PROXY", "grpc_proxy"]
        proxies = dict.fromkeys(names, f"http://{other}") | {"no_proxy": "", "NO_PROXY": ""}
        with mock(moved) as (address, requests):
            done = command("call", "Unary", address, "--protocol", "connect", **proxies)
    assert done.returncode == 2 and "a redirect is never followed" in done.stderr
    assert (len(requests), strays) == (1, [])


def test_a_closed_port_and_a_silent_one_say_that_nothing_was_sent(call):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        arguments = {"name": "Unary", "address": f"127.0.0.1:{held.getsockname()[1]}"}
        refused = call("call_rpc", **arguments)
        held.listen()
        silent = call("call_rpc", **arguments, timeout=0.5)
    assert "refused the connection" in refused["message"]
    assert "within the timeout" in silent["message"]
    for answer in [refused, silent]:
        assert answer["status"] == "UNAVAILABLE" and "No request was sent" in answer["message"]


BROKEN_HTTP2 = """
const server = require("node:http2").createServer().on("stream", (stream, headers) => {
  stream.on("error", () => {}).resume();
  stream.respond({ "content-type": "application/grpc" });
  const end = headers["x-reset"] ? () => stream.destroy(new Error()) : () => stream.end();
  stream.write(Buffer.from([0, 0, 0, 0, 0]), end);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
"""


def test_a_grpc_reply_without_trailers_is_never_ok(call):
    with subprocess.Popen([peer("bin/node"), "-e", BROKEN_HTTP2], stdout=subprocess.PIPE) as node:
        try:
            arguments = {"name": "Unary", "address": f"127.0.0.1:{int(node.stdout.readline())}"}
            ended = call("call_rpc", **arguments)
            reset = call("call_rpc", **arguments, headers=["x-reset: yes"])
        finally:
            node.kill()
    assert (ended["status"], ended["responses"]) == ("INTERNAL", [{}])
    assert "without its status" in ended["message"]
    assert reset["status"] == "UNAVAILABLE" and "may have run" in reset["message"]
