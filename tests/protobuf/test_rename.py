"""`rename` against protoc's descriptors, against `buf lsp`, and against its own reverse."""

import random
import re
from dataclasses import replace

import pytest
from buf_lsp import renaming
from corpora import needs_corpora
from edit_oracle import CORPORA, changed, copy_of, schema_of
from served import serving

# No corpus has these letters, and no change of case moves them from the end of a name.
MARK = "zq"

# Each name is followed by a tag wherever it means the declaration with that tag. `Book«m»` must
# change when the message is renamed, and a `Book` with no tag must not.
TAGGED = {
    "shop/v1/book.proto": """syntax = "proto3";
package shop.v1«p»;
import "buf/validate/validate.proto";
import "protoc-gen-openapiv2/options/annotations.proto";
message Book«m» {
  option (buf.validate.message).oneof = { fields: ["page_count«f»", "shelf"] };
  option (buf.validate.message).cel = {
    id: "a"
    expression: "this.page_count«f» > 0"
      " && this.others.all(o, o.page_count«f» < this.shelf.page_count)"
      " && this.by_name['page_count'].page_count«f» > 0"
      " && this.cover.kind == shop.v1«p».Book«m».Kind«e».KIND_HARD«v»"
  };
  option (grpc.gateway.protoc_gen_openapiv2.options.openapiv2_schema) = {
    json_schema: { required: ["page_count«f»", "pageCount«f»"] }
  };
  enum Kind«e» { KIND_UNSPECIFIED = 0; KIND_HARD«v» = 1; }
  message Cover { Kind«e» kind = 1; }
  int32 page_count«f» = 1;
  Shelf shelf = 2;
  repeated Book«m» others = 3 [(buf.validate.field).repeated.items.cel = {
    id: "b", expression: "this.page_count«f» > 1"
  }];
  map<string, .shop.v1«p».Book«m»> by_name = 4;
  Book«m» /* itself */ . Cover cover = 5;
  oneof source«o» { string url = 6; }
}
message Shelf { int32 page_count = 1; message Book {} Book own = 2; v1«q».Book«m» first = 3; }
""",
    "shop/v1/service.proto": """syntax = "proto3";
package shop.v1«p»;
import "google/api/annotations.proto";
import "google/api/client.proto";
import "google/api/routing.proto";
import "google/longrunning/operations.proto";
import "shop/v1/book.proto";
message Request { Book«m» book«b» = 1; Shelf shelf = 2; }
service Shop«s» {
  rpc Get«r»(Request) returns (stream Book«m») {
    option (google.api.http) = {
      post: "/v1/book/{book«b».page_count«f»=book/*}/{shelf.page_count}"
      body: "book«b»"
      response_body: "page_count«f»"
      additional_bindings {
        custom { kind: "HEAD" path: "/v2/" "{book«b».page_count«f»}" } body: "*"
      }
    };
    option (google.api.method_signature) = "book«b», book«b».page_count«f»,shelf";
    option (google.api.routing).routing_parameters = {
      field: "book«b».page_count«f»" path_template: "{page_count=*}"
    };
  }
  rpc Make(Book«m») returns (google.longrunning.Operation) {
    option (google.longrunning.operation_info) = {
      response_type: "Book«m»" metadata_type: "shop.v1«p».Book«m».Cover"
    };
  }
}
""",
    "old/options.proto": """syntax = "proto2";
package old;
import "google/protobuf/any.proto";
import "google/protobuf/descriptor.proto";
import "shop/v1/book.proto";
enum Level { LOW = 0; HIGH«h» = 1; }
message Note«n» {
  optional Level level«l» = 1 [default = HIGH«h»];
  optional google.protobuf.Any any = 2;
  optional group Part«g» = 3 { optional int32 size = 1; }
  map<string, Note«n»> more = 4;
  extensions 10 to 20 [
    declaration = { number: 10 full_name: ".old.extra«x»" type: ".old.Note«n»" }
  ];
  extend google.protobuf.FieldOptions { optional Note«n» note«y» = 5001; }
}
extend Note«n» { optional Note«n» extra«x» = 10; }
message User {
  optional int32 a = 1 [(Note«n».note«y»).level«l» = HIGH«h»,
    (old.Note«n».note«y»).part«g».size = 1];
  optional int32 b = 2 [(Note«n».note«y»).(extra«x»).level«l» = LOW];
  optional int32 c = 3 [(Note«n».note«y») = {
    Part«g» { size: 1 }
    more { key: "level" value { [old.extra«x»] { level«l»: HIGH«h» } } }
    any { [type.googleapis.com/shop.v1«p».Book«m»] {
      page_count«f»: 1 cover { kind: KIND_HARD«v» }
    } }
  }];
}
""",
}
TAGS = {
    "m": "shop.v1.Book",
    "e": "shop.v1.Book.Kind",
    "v": "KIND_HARD",
    "f": "shop.v1.Book.page_count",
    "o": "shop.v1.Book.source",
    "b": "shop.v1.Request.book",
    "s": "shop.v1.Shop",
    "r": "shop.v1.Shop.Get",
    "h": "old.Level.HIGH",
    "n": "old.Note",
    "l": "old.Note.level",
    "g": "old.Note.Part",
    "x": "old.extra",
    "y": "old.Note.note",
    "pq": "shop.v1",
}


