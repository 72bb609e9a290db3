"""Layouts that buf or protoc accepts or refuses for where the files are, and not for their text."""

import json
import subprocess
from pathlib import Path

import pytest
from lint_oracle import assert_as_buf, buf, by_us, compile_errors, lint, write
from served import serving
from verdicts import protoc_verdict

from support.paths import built

V1, V2, P3 = "version: v1\n", "version: v2\n", 'syntax = "proto3";\n'
MONEY = P3 + "package type.v1;\nmessage Money {}\n"
ORDER = (
    P3 + 'package shop.v1;\nimport "type/v1/money.proto";\nmessage Order { type.v1.Money M = 1; }\n'
)
TOGETHER = {"api/type/v1/money.proto": MONEY, "api/shop/v1/order.proto": ORDER}
APART = {"lib/type/v1/money.proto": MONEY, "api/shop/v1/order.proto": ORDER}
OPTION = (
    P3
    + """import "google/protobuf/descriptor.proto";
extend google.protobuf.FieldOptions { string NAME = 50001; }"""
)
OUTSIDE = "IMPORT_OUTSIDE_WORKSPACE"


def errors(project: Path) -> set[str]:
    return {it["rule"] for it in lint(project)[1]["diagnostics"] if it["severity"] == "error"}


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        (OUTSIDE, TOGETHER | {"api/buf.yaml": V1 + "build: {excludes: [type]}"}),
        (OUTSIDE, TOGETHER | {"api/buf.yaml": V2 + "modules: [{path: ., includes: [shop]}]"}),
        (OUTSIDE, APART | {"api/buf.yaml": V1, "lib/buf.yaml": V1}),
        ("NAME_DUPLICATE", TOGETHER | {"api/buf.yaml": V2, "api/old/cash.proto": MONEY}),
        (
            "NUMBER_DUPLICATE",
            {"api/buf.yaml": V2} | {f"api/{it}.proto": OPTION.replace("NAME", it) for it in "ab"},
        ),
    ],
)
def test_what_buf_cannot_build_is_an_error(tmp_path, rule, files):
    write(tmp_path, files)
    assert compile_errors(tmp_path / "api")
    assert errors(tmp_path) == {rule}
    assert errors(tmp_path / "api") <= {rule, "IMPORT_NOT_FOUND"}
    assert errors(tmp_path / "api")


@pytest.mark.parametrize("name", ["api/type/v1/money.proto", "money.proto"])
def test_an_import_from_another_root_than_the_modules_is_given_its_name(tmp_path, name):
    wrong = ORDER.replace("type/v1/money.proto", name)
    write(tmp_path, TOGETHER | {"api/buf.yaml": V2, "api/shop/v1/order.proto": wrong})
    assert compile_errors(tmp_path / "api")
    row = lint(tmp_path)[1]["diagnostics"][0]
    assert (row["rule"], row["line"]) == (OUTSIDE, 3)
    assert 'write "type/v1/money.proto"' in row["message"]


def test_a_link_into_the_module_and_an_excluded_mistake_are_no_errors(tmp_path):
    config = V1 + "build: {excludes: [testdata]}"
    write(tmp_path, APART | {"api/buf.yaml": config, "api/testdata/bad.proto": "message {"})
    (tmp_path / "api/type").symlink_to("../lib/type")
    assert not compile_errors(tmp_path / "api")
    assert errors(tmp_path) == set()


def test_a_file_of_the_repository_stands_in_for_a_declared_module(tmp_path):
    write(tmp_path, APART | {"api/buf.yaml": V1 + "deps: [registry.example/acme/lib]"})
    assert errors(tmp_path) == set()


@pytest.mark.parametrize(
    "settings",
    [
        {"buf.yaml": V2 + "modules: [{path: api}, {path: lib}]\nlint: {use: [COMMENTS]}"},
        {"buf.work.yaml": V1 + "directories: [api, lib]", "api/buf.yaml": V1},
    ],
)
def test_a_module_that_is_opened_by_itself_has_its_workspace(tmp_path, settings):
    assert assert_as_buf(write(tmp_path, APART | settings) / "api")


@pytest.mark.parametrize(
    "files",
    [
        TOGETHER | {"buf.yaml": V2 + "modules: [{path: api}]"},
        APART | {"buf.work.yaml": V1 + "directories: [api, lib]", "api/buf.yaml": V1},
    ],
)
@pytest.mark.parametrize("parts", [["one"], ["one", "two"]])
def test_the_config_that_init_writes_keeps_the_buf_files_below_the_root(tmp_path, files, parts):
    for part in parts:
        write(tmp_path / part, files)
    with serving(tmp_path) as call:
        before = call("check_project")["diagnostics"]
        call("onboarding", project_path=str(tmp_path))
        assert [it["rule"] for it in before] == ["FIELD_LOWER_SNAKE_CASE"] * len(parts)
        assert call("check_project")["diagnostics"] == before


