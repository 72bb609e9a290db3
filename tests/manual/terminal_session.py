"""A new user's shell in the checkout, on a host with only loopback, so default ports are free."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from support.lab import Command, Host
from support.paths import ROOT, built
from support.processes import PATIENCE_SECONDS

OLLAMA_PORT = 11434

# Stands in for the two cargo commands of the manual, with executables that are already built.
CARGO = r"""#!/bin/sh
set -eu
case "$*" in
    "run --release -p $4 -- "*) package=$4 && shift 5 && exec "$BUILT/$package" "$@" ;;
    "install --locked --path $4") test -f "$4/Cargo.toml" && ln -s "$BUILT/${4##*/}" "$HOME/bin" ;;
    *) echo "no stand-in for: cargo $*" >&2 && exit 1 ;;
esac
"""


class Terminal:
    def __init__(self, host: Host, home: Path):
        self.host = host
        self.home = home
        self.directory = ROOT
        self.data = home / ".local/share/network-mcp"
        self.data.mkdir(mode=0o700, parents=True)
        cargo = home / "bin/cargo"
        cargo.parent.mkdir()
        cargo.write_text(CARGO)
        cargo.chmod(0o755)

    def install(self, *names: str) -> None:
        for name in names:
            (self.home / "bin" / name).symlink_to(built(name))

    def command(self, line: str) -> Command:
        environment = [
            f"HOME={self.home}",
            f"PATH={self.home}/bin:/usr/bin:/bin",
            f"BUILT={built('network-mcp').parent}",
            "LANG=C.UTF-8",
        ]
        # With `exec`, a signal reaches the program and not a shell.
        shell = ["sh", "-c", f"exec {line}"]
        return self.host.command("env", "-i", f"--chdir={self.directory}", *environment, *shell)

    def attempt(self, line: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command(line),
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )

    def run(self, line: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = self.attempt(line)
        assert done.returncode == status, f"{line}\n{done.stdout}{done.stderr}"
        return done

    def valid_names(self, line: str) -> list[str]:
        """Those that a program offers when it refuses the unknown name in `line` or its config."""
        refusal = self.run(line, status=1).stderr
        names = re.search(r"(?:use one of:|choose from) (.*)", refusal)
        assert names, refusal
        return names[1].split(", ")

    def post(self, url: str, method: str, params: dict, *curl_options: str) -> dict:
        """The result of one MCP request over Streamable HTTP."""
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        headers = ["Content-Type: application/json", "Accept: application/json, text/event-stream"]
        options = [*curl_options, *(f"-H{header}" for header in headers), "-d", request]
        body = self.run(shlex.join(["curl", "-fsS", *options, url])).stdout
        return json.loads(body[body.index("{") :])["result"]
