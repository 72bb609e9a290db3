"""The SQLite store through `kill -9` and a full disk."""

import itertools
import random
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from json import JSONDecodeError
from pathlib import Path

import pytest
from cluster import Monitor, install, settles
from twsnmp_site import connect

from support.lab import Lab
from support.paths import built


def assert_sound(directory: Path, scratch: Path) -> None:
    """Looks at a copy, so that it is still the monitor that recovers the original."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    for file in directory.glob("network-mcp.db*"):
        shutil.copy(file, scratch)
    with closing(sqlite3.connect(f"file:{scratch}/network-mcp.db?mode=rw", uri=True)) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert store.execute("PRAGMA foreign_key_check").fetchall() == []


class Writer:
    """Adds, changes and removes nodes of its own. A description of `None` is a missing node."""

    def __init__(self, name: str):
        self._name = name
        self._random = random.Random(name)
        self._numbers = itertools.count()
        self._stored: dict[str, str] = {}
        self._in_doubt: tuple[str, str | None] | None = None
        self.acknowledged = 0

    def _note(self, name: str, description: str | None) -> None:
        self._stored[name] = description
        self._stored = {name: text for name, text in self._stored.items() if text}

    def write_until_cut_off(self, monitor: Monitor) -> None:
        with suppress(OSError, HTTPException, JSONDecodeError):
            for number in self._numbers:
                name = f"{self._name}-{self._random.randrange(8)}"
                # Some take several pages.
                text = str(number).ljust(self._random.choice([1, 4000]), ".")
                if name in self._stored and self._random.random() < 0.3:
                    self._in_doubt = name, None
                    monitor.call("remove", kind="node", id=name)
                elif name in self._stored:
                    self._in_doubt = name, text
                    monitor.call("update_node", id=name, description=text)
                else:
                    self._in_doubt = name, text
                    monitor.call("add_node", name=name, ip="127.0.0.1", description=text)
                self._note(*self._in_doubt)
                self.acknowledged += 1

    def check(self, monitor: Monitor) -> None:
        nodes = monitor.call("get_node_list", name_filter=f"^{self._name}-")
        found = {node["Name"]: node["Description"] for node in nodes}
        if self._in_doubt and found.get(self._in_doubt[0]) == self._in_doubt[1]:
            self._note(*self._in_doubt)
        assert found == self._stored
        # A node and its ping are one change.
        pings = monitor.call("get_polling_list", node_name_filter=f"^{self._name}-")
        assert sorted(ping["NodeName"] for ping in pings) == sorted(found)


@pytest.mark.parametrize("kills", [10, pytest.param(200, marks=pytest.mark.long)])
def test_kills_at_random_moments_lose_no_acknowledged_write(kills, website, tmp_path):
    installation, moments = install(tmp_path / "monitor", None), random.Random(kills)
    writers = [Writer(name) for name in "abc"]
    with Monitor(installation) as monitor:
        for number in range(10):
            website.watch(monitor, f"web-{number}", interval=1)

    for _ in range(kills):
        with Monitor(installation) as monitor, ThreadPoolExecutor() as pool:
            for writer in writers:
                writer.check(monitor)
            writing = [pool.submit(writer.write_until_cut_off, monitor) for writer in writers]
            time.sleep(moments.uniform(0, 1))
            monitor.process.kill()
            for writer in writing:
                writer.result()
        if moments.random() < 0.5:
            # One more, amid the recovery from that one or the folding of the journal.
            serve = [built("network-mcp"), "serve", "--listen", "127.0.0.1:0"]
            with subprocess.Popen([*serve, "--data-dir", installation.data]) as process:
                time.sleep(moments.uniform(0, 0.3))
                process.kill()
        assert_sound(installation.data, tmp_path / "copy")

    with Monitor(installation) as monitor:
        for writer in writers:
            writer.check(monitor)
            assert writer.acknowledged > kills
        assert "the store" not in str(monitor.health())


def test_a_full_disk_is_a_clear_error_and_all_catches_up_when_there_is_room(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    with Lab(tmp_path) as lab:
        host = lab.host("monitor")
        host.run("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
        with connect(host, tmp_path, "--database", f"sqlite:{disk}/network-mcp.db") as client:

            def health() -> dict:
                return client.call("get_status")["monitor"]

            client.call("add_node", name="before", ip="127.0.0.1")
            polling = client.polling("before", "ping", name="quick", interval=1)
            host.run("sh", "-c", '! cat /dev/zero >"$0"', disk / "ballast")

            error = client.error("add_node", name="refused", ip="127.0.0.1")
            assert "disk is full" in error and "free some disk space" in error
            settles(lambda: "disk is full" in str(health()), True)
            stored, polls = len(client.call("get_polling_log", id=polling)), health()["polls"]
            settles(lambda: health()["polls"] >= polls + 4, True)

            host.run("rm", disk / "ballast")
            client.call("add_node", name="after", ip="127.0.0.1")
            # The node's other ping may be one of the four, and the last may still be running.
            assert len(client.call("get_polling_log", id=polling)) >= stored + 2
            assert "the store" not in str(health()) and health()["dropped"] == 0

        assert_sound(Path(f"/proc/{host.pid}/root{disk}"), tmp_path / "copy")
        with connect(host, tmp_path, "--database", f"sqlite:{disk}/network-mcp.db") as client:
            assert [node["Name"] for node in client.call("get_node_list")] == ["after", "before"]
