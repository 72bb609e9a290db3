"""Syslog from logger, rsyslog and the dialects of devices, on both databases."""

import asyncio
import json
import logging.handlers
import re
import socket
import subprocess

import pytest
import twsnmp_site
from receiving import receiving
from sdk_monitor import eventually, run_async

from support.paths import built, peer
from support.processes import PATIENCE_SECONDS

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
TIME = r"\d{4}-\d\d-\d\dT[\d:]{8}(\.\d{1,9})?(Z|[+-]\d\d:\d\d)"
FIELDS = ["Time", "Level", "Host", "Type", "Tag", "Message", "Severity", "Facility"]


def column(rows: list[dict], key: str) -> list:
    return [row[key] for row in rows]


@run_async
async def test_logger_is_understood_in_each_format_and_framing(installation):
    forms = ["-d --rfc3164", "-d --rfc5424=notq", "-T --rfc3164", "-T --octet-count --rfc5424=notq"]
    async with receiving(installation) as monitor:
        for count, form in enumerate(forms, 1):
            command = f"logger -n 127.0.0.1 -P {monitor.syslog_port} -p daemon.err -i -t app {form}"
            subprocess.run([*command.split(), "ディスクが満杯"], check=True, timeout=60)
            row = (await monitor.rows("search_syslog", count))[-1]
            assert list(row) == FIELDS
            assert re.fullmatch(TIME, row["Time"])
            assert socket.gethostname().startswith(row["Host"])
            expected = ["low", row["Host"], "err:daemon", "app", "ディスクが満杯", 3, 3]
            assert list(row.values())[1:] == expected


@on_sqlite
@run_async
async def test_what_rsyslog_forwards_counts_for_the_node_that_it_began_at(installation, tmp_path):
    async with receiving(installation) as monitor:
        await monitor.call("add_node", name="WEB1", ip="127.0.7.1")
        await monitor.call("add_node", name="relay", ip="127.0.0.1")
        watches = [
            await monitor.call("add_polling", node=node, type="syslog", interval=1)
            for node in ["WEB1", "relay"]
        ]
        forward = f'action(type="omfwd" target="127.0.0.1" port="{monitor.syslog_port}"'
        (tmp_path / "rsyslog.conf").write_text(f"""
            global(net.enableDNS="off")
            module(load="imuxsock" SysSock.Use="off")
            input(type="imuxsock" Socket="{tmp_path}/in" HostName="web1" ruleset="out")
            ruleset(name="out") {{
                {forward})
                {forward} protocol="tcp")
                {forward} protocol="tcp" TCP_Framing="octet-counted"
                    template="RSYSLOG_SyslogProtocol23Format")
            }}""")
        (modules,) = peer("rsyslog").glob("usr/lib/*/rsyslog")
        command = [peer("bin/rsyslogd"), "-n", "-iNONE", "-M", modules, "-f", "rsyslog.conf"]
        with subprocess.Popen(command, cwd=tmp_path) as rsyslog:
            try:
                await eventually(lambda: asyncio.to_thread((tmp_path / "in").exists))
                send = ["logger", "-u", tmp_path / "in", "-p", "local3.crit", "-t", "db", "gone"]
                subprocess.run(send, check=True, timeout=60)
                rows = await monitor.rows("search_syslog", 3)
            finally:
                rsyslog.kill()
        seen = {(it["Host"], it["Type"], it["Tag"], it["Message"]) for it in rows}
        assert seen == {("web1", "crit:local3", "db", "gone")}
        events = await monitor.rows("search_event_log", 1, event_filter="matched since")
        assert column(events, "Node") == [watches[0]["NodeName"]]


@on_sqlite
@run_async
async def test_each_line_of_pythons_logging_is_stored_while_its_connection_lasts(installation):
    async with receiving(installation) as monitor:
        address = ("127.0.0.1", monitor.syslog_port)
        handler = logging.handlers.SysLogHandler(address, socktype=socket.SOCK_STREAM)
        for level in ["WARNING", "CRITICAL"]:
            handler.emit(logging.makeLogRecord({"levelname": level, "msg": "disk"}))
        assert column(await monitor.rows("search_syslog", 2), "Level") == ["warn", "high"]
        handler.close()


@on_sqlite
@run_async
async def test_a_profiles_secret_is_hidden_also_in_a_line_that_names_its_node(installation):
    profile = '[credentials.a]\nversion = "v2c"\ncommunity = "of-a-profile"\nnetworks = "127.0.7.5"'
    async with receiving(installation, profile) as monitor:
        await monitor.call("add_node", name="sw1", ip="127.0.7.5", credential="a")
        monitor.datagrams(b"<13>Dec 25 09:00:00 sw1 cli: set of-a-profile", source="127.0.7.5")
        assert column(await monitor.rows("search_syslog", 1), "Message") == ["set <secret>"]


