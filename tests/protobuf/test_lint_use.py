"""Lint as its users meet it: in check_project, with a faulty config, and writing its fixes."""

import codecs
import subprocess

import pytest
from lint_oracle import lint, write
from served import serving

from support.paths import built

HEAD = 'syntax = "proto3";\npackage a.v1;\n'
UNUSED = 'import "google/protobuf/empty.proto";\n'
V2 = "version: v2\n"


def rules(result: dict) -> list[str]:
    """Those of lint, after the word `error` for each compile error."""
    return [it["rule"] if it["severity"] == "warning" else "error" for it in result["diagnostics"]]


def test_check_project_lints_where_a_buf_yaml_governs_unless_it_is_told(tmp_path):
    files = {
        "api/buf.yaml": V2,
        "api/a/v1/a.proto": HEAD + "message bad {}",
        "b/v1/b.proto": 'syntax = "proto3";\npackage b.v1;\nenum E { X = 0; }',
    }
    with serving(write(tmp_path, files)) as call:
        assert rules(call("check_project")) == ["MESSAGE_PASCAL_CASE"]
        assert rules(call("check_project", lint=False)) == []
        assert rules(call("check_project", file="b.proto")) == []
        by_default = ["ENUM_VALUE_PREFIX", "ENUM_ZERO_VALUE_SUFFIX"]
        assert rules(call("check_project", file="b.proto", lint=True)) == by_default
        assert rules(call("check_project", lint=True)) == ["MESSAGE_PASCAL_CASE", *by_default]

        write(tmp_path, {"api/buf.yaml": V2 + "lint: {except: [MESSAGE_PASCAL_CASE]}"})
        assert rules(call("check_project")) == []


def test_a_finding_follows_an_edit_to_another_file(tmp_path):
    files = {"buf.yaml": V2, "a/v1/a.proto": HEAD, "a/v1/b.proto": HEAD}
    with serving(write(tmp_path, files)) as call:
        assert rules(call("check_project", file="a.proto")) == []
        write(tmp_path, {"a/v1/b.proto": HEAD + 'option go_package = "x";'})
        assert rules(call("check_project", file="a.proto")) == ["PACKAGE_SAME_GO_PACKAGE"]


def test_what_protoc_warns_of_too_is_said_once(tmp_path):
    files = {"buf.yaml": V2, "a/v1/a.proto": "package a.v1;\n" + UNUSED}
    with serving(write(tmp_path, files)) as call:
        assert rules(call("check_project")) == ["SYNTAX_SPECIFIED", "IMPORT_USED"]
        assert call("check_project", lint=False)["total"] == 2


def test_a_config_that_init_wrote_leaves_buf_yaml_in_force(tmp_path):
    files = {
        "buf.yaml": V2 + "modules: [{path: proto}]\nlint: {except: [MESSAGE_PASCAL_CASE]}",
        "proto/a/v1/a.proto": HEAD + "message bad { bool X = 1; }",
    }
    subprocess.run([built("protobuf-mcp"), "init", write(tmp_path, files)], check=True)
    assert rules(lint(tmp_path)[1]) == ["FIELD_LOWER_SNAKE_CASE"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEAD + "message bad { bool a = ; }", ["error", "MESSAGE_PASCAL_CASE"]),
        (HEAD + UNUSED + "message M { bool a = 1; bool b = 1; }", ["error", "IMPORT_USED"]),
        (HEAD + UNUSED + "message M { google.protobuf.Emty a = 1; }", ["error"]),
        (HEAD + UNUSED + "message M { google.protobuf.Empty = 1; }", ["error"]),
        ('syntax = "proto3";\npackage ;\n', ["error"]),
    ],
)
def test_an_error_hides_only_the_findings_that_it_puts_in_doubt(tmp_path, text, expected):
    files = {"buf.yaml": V2, "a/v1/a.proto": text, "a/v1/b.proto": HEAD}
    code, result = lint(write(tmp_path, files))
    assert (code, rules(result)) == (1, expected)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (V2 + "lint: {use: [STANDARD, ENUM_PASCALCASE]}", "did you mean ENUM_PASCAL_CASE?"),
        (V2 + "lint: {except: [NOPE]}", "`NOPE` is not a lint rule"),
        (V2 + "lint: {ignore_only: {FILE: [a]}}", "`FILE` is not a lint rule"),
        (V2 + "lint: {use: BASIC}", "`use` must be a list"),
        (V2 + "lint: [BASIC]", "must hold `key: value`"),
        (V2 + "lint: {ignore: [../a]}", "`../a` must be relative, and inside"),
        (V2 + "lint: {allow_comment_ignores: true}", "no key `allow_comment_ignores`"),
        (V2 + "lint: {disallow_comment_ignores: 3}", "must be true or false"),
        ("version: v1\nlint: {except: [FIELD_NOT_REQUIRED]}", "in this `version`"),
        ("lint: {}", "no `version`"),
        ("version: [", "is not valid"),
    ],
)
def test_what_buf_would_refuse_in_its_config_is_said_and_nothing_is_fixed(tmp_path, config, said):
    write(tmp_path, {"api/buf.yaml": config, "api/a/v1/a.proto": HEAD})
    code, result = lint(tmp_path)
    assert code == 2 and said in " ".join(result["warnings"])
    with serving(tmp_path) as call:
        assert said in " ".join(call("check_project")["warnings"])

    write(tmp_path, {"api/a/v1/a.proto": HEAD + UNUSED})
    assert lint(tmp_path, "--fix")[0] == 2
    assert (tmp_path / "api/a/v1/a.proto").read_text() == HEAD + UNUSED


