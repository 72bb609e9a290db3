"""What the monitor says of its own link, and of the hosts on it."""

import pytest
import twsnmp_site
from alert_receivers import Receivers, Webhook
from twsnmp_site import COMMUNITY, FAR, OTHER_PORT, ROUTER, ROUTER_MAC, connect, eventually


@pytest.fixture
def site(tmp_path):
    with twsnmp_site.build(tmp_path) as site:
        yield site


def test_without_a_route_snmp_is_unknown_and_only_the_monitor_is_blamed(site, tmp_path):
    with connect(site.monitor, tmp_path) as client:
        site.monitor.ip("link set router down")
        client.call("add_node", name="gw", ip=ROUTER, community=COMMUNITY)
        client.polling("gw", "snmp", mode="sysUpTime")
        assert {it["State"] for it in client.call("get_polling_list")} == {"unknown"}
        (problem,) = client.call("get_status")["problems"]
        assert problem["node"] == "(monitor)" and "interface router is down" in problem["reason"]


def test_a_pulled_cable_is_one_problem_and_one_alert_and_no_outage(site, tmp_path):
    site.monitor.ip(
        "link add idle type veth peer unplugged",
        "address add 10.77.8.1/24 dev idle",
        "link set idle up",
        f"route add default via {ROUTER}",
    )
    site.far.ip("route add default via 10.77.2.1")
    receivers = site.lab.enter_context(Receivers(site.monitor, tmp_path))
    hook = Webhook(receivers).start()
    config = "[alerts]\ndelay = 3\n" + hook.channel("hook")
    with connect(site.monitor, tmp_path, config=config) as client:
        for name, address in [("gw", "gw.lab.test"), ("far", FAR), ("self", "127.0.0.1")]:
            client.call("add_node", name=name, ip=address)
            client.polling(name, "ping", name="quick", interval=1)
        client.call(
            "add_network", name="switch", ip=OTHER_PORT, snmp_port=1161, community=COMMUNITY
        )
        assert client.problems() == {}

        site.router.ip("link set monitor down")
        client.call("update_network", id="switch", description="read again")
        eventually(lambda: hook.posts)
        assert list(client.problems()) == ["(monitor)"]
        assert "interface router has no carrier" in client.problems()["(monitor)"]["reason"]

        site.router.ip("link set monitor up")
        client.call("update_network", id="switch", description="and again")
        for polling in client.call("get_polling_list", name_filter="PING"):
            client.call("update_polling", id=polling["ID"], interval=1)
        eventually(lambda: len(hook.posts) > 1)
        for node, polling in [("gw", "quick"), ("far", "quick"), ("switch", "")]:
            history = client.call("get_history", node=node, polling=polling, since="-10m")
            assert (history["failed_polls"], history["outage_count"]) == (0, 0)
    assert hook.kinds() == [("failure", "(monitor)"), ("recovery", "(monitor)")]
    assert "idle" not in hook.posts[0]["text"]


def test_a_host_that_was_just_pinged_is_in_the_arp_table(site, tmp_path):
    with connect(site.monitor, tmp_path) as client:
        client.call("do_ping", target=ROUTER)
        client.call("locate", address=ROUTER)
        client.call("add_node", name="gw", ip=ROUTER)
        assert client.call("describe_node", node="gw")["mac"] == ROUTER_MAC


@pytest.mark.parametrize("loss", ["link delete router", "address flush dev router"])
def test_a_lost_link_is_no_outage_though_a_second_default_route_is_left(site, tmp_path, loss):
    site.monitor.ip(
        "link add wlan type veth peer air",
        "address add 10.77.8.1/24 dev wlan",
        "link set wlan up",
        "link set air up",
        f"route add default via {ROUTER}",
        "route add default via 10.77.8.2 metric 600",
    )
    site.far.ip("route add default via 10.77.2.1")
    with connect(site.monitor, tmp_path) as client:
        for name, address in [("gw", ROUTER), ("far", FAR)]:
            client.call("add_node", name=name, ip=address)
            client.polling(name, "ping", name="quick", interval=1)
        site.monitor.ip(loss)
        quick = {"name_filter": "quick", "state_filter": "unknown"}
        eventually(lambda: len(client.call("get_polling_list", **quick)) == 2)
        assert list(client.problems()) == ["(monitor)"]
        assert "interface router" in client.problems()["(monitor)"]["reason"]
