"""Runs a job (see `clients.py`) with the Python SDK 2.x, which tries `server/discover` first."""

import asyncio
import json
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client


def transport(job):
    if job["transport"] == "stdio":
        program, *arguments = job["command"]
        return StdioServerParameters(command=program, args=arguments)
    if job["transport"] == "sse":
        return sse_client(job["url"], headers=job["headers"])
    http = httpx2.AsyncClient(headers=job["headers"], timeout=30)
    return streamable_http_client(job["url"], http_client=http)


async def main(job):
    async with Client(transport(job)) as client:
        # It would quietly fall back to an older revision, which the other clients already cover.
        assert client.protocol_version == "2026-07-28", client.protocol_version
        listing = await client.list_tools()
        results = [await client.call_tool(name, arguments) for name, arguments in job["calls"]]
    answers = [result.model_dump(by_alias=True) for result in results]
    print(json.dumps({"tools": [tool.name for tool in listing.tools], "results": answers}))


asyncio.run(main(json.loads(sys.argv[1])))
