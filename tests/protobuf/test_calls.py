"""call_rpc and `call` against grpcio and connect-node."""

import json
import signal
import subprocess
from datetime import UTC, datetime
from types import SimpleNamespace

import grpc
import pytest
from calling import (
    AUTHORIZATION,
    PROJECT,
    TOKEN,
    Probe,
    certificate,
    command,
    connect_servers,
    delimited,
    tools,
)
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key
from grpc_server import grpc_server

from support.paths import built
from support.processes import PATIENCE_SECONDS

ROUTES = [
    "grpc grpcio",
    "grpc grpcio_tls",
    "grpc h2",
    "connect h1",
    "connect h2",
    "connect prefixed",
    "connect tls_h1",
    "connect tls_h2",
    "grpc-web h1",
    "grpc-web tls_h2",
]


def credentials(keys, **options):
    return grpc.ssl_server_credentials([(keys[1].read_bytes(), keys[0].read_bytes())], **options)


def over_tls(address: str) -> str:
    return "https://" + address.replace("127.0.0.1", "localhost")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    directory = tmp_path_factory.mktemp("calls")
    ca = certificate(directory, "ca")
    leaf = ["-CA", ca[0], "-CAkey", ca[1], "-addext", "basicConstraints=CA:FALSE"]
    keys, probe = certificate(directory, "server", *leaf), Probe()
    gzip = grpc.Compression.Gzip
    with (
        connect_servers(directory, keys) as ports,
        grpc_server(probe.schema, probe) as plain,
        grpc_server(probe.schema, probe, credentials=credentials(keys), compression=gzip) as tls,
        tools(PROJECT, f"SSL_CERT_FILE={ca[0]}") as call,
    ):
        addresses = {name: f"localhost:{port}" for name, port in ports.items()}
        addresses |= {"grpcio": plain, "grpcio_tls": tls}
        addresses |= {name: over_tls(it) for name, it in addresses.items() if "tls" in name}
        addresses["prefixed"] += "/api"
        yield SimpleNamespace(at=addresses, call=call, ca=ca, keys=keys, probe=probe)


@pytest.fixture(params=ROUTES)
def rpc(request, lab):
    protocol, server = request.param.split()

    def rpc(name: str, message=None, **arguments) -> dict:
        route = {"address": lab.at[server], "protocol": protocol}
        return lab.call("call_rpc", name=name, json=message, **route, **arguments)

    rpc.server, rpc.protocol = server, protocol
    return rpc


def texts(answer: dict) -> list[str]:
    return [it.get("text", "") for it in answer["responses"]]


def test_a_unary_call_gives_its_response_headers_and_trailers(rpc):
    assert rpc("Probe.Unary", {"text": "こんにちは"}) == {
        "success": True,
        "message": "OK: 1 response",
        "status": "OK",
        "responses": [{"text": "こんにちは"}],
        "metadata": {"x-first": "header", "x-last": "trailer"},
    }
    assert rpc("/probe.v1.Probe/Unary")["responses"] == [{}]


def test_all_three_streams_carry_their_messages_in_order(rpc):
    words = [{"text": it} for it in "abc"]
    download = rpc("Download", '{"text": "a", "count": 3}')
    assert (download["status"], texts(download)) == ("OK", ["a"] * 3)
    assert download["metadata"]["x-last"] == "trailer"
    assert rpc("Download")["message"] == "OK: 0 responses"
    assert texts(rpc("Upload", words)) == ["abc"]
    assert texts(rpc("Upload", [])) == [""]
    chat = rpc("Chat", words)
    if rpc.server.endswith(("h1", "prefixed")):
        assert not chat["success"] and "needs HTTP/2" in chat["message"]
    else:
        assert texts(chat) == ["a", "b", "c"]


def test_the_server_gets_the_headers_and_the_deadline(rpc):
    headers = {"Authorization": f"Bearer {TOKEN}", "x-plain": "as it was sent", "trace-bin": "AP8="}
    [reply] = rpc("Unary", {"inspect": True}, headers=headers, timeout=9)["responses"]
    assert reply["headers"]["authorization"] == "<authorization>"
    assert reply["headers"]["x-plain"] == "as it was sent"
    assert reply["headers"]["trace-bin"] == ("00ff" if "grpcio" in rpc.server else "AP8")
    assert 0 < reply["secondsLeft"] < 9.5
    [reply] = rpc("Unary", {"inspect": True}, headers=["grpc-timeout: 9S"])["responses"]
    assert 0 < reply["secondsLeft"] < 9.5


