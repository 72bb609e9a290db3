"""A server made with the Python SDK, 1.x or 2.x, whose schemas are whatever pydantic makes.

sdk_server.py stdio|mcp|sse [PORT]
"""

import asyncio
import os
import signal
import socket
import sys
from enum import Enum
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import FastMCP as Server
else:
    from mcp.server.mcpserver import MCPServer as Server


class Speed(Enum):
    SLOW = "slow"
    FAST = "fast"


class Address(BaseModel):
    city: str = Field(description="Where it goes")
    floor: int | None = None


class Parcel(BaseModel):
    grams: int
    contents: list["Parcel"] = []


server = Server("post-office", log_level="WARNING")


@server.tool(annotations=ToolAnnotations.model_validate({"readOnlyHint": True}))
def quote(to: Address, parcel: Parcel, speed: Speed | None = None, label: Any = None) -> str:
    """Prices a parcel."""
    grams = parcel.grams + sum(inner.grams for inner in parcel.contents)
    return f"{grams} g to {to.city}, {speed and speed.value}, {label}"


@server.tool()
def send(to: Address) -> str:
    """Sends a parcel."""
    return f"sent to {to.city}"


@server.tool()
async def wait_in_line(file: str) -> None:
    """Never returns, and says in a file how it fares."""
    Path(file).write_text("waiting")
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        Path(file).write_text("cancelled")
        raise


@server.tool()
def close_for_the_day(file: str) -> None:
    """Adds a line to a file, and ends the server before it can answer."""
    with open(file, "a") as log:
        log.write("closed\n")
    os._exit(0)


if sys.argv[1] == "stdio":
    server.run()
else:
    app = server.sse_app() if sys.argv[1] == "sse" else server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", int(sys.argv[2]) if sys.argv[2:] else 0))
    # uvicorn raises the signal again once it has shut down.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    print("listening on http://{}:{}".format(*listener.getsockname()), file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
