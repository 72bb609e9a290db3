"""Traps and informs from net-snmp."""

import socket
from dataclasses import replace

import pytest
from receiving import receiving
from sdk_monitor import run_async

from support.processes import PATIENCE_SECONDS

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)

LINK_DOWN = ["12345", "1.3.6.1.6.3.1.1.5.3"]
LINK_UP = ["12345", "1.3.6.1.6.3.1.1.5.4"]
PORT_3 = ["1.3.6.1.2.1.2.2.1.8.3", "i", "2", "1.3.6.1.2.1.2.2.1.2.3", "s", "ポート3"]
USERS = """
trap_communities = ["office-traps"]
[trap_users.alice]
auth_protocol = "SHA-256"
auth_password = "alices-password"
privacy_protocol = "AES"
privacy_password = "alices-privacy"
[trap_users.bob]
auth_protocol = "MD5"
auth_password = "bobs-password"
privacy_protocol = "DES"
privacy_password = "bobs-privacy"
[trap_users.carol]
auth_protocol = "SHA"
auth_password = "carols-password"
"""
ALICE = "-v3 -u alice -l authPriv -a SHA-256 -A alices-password -x AES -X alices-privacy"
BOB = "-v3 -u bob -l authPriv -a MD5 -A bobs-password -x DES -X bobs-privacy"
CAROL = "-v3 -u carol -l authNoPriv -a SHA -A carols-password"


@run_async
async def test_traps_and_informs_of_each_version_are_decoded_through_the_mibs(installation):
    logins = ["-v2c -c office-traps", ALICE, BOB, CAROL]
    async with receiving(installation, USERS) as monitor:
        await monitor.call("add_node", name="core", ip="127.0.0.1")
        for login in logins:
            for program in ["snmptrap", "snmpinform"]:
                assert monitor.net_snmp(program, login, *LINK_DOWN, *PORT_3) == 0
        v1 = ["-v1 -c office-traps", "1.3.6.1.4.1.8072", "10.0.0.9"]
        monitor.net_snmp("snmptrap", *v1, "2", "0", "12345", *PORT_3)
        monitor.net_snmp("snmptrap", *v1, "6", "7", "12345")
        rows = await monitor.rows("search_snmp_trap_log", 10)

        variables = (
            "sysUpTime.0=12345(2m3.45s)\nsnmpTrapOID.0=linkDown\n"
            "ifOperStatus.3=2(down)\nifDescr.3=ポート3\n"
        )
        assert list(rows[0]) == ["Time", "FromAddress", "TrapType", "Variables"]
        expected = ["127.0.0.1(core)", "linkDown", variables]
        assert [list(row.values())[1:] for row in rows[:8]] == [expected] * 8
        assert [row["TrapType"] for row in rows[8:]] == ["linkDown(v1)", "enterpriseSpecific(7)"]
        assert rows[8]["Variables"] == variables + "snmpTrapAddress.0=10.0.0.9\n"

        blanks = ["from_filter", "trap_type_filter", "variable_filter", "start_time", "end_time"]
        search = "search_snmp_trap_log"
        assert await monitor.call(search, **dict.fromkeys(blanks, ""), limit=0) == rows
        assert await monitor.call(search, from_filter="^core$", limit=2) == rows[8:]
        assert await monitor.call(search, from_filter="^edge$") == []
        assert await monitor.call(search, trap_type_filter="v1", variable_filter="ポ") == [rows[8]]
    for secret in ["office-traps", "-password", "-privacy"]:
        assert secret not in installation.log() + "".join(installation.replies)