@pytest.mark.parametrize("rpc", ["grpc grpcio"], indirect=True)
def test_a_response_loses_a_whole_credential_and_keeps_what_resembles_it(rpc):
    headers = [AUTHORIZATION, "idempotency-key: order-20240101", "x-author: Natsume-Soseki"]
    kept = f"{TOKEN[:-1]}x order-20240101 Natsume-Soseki"
    answer = rpc("Unary", {"text": kept}, headers=headers)
    assert texts(answer) == [kept] and "warnings" not in answer
    for count in [1, 101]:
        answer = rpc("Download", {"text": f"{kept} {TOKEN}", "count": count}, headers=headers)
        assert set(texts(answer)) == {f"{kept} <authorization>"}
        assert "repeats the value of a header" in answer["warnings"][0]


def test_compression_works_both_ways(rpc):
    request = {"text": "x" * 2000, "repeat": 5, "count": 1}
    for name in ["Unary", "Download"]:
        assert texts(rpc(name, request, headers=["grpc-encoding: gzip"])) == ["x" * 10_000]


def test_an_error_keeps_the_responses_and_gives_its_details_without_the_token(rpc):
    for name, count in [("Unary", 0), ("Download", 0), ("Download", 2)]:
        answer = rpc(name, {"fail": True, "count": count}, headers=[AUTHORIZATION])
        assert answer["message"] == "NOT_FOUND: 見つかりません: 100% <authorization>"
        assert (answer["status"], answer["responses"]) == ("NOT_FOUND", [{}] * count)
        assert answer["details"] == [
            {"@type": "type.googleapis.com/probe.v1.Reply", "text": "for <authorization>"}
        ]
        assert answer["metadata"]["x-seen"] == "<authorization>"


def test_a_stream_is_cut_only_past_the_count_and_says_so(rpc):
    assert rpc("Download", {"count": 100})["message"] == "OK: 100 responses"
    cut = rpc("Download", {"count": 101, "hang": True})
    assert (cut["status"], cut["incomplete"], len(cut["responses"])) == ("CANCELLED", True, 100)
    assert "cut after 100 responses" in cut["message"]


@pytest.mark.parametrize("rpc", ["grpc grpcio", "connect h1"], indirect=True)
def test_the_deadline_keeps_what_arrived_and_warns_that_a_write_may_have_run(rpc):
    cut = rpc("Download", {"count": 2, "hang": True}, timeout=2)
    assert (cut["status"], cut["incomplete"]) == ("DEADLINE_EXCEEDED", True)
    assert cut["responses"] == [{}, {}] and "cut after 2 responses" in cut["message"]
    assert "may have run" in rpc("Unary", {"hang": True}, timeout=2)["message"]


@pytest.mark.parametrize("rpc", ["grpc grpcio_tls", "connect h2"], indirect=True)
def test_a_reply_too_large_to_show_still_gives_its_status(rpc):
    one = rpc("Unary", {"text": "あ", "repeat": 100_000})
    assert (one["status"], one["incomplete"], one["responses"]) == ("OK", True, [])
    assert one["response_start"].startswith('{"text":"ああ')
    many = rpc("Download", {"text": "a", "repeat": 10_000, "count": 9, "fail": True})
    assert (many["status"], texts(many)) == ("NOT_FOUND", ["a" * 10_000] * 4)
    assert "Too large to show: 5 responses" in many["message"]
    bomb = rpc("Unary", {"text": "a", "repeat": 17 << 20})
    assert bomb["status"] == "RESOURCE_EXHAUSTED" and "16 MiB" in bomb["message"]


