"""`network-mcp` on loopback, with the Python SDK as its client, and a record of all it says."""

import asyncio
import functools
import json
import os
import re
import signal
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from support.paths import built
from support.processes import PATIENCE_SECONDS


def run_async(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


async def eventually(look: Callable[[], Awaitable]):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := await look()):
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.05)
    return found


class Session:
    def __init__(self, client: Client, replies: list[str]):
        self._client = client
        self._replies = replies

    async def attempt(self, tool: str, **arguments) -> tuple[bool, str]:
        """Whether the call failed, and its first text."""
        result = await self._client.call_tool(tool, arguments)
        self._replies.append(result.model_dump_json())
        return result.is_error, result.content[0].text

    async def call(self, tool: str, **arguments):
        is_error, text = await self.attempt(tool, **arguments)
        assert not is_error, text
        return json.loads(text)


class Installation:
    """A data directory and a database, which outlive the processes that use them."""

    def __init__(self, directory: Path, database: str | None, log_level: str = "trace"):
        self.data = directory / "data"
        self.data.mkdir()
        self.replies: list[str] = []
        self._log = directory / "log"
        self._log.touch()
        self._flags = [
            "--data-dir",
            str(self.data),
            "--toolsets",
            "core,logs,diagnose,manage,snmp-write",
        ]
        self._store = ["--database", database] if database else []
        self.environment = {"PATH": os.environ["PATH"], "RUST_LOG": log_level}

    def log(self) -> str:
        return self._log.read_text()

    def status(self, *flags: str) -> str:
        command = [built("network-mcp"), "status", "--data-dir", self.data, *self._store, *flags]
        with self._log.open("a") as log:
            return subprocess.check_output(
                command, stderr=log, env=self.environment, text=True, timeout=PATIENCE_SECONDS
            )

    @contextmanager
    def serve(self) -> Iterator[tuple[subprocess.Popen, str]]:
        """Yields the process and its URL. Unless it was killed, SIGTERM must end it cleanly."""
        command = [
            built("network-mcp"),
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--web",
            "off",
            *self._flags,
            *self._store,
        ]
        start = len(self.log())
        with (
            self._log.open("a") as log,
            subprocess.Popen(command, stderr=log, env=self.environment) as process,
        ):
            try:
                deadline = time.monotonic() + PATIENCE_SECONDS
                while not (url := re.search(r"listening on (\S+)\n", self.log()[start:])):
                    assert process.poll() is None and time.monotonic() < deadline, self.log()
                    time.sleep(0.02)
                yield process, url[1]
                process.terminate()
                assert process.wait(PATIENCE_SECONDS) in [0, -signal.SIGKILL]
            finally:
                process.kill()

    @asynccontextmanager
    async def over_http(self, url: str) -> AsyncIterator[Session]:
        async with (
            httpx2.AsyncClient(timeout=30, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            yield Session(client, self.replies)

    @asynccontextmanager
    async def over_stdio(self) -> AsyncIterator[Session]:
        server = StdioServerParameters(
            command=str(built("network-mcp")),
            args=["stdio", *self._flags, *self._store],
            env=self.environment,
        )
        with self._log.open("a") as log:
            async with Client(stdio_client(server, errlog=log)) as client:
                yield Session(client, self.replies)
