"""Third-party projects, as they are published."""

import re
from pathlib import Path

import pytest
from comparison import compare, served_items
from corpora import needs_corpora, protos, unpack

pytestmark = needs_corpora


# For each batch, protoc's import roots and the directories to compile; then how many files it
# accepts, so that a protoc which accepts none cannot pass for agreement.
PROJECTS = {
    "googleapis": (
        [(["."], ["google", "grafeas", "gapic", "backstory"]), (["preview", "."], ["preview"])],
        7291,
    ),
    "protobuf": ([(["src", "."], ["."])], 154),
    "envoy": ([(["."], ["."])], 5),
    "etcd": ([([".."], ["."])], 6),
    "temporal": ([(["."], ["temporal"])], 54),
    "otel": ([(["."], ["."])], 11),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_with_no_config_nothing_differs_from_protoc(name):
    project = unpack(name)
    batches, accepted = PROJECTS[name]
    report = compare(project, [(roots, protos(project, *dirs)) for roots, dirs in batches])
    print(f"{name}: {report.files} files, {report.declarations} declarations")
    assert report.differences[:20] == []
    assert report.files == accepted


def test_the_files_that_buf_yaml_excludes_match_protoc_once_a_config_lists_them():
    project = unpack("temporal")
    (project / ".protobuf-mcp.yml").write_text("proto_files:\n  - **/*.proto\n")
    report = compare(project, [(["."], protos(project, "."))])
    assert report.differences[:20] == []
    assert report.files == 64


def declared_names(path: Path) -> set[str]:
    """By counting braces, since no compiler reads these files without their dependencies."""
    text = re.sub(r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/', " ", path.read_text(), flags=re.S)
    names, scopes = set(), re.findall(r"^package\s+([\w.]+)", text, flags=re.M)
    for match in re.finditer(r"\b(?:message|service|enum)\s+(\w+)\s*\{|\{|\}", text):
        if match[0] == "}":
            scopes.pop()
        else:
            scopes.append(match[1])
        if match[1]:
            names.add(".".join(scopes))
    return names


@pytest.mark.parametrize(("name", "files"), [("envoy", 652), ("etcd", 12)])
def test_without_its_dependencies_every_declaration_is_listed(name, files):
    project = unpack(name)
    served = served_items(project)
    paths = protos(project, ".")
    assert len(paths) == files
    for path in paths:
        assert served[path.relative_to(project).as_posix()].keys() == declared_names(path)


def test_imports_that_begin_with_the_repositorys_name_resolve():
    items = served_items(unpack("etcd"))["api/etcdserverpb/rpc.proto"]
    fields = {it["name"]: it for it in items["etcdserverpb.RangeResponse"]["fields"]}
    assert fields["kvs"]["type_name"] == "mvccpb.KeyValue"
    assert "unresolved" not in fields["kvs"]
