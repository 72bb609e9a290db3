"""The clients and servers of the tests of calls. Every server listens on loopback."""

import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc
from google.protobuf import any_pb2
from grpc_server import Schema
from protoc_oracle import compile_files

from support.paths import built, peer
from support.processes import PATIENCE_SECONDS, stdio_server

PROJECT = Path(__file__).parent / "calls"
TOKEN = "s3cr3t-Kq7vX2mZ9pL4"
AUTHORIZATION = f"authorization: Bearer {TOKEN}"


def command(*arguments, project=PROJECT, stdin="", **environment) -> subprocess.CompletedProcess:
    return subprocess.run(
        [built("protobuf-mcp"), *arguments, "--project", project],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        timeout=PATIENCE_SECONDS,
    )


@contextmanager
def tools(project: Path = PROJECT, *environment: str) -> Iterator[Callable]:
    """Yields `call(tool, **arguments)`, which gives a failure as it gives a success."""
    server = ["env", *environment, built("protobuf-mcp"), "server", "--project", project]
    with stdio_server(server) as session:

        def call(tool: str, **arguments) -> dict:
            request = session.request("tools/call", {"name": tool, "arguments": arguments})
            result = session.result(request)
            answer = json.loads(result["content"][0]["text"])
            assert answer["success"] != bool(result.get("isError"))
            assert not answer["success"] or answer.get("status", "OK") == "OK"
            return answer

        yield call


def certificate(directory: Path, name: str, *options) -> tuple[Path, Path]:
    """As a developer makes one. It is self-signed unless the options name a CA."""
    paths = directory / f"{name}.pem", directory / f"{name}.key"
    openssl = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-nodes", "-out", paths[0], "-keyout", paths[1]]
    subprocess.run([*openssl, *names, *files, *options], check=True, capture_output=True)
    return paths


def probe_descriptors():
    return compile_files([PROJECT], ["probe.proto"])


def delimited(number: int, content: bytes) -> bytes:
    assert len(content) < 128
    return bytes([number << 3 | 2, len(content)]) + content


class Probe:
    """probe.proto for grpcio, as connect_server.cjs has it for Connect."""

    def __init__(self):
        self.schema = Schema(probe_descriptors())
        self.Reply = self.schema.message("probe.v1.Reply")
        self.hanging, self.released = threading.Event(), threading.Event()

    def reply(self, request, context):
        context.set_trailing_metadata([("x-last", "trailer")])
        reply = self.Reply(text=request.text * (request.repeat or 1))
        if request.inspect:
            reply.seconds_left = context.time_remaining()
            for name, value in context.invocation_metadata():
                reply.headers[name] = value.hex() if name.endswith("-bin") else value
        return reply

    def finish(self, request, context):
        if request.hang:
            ended = threading.Event()
            if context.add_callback(ended.set):
                self.hanging.set()
                assert ended.wait(PATIENCE_SECONDS)
            self.released.set()
        if request.fail:
            token = dict(context.invocation_metadata()).get("authorization", "nobody")
            detail = any_pb2.Any()
            detail.Pack(self.Reply(text=f"for {token}"))
            status = b"\x08\x05" + delimited(3, detail.SerializeToString())
            context.set_trailing_metadata([("grpc-status-details-bin", status), ("x-seen", token)])
            context.abort(grpc.StatusCode.NOT_FOUND, f"見つかりません: 100% {token}")

    def Unary(self, request, context):
        context.send_initial_metadata([("x-first", "header")])
        self.finish(request, context)
        return self.reply(request, context)

    def Download(self, request, context):
        context.send_initial_metadata([("x-first", "header")])
        for _ in range(request.count):
            yield self.reply(request, context)
        self.finish(request, context)

    def Upload(self, requests, context):
        return self.Reply(text="".join(it.text for it in requests))

    def Chat(self, requests, context):
        return (self.reply(it, context) for it in requests)


@contextmanager
def connect_servers(directory: Path, keys: tuple[Path, Path]) -> Iterator[dict[str, int]]:
    """Yields the port of each kind of listener."""
    descriptors = directory / "probe.binpb"
    descriptors.write_bytes(probe_descriptors().SerializeToString())
    node = [peer("bin/node"), PROJECT / "connect_server.cjs", descriptors, *keys]
    environment = {"NODE_PATH": peer("node/node_modules")}
    with subprocess.Popen(node, stdout=subprocess.PIPE, env=environment) as child:
        try:
            yield json.loads(child.stdout.readline())
        finally:
            child.kill()
