"""With WIRELORE_UPDATE=1, this writes the pages that it otherwise compares."""

import os

import pytest
import tool_reference

from support.paths import ROOT
from support.processes import stdio_server

SERVERS = {"protobuf/tools.md": "protobuf-mcp server", "network/tools.md": "network-mcp stdio"}


@pytest.mark.parametrize("page, command", SERVERS.items())
def test_the_reference_is_what_the_server_lists(terminal, page, command):
    def listed(kind: str, toolsets: str) -> list[dict]:
        with stdio_server(terminal.command(f"{command} --toolsets {toolsets}")) as session:
            result = session.result(session.request(f"{kind}/list", {}))
        assert "nextCursor" not in result
        return result[kind]

    server = command.split()[0]
    terminal.install(server)
    names = terminal.valid_names(f"{command} --toolsets 0")
    toolsets = {name: listed("tools", name) for name in names}
    current = tool_reference.page(server, toolsets, listed("prompts", ",".join(names)))

    file = ROOT / "docs" / page
    if os.environ.get("WIRELORE_UPDATE") == "1":
        file.write_text(current)
    assert file.read_text() == current, f"{page} is stale; run this test with WIRELORE_UPDATE=1"
