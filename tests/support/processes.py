"""Servers as child processes. Every wait has a deadline, and every child is ended."""

import itertools
import json
import queue
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

PATIENCE_SECONDS = 60


def wait_until(condition: Callable[[], object], explain: Callable[[], object] = str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)


def _lines(stream: IO[str]) -> Iterator[str]:
    """Reads in the background from now on, so that the child never blocks on a full pipe."""
    lines: queue.Queue[str | None] = queue.Queue()

    def read() -> None:
        for line in stream:
            lines.put(line)
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    return iter(lambda: lines.get(timeout=PATIENCE_SECONDS), None)


@contextmanager
def _child(command: Sequence[str | Path], **pipes: int) -> Iterator[subprocess.Popen]:
    child = subprocess.Popen(command, encoding="utf-8", **pipes)
    try:
        yield child
    finally:
        child.kill()
        child.wait()


@contextmanager
def http_server(command: Sequence[str | Path]) -> Iterator[str]:
    """Yields the URL that the server announces, and checks that SIGTERM ends it cleanly."""
    with _child(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        log = ""
        for line in _lines(child.stderr):
            log += line
            if announced := re.search(r"listening on (https?://[^/\s]+)", line):
                break
        else:
            raise AssertionError(f"the server ended before it listened:\n{log}")
        yield announced[1]
        child.terminate()
        assert child.wait(PATIENCE_SECONDS) == 0


class StdioSession:
    """JSON-RPC lines, sent without waiting for earlier answers."""

    def __init__(self, child: subprocess.Popen):
        self._input = child.stdin
        self._output = _lines(child.stdout)
        self._ids = itertools.count(1)
        self.responses: dict[int, dict] = {}
        self.notifications: list[dict] = []

    def notify(self, method: str, params: dict) -> None:
        self._write({"method": method, "params": params})

    def request(self, method: str, params: dict) -> int:
        request_id = next(self._ids)
        self._write({"id": request_id, "method": method, "params": params})
        return request_id

    def result(self, request_id: int) -> dict:
        while request_id not in self.responses:
            self.receive()
        response = self.responses[request_id]
        assert "result" in response, response
        return response["result"]

    def receive(self) -> None:
        message = json.loads(next(self._output))
        if "id" in message:
            self.responses[message["id"]] = message
        else:
            self.notifications.append(message)

    def _write(self, message: dict) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._input, flush=True)


@contextmanager
def stdio_server(command: Sequence[str | Path]) -> Iterator[StdioSession]:
    """Yields an initialized session, and checks that the end of input ends the server cleanly."""
    with _child(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        session = StdioSession(child)
        client = {"name": "peer-tests", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        session.result(session.request("initialize", hello))
        session.notify("notifications/initialized", {})
        yield session
        child.stdin.close()
        assert child.wait(PATIENCE_SECONDS) == 0
