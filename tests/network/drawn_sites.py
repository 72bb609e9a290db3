"""Sites for the map, as files to import. Their nodes are TCP ports on loopback."""

import json
import socket
import socketserver
import subprocess
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from support.paths import built
from support.processes import PATIENCE_SECONDS


class Port(ExitStack):
    """It answers until it is shut. It stays bound, so nothing else can take its number."""

    def __init__(self, address: str = "127.0.0.1"):
        super().__init__()
        self.address = address
        self._holder = self.enter_context(socket.socket())
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self._holder.bind((address, 0))
        self.number = self._holder.getsockname()[1]
        self._listening = self.enter_context(ExitStack())
        self.open()

    def open(self) -> None:
        self.shut()

        class Server(socketserver.TCPServer):
            allow_reuse_port = True

        server = Server((self.address, self.number), socketserver.BaseRequestHandler)
        self._listening.enter_context(server)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self._listening.callback(server.shutdown)

    def shut(self) -> None:
        self._listening.close()

    def fall_silent(self) -> None:
        """A shut port answers with a refusal. A listener whose queue is full drops each SYN."""
        self.shut()
        address = (self.address, self.number)
        self._listening.enter_context(socket.create_server(address, backlog=0, reuse_port=True))
        with suppress(TimeoutError):
            self._listening.enter_context(socket.create_connection(address, timeout=1))


class Site:
    def __init__(self) -> None:
        self.ids: dict[str, str] = {}
        self._nodes: list[dict] = []
        self._links: list[dict] = []

    def add(
        self, name: str, at: Port | str, behind: str = "", level: str = "high", **fields
    ) -> None:
        """A node at a bare address has no polling."""
        self.ids[name] = f"{len(self.ids) + 1:016x}"
        node = {"id": self.ids[name], "name": name, "ip": at, **fields}
        if isinstance(at, Port):
            polling = {"name": "TCP", "type": "tcp", "params": str(at.number), "level": level}
            timing = {"interval": 1, "timeout": 1, "retry": 0}
            node |= {"ip": at.address, "pollings": [polling | timing]}
        self._nodes.append(node)
        if behind:
            ends = [{"kind": "node", "id": self.ids[end], "port": ""} for end in (behind, name)]
            self._links.append({"source": "import", "ends": ends})

    def import_into(self, data: Path) -> None:
        file = data.with_name("site.json")
        file.write_text(json.dumps({"version": 1, "nodes": self._nodes, "links": self._links}))
        command = [built("network-mcp"), "import", file, "--data-dir", data]
        subprocess.run(command, check=True, capture_output=True, timeout=2 * PATIENCE_SECONDS)
