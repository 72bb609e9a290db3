"""One pinger under a monitor's load, driven by net-probe's `ping_many` example."""

import itertools
import subprocess
from collections import Counter
from dataclasses import dataclass

import pytest
from routed import FAMILIES, Family, Network

from support.paths import built


@dataclass(frozen=True)
class Ping:
    target: str
    outcomes: tuple[str, ...]
    size: int = 64
    ttl: int = 64
    timeout_ms: int = 10_000


def wrong_outcomes(network: Network, pings: list[Ping], per_second: float) -> Counter:
    plan = "".join(
        f"{int(index * 1000 / per_second)} {ping.target} {ping.size} {ping.ttl} {ping.timeout_ms}\n"
        for index, ping in enumerate(pings)
    )
    command = network.on_monitor("prlimit", "--nofile=1024", built("examples/ping_many"))
    done = subprocess.run(
        command, input=plan, stdout=subprocess.PIPE, text=True, timeout=300, check=True
    )
    return Counter(
        (ping.target, outcome)
        for ping, outcome in zip(pings, done.stdout.splitlines(), strict=True)
        if outcome not in ping.outcomes
    )


def live(family: Family) -> Ping:
    return Ping(family["server"], (f"Reply {family['server']}",))


def every_outcome(family: Family) -> list[Ping]:
    no_route = (
        f"this machine has no route to {family.unrouted}; check its interfaces and routing table"
    )
    return [
        live(family),
        Ping(family["server"], (f"TimeExceeded {family['near']}",), ttl=1),
        Ping(family["server"], (f"TimeExceeded {family['far']}",), ttl=2),
        Ping(family["server"], (f"Reply {family['server']}",), size=1),
        Ping(family["rejected by near"], (f"Unreachable {family['near']}",)),
        Ping(family["silent"], ("Timeout",), timeout_ms=1000),
        Ping(family.unrouted, (no_route,)),
    ]


def repeat(pings: list[Ping], count: int) -> list[Ping]:
    return list(itertools.islice(itertools.cycle(pings), count))


def test_in_a_burst_no_icmp_error_fails_or_answers_another_echo(network, family):
    assert not wrong_outcomes(network, repeat(every_outcome(family), 20_000), float("inf"))


def test_dead_neighbours_that_fill_the_send_buffer_hold_up_no_live_host(network, family):
    # These take over 5 MB of buffers for the 3 s that the kernel looks for each neighbour, while an
    # echo that cannot be sent within 1 s is an error.
    outcomes = (f"Unreachable {family['monitor']}", "Timeout")
    dead = [
        Ping(family.address(1, host), outcomes, size=1400, timeout_ms=4000)
        for host in range(10, 210)
    ]
    pings = repeat(dead, 2400) + repeat([live(family)], 200)
    assert not wrong_outcomes(network, pings, float("inf"))


@pytest.mark.long
def test_100_000_pings_in_a_minute_all_get_their_own_outcome(network):
    mixture = [ping for f in FAMILIES for ping in every_outcome(f) + [live(f)] * 13]
    assert not wrong_outcomes(network, repeat(mixture, 100_000), 100_000 / 60)
