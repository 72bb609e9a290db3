"""ARP watching, with Linux's neighbour tables, snmpd, and recordings of real devices."""

import ipaddress
import json
import os
from datetime import datetime

import pytest
import twsnmp_site
from snmp_agents import start_agent
from test_snmp_recordings import unpack
from twsnmp_site import (
    COMMUNITY,
    EVERY_SECOND,
    FAR,
    FAR6,
    FAR_MAC,
    PUBLIC,
    ROUTER,
    ROUTER6,
    ROUTER_MAC,
    connect,
    eventually,
)

from support.lab import Lab
from support.paths import peer

ONLY_THIS_HOST = "[arp]\nhost_interval = 1\nsnmp_interval = 0\n"
ONLY_SNMP = "[arp]\nhost_interval = 0\nsnmp_interval = 1\n"


@pytest.fixture
def site(tmp_path):
    with twsnmp_site.build(tmp_path) as site:
        yield site


def news(client, address: str) -> list[tuple[str, str, str]]:
    events = client.call("search_event_log", type_filter="arpwatch", event_filter=f"{address} ")
    return [(event["Level"], event["Node"], event["Event"]) for event in events]


def test_this_hosts_neighbours_of_both_families_are_learnt_without_a_packet(site, tmp_path):
    for address in [ROUTER, ROUTER6]:
        site.monitor.run("ping", "-c1", address)
    site.monitor.ip("neighbour add 10.77.1.50 dev router nud incomplete")
    site.monitor.nft(
        "table inet lab { counter sent {}; chain output { type filter hook output priority 0; "
        "icmpv6 type { 131-137, 143 } accept; counter name sent; }; }"
    )
    with connect(site.monitor, tmp_path, config=EVERY_SECOND) as client:
        rows = eventually(client.addresses)
        macs = {ip: row["MAC"] for ip, row in rows.items()}
        assert macs == {ROUTER: ROUTER_MAC, ROUTER6: ROUTER_MAC}
        first, more = client.texts("get_ip_address_list", limit=1)
        rest = client.call("get_ip_address_list", cursor=json.loads(more)["next_cursor"])
        assert [row["IP"] for row in json.loads(first) + rest] == [ROUTER, ROUTER6]
    assert site.monitor.counter("lab", "sent") == 0


def test_a_host_that_was_just_pinged_is_known_at_once(site, tmp_path):
    with connect(site.monitor, tmp_path) as client:
        client.call("do_ping", target=ROUTER, timeout=10)
        assert client.call("get_mac_address_info", mac=ROUTER_MAC)["IP"] == ROUTER
        client.call("do_ping", target=PUBLIC, timeout=10)
        assert PUBLIC in client.addresses()


def test_a_changed_mac_is_logged_once_and_the_node_follows(site, tmp_path):
    replacement = "02:00:00:00:00:07"
    with connect(site.monitor, tmp_path, config=ONLY_THIS_HOST) as client:
        client.call("add_node", name="gw", ip=ROUTER)
        client.call("add_node", name="elsewhere", ip=ROUTER, site="osaka")
        eventually(lambda: client.call("get_node_list", name_filter="gw")[0]["MAC"] == ROUTER_MAC)
        before = client.addresses()[ROUTER]
        site.router.ip(f"link set monitor address {replacement}")
        site.router.run("ping", "-c1", "10.77.1.1")
        eventually(lambda: client.call("get_node_list", name_filter="gw")[0]["MAC"] == replacement)

    with connect(site.monitor, tmp_path, config=ONLY_THIS_HOST) as client:
        after = client.addresses()[ROUTER]
        assert (after["MAC"], after["FirstTime"]) == (replacement, before["FirstTime"])
        assert [node["MAC"] for node in client.call("get_node_list")] == ["", replacement]
        assert news(client, ROUTER) == [
            ("info", "gw", f"new address {ROUTER} at {ROUTER_MAC} (Cisco Systems, Inc)"),
            ("warn", "gw", f"{ROUTER} changed from {ROUTER_MAC} to {replacement} (Local)"),
        ]
    with connect(site.monitor, tmp_path, "--site", "osaka", config=ONLY_SNMP) as client:
        # What another site saw says so, and is not taken for this site's node at that address.
        (row,) = client.call("get_ip_address_list")
        assert (row["Site"], row["IP"], row["Node"]) == ("default", ROUTER, "gw")
        owner = client.call("get_mac_address_info", mac=replacement)
        assert (owner["Site"], owner["Node"]) == ("default", "gw")
        assert client.call("get_ip_address_info", ip=ROUTER)["Node"] == "elsewhere"


