"""Whatever a tool is given, it answers in time, with no panic and no secret."""

import itertools
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Barrier

import pytest
from confined import Answer, Server, confined, exchange, monitor, serving
from odd_arguments import OddCall, odd_calls, past_the_bounds
from planted import COMMUNITY, PASSWORD, SECRET

from support.lab import Command
from support.paths import ROOT
from support.processes import PATIENCE_SECONDS, stdio_server

AT_ONCE = 100
# mcp-kit turns a panic and a hang into errors, with these words.
FAULTS = [SECRET, "panicked", "internal error", "did not finish", "was not run"]
MOST_RESULT_BYTES = 50_000
MOST_ERROR_BYTES = 2_000


@dataclass
class Subject:
    server: Server
    stdio: Command
    # Gives arguments with which a tool succeeds.
    sound: Callable[[str], dict]

    @property
    def tools(self) -> list[dict]:
        return self.server.request("tools/list", {})["tools"]

    def calls_of_all_tools(self) -> list[dict]:
        names = itertools.islice(itertools.cycle(it["name"] for it in self.tools), AT_ONCE)
        return [{"name": name, "arguments": self.sound(name)} for name in names]


@contextmanager
def grpc_server(host, project, directory) -> Iterator[str]:
    descriptors = directory / "schema.binpb"
    build = confined("protobuf-mcp", "build", "--include-imports", "-o", descriptors)
    host.run(*build, "--project", project)
    command = host.command(sys.executable, ROOT / "tests/protobuf/grpc_server.py", descriptors)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        yield child.stdout.readline().decode().strip()


def protobuf_subject(host, directory) -> Iterator[Subject]:
    project = shutil.copytree(ROOT / "examples/library", directory / "project")
    git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in [["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Start"]]:
        subprocess.run([*git, *step], check=True, timeout=PATIENCE_SECONDS)
    sound = {
        "activate_project": {"project_path": "."},
        "search_symbols": {"query": "book"},
        "describe_symbol": {"name": "library.v1.Loan"},
        "find_references": {"name": "Book"},
        "edit_symbol": {"action": "fix", "name": "library.v1"},
        "example_request": {"name": "LoanService.BorrowBook"},
        "convert_message": {"name": "library.v1.Book", "hex": "0a0161"},
    }

    def sound_arguments(tool: str) -> dict:
        if tool == "onboarding":
            return {"project_path": tempfile.mkdtemp(dir=project)}
        return sound.get(tool, {})

    arguments = ["protobuf-mcp", "server", "--project", project]
    stdio = host.command("env", f"--chdir={project}", *confined(*arguments))
    with (
        grpc_server(host, project, directory) as address,
        serving(host, directory, *arguments, "--toolsets", "core,query,edit,call") as server,
    ):
        sound["compare_server"] = {"address": address, "headers": [f"authorization: {SECRET}"]}
        sound["call_rpc"] = {"name": "CatalogService.GetBook", **sound["compare_server"]}
        yield Subject(server, stdio, sound_arguments)


def network_subject(host, directory) -> Iterator[Subject]:
    serials = itertools.count()
    v2c = {"community": COMMUNITY}
    v3 = {"snmp_mode": "v3authpriv", "user": "monitor", "password": PASSWORD}

    def device(login: dict) -> dict:
        return {"name": f"device-{next(serials)}", "ip": "127.0.0.1", **login}

    with monitor(host, directory) as server:

        def added(tool: str, **arguments) -> str:
            return server.call(tool, **arguments)["ID"]

        added("add_node", name="agent", ip="127.0.0.1", **v2c)
        node, network = added("add_node", **device(v3)), added("add_network", **device(v2c))
        polling = added("add_polling", node="agent", type="snmp")
        ping = {"node": "agent", "type": "ping"}
        agent = {"target": "agent"}
        sound = {
            "add_event_log": lambda: {"event": "tried"},
            "add_network": lambda: device(v2c),
            "add_node": lambda: device(v3),
            "add_polling": lambda: {**ping, "name": f"polling-{next(serials)}"},
            "add_subnet": lambda: {"cidr": "127.0.0.1/32", **v2c},
            "describe_node": lambda: {"node": "agent"},
            "do_ping": lambda: agent,
            "get_history": lambda: {"node": "agent", "since": "-2h"},
            "get_ip_address_info": lambda: {"ip": "127.0.0.1"},
            "get_mac_address_info": lambda: {"mac": "00:00:5e:00:53:01"},
            "get_polling_log": lambda: {"id": polling},
            "get_polling_log_data": lambda: {"id": polling},
            "locate": lambda: {"address": "00:00:5e:00:53:01"},
            "remove": lambda: {"kind": "node", "id": added("add_node", **device(v2c))},
            "scan_subnet": lambda: {"cidr": "127.0.0.1-1", **v2c},
            "search_event_log": lambda: {"start_time": "yesterday 18:00"},
            "search_mib": lambda: {"query": "interface errors"},
            "set_maintenance": lambda: {"node": "agent", "until": "2h"},
            "set_rule": lambda: {"kind": "disk", "node": "agent", "warning": 80},
            "snmp_table": lambda: {**agent, "table": "ifTable", "columns": ["ifDescr"]},
            "snmpset": lambda: {**agent, "mib_object_name": "sysLocation.0", "value": "here"},
            "snmpwalk": lambda: {"target": "127.0.0.1:161", "mib_object_name": "system", **v3},
            "traceroute": lambda: agent,
            "undo": lambda: {"edit": server.call("add_node", **device(v2c))["edit"]},
            "update_network": lambda: {"id": network, "x": 5},
            "update_node": lambda: {"id": node, "x": 5},
            "update_nodes": lambda: {"nodes": ["agent"], "add_tags": ["lab"]},
            "update_polling": lambda: {"id": polling, "retry": 2},
        }
        stdio = host.command(*confined("network-mcp", "stdio", "--data-dir", directory / "data"))
        yield Subject(server, stdio, lambda tool: sound.get(tool, dict)())


