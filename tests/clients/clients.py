"""The real MCP clients, behind one interface.

A job has `transport` (stdio, http or sse), either `command` or `url` and `headers`, and `calls`, a
list of [tool, arguments]. A client answers it with `tools`, the listed names, and `results`.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.lab import Host
from support.paths import peer

DRIVERS = Path(__file__).parent / "drivers"


@dataclass(frozen=True)
class Desktop:
    """Where clients run: a host with only loopback, so none can phone home, and an empty home."""

    host: Host
    home: Path
    authority: Path

    def run(self, *command: str | Path) -> subprocess.CompletedProcess:
        environment = {
            "HOME": self.home,
            "PATH": f"{peer('bin')}:/usr/bin:/bin",
            "NODE_PATH": peer("node/node_modules"),
            "NODE_EXTRA_CA_CERTS": self.authority,
            "SSL_CERT_FILE": self.authority,
            "MCP_AUTO_OPEN_ENABLED": "false",
            "MCP_INSPECTOR_SECRET_STORE": "memory",
        }
        settings = (f"{name}={value}" for name, value in environment.items())
        return subprocess.run(
            self.host.command("env", "--ignore-environment", *settings, *command),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )


def _driver(interpreter: str, script: str):
    def run(desktop: Desktop, job: dict) -> dict:
        done = desktop.run(peer(interpreter), DRIVERS / script, json.dumps(job))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def _inspector(desktop: Desktop, job: dict) -> dict:
    server = {key: job[key] for key in ["url", "headers"] if key in job}
    if job["transport"] == "stdio":
        server = {"command": job["command"][0], "args": job["command"][1:]}
    config = desktop.home / "inspector.json"
    config.write_text(json.dumps({"mcpServers": {"tested": {"type": job["transport"], **server}}}))

    def invoke(*arguments: str) -> subprocess.CompletedProcess:
        inspector = [peer("node/node_modules/.bin/mcp-inspector"), "--cli", "--stored-auth-only"]
        done = desktop.run(*inspector, "--config", config, "--server", "tested", *arguments)
        assert done.stdout, done.stderr
        return done

    listing = invoke("--method", "tools/list", "--strict", "--quiet")
    # Findings below the severity of an error leave the exit status at 0, but --quiet keeps them.
    assert (listing.returncode, listing.stderr) == (0, "")
    calls = [
        invoke("--method", "tools/call", "--tool-name", name, "--tool-args-json", json.dumps(args))
        for name, args in job["calls"]
    ]
    return {
        "tools": [tool["name"] for tool in json.loads(listing.stdout)["tools"]],
        "results": [json.loads(call.stdout) for call in calls],
    }


CLIENTS = {
    "python1": _driver("python-mcp1/bin/python", "python_sdk1.py"),
    "python2": _driver("python/bin/python", "python_sdk2.py"),
    "typescript": _driver("bin/node", "typescript_sdk.cjs"),
    "inspector": _inspector,
}
