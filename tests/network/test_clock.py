"""A monitor whose clock is wrong, by libfaketime. The timer that nobody can set goes on truly."""

import shutil
import sqlite3
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from cluster import Monitor, install, query, settles
from test_disk_space import FORMATS

HOUR, YEAR = 3600, 365 * 24 * 3600
ALWAYS = {"start_time": "2000-01-01T00:00:00Z", "end_time": "2100-01-01T00:00:00Z"}
OSAKA_HAS_RUN = "SELECT count(*) FROM marks WHERE site = 'osaka' AND job = 'running'"


class Clock:
    def __init__(self, installation):
        libraries = list(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
        assert libraries, "libfaketime is missing; scripts/install-peers installs it"
        self._file = installation.data.parent / "clock"
        self.set(0)
        installation.environment.update(
            LD_PRELOAD=str(libraries[0]),
            FAKETIME_TIMESTAMP_FILE=str(self._file),
            FAKETIME_NO_CACHE="1",
            FAKETIME_DONT_FAKE_MONOTONIC="1",
            NO_FAKE_STAT="1",
        )

    def set(self, seconds_ahead: int) -> None:
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{seconds_ahead:+}\n")
        draft.replace(self._file)


def seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def events(monitor: Monitor, **filters) -> list[dict]:
    return monitor.call("search_event_log", limit=1000, **ALWAYS, **filters)


def step(monitor: Monitor, clock: Clock, seconds_ahead: int) -> None:
    count = len(events(monitor, event_filter="the clock was set"))
    clock.set(seconds_ahead)
    settles(lambda: len(events(monitor, event_filter="the clock was set")), count + 1)


def turn(monitor: Monitor, website, state: str) -> None:
    website.failing = {"web"} if state == "low" else set()
    settles(monitor.states, {"web": state})
    website.await_visits(["web"], 2)


def outage(monitor: Monitor) -> tuple[str, bool]:
    (change,) = monitor.call("get_changes", kind="state")["changes"]
    return change["text"], change.get("ongoing", False)


def stored(installation, database: str | None, sql: str) -> int:
    if database:
        return int(query(database, sql))
    with closing(sqlite3.connect(installation.data / "network-mcp.db")) as store:
        return store.execute(sql).fetchone()[0]


@pytest.mark.parametrize("wrong", [YEAR, -YEAR])
def test_what_a_wrong_clock_dated_is_put_right_when_it_comes_back(
    wrong, database, website, tmp_path
):
    installation, began = install(tmp_path / "monitor", database), time.time() - 1
    clock = Clock(installation)
    with Monitor(installation) as monitor:
        polling = website.watch(monitor, "web", interval=1)
        turn(monitor, website, "normal")
        step(monitor, clock, wrong)
        turn(monitor, website, "low")
        monitor.call("add_node", name="muted", ip="127.0.0.1")
        monitor.call("set_maintenance", node="muted", until="1h")
        step(monitor, clock, 0)

        def minutes_muted() -> list[int]:
            windows = monitor.call("describe_node", node="muted").get("maintenance", [])
            return [round((seconds(it["until"]) - time.time()) / 600) * 10 for it in windows]

        settles(minutes_muted, [60])

        def misdated() -> list:
            rows = events(monitor) + monitor.call("get_polling_log", id=polling)
            return [row for row in rows if not began <= seconds(row["Time"]) <= time.time()]

        settles(misdated, [])
        (problem,) = monitor.call("get_status")["problems"]
        assert began <= seconds(problem["since"]) <= time.time()
        assert outage(monitor)[1]
        turn(monitor, website, "repair")
        text, is_ongoing = outage(monitor)
        assert "had an outage of" in text and not is_ongoing
        samples = monitor.call("get_polling_log", id=polling)
        assert len(samples) >= len(website.visits["web"]) - 2
        assert sum(sample["State"] == "low" for sample in samples) >= 2


def test_a_clock_that_stays_set_back_ends_an_outage_after_its_start(website, tmp_path):
    installation = install(tmp_path / "monitor", None)
    clock = Clock(installation)
    # The store has known this clock for days, so its rows keep their times.
    clock.set(-72 * HOUR)
    with Monitor(installation):
        pass
    with closing(sqlite3.connect(installation.data / "network-mcp.db")) as store, store:
        store.execute("UPDATE clock_spans SET ends = ? WHERE number = 1", [time.time_ns()])
    clock.set(0)
    with Monitor(installation) as monitor:
        polling = website.watch(monitor, "web", interval=1)
        turn(monitor, website, "low")
        step(monitor, clock, -HOUR)
        (problem,) = monitor.call("get_status")["problems"]
        assert 0 < time.time() - HOUR - seconds(problem["since"]) < 600
        turn(monitor, website, "repair")
        text, is_ongoing = outage(monitor)
        assert "had an outage of" in text and not is_ongoing
        assert monitor.call("get_polling_log", id=polling)[0]["State"] == "repair"
        mark = "SELECT MAX(reached) FROM marks"
        assert stored(installation, None, mark) <= (time.time() - HOUR) * 1e9


def test_a_store_that_began_a_year_ahead_is_put_right_with_its_clock(database, website, tmp_path):
    installation, began = install(tmp_path / "monitor", database), time.time() - 1
    clock = Clock(installation)
    clock.set(YEAR)
    with Monitor(installation) as monitor:
        polling = website.watch(monitor, "web", interval=1)
        turn(monitor, website, "low")
        step(monitor, clock, 0)

        def misdated() -> list:
            rows = events(monitor) + monitor.call("get_polling_log", id=polling)
            return [row for row in rows if not began <= seconds(row["Time"]) <= time.time()]

        settles(misdated, [])
        assert len(monitor.call("get_polling_log", id=polling)) >= len(website.visits["web"]) - 2


def test_an_event_that_a_wrong_clock_added_to_an_older_store_makes_nothing_old(tmp_path):
    installation = install(tmp_path / "monitor", None)
    file = shutil.copy(FORMATS / "3.sqlite", installation.data / "network-mcp.db")
    wrong = stored(installation, None, "SELECT MAX(time) FROM events") + YEAR * 10**9
    with closing(sqlite3.connect(file)) as store, store:
        row = "?, site, kind, level, node_name, text FROM events LIMIT 1"
        columns = "time, site, kind, level, node_name, text"
        store.execute(f"INSERT INTO events ({columns}) SELECT {row}", [wrong])
    Clock(installation).set(int(wrong / 1e9 - time.time()) + 5)
    reached = f"SELECT count(*) FROM marks WHERE job <> 'running' AND reached > {wrong - 10**14}"
    with Monitor(installation):
        # The mark is set after retention has run.
        settles(lambda: stored(installation, None, reached) > 0, True)
    for table in ["syslog", "traps", "chunks"]:
        assert stored(installation, None, f"SELECT count(*) FROM {table}") > 0, table


def test_a_start_with_a_clock_a_year_ahead_deletes_nothing_and_leaves_no_mark(
    database, website, tmp_path
):
    installation = install(tmp_path / "monitor", database, "[retention]\nevent_days = 30\n")
    clock = Clock(installation)
    with Monitor(installation) as monitor:
        polling = website.watch(monitor, "web", interval=1)
        turn(monitor, website, "normal")
        first = events(monitor)[0], monitor.call("get_polling_log", id=polling)[-1]

    def is_ahead(table: str, column: str) -> bool:
        latest = stored(installation, database, f"SELECT MAX({column}) FROM {table}")
        return latest > time.time() * 1e9

    clock.set(YEAR)
    with Monitor(installation) as monitor:
        # The mark is set after retention has run.
        settles(lambda: is_ahead("marks", "reached"), True)
        turn(monitor, website, "low")
    clock.set(0)
    with Monitor(installation) as monitor:
        settles(lambda: is_ahead("marks", "reached") or is_ahead("events", "time"), False)
        samples = monitor.call("get_polling_log", id=polling)
        assert first[0] in events(monitor) and first[1] in samples
        assert max(seconds(sample["Time"]) for sample in samples) <= time.time()
        assert seconds(monitor.call("get_status")["problems"][0]["since"]) <= time.time()


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_monitor_that_is_a_year_ahead_erases_no_other_site(database, website, tmp_path):
    wrong = install(tmp_path / "osaka", database, "[retention]\nevent_days = 30\n", site="osaka")
    Clock(wrong).set(YEAR)
    with Monitor(install(tmp_path / "tokyo", database, site="tokyo")) as tokyo:
        polling = website.watch(tokyo, "web", interval=1)
        turn(tokyo, website, "normal")
        first = events(tokyo)[0], tokyo.call("get_polling_log", id=polling)[-1]
        # It has been wrong for two months, so only the server's clock speaks against it.
        ends = int((time.time() + YEAR) * 1e9)
        with Monitor(wrong):
            pass
        spans = f"starts = {ends - YEAR * 10**9 // 6} WHERE site = 'osaka' AND number = 1"
        query(database, f"UPDATE clock_spans SET {spans}; DELETE FROM marks")
        with Monitor(wrong) as osaka:
            settles(lambda: query(database, OSAKA_HAS_RUN), "1")
            assert "ahead of the database server's" in str(osaka.health())
        assert first[0] in events(tokyo) and first[1] in tokyo.call("get_polling_log", id=polling)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_monitor_keeps_what_another_site_was_told_to_keep(database, tmp_path):
    tokyo = install(tmp_path / "tokyo", database, "[retention]\nevent_days = 900\n", site="tokyo")
    with Monitor(tokyo) as monitor:
        monitor.call("add_node", name="web", ip="127.0.0.1")
    count = "SELECT count(*) FROM events WHERE site = 'tokyo'"
    before = query(database, count)
    query(database, f"UPDATE events SET time = time - {2 * YEAR * 10**9} WHERE kind = 'mcp'")
    with Monitor(install(tmp_path / "osaka", database, site="osaka")):
        settles(lambda: query(database, OSAKA_HAS_RUN), "1")
    assert query(database, count) == before