@pytest.fixture(params=[protobuf_subject, network_subject], ids=["protobuf-mcp", "network-mcp"])
def subject(request, host, tmp_path):
    yield from request.param(host, tmp_path)
    log = (tmp_path / "log").read_text().splitlines()
    assert [line for line in log if SECRET in line or "panicked" in line] == []


def fault(answer: Answer) -> str | None:
    if len(answer.text.encode()) > (MOST_ERROR_BYTES if answer.is_error else MOST_RESULT_BYTES):
        return "too long"
    return next((word for word in FAULTS if word in answer.text), None)


def check_success(answers: list[Answer]) -> None:
    assert [it.text[:300] for it in answers if it.is_error or fault(it)] == []


def test_every_tool_survives_missing_mistyped_huge_and_foreign_arguments(subject):
    def complaint(call: OddCall) -> str | None:
        answer = subject.server.attempt(call.tool, call.arguments)
        is_named = answer.is_error and f"`{call.spoiled}`" in answer.text
        problem = fault(answer) or (
            "not refused by name" if call.must_fail and not is_named else None
        )
        return problem and f"{call}: {problem}: {answer.text:.200}"

    tools = subject.tools
    calls = [
        call for tool in tools for call in odd_calls(tool, partial(subject.sound, tool["name"]))
    ]
    with ThreadPoolExecutor(16) as threads:
        complaints = [it for it in threads.map(complaint, calls) if it]
    assert not complaints, "\n".join(complaints)
    # What the odd calls stored is now read back.
    check_success([subject.server.attempt(it["name"], subject.sound(it["name"])) for it in tools])


def test_one_past_each_bound_of_a_schema_is_refused_with_the_bound(subject):
    calls = [
        (bound, OddCall(tool["name"], {**subject.sound(tool["name"]), name: value}, name))
        for tool in subject.tools
        for name, shape in tool["inputSchema"].get("properties", {}).items()
        for bound, value in past_the_bounds(shape)
    ]
    assert calls
    for bound, call in calls:
        answer = subject.server.attempt(call.tool, call.arguments)
        assert answer.is_error and f"`{call.spoiled}`" in answer.text, f"{call}: {answer.text}"
        assert str(bound) in answer.text, f"{call}: {answer.text}"


def test_a_hundred_calls_at_once_over_http_all_succeed(subject):
    all_ready = Barrier(AT_ONCE, timeout=PATIENCE_SECONDS)

    def answer(call: dict, connection: socket.socket) -> Answer:
        with connection:
            all_ready.wait()
            return Answer.of(exchange(connection, "tools/call", call))

    calls, connections = subject.calls_of_all_tools(), subject.server.connections(AT_ONCE)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        check_success(list(threads.map(answer, calls, connections)))


def test_a_hundred_calls_piped_into_stdio_all_succeed(subject, capfd):
    calls = subject.calls_of_all_tools()
    with stdio_server(subject.stdio) as session:
        requests = [session.request("tools/call", call) for call in calls]
        check_success([Answer.of(session.result(request)) for request in requests])
    log = capfd.readouterr().err
    assert SECRET not in log and "panicked" not in log
