"""A monitor with both receivers on loopback, and ways to send to them."""

import os
import re
import socket
import subprocess
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from sdk_monitor import Installation, Session, eventually

from support.processes import PATIENCE_SECONDS


@dataclass
class Receiver:
    session: Session
    syslog_port: int
    trap_port: int
    home: Path

    async def call(self, tool: str, **arguments):
        return await self.session.call(tool, **arguments)

    async def rows(self, tool: str, count: int, **filters) -> list[dict]:
        """Waits until there are that many."""

        async def look():
            found = await self.call(tool, **filters)
            return len(found) >= count and found

        found = await eventually(look)
        assert len(found) == count, found
        return found

    async def counts(self, log: str) -> dict:
        return (await self.call("get_status"))["monitor"][log]

    def datagrams(self, *lines: bytes, source: str = "127.0.0.1", port: int | None = None) -> None:
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.bind((source, 0))
            for line in lines:
                sender.sendto(line, ("127.0.0.1", port or self.syslog_port))

    def stream(self, data: bytes) -> None:
        with socket.create_connection(("127.0.0.1", self.syslog_port), PATIENCE_SECONDS) as sender:
            sender.sendall(data)

    def net_snmp(self, program: str, options: str, *trap: str) -> int:
        """The exit status of `snmptrap` or `snmpinform`."""
        command = [program, "-m", "", "-r1", "-t1", *options.split(), f"127.0.0.1:{self.trap_port}"]
        environment = {"PATH": os.environ["PATH"], "SNMP_PERSISTENT_DIR": str(self.home)}
        done = subprocess.run([*command, *trap], env=environment, timeout=PATIENCE_SECONDS)
        return done.returncode


@asynccontextmanager
async def receiving(installation: Installation, config: str = ""):
    addresses = 'syslog = "127.0.0.1:0"\ntrap = "127.0.0.1:0"\n'
    (installation.data / "network-mcp.toml").write_text(addresses + config)
    with installation.serve() as (_, url):
        syslog, trap = re.findall(r"receiving \w+ on [\d.]+:(\d+)", installation.log())[-2:]
        async with installation.over_http(url) as session:
            yield Receiver(session, int(syslog), int(trap), installation.data.parent / "snmp")
