"""PROTOVALIDATE against buf, on listed cases and on random ones."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest
from corpora import vendor
from lint_oracle import assert_as_buf, by_buf, by_us, lint, write
from protovalidate_random import (
    Field,
    expression,
    mistyped,
    pattern,
    project,
    with_expression,
    with_pattern,
)
from served import serving

PROTO2 = 'syntax = "proto2"'
HEAD = 'syntax = "proto3"; import "buf/validate/validate.proto";\n'
LOCK = "version: v2\ndeps: [{name: buf.build/bufbuild/protovalidate, commit: c0}]"
ONLY = "version: v2\nlint: {use: [PROTOVALIDATE]}"


def listed(name: str) -> list[str]:
    lines = Path(__file__).with_name(f"protovalidate_{name}.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


def test_rules_of_fields_and_messages_have_bufs_findings(tmp_path):
    assert assert_as_buf(project(tmp_path, listed("cases")))


def test_expressions_have_bufs_findings(tmp_path):
    assert assert_as_buf(project(tmp_path, [with_expression(it) for it in listed("expressions")]))


def test_the_types_of_bufs_own_program_need_no_import(tmp_path):
    text = "google.protobuf.Syntax.SYNTAX_PROTO2 == 0 && type(cel.expr.Expr) == int"
    assert not assert_as_buf(project(tmp_path, [with_expression(text)]))


def test_patterns_have_bufs_findings(tmp_path):
    assert assert_as_buf(project(tmp_path, [with_pattern(it) for it in listed("patterns")]))


def test_extensions_groups_and_predefined_rules_have_bufs_findings(tmp_path):
    assert assert_as_buf(project(tmp_path, listed("proto2"), PROTO2))


def test_presence_in_editions_has_bufs_findings(tmp_path):
    ignore = "ignore = IGNORE_IF_ZERO_VALUE"
    bodies = [
        f"string a = 1 [F.{ignore}];",
        f"string a = 1 [F.{ignore}, features.field_presence = IMPLICIT];",
        f"map<string, string> a = 1 [F.map.keys.{ignore}, F.map.values.{ignore}];",
        "Part a = 1 [F.string.len = 1, features.message_encoding = DELIMITED];",
    ]
    assert assert_as_buf(project(tmp_path, bodies, 'edition = "2023"'))


def test_ignore_comments_apply_as_in_buf(tmp_path):
    comment, bad = "\n// buf:lint:ignore PROTOVALIDATE\n", 'cel_expression = "bad"'
    bodies = [
        f"{comment} string a = 1 [F.{bad}];\nstring b = 2 [F.{bad}];",
        f"string a = 1 [{comment} F.{bad},\nF.int32.gt = 1,{comment} F.{bad}];",
        f"string a = 1 [F.string = {{ {comment} min_len: 2,\nmax_len: 1 }}];",
        f"{comment} M.{bad};\nM.{bad};",
        f"{comment} message Inner {{ M.{bad}; string a = 1 [F.{bad}]; }}",
    ]
    assert assert_as_buf(project(tmp_path, bodies))


def assert_random_rules_as_buf(directory: Path, seed: int) -> None:
    random = Random(seed)
    bodies = [Field(random).text for _ in range(300)]
    bodies += [with_pattern(pattern(random)) for _ in range(300)]
    assert assert_as_buf(project(directory, bodies))
    # How many further errors follow from the first in an expression is each compiler's own affair.
    texts = [expression(random) for _ in range(300)]
    texts += [mistyped(it, random) for it in random.sample(listed("expressions"), 200)]
    assert assert_as_buf(project(directory, [with_expression(it) for it in texts]), counted=False)


@pytest.mark.parametrize("seed", range(3))
def test_random_rules_have_bufs_findings(tmp_path, seed):
    assert_random_rules_as_buf(tmp_path, seed)


@pytest.mark.long
def test_many_more_random_rules_have_bufs_findings(tmp_path):
    for seed in range(3, 30):
        assert_random_rules_as_buf(tmp_path, seed)


def test_the_built_in_copy_gives_the_same_findings(tmp_path):
    expected = by_buf(project(tmp_path, listed("cases")))
    (tmp_path / "buf/validate/validate.proto").unlink()
    assert by_us(tmp_path) == expected


@pytest.mark.parametrize(
    "body",
    [
        "other.Thing a = 1 [(buf.validate.field).enum.defined_only = true];",
        "other.Thing a = 1 [(buf.validate.field).ignore = IGNORE_IF_ZERO_VALUE];",
        'other.Thing a = 1 [(buf.validate.field).cel_expression = "this.b > other.Kind.ONE"];',
        'bool a = ; option (buf.validate.message).cel_expression = "this.a";',
    ],
)
def test_what_an_absent_file_or_an_error_hides_is_not_judged(tmp_path, body):
    text = f'{HEAD}import "absent.proto"; message M {{ {body} }}'
    result = lint(write(tmp_path, {"buf.yaml": ONLY, "a.proto": text}))[1]
    assert result["success"] and "PROTOVALIDATE" not in [it["rule"] for it in result["diagnostics"]]


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + "true" + ")" * 5000,
        "[" * 90 + "1" + "]" * 90 + " == []",
        "1" + " + 1" * 5000 + " > 0",
        "this.b ? '' : " * 200 + "''",
        "this" + ".p" * 5000 + ".b",
        "[1]" + ".map(x, {x: x})" * 80 + " == []",
        "true" + " && true" * 5000,
    ],
    ids=len,
)
def test_a_huge_expression_gives_no_false_finding(tmp_path, text):
    assert not by_us(project(tmp_path, [with_expression(text)]))


SOUND = """syntax = "proto3";
package shop.v1;
import "buf/validate/validate.proto";
message GetCartRequest {
  string code = 1 [(buf.validate.field).string.pattern = "^[a-z]+$"];
  int32 count = 2 [(buf.validate.field).cel = {id: "count" expression: "this > 0"}];
}
"""
EDIT = """import "google/protobuf/empty.proto";
message cart {}
enum color { RED = 0; Green = 1; }
service Carts { rpc get_cart(GetCartRequest) returns (GetCartRequest); }
"""


def test_check_project_has_bufs_findings_after_an_edit_with_no_dependency_at_hand(tmp_path):
    ours, theirs, name = tmp_path / "ours", tmp_path / "theirs", "shop/v1/cart.proto"
    config = "version: v2\ndeps: [buf.build/bufbuild/protovalidate]"
    edited = SOUND.replace("]+$", "+$").replace("this > 0", "this > ") + EDIT
    with serving(write(ours, {"buf.yaml": config, "buf.lock": LOCK, name: SOUND})) as call:
        assert call("check_project")["diagnostics"] == []
        write(ours, {name: edited})
        found = call("check_project")["diagnostics"]

    write(vendor(theirs, "buf/"), {"buf.yaml": "version: v2\nlint: {ignore: [buf]}", name: edited})
    expected = Counter((it.path, it.rule, it.line) for it in by_buf(theirs).elements())
    assert Counter((it["file"], it["rule"], it["line"]) for it in found) == expected
    assert expected.total() == 13
    regex, cel = (it["message"] for it in found if it["rule"] == "PROTOVALIDATE")
    assert "a `[` is not closed" in regex and "`cel` does not compile" in cel


def test_a_finding_follows_an_edit_to_a_file_that_is_imported_indirectly(tmp_path):
    rule = 'option (buf.validate.message).cel_expression = "this.b.c.flag";'
    files = {
        "buf.yaml": ONLY + "\ndeps: [buf.build/bufbuild/protovalidate]",
        "buf.lock": LOCK,
        "a.proto": HEAD + f'import "b.proto"; message A {{ {rule} B b = 1; }}',
        "b.proto": 'syntax = "proto3"; import "c.proto"; message B { C c = 1; }',
        "c.proto": 'syntax = "proto3"; message C { bool flag = 1; }',
    }
    with serving(write(tmp_path, files)) as call:
        assert call("check_project")["diagnostics"] == []
        write(tmp_path, {"c.proto": files["c.proto"].replace("flag", "flags")})
        (finding,) = call("check_project")["diagnostics"]
    assert finding["file"] == "a.proto" and "did you mean `flags`?" in finding["message"]


def test_an_earlier_name_of_ignore_is_understood_without_the_projects_version(tmp_path):
    rules = 'F.ignore = IGNORE_IF_UNPOPULATED, F.string = {min_len: 1, example: ""}'
    project(tmp_path, [f"string a = 1 [{rules}];", f"optional string a = 1 [{rules}];"])
    copy = tmp_path / "buf/validate/validate.proto"
    text = copy.read_text().replace('reserved "IGNORE_IF_UNPOPULATED";', "")
    copy.write_text(text.replace("IF_ZERO_VALUE", "IF_UNPOPULATED"))
    expected = by_buf(tmp_path)
    copy.unlink()
    assert by_us(tmp_path) == expected and expected.total() == 2
