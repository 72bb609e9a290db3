"""The report's page in Chromium, and its mail at a real mail server, on a clock that is moved."""

import csv
import json
import socket
import subprocess
from datetime import UTC, datetime, timedelta

import browsing
import pytest
from alert_receivers import MailServer, Receivers, Webhook
from cluster import LOOPBACK_ONLY, Monitor, install, settles
from playwright.sync_api import expect
from test_clock import Clock

from support.paths import built
from support.processes import PATIENCE_SECONDS

WEEK = 7 * 24 * 3600
WEEKLY = '[reports.weekly]\nevery = "week"\nchannel = "managers"\nhour = 0\n'
MARKUP = "=<img src=x onerror=alert(1)>東京"
OVERFLOWS = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


class Loopback:
    """This machine, in the place of a lab's host."""

    tcp_socket = staticmethod(socket.socket)


@pytest.fixture
def mail(tmp_path):
    with Receivers(Loopback(), tmp_path) as receivers:
        yield MailServer(receivers, tls="none")


def channel(mail: MailServer, **changes) -> str:
    return mail.channel("managers", host="127.0.0.1", alerts=False, **changes)


def monday(weeks_ahead: int) -> str:
    day = datetime.now(UTC) + timedelta(weeks=weeks_ahead)
    return f"{day - timedelta(days=day.weekday()):%-d %b %Y}"


def installed(directory, database, config: str, site: str = "default"):
    installation = install(directory, database, config, site)
    installation.environment["TZ"] = "UTC"
    return installation, Clock(installation)


def watch(monitor: Monitor, website) -> None:
    website.watch(monitor, "web", interval=1)
    website.await_visits(["web"], 3)


def queued(monitor: Monitor) -> int:
    window = {"start_time": "-30d", "end_time": "+60d"}
    return len(monitor.call("search_event_log", event_filter="report.*was queued", **window))


def test_each_week_is_mailed_once_through_restarts_and_weeks_off(mail, website, tmp_path):
    installation, clock = installed(tmp_path / "monitor", None, channel(mail) + WEEKLY)
    with Monitor(installation) as monitor:
        watch(monitor, website)
    clock.set(WEEK)
    with Monitor(installation) as monitor:
        # The server is down, so the mail waits, and that is said.
        settles(lambda: "managers" in str(monitor.health().get("trouble")), True)
        assert queued(monitor) == 1
    mail.start()
    clock.set(3 * WEEK)
    with Monitor(installation) as monitor:
        settles(lambda: len(mail.mails), 3)
    clock.set(4 * WEEK)
    with Monitor(installation) as monitor:
        settles(lambda: len(mail.mails), 4)
        assert queued(monitor) == 4

    subjects = [it["Subject"] for it in mail.mails]
    assert [it.split(" – ")[0] for it in subjects] == [
        f"Network report {monday(n)}" for n in range(4)
    ]
    assert "watched" in subjects[0] and subjects[2].endswith("nothing was measured")
    page, text = (mail.mails[0].get_body([it]).get_content() for it in ["html", "plain"])
    assert "The coverage is only" in page and "The coverage is only" in text
    assert "<svg" not in page and "var(" not in page


def test_monitors_that_share_a_database_send_one_mail(mail, postgres, website, tmp_path):
    database, config = postgres.new_database(), channel(mail.start(), language="ja") + WEEKLY
    (tokyo, clock), (osaka, other_clock) = (
        installed(tmp_path / site, database, config, site) for site in ["tokyo", "osaka"]
    )
    with Monitor(tokyo) as first, Monitor(osaka):
        watch(first, website)
        for weeks in [1, 2]:
            clock.set(weeks * WEEK)
            other_clock.set(weeks * WEEK)
            settles(lambda: len(mail.mails), weeks)
        settles(lambda: queued(first), 2)
    assert len({it["Subject"] for it in mail.mails}) == len(mail.mails) == 2
    assert "ネットワーク稼働レポート" in mail.mails[0].get_body(["html"]).get_content()


