"""The rule, the range and the fix of each diagnostic, with protoc as the judge of a fix."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from mistake_cases import new_project, read_cases, write
from verdicts import diagnostics, extent, fixed, protoc_verdict

MANUAL = Path(__file__).parents[2] / "docs/protobuf/check.md"


def read(path: Path) -> str:
    return path.read_bytes().decode()


def in_japanese_with_crlf(text: str) -> str:
    return "".join(f"/* 注文𠮷 */ {line} // 説明\r\n" for line in text.split("\n"))


@pytest.mark.parametrize("dress", [str, in_japanese_with_crlf])
def test_each_fix_removes_its_diagnostic_and_protoc_accepts_the_result(tmp_path, dress):
    (root := tmp_path / "before").mkdir()
    new_project(root)
    cases = {case.name: write(root, f"c{n}", case.wrong) for n, case in enumerate(read_cases())}
    for path in (path for paths in cases.values() for path in paths):
        (root / path).write_bytes(dress(read(root / path)).encode())
    before = diagnostics(root)

    mended = shutil.copytree(root, tmp_path / "after")
    chosen = {}
    for name, (main, *_) in cases.items():
        if row := next((it for it in before[main] if "fix" in it), None):
            text = fixed(read(root / main), row)
            assert dress is str or not re.search(r"(?<!\r)\n|\r(?!\n)", text), name
            (mended / main).write_bytes(text.encode())
            chosen[name] = row
    after = diagnostics(mended)

    failures, compiled = [], 0
    for name, row in chosen.items():
        paths = cases[name]
        old, new = (Counter(it["rule"] for it in found[paths[0]]) for found in (before, after))
        if new[row["rule"]] >= old[row["rule"]]:
            failures.append((name, row, after[paths[0]]))
        if [it for path in paths for it in before[path] if it["severity"] == "error"] == [row]:
            compiled += 1
            if not (verdict := protoc_verdict(mended, paths[0])).accepted:
                failures.append((name, row, verdict.output))
    print(f"{len(chosen)} fixes in {len(cases)} cases, {compiled} given to protoc")
    assert failures == []
    assert compiled > 20

    rules = {it["rule"] for rows in before.values() for it in rows}
    assert rules <= set(re.findall(r"`([A-Z_]+)`", MANUAL.read_text()))
    assert len(rules) > 35


P2, P3 = 'syntax = "proto2";\n', 'syntax = "proto3";\n'
OTHERS = {
    "money.proto": "package shop; message Money {} message Item1 {} message Item2 {}",
    "tax.proto": "package billing; message Tax {}",
    "cart/v2/cart.proto": "package cart.v2; message Cart {}",
    "one.proto": "package a; message Twin {}",
    "two.proto": "package b; message Twin {}",
    "back.proto": 'package shop; import "main.proto"; message Back {}',
}
# The text has the range of the diagnostic in «», and the result is None where nothing is certain.
EXAMPLES = [
    (
        "TYPE_NOT_FOUND",
        P3 + "package shop; // 店\nmessage A { «Money» m = 1; }",
        P3 + 'package shop; // 店\n\nimport "money.proto";\nmessage A { Money m = 1; }',
    ),
    (
        "TYPE_NOT_FOUND",
        P3 + 'import "money.proto";\nmessage A { «Tax» t = 1; }',
        P3 + 'import "money.proto";\nimport "tax.proto";\nmessage A { billing.Tax t = 1; }',
    ),
    (
        "TYPE_NOT_FOUND",
        P3 + 'import "money.proto";\nmessage A { «shop.Mony» m = 1; }',
        P3 + 'import "money.proto";\nmessage A { shop.Money m = 1; }',
    ),
    ("TYPE_NOT_FOUND", P3 + "message A { «Twin» t = 1; }", None),
    ("TYPE_NOT_FOUND", P3 + "package shop; message A { «Back» b = 1; }", None),
    ("TYPE_NOT_FOUND", P3 + 'import "money.proto"; message A { «shop.Item3» i = 1; }', None),
    ("TYPE_NOT_FOUND", P3 + "message GetUser {} message A { «PutUser» u = 1; }", None),
    *(
        ("TYPE_NOT_FOUND", P3 + f"message {known} {{}} message A {{ «{name}» {field} = 1; }}", None)
        for known, name, field in [
            ("GetUserRequest", "SetUserRequest", "a"),
            ("LockUserRequest", "UnlockUserRequest", "a"),
            ("User", "Users", "a"),
            ("Users", "User", "a"),
            ("OrderV1", "OrderV2", "a"),
            ("Cart", "Chart", "a"),
            ("Contract", "Contact", "contact"),
            ("Trail", "Trial", "free_trial"),
            *(("Other", name, "a") for name in ["Book", "Text", "Test", "int8", "Type", "Value"]),
        ]
    ),
    *(
        (
            "TYPE_NOT_FOUND",
            P3 + f"message OrderItem {{}} message A {{ «{name}» order_item = 1; }}",
            P3 + f"message OrderItem {{}} message A {{ {meant} order_item = 1; }}",
        )
        for name, meant in [
            *((name, "OrderItem") for name in ["OrderItme", "OrderIttem", "OderItem", "Orderitem"]),
            *((name, "string") for name in ["String", "strng"]),
        ]
    ),
    ("TYPE_NOT_FOUND", P3 + "package cart.v1; message A { «Cart» c = 1; }", None),
    ("TYPE_NOT_FOUND", P3 + "message A { «shop.Tax» t = 1; }", None),
    ("IMPORT_NOT_FOUND", P3 + 'import «"fax.proto"»;', None),
    ("IMPORT_NOT_FOUND", P3 + 'import «"cart/v1/cart.proto"»;', None),
    ("IMPORT_NOT_FOUND", P3 + 'import «"mony.proto"»;', P3 + 'import "money.proto";'),
    ("IMPORT_UNUSED", P3 + 'import «"tax.proto"»;\nmessage A {}', P3 + "message A {}"),
    (
        "IMPORT_DUPLICATE",
        P3 + 'import "tax.proto";\nimport «"tax.proto"»;\n',
        P3 + 'import "tax.proto";\n',
    ),
    (
        "SEMICOLON_MISSING",
        P3 + "message A {\n  bool a = 1 // 旗\n  «bool» b = 2;\n}",
        P3 + "message A {\n  bool a = 1; // 旗\n  bool b = 2;\n}",
    ),
    ("SYNTAX_INVALID", P3 + "message A { bool a = 1 «deprecated»; }", None),
    ("CHARACTER_INVALID", P3 + "enum E { V «＝　»0; }", P3 + "enum E { V = 0; }"),
    ("STRING_INVALID", P3 + 'option go_package = "あ«\\い»";', None),
    ("LABEL_MISSING", P2 + "message A { «.A» a = 1; }", P2 + "message A { optional .A a = 1; }"),
    (
        "LABEL_NOT_ALLOWED",
        P3 + "message A { «required» .A a = 1; }",
        P3 + "message A { .A a = 1; }",
    ),
    ("OPTION_NOT_FOUND", P3 + 'option «go_pakage» = "a";', P3 + 'option go_package = "a";'),
    ("OPTION_VALUE_INVALID", P3 + "option deprecated = «\"a\" 'b'»;", None),
    ("OPTION_VALUE_INVALID", P3 + "option deprecated = «{ a { b: 1 } }»;", None),
    ("NUMBER_OUT_OF_RANGE", P3 + "message A { bool a = «-1»; }", None),
    ("RANGE_OVERLAP", P3 + "message A { reserved «1 to max», 7; }", None),
    ("MAP_INVALID", P3 + "message A { «map<float, A>» a = 1; }", None),
]


@pytest.mark.parametrize(("rule", "marked", "result"), EXAMPLES)
def test_a_diagnostic_covers_its_cause_and_has_a_fix_only_if_certain(
    tmp_path, rule, marked, result
):
    text = re.sub("[«»]", "", marked)
    for name, other in OTHERS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(P3 + other)
    (tmp_path / "main.proto").write_bytes(text.encode())

    row = diagnostics(tmp_path)["main.proto"][0]

    assert row["rule"] == rule
    assert extent(text, row) == slice(marked.index("«"), marked.index("»") - 1)
    assert (fixed(text, row) if "fix" in row else None) == result
