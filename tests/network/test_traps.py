"""Traps and informs from net-snmp."""

import socket

import pytest
from receiving import receiving
from sdk_monitor import run_async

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
async def test_less_than_the_configured_security_is_refused_and_counted(installation):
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
        assert monitor.net_snmp("snmpinform", logins[1], *LINK_DOWN) != 0
        (row,) = await monitor.call("search_snmp_trap_log")
        assert (row["FromAddress"], row["TrapType"]) == ("127.0.0.1", "linkUp")


@on_sqlite
@run_async
async def test_a_v3_trap_older_than_its_senders_last_is_refused_and_counted(installation):
    async with receiving(installation, USERS) as monitor:
        for clock in ["5,1000", "5,10", "6,1"]:
            monitor.net_snmp("snmptrap", f"{CAROL} -e 0x8000000001020304 -Z {clock}", *LINK_UP)
        await monitor.rows("search_snmp_trap_log", 2)
        assert (await monitor.counts("traps"))["refused"] == 1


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
