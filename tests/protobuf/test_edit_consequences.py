"""What an edit reserves, what it refuses to break, and what it says that it breaks."""

import pytest
from edit_oracle import schema_of
from served import serving

SHOP = """syntax = "proto3";
package shop;
import "buf/validate/validate.proto";
import "google/api/annotations.proto";
import "google/protobuf/struct.proto";
message Book {
  option (buf.validate.message).cel = {
    id: "a"
    expression: "(this.author).nick != '' && dyn(this.author).age > 0 && this.meta.free == 1"
  };
  string name = 1;
  Author author = 2;
  repeated int32 sizes = 3;
  google.protobuf.Struct meta = 4;
}
message Author { string nick = 1; int32 age = 2; int32 free = 3; }
// 棚。
message Shelf {
  string a = 1; // 名前
  oneof kind {
    int32 b = 2;
  }
  enum Side { LEFT = 0; RIGHT = 1; }
  reserved 3 to 9;
  reserved "old";
}
service Shop {
  rpc Get(Book) returns (Book) { option (google.api.http).get = "/v1/{name}/{author.nick}"; }
  rpc Put(Book) returns (Book);
}
"""
OLD = """edition = "2023";
package old;
message Base { int32 a = 1; reserved gone; extensions 10 to 20; }
extend Base { int32 more = 10; }
"""
FILES = {"shop.proto": SHOP, "old.proto": OLD}


def editing(call, action: str, name: str, value: str | None = None, **rest) -> dict:
    key = {"rename": "new_name", "move": "to_file"}.get(action, "text")
    return call("edit_symbol", action=action, name=name, may_fail=True, **{key: value}, **rest)


def test_a_replacement_reserves_what_it_drops_and_keeps_what_was_reserved(tmp_path):
    schema = schema_of(FILES, tmp_path)
    with serving(schema.project) as call:
        assert editing(call, "replace", "Shelf.b", "int32 b = 10")["success"]
        text = "message Rack {\n string c;\n enum Side { LEFT; }\n string old = 5;\n}"
        result = editing(call, "replace", "Shelf", text)
        assert "drops a = 1, b = 10, RIGHT = 1, now reserved" in result["message"]
        assert editing(call, "replace", "Base", "message Base { extensions 10 to 20; }")["success"]
        for text in ["message Rack { string d = 4; }", "message Rack { string a; }"]:
            assert "reserved" in editing(call, "replace", "Rack", text).get("message")
            assert "string c" in (schema.project / "shop.proto").read_text()
    after = schema.compile()

    def reserves(name: str, ranges: list, names: list):
        numbers = "".join(f"reserved_range {{\n  start: {a}\n  end: {b}\n}}\n" for a, b in ranges)
        assert after[name].text.endswith(
            numbers + "".join(f'reserved_name: "{it}"\n' for it in names)
        )

    reserves("shop.Rack", [(3, 5), (6, 10), (2, 3), (1, 2), (10, 11)], ["a", "b"])
    reserves("shop.Rack.Side", [(1, 1)], ["RIGHT"])
    reserves("old.Base", [(1, 2)], ["gone", "a"])
    assert "number: 11" in after["shop.Rack.c"].text


