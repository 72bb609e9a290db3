"""Each real client lists and calls the tools of each server, over each transport."""

import pytest

from clients import CLIENTS
from support.processes import http_server

PATHS = {"http": "/mcp", "sse": "/sse"}
TOKEN = "a-token-for-these-tests-only"


@pytest.fixture(params=CLIENTS)
def client(request):
    return CLIENTS[request.param]


@pytest.fixture
def protected_url(desktop, server, certificates, tmp_path):
    token_file = tmp_path / "token"
    token_file.write_text(f"{TOKEN}\n")
    tls = ["--tls-cert", certificates / "server.pem", "--tls-key", certificates / "server.key"]
    with http_server(desktop.host.command(*server.http, "--token-file", token_file, *tls)) as url:
        assert url.startswith("https://")
        yield url


def check(client, desktop, server, **job):
    answer = client(desktop, {**job, "calls": server.calls})
    assert {name for name, _ in server.calls} <= set(answer["tools"])
    server.check(answer["results"])


def test_tools_work_over_stdio(client, desktop, server):
    check(client, desktop, server, transport="stdio", command=server.stdio)


@pytest.mark.parametrize("transport", PATHS)
def test_tools_work_over_http(client, desktop, server, transport):
    with http_server(desktop.host.command(*server.http)) as url:
        check(client, desktop, server, transport=transport, url=url + PATHS[transport], headers={})


@pytest.mark.parametrize("transport", PATHS)
def test_tools_work_with_a_token_and_tls(client, desktop, server, protected_url, transport):
    url, headers = protected_url + PATHS[transport], {"Authorization": f"Bearer {TOKEN}"}
    check(client, desktop, server, transport=transport, url=url, headers=headers)


@pytest.mark.parametrize("transport", PATHS)
def test_a_client_without_the_token_gets_401(desktop, protected_url, transport):
    job = {"transport": transport, "url": protected_url + PATHS[transport], "headers": {}}
    with pytest.raises(AssertionError, match="401 Unauthorized"):
        CLIENTS["python1"](desktop, {**job, "calls": []})