@on_sqlite
@run_async
async def test_less_than_the_configured_security_is_refused_and_its_sender_named(installation):
    logins = [
        "-v2c -c public",
        "-v3 -u alice -l noAuthNoPriv",
        "-v3 -u alice -l authNoPriv -a SHA-256 -A alices-password",
        ALICE.replace("alices-password", "another-password"),
        ALICE.replace("-u alice", "-u mallory"),
    ]
    async with receiving(installation, USERS) as monitor:
        for login in logins:
            monitor.net_snmp("snmptrap", login, *LINK_DOWN)
        assert monitor.net_snmp("snmpinform", ALICE, *LINK_UP) == 0
        assert await monitor.counts("traps") == {"received": 1, "dropped": 0, "refused": 5}
        events = await monitor.rows("search_event_log", 4, event_filter="from 127.0.0.1 was ref")
        causes = ["community", "security level", "authentication", "SNMPv3 user"]
        assert all(f"the {cause}" in it["Event"] for cause, it in zip(causes, events, strict=True))
        assert "traps from 127.0.0.1 are refused (2 so far)" in str(
            await monitor.call("get_status")
        )
        assert monitor.net_snmp("snmpinform", logins[1], *LINK_DOWN) != 0
        (row,) = await monitor.call("search_snmp_trap_log")
        assert (row["FromAddress"], row["TrapType"]) == ("127.0.0.1", "linkUp")


@on_sqlite
@run_async
async def test_a_v3_sender_that_forgot_its_boots_is_heard_but_no_replay_or_forgery(installation):
    async with receiving(installation, USERS) as monitor:

        def captured(login: str, clock: str) -> bytes:
            with socket.socket(type=socket.SOCK_DGRAM) as tap:
                tap.bind(("127.0.0.1", 0))
                tap.settimeout(PATIENCE_SECONDS)
                tapped = replace(monitor, trap_port=tap.getsockname()[1])
                options = f"{login} -e 0x8000000001020304 -Z {clock}"
                tapped.net_snmp("snmptrap", options, *LINK_UP, "1.3.6.1.2.1.1.5.0", "s", clock)
                return tap.recv(65535)

        before, after, old, later = (captured(ALICE, f"5,{it}") for it in [9000, 10, 7000, 80])
        forged = captured(ALICE.replace("alices-password", "another-password"), "5,11")
        garbled = captured(ALICE.replace("alices-privacy", "another-privacy"), "5,12")
        monitor.datagrams(before, after, after, old, forged, garbled, later, port=monitor.trap_port)
        rows = await monitor.rows("search_snmp_trap_log", 3)
        assert [row["Variables"].split(",")[-1] for row in rows] == ["9000\n", "10\n", "80\n"]
        assert (await monitor.counts("traps"))["refused"] == 4
        status = str(await monitor.call("get_status"))
        assert "(2 so far): the SNMPv3 clock" in status and "the decryption fails" in status


