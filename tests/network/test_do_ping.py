"""`do_ping` through the real executable, on a routed network, over each kind of ICMP socket."""

import json
import re
from contextlib import contextmanager
from datetime import datetime
from tempfile import TemporaryDirectory

import pytest
import routed
from routed import IPV4, IPV6

from support.lab import Lab
from support.paths import built
from support.processes import StdioSession, stdio_server

NANOSECONDS = {"ns": 1, "µs": 10**3, "ms": 10**6, "s": 10**9}


@contextmanager
def serve(network: routed.Network, *flags: str):
    """Each has a data directory of its own, and so sends its own pings."""
    with TemporaryDirectory() as data:
        command = network.on_monitor(built("network-mcp"), "stdio", "--data-dir", data, *flags)
        with stdio_server(command) as session:
            yield session


@pytest.fixture(scope="module")
def session(network):
    with serve(network) as session:
        yield session


def start(session: StdioSession, target: str, **arguments) -> int:
    call = {"name": "do_ping", "arguments": {"target": target, **arguments}}
    return session.request("tools/call", {**call, "_meta": {"progressToken": target}})


def finish(session: StdioSession, request_id: int) -> dict:
    result = session.result(request_id)
    assert not result.get("isError"), result
    (item,) = result["content"]
    return json.loads(item["text"])


def ping(session: StdioSession, target: str, **arguments) -> dict:
    return finish(session, start(session, target, **arguments))


def failure(session: StdioSession, target: str) -> str:
    result = session.result(start(session, target))
    assert result.get("isError"), result
    return result["content"][0]["text"]


def verdict(result: dict) -> tuple[str, str]:
    assert result["ResponceFrom"] == result["ResponseFrom"]
    return result["Result"], result["ResponseFrom"]


def nanoseconds(duration: str) -> int:
    number, unit = re.fullmatch(r"([\d.]+)(\D+)", duration).groups()
    return round(float(number) * NANOSECONDS[unit])


def test_a_reply_has_its_sender_its_time_and_the_ttl_left_after_two_routers(session, family):
    result = ping(session, family["server"])
    assert verdict(result) == ("ok", family["server"])
    assert (result["TTL"], result["Size"]) == (62, 64)
    assert nanoseconds(result["RTT"]) == result["RTTNano"] > 0
    assert datetime.fromisoformat(result["Time"]).tzinfo
    assert result["Location"] == ("LOCAL,0,0," if family is IPV4 else "")


def test_each_family_uses_one_socket_of_the_permitted_kind(session, network, socket_kind):
    for target in ["127.0.0.1", "::1", IPV4["server"], IPV6["server"]]:
        assert verdict(ping(session, target)) == ("ok", target)
    sockets = {
        table: len(network.monitor.run("cat", f"/proc/net/{table}").splitlines()) - 1
        for table in ["raw", "raw6", "icmp", "icmp6"]
    }
    raw = int(socket_kind == "raw")
    assert sockets == {"raw": raw, "raw6": raw, "icmp": 1 - raw, "icmp6": 1 - raw}


def test_a_silent_host_is_a_timeout(session, family):
    result = ping(session, family["silent"], timeout=1)
    assert verdict(result) == ("timeout", "")
    assert [result[key] for key in ["RTT", "RTTNano", "TTL", "Location"]] == ["0s", 0, 0, ""]


@pytest.mark.parametrize(
    ("ttl", "outcome", "sender", "reply_ttl"),
    [(1, "timeExceeded", "near", 64), (2, "timeExceeded", "far", 63), (3, "ok", "server", 62)],
)
def test_each_ttl_reaches_one_hop_further(session, family, ttl, outcome, sender, reply_ttl):
    result = ping(session, family["server"], ttl=ttl)
    assert verdict(result) == (outcome, family[sender])
    assert result["TTL"] == reply_ttl


@pytest.mark.parametrize(
    ("target", "sender"),
    [("rejected by near", "near"), ("unrouted at far", "far"), ("absent neighbour", "monitor")],
)
def test_unreachable_names_the_machine_that_gave_up(session, family, target, sender):
    assert verdict(ping(session, family[target], timeout=10)) == ("unreachable", family[sender])


@pytest.mark.parametrize("size", [1, 65, 1452, 1500])
def test_the_payload_arrives_whole_even_if_it_must_be_fragmented(session, network, family, size):
    # The server echoes what it received, and this hook sees that before it is fragmented again.
    table, length = f"size_{family.name}_{size}", family.header_bytes + 8 + size
    network.server.nft(
        f"table inet {table} {{ counter replies {{}};"
        " chain output { type filter hook output priority 0;"
        f" @th,0,8 {{ 0, 129 }} meta length {length} counter name replies; }}; }}"
    )
    result = ping(session, family["server"], size=size)
    assert (result["Result"], result["Size"]) == ("ok", size)
    assert network.server.counter(table, "replies") == 1


