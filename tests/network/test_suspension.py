"""A suspended holder of the data directory holds up no other process."""

import json
import os
import pty
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from sdk_monitor import Installation

from support.paths import built
from support.processes import stdio_server, wait_until


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path, None)


def command(installation: Installation) -> list:
    return [built("network-mcp"), "stdio", "--data-dir", installation.data]


def is_suspended(process: subprocess.Popen) -> bool:
    return Path(f"/proc/{process.pid}/stat").read_text().rsplit(") ", 1)[1].startswith("T")


def holder_id(installation: Installation) -> int | None:
    monitor = json.loads(installation.status("--json"))["monitor"]
    return monitor and monitor["pid"]


@contextmanager
def holder(installation: Installation, stdin=subprocess.PIPE):
    with subprocess.Popen(command(installation), stdin=stdin) as process:
        try:
            wait_until((installation.data / "relay.sock").exists)
            assert holder_id(installation) == process.pid
            yield process
        finally:
            process.kill()


def suspend(process: subprocess.Popen, how=signal.SIGSTOP) -> None:
    process.send_signal(how)
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])


def test_status_another_stdio_and_serve_each_resume_it(installation):
    with holder(installation) as first:
        suspend(first)
        assert holder_id(installation) == first.pid

        suspend(first)
        with stdio_server(command(installation)) as second:
            call = {"name": "add_node", "arguments": {"name": "a", "ip": "127.0.0.1"}}
            assert not second.result(second.request("tools/call", call)).get("isError")
            # Monitoring goes on with no call, too.
            suspend(first)
            wait_until(lambda: not is_suspended(first))

        suspend(first)
        with installation.serve() as (serve, _):
            assert holder_id(installation) == serve.pid


def test_on_a_terminal_it_gives_up_the_monitor_until_it_is_resumed(installation):
    keyboard, terminal = pty.openpty()
    with open(keyboard), open(terminal), holder(installation, terminal) as first:
        suspend(first, signal.SIGTSTP)
        assert holder_id(installation) is None and is_suspended(first)
        first.send_signal(signal.SIGCONT)
        wait_until(lambda: holder_id(installation) == first.pid)
