"""A failing polling's reason has no English left in Japanese alerts and on a Japanese page."""

import re

from alert_receivers import Receivers, Webhook
from browsing import serve, tab
from drawn_sites import Port
from playwright.sync_api import expect
from twsnmp_site import connect

from support.lab import Lab
from support.processes import wait_until

# Names of protocols, result keys and levels are the same in both languages.
TERMS = {"tcp", "http", "tls", "dns", "ntp", "snmp", "ping", "rtt", "low"}


def failing_pollings(closed_port: int) -> list[tuple[dict, str]]:
    """Each with words that its reason must have."""
    refused = "が接続を拒否しました"
    return [
        ({"type": "tcp", "params": str(closed_port)}, refused),
        ({"type": "http", "params": f"http://127.0.0.1:{closed_port}/"}, refused),
        ({"type": "tls", "params": str(closed_port)}, refused),
        ({"type": "ntp", "params": str(closed_port)}, refused),
        ({"type": "dns", "params": f"a.test@{closed_port}"}, refused),
        ({"type": "snmp"}, "コミュニティ名とアクセスリストを確認してください"),
        ({"type": "dns", "mode": "host", "params": "localhost", "expect": "rtt < 0"}, "期待値"),
    ]


def add_failing(client, number: int, polling: dict, closed_port: int) -> None:
    agent = {"community": "unheard", "snmp_port": closed_port} if polling["type"] == "snmp" else {}
    node = client.call("add_node", name=f"機器{number}", ip="127.0.0.1", **agent)["ID"]
    client.call("add_polling", node=node, name="監視", interval=600, retry=0, **polling)


def english(text: str) -> set[str]:
    return set(re.findall(r"(?<![A-Za-z])[a-z]{2,}", text)) - TERMS


def test_an_alert_is_all_japanese_and_a_webhooks_fields_stay_english(tmp_path):
    with Lab(tmp_path) as lab, Receivers(lab.host("monitor"), tmp_path) as receivers:
        closed, hook = receivers.bind()[1], Webhook(receivers).start()
        config = "[alerts]\ndelay = 0\n" + hook.channel("hook", language="ja")
        with connect(receivers.host, tmp_path, config=config) as client:
            add_failing(client, 0, {"type": "tcp", "params": str(closed)}, closed)
            wait_until(lambda: hook.posts, hook.kinds)
            add_failing(client, 1, {"type": "ping", "expect": "rtt < 0"}, closed)
            wait_until(lambda: len(hook.posts) > 1, hook.kinds)
            client.call("add_node", name="経路なし", ip="192.0.2.1")
            wait_until(lambda: len(hook.posts) > 2, hook.kinds)
    refused, unmet, own = hook.posts[:3]
    assert own["node"] == "(monitor)" and "] モニター で障害が発生しました" in own["text"]
    assert f"理由: 監視: 127.0.0.1:{closed} が接続を拒否しました。そのポートで" in refused["text"]
    assert "(期待値: < 0)" in unmet["text"]
    assert english(refused["text"] + unmet["text"] + own["text"]) == {refused["site"]}
    assert refused["reason"].startswith(f"監視: 127.0.0.1:{closed} refused the connection; check")


def test_stored_reasons_and_events_are_all_japanese_on_the_page(tmp_path, browser):
    flags = ["--data-dir", tmp_path / "data", "--listen", "127.0.0.1:0"]
    with Port() as port, tab(browser, locale="ja-JP") as page:
        port.shut()
        pollings = failing_pollings(port.number)
        with serve(tmp_path, *flags) as served:
            for number, (polling, _) in enumerate(pollings):
                add_failing(served, number, polling, port.number)
            page.goto(served.web)
            expect(page.locator(".reason", has_text="監視")).to_have_count(len(pollings))

        with serve(tmp_path, *flags) as served:
            page.goto(served.web)
            reasons = page.locator(".reason").all_inner_texts()
            page.goto(f"{served.web}/logs/events")
            events = page.locator(".log-text div").all_inner_texts()
            page.get_by_label("メッセージ").fill("接続を拒否")
            page.keyboard.press("Enter")
            expect(page.locator("#searched")).to_be_visible()
            found = page.locator(".log-text div").all_inner_texts()
    assert found == [it for it in events if "接続を拒否" in it]
    for polling, words in pollings:
        assert any(words in it for it in reasons), polling
        assert any(f"監視 ({polling['type']}) が" in it and words in it for it in events), polling
    assert english("\n".join(reasons + events)) == set()