def ber(tag: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return bytes([tag, len(content)]) + content


def notification(tag: int, header: bytes, *variables: tuple[str, bytes]) -> bytes:
    """With the community `lab`. A variable's name is the hexadecimal of its OID after 1.3.6.1."""
    encoded = [ber(0x30, oid(name), value) for name, value in variables]
    version = number(0 if tag == 0xA4 else 1)
    return ber(0x30, version, ber(4, b"lab"), ber(tag, header, ber(0x30, *encoded)))


def oid(name: str) -> bytes:
    return ber(6, bytes.fromhex("2b0601" + name))


def number(value: int, tag: int = 2) -> bytes:
    return ber(tag, bytes([value]))


V2_HEADER = number(7) + number(0) + number(0)
UPTIME, TRAP_OID, LINK_UP_OID = "02010103 00", "0603010104 0100", "0603010105 04"
NOTE = ("02010105 00", ber(4, b"too warm"))


@on_sqlite
@run_async
async def test_a_trap_with_a_missing_or_mistyped_field_is_stored(installation):
    link_up, uptime = (TRAP_OID, oid(LINK_UP_OID)), (UPTIME, number(5, 0x43))
    v2 = [
        ("linkUp", [link_up, NOTE]),
        ("linkUp", [(UPTIME, number(5)), link_up, NOTE]),
        ("linkUp", [NOTE, link_up, uptime]),
        ("linkUp", [uptime, (TRAP_OID, ber(4, b".1.3.6.1.6.3.1.1.5.4")), NOTE]),
        ("linkUp", [uptime, link_up, ("0401", ber(0x40, bytes(8))), ("0402", ber(2)), NOTE]),
        ("unknown", [uptime, NOTE]),
    ]
    v1 = [
        oid("0401") + ber(0x40, bytes(16)) + number(3) + number(0) + number(5, 0x43),
        oid("0401") + ber(0x40, bytes(4)) + number(3) + number(0) + number(5),
        ber(6) + number(3) + number(0),
    ]
    traps = [notification(0xA7, V2_HEADER, *variables) for _, variables in v2]
    traps += [notification(0xA4, header, NOTE) for header in v1]
    async with receiving(installation) as monitor:
        monitor.datagrams(*traps, port=monitor.trap_port)
        rows = await monitor.rows("search_snmp_trap_log", len(traps))
        assert [row["TrapType"] for row in rows] == [name for name, _ in v2] + ["linkUp(v1)"] * 3
        assert all("sysName.0=too warm\n" in row["Variables"] for row in rows)

        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.settimeout(PATIENCE_SECONDS)
            odd = [link_up, ("0401", ber(0x40, bytes(8)))]
            sender.sendto(notification(0xA6, V2_HEADER, *odd), ("127.0.0.1", monitor.trap_port))
            assert sender.recv(65535) == notification(0xA2, V2_HEADER, *odd)


@on_sqlite
@run_async
async def test_an_inform_reaches_the_same_engine_after_a_restart(installation):
    async with receiving(installation, USERS):
        engine = (installation.data / "engine-id").read_text().strip()
    async with receiving(installation, USERS) as monitor:
        assert monitor.net_snmp("snmpinform", f"{ALICE} -e 0x{engine}", *LINK_UP) == 0


@run_async
async def test_with_none_listed_any_community_is_stored_whatever_its_trap_holds(installation):
    binary = ["1.3.6.1.2.1.1.5.0", "x", "ff00fe", "1.3.6.1.2.1.1.6.0", "s", "a\nsysName.0=b"]
    forwarded = ["1.3.6.1.6.3.18.1.4.0", "s", "of-the-origin", "1.3.6.1.4.1.1.1", "s", "anything"]
    async with receiving(installation) as monitor:
        monitor.datagrams(b"", b"\x30\x82\xff\xff", b"not SNMP", port=monitor.trap_port)
        monitor.net_snmp("snmptrap", "-v2c -c anything", *LINK_UP, *binary, *forwarded)
        (row,) = await monitor.rows("search_snmp_trap_log", 1)
        assert (await monitor.counts("traps"))["refused"] == 3
        lines = row["Variables"].splitlines()
        assert len(lines) == 6 and lines[3] == "sysLocation.0=a sysName.0=b"
        assert [line.split("=")[1] for line in lines[4:]] == ["<secret>"] * 2


@on_sqlite
@run_async
async def test_a_link_down_polls_its_node_at_once_but_a_burst_only_once(installation):
    with socket.create_server(("127.0.0.1", 0)) as service:
        async with receiving(installation) as monitor:
            await monitor.call("add_node", name="core", ip="127.0.0.1")
            daily = {"node": "core", "interval": 86400}
            await monitor.call("add_polling", **daily, type="tcp", params=service.getsockname()[1])
            await monitor.call("add_polling", **daily, type="trap", params="^link", level="warn")
            await monitor.rows("get_polling_list", 2, type_filter="^t", state_filter="normal")
            service.accept()[0].close()

            assert monitor.net_snmp("snmpinform", "-v2c -c a", *LINK_UP) == 0
            assert monitor.net_snmp("snmpinform", "-v2c -c a", *LINK_DOWN) == 0
            (watch,) = await monitor.rows("get_polling_list", 1, state_filter="warn")
            assert watch["Result"]["count"] == 2
            service.settimeout(60)
            service.accept()[0].close()

            assert monitor.net_snmp("snmpinform", "-v2c -c a", *LINK_DOWN) == 0
            service.settimeout(0.5)
            with pytest.raises(TimeoutError):
                service.accept()