def test_a_report_that_cannot_be_made_is_trouble_until_its_config_is_mended(mail, tmp_path):
    installation = install(tmp_path / "monitor", None, channel(mail))
    config = installation.data / "network-mcp.toml"
    sound = config.read_text()

    def complains(monitor: Monitor) -> bool:
        return "the report `weekly` is due" in str(monitor.health().get("trouble"))

    with Monitor(installation) as monitor:
        config.write_text(f'{sound}{WEEKLY}tag = "nowhere"\n')
        settles(lambda: complains(monitor), True)
        config.write_text(sound + WEEKLY)
        settles(lambda: complains(monitor), False)
    config.write_text(sound + WEEKLY.replace("managers", "boss"))
    command = [built("network-mcp"), "report", "--data-dir", installation.data]
    refused = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert refused.returncode == 1 and "one of the alert channels: managers" in refused.stderr


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reports")
    (directory / "network-mcp.toml").write_text(LOOPBACK_ONLY)
    with browsing.serve(directory, "--data-dir", directory, "--listen", "127.0.0.1:0") as monitor:
        monitor.call("add_node", name="other", ip="127.0.0.2")
        monitor.call("add_node", name=MARKUP, ip="127.0.0.1", tags=["floor-2"])
        for name in [*(f"a{number}" for number in range(7)), "zz-closed"]:
            closed = {"params": "9", "level": "low" if name == "zz-closed" else "off"}
            monitor.call(
                "add_polling", node=MARKUP, type="tcp", name=name, interval=1, retry=0, **closed
            )
        history = {"node": MARKUP, "polling": "zz-closed"}
        settles(lambda: monitor.call("get_history", **history)["outage_count"], 1)
        yield monitor


def test_a_period_and_a_tag_are_chosen_on_the_page_and_downloaded(served, page):
    page.goto(served.web)
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.locator("#caveat")).to_contain_text("The coverage is only")
    page.get_by_label("Since").fill("昨日")
    page.get_by_label("Until").fill("today")
    page.get_by_label("Tag").select_option("floor-2")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#report")).to_contain_text("1 device with the tag floor-2")
    expect(page.locator("#services")).to_contain_text("zz-closed")

    def download(name: str) -> str:
        with page.expect_download() as begun:
            page.locator("#downloads").get_by_role("link", name=name).click()
        return begun.value.path().read_text(encoding="utf-8-sig")

    assert [row["Node"] for row in csv.DictReader(download("Devices").splitlines())] == [
        f"'{MARKUP}"
    ]
    assert [row["node"] for row in json.loads(download("JSON"))["nodes"]] == [MARKUP]
    file = download("HTML")
    page.get_by_role("link", name="Last month").click()
    expect(page.locator("#caveat")).to_contain_text("Nothing was measured in this period")
    page.goto("about:blank")
    page.set_content(file)
    expect(page.locator("#services")).to_contain_text(MARKUP)


def test_a_bad_period_keeps_the_form_and_a_phone_needs_no_sideways_scrolling(served, browser):
    with browsing.tab(browser, locale="ja", **browsing.PHONE) as page:
        assert page.goto(f"{served.web}/report?since=いつか&tag=floor-2").status == 400
        expect(page.locator("#refusal")).to_contain_text("開始: ")
        expect(page.get_by_label("開始")).to_have_value("いつか")
        page.get_by_role("link", name="過去 30 日").click()
        expect(page.locator("#report")).to_contain_text("タグ「floor-2」の機器 1 台")
        assert not page.evaluate(OVERFLOWS)


def test_a_failing_polling_has_a_chart_however_many_come_before_it(served, page):
    page.goto(f"{served.web}/node/{served.call('describe_node', node=MARKUP)['id']}")
    expect(page.locator("#past figure").filter(has_text="zz-closed")).to_be_visible()
    expect(page.locator("#uncharted")).to_contain_text("3 more pollings")
    page.locator("#outages summary").click()
    expect(page.locator("#outages")).to_contain_text("so far")


def test_the_demo_has_each_link_once_and_what_runs_out_or_expires(page, tmp_path):
    with (
        browsing.serve(tmp_path, "--demo", "--listen", "127.0.0.1:0") as demo,
        Receivers(Loopback(), tmp_path) as receivers,
    ):
        # Its certificate lasts 30 days.
        hook = Webhook(receivers, "https")
        port = hook.socket.getsockname()[1]
        hook.start()
        demo.call("add_node", name="shop", ip="127.0.0.1")
        demo.call("add_polling", node="shop", type="tls", mode="expire", params=str(port))

        def report() -> dict:
            return page.request.get(f"{demo.web}/report?format=json").json()

        def links() -> list[list[str]]:
            return sorted(
                sorted([it["node"], it["peer"]]) for it in report()["links"] if it["peer"]
            )

        settles(links, [["printer", "switch"], ["router", "switch"], ["server", "switch"]])
        # The router may be read after the switch, which shows their link too.
        settles(lambda: report()["links"][0]["node"], "router")
        expected = [("disk", "server"), ("supply", "printer"), ("certificate", "shop")]
        settles(lambda: {(it["kind"], it["node"]) for it in report()["forecast"]}, set(expected))
        page.goto(f"{demo.web}/report")
        expect(page.locator("#outlook tbody tr").last).to_contain_text("in 30 days")
        expect(page.locator("#links tbody tr").first).to_contain_text("wan0")
