"""A fault is announced though it is brief, or lies behind one that is known or muted."""

import subprocess
import sys
import time

import pytest
import twsnmp_site
from alert_receivers import Receivers, Webhook
from test_conditions import DEAD, NO_AGENT, add_pinged, await_posts, config, syslog
from twsnmp_site import COMMUNITY, FAR, OTHER_PORT, ROUTER, connect, eventually

NO_ECHO = DEAD.replace("drop", "icmp type echo-request drop")
TRAPS = ["--trap", "0.0.0.0:162"]


@pytest.fixture
def site(tmp_path):
    with twsnmp_site.build(tmp_path) as site:
        yield site


@pytest.fixture
def hook(site, tmp_path):
    with Receivers(site.monitor, tmp_path) as receivers:
        yield Webhook(receivers).start()


@pytest.fixture
def page(site, tmp_path):
    """The router's front page."""
    page = tmp_path / "www/index.html"
    page.parent.mkdir()
    page.write_text("welcome")
    command = site.router.command(sys.executable, "-m", "http.server", "80", "-d", page.parent)
    server = site.lab.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
    site.lab.callback(server.kill)
    eventually(lambda: ":80 " in site.router.run("ss", "-ltn"))
    return page


@pytest.mark.parametrize("expect", ["", "sha256 == last_sha256"])
def test_a_changed_page_alerts_at_once_and_its_outage_still_lasts(
    site, hook, page, tmp_path, expect
):
    with connect(site.monitor, tmp_path, config=config(hook, delay=3)) as client:
        client.call("add_node", name="gw", ip=ROUTER)
        client.polling("gw", "http", mode="hash", interval=1, expect=expect)
        page.with_name("new").write_text("defaced")
        page.with_name("new").replace(page)
        assert await_posts(hook, 1)["one_off"]
        site.router.nft(DEAD)
        assert not await_posts(hook, 2).get("one_off")
    assert hook.kinds() == [("failure", "gw")] * 2


def test_a_failing_polling_that_fails_in_another_way_is_announced(site, hook, page, tmp_path):
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        client.call("add_node", name="gw", ip=ROUTER)
        url, expect = f"http://{ROUTER}/index.html", "code == 200 && rtt < 0"
        client.polling("gw", "http", params=url, interval=1, expect=expect)
        await_posts(hook, 1)
        page.unlink()
        assert "code is 404" in await_posts(hook, 2)["reason"]
        site.router.nft(DEAD.replace("drop", "tcp dport 80 drop"))
        await_posts(hook, 3)
        site.router.nft("delete table inet fault")
        await_posts(hook, 4)
    assert [kind for kind, _ in hook.kinds()] == ["failure", "worse", "worse", "better"]


def test_a_host_that_ignores_pings_is_still_watched(site, hook, page, tmp_path):
    site.router.nft(NO_ECHO)
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        add_pinged(client, "gw", ROUTER, community=COMMUNITY)
        client.polling("gw", "http", name="web", interval=1)
        await_posts(hook, 1)
        site.router.nft(NO_AGENT)
        assert await_posts(hook, 2)["new_reason"].startswith("SNMP agent: no SNMP answer")
        site.router.nft(DEAD)
        assert await_posts(hook, 3)["new_reason"].startswith("web: ")


def test_a_muted_snmp_polling_does_not_mute_the_agent(site, hook, tmp_path):
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        client.call("add_node", name="gw", ip=ROUTER, community=COMMUNITY)
        client.polling("gw", "snmp", name="Disk", interval=1)
        client.call("set_maintenance", node="gw", polling="Disk", until="8h")
        site.router.nft(NO_AGENT)
        assert await_posts(hook, 1)["reason"].startswith("SNMP agent: no SNMP answer")


def test_a_node_that_dies_behind_a_router_that_ignores_pings_is_announced(site, hook, tmp_path):
    site.monitor.ip(f"route add default via {ROUTER}")
    site.far.ip("route add default via 10.77.2.1")
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        add_pinged(client, "gw", ROUTER)
        add_pinged(client, "far", FAR)
        eventually(lambda: "gw" in client.call("get_topology", node="far").get("path", []))
        site.router.nft(NO_ECHO)
        await_posts(hook, 1)
        site.far.nft(DEAD)
        await_posts(hook, 2)
    assert hook.kinds() == [("failure", "gw"), ("failure", "far")]


