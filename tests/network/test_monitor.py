"""The monitor as a whole, through the Python SDK, on SQLite and on PostgreSQL."""

import asyncio
import functools
import itertools
import json
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from sdk_monitor import Session, eventually, run_async


class Service:
    """A TCP port that stays reserved while it refuses connections."""

    def __init__(self):
        self._reservation = self._bound(0)
        self.port = self._reservation.getsockname()[1]
        self.start()

    @staticmethod
    def _bound(port: int) -> socket.socket:
        bound = socket.socket()
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        bound.bind(("127.0.0.1", port))
        return bound

    def start(self) -> None:
        self._listener = self._bound(self.port)
        self._listener.listen(1024)

    def stop(self) -> None:
        self._listener.close()

    def close(self) -> None:
        self.stop()
        self._reservation.close()


@pytest.fixture
def service():
    service = Service()
    yield service
    service.close()


async def watch(session: Session, service: Service) -> None:
    await session.call("add_node", name="web", ip="127.0.0.1")
    polling = {"type": "tcp", "params": str(service.port), "interval": 1, "retry": 0}
    await session.call("add_polling", node="web", name="port", **polling)


async def reaches(session: Session, state: str) -> None:
    """Waits for the polling, and checks that its node agrees."""
    await eventually(
        lambda: session.call("get_polling_list", name_filter="^port$", state_filter=state)
    )
    (node,) = await session.call("get_node_list", name_filter="^web$")
    assert node["State"] == state


async def levels(session: Session) -> list[str]:
    events = await session.call("search_event_log", type_filter="polling", event_filter="port")
    return [event["Level"] for event in events]


@run_async
async def test_an_outage_goes_from_low_through_repair_to_normal(installation, service):
    with installation.serve() as (_, url):
        async with installation.over_http(url) as session:
            await watch(session, service)
            await reaches(session, "normal")

            service.stop()
            await reaches(session, "low")
            (problem,) = (await session.call("get_status"))["problems"]
            assert (problem["node"], problem["state"]) == ("web", "low")
            assert "low" in await levels(session)

            service.start()
            await reaches(session, "repair")
            await session.call("acknowledge", node="web")
            await reaches(session, "normal")
            assert [level for level in await levels(session) if level in ["low", "repair"]] == [
                "low",
                "repair",
            ]
    assert json.loads(installation.status("--json"))["counts"]["normal"] == 1


@run_async
async def test_every_acknowledged_write_survives_a_kill_and_polling_resumes(installation, service):
    acknowledged = {}

    async def write_until_cut_off(url: str, writer: str) -> None:
        # How the SDK reports a dead server varies, but only a failed call is an assertion.
        with suppress(Exception):
            async with installation.over_http(url) as session:
                for number in itertools.count():
                    name = f"{writer}-{number}"
                    outcomes.append(await session.attempt("add_node", name=name, ip="127.0.0.1"))
                    acknowledged[name] = json.loads(outcomes[-1][1])["ID"]

    async def has_written(count: int) -> bool:
        return len(acknowledged) >= count

    outcomes = []
    for life in range(3):
        with installation.serve() as (process, url):
            if life == 0:
                async with installation.over_http(url) as session:
                    await watch(session, service)
                    await reaches(session, "normal")
            writers = asyncio.gather(*(write_until_cut_off(url, f"{life}-{n}") for n in range(4)))
            await eventually(functools.partial(has_written, len(acknowledged) + 20))
            process.kill()
            await writers
    assert [text for is_error, text in outcomes if is_error] == []

    service.stop()
    async with installation.over_stdio() as session:
        for name, node_id in acknowledged.items():
            (ping,) = await session.call("get_polling_list", node_name_filter=f"^{name}$")
            assert ping["NodeID"] == node_id
        events = await session.call("search_event_log", type_filter="mcp", limit=10000)
        assert set(acknowledged) <= {event["Node"] for event in events}
        await reaches(session, "low")