@pytest.mark.parametrize("tool", ["add_node", "add_network"])
def test_a_routers_neighbours_are_learnt_by_snmp_again_and_again(site, tmp_path, tool):
    def last_seen() -> datetime:
        return datetime.fromisoformat(client.addresses()[FAR]["LastTime"])

    with connect(site.monitor, tmp_path, config=ONLY_SNMP) as client:
        client.call(tool, name="gw", ip=ROUTER, community=COMMUNITY)
        rows = eventually(client.addresses)
        assert rows[FAR]["MAC"] == rows[FAR6]["MAC"] == FAR_MAC and ROUTER not in rows
        info = client.call("get_mac_address_info", mac=FAR_MAC)
        assert list(info.values()) == [FAR_MAC, "", FAR, "YAMAHA CORPORATION"]
        earlier = last_seen()
        eventually(lambda: last_seen() > earlier)
        assert len(news(client, FAR)) == 1


def recorded_neighbours(recording) -> dict[str, set[str]]:
    """From ipNetToMediaPhysAddress, which these devices all have. Broadcast is no neighbour."""
    found: dict[str, set[str]] = {}
    for line in recording.read_text(errors="replace").splitlines():
        if line.startswith("1.3.6.1.2.1.4.22.1.2."):
            oid, kind, value = line.split("|", 2)
            mac = bytes.fromhex(value) if kind == "4x" else value.encode()
            ip = ipaddress.ip_address(".".join(oid.split(".")[-4:]))
            if any(mac) and not mac[0] & 1 and not (ip.is_link_local or ip.is_loopback):
                found.setdefault(str(ip), set()).add(mac.hex(":").upper())
    return found


@pytest.mark.skipif("WIRELORE_CORPORA" not in os.environ, reason="WIRELORE_CORPORA is not set")
@pytest.mark.parametrize(
    "name",
    # The newer table; the older one, with broadcast rows; the older one, and nonsense in the newer.
    ["cisco-n5000", "dlink-des3038", "ups-eaton"],
)
def test_a_real_devices_table_is_read_whole(name, tmp_path):
    directory = unpack(name)
    expected = recorded_neighbours(directory / f"{name}.snmprec")
    snmpsim = [
        *["env", "SNMPSIM_ALLOW_ROOT=true", peer("python/bin/snmpsim-command-responder")],
        *[f"--data-dir={directory}", f"--cache-dir={tmp_path}", "--log-level=error"],
        "--agent-udpv4-endpoint=127.0.0.1:161",
    ]
    with Lab(tmp_path) as lab:
        host = lab.host("device")
        start_agent(lab, host, tmp_path / "snmpsim.log", 161, *snmpsim)
        with connect(host, tmp_path, "--max-result-bytes", "0", config=ONLY_SNMP) as client:
            client.call("add_node", name=name, ip="127.0.0.1", community=name)
            rows = eventually(client.addresses)
    assert set(rows) == set(expected)
    assert all(row["MAC"] in expected[ip] for ip, row in rows.items())


def test_a_table_that_cannot_be_read_is_named_where_an_address_is_not_found(site, tmp_path):
    with connect(site.monitor, tmp_path, config=ONLY_SNMP) as client:
        client.call("add_node", name="gw", ip=ROUTER, community="mistyped")
        note = eventually(lambda: client.call("get_mac_address_info", mac=FAR_MAC).get("Note"))
        assert f"the ARP table of {ROUTER} cannot be read" in note
