"""compare_server and `compare` against grpcio's reflection."""

from pathlib import Path

import grpc
import pytest
from calling import AUTHORIZATION, TOKEN, command, tools
from corpora import needs_corpora, unpack
from grpc_server import Schema, grpc_server
from protoc_oracle import compile_files

FILES = {
    "shop.proto": """syntax = "proto3"; package shop;
        import "kinds.proto"; import "legacy.proto"; import "modern.proto";
        import "google/protobuf/timestamp.proto";
        service Shop {
          rpc Get(Item) returns (Item);
          rpc List(Item) returns (stream Item);
        }
        service Stock { rpc Count(Item) returns (Item); }
        message Item {
          string name = 1;
          map<string, Kind> kinds = 2;
          optional int32 size = 3;
          oneof price { int64 yen = 4; Part part = 5; }
          repeated google.protobuf.Timestamp times = 6;
          Legacy legacy = 7;
          Modern modern = 8 [json_name = "new"];
          message Part { bytes id = 1; }
        }""",
    "kinds.proto": 'syntax = "proto3"; package shop; enum Kind { NONE = 0; BOOK = 1; }',
    "legacy.proto": """syntax = "proto2"; package shop;
        message Legacy {
          required int32 a = 1;
          optional group G = 2 { optional Legacy b = 3; }
          optional float ratio = 4 [default = 0.1];
          repeated int32 marks = 5 [packed = true];
          extensions 100 to 199;
        }""",
    "extra.proto": """syntax = "proto2"; package shop; import "legacy.proto";
        extend Legacy { optional Note note = 100; }
        message Note { optional string words = 1; }""",
    "modern.proto": """edition = "2023"; package shop;
        message Modern {
          int32 a = 1 [features.field_presence = IMPLICIT];
          Modern b = 2 [features.message_encoding = DELIMITED];
          int32 c = 3 [features.field_presence = LEGACY_REQUIRED];
          map<int32, string> d = 4;
          enum Mode { OFF = 0; }
        }""",
    "admin.proto": """syntax = "proto3"; package shop;
        service Admin { rpc Do(Order) returns (Order); } message Order {}""",
}


def write(directory: Path, old: str = "", new: str = "") -> Path:
    assert not old or sum(text.count(old) for text in FILES.values()) == 1
    directory.mkdir(exist_ok=True)
    for name, text in FILES.items():
        (directory / name).write_text(text.replace(old, new) if old else text)
    return directory


def schema(directory: Path) -> Schema:
    return Schema(compile_files([directory], ["shop.proto", "extra.proto"]))


def compare(project: Path, address: str, **arguments) -> dict:
    with tools(project) as call:
        return call("compare_server", address=address, **arguments)


def rows(answer: dict) -> list[str]:
    return [f"{it['kind']} {it['full_name']}: {it['message']}" for it in answer["differences"]]


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_the_same_schema_has_no_difference_and_other_services_are_only_named(tmp_path, version):
    with grpc_server(schema(write(tmp_path)), services=["shop.Shop"], versions=[version]) as at:
        assert compare(tmp_path, at) == {
            "success": True,
            "message": "No difference in 1 service and their types, options aside. "
            "Not served here: shop.Admin, shop.Stock",
            "differences": [],
            "count": 0,
            "total": 0,
        }
        assert command("compare", at, project=tmp_path).returncode == 0


ADDITIONS = {
    "service shop.New": ("service Stock", "service New { rpc A(Item) returns (Item); }"),
    "method shop.Shop.Put": ("rpc Get", "rpc Put(Item) returns (Item);"),
    "message shop.Extra": ("message Item", "message Extra { message Inner {} }"),
    "enum shop.Item.State": ("string name", "enum State { UNSET = 0; }"),
    "field shop.Item.tags": ("string name", "map<int32, string> tags = 9;"),
    "field shop.Item.Part.n": ("bytes id", "int32 n = 2;"),
    "extension shop.more": ("optional Note", "repeated bool more = 101;"),
    "enum_value shop.Kind.PEN": ("BOOK", "PEN = 2;"),
}


@pytest.mark.parametrize("subject", ADDITIONS)
def test_an_addition_on_either_side_is_one_difference(tmp_path, subject):
    before, text = ADDITIONS[subject]
    old, new = write(tmp_path / "old"), write(tmp_path / "new", before, f"{text} {before}")
    for served, project, side in [(new, old, "on the server"), (old, new, "in the files")]:
        with grpc_server(schema(served)) as address:
            [row] = rows(compare(project, address))
        assert row.startswith(f"{subject}: only {side}")


