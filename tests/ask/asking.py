"""Running mcp-ask, and the servers to give it."""

import json
import shlex
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from support.lab import Command, Host
from support.paths import ROOT, built
from support.processes import PATIENCE_SECONDS, wait_until

PEERS = Path(__file__).parent / "peers"
LIBRARY = ROOT / "examples/library"
KEYS = {"OPENAI_API_KEY": "an-openai-key", "ANTHROPIC_API_KEY": "an-anthropic-key"}


def stdio(*command: str | Path) -> list[str]:
    return ["--stdio", shlex.join(map(str, command))]


def protobuf_mcp(project: Path = LIBRARY) -> list[str | Path]:
    return [built("protobuf-mcp"), "server", "--project", project]


def listen(host: Host, port: int = 0) -> socket.socket:
    listener = host.tcp_socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", port))
    listener.listen()
    return listener


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    def events(self, kind: str | None = None) -> list[dict]:
        """Of a run with --json."""
        events = map(json.loads, self.stdout.splitlines())
        return [event for event in events if kind in [None, event["type"]]]

    def texts(self, kind: str) -> list[str]:
        return [event["text"].strip() for event in self.events(kind)]

    @property
    def complaint(self) -> str:
        """The one line of a run that failed."""
        assert self.stdout == ""
        (line,) = self.stderr.splitlines()
        assert line.startswith("mcp-ask: ")
        return line


@dataclass
class Asker:
    """Runs mcp-ask on a host with only loopback, where no default URL leads anywhere."""

    host: Host
    home: Path
    flags: list[str] = field(default_factory=list)
    wrapper: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=lambda: dict(KEYS))

    def isolated(self, *command: str | Path) -> Command:
        basics = {"HOME": self.home, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        settings = (f"{name}={value}" for name, value in {**basics, **self.environment}.items())
        # The tests themselves may be run under nohup.
        options = ["-i", "--default-signal=HUP", f"--chdir={self.home}"]
        return self.host.command("env", *options, *settings, *command)

    def command(self, *arguments: str | Path) -> Command:
        return self.isolated(*self.wrapper, built("mcp-ask"), *self.flags, *arguments)

    def __call__(
        self, *arguments: str | Path, stdin: str = "", status: int = 0, timeout=PATIENCE_SECONDS
    ) -> Run:
        done = subprocess.run(
            self.command(*arguments),
            input=stdin.encode(),
            capture_output=True,
            timeout=timeout,
            start_new_session=True,
        )
        run = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert run.status == status, run.stdout + run.stderr
        return run

    @contextmanager
    def start(self, *arguments: str | Path, stdin=subprocess.DEVNULL) -> Iterator[subprocess.Popen]:
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(self.command(*arguments), start_new_session=True, **pipes) as child:
            try:
                yield child
            finally:
                child.kill()


def _is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Witness:
    """peers/witness.py, and what it saw."""

    def __init__(self, log: Path):
        self._log = log
        self.command = [sys.executable, "-S", str(PEERS / "witness.py"), str(log)]
        self.flags = stdio(*self.command)

    def _entries(self) -> list[dict]:
        lines = self._log.read_text().split("\n")[:-1] if self._log.exists() else []
        return [json.loads(line) for line in lines]

    @property
    def start(self) -> dict:
        return self._entries()[0]

    def received(self, method: str) -> list[dict]:
        return [entry for entry in self._entries() if entry.get("method") == method]

    @property
    def calls(self) -> list[tuple[str, dict]]:
        calls = [message["params"] for message in self.received("tools/call")]
        return [(call["name"], call.get("arguments") or {}) for call in calls]

    def check_that_the_call_was_cancelled(self) -> None:
        (call,) = self.received("tools/call")
        wait_until(lambda: self.received("notifications/cancelled"), self._entries)
        (cancellation,) = self.received("notifications/cancelled")
        assert cancellation["params"]["requestId"] == call["id"]

    def check_that_it_ended(self) -> None:
        pids = self.start["pids"]
        wait_until(lambda: not any(map(_is_running, pids)), lambda: f"one of {pids} is left")
