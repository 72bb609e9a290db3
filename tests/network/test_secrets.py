"""Secrets stay out of what is shown, and hiding them changes no verdict."""

import json
import sqlite3
from contextlib import closing

import pytest
from receiving import receiving
from sdk_monitor import eventually, run_async

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
URL = "http://127.0.0.1:1/hook/Tk9x8Z"
NAME = "HTTP http://127.0.0.1:1/hook/<secret>"


@on_sqlite
@run_async
async def test_a_default_name_has_no_token_even_if_it_was_stored_with_one(installation):
    with installation.serve() as (_, url):
        async with installation.over_http(url) as session:
            await session.call("add_node", name="a", ip="127.0.0.1")
            added = await session.call("add_polling", node="a", type="http", params=URL)
            assert added["Name"] == NAME
            events = json.dumps(await session.call("search_event_log"))
            assert NAME in events and "Tk9x8Z" not in events
    with closing(sqlite3.connect(installation.data / "network-mcp.db")) as store, store:
        rename = "UPDATE pollings SET name = 'HTTP ' || params WHERE name = ?"
        assert store.execute(rename, [NAME]).rowcount == 1
    with installation.serve() as (_, url):
        async with installation.over_http(url) as session:
            assert NAME in [row["Name"] for row in await session.call("get_polling_list")]


@on_sqlite
@pytest.mark.parametrize("restarts", [False, True])
@run_async
async def test_a_polling_counts_a_message_whose_secret_is_hidden(installation, restarts):
    variables = ["1.3.6.1.4.1.9.2.1.5.0", "s", "link s3cr3t down"]
    watches = [("syslog", "link s3cr3t"), ("trap", "link s3cr3t down"), ("syslog", "secret")]

    async def counts(monitor, polls: int) -> list[int]:
        """The sum for each polling, once it has been polled that often."""

        async def look():
            logs = [await monitor.call("get_polling_log", id=id) for id in ids]
            return all(len(log) >= polls for log in logs) and logs

        logs = await eventually(look)
        assert "s3cr3t" not in json.dumps(logs)
        return [sum(row["Result"]["count"] for row in log) for log in logs]

    async def counts_of_next_poll(monitor) -> list[int]:
        cold_start = "1.3.6.1.6.3.1.1.5.1"
        monitor.net_snmp("snmptrap", "-v2c -c x", "", cold_start)
        return await counts(monitor, 2)

    async with receiving(installation) as monitor:
        await monitor.call("add_node", name="a", ip="127.0.0.1", community="s3cr3t")
        ids = []
        for kind, pattern in watches:
            arguments = {"node": "a", "type": kind, "params": pattern, "interval": 3600}
            ids.append((await monitor.call("add_polling", name=kind, **arguments))["ID"])
        assert await counts(monitor, 1) == [0, 0, 0]
        monitor.datagrams(b"<13>a: link s3cr3t")
        monitor.net_snmp("snmptrap", "-v2c -c x", "", "1.3.6.1.6.3.1.1.5.5", *variables)
        (line,) = await monitor.rows("search_syslog", 1)
        (trap,) = await monitor.rows("search_snmp_trap_log", 1)
        assert line["Message"] == "link <secret>" and "=link <secret> down" in trap["Variables"]
        if not restarts:
            assert await counts_of_next_poll(monitor) == [1, 1, 0]
            return
    async with receiving(installation) as monitor:
        assert await counts_of_next_poll(monitor) == [1, 1, 0]
