"""check_project on third-party projects, as they are published."""

import re

import pytest
from corpora import needs_corpora, unpack
from verdicts import diagnostics, protoc_verdict

pytestmark = needs_corpora


def errors(project) -> dict[str, list[str]]:
    found = {
        path: [it["message"] for it in each if it["severity"] == "error"]
        for path, each in diagnostics(project).items()
    }
    return {path: messages for path, messages in found.items() if messages}


@pytest.mark.parametrize(
    ("name", "roots"),
    [("googleapis", ["."]), ("protobuf", ["src", "."]), ("temporal", ["."]), ("otel", ["."])],
)
def test_protoc_refuses_every_file_that_has_an_error(name, roots):
    project = unpack(name)
    for path, messages in errors(project).items():
        own_roots = ["preview", *roots] if path.startswith("preview/") else roots
        verdict = protoc_verdict(project, path, roots=own_roots)
        assert not verdict.accepted, (path, messages)


def test_envoys_absent_modules_are_one_error():
    project = unpack("envoy")
    [[message]] = errors(project).values()
    assert re.findall(r"buf\.build/[\w/-]+", message) == [
        "buf.build/cncf/xds",
        "buf.build/opentelemetry/opentelemetry",
        "buf.build/prometheus/client-model",
    ]
