"""A monitor that cannot see, cannot store or did not run says so."""

import os
import signal
import time

import pytest
from alert_receivers import Receivers, Webhook
from twsnmp_site import connect, eventually

from support.lab import WITHOUT_CAPABILITIES, Host, Lab

QUICK = "[alerts]\ndelay = 2\n"


@pytest.fixture
def receivers(tmp_path):
    with Lab(tmp_path) as lab, Receivers(lab.host("monitor"), tmp_path) as receivers:
        yield receivers


class Unprivileged:
    """A host on which the monitor may open no ICMP socket."""

    def __init__(self, host: Host):
        self._host = host

    def command(self, *command):
        return self._host.command(*WITHOUT_CAPABILITIES, *command)


@pytest.mark.parametrize(
    ("address", "cause"), [("node-{}.lab.test", "cannot resolve"), ("127.0.0.{}", "not send ICMP")]
)
def test_being_blind_is_one_problem_and_one_alert(receivers, tmp_path, address, cause):
    hook = Webhook(receivers).start()
    config = QUICK + hook.channel("hook")
    with connect(Unprivileged(receivers.host), tmp_path, config=config) as client:
        for number in range(1, 6):
            client.call("add_node", name=f"node-{number}", ip=address.format(number))
            eventually(lambda: hook.posts)
        eventually(lambda: "and 4 more pollings" in str(client.problems()))
        (problem,) = client.problems().values()
        assert (problem["node"], problem["state"]) == ("(monitor)", "low")
        assert cause in problem["reason"]
        for number in range(1, 6):
            client.call("remove", kind="node", id=f"node-{number}")
        eventually(lambda: len(hook.posts) > 1)
    assert hook.kinds() == [("failure", "(monitor)"), ("recovery", "(monitor)")]


def test_on_a_full_disk_alerts_go_out_and_history_has_the_outage(receivers, tmp_path):
    host, hook, disk = receivers.host, Webhook(receivers).start(), tmp_path / "disk"
    disk.mkdir()
    host.run("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk)
    service, port = receivers.bind()
    service.listen(1024)
    store, config = ["--database", f"sqlite:{disk}/network-mcp.db"], QUICK + hook.channel("hook")
    with connect(host, tmp_path, *store, config=config) as client:
        client.call("add_node", name="web", ip="127.0.0.1")
        client.polling("web", "tcp", name="port", params=str(port), interval=1)
        host.run("sh", "-c", '! cat /dev/zero >"$0"', disk / "ballast")
        eventually(lambda: hook.posts)
        assert "disk" in hook.posts[0]["reason"] and hook.posts[0]["level"] == "high"

        service.close()
        eventually(lambda: len(hook.posts) > 1)
        history = client.call("get_history", node="web", polling="port", since="-10m")
        assert history["availability"] < 100 and history["outages"][0]["ongoing"]

        host.run("rm", disk / "ballast")
        eventually(lambda: len(hook.posts) > 2)
    # The incident that was opened in memory has reached the store.
    with connect(host, tmp_path, *store, config=config) as client:
        client.call("remove", kind="node", id="web")
        eventually(lambda: len(hook.posts) > 3)
    monitor = [("failure", "(monitor)"), ("recovery", "(monitor)")]
    assert hook.kinds() == [monitor[0], ("failure", "web"), monitor[1], ("closed", "web")]


def test_a_closed_client_and_a_suspension_are_gaps_that_outlast_a_restart(receivers, tmp_path):
    def gaps(client) -> list[dict]:
        return client.call("get_status")["monitor"].get("gaps", [])

    with connect(receivers.host, tmp_path) as client:
        client.call("add_node", name="web", ip="127.0.0.1")
        client.polling("web", "ping", name="quick", interval=1)
        assert gaps(client) == []
    time.sleep(11)
    with connect(receivers.host, tmp_path) as client:
        (gap,) = gaps(client)
        assert gap["seconds"] >= 11
        assert "network-mcp serve" in client.call("get_status")["monitor"]["trouble"][0]
        history = client.call("get_history", node="web", polling="quick", since="-20s")
        assert history["availability"] == 100 and history["coverage"] < 55
        os.kill(client.pid, signal.SIGSTOP)
        time.sleep(16)
        os.kill(client.pid, signal.SIGCONT)
        eventually(lambda: len(gaps(client)) == 2)
        both = gaps(client)
    with connect(receivers.host, tmp_path) as client:
        assert gaps(client)[:2] == both