def marked(tags: str) -> dict[str, str]:
    def mark(found):
        return MARK if found[1] in tags else ""

    return {name: re.sub("«(.)»", mark, text) for name, text in TAGGED.items()}


def last(name: str) -> str:
    return name.rsplit(".", 1)[-1]


@pytest.mark.parametrize("tags", TAGS)
def test_every_mention_changes_and_no_namesake(tags, tmp_path):
    schema, name = schema_of(marked(""), tmp_path), TAGS[tags]
    old = name if tags == "pq" else last(name)
    schema.edit("rename", name, old + MARK)
    assert schema.relative_texts() == marked(tags)
    schema.compile()
    schema.edit("rename", name + MARK, old)
    assert schema.relative_texts() == marked("")


@pytest.mark.parametrize("tag", "mevfbhnlxy")
def test_find_references_lists_every_declaration_that_a_rename_changes(tag, tmp_path):
    schema = schema_of(marked(""), tmp_path)
    before, name = schema.compile(), TAGS[tag]
    with serving(schema.project) as call:
        found = call("find_references", name=name)["references"]
    lines = {(it["file"], it["line"]) for it in found}
    tagged = {
        (file, number)
        for file, text in TAGGED.items()
        for number, line in enumerate(text.split("\n"), 1)
        if f"«{tag}»" in line
    }
    assert lines <= tagged
    schema.edit("rename", name, last(name) + MARK)
    with_new_option = {
        full_name.replace(MARK, "")
        for full_name, it in schema.compile().items()
        if MARK in it.text.partition("options {")[2]
    }
    assert with_new_option & before.keys() <= {it["full_name"] for it in found}


def proto(body: str, package: str = "p") -> str:
    return f'syntax = "proto3";\npackage {package};\n{body}\n'


@pytest.mark.parametrize(
    ("before", "name", "new", "after"),
    [
        (
            "message A {} message M { message B {} A a = 1; B b = 2; }",
            "p.M.B",
            "A",
            "message A {} message M { message A {} p.A a = 1; A b = 2; }",
        ),
        (
            "message A {} message M { message B {} A a = 1; }",
            "p.A",
            "B",
            "message B {} message M { message B {} p.B a = 1; }",
        ),
        (
            "message A {} service S { rpc Get(A) returns (A); }",
            "S.Get",
            "A",
            "message A {} service S { rpc A(p.A) returns (p.A); }",
        ),
        (
            'import "google/protobuf/any.proto"; message A { google.protobuf.Any a = 1; }',
            "p.A",
            "google",
            'import "google/protobuf/any.proto"; message google { .google.protobuf.Any a = 1; }',
        ),
    ],
)
def test_a_name_that_the_new_one_would_capture_is_qualified(before, name, new, after, tmp_path):
    schema = schema_of({"a.proto": proto(before)}, tmp_path)
    schema.edit("rename", name, new)
    assert schema.relative_texts() == {"a.proto": proto(after)}
    schema.compile()


@pytest.mark.parametrize(
    ("name", "new", "reason"),
    [
        ("p.A", "B", "`p.B` is already an enum, at b.proto:3"),
        ("p.A", "B_ZERO", "already an enum value"),
        ("p.A.x", "y", "already a field"),
        ("p.A.x", "gone", "reserved"),
        ("p.A", "A", "already"),
        ("p.A", "string", "keyword"),
        ("p.A", "名前", "is not a name"),
        ("p.A", "", "is not a name"),
        ("p.A", "q.C", "stays within `p`"),
        ("p.Used", "C", "third_party/v.proto:3 names `p.Used`"),
        ("a.proto", "c", "is a file"),
    ],
)
def test_a_rename_that_cannot_be_right_is_refused_with_its_reason(name, new, reason, tmp_path):
    files = {
        "a.proto": proto(
            'message A { int32 x = 1; int32 y = 2; reserved "gone"; } message Used {}'
        ),
        "b.proto": proto('import "third_party/v.proto"; enum B { B_ZERO = 0; }'),
        "third_party/v.proto": proto('import "a.proto"; message V { p.Used used = 1; }', "v"),
    }
    schema = schema_of(files, tmp_path)
    done = schema.run("rename", name, new)
    assert done.returncode != 0
    assert reason in done.stdout + done.stderr
    assert schema.relative_texts() == files