def test_a_running_server_sees_a_module_come_and_go(tmp_path):
    write(tmp_path, {"a/money.proto": MONEY, "b/cash.proto": MONEY})
    with serving(tmp_path) as call:
        for _ in range(2):
            assert call("check_project")["errors"] == 0
            write(tmp_path, {"buf.yaml": V2})
            assert call("check_project")["errors"] == 2
            (tmp_path / "buf.yaml").unlink()


@pytest.mark.parametrize(
    ("key", "text"), [("lints", "lints: {}"), ("exclude", "modules: [{path: ., exclude: [a]}]")]
)
def test_an_unknown_key_in_buf_yaml_is_no_success(tmp_path, key, text):
    code, result = lint(write(tmp_path, {"buf.yaml": V2 + text, "type/v1/money.proto": MONEY}))
    assert code == 2
    assert f"`{key}`" in result["warnings"][0]


def test_a_file_that_comes_in_by_two_names_is_an_error_as_in_protoc(tmp_path):
    cart = P3 + 'import "shop/v1/order.proto";\nimport "api/type/v1/money.proto";\n'
    write(tmp_path, TOGETHER | {"api/cart.proto": cart})
    assert not protoc_verdict(tmp_path, "cart.proto", ["api", "."]).accepted
    assert errors(tmp_path) == {"IMPORT_DUPLICATE"}

    write(tmp_path, {"api/cart.proto": P3 + 'import "api/type/v1/money.proto";\n'})
    assert protoc_verdict(tmp_path, "cart.proto", ["api", "."]).accepted
    assert errors(tmp_path) == set()


DATED = {"svc/src/main/proto/a.proto": P3 + 'import "google/type/date.proto";'}


@pytest.mark.parametrize(
    ("path", "is_declared"),
    [
        ("svc/pom.xml", True),
        ("svc/Svc.csproj", True),
        ("gradle/libs.versions.toml", True),
        ("other/pom.xml", False),
    ],
)
def test_a_dependency_is_declared_by_the_build_file_of_its_part(tmp_path, path, is_declared):
    with serving(write(tmp_path, DATED | {path: "proto-google-common-protos"})) as call:
        rules = {it["rule"] for it in call("check_project")["diagnostics"]}
    assert ("DEPENDENCY_NOT_DECLARED" not in rules) == is_declared


def test_lint_says_that_buf_lacks_a_built_in_dependency(tmp_path):
    assert compile_errors(write(tmp_path, DATED | {"buf.yaml": V2}))
    assert "to `deps` in buf.yaml" in lint(tmp_path)[1]["warnings"][0]


@pytest.mark.parametrize(
    "settings",
    [
        {"buf.yaml": V2 + "modules: [{path: api}, {path: lib}]\nlint: {use: [BASIC, COMMENTS]}"},
        {"buf.work.yaml": V1 + "directories: [api, lib]", "api/buf.yaml": V1},
        {
            "buf.yaml": V2
            + "modules: [{path: api, excludes: [api/shop/v1/old]}, {path: lib}]\n"
            + "lint: {ignore_only: {FIELD_LOWER_SNAKE_CASE: [api/shop], BASIC: [api/cart]}}",
            "api/shop/v1/old/bad.proto": "message {",
        },
    ],
)
@pytest.mark.parametrize("inner", ["api/shop", "api/shop/v1"])
def test_a_directory_of_a_module_is_linted_as_that_part_of_it(tmp_path, settings, inner):
    cart = (
        P3 + 'package cart.v1;\nimport "shop/v1/order.proto";\nmessage C { shop.v1.Order o = 1; }'
    )
    gift = P3 + 'package shop.v1;\nimport "cart/v1/cart.proto";\nmessage gift { cart.v1.C c = 1; }'
    files = {"api/cart/v1/cart.proto": cart, "api/shop/v1/gift.proto": gift}
    write(tmp_path, APART | files | settings)
    theirs = buf("lint", "--error-format=json", "--path", inner, cwd=tmp_path)
    ours = {(f"{inner}/{it.path}", it.rule, it.line) for it in by_us(tmp_path / inner)}
    assert ours == {(it["path"], it["type"], it["start_line"]) for it in theirs} != set()


def test_a_directory_of_a_module_has_its_import_names_also_after_init(tmp_path):
    inner = write(tmp_path, TOGETHER | {"api/buf.yaml": V2}) / "api/shop"
    with serving(inner) as call:
        assert 'import "shop/v1/order.proto"' in call("describe_symbol", name="Order")
        call("onboarding", project_path=str(inner))
        assert 'import "shop/v1/order.proto"' in call("describe_symbol", name="Order")
        assert call("check_project")["errors"] == 0


def test_a_directory_of_a_module_has_its_breaking_rules(tmp_path):
    config = V2 + "modules: [{path: api}]\nbreaking: {use: [FIELD_SAME_NAME]}"
    for version, order in [("old", ORDER), ("new", ORDER.replace(" M ", " n "))]:
        write(tmp_path / version, TOGETHER | {"buf.yaml": config, "api/shop/v1/order.proto": order})
    theirs = buf("breaking", "--against=../old", "--error-format=json", cwd=tmp_path / "new")
    with serving(tmp_path / "new/api/shop") as call:
        ours = call("find_breaking_changes", against_dir=str(tmp_path / "old/api/shop"))["changes"]
    assert [it["rule"] for it in ours] == [it["type"] for it in theirs] == ["FIELD_SAME_NAME"]


