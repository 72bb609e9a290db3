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


@pytest.mark.parametrize("name", ["envoy", "etcd"])
def test_without_its_dependencies_a_file_has_one_error_for_each_missing_import(name):
    project = unpack(name)
    found = errors(project)
    assert found
    for path in project.rglob("*.proto"):
        imports = re.findall(r'^import (?:public )?"(.*)";', path.read_text(), flags=re.M)
        missing = [
            it
            for it in imports
            if not it.startswith("google/protobuf/")
            and not any((root / it).exists() for root in (project, project.parent, path.parent))
        ]
        messages = found.get(path.relative_to(project).as_posix(), [])
        assert [it.split(";")[0] for it in messages] == [
            f'import "{it}" was not found' for it in missing
        ]
