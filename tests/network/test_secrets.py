"""A token in a polling's URL stays out of its name, which anyone may read in the metrics."""

import json
import sqlite3
from contextlib import closing

import pytest
from sdk_monitor import run_async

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