@pytest.mark.parametrize(
    "old, new, on_server, in_files",
    [
        ("string name", "string title", "string title = 1", "string name = 1"),
        ("name = 1", "name = 9", "string name = 9", "string name = 1"),
        ("optional int32 size", "int32 size", "int32 size = 3", "optional int32 size = 3"),
        ("required int32", "repeated int32", "repeated int32 a = 1", "required int32 a = 1"),
        ("int64 yen", "uint64 yen", "uint64 yen = 4 in oneof price", "int64 yen = 4 in oneof"),
        ("<string, Kind>", "<bool, Kind>", "map<bool, shop.Kind> kinds = 2", "map<string, "),
        (' [json_name = "new"]', "", "shop.Modern modern = 8", "shop.Modern modern = 8 [json_"),
        ("(stream Item)", "(Item)", "rpc List(shop.Item) returns (shop.Item)", "rpc List"),
        ("BOOK = 1", "BOOK = 2", "BOOK = 2", "BOOK = 1"),
        ("IMPLICIT", "EXPLICIT", "optional int32 a = 1", "int32 a = 1"),
        ("LEGACY_REQUIRED", "IMPLICIT", "int32 c = 3", "required int32 c = 3"),
        ("DELIMITED", "LENGTH_PREFIXED", "shop.Modern b = 2", "group shop.Modern b = 2"),
        ("OFF", "option features.enum_type = CLOSED; OFF", "closed", "open"),
        ('"2023";', '"2023"; option features.enum_type = CLOSED;', "closed", "open"),
        (" [packed = true]", "", "repeated int32 marks = 5 (not packed)", "repeated int32 marks"),
        (
            "d = 4",
            "d = 4 [features.utf8_validation = NONE]",
            "map<int32, string> d = 4 (UTF-8 is not verified)",
            "map<int32, string> d = 4 (UTF-8 is verified)",
        ),
        ("0.1", "0.2", "optional float ratio = 4 [default = 0.2]", "optional float ratio = 4 [d"),
        ("optional Note", "repeated Note", "repeated shop.Note [shop.note] = 100", "shop.Note ["),
        ("string words", "bytes words", "optional bytes words = 1", "optional string words = 1"),
    ],
)
def test_a_change_is_one_difference_with_both_forms(tmp_path, old, new, on_server, in_files):
    with grpc_server(schema(write(tmp_path / "server", old, new))) as address:
        done = command("compare", address, project=write(tmp_path / "files"))
    [line] = done.stdout.splitlines()
    assert done.returncode == 1 and ".proto:" in line
    assert f"server: {on_server}; files: {in_files}" in line


def withholding(name: str, ends_stream: bool = False):
    """Reflection that sends one file for each question, and never the file `name`."""

    def wrap(honest):
        def answer(questions, context):
            for reply in honest(questions, context):
                if reply.HasField("file_descriptor_response"):
                    del reply.file_descriptor_response.file_descriptor_proto[1:]
                    if reply.original_request.file_by_filename == name:
                        if ends_stream:
                            context.abort(grpc.StatusCode.NOT_FOUND, name)
                        reply.error_response.error_code = 5
                yield reply

        return answer

    return wrap


def test_imports_are_asked_for_and_one_that_is_withheld_makes_it_incomplete(tmp_path):
    served = schema(write(tmp_path / "server", "BOOK = 1", "BOOK = 2"))
    project = write(tmp_path / "files")
    with grpc_server(served, reflect=withholding("none.proto")) as address:
        assert compare(project, address)["total"] == 1
    with grpc_server(served, reflect=withholding("kinds.proto")) as address:
        answer = compare(project, address)
        assert command("compare", address, project=project).returncode == 2
    assert answer["incomplete"] and "did not describe shop.Kind" in answer["message"]


def test_a_server_that_does_not_list_extensions_makes_it_incomplete(tmp_path):
    def wrap(honest):
        def answer(questions, context):
            for reply in honest(questions, context):
                if reply.HasField("all_extension_numbers_response"):
                    reply.error_response.error_code = 12
                yield reply

        return answer

    with grpc_server(schema(write(tmp_path)), reflect=wrap) as address:
        answer = compare(tmp_path, address)
    assert answer["incomplete"] and "extensions of shop.Legacy" in answer["message"]
    assert answer["differences"] == []


def test_a_stream_that_ends_at_an_unknown_file_does_not_hide_the_others(tmp_path):
    served = schema(write(tmp_path / "server", "required int32", "required int64"))
    with grpc_server(served, reflect=withholding("kinds.proto", ends_stream=True)) as address:
        answer = compare(write(tmp_path / "files"), address)
    assert answer["incomplete"] and [it["full_name"] for it in answer["differences"]] == [
        "shop.Legacy.a"
    ]


def test_what_the_project_cannot_read_makes_it_incomplete(tmp_path):
    with grpc_server(schema(write(tmp_path))) as address:
        (tmp_path / "kinds.proto").unlink()
        assert "lacks its import kinds.proto" in compare(tmp_path, address)["message"]
        write(tmp_path, "BOOK = 1;", "BOOK = 1; = ;")
        assert "kinds.proto has a syntax error" in compare(tmp_path, address)["message"]


def test_a_server_that_does_not_tell_is_never_the_same(tmp_path):
    def refuse(questions, context):
        token = dict(context.invocation_metadata())["authorization"]
        context.abort(grpc.StatusCode.UNAUTHENTICATED, f"bad {token}")

    served = schema(write(tmp_path))
    with grpc_server(served, versions=[]) as address:
        assert "has no reflection" in compare(tmp_path, address)["message"]
        assert command("compare", address, project=tmp_path).returncode == 2
    with grpc_server(served, reflect=lambda honest: refuse) as address:
        answer = compare(tmp_path, address, headers=[AUTHORIZATION])
        assert not answer["success"] and TOKEN not in str(answer)
        assert "UNAUTHENTICATED: bad <authorization>" in answer["message"]
    with grpc_server(served, services=[]) as address:
        assert compare(tmp_path, address)["incomplete"]


def test_a_long_list_says_what_it_leaves_out(tmp_path):
    values = " ".join(f"V{it} = {it};" for it in range(2, 72))
    with grpc_server(schema(write(tmp_path / "server", "BOOK", f"{values} BOOK"))) as address:
        answer = compare(write(tmp_path / "files"), address)
    assert (answer["count"], answer["total"]) == (50, 70) and "first 50" in answer["message"]
    assert "(0 changed, 70 only on the server, 0 only in the files)" in answer["message"]


@needs_corpora
def test_a_server_built_from_temporal_does_not_differ_from_it():
    project = unpack("temporal")
    names = [str(it.relative_to(project)) for it in project.glob("temporal/**/service.proto")]
    with grpc_server(Schema(compile_files([project], names))) as address:
        answer = compare(project, address)
    assert answer["message"].startswith(f"No difference in {len(names)} services"), rows(answer)