def test_the_command_prints_lines_that_an_editor_can_follow(tmp_path):
    write(tmp_path, {"buf.yaml": V2, "a/v1/a.proto": HEAD + "message bad {}", "a/v1/b.proto": HEAD})
    run = subprocess.run([built("protobuf-mcp"), "lint"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 1
    assert run.stdout.decode() == (
        "a/v1/a.proto:3:9: warning: message `bad` is not PascalCase; name it `Bad`"
        " [MESSAGE_PASCAL_CASE]\n"
    )
    assert lint(tmp_path, "a/v1/b.proto")[0] == 0
    assert lint(tmp_path, "absent.proto")[0] == 2


@pytest.mark.parametrize(
    ("mark", "codec", "comment", "setting"),
    [
        (codecs.BOM_UTF8, "utf-8", "表示".encode(), ""),
        (codecs.BOM_UTF16_LE, "utf-16-le", "表示".encode("utf-16-le"), ""),
        # The last two codes stand for one character, so decoding would lose one of them.
        (b"", "ascii", "表示".encode("cp932") + b"\x87\x90\x81\xe0", "encoding: Shift_JIS"),
        (b"", "ascii", b"caf\xe9 au lait", ""),
    ],
)
def test_a_fix_changes_no_other_byte(tmp_path, mark, codec, comment, setting):
    def content(rest: str) -> bytes:
        return mark + "// ".encode(codec) + comment + rest.replace("\n", "\r\n").encode(codec)

    write(tmp_path, {"buf.yaml": V2, "a/v1/a.proto": "", ".protobuf-mcp.yml": setting})
    file = tmp_path / "a/v1/a.proto"
    file.write_bytes(content(f"\n\npackage a.v1;\n\n{UNUSED}\nmessage M {{}}"))
    code, result = lint(tmp_path, "--fix")
    assert (code, result["fixed"]) == (0, 2)
    assert file.read_bytes() == content('\n\nsyntax = "proto2";\n\npackage a.v1;\n\nmessage M {}')


def test_a_file_that_was_meant_as_proto3_is_not_made_proto2(tmp_path):
    write(tmp_path, {"buf.yaml": V2, "a/v1/a.proto": "package a.v1; message M { bool a = 1; }"})
    (finding,) = [it for it in lint(tmp_path)[1]["diagnostics"] if it["severity"] == "warning"]
    assert finding["rule"] == "SYNTAX_SPECIFIED" and "fix" not in finding


def test_a_fix_keeps_links_and_permissions_and_stays_in_the_project(tmp_path):
    names = ["project/kept.txt", "project/m/a/v1/locked.proto", "outside.txt"]
    write(
        tmp_path,
        {"project/buf.yaml": V2 + "modules: [{path: m}]"} | dict.fromkeys(names, HEAD + UNUSED),
    )
    kept, locked, outside = (tmp_path / name for name in names)
    kept.chmod(0o750)
    locked.chmod(0o444)
    (locked.parent / "inner.proto").symlink_to(kept)
    (locked.parent / "outer.proto").symlink_to(outside)
    before = sorted(tmp_path.rglob("*"))

    code, result = lint(tmp_path / "project", "--fix")
    assert (code, result["fixed"], rules(result)) == (1, 1, ["IMPORT_USED"] * 2)
    assert ["read-only" in it for it in result["warnings"]] == [True, False]
    assert "out of the project" in result["warnings"][1]
    assert [it.read_text() for it in (kept, locked, outside)] == [HEAD, *[HEAD + UNUSED] * 2]
    assert (locked.parent / "inner.proto").is_symlink() and kept.stat().st_mode & 0o777 == 0o750
    assert sorted(tmp_path.rglob("*")) == before
