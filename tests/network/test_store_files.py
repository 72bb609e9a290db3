"""What people do by hand to the files of an SQLite store."""

import pytest
from cluster import Monitor, install, settles
from test_durability import assert_sound


def has_trouble(monitor: Monitor, words: str) -> bool:
    return words in str(monitor.health().get("trouble"))


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_log_that_is_emptied_costs_no_acknowledged_change(is_killed, website, tmp_path):
    installation = install(tmp_path / "monitor", None)
    with Monitor(installation) as monitor:
        polling = website.watch(monitor, "kept", interval=1)
        for name in ["removed", "renamed"]:
            monitor.call("add_node", name=name, ip="127.0.0.1")
        website.await_visits(["kept"], 2)
        first = monitor.call("get_polling_log", id=polling)[-1]
    with Monitor(installation) as monitor:
        website.await_visits(["kept"], 2)
        monitor.call("remove", kind="node", id="removed")
        monitor.call("update_node", id="renamed", name="removed")
        monitor.call("add_node", name="renamed", ip="127.0.0.2")
        (installation.data / "network-mcp.db-wal").write_bytes(b"")
        settles(lambda: has_trouble(monitor, "was cut short"), True)
        website.await_visits(["kept"], 2)
        monitor.call("add_node", name="after", ip="127.0.0.1")
        before = {name: row["ID"] for name, row in monitor.nodes().items()}
        if is_killed:
            monitor.process.kill()
            monitor.process.wait()
    assert_sound(installation.data, tmp_path / "copy")
    with Monitor(installation) as monitor:
        assert {name: row["ID"] for name, row in monitor.nodes().items()} == before
        assert len(before) == 4 and first in monitor.call("get_polling_log", id=polling)


def test_a_store_that_was_deleted_while_stopped_is_missed_at_the_next_start(tmp_path):
    installation = install(tmp_path / "monitor", None)
    for is_deleted in [False, True, False]:
        for file in installation.data.glob("network-mcp.db*") if is_deleted else []:
            file.unlink()
        with Monitor(installation) as monitor:
            assert has_trouble(monitor, "deleted or moved since its last use") == is_deleted