@run_async
async def test_a_stdio_session_outlives_the_serve_that_it_relayed_to(installation, service):
    async with installation.over_stdio() as session:
        await watch(session, service)
        with installation.serve() as (process, url):
            async with installation.over_http(url) as other:
                await other.call("update_node", id="web", description="set over HTTP")
            assert (await session.call("get_node_list"))[0]["Description"] == "set over HTTP"
            process.kill()
        service.stop()
        await reaches(session, "low")


CONFIG = """
[credentials.old]
version = "v1"
community = "hunter-profile-community"
networks = ["127.0.0.1"]

[credentials.new]
version = "v3"
user = "monitor"
auth_protocol = "SHA-512"
auth_password = "hunter-profile-auth"
privacy_protocol = "AES-256-C"
privacy_password = "hunter-profile-privacy"
networks = ["127.0.0.1"]
"""

LOGINS = [
    {"community": "hunter-community"},
    {"snmp_mode": "v3authpriv", "user": "monitor", "password": "hunter-password"},
    {"credential": "old"},
    {"credential": "new"},
]


class Mirror(asyncio.DatagramProtocol):
    """Sends each request back, so that a secret also arrives, in a packet that is no answer."""

    def __init__(self):
        self.received = b""

    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, data, address):
        self.received += data
        self._transport.sendto(data, address)
        self._transport.sendto(data[:-3], address)


async def use_login(session: Session, name: str, port: int, login: dict) -> None:
    device = {"name": name, "ip": "127.0.0.1", "snmp_port": port, **login}
    await session.call("add_node", **device)
    await session.call("add_polling", node=name, type="snmp", mode="sysUpTime", timeout=1, retry=0)
    target = {"target": f"127.0.0.1:{port}", **login}
    failures = await asyncio.gather(
        session.attempt("snmpwalk", mib_object_name="system", **target),
        session.attempt("snmp_table", table="ifTable", target=name),
        session.attempt("add_node", **device),
        session.attempt("add_node", **device, x="far"),
        session.attempt("add_node", **device, pasword="hunter-misspelt"),
        session.attempt("update_node", id=name, snmp_mode="v3auth", user="u", password="hunter"),
        session.attempt("snmpset", mib_object_name="sysName.0", type="string", value="x", **target),
        session.attempt("add_network", **{**device, "name": f"{name}-switch"}),
    )
    assert all(is_error for is_error, _ in failures[:-1]), failures
    await session.call("update_node", id=name, community="hunter-changed", snmp_mode="v2c")


@run_async
async def test_nothing_that_it_says_holds_a_secret_even_when_tracing(installation, database):
    (installation.data / "network-mcp.toml").write_text(CONFIG)
    loop = asyncio.get_running_loop()
    transport, mirror = await loop.create_datagram_endpoint(Mirror, local_addr=("127.0.0.1", 0))
    port = transport.get_extra_info("sockname")[1]
    with installation.serve() as (_, url):
        async with installation.over_http(url) as direct, installation.over_stdio() as relayed:
            # Writes over one stdio connection wait for each other, so it gets only one login.
            sessions = [relayed, direct, direct, direct]
            await asyncio.gather(
                *(
                    use_login(session, f"node{n}", port, login)
                    for n, (session, login) in enumerate(zip(sessions, LOGINS, strict=True))
                )
            )
            for tool in [
                "get_node_list",
                "get_network_list",
                "get_polling_list",
                "get_status",
                "search_event_log",
            ]:
                assert await relayed.call(tool)
            said = [installation.status(), installation.status("--json")]
    transport.close()

    assert b"hunter-community" in mirror.received and b"hunter-profile-community" in mirror.received
    secrets = ["hunter", *([urlsplit(database).password] if database else [])]
    for line in [*said, *installation.replies, *installation.log().splitlines()]:
        for secret in secrets:
            raw = secret.encode()
            for form in [secret, raw.hex(), raw.hex(" "), raw.hex(":"), str(list(raw))[1:-1]]:
                assert form not in line.lower(), line