DIALECTS = {
    b"<187>52: *Mar  1 00:04:11.123: %LINK-3-UPDOWN: Interface Gi0/1, changed state to down": 3,
    b"<188>Dec 25 2026 09:00:00 core %%01IFNET/4/LINK_STATE(l)[3]:The line protocol is down": 4,
    b'<185>date=2026-12-25 time=09:00:00 devname="fw" level="alert" msg="link down"': 1,
    b"<14>[DHCPD] LAN1(port1) Allocates 192.168.100.2: 00:a0:de:00:00:01": 6,
    b"<167>2026-12-25T09:00:00.123Z esx1 Hostd: verbose hostd[2099] going down": 7,
    b"with no priority at all": 5,
}


@run_async
async def test_each_dialect_has_its_severity_and_filters_give_the_same_rows(installation):
    async with receiving(installation) as monitor:
        monitor.datagrams(*DIALECTS, source="127.0.7.2")
        rows = await monitor.rows("search_syslog", len(DIALECTS))
        assert column(rows, "Severity") == list(DIALECTS.values())
        assert column(rows, "Level") == ["low", "warn", "high", "info", "debug", "info"]
        for line, row in zip(DIALECTS, rows, strict=True):
            assert line.decode().endswith(row["Message"]) and len(row["Message"]) > 20
        for filters, expected in [
            ({"level_filter": "high|low"}, [0, 2]),
            ({"host_filter": "^esx"}, [4]),
            ({"host_filter": r"^127\.0\.7\.2$"}, [0, 1, 2, 3, 4, 5]),
            ({"tag_filter": "LINK", "message_filter": r"\bGi\d/"}, [0]),
            ({"message_filter": "(?i)DOWN$"}, [0, 1, 4]),
            ({"message_filter": "DOWN$"}, []),
            ({"message_filter": "%"}, [0, 1]),
        ]:
            assert await monitor.call("search_syslog", **filters) == [rows[n] for n in expected]


@run_async
async def test_odd_bytes_are_stored_and_harm_no_other_line(installation):
    lines = [b"<13>before", b"<13>a\0b", b"<13>\xff\xfe\x1b[2J", b"<13>after\0"]
    texts = ["before", "a\0b", "\ufffd\ufffd\x1b[2J", "after"]
    async with receiving(installation) as monitor:
        monitor.datagrams(*lines)
        await monitor.rows("search_syslog", 4)
        monitor.stream(b"\r\n".join([*lines, b"<13>" + b"x" * 200_000, b"<13>unended"]))
        await monitor.rows("search_syslog", 1, message_filter="unended")
        await monitor.rows("search_syslog", 1, message_filter=r"x \[cut at 64 KiB\]$")
    async with receiving(installation) as monitor:
        rows = await monitor.call("search_syslog", message_filter="^[^x]")
        assert column(rows, "Message") == [*texts, *texts, "unended"]


@on_sqlite
@run_async
async def test_a_line_is_decoded_by_its_nodes_charset_or_the_setting(installation):
    async with receiving(installation, 'syslog_charset = "Shift_JIS"') as monitor:
        node = {"name": "old", "ip": "127.0.7.3", "community": "a-long-community"}
        await monitor.call("add_node", **node, charset="EUC-JP")
        monitor.datagrams("<13>接続しました".encode("shift_jis"))
        monitor.datagrams("<13>設定 a-long-community".encode("euc_jp"), source=node["ip"])
        rows = await monitor.rows("search_syslog", 2)
        assert column(rows, "Message") == ["接続しました", "設定 <secret>"]


@on_sqlite
@run_async
async def test_a_search_gives_the_newest_rows_also_when_called_the_new_way(installation):
    blanks = dict.fromkeys(["level_filter", "host_filter", "tag_filter", "message_filter"], "")
    blanks |= {"start_time": "", "end_time": ""}
    async with receiving(installation) as monitor:
        monitor.stream(b"".join(b"<30>cron: job %d of 10.0.0.%d\n" % (n, n) for n in range(150)))
        monitor.stream(b"<27>disk: full\n")
        await monitor.rows("search_syslog", 151, limit=1000)
        rows = await monitor.call("search_syslog", **blanks | {"tag_filter": "cron"}, limit=0)
        assert column(rows, "Message") == [f"job {n} of 10.0.0.{n}" for n in range(50, 150)]
        last = await monitor.call("search_syslog", tag_filter="cron", limit_log_count=2)
        assert last == rows[-2:]
        more = json.loads(json.loads(installation.replies[-1])["content"][1]["text"])
        older = await monitor.call("search_syslog", tag_filter="cron", cursor=more["next_cursor"])
        assert older[-1] == rows[-3]
        ends = {"start_time": rows[3]["Time"], "end_time": rows[5]["Time"]}
        assert await monitor.call("search_syslog", **ends, tag_filter="cron") == rows[3:6]

        assert await monitor.call("get_syslog_summary", **blanks, top_n=0) == [
            {"Pattern": "#IP# info:daemon cron job #NUM# of #IP#", "Count": 150},
            {"Pattern": "#IP# err:daemon disk full", "Count": 1},
        ]
        assert len(await monitor.call("get_syslog_summary", top_n=1)) == 1
        assert column(await monitor.call("get_syslog_summary", level_filter="low"), "Count") == [1]
        for tool in ["search_syslog", "get_syslog_summary"]:
            is_error, text = await monitor.session.attempt(tool, message_filter="(")
            assert is_error and "`message_filter`" in text
            reversed_window = await monitor.session.attempt(tool, start_time="-1h", end_time="-2h")
            assert reversed_window == (True, "start_time must be before end_time")
        assert await monitor.counts("syslog") == {"received": 151, "dropped": 0, "refused": 0}


