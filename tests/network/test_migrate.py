"""`migrate`, from SQLite to PostgreSQL."""

import json
import re
import socket
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from cluster import Monitor, install, query, settles
from sdk_monitor import Installation

from support.paths import built
from support.processes import PATIENCE_SECONDS


def migrate(installation: Installation, to: str, *flags: str) -> subprocess.CompletedProcess:
    command = [built("network-mcp"), "migrate", "--data-dir", installation.data, "--to", to, *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert (urlsplit(to).password or "s3cret") not in done.stdout + done.stderr
    return done


def refusal(installation: Installation, to: str, *flags: str) -> str:
    done = migrate(installation, to, *flags)
    assert done.returncode != 0 and not done.stdout
    return done.stderr


def configure(installation: Installation, keys: str) -> None:
    config = installation.data / "network-mcp.toml"
    config.write_text(keys + config.read_text())


def send_logs(monitor: Monitor, word: str) -> None:
    syslog, trap = re.findall(r"receiving \w+ on ([\d.]+:\d+)", monitor.installation.log())[-2:]
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(f"<11>app: {word}".encode(), ("127.0.0.1", int(syslog.split(":")[1])))
    command = ["snmptrap", "-m", "", "-v2c", "-c", "public", trap, "1", ".1.3.6.1.6.3.1.1.5.1"]
    state = f"SNMP_PERSISTENT_DIR={monitor.installation.data.parent}/snmp"
    command = ["env", state, *command, ".1.3.6.1.2.1.1.5.0", "s", word]
    subprocess.run(command, check=True, timeout=PATIENCE_SECONDS)
    for tool in ["search_syslog", "search_snmp_trap_log"]:
        settles(lambda it=tool: word in str(monitor.call(it)), True)


def test_a_monitor_goes_on_from_a_migrated_store_with_all_its_past(postgres, website, tmp_path):
    # Nothing takes the second channel's alerts, so they are queued during the move.
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        channels = website.channel + f'[alerts.channels.deaf]\ntype = "webhook"\nurl = "{url}"\n'
        installation = install(tmp_path / "monitor", None, channels)
        configure(installation, 'syslog = "127.0.0.1:0"\ntrap = "127.0.0.1:0"\n')
        file = installation.data / "network-mcp.db"
        with Monitor(installation) as monitor:
            old = website.watch(monitor, "本社", interval=600)
            monitor.call("update_polling", id=old, level="off")

        now = datetime.now(UTC)
        past = f"{(now - timedelta(days=2)).isoformat()} {(now - timedelta(days=1)).isoformat()}"
        backfill = [built("examples/backfill"), file, old]
        subprocess.run(backfill, input=f"{past} normal\n", text=True, check=True, timeout=120)

        def everything(monitor: Monitor) -> list:
            return [
                monitor.nodes(),
                monitor.call("get_polling_log", id=old, limit=500),
                monitor.call("search_event_log", type_filter="mcp|polling"),
                monitor.call("search_syslog"),
                monitor.call("search_snmp_trap_log"),
            ]

        with Monitor(installation) as monitor:
            live = website.watch(monitor, "web", interval=1)
            website.failing = {"web"}
            assert not monitor.attempt("add_event_log", event="移行の前")[0]
            send_logs(monitor, "before")
            settles(website.announced, [("failure", "web")])
            settles(lambda: "hook" in str(monitor.health()), False)
            website.await_visits(["web"], 2)
            before, recent = everything(monitor), monitor.call("get_polling_log", id=live)
        assert len(before[1]) >= 144

        database = postgres.new_database()
        done = migrate(installation, database, "--json")
        assert done.returncode == 0, done.stderr
        rows = json.loads(done.stdout)["rows"]
        with closing(sqlite3.connect(file)) as source:
            for table, count in rows.items():
                sql = f"SELECT count(*) FROM {table}"
                assert source.execute(sql).fetchone()[0] == int(query(database, sql)) == count
        assert all(rows[it] for it in ["chunks", "rollups", "journal", "incidents", "outbox"])

        file.unlink()
        configure(installation, f'database = "{database}"\n')
        with Monitor(installation) as monitor:
            assert everything(monitor) == before
            assert monitor.call("get_polling_log", id=live)[-len(recent) :] == recent
            # Each of these takes a number that must follow the copied ones.
            send_logs(monitor, "after")
            website.watch(monitor, "new", interval=1)
            website.failing = set()
            settles(website.announced, [("failure", "web"), ("recovery", "web")])
            assert monitor.states() == {"本社": "unknown", "web": "repair", "new": "normal"}
        assert website.alerts[0]["incident"] == website.alerts[1]["incident"]
        assert "refused a change" not in installation.log()


def test_migrate_refuses_what_would_lose_or_mix_data(postgres, tmp_path):
    source, database = install(tmp_path / "source", None), postgres.new_database()
    assert "there is no store" in refusal(source, database)
    with Monitor(source) as monitor:
        monitor.call("add_node", name="ours", ip="127.0.0.1")
        assert "stop it first" in refusal(source, database)
        elsewhere, file = install(tmp_path / "elsewhere", None), source.data / "network-mcp.db"
        assert "stop it first" in refusal(elsewhere, database, "--database", f"sqlite:{file}")
    assert "must be a PostgreSQL" in refusal(source, f"sqlite:{tmp_path}/other.db")
    assert "--to" in refusal(source, "mysql://me:s3cret@127.0.0.1/store")
    assert "createdb" in refusal(source, f"{database}_missing")
    assert "in PostgreSQL already" in refusal(source, database, "--database", database)

    foreign = postgres.new_database()
    query(foreign, "CREATE TABLE invoices (amount INTEGER)")
    assert "is not a Wirelore store" in refusal(source, foreign)

    with Monitor(install(tmp_path / "other", database)) as monitor:
        monitor.call("add_node", name="theirs", ip="127.0.0.1")
        assert "a monitor is using it" in refusal(source, database)
    assert "name an empty database" in refusal(source, database)
    assert query(database, "SELECT name FROM devices") == "theirs"

    empty = postgres.new_database()
    assert re.search(r"^ +1  devices$", migrate(source, empty).stdout, re.MULTILINE)
    assert "name an empty database" in refusal(source, empty)
    assert query(empty, "SELECT name FROM devices") == "ours"
