"""Runs what the READMEs say, from their own text. An example with no check here is a failure."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from asking import listen
from markdown_pages import code_blocks
from scripted_model import ScriptedModel
from terminal_session import OLLAMA_PORT, Terminal
from turns import Call

from support.paths import ROOT
from support.processes import http_server, stdio_server, wait_until

READMES = [ROOT / "README.md", ROOT / "README.ja.md"]
MCP = "http://127.0.0.1:8089/mcp"


def commands(readme: Path) -> list[str]:
    blocks = [text for language, text in code_blocks(readme) if language != "json"]
    return [line.split("  #")[0].strip() for text in blocks for line in text.splitlines()]


def install(terminal: Terminal, readme: Path) -> None:
    for line in commands(readme):
        if line.startswith("cargo install"):
            terminal.run(line)


def call(terminal: Terminal, tool: str):
    result = terminal.post(MCP, "tools/call", {"name": tool, "arguments": {}})
    return json.loads(result["content"][0]["text"])


def failing_nodes(terminal: Terminal) -> set[str]:
    return {problem["node"] for problem in call(terminal, "get_status")["problems"]}


def serves_the_library(terminal: Terminal, line: str, _: Path) -> None:
    with stdio_server(terminal.command(line)) as session:
        result = session.result(session.request("tools/call", {"name": "list_services"}))
    assert "LoanService" in result["content"][0]["text"]


def serves_mcp_and_the_page(terminal: Terminal, line: str, _: Path) -> None:
    with http_server(terminal.command(line)):
        assert call(terminal, "get_node_list") == []
        page = terminal.run("curl -fsS --retry 9 --retry-connrefused http://127.0.0.1:8088")
        assert "<html" in page.stdout


def serves_the_office(terminal: Terminal, line: str, _: Path) -> None:
    with http_server(terminal.command(line)):
        wait_until(lambda: failing_nodes(terminal) == {"server", "printer"})


def asks_the_demo(terminal: Terminal, line: str, readme: Path) -> None:
    (demo,) = (command for command in commands(readme) if command.endswith("--demo"))
    with (
        http_server(terminal.command(demo)),
        ScriptedModel(listen(terminal.host, OLLAMA_PORT), "ollama") as model,
    ):
        wait_until(lambda: "server" in failing_nodes(terminal))
        model.will(Call("get_status", {}), "The intranet is down.")
        assert terminal.run(line).stdout == "The intranet is down.\n"
    question, result = model.requests
    assert f"`ollama pull {question.body['model']}`" in readme.read_text()
    assert question.last == shlex.split(line)[-1]
    assert "503" in result.last and model.faults == []


def installs(terminal: Terminal, line: str, _: Path) -> None:
    terminal.run(line)
    name = Path(line.split()[-1]).name
    assert terminal.run(f"{name} --version").stdout.startswith(name)


def describes_the_rpc(terminal: Terminal, line: str, readme: Path) -> None:
    install(terminal, readme)
    assert "rpc BorrowBook(" in terminal.run(line).stdout


def is_executable(_terminal: Terminal, line: str, _readme: Path) -> None:
    """It cannot be run from here, since it runs this test."""
    assert os.access(ROOT / line, os.X_OK)


CHECKS = {
    r"cargo run .* protobuf-mcp -- server .*": serves_the_library,
    r"cargo run .* network-mcp -- serve": serves_mcp_and_the_page,
    r"cargo run .* network-mcp -- serve --demo": serves_the_office,
    r"cargo run .* mcp-ask -- .*": asks_the_demo,
    r"cargo install .*": installs,
    r"protobuf-mcp describe .*": describes_the_rpc,
    r"scripts/test": is_executable,
}


def test_every_check_still_has_its_example():
    lines = commands(READMES[0])
    assert [it for it in CHECKS if not any(re.fullmatch(it, line) for line in lines)] == []


@pytest.mark.parametrize(
    "readme, line",
    [pytest.param(it, line, id=f"{it.name}: {line}") for it in READMES for line in commands(it)],
)
def test_a_command_does_what_the_readme_says(terminal, readme, line):
    checks = [check for pattern, check in CHECKS.items() if re.fullmatch(pattern, line)]
    assert len(checks) == 1, "give this example an entry in CHECKS"
    checks[0](terminal, line, readme)


def test_the_mcp_servers_file_starts_both_servers(terminal):
    install(terminal, READMES[0])
    terminal.install("mcp-ask")
    (text,) = (text for language, text in code_blocks(READMES[0]) if language == "json")
    (terminal.home / "servers.json").write_text(text)
    listing = terminal.run("mcp-ask --config ~/servers.json --list-tools").stdout
    assert "describe_symbol" in listing and "get_status" in listing
