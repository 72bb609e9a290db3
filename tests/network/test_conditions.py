"""Each fault of a device is a problem and an alert, whatever else is wrong with it."""

import os
import re
import signal
import socket
import sys
import time

import pytest
import twsnmp_site
from alert_receivers import Receivers, Webhook
from twsnmp_site import COMMUNITY, OTHER_PORT, ROUTER, UNLISTED, connect, eventually

from support.paths import ROOT

DEAD = "table inet fault { chain in { type filter hook input priority 0; drop; }; }"
NO_AGENT = DEAD.replace("drop", "meta l4proto udp drop")
MENDED = "delete table inet fault"
SEND = "import socket, sys; socket.socket(type={}).sendto(sys.argv[1].encode(), ('127.0.0.1', 514))"


@pytest.fixture
def site(tmp_path):
    with twsnmp_site.build(tmp_path) as site:
        yield site


@pytest.fixture
def receivers(site, tmp_path):
    with Receivers(site.monitor, tmp_path) as receivers:
        yield receivers


@pytest.fixture
def hook(receivers):
    return Webhook(receivers).start()


def config(hook: Webhook, delay: int = 2) -> str:
    return f"[collection]\ninterface_interval = 1\n[alerts]\ndelay = {delay}\n" + hook.channel(
        "all"
    )


def add_pinged(client, name: str, ip: str, **settings) -> None:
    client.call("add_node", name=name, ip=ip, **settings)
    (ping,) = client.call("get_polling_list", node_name_filter=f"^{name}$")
    client.call("update_polling", id=ping["ID"], interval=1, retry=0)


def await_posts(hook: Webhook, count: int) -> dict:
    eventually(lambda: len(hook.posts) >= count)
    return hook.posts[count - 1]


def syslog(site, text: str) -> None:
    site.monitor.run(sys.executable, "-Sc", SEND.format(int(socket.SOCK_DGRAM)), f"<11>app: {text}")


def test_a_node_with_a_standing_alert_that_loses_its_cable_is_announced(site, hook, tmp_path):
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        add_pinged(client, "gw", ROUTER, community=COMMUNITY)
        disk = {"mode": "get", "params": "sysUpTime.0", "expect": "rtt < 0", "interval": 1}
        client.polling("gw", "snmp", name="Disk", **disk)
        await_posts(hook, 1)

        site.router.nft(DEAD)
        worse = await_posts(hook, 2)
        assert worse["reason"].startswith("PING: no ping reply") and "Disk" in worse["reason"]
        assert client.problems()["gw"]["reason"] == worse["reason"]

        site.router.nft(MENDED)
        assert await_posts(hook, 3)["reason"].startswith("Disk: ")
    assert hook.kinds() == [("failure", "gw"), ("worse", "gw"), ("better", "gw")]
    assert len({post["incident"] for post in hook.posts}) == 1


def test_a_muted_polling_is_not_the_reason_of_an_alert(site, hook, tmp_path):
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        client.call("add_node", name="gw", ip=ROUTER)
        client.polling("gw", "tcp", name="planned", params="1", level="high")
        client.call("set_maintenance", node="gw", polling="planned", until="1h")
        client.polling("gw", "tcp", name="sudden", params="2")
        alert = await_posts(hook, 1)
    assert alert["level"] == "low" and "planned" not in alert["text"]


def test_the_manuals_on_call_channel_hears_of_a_dead_node(site, hook, tmp_path):
    on_call = (ROOT / "docs/network/alerts.md").read_text().split("[alerts.channels.on-call]")[1]
    level = re.search(r'min_level = "(\w+)"', on_call)[1]
    channel = "[alerts]\ndelay = 1\n" + hook.channel("on-call", min_level=level)
    with connect(site.monitor, tmp_path, config=channel) as client:
        client.call("add_node", name="dead", ip="10.77.1.99")
        await_posts(hook, 1)
    assert hook.kinds() == [("failure", "dead")]


def test_a_switch_that_dies_is_a_problem_an_alert_and_an_outage(
    site, receivers, tmp_path, database
):
    hook = Webhook(receivers).start()
    flags = ["--database", receivers.forward(database)] if database else []

    def read_again(client) -> None:
        client.call("update_network", id="switch", description=str(time.time()))

    with connect(site.monitor, tmp_path, *flags, config=config(hook)) as client:
        client.call("add_network", name="switch", ip=ROUTER, community=COMMUNITY)
        assert client.call("describe_node", node="switch")["state"] == "normal"
        site.router.nft(DEAD)
        read_again(client)
        assert await_posts(hook, 1)["level"] == "low"
        assert client.call("get_node_list") == []
        client.call("set_maintenance", node="switch", until="1h")

    with connect(site.monitor, tmp_path, *flags, config=config(hook)) as client:
        problem = client.problems()["switch"]
        assert problem["state"] == "low" and problem["maintenance_until"]
        client.call("set_maintenance", node="switch", until="now")
        site.router.nft(MENDED)
        read_again(client)
        await_posts(hook, 2)
        history = client.call("get_history", node="switch", since="-10m")
        assert 0 < history["availability"] < 100 and history["outage_count"] >= 1
        assert 0 < history["coverage"] < 20 and client.problems() == {}
        client.call("remove", kind="network", id="switch")
    assert hook.kinds() == [("failure", "switch"), ("recovery", "switch")]


