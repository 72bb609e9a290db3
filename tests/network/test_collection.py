"""get_interfaces and locate, against the tables of devices that snmpsim serves."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from snmp_agents import Tools, monitor, start_agent
from test_snmp_recordings import LARGE, SMALL, unpack

from support.lab import Lab
from support.paths import peer
from support.processes import wait_until

IF_ENTRY = "1.3.6.1.2.1.2.2.1"
IF_X_ENTRY = "1.3.6.1.2.1.31.1.1.1"
BRIDGE = "1.3.6.1.2.1.17"
PASSWORD = "a-long-password"

# How many MAC addresses each has learned, and their VLANs.
LEARNED = {
    "arista-7150": (25, {1, 40, 41, 80, 90}),
    "cisco-c3750": (15, {None}),
    "dlink-des3038": (28, {602, 2004}),
    "juniper-mx960": (6, {None}),
}


@contextmanager
def served(data: Path, directory: Path) -> Iterator[Tools]:
    snmpsim = [
        *["env", "SNMPSIM_ALLOW_ROOT=true", peer("python/bin/snmpsim-command-responder")],
        *[f"--cache-dir={directory}", "--log-level=error", "--v3-engine-id=auto"],
        *[f"--data-dir={data}", "--v3-user=ops", "--v3-auth-proto=SHA", "--v3-priv-proto=AES"],
        *[f"--v3-auth-key={PASSWORD}", f"--v3-priv-key={PASSWORD}"],
        "--agent-udpv4-endpoint=127.0.0.1:161",
    ]
    with Lab(directory) as lab:
        host = lab.host("device")
        start_agent(lab, host, directory / "snmpsim.log", 161, *snmpsim)
        with monitor(host, directory) as tools:
            yield tools


class Recording:
    def __init__(self, path: Path):
        self.rows = [
            line.split("|", 2) for line in path.read_text("latin-1").split("\n") if "|" in line
        ]

    def column(self, oid: str) -> dict[str, str]:
        return {
            name.removeprefix(f"{oid}."): bytes.fromhex(value).decode(errors="replace")
            if kind == "4x"
            else value
            for name, kind, value in self.rows
            if name.startswith(f"{oid}.")
        }

    def interfaces(self) -> dict[str, tuple[str, str, int | None]]:
        names, descriptions = self.column(f"{IF_X_ENTRY}.1"), self.column(f"{IF_ENTRY}.2")
        speeds, millions = self.column(f"{IF_ENTRY}.5"), self.column(f"{IF_X_ENTRY}.15")
        interfaces = {}
        for index, status in self.column(f"{IF_ENTRY}.8").items():
            speed = int(speeds[index])
            if speed in [0, 2**32 - 1]:
                speed = int(millions.get(index, 0)) * 10**6
            interfaces[index] = (
                (names.get(index) or descriptions[index]).strip("\0 "),
                {"1": "up", "4": "unknown"}.get(status, "down"),
                speed or None,
            )
        return interfaces

    def ports_by_mac(self) -> dict[str, set[str]]:
        indexes, interfaces = self.column(f"{BRIDGE}.1.4.1.2"), self.interfaces()
        ports = defaultdict(set)
        for table in [f"{BRIDGE}.4.3.1", f"{BRIDGE}.7.1.2.2.1"]:
            statuses = self.column(f"{table}.3")
            for index, port in self.column(f"{table}.2").items():
                if statuses[index] == "3":
                    mac = bytes(map(int, index.split(".")[-6:])).hex(":")
                    is_mapped = indexes[port] != "0"
                    name = interfaces[indexes[port]][0] if is_mapped else f"bridge port {port}"
                    ports[mac].add(name)
        return ports


def locations(tools: Tools, mac: str) -> list[dict]:
    """A slow switch's tables come after add_network has returned."""
    wait_until(lambda: tools.call("locate", address=mac)["locations"], lambda: mac)
    return tools.call("locate", address=mac)["locations"]


@pytest.mark.skipif("WIRELORE_CORPORA" not in os.environ, reason="WIRELORE_CORPORA is not set")
@pytest.mark.parametrize(
    "name", SMALL + [pytest.param(name, marks=pytest.mark.long) for name in LARGE]
)
def test_interfaces_and_switch_ports_are_those_of_the_devices_own_tables(name, tmp_path):
    data = unpack(name)
    recording = Recording(data / f"{name}.snmprec")
    with served(data, tmp_path) as tools:
        tools.call("add_network", name=name, ip="127.0.0.1", community=name)
        rows = tools.call("get_interfaces", node=name)["interfaces"]
        ours = {str(row["index"]): (row["name"], row["status"], row["speed_bps"]) for row in rows}
        assert len(ours) >= 2 and ours == recording.interfaces()

        learned, vlans = recording.ports_by_mac(), set()
        for mac, ports in learned.items():
            found = locations(tools, mac)
            assert {(it["switch"], it["port"]) for it in found} == {(name, it) for it in ports}, mac
            vlans |= {it["vlan"] for it in found}
        assert (len(learned), vlans) == LEARNED.get(name, (0, set()))


def write_recording(path: Path, values: dict[str, int | str]) -> None:
    rows = sorted(values.items(), key=lambda row: [int(arc) for arc in row[0].split(".")])
    path.write_text(
        "".join(f"{oid}|{2 if isinstance(value, int) else 4}|{value}\n" for oid, value in rows)
    )


@pytest.mark.parametrize(
    ("login", "whole", "of_vlan"),
    [
        ({"community": "campus"}, "campus", "campus@{}"),
        ({"snmp_mode": "v3authpriv", "user": "ops", "password": PASSWORD}, "self", "vlan-{}"),
    ],
    ids=["community", "context"],
)
def test_a_catalyst_is_asked_for_each_active_vlan(login, whole, of_vlan, tmp_path):
    def bridge(host: int, if_index: int) -> dict:
        return {f"{BRIDGE}.1.4.1.2.1": if_index, f"{BRIDGE}.4.3.1.2.2.0.0.0.0.{host}": 1}

    data = tmp_path / "recordings"
    data.mkdir()
    # 30 is suspended, and 40 does not answer.
    states = {1: 1, 20: 1, 30: 2, 40: 1, 1002: 1}
    values = {f"1.3.6.1.4.1.9.9.46.1.3.1.1.2.1.{vlan}": state for vlan, state in states.items()}
    for port in [1, 2]:
        values |= {f"{IF_ENTRY}.2.1010{port}": f"Gi0/{port}", f"{IF_ENTRY}.8.1010{port}": 1}
    write_recording(data / f"{whole}.snmprec", values | bridge(1, 10101))
    for vlan, host, if_index in [(1, 1, 10101), (20, 2, 10102), (30, 3, 10102), (1002, 3, 10102)]:
        write_recording(data / f"{of_vlan.format(vlan)}.snmprec", bridge(host, if_index))

    with served(data, tmp_path) as tools:
        tools.call("add_network", name="catalyst", ip="127.0.0.1", **login)
        for host, place in [(1, ("Gi0/1", 1)), (2, ("Gi0/2", 20))]:
            found = locations(tools, f"02:00:00:00:00:0{host}")
            assert [(it["port"], it["vlan"]) for it in found] == [place]
        missing = tools.call("locate", address="02:00:00:00:00:03")
        assert missing["locations"] == []
        assert "forwarding table of catalyst is incomplete: VLAN 40 was not read" in missing["note"]