def test_a_dead_switch_whose_ping_is_off_is_low_and_an_outage(site, hook, tmp_path):
    with connect(site.monitor, tmp_path, config=config(hook)) as client:
        client.call("add_network", name="switch", ip=ROUTER, community=COMMUNITY)
        refusal = client.error("set_maintenance", node="switch", polling="Gi0/1", until="1h")
        assert "has no polling `Gi0/1`" in refusal
        client.call("add_node", name="gw", ip=ROUTER)
        client.call("update_polling", id=client.call("get_polling_list")[0]["ID"], level="off")
        site.router.nft(DEAD)
        client.call("update_network", id="switch", description="read again")
        assert await_posts(hook, 1)["level"] == "low"
        assert client.call("get_node_list")[0]["State"] == "low"
        assert client.call("get_history", node="switch", since="-10m")["outage_count"] == 1


def test_a_message_is_muted_by_when_it_came_and_not_by_its_poll(site, hook, tmp_path):
    receiver = ["--syslog", "127.0.0.1:514"]
    with connect(site.monitor, tmp_path, *receiver, config=hook.channel("all")) as client:
        client.call("add_node", name="app", ip="127.0.0.1")
        words = ["before", "during"]
        pollings = [client.polling("app", "syslog", params=it, interval=604800) for it in words]
        for count, (word, until) in enumerate(zip(words, ["1h", "now"], strict=True), 1):
            syslog(site, word)
            eventually(lambda count=count: len(client.call("search_syslog")) == count)
            client.call("set_maintenance", node="app", until=until)
            client.call("update_polling", id=pollings[count - 1], name=word)
            eventually(lambda word=word: word in client.problems().get("app", {}).get("reason", ""))
        client.polling("app", "syslog", params="after", interval=1)
        syslog(site, "after")
        await_posts(hook, 2)
    assert [it["reason"].rsplit(": ")[-1] for it in hook.posts[:2]] == ["before", "after"]


def test_a_stop_loses_no_message_that_waits_for_its_flap_window(site, hook, tmp_path):
    settings = hook.channel("all")
    with connect(site.monitor, tmp_path, "--syslog", "127.0.0.1:514", config=settings) as client:
        client.call("add_node", name="app", ip="127.0.0.1")
        polling = client.polling("app", "syslog", params="fan", interval=604800)
        for text in ["fan 1", "fan 2", "fan 3", "fan 4"]:
            syslog(site, text)
            eventually(lambda text=text: text in str(client.call("search_syslog")))
            client.call("update_polling", id=polling, name=str(time.time()))
            eventually(lambda text=text: text in str(client.problems()))
    with connect(site.monitor, tmp_path, config=settings):
        eventually(lambda: "fan 4" in str(hook.posts))


def test_a_trap_belongs_to_its_node_from_any_of_its_addresses_or_through_a_relay(site, tmp_path):
    def trap(host, *arguments: str) -> None:
        command = ["env", "MIBS=", f"SNMP_PERSISTENT_DIR={tmp_path}/sender", "snmptrap"]
        host.run(*command, "-cpublic", *arguments)

    with connect(site.monitor, tmp_path, *TRAPS) as client:
        client.call("add_node", name="gw", ip=ROUTER, community=COMMUNITY)
        client.call("add_node", name="far", ip=FAR)
        client.polling("far", "trap", interval=1)
        trap(site.monitor, "-v1", "127.0.0.1", "1.3.6.1.4.1.99", FAR, "6", "1", "0")
        eventually(lambda: "enterpriseSpecific" in str(client.call("search_event_log")))

        def is_known_by_its_other_address() -> bool:
            source = f"--clientaddr={OTHER_PORT}"
            trap(site.router, "-v2c", source, "10.77.1.1", "0", "1.3.6.1.4.1.99.0.1")
            return f"{OTHER_PORT}(gw)" in str(client.call("search_snmp_trap_log"))

        eventually(is_known_by_its_other_address)
