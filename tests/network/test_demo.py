"""The demo with no privileges, and its simulated agents as net-snmp sees them."""

import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

from support.lab import WITHOUT_CAPABILITIES, Host, Lab
from support.paths import built
from support.processes import PATIENCE_SECONDS, http_server

POST = """
import sys, urllib.request as web
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
request = web.Request(sys.argv[1], sys.stdin.buffer.read(), headers)
sys.stdout.buffer.write(web.build_opener(web.ProxyHandler({})).open(request).read())
"""
PUBLIC = ["-v2c", "-c", "public"]
LOGINS = {
    "router": "-v3 -l authPriv -u monitor -a SHA-256 -x AES -A {0} -X {0}".format(
        "simulated-office"
    ).split(),
    "switch": PUBLIC,
    "server": PUBLIC,
    "printer": PUBLIC,
}
SYS_NAME = ".1.3.6.1.2.1.1.5.0"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab.host("office")


def net_snmp(host: Host, tool: str, *arguments: str) -> subprocess.CompletedProcess:
    # /run is the lab's own, so net-snmp leaves nothing behind.
    isolated = ["env", "SNMP_PERSISTENT_DIR=/run/snmp", "SNMPCONFPATH=/run/snmp", "MIBS="]
    command = host.command(*isolated, tool, "-On", "-t", "10", "-r", "0", *arguments)
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)


def walk(host: Host, tool: str, *arguments: str) -> dict[str, str]:
    done = net_snmp(host, tool, *arguments, ".1")
    assert done.returncode == 0, done.stderr
    rows = re.findall(r"^(\.[\d.]+) = (.*)", done.stdout, re.MULTILINE)
    return {oid: value for oid, value in rows if "No more variables" not in value}


def settled(values: dict[str, str]) -> dict[str, str]:
    """Only the type of a value that moves."""
    return {oid: re.sub(r"^(Counter\d+|Timeticks).*", r"\1", it) for oid, it in values.items()}


@dataclass
class Demo:
    host: Host
    url: str

    def call(self, tool: str, **arguments):
        params = {"name": tool, "arguments": arguments}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        body = self.host.run(sys.executable, "-c", POST, f"{self.url}/mcp", stdin=request)
        result = json.loads(re.search(r"\{.*\}", body)[0])["result"]
        assert not result.get("isError"), result
        return json.loads(result["content"][0]["text"])

    def agent(self, name: str) -> str:
        (node,) = self.call("get_node_list", name_filter=name)
        port = re.search(r"SNMP on port (\d+)", node["Description"])[1]
        return f"{node['IP']}:{port}"


@pytest.fixture(scope="module")
def demo(host):
    serve = [built("network-mcp"), "serve", "--demo"]
    with http_server(host.command(*WITHOUT_CAPABILITIES, *serve)) as url:
        yield Demo(host, url)


def test_no_polling_stays_unknown_without_permission_to_ping(demo):
    with pytest.raises(AssertionError, match="may not send ICMP"):
        demo.call("do_ping", target="switch")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while unknown := demo.call("get_polling_list", state_filter="unknown"):
        assert time.monotonic() < deadline, unknown
        time.sleep(0.2)
    states = {node["Name"]: node["State"] for node in demo.call("get_node_list")}
    assert states == {"router": "normal", "switch": "normal", "server": "high", "printer": "warn"}


@pytest.mark.parametrize("name", LOGINS)
def test_net_snmp_and_our_snmpwalk_read_the_same_objects(demo, name):
    agent = [*LOGINS[name], demo.agent(name)]
    stepwise = walk(demo.host, "snmpwalk", *agent)
    assert stepwise[".1.3.6.1.2.1.2.2.1.8.1"] == "INTEGER: 1"
    assert settled(walk(demo.host, "snmpbulkwalk", *agent)) == settled(stepwise)
    ours = demo.call("snmpwalk", target=name, mib_object_name="mib-2", numeric=True)
    assert [row["Name"] for row in ours] == list(stepwise)


def test_version_1_sees_all_but_the_64_bit_counters_which_move(demo):
    agent = demo.agent("switch")
    before = walk(demo.host, "snmpwalk", *PUBLIC, agent)
    narrow = {oid: it for oid, it in settled(before).items() if it != "Counter64"}
    assert settled(walk(demo.host, "snmpwalk", "-v1", "-c", "public", agent)) == narrow
    after = walk(demo.host, "snmpwalk", *PUBLIC, agent)
    in_octets = ".1.3.6.1.2.1.31.1.1.1.6.1"
    assert int(after[in_octets].split()[1]) > int(before[in_octets].split()[1])


def test_only_the_write_community_can_set(demo):
    agent, alias = demo.agent("switch"), ".1.3.6.1.2.1.31.1.1.1.18.7"
    assert "noAccess" in net_snmp(demo.host, "snmpset", *PUBLIC, agent, alias, "s", "no").stderr
    net_snmp(demo.host, "snmpset", "-v2c", "-c", "private", agent, alias, "s", "desk")
    assert walk(demo.host, "snmpwalk", *PUBLIC, agent)[alias] == 'STRING: "desk"'


USERS = [
    ("MD5", "DES"),
    ("SHA-1", "AES-128"),
    ("SHA-224", "AES-256"),
    ("SHA-1", "AES-256-C"),
    ("SHA-256", "AES-192"),
    ("MD5", "AES-192-C"),
    ("SHA-384", "AES-128"),
    ("SHA-512", "AES-256"),
]


@pytest.fixture(scope="module")
def agent_with_users(host, tmp_path_factory):
    scenario = tmp_path_factory.mktemp("scenario") / "users.toml"
    users = (
        f'[[device.snmp.user]]\nname = "{auth}+{privacy}"\nauth = "{auth}"\nprivacy = "{privacy}"\n'
        'password = "auth password"\nprivacy_password = "privacy password"\n'
        for auth, privacy in USERS
    )
    scenario.write_text('[[device]]\nname = "secure"\nuptime = 5000\n' + "".join(users))
    command = host.command(built("examples/simulate"), scenario)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as simulator:
        try:
            yield simulator.stdout.readline().split()[-1]
        finally:
            simulator.kill()


def v3_login(auth: str, privacy: str) -> list[str]:
    protocols = ["-a", auth, "-x", privacy, "-A", "auth password", "-X", "privacy password"]
    return ["-v3", "-l", "authPriv", "-u", f"{auth}+{privacy}", *protocols]


@pytest.mark.parametrize(("auth", "privacy"), USERS)
def test_net_snmp_logs_in_with_each_v3_protocol(host, agent_with_users, auth, privacy):
    values = walk(host, "snmpbulkwalk", *v3_login(auth, privacy), agent_with_users)
    assert values[SYS_NAME] == 'STRING: "secure"'


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (["-u", "nobody"], "Unknown user name"),
        (["-A", "wrong password"], "Authentication failure"),
        (["-X", "wrong password"], "Decryption error"),
        (["-l", "authNoPriv"], "authorizationError"),
    ],
)
def test_net_snmp_understands_why_a_v3_login_is_refused(host, agent_with_users, mistake, complaint):
    login = [*v3_login("SHA-1", "AES-128"), *mistake]
    assert complaint in net_snmp(host, "snmpget", *login, agent_with_users, SYS_NAME).stderr
