"""An SQLite store on a small tmpfs, with the default quotas, which are far larger."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cluster import settles
from test_durability import assert_sound
from twsnmp_site import connect

from support.lab import Lab
from support.paths import built

MIB = 1 << 20
# Random text does not compress. Each burst fits in a socket's buffer.
FLOOD = """
import os, socket, sys, time
sender = socket.socket(type=socket.SOCK_DGRAM)
for number in range(int(sys.argv[1]) * 256):
    sender.sendto(b"<13>app: " + os.urandom(2048).hex().encode(), ("127.0.0.1", 5514))
    if number % 16 == 0:
        time.sleep(0.008)
"""

# It ends as a crash does, with a log that the file has no room to take in.
FILL_THE_STORE = """
import os, sqlite3, sys, time
store = sqlite3.connect(sys.argv[1])
try:
    for _ in range(1000):
        row = time.time_ns(), os.urandom(100_000)
        store.execute("INSERT INTO syslog (time, site, data) VALUES (?, 'default', ?)", row)
        store.execute("UPDATE usage SET bytes = bytes + 100064 WHERE name = 'syslog'")
        store.execute("UPDATE nodes SET description = ?", [str(row[0])])
        store.commit()
        last = row[0]
except sqlite3.OperationalError:
    print(last, flush=True)
    os._exit(0)
"""
FORMATS = Path(__file__).parents[2] / "crates/net/store/tests/formats"


class Disk:
    def __init__(self, lab: Lab, directory: Path, megabytes: int):
        self.host, self._directory, self.path = lab.host("monitor"), directory, directory / "disk"
        self.path.mkdir()
        self.host.run("mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", self.path)
        self.outside = Path(f"/proc/{self.host.pid}/root{self.path}")

    def monitor(self, config: str = ""):
        flags = ["--database", f"sqlite:{self.path}/network-mcp.db", "--syslog", "127.0.0.1:5514"]
        return connect(self.host, self._directory, *flags, config=config)

    def flood(self, megabytes: int) -> None:
        self.host.run(sys.executable, "-Sc", FLOOD, str(megabytes))

    def fill_the_store(self) -> str:
        """Returns the description that the last commit gave to the nodes."""
        store = self.path / "network-mcp.db"
        return self.host.run(sys.executable, "-c", FILL_THE_STORE, store).strip()

    def fill(self) -> None:
        self.host.run("sh", "-c", '! cat /dev/zero >>"$0"', self.path / "other")
        assert self.free() == 0

    def free(self) -> int:
        status = os.statvfs(self.outside)
        return status.f_bavail * status.f_frsize

    def size_of_store(self) -> int:
        return (self.outside / "network-mcp.db").stat().st_size


@pytest.fixture
def disk(tmp_path):
    with Lab(tmp_path) as lab:
        yield Disk(lab, tmp_path, 24)


def names(client) -> list[str]:
    return [node["Name"] for node in client.call("get_node_list")]


def test_a_flood_of_syslog_leaves_a_reserve_and_costs_only_old_syslog(disk, tmp_path):
    with disk.monitor() as client:
        client.call("add_node", name="before", ip="127.0.0.1")
        disk.flood(40)
        disk.host.run("logger", "--udp", "--server", "127.0.0.1", "--port", "5514", "the newest")
        settles(lambda: len(client.call("search_syslog", message_filter="newest")), 1)
        assert disk.free() > 3 * MIB and disk.size_of_store() > 10 * MIB
        client.call("add_node", name="after", ip="127.0.0.1")
        assert len(client.call("search_event_log", type_filter="mcp")) == 2
        assert "down to its reserve of 6 MiB" in str(client.call("get_status")["monitor"])
    assert "disk is full" not in (tmp_path / "log").read_text()


@pytest.mark.parametrize("has_spare", [True, False])
def test_with_no_byte_free_it_starts_and_trims(has_spare, disk, tmp_path):
    with disk.monitor() as client:
        client.call("add_node", name="before", ip="127.0.0.1")
        disk.flood(12)
    assert disk.size_of_store() > 6 * MIB
    if not has_spare:
        (disk.outside / "network-mcp.db-spare").unlink()
    disk.fill()
    with disk.monitor("[retention]\nsyslog_megabytes = 1\n") as client:
        settles(lambda: disk.size_of_store() < 3 * MIB, True)
        client.call("add_node", name="after", ip="127.0.0.1")
        assert names(client) == ["after", "before"] and client.call("search_syslog", limit=1)
    assert_sound(disk.outside, tmp_path / "copy")


def test_with_nothing_to_trim_it_starts_says_so_and_goes_on_when_there_is_room(disk, tmp_path):
    with disk.monitor() as client:
        client.call("add_node", name="before", ip="127.0.0.1")
    disk.fill()
    with disk.monitor() as client:
        assert names(client) == ["before"]
        assert "disk is full" in client.error("add_node", name="refused", ip="127.0.0.1")
        (disk.outside / "other").unlink()
        client.call("add_node", name="after", ip="127.0.0.1")
        settles(lambda: "the store at" in str(client.call("get_status")), False)
    assert_sound(disk.outside, tmp_path / "copy")


def test_a_store_of_an_older_format_that_filled_its_disk_starts_with_every_commit(disk, tmp_path):
    shutil.copy(FORMATS / "3.sqlite", disk.outside / "network-mcp.db")
    last = disk.fill_the_store()
    disk.fill()
    with disk.monitor() as client:
        assert {node["Description"] for node in client.call("get_node_list")} == {last}
        settles(lambda: disk.free() > 3 * MIB, True)
        client.call("add_node", name="after", ip="127.0.0.1")
    assert_sound(disk.outside, tmp_path / "copy")


def test_an_older_format_with_no_room_says_how_much_it_needs_and_starts_with_that(disk):
    shutil.copy(FORMATS / "1.sqlite", disk.outside / "network-mcp.db")
    (disk.outside / "room").write_bytes(bytes(4 * MIB))
    disk.fill()
    command = disk.host.command(built("network-mcp"), "serve", "--data-dir", disk.path)
    refusal = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert refusal.returncode == 1 and "free 4 MiB" in refusal.stderr
    (disk.outside / "room").unlink()
    with disk.monitor() as client:
        assert names(client) == ["router", "web"]


def test_the_token_and_the_engine_id_wait_for_room_while_the_monitor_runs(disk, tmp_path):
    with disk.monitor() as client:
        client.call("add_node", name="before", ip="127.0.0.1")
    users = '[trap_users.ops]\nauth_protocol = "SHA"\nauth_password = "long enough"\n'
    (disk.outside / "network-mcp.toml").write_text(f'trap = "127.0.0.1:1162"\n{users}')
    (disk.outside / "engine-id").touch()
    disk.fill()
    flags = ["--data-dir", disk.path, "--default-token-file", disk.path / "token"]
    command, log = disk.host.command(built("network-mcp"), "serve", *flags), tmp_path / "serve.log"
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            settles(lambda: "no room for the token" in log.read_text(), True)
            assert "monitoring" in log.read_text() and "listening" not in log.read_text()
            (disk.outside / "other").unlink()
            settles(lambda: "listening on" in log.read_text(), True)
            settles((disk.outside / "engine-id").exists, True)
        finally:
            process.kill()
    assert len((disk.outside / "token").read_text().strip()) == 32
    assert f"informs is {(disk.outside / 'engine-id').read_text()}" in log.read_text()
