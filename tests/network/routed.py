"""The network that the ping tests run in.

    monitor --1-- near --2-- far --3-- server
                              `---4-- tunnel (MTU 1280)

Link N is 10.77.N.0/24 and 2001:db8:N::/64. Host 1 of a link is the end nearer to the monitor.
"""

from dataclasses import dataclass

from support.lab import WITHOUT_CAPABILITIES, Command, Host, Lab


@dataclass(frozen=True)
class Family:
    name: str
    template: str
    prefix: int
    site: str
    header_bytes: int
    unrouted: str

    def address(self, link: int, host: int) -> str:
        return self.template.format(link=link, host=host)

    def __getitem__(self, role: str) -> str:
        return self.address(*ROLES[role])


IPV4 = Family("ipv4", "10.77.{link}.{host}", 24, "10.77.0.0/16", 20, "10.78.0.1")
IPV6 = Family("ipv6", "2001:db8:{link}::{host}", 64, "2001:db8::/32", 40, "3fff::1")
FAMILIES = [IPV4, IPV6]

ROLES = {
    "monitor": (1, 1),
    "near": (1, 2),
    "far": (2, 2),
    "server": (3, 2),
    "tunnel": (4, 2),
    # More addresses of the server:
    "silent": (3, 3),
    "lossy": (3, 4),
    "counted": (3, 5),
    # Addresses of nobody:
    "absent neighbour": (1, 3),
    "rejected by near": (3, 6),
    "unrouted at far": (9, 1),
}


def _both(role: str, action: str) -> str:
    return f"ip daddr {IPV4[role]} {action}; ip6 daddr {IPV6[role]} {action}; "


ECHO_REQUEST = "meta l4proto { icmp, ipv6-icmp } @th,0,8 { 8, 128 }"


@dataclass(frozen=True)
class Network:
    monitor: Host
    server: Host
    confinement: list[str]

    def on_monitor(self, *command) -> Command:
        return self.monitor.command(*self.confinement, *command)


def build(lab: Lab, socket: str) -> Network:
    """`socket` is the only kind of ICMP socket that the monitor may open: raw, datagram or none."""
    names = {"server.test": IPV4["server"], "server6.test": IPV6["server"]}
    monitor, server, tunnel = lab.host("monitor", names), lab.host("server"), lab.host("tunnel")
    near, far = lab.router("near"), lab.router("far")

    def join(link: int, inner: Host, outer: Host, outer_hosts=(2,), mtu=1500) -> None:
        def addresses(hosts):
            return [f"{f.address(link, host)}/{f.prefix}" for f in FAMILIES for host in hosts]

        lab.link({inner: addresses([1]), outer: addresses(outer_hosts)}, mtu)
        for family in FAMILIES:
            monitors_link = f"{family.address(1, 0)}/{family.prefix}"
            if outer is not near:
                outer.ip(f"route add {monitors_link} via {family.address(link, 1)}")

    join(1, monitor, near)
    join(2, near, far)
    join(3, far, server, outer_hosts=(2, 3, 4, 5))
    join(4, far, tunnel, mtu=1280)
    for family in FAMILIES:
        monitor.ip(f"route add {family.site} via {family['near']}")
        near.ip(f"route add {family.site} via {family['far']}")

    near.nft(
        "table inet lab { chain forward { type filter hook forward priority 0; "
        + _both("rejected by near", "reject with icmpx admin-prohibited")
        + "}; }"
    )
    server.nft(
        "table inet lab { counter echoes {}; chain input { type filter hook input priority 0; "
        + _both("silent", f"{ECHO_REQUEST} drop")
        + _both("lossy", f"{ECHO_REQUEST} numgen inc mod 2 == 1 drop")
        + _both("counted", f"{ECHO_REQUEST} counter name echoes")
        + "}; }"
    )

    # Debian's ping shows that the lab works, and leaves every neighbour resolved.
    for family in FAMILIES:
        for role in ["server", "tunnel", "counted"]:
            monitor.run("ping", "-n", "-c1", "-i0.2", "-w20", family[role])

    if socket == "datagram":
        monitor.sysctl({"ipv4/ping_group_range": "0 0"})
    return Network(monitor, server, [] if socket == "raw" else WITHOUT_CAPABILITIES)