@pytest.mark.parametrize("breaking", [None, "use: [WIRE]", "ignore: [shop.proto, old.proto]"])
def test_changes_has_whatever_changes_the_data_whatever_buf_yaml_says(tmp_path, breaking):
    config = {"buf.yaml": f"version: v2\nbreaking:\n  {breaking}\n"} if breaking else {}
    with serving(schema_of(FILES | config, tmp_path).project) as call:
        for edit, rules in [
            (("rename", "Put", "Set"), ["RPC_NO_DELETE"]),
            (("rename", "shop.Shop", "Store"), ["SERVICE_NO_DELETE"]),
            (("rename", "Shelf", "Rack"), ["MESSAGE_NO_DELETE"]),
            (("rename", "RIGHT", "FAR"), ["ENUM_VALUE_SAME_NAME"]),
            (("replace", "more", "int32 more = 11"), ["EXTENSION_NO_DELETE"]),
            (("replace", "Shelf.a", "optional string a"), ["FIELD_SAME_CARDINALITY"]),
            (("replace", "Shelf.a", "string a = 12"), ["FIELD_NO_DELETE_UNLESS_NAME_RESERVED"]),
            (("replace", "Shelf.b", "uint32 b"), ["FIELD_SAME_TYPE"]),
            (("replace", "sizes", "repeated int32 sizes [packed = false]"), ["FIELD_SAME_PACKED"]),
            (("replace", "Get", "rpc Get(Book) returns (Book)"), ["HTTP_ROUTE_REMOVED"]),
            (("insert", "Shelf", "string c"), []),
            (("remove", "Author.free"), []),
        ]:
            changes = editing(call, *edit, dry_run=True)["changes"]
            assert [it["rule"] for it in changes if it["rule"] != "FILE_NO_DELETE"] == rules, edit


def test_an_edit_that_would_break_a_route_or_a_rule_is_refused(tmp_path):
    schema = schema_of(FILES, tmp_path)
    rule = 'option (buf.validate.message).cel = {id: "b", expression: "this.z > 0"}'
    with serving(schema.project) as call:
        for edit, cause in [
            (("replace", "Book.author", "Shelf author"), "`nick` is no field of shop.Shelf"),
            (("replace", "Book.author", "string author"), "`nick` is no field of string"),
            (("replace", "Book.name", "repeated string name"), "`name` is repeated"),
            (("insert", "Shelf", rule), "`z` is no field of shop.Shelf"),
            (("remove", "Author.age"), "may be used by the rule at shop.proto:9"),
            (("insert", "Shelf", "message Shelf { string z; }"), "would be nested"),
            (("replace", "Shelf.a", "message Shelf { string a; }"), "would be nested"),
        ]:
            assert cause in editing(call, *edit)["message"]
        assert schema.relative_texts() == FILES
        assert "keyword of CEL" in editing(call, "rename", "nick", "in")["message"]
        assert editing(call, "rename", "Shelf.a", "in", dry_run=True)["success"]
        assert "(this.author).alias !=" in editing(call, "rename", "nick", "alias")["diff"]


def test_a_well_known_type_is_imported_though_another_import_is_missing(tmp_path):
    text = 'syntax = "proto3";\nimport "absent/a.proto";\nmessage M {}\n'
    with serving(schema_of({"m.proto": text}, tmp_path).project) as call:
        result = editing(call, "insert", "M", "google.protobuf.Timestamp time")
    assert '+import "google/protobuf/timestamp.proto";' in result["diff"]


def test_a_new_file_is_imported_as_its_neighbours_are(tmp_path):
    files = {
        "api/kv/a.proto": 'syntax = "proto3";\nmessage A {}\nmessage B {}\n',
        "api/rpc/c.proto": 'syntax = "proto3";\nimport "project/api/kv/a.proto";\n'
        "message C { A a = 1; B b = 2; }\n",
    }
    diff = schema_of(files, tmp_path).edit("move", "B", "api/kv/b.proto")["diff"]
    assert '+import "project/api/kv/b.proto";' in diff


def test_a_replacement_leaves_the_lines_that_it_repeats_as_they_are(tmp_path):
    message = """message M {
  string a = 1
      [deprecated = true,
       json_name = "x"];
  string b = 2; // 一行目、
                // 二行目。
}"""
    service = """service S {
  rpc Get(
      M)
      returns (M) {
    option deprecated =
        true;
  }
}"""
    files = {"m.proto": f'syntax = "proto3";\n{message}\n{service}\n'}
    with serving(schema_of(files, tmp_path).project) as call:
        for name, text in [("M", message), ("S", service)]:
            assert editing(call, "replace", name, text)["diff"] == ""