def test_an_agent_that_stops_or_has_another_community_is_a_warning(site, hook, tmp_path):
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        add_pinged(client, "typo", OTHER_PORT, snmp_port=1161, community="mistyped")
        add_pinged(client, "gw", ROUTER, community=COMMUNITY)
        add_pinged(client, "plain", UNLISTED)
        alert = await_posts(hook, 1)
        assert alert["level"] == "warn" and "check the community" in alert["reason"]
        assert [it["Name"] for it in client.call("get_node_list", state_filter="warn")] == ["typo"]
        assert "no SNMP answer" in client.call("describe_node", node="typo")["error"]

        site.router.nft(NO_AGENT)
        assert await_posts(hook, 2)["reason"].startswith("SNMP agent: no SNMP answer")
        site.router.nft(MENDED)
        await_posts(hook, 3)
        client.call("update_node", id="typo", community=COMMUNITY)
        await_posts(hook, 4)
        assert client.problems() == {}
    kinds = [("failure", "typo"), ("failure", "gw"), ("recovery", "gw"), ("recovery", "typo")]
    assert hook.kinds() == kinds


def test_a_failure_that_ends_while_it_waits_for_a_digest_is_a_past_outage(site, hook, tmp_path):
    def storm(client, name: str) -> list[str]:
        client.call("add_node", name=name, ip="127.0.0.1")
        return [client.polling(name, "ping", name="quick", interval=1, expect="false")]

    with connect(site.monitor, tmp_path) as client:
        for number in range(11):
            storm(client, f"first-{number}")
    with connect(site.monitor, tmp_path, config=config(hook, delay=0)) as client:
        assert await_posts(hook, 1)["kind"] == "digest"
        brief = [polling for number in range(12) for polling in storm(client, f"brief-{number}")]
        # What waits for a digest shows nowhere, and a slow round delays the next by up to 10 s.
        time.sleep(11)
        for polling in brief:
            client.call("update_polling", id=polling, expect="true")
        eventually(lambda: len(client.problems()) == 11)
        time.sleep(11)
    # What waited when the monitor stopped is delivered by the next.
    with connect(site.monitor, tmp_path, config=config(hook, delay=0)):

        def last_kinds() -> dict[str, dict]:
            notices = [it for post in hook.posts for it in post.get("notices", [post])]
            return {it["node"]: it for it in notices if it["until"]}

        eventually(lambda: len(last_kinds()) == 12)
    past = [it for it in last_kinds().values() if it["kind"] == "past_outage"]
    assert past and all(it["reason"] and it["since"] < it["until"] for it in past)


@pytest.mark.parametrize("interval", [1, 4])
def test_each_message_that_matches_alerts_and_claims_no_recovery(site, hook, tmp_path, interval):
    receiver = ["--syslog", "127.0.0.1:514"]
    with connect(site.monitor, tmp_path, *receiver, config=hook.channel("all")) as client:
        client.call("add_node", name="app", ip="127.0.0.1")
        client.polling("app", "syslog", params="fan", interval=interval)
        for number in range(1, 5):
            syslog(site, f"fan {number} failed")
            assert f"fan {number} failed" in await_posts(hook, number)["reason"]
            eventually(lambda: not client.problems())
        (change,) = client.call("get_changes", kind="state")["changes"]
        assert "no longer fails" not in change["text"]
    assert hook.kinds() == [("failure", "app")] * 4 and hook.posts[0]["one_off"]


def test_expected_messages_that_stay_away_are_a_fault_with_a_recovery(site, hook, tmp_path):
    with connect(
        site.monitor, tmp_path, "--syslog", "127.0.0.1:514", config=config(hook)
    ) as client:
        client.call("add_node", name="app", ip="127.0.0.1")
        client.polling("app", "syslog", params="alive", interval=2, expect="count > 0")
        await_posts(hook, 1)
        eventually(lambda: syslog(site, "alive") or len(hook.posts) > 1)
    assert hook.kinds() == [("failure", "app"), ("recovery", "app")]


def test_a_crash_and_an_edit_lose_no_count_of_a_syslog_polling(site, tmp_path):
    receiver = ["--syslog", "127.0.0.1:514"]
    with connect(site.monitor, tmp_path, *receiver) as client:
        client.call("add_node", name="app", ip="localhost")
        polling = client.polling("app", "syslog", params="fan", interval=3600, expect="count < 3")
        for text in ["fan 1", "other", "fan 2"]:
            syslog(site, text)
        eventually(lambda: len(client.call("search_syslog")) == 3)
        os.kill(client.pid, signal.SIGKILL)
    with connect(site.monitor, tmp_path, *receiver) as client:
        syslog(site, "fan 3")
        eventually(lambda: len(client.call("search_syslog")) == 4)
        client.call("update_polling", id=polling, name="fans")
        eventually(lambda: len(client.call("get_polling_log", id=polling)) > 1)
        counts = [it["Result"]["count"] for it in client.call("get_polling_log", id=polling)]
        assert sum(counts) == 3
