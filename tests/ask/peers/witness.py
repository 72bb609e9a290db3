"""An MCP server on stdio that logs what it is sent, and misbehaves on request.

witness.py LOG [--parent|--stubborn]

--parent starts a child that only SIGKILL ends. With --stubborn, the server is like that too.
"""

import json
import os
import signal
import sys

TEXT = {"text": {"type": "string"}}
READS = {"annotations": {"readOnlyHint": True}}


def tool(name: str, properties: dict, **rest) -> dict:
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": f"The {name} tool.", "inputSchema": schema, **rest}


PAGES = {
    None: {
        "tools": [
            tool("echo", {**TEXT, "times": {"type": "integer"}}, **READS),
            tool("ping", {"host": {"type": "string"}}, **READS),
        ],
        "nextCursor": "more",
    },
    "more": {"tools": [tool("hang", {}, **READS), tool("crash", {}, **READS), tool("note", TEXT)]},
}


def log(entry: dict) -> None:
    with open(sys.argv[1], "a") as file:
        file.write(json.dumps(entry) + "\n")


def call(name: str, arguments: dict) -> dict | None:
    if name == "hang":
        return None
    if name == "crash":
        os._exit(1)
    text = {
        "echo": arguments.get("text", "") * arguments.get("times", 1),
        "ping": f"{arguments.get('host')} is alive",
        "note": "noted",
    }
    return {"result": {"content": [{"type": "text", "text": text[name]}]}}


def respond(method: str, params: dict) -> dict | None:
    match method:
        case "initialize":
            about = {"serverInfo": {"name": "witness", "version": "1"}}
            return {
                "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, **about}
            }
        case "tools/list":
            return {"result": PAGES[params.get("cursor")]}
        case "tools/call":
            return call(params["name"], params.get("arguments") or {})
    return {"error": {"code": -32601, "message": "no such method"}}


def linger() -> None:
    # Ends by itself if the test fails to end it.
    signal.alarm(120)
    while True:
        signal.pause()


stubborn = "--stubborn" in sys.argv
pids = [os.getpid()]
if stubborn or "--parent" in sys.argv:
    for ignored in [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]:
        signal.signal(ignored, signal.SIG_IGN)
    pids.append(os.fork() or linger())
log({"pids": pids, "argv": sys.argv[2:], "cwd": os.getcwd(), "environment": dict(os.environ)})
for line in sys.stdin:
    message = json.loads(line)
    log(message)
    if "id" in message and (response := respond(message["method"], message.get("params") or {})):
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **response}), flush=True)
if stubborn:
    linger()
