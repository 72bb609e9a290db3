"""A monitor on a lab host, and the tool calls that add a polling and await its result."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from support.lab import Host
from support.paths import built
from support.processes import PATIENCE_SECONDS, StdioSession, stdio_server


class Watcher:
    def __init__(self, session: StdioSession, pid: int):
        self._session = session
        self._nodes: dict[str, str] = {}
        self.pid = pid
        self.names: list[str] = []

    def call(self, tool: str, **arguments):
        request = self._session.request("tools/call", {"name": tool, "arguments": arguments})
        result = self._session.result(request)
        assert not result.get("isError"), result
        return json.loads(result["content"][0]["text"])

    def add(self, host: str, kind: str, mode: str = "", params: str = "", **more) -> str:
        """Returns the new polling's name."""
        if host not in self._nodes:
            self._nodes[host] = self.call("add_node", name=f"node{len(self._nodes)}", ip=host)["ID"]
        name = f"check{len(self.names)}"
        self.names.append(name)
        polling = {"type": kind, "mode": mode, "params": params, "timeout": 10, "retry": 0, **more}
        self.call("add_polling", node=self._nodes[host], name=name, **polling)
        return name

    def row(self, name: str) -> dict:
        (row,) = self.call("get_polling_list", name_filter=f"^{name}$")
        return row

    def wait(self, name: str, state: str | None = None) -> dict:
        """The polling's row once it has a result, and that state if one is given."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not ((row := self.row(name))["Result"] and state in [None, row["State"]]):
            assert time.monotonic() < deadline, row
            time.sleep(0.02)
        return row

    def poll(self, host: str, kind: str, mode: str = "", params: str = "", **more) -> dict:
        return self.wait(self.add(host, kind, mode, params, **more))


@contextmanager
def watching(
    host: Host, directory: Path, prefix: Sequence[str] = (), *flags: str
) -> Iterator[Watcher]:
    """`prefix` is a command that ends by executing its arguments, such as `env`."""
    pid_file = directory / "pid"
    note_pid = ["sh", "-c", 'echo $$ >"$0"; exec "$@"', pid_file]
    monitor = [built("network-mcp"), "stdio", "--data-dir", directory / "data", *flags]
    with stdio_server(host.command(*prefix, *note_pid, *monitor)) as session:
        yield Watcher(session, int(pid_file.read_text()))
