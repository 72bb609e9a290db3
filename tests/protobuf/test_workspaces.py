"""Layouts that buf or protoc accepts or refuses for where the files are, and not for their text."""

from pathlib import Path

import pytest
from lint_oracle import assert_as_buf, compile_errors, lint, write
from served import serving
from verdicts import protoc_verdict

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