def test_what_may_be_a_mention_is_reported_and_left(tmp_path):
    body = """import "buf/validate/validate.proto";
import "google/protobuf/descriptor.proto";
extend google.protobuf.MessageOptions { string index = 5000; }
message A {
  option (index) = "size DESC";
  option (buf.validate.message).cel = { id: "a" expression: "[this][0].size > 0" };
  // The size in bytes.
  int32 size = 1;
}
message Far { option (index) = "size"; int32 size = 1; }"""
    schema = schema_of({"a.proto": proto(body)}, tmp_path)
    assert schema.edit("rename", "A.size", "length")["notes"][:3] == [
        "Not changed, but may mean `size`: names that could not be resolved at a.proto:8.",
        "Not changed, but may mean `size`: strings in options at a.proto:7.",
        "Not changed, but may mean `size`: comments at a.proto:9.",
    ]
    assert schema.relative_texts() == {
        "a.proto": proto(body.replace("  int32 size", "  int32 length"))
    }


def sample(declarations: dict, seed: int) -> list[str]:
    """One declaration of each kind, and a field that a route or a rule names if there is one."""
    kinds, quoted = {}, set()
    for name, it in declarations.items():
        if it.kind != "file" and not re.search(r"\._|Entry(\.|$)", name):
            kinds.setdefault(it.kind, []).append(name)
        quoted |= {f"{name}.{field}" for field in re.findall(r"this\.(\w+)", it.text)}
        quoted |= set(route_fields(declarations, it))
    kinds["quoted"] = sorted(quoted & declarations.keys())
    chance = random.Random(seed)
    return [chance.choice(names) for names in kinds.values() if names]


def route_fields(declarations: dict, method):
    """The full names of the fields that the variables of its routes go through."""
    for path in re.findall(r"/\{([\w.]+)", method.text) if method.kind == "method" else []:
        holder = re.search(r'input_type: "\.(.*)"', method.text)
        for part in path.split("."):
            yield (field := f"{holder[1]}.{part}")
            holder = re.search(r'type_name: "\.(.*)"', declarations[field].text)


SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 12))]


@needs_corpora
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("corpus", CORPORA)
def test_a_random_rename_changes_only_the_name_and_its_reverse_undoes_it(corpus, seed, tmp_path):
    schema = copy_of(corpus, tmp_path)
    original, before = schema.texts(), schema.compile()
    for name in sample(before, seed):
        schema.edit("rename", f".{name}", last(name) + MARK)
        after = schema.compile()
        assert name + MARK in after, name
        unmarked = {
            key.replace(MARK, ""): replace(it, text=it.text.replace(MARK, ""))
            for key, it in after.items()
        }
        assert not changed(before, unmarked), name
        assert all(field in after for it in after.values() for field in route_fields(after, it))
        if before[name].kind == "field":
            assert not re.search(rf"this\.{last(name)}\b", after[name.rsplit(".", 1)[0]].text)
        schema.edit("rename", f".{name}{MARK}", last(name))
        assert schema.texts() == original, name


def changed_lines(before: dict, after: dict) -> set:
    return {
        (path, number)
        for path, text in after.items()
        for number, pair in enumerate(
            zip(before[path].splitlines(), text.splitlines(), strict=True)
        )
        if pair[0] != pair[1]
    }


@needs_corpora
@pytest.mark.parametrize(
    ("corpus", "count"), [("otel", 4), pytest.param("temporal", 20, marks=pytest.mark.long)]
)
def test_a_rename_of_a_type_touches_the_lines_that_buf_lsp_touches(corpus, count, tmp_path):
    schema = copy_of(corpus, tmp_path)
    (schema.project / "buf.yaml").write_text("version: v2\n")
    (schema.project / "buf.lock").unlink(missing_ok=True)
    original, declarations = schema.texts(), schema.compile()
    used = set(
        re.findall(r'_(?:name|type): "\.(.*)"', "".join(it.text for it in declarations.values()))
    )
    # buf leaves a qualifier as it is, so only what has no types inside can be compared.
    holders = {name.rsplit(".", 1)[0] for name in used}
    names = sorted(it for it in used - holders if it in declarations and not it.endswith("Entry"))
    with renaming(schema.project) as by_buf:
        for name in random.Random(0).sample(names, count):
            path = schema.root / declarations[name].file
            heads = list(re.finditer(rf"^( *\w+ ){last(name)} ?\{{", path.read_text(), re.M))
            if len(heads) > 1:
                continue
            line = path.read_text().count("\n", 0, heads[0].start())
            expected = by_buf(path, line, len(heads[0][1]), last(name) + MARK)
            schema.edit("rename", f".{name}", last(name) + MARK)
            # The text may differ: buf drops the package from a qualified name.
            assert changed_lines(original, schema.texts()) == changed_lines(original, expected)
            schema.restore(original)