@pytest.mark.parametrize(
    "protocol, server, spell, words",
    [
        ("grpc", "grpcio", over_tls, "plaintext, call http://"),
        ("connect", "h1", over_tls, "plaintext, call http://"),
        ("grpc", "grpcio_tls", lambda it: it[8:], "speaks TLS; call https://"),
        ("connect", "tls_h1", lambda it: it[8:], "speaks TLS; call https://"),
        ("grpc", "grpcio_tls", lambda it: it.replace("localhost", "127.0.0.1"), "not valid for"),
        ("grpc", "h1", str, "try protocol connect"),
        ("grpc", "tls_h1", str, "try protocol connect"),
        ("connect", "grpcio", str, "try protocol grpc"),
        ("grpc-web", "grpcio", str, "try protocol grpc"),
        ("connect", "h1", lambda it: it + "/api", "another path"),
    ],
)
def test_a_mismatch_with_the_server_is_named(lab, protocol, server, spell, words):
    answer = lab.call("call_rpc", name="Unary", address=spell(lab.at[server]), protocol=protocol)
    assert not answer["success"] and words in answer["message"]


def test_a_certificate_is_trusted_only_through_the_roots(lab, tmp_path):
    own, other = certificate(tmp_path, "localhost"), certificate(tmp_path, "other")
    with grpc_server(lab.probe.schema, lab.probe, credentials=credentials(own)) as address:

        def complaint(address: str, roots) -> str:
            return command("call", "Unary", address, SSL_CERT_FILE=roots).stderr

        assert complaint(over_tls(address), own[0]) == "OK: 1 response\n"
        assert "not valid for" in complaint(f"https://{address}", own[0])
        assert "SSL_CERT_FILE" in complaint(over_tls(address), other[0])
        assert "SSL_CERT_FILE" in complaint(lab.at["grpcio_tls"], other[0])


def test_a_trusted_self_signed_certificate_still_expires(lab, tmp_path):
    own = certificate(tmp_path, "localhost")
    fresh = x509.load_pem_x509_certificate(own[0].read_bytes())
    years = [datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2021)]
    old = x509.CertificateBuilder(
        fresh.issuer, fresh.subject, fresh.public_key(), 1, *years, list(fresh.extensions)
    ).sign(load_pem_private_key(own[1].read_bytes(), None), SHA256())
    own[0].write_bytes(old.public_bytes(Encoding.PEM))
    with grpc_server(lab.probe.schema, credentials=credentials(own)) as address:
        assert "expired" in command("call", "Unary", over_tls(address), SSL_CERT_FILE=own[0]).stderr


def test_a_server_that_wants_a_client_certificate_is_named(lab):
    mutual = {"root_certificates": lab.ca[0].read_bytes(), "require_client_auth": True}
    with grpc_server(lab.probe.schema, credentials=credentials(lab.keys, **mutual)) as address:
        answer = lab.call("call_rpc", name="Unary", address=over_tls(address))
    assert "client certificate" in answer["message"]


def test_a_response_that_the_files_do_not_describe_is_reported(lab):
    replies = [delimited(1, b"a") + delimited(9, b"new"), b"\x0a\x05a"]
    newer = SimpleNamespace(Unary=lambda request, context: replies.pop(0))
    with grpc_server(lab.probe.schema, newer) as address:
        extended, broken = (lab.call("call_rpc", name="Unary", address=address) for _ in "12")
    assert texts(extended) == ["a"] and "may be newer" in extended["warnings"][0]
    assert [it["number"] for it in extended["unknown_fields"]] == [9]
    assert not broken["success"] and "ran the call" in broken["message"]


def test_standard_details_need_no_import_and_an_unknown_one_hides_the_token(lab):
    def refuse(request, context):
        details = {"google.rpc.ErrorInfo": b"QUOTA", "other.Secret": TOKEN.encode()}
        packed = [
            delimited(1, f"type.googleapis.com/{name}".encode()) + delimited(2, delimited(1, text))
            for name, text in details.items()
        ]
        status = b"".join(delimited(3, it) for it in packed)
        context.set_trailing_metadata([("grpc-status-details-bin", status)])
        context.abort(grpc.StatusCode.ABORTED, "")

    with grpc_server(lab.probe.schema, SimpleNamespace(Unary=refuse)) as address:
        answer = lab.call("call_rpc", name="Unary", address=address, headers=[AUTHORIZATION])
    assert answer["details"] == [
        {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "QUOTA"},
        {"@type": "type.googleapis.com/other.Secret", "@value": "<authorization>"},
    ]


