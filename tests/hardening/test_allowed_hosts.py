"""`--allow-call` decides whether protobuf-mcp connects, on a machine that has no route out."""

import json

import pytest
from confined import confined, run

from support.paths import ROOT
from support.processes import stdio_server

PROJECT = ["--project", ROOT / "examples/library"]
OWN_ADDRESS = "192.0.2.1"


def test_a_listener_beyond_loopback_is_reached_only_when_it_is_allowed(host):
    host.ip(f"address add {OWN_ADDRESS}/32 dev lo")
    with host.tcp_socket() as listener:
        listener.bind((OWN_ADDRESS, 0))
        listener.listen()
        listener.setblocking(False)
        address = f"{OWN_ADDRESS}:{listener.getsockname()[1]}"

        def by_command(*flags: str) -> str:
            call = ["call", "GetBook", address, "--timeout", "1"]
            return run(host.command(*confined("protobuf-mcp", *call, *PROJECT, *flags))).stderr

        def by_tool(*flags: str) -> str:
            arguments = {"address": address, "headers": ["grpc-timeout: 1S"]}
            server = host.command(*confined("protobuf-mcp", "server", *PROJECT, *flags))
            with stdio_server(server) as session:
                call = {"name": "compare_server", "arguments": arguments}
                return json.dumps(session.result(session.request("tools/call", call)))

        for attempt in [by_command, by_tool]:
            assert f"--allow-call {address}" in attempt()
            with pytest.raises(BlockingIOError):
                listener.accept()
            assert "within the timeout" in attempt("--allow-call", OWN_ADDRESS)
            with listener.accept()[0] as connection:
                assert connection.recv(2) == b"\x16\x03", "it begins with TLS"
