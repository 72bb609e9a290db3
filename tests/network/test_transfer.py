"""`import`, `export` and `backup` beside a running monitor, on SQLite and on PostgreSQL."""

import json
import os
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from sdk_monitor import Installation

from support.paths import built

FIXTURES = Path(__file__).parents[2] / "crates/net/transfer/tests/fixtures"


def psql(url: str, sql: str) -> None:
    subprocess.run(["psql", url, "-qc", sql], check=True, timeout=60)


@contextmanager
def new_database():
    server = os.environ.get("WIRELORE_POSTGRES")
    assert server, "WIRELORE_POSTGRES is not set; run this under scripts/with-postgres"
    name = f"transfer_{uuid.uuid4().hex}"
    psql(server, f"CREATE DATABASE {name}")
    yield urlsplit(server)._replace(path=f"/{name}").geturl()
    psql(server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def installation(request, tmp_path):
    if request.param == "sqlite":
        yield Installation(tmp_path, None)
        return
    with new_database() as url:
        yield Installation(tmp_path, url)


def attempt(data: Path, *arguments, **options) -> subprocess.CompletedProcess:
    command = [built("network-mcp"), *arguments, "--data-dir", data]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=False, **options
    )


def run(data: Path, *arguments) -> dict:
    done = attempt(data, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_ten_thousand_nodes_join_a_running_monitor_once(installation, tmp_path):
    rows = (f"pc{n},127.1.{n // 250}.{n % 250 + 1}\n" for n in range(10_000))
    nodes = tmp_path / "nodes.csv"
    nodes.write_text("name,ip\n" + "".join(rows))
    with installation.serve():
        added = run(installation.data, "import", nodes)["added"]
        assert added == {"nodes": 10_000, "networks": 0, "pollings": 10_000, "links": 0}
        assert sum(json.loads(installation.status("--json"))["counts"].values()) == 10_000
        assert run(installation.data, "import", nodes)["existing"]["nodes"] == 10_000
        assert len(run(installation.data, "export")["nodes"]) == 10_000


@pytest.mark.parametrize("schema", ["public", "watch"])
def test_restore_brings_back_the_store_and_nothing_else(schema, tmp_path):
    options = f"?options=-c%20search_path%3D{schema}"
    dump = tmp_path / "store.dump"
    with new_database() as url, new_database() as restored:
        for each in [url, restored]:
            psql(each, f"CREATE SCHEMA IF NOT EXISTS {schema}")
        psql(url, "CREATE SCHEMA other; CREATE TABLE other.things (id int)")
        installation = Installation(tmp_path, url + options)
        with installation.serve():
            run(installation.data, "import", FIXTURES / "twsnmpfk.db")
            before = run(installation.data, "export")
            failed = attempt(installation.data, "backup", dump, env={"PATH": str(tmp_path)})
            assert "pg_dump did not start" in failed.stderr
            assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "log"]
            report = run(installation.data, "backup", dump)
        assert report["format"] == "pg_dump" and dump.stat().st_mode & 0o777 == 0o600
        assert urlsplit(url).password not in failed.stderr + json.dumps(report) + installation.log()

        flags = ["--database", restored + options]
        run(installation.data, "restore", dump, *flags)
        again = attempt(installation.data, "restore", dump, *flags)
        assert "holds a store already" in again.stderr
        assert run(installation.data, "export", *flags) == before
        # New rows need the sequences to have come along.
        assert run(installation.data, "import", FIXTURES / "export-1.json", *flags)["added"][
            "links"
        ]


def test_a_backup_of_sqlite_is_restored_into_an_empty_postgresql_database(tmp_path):
    data, backup = tmp_path / "data", tmp_path / "copy.db"
    run(data, "import", FIXTURES / "export-1.json")
    run(data, "backup", backup)
    with new_database() as url:
        run(data, "restore", backup, "--database", url)
        assert run(data, "export", "--database", url) == run(data, "export")