def test_the_first_large_ping_across_a_narrow_link_succeeds(session, family):
    assert verdict(ping(session, family["tunnel"], size=1400)) == ("ok", family["tunnel"])


def test_no_route_is_a_failure_that_says_so(session, family):
    assert f"no route to {family.unrouted}" in failure(session, family.unrouted)


def test_a_local_firewall_is_a_failure_that_says_so(session, network, family, socket_kind):
    if (family, socket_kind) == (IPV6, "datagram"):
        pytest.skip("Linux does not tell an ICMPv6 datagram socket that its packet was dropped")
    target = family.address(3, 99)
    network.monitor.nft(
        "table inet lab { chain output { type filter hook output priority 0;"
        f" {'ip' if family is IPV4 else 'ip6'} daddr {target} drop; }}; }}"
    )
    assert "firewall" in failure(session, target)


def test_count_measures_loss_and_round_trips(session, family):
    result = ping(session, family["lossy"], count=4, timeout=1)
    assert verdict(result) == ("ok", family["lossy"])
    assert (result["Sent"], result["Received"], result["Loss"]) == (4, 2, 50)
    least, mean, most, jitter = (nanoseconds(result[k]) for k in ["Min", "Avg", "Max", "Jitter"])
    assert 0 < least <= mean <= most
    assert jitter == most - least


def test_twsnmps_zeros_and_empty_strings_mean_the_defaults(session):
    result = ping(session, IPV4["server"], size=0, ttl=0, timeout="")
    assert (result["Result"], result["Size"]) == ("ok", 64)


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("server.test", IPV4["server"]),
        ("server6.test", IPV6["server"]),
        ("localhost", "127.0.0.1"),
        (f"::ffff:{IPV4['server']}", IPV4["server"]),
    ],
)
def test_names_and_mapped_addresses_are_resolved(session, name, address):
    assert verdict(ping(session, name)) == ("ok", address)


def test_an_unknown_name_is_not_found(session):
    assert failure(session, "nobody.test").startswith('target ip not found: cannot resolve "nobody')


def test_the_policy_judges_the_address_behind_a_name(network):
    with serve(network, "--deny-target", "127.0.0.1") as session:
        assert "127.0.0.1 is refused" in failure(session, "localhost")


def test_concurrent_calls_in_two_processes_each_get_their_own_answer(session, network):
    cases = [
        case
        for f in routed.FAMILIES
        for case in [
            (f["silent"], 64, ("timeout", "")),
            (f["server"], 1, ("timeExceeded", f["near"])),
            (f["server"], 2, ("timeExceeded", f["far"])),
            (f["server"], 3, ("ok", f["server"])),
            (f["rejected by near"], 64, ("unreachable", f["near"])),
        ]
    ]
    with serve(network) as other:
        calls = [
            (caller, start(caller, target, ttl=ttl, size=1, count=3), expected)
            for target, ttl, expected in cases * 5
            for caller in [session, other]
        ]
        for caller, request_id, expected in calls:
            result = finish(caller, request_id)
            assert verdict(result) == expected
            assert result["Received"] == (3 if expected[0] == "ok" else 0)


def test_the_longest_call_ends_with_its_statistics_and_a_cancelled_one_stops(session, network):
    def progress(target):
        updates = (n["params"] for n in session.notifications if n["method"].endswith("/progress"))
        return [update["message"] for update in updates if update["progressToken"] == target]

    echoes_before = network.server.counter("lab", "echoes")
    cancelled = start(session, IPV4["counted"], count=20)
    longest = start(session, IPV4["silent"], count=20, timeout=10)
    while not progress(IPV4["counted"]):
        session.receive()
    session.notify("notifications/cancelled", {"requestId": cancelled})

    result = finish(session, longest)
    assert [result[key] for key in ["Result", "Sent", "Loss"]] == ["timeout", 20, 100]
    assert f"pinging {IPV4['silent']}: 0 of 20 done" in progress(IPV4["silent"])
    assert 0 < network.server.counter("lab", "echoes") - echoes_before < 20


def test_no_permission_is_a_failure_whose_remedy_works_without_a_restart(family, tmp_path):
    with Lab(tmp_path) as lab:
        network = routed.build(lab, "none")
        with serve(network) as session:
            message = failure(session, family["server"])
            assert "net.ipv4.ping_group_range" in message and "cap_net_raw" in message
            network.monitor.sysctl({"ipv4/ping_group_range": "0 0"})
            assert ping(session, family["server"])["Result"] == "ok"
