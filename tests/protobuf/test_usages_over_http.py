"""Over HTTP, the search for usages reads no source outside the project."""

import asyncio
import json

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

from support.paths import built
from support.processes import http_server

SOURCE = "from a_pb2 import Memo\nMemo()\n"


async def references(url: str) -> dict:
    async with (
        streamable_http_client(f"{url}/mcp") as streams,
        ClientSession(*streams[:2]) as session,
    ):
        await session.initialize()
        result = await session.call_tool("find_references", {"name": "Memo", "code": True})
        return json.loads(result.content[0].text)


def test_neither_the_repository_around_nor_a_link_leads_outside(tmp_path):
    project, outside = tmp_path / "proto", tmp_path / "server"
    for folder in (project, outside, tmp_path / ".git"):
        folder.mkdir()
    (project / "a.proto").write_text("message Memo {}")
    (project / "own.py").write_text(SOURCE)
    (outside / "other.py").write_text(SOURCE)
    (outside / "other.rb").write_text("Memo.new")
    (outside / "ignore").write_text("own.py")
    (project / "folder").symlink_to(outside)
    (project / "file.py").symlink_to(outside / "other.py")
    (project / "file.rb").symlink_to(outside / "other.rb")
    (project / ".gitignore").symlink_to(outside / "ignore")
    command = [built("protobuf-mcp"), "server", "--project", project, "--listen", "127.0.0.1:0"]
    with http_server(command) as url:
        result = asyncio.run(references(url))
    assert [it["file"] for it in result["usages"]] == ["own.py"]
    assert "incomplete" not in result
