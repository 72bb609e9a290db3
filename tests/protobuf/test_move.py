"""`move` against protoc's descriptors."""

import random
import re
from dataclasses import replace

import pytest
from corpora import needs_corpora
from edit_oracle import CORPORA, changed, copy_of, schema_of


def proto(package: str, *blocks: str, syntax: str = 'syntax = "proto3";') -> str:
    return "\n\n".join([syntax, f"package {package};", *blocks]) + "\n"


def imports(*names: str) -> str:
    return "\n".join(f'import "{name}.proto";' for name in names)


def assert_moves(tmp_path, before: dict, name: str, to_file: str, after: dict) -> dict:
    schema = schema_of(before, tmp_path)
    result = schema.edit("move", name, to_file)
    assert schema.relative_texts() == before | after
    schema.compile()
    return result


TIME, ANY = "google/protobuf/timestamp", "google/protobuf/any"
BOOK = """// 本です。
message Book {
  google.protobuf.Timestamp at = 1; // When.
  %s tag = 2;
  %s shelf = 3;
}"""
ITEM = "message Item {\n  google.protobuf.Any any = 1;\n  %s book = 2;\n}"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_imports_and_names_follow_a_move_to_another_package(line_end, tmp_path):
    user = "message User { %s book = 1; z.Z z = 2; }"
    before = {
        "a/book.proto": proto(
            "a", imports("a/tag", "b/shelf", ANY, TIME), BOOK % ("Tag", "b.Shelf"), ITEM % "Book"
        ),
        "a/tag.proto": proto("a", "message Tag {}"),
        "b/shelf.proto": proto("b", "message Shelf {}"),
        "c/user.proto": proto("c", imports("a/book", "z/z"), user % ".a.Book"),
        "z/z.proto": proto("z", "message Z {}"),
    }
    after = {
        "a/book.proto": proto("a", imports("b/shelf", ANY), ITEM % "b.Book"),
        "b/shelf.proto": proto(
            "b", imports("a/tag", TIME), "message Shelf {}", BOOK % ("a.Tag", "b.Shelf")
        ),
        "c/user.proto": proto("c", imports("b/shelf", "z/z"), user % ".b.Book"),
    }
    before, after = (
        {k: v.replace("\n", line_end) for k, v in it.items()} for it in [before, after]
    )
    assert_moves(tmp_path, before, "Book", "b/shelf.proto", after)


def test_a_new_file_gets_the_header_of_its_directory(tmp_path):
    options = """option go_package = "x.example/gen/{0}/v1;{0}v1";
option java_multiple_files = true;
option java_outer_classname = "{2}Proto";
option java_package = "com.x.{0}.v1";
option php_namespace = "X\\\\{1}\\\\V1";"""
    licence = "// Copyright X.\n\n"
    old_options = options.format("shop", "Shop", "Old")
    message = "message M { google.protobuf.Any any = 1; }"
    before = {
        "x/shop/v1/old.proto": licence + proto("x.shop.v1", imports(ANY), old_options, message)
    }
    new_options = options.format("mall", "Mall", "NewOne")
    after = {
        "x/shop/v1/old.proto": licence + proto("x.shop.v1", old_options),
        "x/mall/v1/new_one.proto": licence + proto("x.mall.v1", imports(ANY), new_options, message),
    }
    notes = assert_moves(tmp_path, before, "M", "x/mall/v1/new_one.proto", after)["notes"]
    assert "x/shop/v1/old.proto declares nothing now, and was left in place." in notes


def test_a_new_file_keeps_the_features_that_were_inherited(tmp_path):
    edition, feature = 'edition = "2023";', "option features.field_presence = IMPLICIT;"
    message = "message M { int32 n = 1; }"
    before = {"a.proto": proto("p", feature, message, "message N {}", syntax=edition)}
    after = {
        "a.proto": proto("p", feature, "message N {}", syntax=edition),
        "b.proto": proto("p", feature, message, syntax=edition),
    }
    assert_moves(tmp_path, before, "M", "b.proto", after)


