"""Hosts and routers in network namespaces, joined by veth pairs, with no route out.

A lab lives in a user namespace of its own, so it needs no root. Each namespace is held by a
process that reads a pipe from this one, so nothing outlives the tests, even if they are killed.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

Command = Sequence[str | Path]

WITHOUT_CAPABILITIES = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]

HOST_SETTINGS = {
    # Addresses are usable at once, and every ICMP error that is due is sent.
    "ipv6/conf/default/accept_dad": "0",
    "ipv4/icmp_ratemask": "0",
    "ipv6/icmp/ratemask": "",
    "ipv4/ip_default_ttl": "64",
}

SEND_SOCKET = """
import socket, sys
made = socket.socket()
socket.send_fds(socket.socket(fileno=int(sys.argv[1])), [b"."], [made.fileno()])
"""


def _tool(name: str) -> str:
    # Debian leaves sbin out of an ordinary user's PATH.
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    assert path, f"{name} is missing; scripts/install-peers installs it"
    return path


class Host:
    """A network namespace, with a mount namespace for its own resolver files."""

    def __init__(self, name: str, pid: int, directory: Path):
        self.name = name
        self.pid = pid
        self._directory = directory

    def command(self, *command: str | Path) -> Command:
        """The command line that runs `command` on this host."""
        enter = ["--user", "--net", "--mount", "--preserve-credentials"]
        return [_tool("nsenter"), f"--target={self.pid}", *enter, *command]

    def run(self, *command: str | Path, stdin: str = "", timeout: float = 60) -> str:
        done = subprocess.run(
            self.command(*command), input=stdin, capture_output=True, text=True, timeout=timeout
        )
        assert done.returncode == 0, f"{command} failed on {self.name}: {done.stdout}{done.stderr}"
        return done.stdout

    def tcp_socket(self) -> socket.socket:
        """A socket of this host, with which the test's own process can listen or connect there."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            send = self.command(sys.executable, "-Sc", SEND_SOCKET, str(theirs.fileno()))
            subprocess.run(send, pass_fds=[theirs.fileno()], check=True, timeout=60)
            _, (descriptor,), _, _ = socket.recv_fds(ours, 1, 1, socket.MSG_CMSG_CLOEXEC)
        return socket.socket(fileno=descriptor)

    def ip(self, *commands: str) -> None:
        self.run(_tool("ip"), "-batch", "-", stdin="\n".join(commands) + "\n")

    def nft(self, ruleset: str) -> None:
        self.run(_tool("nft"), ruleset)

    def counter(self, table: str, name: str) -> int:
        """How many packets a named counter of an `inet` table has seen."""
        listing = json.loads(self.run(_tool("nft"), "--json", "list counter inet", table, name))
        return listing["nftables"][-1]["counter"]["packets"]

    def sysctl(self, settings: dict[str, str]) -> None:
        """Names are paths under /proc/sys/net."""
        writes = (f"echo '{value}' >/proc/sys/net/{name}" for name, value in settings.items())
        self.run("sh", "-ec", "\n".join(writes))

    def replace_file(self, path: str, text: str) -> None:
        """Changes what this host alone reads at `path`."""
        replacement = self._directory / f"{self.name}-{Path(path).name}"
        replacement.write_text(text)
        self.run("mount", "--bind", replacement, path)


class Lab(ExitStack):
    def __init__(self, directory: Path):
        super().__init__()
        self._directory = directory
        self._outermost = self._hold("lab", [_tool("unshare"), "-rnm"])

    def host(self, name: str, names: dict[str, str] | None = None) -> Host:
        """`names` maps the host names that it can resolve to their addresses."""
        host = self._hold(name, self._outermost.command(_tool("unshare"), "-nm"))
        host.sysctl(HOST_SETTINGS)
        host.ip("link set lo up")
        entries = {"localhost": "127.0.0.1", **(names or {})}
        host.replace_file("/etc/hosts", "".join(f"{ip} {key}\n" for key, ip in entries.items()))
        host.replace_file("/etc/nsswitch.conf", "hosts: files dns\n")
        host.replace_file("/etc/resolv.conf", "nameserver 127.0.0.1\n")
        # A name cache's socket in /run would carry look-ups out of the lab.
        host.run("mount", "-t", "tmpfs", "tmpfs", "/run")
        return host

    def router(self, name: str) -> Host:
        router = self.host(name)
        router.sysctl({"ipv4/ip_forward": "1", "ipv6/conf/all/forwarding": "1"})
        return router

    def link(self, ends: dict[Host, Sequence[str]], mtu: int = 1500) -> None:
        """Joins two hosts, given with CIDR addresses. Each interface is named after its far end."""
        left, right = ends
        self._outermost.ip(
            f"link add {right.name} netns {left.pid} type veth peer {left.name} netns {right.pid}"
        )
        for near, far in [(left, right), (right, left)]:
            additions = (f"address add {address} dev {far.name}" for address in ends[near])
            near.ip(f"link set {far.name} mtu {mtu} up", *additions)

    def _hold(self, name: str, unshare: Command) -> Host:
        command = [*unshare, "sh", "-c", "echo entered; exec cat"]
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.enter_context(holder)
        # Until this line arrives, the process may still be in the machine's own network.
        assert holder.stdout.readline() == b"entered\n", "the lab needs `unshare -rnm` to work"
        return Host(name, holder.pid, self._directory)
