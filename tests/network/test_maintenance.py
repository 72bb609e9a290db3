"""Maintenance windows, and the times and names that choose them."""

from datetime import UTC, datetime, timedelta

import pytest
from browsing import serve


def monitor(directory, database=None):
    flags = ["--database", database] if database else []
    return serve(directory, "--data-dir", directory / "data", "--listen", "127.0.0.1:0", *flags)


@pytest.fixture
def served(tmp_path):
    with monitor(tmp_path) as served:
        served.call("add_node", name="sw", ip="127.0.0.1")
        yield served


def mute(served, until: str, start: str = "now", **more) -> list[dict]:
    arguments = {"node": "sw", "from": start, "until": until, **more}
    return served.call("set_maintenance", **arguments)["maintenance"]


def muted_until(served) -> str | None:
    return served.call("describe_node", node="sw").get("maintenance_until")


def test_windows_add_up_outlast_a_restart_and_end_alone(tmp_path, database):
    with monitor(tmp_path, database) as served:
        served.call("add_node", name="sw", ip="127.0.0.1")
        (running,) = mute(served, "8h")
        assert mute(served, "8h", "6h")[0] == running
        mute(served, "30m", "1h", polling="ping")
        windows = mute(served, "1h")
        _, short, of_ping, night = windows
        assert muted_until(served) == night["until"]

    with monitor(tmp_path, database) as served:
        assert served.call("describe_node", node="sw")["maintenance"] == windows
        assert mute(served, "now", window=running["id"]) == [short, of_ping, night]
        assert muted_until(served) == short["until"]
        for wrong in [{"window": running["id"]}, {"from": "5h"}]:
            refusal = served.refusal("set_maintenance", node="sw", until="now", **wrong)
            assert night["id"] in refusal
        assert mute(served, "now", night["from"]) == [short, of_ping]
        assert mute(served, "now", polling="ping") == [short]
        assert mute(served, "now") == []


def test_putting_off_the_end_again_and_again_is_never_refused(served):
    (*_, plan) = mute(served, "1h", "2d")
    for _ in range(60):
        windows = mute(served, "2h")
    assert len(windows) <= 50 and windows[-1] == plan
    assert muted_until(served) == windows[-2]["until"]


def test_a_time_with_seconds_is_a_time_of_day(served):
    start = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=7)
    end = start + timedelta(hours=8)
    (window,) = mute(served, f"{end.astimezone():%T}", f"{start.astimezone():%T}")
    assert [datetime.fromisoformat(window[it]) for it in ("from", "until")] == [start, end]
    assert muted_until(served) is None

    served.text("add_event_log", event="a mark")
    lately = f"{datetime.now() - timedelta(minutes=5):%T}"
    assert served.call("search_event_log", start_time=lately, event_filter="a mark")
    before = {"start_time": "－１．５ｄ", "end_time": lately}
    assert served.call("search_event_log", event_filter="a mark", **before) == []


def test_a_part_of_a_word_names_no_polling(served):
    def add(name: str) -> None:
        served.call("add_polling", node="sw", type="tcp", params="1", name=name, level="off")

    add("Traffic Gi1/0/52")
    add("Traffic Gi1/0/5.100")
    for tool, more in [("get_history", {}), ("set_maintenance", {"until": "1h"})]:
        refusal = served.refusal(tool, node="sw", polling="Gi1/0/5", **more)
        assert "has no polling" in refusal and "`Traffic Gi1/0/52`" in refusal
    add("Uplink (Gi1/0/5)")
    assert [it["polling"] for it in mute(served, "1h", polling="gi1/0/5")] == ["Uplink (Gi1/0/5)"]
    add("Errors Gi1/0/5")
    assert "could be" in served.refusal("get_history", node="sw", polling="Gi1/0/5")