def test_a_public_import_stays_and_is_relied_on(tmp_path):
    before = {
        "a.proto": proto("p", "message A {}", "message M {}"),
        "b.proto": proto("p", "message B {}"),
        "all.proto": proto("p", 'import public "a.proto";\nimport public "b.proto";'),
        "only_a.proto": proto("p", 'import public "a.proto";'),
        "u.proto": proto("p", imports("all"), "message U { M m = 1; }"),
        "v.proto": proto("p", imports("only_a"), "message V { M m = 1; }"),
    }
    after = {
        "a.proto": proto("p", "message A {}"),
        "b.proto": proto("p", "message B {}", "message M {}"),
        "v.proto": proto("p", imports("b"), "message V { M m = 1; }"),
    }
    assert_moves(tmp_path, before, "M", "b.proto", after)


def test_an_import_joins_the_block_of_its_kind(tmp_path):
    user = "message U { google.protobuf.Any any = 1; M m = 2; Z z = 3; }"
    before = {
        "p/a.proto": proto("p", "message A {}"),
        "p/z.proto": proto("p", "message Z {}", "message M {}"),
        "p/u.proto": proto("p", imports(ANY), "// For Z.\n" + imports("p/z"), user),
    }
    after = {
        "p/a.proto": proto("p", "message A {}", "message M {}"),
        "p/z.proto": proto("p", "message Z {}"),
        "p/u.proto": proto(
            "p", imports(ANY), imports("p/a") + "\n// For Z.\n" + imports("p/z"), user
        ),
    }
    assert_moves(tmp_path, before, "M", "p/a.proto", after)


def test_a_nested_declaration_moves_to_the_top_level(tmp_path):
    inner = "  // Inside.\n  message In {\n    %s e = 1;\n  }\n\n"
    outer = "message Out {\n%s  enum E { E_ZERO = 0; }\n  In in = 1;\n}"
    before = {"a.proto": proto("p", outer % (inner % "E"), "message U { Out.In in = 1; }")}
    moved = "// Inside.\nmessage In {\n  Out.E e = 1;\n}"
    after = {"a.proto": proto("p", outer % "", "message U { In in = 1; }", moved)}
    assert_moves(tmp_path, before, "Out.In", "a.proto", after)


@pytest.mark.parametrize("other", ["", "  int32 other = 5001;\n"])
def test_an_extension_moves_with_its_extend(other, tmp_path):
    descriptor, block = (
        imports("google/protobuf/descriptor"),
        "extend google.protobuf.FieldOptions {\n%s}",
    )
    mark, user = "  // Marks it.\n  bool mark = 5000;\n", "message U { int32 n = 1 [(%s) = true]; }"
    before = {
        "a/a.proto": proto("a", descriptor, block % (mark + other), user % "mark"),
        "b/b.proto": proto("b"),
    }
    rest = [imports("b/b") + "\n" + descriptor, block % other] if other else [imports("b/b")]
    after = {
        "a/a.proto": proto("a", *rest, user % "b.mark"),
        "b/b.proto": proto("b", descriptor, block % mark),
    }
    assert_moves(tmp_path, before, "a.mark", "b/b.proto", after)


def test_a_name_that_the_moved_one_would_capture_is_qualified(tmp_path):
    before = {
        "top.proto": proto("p", "message M {}"),
        "q/user.proto": proto("p.q", imports("top"), "message U { M m = 1; }"),
        "r/r.proto": proto("r", "message M { int32 n = 1; }"),
    }
    moved = ["message U { p.M m = 1; }", "message M { int32 n = 1; }"]
    after = {"q/user.proto": proto("p.q", imports("top"), *moved), "r/r.proto": proto("r")}
    assert_moves(tmp_path, before, "r.M", "q/user.proto", after)


def test_text_that_has_the_old_name_is_reported_at_its_new_line(tmp_path):
    message = "// See a.M, which M is short for.\nmessage M {}"
    before = {"a/a.proto": proto("a", message), "b/b.proto": proto("b", "message B {}")}
    after = {"a/a.proto": proto("a"), "b/b.proto": proto("b", "message B {}", message)}
    notes = assert_moves(tmp_path, before, "M", "b/b.proto", after)["notes"]
    assert "Not changed, but may mean `M`: comments at b/b.proto:7." in notes