def test_a_request_that_breaks_a_rule_is_sent_with_a_warning(lab, tmp_path):
    schema = (PROJECT / "probe.proto").read_text() + 'import "buf/validate/validate.proto";'
    ruled = schema.replace("count = 2", "count = 2 [(buf.validate.field).int32.gt = 0]")
    (tmp_path / "probe.proto").write_text(ruled)
    done = command("call", "Unary", lab.at["grpcio"], project=tmp_path)
    assert done.returncode == 0 and "warning: the request breaks int32.gt at `count`" in done.stderr


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"name": "Probe"}, "such as Unary, Download"),
        ({"name": "Reply"}, "the message probe.v1.Reply"),
        ({"json": {"txet": "a"}}, "txet"),
        ({"json": [{}, {}]}, "takes one probe.v1.Request"),
        ({"name": "Upload", "json": [{}, {"count": "x"}]}, "in request 2"),
        ({"timeout": -1}, "`timeout`"),
        ({"headers": [TOKEN]}, "header 1 is not"),
        ({"headers": ["a: b", f"Bearer {TOKEN}: x"]}, "header 2 has no valid name"),
        ({"headers": [f"a: {TOKEN}\r\nb: c"]}, "line break"),
        ({"headers": {"a": [TOKEN]}}, "`headers`"),
        ({"headers": [f"a-bin: {TOKEN}!"]}, "base64"),
        ({"headers": [f"a: {TOKEN}鍵"]}, "not ASCII"),
        ({"headers": [f"host: {TOKEN}"]}, "set by the protocol"),
    ],
)
def test_a_bad_argument_is_named_and_no_header_is_repeated(lab, arguments, words):
    answer = lab.call("call_rpc", **{"name": "Unary", "address": lab.at["grpcio"]} | arguments)
    assert words in answer["message"] and "status" not in answer
    assert TOKEN not in json.dumps(answer)


def test_the_command_prints_responses_and_exits_by_the_status(lab, tmp_path):
    def call(name: str, *arguments, **options):
        return command("call", name, lab.at["grpcio"], *arguments, **options)

    done = call("Upload", "-d", "@-", stdin='\ufeff{"text": "a"}\r\n{"text": "b"}\r\n')
    assert (done.returncode, json.loads(done.stdout)) == (0, {"text": "ab"})
    (tmp_path / "headers").write_text(f"{AUTHORIZATION}\r\n\r\n", encoding="utf-16")
    failed = call("Unary", "-d", '{"fail": true}', "-H", f"@{tmp_path}/headers", RUST_LOG="trace")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "for <authorization>" in failed.stderr and TOKEN not in failed.stderr
    cut = call("Download", "-d", '{"count": 3}', "--limit", "2", "--json")
    assert (cut.returncode, json.loads(cut.stdout)["responses"]) == (2, [{}, {}])
    unquoted = call("Unary", "-H", *AUTHORIZATION.split())
    assert unquoted.returncode == 2 and TOKEN not in unquoted.stderr
    as_address = command("compare", "-H", "authorization:", TOKEN)
    assert as_address.returncode == 2 and TOKEN.lower() not in as_address.stderr.lower()
    assert "only once" in call("Unary", "-d", "@-", "-H", "@-", stdin="{}").stderr


def test_an_interruption_cancels_the_call_and_says_so():
    probe = Probe()
    with grpc_server(probe.schema, probe) as address:
        call = [built("protobuf-mcp"), "call", "Download", address, "-d", '{"hang": true}']
        call += ["--json", "--timeout", "600", "--project", PROJECT]
        with subprocess.Popen(call, stdout=subprocess.PIPE) as child:
            try:
                assert probe.hanging.wait(PATIENCE_SECONDS)
            finally:
                child.send_signal(signal.SIGINT)
            assert "interrupted" in json.load(child.stdout)["message"]
        assert child.returncode == 2 and probe.released.wait(PATIENCE_SECONDS)


def test_no_log_holds_a_header(lab, capfd):
    with tools(PROJECT, "RUST_LOG=trace") as call:
        route = {"address": lab.at["grpcio"], "headers": [AUTHORIZATION]}
        assert call("call_rpc", name="Unary", json={"fail": True}, **route)["status"] == "NOT_FOUND"
        assert call("compare_server", **route)["success"]
    assert TOKEN not in capfd.readouterr().err
