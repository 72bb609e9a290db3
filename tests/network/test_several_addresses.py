"""A name whose first address is dead is probed at its next, by tools and readings alike."""

import pytest
import twsnmp_site
from twsnmp_site import COMMUNITY, EVERY_SECOND, FAR, ROUTER, connect, eventually

DEAD, NAME = "10.77.1.5", "two.test"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with twsnmp_site.build(tmp_path_factory.mktemp("site")) as site:
        site.monitor.replace_file("/etc/hosts", f"{DEAD} {NAME}\n{ROUTER} {NAME}\n")
        # Without rules of its own, glibc prefers the address that is most like the source.
        site.monitor.ip("address add 10.77.1.4/24 dev router")
        site.monitor.ip(f"route add {DEAD} dev router src 10.77.1.4")
        assert site.monitor.run("getent", "ahostsv4", NAME).startswith(DEAD)
        yield site


def test_the_tools_reach_the_address_that_answers(site, tmp_path):
    with connect(site.monitor, tmp_path) as client:
        assert client.call("do_ping", target=NAME)["ResponseFrom"] == ROUTER
        walk = {"target": NAME, "mib_object_name": "sysDescr", "community": COMMUNITY}
        assert client.call("snmpwalk", **walk)[0]["Value"] == "A lab router"
        assert client.call("traceroute", target=NAME)["reached"]


@pytest.mark.parametrize("tool", ["add_node", "add_network"])
def test_a_device_is_read_at_the_address_that_answers(site, tmp_path, tool):
    with connect(site.monitor, tmp_path, config=EVERY_SECOND) as client:
        added = client.call(tool, name="gw", ip=NAME, community=COMMUNITY)
        assert tool == "add_node" or "far=up" in added["Ports"]
        assert "far" in client.texts("get_interfaces", node="gw")[0]
        eventually(lambda: FAR in client.addresses())
        assert client.problems() == {}


def test_a_syslog_line_from_the_second_address_counts_for_the_node(site, tmp_path):
    logger = ["logger", "--udp", "--server", "10.77.1.1", "--port", "5514", "link down"]
    with connect(site.monitor, tmp_path, "--syslog", "0.0.0.0:5514") as client:
        client.call("add_node", name="gw", ip=NAME)
        client.polling("gw", "syslog", name="log", interval=1)

        def is_counted():
            site.router.run(*logger)
            return "log" in client.problems().get("gw", {}).get("reason", "")

        eventually(is_counted)
