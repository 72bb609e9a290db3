"""Projects whose dependencies are in buf's registry, with an empty cache.

Each verdict is asked of a running server and of the command. protoc, which is given the
dependencies, is the judge.
"""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from corpora import needs_corpora, unpack, vendor
from lint_oracle import write
from served import serving
from verdicts import fixed, protoc_verdict

from support.paths import built

P3 = 'syntax = "proto3";\n'
MEMOS = "proto/memos/v1/memo_service.proto"
PROJECT = {
    "buf.yaml": """version: v2
modules: [{path: proto}]
deps: [buf.build/googleapis/googleapis, buf.build/bufbuild/protovalidate]
""",
    "proto/memos/v1/memo.proto": P3
    + """package memos.v1;
import "buf/validate/validate.proto";
message Memo { string name = 1 [(buf.validate.field).string.min_len = 1]; }
""",
    MEMOS: P3
    + """package memos.v1;
import "google/api/annotations.proto";
import "google/api/field_behavior.proto";
import "memos/v1/memo.proto";
service MemoService {
  rpc CreateMemo(CreateMemoRequest) returns (CreateMemoResponse) {
    option (google.api.http) = {
      post: "/v1/memos"
      body: "memo"
    };
  }
}
message CreateMemoRequest { Memo memo = 1 [(google.api.field_behavior) = REQUIRED]; }
message CreateMemoResponse { Memo memo = 1; }
""",
}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BUF_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def dependencies(tmp_path) -> Path:
    return vendor(tmp_path / "dependencies")


@pytest.fixture
def project(tmp_path) -> Path:
    return write(tmp_path / "project", PROJECT)


def command(project: Path, *arguments: str) -> subprocess.CompletedProcess:
    line = [built("protobuf-mcp"), *arguments]
    return subprocess.run(line, cwd=project, capture_output=True, text=True, timeout=120)


@contextmanager
def checking(project: Path) -> Iterator[Callable[[], list[dict]]]:
    """Yields a function that gives the diagnostics, on which server and command must agree."""
    with serving(project) as call:

        def check() -> list[dict]:
            result, run = call("check_project", limit=500), command(project, "check", "--json")
            assert json.loads(run.stdout)["diagnostics"] == result["diagnostics"]
            assert run.returncode == bool(result["errors"])
            assert "warnings" not in result
            return result["diagnostics"]

        yield check


