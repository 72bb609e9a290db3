"""The limits of docs/ask/reference.md, just past their edges."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest
from confined import check_that_it_says, confined, json_lines, long
from web_server import web_server

from support.paths import ROOT

MIB = 1 << 20


@pytest.fixture
def witness(tmp_path) -> list[str]:
    server = [sys.executable, "-S", ROOT / "tests/ask/peers/witness.py", tmp_path / "witness.log"]
    return ["--stdio", shlex.join(map(str, server))]


@contextmanager
def ollama(host, *turns: dict) -> Iterator[list[str]]:
    """Yields the flags for a model that says each turn in one piece."""
    script = iter(turns)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            reply = {"capabilities": ["completion", "tools"]}
            if self.path == "/api/chat":
                reply = {"message": {"role": "assistant", **next(script)}, "done": True}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode() + b"\n")

    with web_server(host, Handler) as url:
        yield ["--llm-url", url]


def events(host, witness, *turns: dict) -> list[dict]:
    with ollama(host, *turns) as model:
        return json_lines(host.command(*confined("mcp-ask", *model, *witness, "--json", "Why?")))


def test_the_33rd_call_of_a_turn_is_refused(host, witness):
    calls = [{"function": {"name": "echo", "arguments": {"text": str(it)}}} for it in range(33)]
    seen = events(host, witness, {"tool_calls": calls}, {"content": "Done."})
    *ran, last = (event["text"] for event in seen if event["type"] == "tool_result")
    assert ran == [str(it) for it in range(32)]
    assert "at most 32 calls" in last


@pytest.mark.parametrize(("size", "answer"), [(MIB - 5, "First"), (MIB - 4, "Second")])
def test_a_turn_over_1_mib_counts_as_cut_off(host, witness, size, answer):
    seen = events(
        host, witness, {"thinking": "a" * size, "content": "First"}, {"content": "Second"}
    )
    assert [event["text"] for event in seen if event["type"] == "answer"] == [answer]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--call", "echo", "--args", json.dumps({"text": "a", "times": 16 * MIB})], "16 MiB"),
        long(["--stdio", "sleep 600", "--list-tools"], "no answer in 60 s"),
        long(["--call", "hang"], "in 300 s"),
    ],
)
def test_a_server_past_a_limit_fails_with_the_limit(host, witness, flags, words):
    check_that_it_says(host.command(*confined("mcp-ask", *witness, *flags, seconds=360)), 1, words)
