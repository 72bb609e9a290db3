"""Which users of the machine a listener serves. Acting as other users takes root."""

import os
import re
import socket
import stat
import subprocess
import tempfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from cluster import ACCEPTED

from support.paths import built
from support.processes import PATIENCE_SECONDS, wait_until

ROOT, OWNER, STRANGER = 0, 60001, 60002
LIST_TOOLS = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'

pytestmark = pytest.mark.skipif(os.geteuid() != ROOT, reason="only root can act as other users")


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as directory:
        os.chown(directory, OWNER, OWNER)
        yield Path(directory)


@contextmanager
def started(home: Path, program: str, *arguments, listeners: int = 1):
    """Runs as OWNER, who may not be able to enter the checkout. Yields the URLs that it logs."""
    log = home / "log"
    with built(program).open("rb") as executable, log.open("w") as output:
        process = subprocess.Popen(
            [f"/proc/self/fd/{executable.fileno()}", *arguments],
            pass_fds=[executable.fileno()],
            user=OWNER,
            group=OWNER,
            cwd=home,
            env={"HOME": str(home)},
            stderr=output,
        )

    def urls():
        return re.findall(r"(?:listening on|page is at) (http://\S+:\d+)", log.read_text())

    try:
        wait_until(lambda: len(urls()) == listeners, log.read_text)
        yield urls()
    finally:
        process.kill()
        process.wait(PATIENCE_SECONDS)


def serve(home: Path, *flags, host="127.0.0.1"):
    addresses = ["--listen", f"{host}:0", "--web", f"{host}:0"]
    return started(home, "network-mcp", "serve", *addresses, *flags, listeners=2)


def ask(user: int, url: str, body=None, token=None, via=None) -> tuple[int, str]:
    parts = urlsplit(url)
    host = via or parts.hostname
    # A socket belongs to the user who made it.
    os.seteuid(user)
    try:
        client = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    finally:
        os.seteuid(ROOT)
    with client, closing(HTTPConnection(host, parts.port)) as connection:
        client.settimeout(PATIENCE_SECONDS)
        client.connect((host, parts.port))
        connection.sock = client
        headers = {"Content-Type": "application/json", "Accept": ACCEPTED}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        connection.request("POST" if body else "GET", parts.path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.mark.parametrize(
    ("host", "via"),
    [
        ("127.0.0.1", None),
        ("[::1]", None),
        ("127.0.0.1", "::ffff:127.0.0.1"),
        ("[::ffff:127.0.0.1]", "127.0.0.1"),
    ],
)
def test_without_a_token_only_the_owner_and_root_are_served(home, host, via):
    with serve(home, host=host) as (mcp, web):
        for user in [OWNER, ROOT]:
            assert ask(user, f"{mcp}/mcp", LIST_TOOLS, via=via)[0] == 200
            assert ask(user, f"{web}/settings", via=via)[0] == 200
        for url, body in [
            (f"{mcp}/mcp", LIST_TOOLS),
            (f"{mcp}/sse", None),
            (f"{mcp}/message", LIST_TOOLS),
            (f"{web}/", None),
            (f"{web}/settings", "transport=off"),
        ]:
            status, text = ask(STRANGER, url, body, via=via)
            assert status == 403 and "--token-file" in text and "--no-auth" in text, url
        assert ask(STRANGER, f"{web}/metrics", via=via)[0] == 200
        assert ask(STRANGER, f"{web}/healthz", via=via)[0] in [200, 503]


def test_protobuf_mcp_serves_only_its_owner_too(home):
    with started(home, "protobuf-mcp", "server", "--listen", "127.0.0.1:0") as (mcp,):
        statuses = [ask(user, f"{mcp}/mcp", LIST_TOOLS)[0] for user in [OWNER, ROOT, STRANGER]]
        assert statuses == [200, 200, 403]


def test_no_auth_serves_every_user_and_outranks_a_default_token(home):
    with serve(home, "--no-auth", "--default-token-file", "token") as (mcp, web):
        assert ask(STRANGER, f"{mcp}/mcp", LIST_TOOLS)[0] == ask(STRANGER, f"{web}/")[0] == 200
    assert not (home / "token").exists()


def test_a_default_token_is_made_once_and_admits_any_user_who_has_it(home):
    tokens = set()
    for _ in range(2):
        with serve(home, "--default-token-file", "token") as (mcp, _):
            tokens.add(token := (home / "token").read_text().strip())
            assert ask(STRANGER, f"{mcp}/mcp", LIST_TOOLS, token)[0] == 200
            assert ask(OWNER, f"{mcp}/mcp", LIST_TOOLS)[0] == 401
    assert len(tokens) == 1 and len(token) == 32
    assert stat.S_IMODE((home / "token").stat().st_mode) == 0o600
