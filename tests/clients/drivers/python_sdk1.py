"""Runs a job (see `clients.py`) with the Python SDK 1.x."""

import asyncio
import json
import sys

import httpx
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client


def transport(job):
    if job["transport"] == "stdio":
        program, *arguments = job["command"]
        return stdio_client(StdioServerParameters(command=program, args=arguments))
    if job["transport"] == "sse":
        return sse_client(job["url"], headers=job["headers"])
    http = httpx.AsyncClient(headers=job["headers"], timeout=30)
    return streamable_http_client(job["url"], http_client=http)


async def main(job):
    async with transport(job) as (read, write, *_), ClientSession(read, write) as session:
        await session.initialize()
        listing = await session.list_tools()
        results = [await session.call_tool(name, arguments) for name, arguments in job["calls"]]
    answers = [result.model_dump(by_alias=True) for result in results]
    print(json.dumps({"tools": [tool.name for tool in listing.tools], "results": answers}))


asyncio.run(main(json.loads(sys.argv[1])))