@pytest.mark.parametrize(
    ("name", "to_file", "reason"),
    [
        ("p.B", "new.proto", "new.proto imports a.proto (`p.B.c` uses `p.C`), and a.proto imports"),
        ("p.C", "two.proto", "a.proto is in proto3 and two.proto in proto2"),
        ("p.Plain", "closed.proto", "only one side has features.enum_type=CLOSED"),
        ("p.C", "q/q.proto", "`q.C` is already a message, at q/q.proto:5"),
        ("p.C", "a.proto", "is in a.proto already"),
        ("p.A.b", "new.proto", "cannot be moved alone"),
        ("p.Two.G", "new.proto", "is a group"),
        ("p.Lost", "new.proto", "`Missing` at lost.proto:5 is not found"),
    ],
)
def test_a_move_that_cannot_be_right_is_refused_with_its_reason(name, to_file, reason, tmp_path):
    edition = 'edition = "2023";'
    files = {
        "a.proto": proto("p", "message A { B b = 1; }", "message B { C c = 1; }", "message C {}"),
        "two.proto": proto(
            "p", "message Two { optional group G = 1 {} }", syntax='syntax = "proto2";'
        ),
        "plain.proto": proto("p", "enum Plain { PLAIN_ZERO = 0; }", syntax=edition),
        "closed.proto": proto("p", "option features.enum_type = CLOSED;", syntax=edition),
        "q/q.proto": proto("q", "message C {}"),
        "lost.proto": proto("p", "message Lost { Missing it = 1; }"),
    }
    schema = schema_of(files, tmp_path)
    done = schema.run("move", name, to_file)
    assert done.returncode != 0
    assert reason in done.stdout + done.stderr
    assert schema.relative_texts() == files


def moved(declarations: dict, old: str, new: str, file: str) -> dict:
    """What protoc should say after the move, but for the files."""
    expected = {}
    for name, it in declarations.items():
        text = re.sub(rf'"\.{re.escape(old)}(?=[."])', f'".{new}', it.text)
        if name == old or name.startswith(f"{old}."):
            kind = it.kind.replace("nested", "message") if name == old else it.kind
            expected[new + name[len(old) :]] = replace(it, text=text, file=file, kind=kind)
        elif it.kind != "file":
            expected[name] = replace(it, text=text)
    return expected


def without_imports(file) -> str:
    return re.sub(r"^(public_)?dependency: .*\n", "", file.text, flags=re.M)


SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 12))]


@needs_corpora
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("corpus", CORPORA)
def test_a_random_move_changes_only_the_place_and_the_imports(corpus, seed, tmp_path, capfd):
    schema, chance, moves = copy_of(corpus, tmp_path), random.Random(seed), 0
    before = schema.compile()
    unused = capfd.readouterr().err.count("is unused")
    for attempt in range(30):
        kind = chance.choice(["message_type"] * 3 + ["nested_type", "enum_type", "service"])
        names = [name for name, it in before.items() if it.kind == kind and name[-5:] != "Entry"]
        if not names:
            continue
        name = chance.choice(names)
        file = chance.choice([name for name, it in before.items() if it.kind == "file"])
        directory, new_file = file.rsplit("/", 1)[0], f"moved{attempt}.proto"
        file = chance.choice([file, file, f"{directory}/{new_file}", f"{directory}/x/{new_file}"])
        done = schema.run("move", f".{name}", (schema.root / file).relative_to(schema.project))
        if done.returncode != 0:
            assert re.search("import cycle|already", done.stdout + done.stderr), (name, file, done)
            continue
        after = schema.compile()
        package = re.search(r'^package: "(.*)"', after[file].text, re.M)[1]
        expected = moved(before, name, f"{package}.{name.rsplit('.', 1)[1]}", file)
        files = {key for key, it in after.items() if it.kind == "file"}
        assert changed(expected, after) == files, (name, file)
        assert files - before.keys() <= {file}
        for key in files & before.keys():
            assert without_imports(after[key]) == without_imports(before[key])
        assert capfd.readouterr().err.count("is unused") <= unused, (name, file)
        before, moves = after, moves + 1
        if moves == 6:
            break
    assert moves == 6