def test_a_directory_that_its_module_excludes_is_a_project_of_its_own(tmp_path):
    write(tmp_path, TOGETHER | {"buf.yaml": V1 + "build: {excludes: [api]}"})
    assert "No buf.yaml was found" in lint(tmp_path / "api")[1]["message"]


@pytest.mark.parametrize("top", ["", "sub/"])
@pytest.mark.parametrize(
    "settings",
    [
        {"buf.yaml": V2 + "modules: [{path: api}, {path: gone}]"},
        {"buf.work.yaml": V1 + "directories: [api, gone]", "gone/buf.yaml": V1},
    ],
)
def test_a_module_with_no_file_is_an_error(tmp_path, settings, top):
    write(tmp_path / top, settings | {"api/type/v1/money.proto": MONEY})
    with pytest.raises(AssertionError, match=r"had no \.proto files"):
        compile_errors(tmp_path / top)
    assert lint(tmp_path)[0] == 2
    with serving(tmp_path) as call:
        result = call("check_project")
        assert result["errors"] == 1
        assert f"./{top}gone" in result["message"]
        write(tmp_path / top, {"gone/a.proto": P3})
        assert call("check_project")["errors"] == 0


def test_the_files_of_a_module_count_though_git_ignores_them(tmp_path):
    files = {".gitignore": "shop\nmoney.proto\nout.proto", "api/buf.yaml": V2, "out.proto": "}"}
    write(tmp_path, TOGETHER | files)
    theirs = buf("lint", "--error-format=json", "api", cwd=tmp_path)
    assert [it.rule for it in by_us(tmp_path)] == [it["type"] for it in theirs] != []


def test_a_dependency_that_the_lock_file_lacks_is_named(tmp_path):
    name = "buf.build/googleapis/googleapis"
    with serving(write(tmp_path, DATED | {"buf.yaml": V2 + f"deps: [{name}]"})) as call:
        (row,) = call("check_project", lint=False)["diagnostics"][:1]
        assert row["rule"] == "DEPENDENCY_NOT_LOCKED"
        assert "`buf dep update`" in lint(tmp_path)[1]["warnings"][0]
        write(tmp_path, {"buf.lock": V2 + f"deps: [{{name: {name}, commit: c0}}]"})
        assert row not in call("check_project", lint=False)["diagnostics"]


def test_gogo_is_built_in_under_its_go_path_which_buf_does_not_know(tmp_path):
    text = """import "github.com/gogo/protobuf/gogoproto/gogo.proto";
message M { M m = 1 [(gogoproto.nullable) = false]; }"""
    write(tmp_path, {"a.proto": P3 + text, "go.mod": "require github.com/gogo/protobuf v1.3.2"})
    with serving(tmp_path) as call:
        assert call("check_project")["diagnostics"] == []
        write(tmp_path, {"a.proto": P3 + text.replace("false", "1")})
        assert call("check_project")["diagnostics"][0]["rule"] == "OPTION_VALUE_INVALID"
    assert compile_errors(write(tmp_path, {"a.proto": P3 + text, "buf.yaml": V2}))
    assert 'write "gogoproto/gogo.proto"' in lint(tmp_path)[1]["diagnostics"][0]["message"]


@pytest.mark.parametrize("text", ["lint: {}\nlint: {}", "lint:\n  {use: [], use: []}"])
def test_a_key_that_is_given_twice_is_named(tmp_path, text):
    code, result = lint(write(tmp_path, TOGETHER | {"buf.yaml": V2 + text}))
    assert code == 2
    assert "` is given again at line 3" in result["message"]


@pytest.mark.parametrize(
    ("tool", "command", "arguments"),
    [
        ("check_project", ["check"], {}),
        ("find_breaking_changes", ["breaking", "--against-dir=../old"], {"against_dir": "../old"}),
    ],
)
def test_a_tool_pages_its_findings_and_a_command_prints_all(tmp_path, tool, command, arguments):
    def message(field: str) -> str:
        return P3 + "".join(f"message M{n} {{ {field} }}\n" for n in range(40))

    write(tmp_path, {"old/a.proto": message("int32 a = 1;"), "new/a.proto": message("X a = 1;")})
    with serving(tmp_path / "new") as call:
        first = call(tool, **arguments)
        rest = call(tool, cursor=first["next_cursor"], **arguments)
    assert (first["count"], first["total"], rest["count"]) == (25, 40, 15)
    run = [built("protobuf-mcp"), *command, "--json"]
    printed = subprocess.run(run, cwd=tmp_path / "new", capture_output=True, timeout=60).stdout
    assert json.loads(printed)["count"] == 40
