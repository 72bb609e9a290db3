"""The defects of TWSNMP FK's tools are not ours."""

import os
import signal

import pytest
import twsnmp_site
from twsnmp_site import (
    COMMUNITY,
    EVERY_SECOND,
    OTHER_PORT,
    PASSWORD,
    ROUTER,
    USER,
    connect,
    eventually,
    is_recent,
)

DESCRIPTION = [{"Name": "sysDescr.0", "Value": "A lab router"}]
SILENT = "10.77.1.99"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with twsnmp_site.build(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def client(site, tmp_path):
    with connect(site.monitor, tmp_path, config=EVERY_SECOND) as client:
        yield client


def test_an_invalid_pattern_is_an_error_in_every_filter(client):
    filters = [
        (tool, name)
        for tool, schema in client.schemas.items()
        for name in schema["properties"]
        if name.endswith("_filter")
    ]
    assert len(filters) >= 13
    for tool, name in filters:
        assert f"`{name}`" in client.error(tool, **{name: "(unclosed"})


def test_no_list_or_search_requires_an_argument(client):
    tools = [tool for tool in client.schemas if tool.endswith("_list")] + ["search_event_log"]
    assert len(tools) >= 7
    for tool in tools:
        assert "required" not in client.schemas[tool]
        assert isinstance(client.call(tool), list)


def test_a_polling_row_has_its_own_state_type_and_level_and_its_nodes_id(client):
    node = client.call("add_node", name="gw", ip=ROUTER)["ID"]
    client.polling("gw", "tcp", params="9", level="high")
    (ping,) = eventually(lambda: client.call("get_polling_list", state_filter="normal"))
    assert client.call("get_node_list")[0]["State"] == "high"
    keys = ["State", "NodeID", "Type", "Level"]
    assert [ping[key] for key in keys] == ["normal", node, "ping", "low"]


def test_snmpwalk_uses_the_nodes_port(client):
    client.call("add_node", name="gw", ip=OTHER_PORT, community=COMMUNITY, snmp_port=1161)
    assert client.call("snmpwalk", target="gw", mib_object_name="sysDescr") == DESCRIPTION


def test_snmpwalk_takes_a_numeric_oid_and_refuses_an_unknown_name(client):
    agent = {"target": ROUTER, "community": COMMUNITY}
    assert client.call("snmpwalk", mib_object_name=".1.3.6.1.2.1.1.1", **agent) == DESCRIPTION
    assert "sysDescr" in client.error("snmpwalk", mib_object_name="sysDescrr", **agent)


def test_snmpwalk_takes_the_user_from_user(client):
    login = {"snmpmode": "v3authpriv", "user": USER, "password": PASSWORD, "community": "other"}
    rows = client.call("snmpwalk", target=ROUTER, mib_object_name="sysDescr", **login)
    assert rows == DESCRIPTION


def test_a_new_nodes_ping_is_normal_when_it_first_passes_and_low_when_it_fails(client):
    client.call("add_node", name="dead", ip=SILENT)
    client.call("add_node", name="gw", ip=ROUTER)
    eventually(lambda: not client.call("get_polling_list", state_filter="unknown"))
    rows = client.call("get_polling_list")
    assert [(row["Name"], row["State"]) for row in rows] == [("PING", "low"), ("PING", "normal")]
    assert client.call("search_event_log", level_filter="repair") == []
    client.call("update_polling", id=rows[1]["ID"], interval=60, timeout=1, retry=1)
    (event,) = client.call("search_event_log", type_filter="mcp", limit=1)
    assert "no change" in event["Event"]


def test_update_node_applies_the_ip_and_saves_at_once(site, tmp_path):
    with connect(site.monitor, tmp_path) as client:
        client.call("add_node", name="gw", ip=SILENT)
        assert client.call("update_node", id="gw", ip=ROUTER)["IP"] == ROUTER
        os.kill(client.pid, signal.SIGKILL)
    with connect(site.monitor, tmp_path) as client:
        assert client.call("get_node_list")[0]["IP"] == ROUTER


def test_get_polling_log_gives_no_more_rows_than_its_limit(client):
    client.call("add_node", name="gw", ip=ROUTER)
    polling = client.polling("gw", "ping", name="often", interval=1)
    eventually(lambda: len(client.call("get_polling_log", id=polling)) > 1)
    assert len(client.call("get_polling_log", id=polling, limit=1)) == 1


def test_get_polling_log_data_keeps_its_columns_when_the_newest_poll_failed(site, client):
    # A first ping to SILENT could be lost behind an earlier test's unanswered ARP request.
    address = "10.77.1.98"
    site.router.ip(f"address add {address}/24 dev monitor")
    client.call("add_node", name="brief", ip=address)
    polling = client.polling("brief", "ping", name="often", interval=1)
    eventually(lambda: client.call("get_polling_log", id=polling)[0]["State"] == "normal")
    site.router.ip(f"address delete {address}/24 dev monitor")
    eventually(lambda: client.call("get_polling_log", id=polling)[0]["State"] == "low")
    heading, newest, *_ = client.texts("get_polling_log_data", id=polling)[0].splitlines()
    assert heading == "time,state,rtt,ttl" and newest.endswith(",low,,")


def test_the_times_of_addresses_and_resources_are_not_in_1970(client):
    client.call("do_ping", target=ROUTER)
    address = eventually(lambda: client.addresses().get(ROUTER))
    (resources,) = client.call("get_resource_monitor_list")
    assert all(map(is_recent, [address["FirstTime"], address["LastTime"], resources["Time"]]))


def test_a_search_with_too_many_matches_keeps_the_newest(client):
    for number in range(102):
        client.texts("add_event_log", event=f"note {number}")
    events = client.call("search_event_log", event_filter="^note", limit_log_count=0)
    assert [event["Event"] for event in events] == [f"note {number}" for number in range(2, 102)]


def test_a_rule_about_an_object_that_the_agent_lacks_fails(client):
    client.call("add_node", name="ospf", ip=ROUTER, community=COMMUNITY)
    neighbour = {"mode": "get", "params": "1.3.6.1.2.1.14.10.1.6.10.0.0.2.0"}
    client.polling("ospf", "snmp", name="a", **neighbour)
    client.polling(
        "ospf", "snmp", name="b", expect="oid_1_3_6_1_2_1_14_10_1_6_10_0_0_2_0 == 8", **neighbour
    )
    rows = client.call("get_polling_list", node_name_filter="^ospf$", type_filter="snmp")
    assert {row["Name"]: row["State"] for row in rows} == {"a": "unknown", "b": "low"}