@on_sqlite
@run_async
async def test_a_syslog_polling_fails_on_a_match_and_goes_back_to_normal(installation):
    async with receiving(installation) as monitor:
        await monitor.call("add_node", name="here", ip="localhost")
        watch = {"type": "syslog", "params": "^crit:user +fan", "level": "high", "interval": 1}
        await monitor.call("add_polling", node="here", **watch)

        async def has_failed():
            # The node's address is known only once its name has been resolved.
            monitor.datagrams(b"<10>fan 2 stopped", b"<10>not the fan")
            monitor.datagrams(b"<10>fan of another host", source="127.0.7.4")
            return await monitor.call("search_event_log", level_filter="high")

        assert "the first: fan 2 stopped" in (await eventually(has_failed))[0]["Event"]
        await monitor.rows("search_event_log", 1, event_filter="from high to normal")
        (polling,) = await monitor.call("get_polling_list", type_filter="syslog")
        assert polling["Result"] == {"count": 0}

    (installation.data / "network-mcp.toml").unlink()
    async with installation.over_stdio() as session:
        (polling,) = await eventually(
            lambda: session.call("get_polling_list", type_filter="syslog", state_filter="unknown")
        )
        assert "--syslog" in polling["Result"]["error"]


@pytest.mark.parametrize("flag", ["--syslog", "--trap"])
def test_a_port_that_is_taken_stops_the_start_with_its_remedy(tmp_path, flag):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{other.getsockname()[1]}"
        command = [built("network-mcp"), "serve", "--data-dir", tmp_path, "--transport", "off"]
        done = subprocess.run(
            [*command, flag, address], capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
    assert done.returncode == 1
    assert address in done.stderr and "stop the program that has the port" in done.stderr


@on_sqlite
@run_async
async def test_a_short_secret_is_neither_shown_nor_found_even_in_an_older_line(installation):
    async with receiving(installation) as monitor:
        monitor.datagrams(b"<13>cli: set s3cr3t", source="127.0.7.1")
        await monitor.rows("search_syslog", 1)
        await monitor.call("add_network", name="sw", ip="127.0.7.1", community="s3cr3t")
        await monitor.call("add_node", name="a", ip="127.0.7.2", community="hunter")
        await monitor.call("add_node", name="b", ip="127.0.7.3", community="public")
        monitor.datagrams(b"<13>cli: set hunter", b"<13>sudo: x-s3cr3t", source="127.0.7.2")
        lines = [b"<13>cli: community public RO", b"<13>sshd: a public key of hunter"]
        monitor.datagrams(*lines, source="127.0.7.3")
        assert column(await monitor.rows("search_syslog", 5), "Message") == [
            "set <secret>",
            "set <secret>",
            "x-<secret>",
            "community <secret> RO",
            "a public key of <secret>",
        ]
        assert await monitor.call("search_syslog", message_filter="set [sh]") == []
        await monitor.call("get_syslog_summary")
        variable = ["1.3.6.1.2.1.1.6.0", "s", "tried s3cr3t twice"]
        assert monitor.net_snmp("snmptrap", "-v2c -c x", "", "1.3.6.1.6.3.1.1.5.5", *variable) == 0
        (trap,) = await monitor.rows("search_snmp_trap_log", 1)
        assert "tried <secret> twice" in trap["Variables"]
        assert "cr3t" not in "".join(installation.replies[-4:])


@on_sqlite
@run_async
async def test_utf_8_and_a_relayed_nodes_charset_outrank_the_setting(installation):
    async with receiving(installation, 'syslog_charset = "Shift_JIS"') as monitor:
        await monitor.call("add_node", name="old", ip="127.0.7.3", charset="EUC-JP")
        monitor.datagrams(
            "<13>1 - old app - - - \ufeff起動".encode(),
            "\ufeff<13>app: 起動".encode(),
            "<13>app: 起動".encode(),
            "<13>Dec 25 09:00:00 old app: 起動".encode("euc_jp"),
        )
        rows = await monitor.rows("search_syslog", 4)
        assert [(row["Tag"], row["Message"]) for row in rows] == [("app", "起動")] * 4


def test_a_line_relayed_under_the_name_that_a_nodes_agent_gives_is_the_nodes(tmp_path):
    with (
        twsnmp_site.build(tmp_path) as site,
        twsnmp_site.connect(site.monitor, tmp_path, "--syslog", "127.0.0.1:5514") as client,
    ):
        client.call("add_node", name="gw", ip=twsnmp_site.ROUTER, community=twsnmp_site.COMMUNITY)
        # Both snmpd and logger give this machine's name.
        site.monitor.run("logger", "-n", "127.0.0.1", "-P", "5514", "-d", "relayed")
        rows = twsnmp_site.eventually(lambda: client.call("search_syslog", host_filter="^gw$"))
        assert column(rows, "Host") == [socket.gethostname()]