def replace(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def errors(rows: list[dict]) -> list[dict]:
    return [it for it in rows if it["severity"] == "error"]


@needs_corpora
@pytest.mark.parametrize("name", ["opentdf", "temporal"])
def test_an_untouched_clone_is_clean_and_no_answer_has_a_warning(name):
    project = unpack(name)
    with checking(project) as check:
        assert check() == []
    with serving(project) as call:
        assert "warnings" not in call("list_services")
        assert "warnings" not in call("search_symbols", query="namespace")


@needs_corpora
def test_each_dangling_use_of_a_renamed_message_is_an_error(dependencies):
    root = unpack("opentdf") / "service"
    with checking(root.parent) as check, serving(root.parent) as call:
        assert check() == []
        uses = call("find_references", name=".policy.Namespace", limit=500)["references"]
        replace(root / "policy/objects.proto", "message Namespace {", "message Realm {")
        found = {(it["file"], it["line"]) for it in errors(check())}
    assert found == {(it["file"], it["line"]) for it in uses}
    assert len({file for file, _ in found}) > 1
    # protoc stops at the file that the others import.
    verdict = protoc_verdict(root, "policy/objects.proto", roots=[".", dependencies])
    assert set(verdict.errors) == {it for it in found if it[0] == "policy/objects.proto"}


@pytest.mark.parametrize(
    ("path", "right", "wrong"),
    [
        (MEMOS, "post:", "pots:"),
        (MEMOS, "REQUIRED", "REQIRED"),
        (MEMOS, "(google.api.http)", "(google.api.htp)"),
        (MEMOS, "api/annotations", "api/anotations"),
        ("proto/memos/v1/memo.proto", "min_len", "min_ln"),
        ("proto/memos/v1/memo.proto", ").string.", ").strign."),
    ],
)
def test_a_slip_in_a_dependencys_name_is_an_error_with_its_fix(
    project, dependencies, path, right, wrong
):
    with checking(project) as check:
        assert [it["rule"] for it in check()] == ["DEPENDENCY_NOT_LOCKED"] * 2
        replace(project / path, right, wrong)
        [row] = errors(check())
    verdict = protoc_verdict(project / "proto", row["file"], roots=[".", dependencies])
    assert (row["file"], row["line"]) in verdict.errors
    assert fixed((project / path).read_text(), row) == PROJECT[path]


@pytest.mark.parametrize("has_config", [False, True])
@pytest.mark.parametrize("remedy", ["cache", "import_paths"])
def test_an_absent_module_is_one_error_whose_advice_works(tmp_path, project, remedy, has_config):
    module, commit = "buf.build/acme/money", "0123456789abcdef" * 2
    imports = 'package memos.v1;\nimport "coins/v1/coin.proto";\n'
    locked = ["buf.build/googleapis/googleapis", "buf.build/bufbuild/protovalidate", module]
    entries = "".join(f"  - {{name: {it}, commit: '{commit}'}}\n" for it in locked)
    files = {
        f"proto/memos/v1/{name.lower()}.proto": P3
        + f"{imports}message {name} {{ coins.v1.Coin coin = 1; }}\n"
        for name in ["Price", "Fee", "Tip"]
    }
    write(project, files | {"buf.lock": "version: v2\ndeps:\n" + entries})
    if has_config:
        assert command(project, "init").returncode == 0
    with checking(project) as check:
        [row] = check()
        assert f"run `buf build` to fetch {module} into" in row["message"]
        assert "import_paths" in row["message"]

        replace(project / MEMOS, "{ Memo memo = 1; }", "{ Note memo = 1; }")
        replace(project / "proto/memos/v1/fee.proto", "= 1;", "= 1; Note note = 2;")
        assert [it["rule"] for it in errors(check())] == 2 * ["TYPE_NOT_FOUND"] + [row["rule"]]
        write(project, PROJECT | files)

        coin = {"coins/v1/coin.proto": P3 + "package coins.v1; message Coin {}"}
        config = project / ".protobuf-mcp.yml"
        if remedy == "cache":
            write(tmp_path / f"cache/v3/modules/b5/{module}/{commit}/files", coin)
        else:
            write(tmp_path / "money", coin)
            if has_config:
                replace(config, "\nimport_paths:\n", "\nimport_paths:\n  - ../money\n")
            else:
                config.write_text("import_paths: [../money]\n")
        assert check() == []


def test_two_files_of_one_import_name_are_named_as_the_clash(project):
    twin = "more/memos/v1/memo.proto"
    write(project, {twin: P3 + "package memos.v1;\n"})
    replace(project / "buf.yaml", "{path: proto}", "{path: proto}, {path: more}")
    with checking(project) as check:
        [clash] = [it for it in errors(check()) if it["rule"] == "IMPORT_NAME_CLASH"]
    assert twin in clash["message"]
    assert "proto/memos/v1/memo.proto" in clash["message"]


def test_the_command_finds_a_generated_name_and_counts_copies(project):
    for name in ["MemoServiceClient", "UnimplementedMemoServiceServer"]:
        assert command(project, "describe", name).stdout.startswith("// memos.v1.MemoService,")
    copies = {f"proto/v{n}/twin.proto": P3 + "message Twin {}" for n in range(19)}
    write(project, copies)
    assert "declared 19 times, all alike" in command(project, "describe", "Twin").stdout
    write(project, {"proto/v7/twin.proto": P3 + "message Twin { bool other = 1; }"})
    assert "19 times; 1 copy differs" in command(project, "describe", "Twin").stdout
