//! Payloads as people have them. `tests/protobuf/test_payloads.py` compares the conversion itself.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::fixture::{Client, Project};

/// A `t.Item` with the name `abc` and the price 1022.
const ITEM: &[u8] = b"\x0a\x03abc\x10\xfe\x07";
/// A `google.rpc.Status` with the code 3, and an `ErrorInfo` whose reason is `X`.
const STATUS: &[u8] =
    b"\x08\x03\x1a\x2f\x0a\x28type.googleapis.com/google.rpc.ErrorInfo\x12\x03\x0a\x01X";

fn types() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/protobuf/payload_types")
}

async fn convert(name: &str, form: &str, payload: impl Into<Value>) -> Value {
    let arguments = json!({"name": name, form: payload.into()});
    Client::of(&types())
        .call("convert_message", arguments)
        .await
}

async fn decode(name: &str, bytes: &[u8]) -> Value {
    convert(name, "base64", BASE64_STANDARD.encode(bytes)).await
}

fn frame(flags: u8, body: &[u8]) -> Vec<u8> {
    [&[flags][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn a_payload_is_the_same_however_it_is_pasted() {
    let item = json!({"name": "abc", "unitPrice": 1022});
    let encoded = |bytes: Vec<u8>| json!(BASE64_STANDARD.encode(bytes));
    for (form, payload) in [
        ("json", item.clone()),
        (
            "json",
            json!("\u{feff}{\"unit_price\": \"1022\",\r\n\"name\": \"abc\", \"color\": null}"),
        ),
        ("json", json!(json!(item.to_string()).to_string())),
        ("base64", json!("CgNhYmMQ/gc=")),
        ("base64", json!(" \"CgNhYm\r\nMQ_gc\"\n")),
        ("base64", json!("item-bin: CgNhYmM=EP4H")),
        ("base64", encoded(frame(0, ITEM))),
        ("base64", encoded(frame(1, &gzip(ITEM)))),
        ("base64", encoded(gzip(ITEM))),
        ("hex", json!("0x0A0361626310FE07")),
        ("hex", json!("0a:03:61:62\n63 10 fe 07")),
        (
            "hex",
            json!("[0xa, 0x3, 0x61, 0x62, 0x63, 0x10, 0xfe, 0x7]"),
        ),
        ("hex", json!(r"\x0a\x03\x61\x62\x63\x10\xfe\x07")),
        ("hex", json!("0000 0000 080a 0361 6263 10fe 07")),
        (
            "hex",
            json!("00000000: 0a03 6162  ..ab\n00000004: 6310 fe07  c..."),
        ),
        (
            "hex",
            json!("00000000  0a 03 61 62 63 10 fe 07      |..abc...|\n00000008\n"),
        ),
        ("hex", json!("0000   0a 03 61 62 63 10 fe 07   ..abc...")),
    ] {
        let result = convert("Item", form, payload.clone()).await;
        let found = (&result["json"], &result["base64"], &result["clean"]);
        assert_eq!(
            found,
            (&item, &json!("CgNhYmMQ/gc="), &json!(true)),
            "{payload}: {result}"
        );
    }
}

#[tokio::test]
async fn bytes_that_are_not_plainly_the_message_say_why() {
    let trailers = format!(
        "grpc-status: 3\r\ngrpc-status-details-bin: {}\r\n",
        BASE64_STANDARD.encode(STATUS)
    );
    let mut transcript = String::new();
    for (title, name, bytes) in [
        ("empty", "Item", &b""[..]),
        (
            "unknown fields",
            "Item",
            b"\x1a\x07\x78\x05\x82\x01\x02hi\x15\x01\0\0\0",
        ),
        ("cut", "Item", b"\x0a\x01a\x1a\x09\x10\x01\x0a\x05he"),
        (
            "cut in a map",
            "Item",
            b"\x22\x09\x0a\x01k\x12\x04\x10\x01\x10",
        ),
        ("not UTF-8", "Item", b"\x10\x01\x0a\x03a\x93\xfa"),
        ("not UTF-8 in proto2", "Legacy", b"\x08\x01\x12\x02\x93\xfa"),
        (
            "closed enum, no required field",
            "Legacy",
            b"\x18\x09\x22\x02\x01\x07",
        ),
        ("two messages in a row", "Item", &[ITEM, ITEM].concat()),
        (
            "a message where a string is",
            "GetItemRequest",
            b"\x0a\x05\x0a\x03abc",
        ),
        (
            "odd values",
            "Item",
            b"\x10\x80\x80\x80\x80\x20\x28\x09\x4a\x07\x08\x80\x80\x80\x80\x80\x40",
        ),
        (
            "an unknown Any",
            "Item",
            b"\x42\x0b\x0a\x05a/b.C\x12\x02\x08\x01\x10\x01",
        ),
        ("a response under its RPC's name", "Shop.GetItem", ITEM),
        ("a request or a response", "Shop.GetItem", b"\x0a\x01a"),
        ("a length in front", "Item", &[b"\x08", ITEM].concat()),
        ("base64 twice", "Item", b"CgNhYmMQ/gc="),
        ("a status", "Item", STATUS),
        ("a status by name", "google.rpc.Status", STATUS),
        (
            "two frames",
            "Item",
            &[frame(0, ITEM), frame(0, b"\x78\x01")].concat(),
        ),
        (
            "a cut frame",
            "Item",
            &[&frame(0, ITEM), &frame(0, ITEM)[..10]].concat(),
        ),
        (
            "another compression",
            "Item",
            &frame(1, b"\xff\x06\0\0sNaPpY"),
        ),
        (
            "gRPC-Web",
            "Shop.GetItem",
            &[frame(0, ITEM), frame(0x80, trailers.as_bytes())].concat(),
        ),
    ] {
        let mut result = decode(name, bytes).await;
        assert!(
            result["clean"] != true || ["empty", "a status by name", "gRPC-Web"].contains(&title)
        );
        result.as_object_mut().unwrap().shift_remove("base64");
        transcript += &format!("# {title}\n{result}\n");
    }
    insta::assert_snapshot!(transcript);
}

#[tokio::test]
async fn bad_input_names_its_place_and_what_would_work() {
    let mut transcript = String::new();
    for (name, form, payload) in [
        ("Item", "json", r#"{"parts": [{}, {"unitPrise": 1}]}"#),
        ("Item", "json", r#"{"zzz": 1}"#),
        ("Item", "json", r#"{"byLabel": {"本": {"color": "red"}}}"#),
        ("Item", "json", r#"{"unitPrice": 1.5}"#),
        ("Item", "json", r#"{"unitPrice": 1, "unit_price": 2}"#),
        ("Item", "json", r#"{"name": "a", "name": "b"}"#),
        ("Item", "json", r#"{"person": "a", "maker": {}}"#),
        ("Item", "json", r#"{"seller": {"person": "a"}}"#),
        ("Item", "json", r#"{"parts": {}}"#),
        ("Item", "json", r#"{"sold": "2025-01-31"}"#),
        ("Item", "json", r#"{"extra": {"name": "a"}}"#),
        (
            "Item",
            "json",
            r#"{"extra": {"@type": "type.googleapis.com/t.Itm"}}"#,
        ),
        ("Item", "json", "{name: 1}"),
        ("Scalars", "json", r#"{"f": 18446744073709551616}"#),
        ("Scalars", "json", r#"{"b": 1e39}"#),
        ("Legacy", "json", r#"{"size": 9}"#),
        ("Item", "hex", "0a0"),
        ("Item", "hex", "CgNh"),
        ("Item", "hex", "00000000  0a 03\n*\n00000020  61"),
        ("Item", "base64", "CgNhY"),
        ("Item", "base64", "{}"),
        ("Color", "json", "{}"),
        ("Itme", "json", "{}"),
    ] {
        let result = convert(name, form, payload).await;
        assert_eq!(result["success"], false, "{payload}");
        transcript += &format!("{payload:?}\n  {}\n", result["message"].as_str().unwrap());
    }
    insta::assert_snapshot!(transcript);
}

#[tokio::test]
async fn an_any_of_an_unknown_type_keeps_its_bytes_in_both_directions() {
    let bytes = b"\x10\x01\x42\x0b\x0a\x05a/b.C\x12\x02\x08\x01";
    let json = decode("Item", bytes).await["json"].take();
    assert_eq!(
        convert("Item", "json", json).await["base64"],
        BASE64_STANDARD.encode(bytes)
    );
}

#[tokio::test]
async fn limits_refuse_and_a_large_result_says_what_it_lacks() {
    let bomb = frame(1, &gzip(&vec![0; 1 << 20]).repeat(65));
    let message = decode("Item", &bomb).await["message"].to_string();
    assert!(
        message.contains("more than the limit of 64 MiB"),
        "{message}"
    );

    let nested = |depth| [b"\x33".repeat(depth), b"\x34".repeat(depth)].concat();
    assert_eq!(decode("Featured", &nested(100)).await["success"], true);
    let message = decode("Featured", &nested(101)).await["message"].to_string();
    assert!(
        message.contains("more than the limit of 100 deep"),
        "{message}"
    );

    let many = b"\x1a\x02\x10\x01".repeat(50_000);
    let result = decode("Item", &many).await;
    assert_eq!(result["omitted"], json!(["base64", "json"]));
    assert!(
        result["json_start"]
            .as_str()
            .unwrap()
            .starts_with(r#"{"parts":[{"unitPrice":1},"#)
    );
    let result = decode("Item", &many[..many.len() - 1]).await;
    assert_eq!(result["offset"], many.len() - 2);
    assert!(result["partial_start"].is_string());
}

#[tokio::test]
async fn absent_imports_and_broken_files_matter_only_where_they_are_used() {
    let project = Project::new(&[
        (
            "a.proto",
            "syntax = 'proto3'; import 'gone.proto'; message A { int32 n = 1; gone.G g = 2; }",
        ),
        (
            "b.proto",
            "syntax = 'proto3'; message B { int32 n = 1; int32 = 2; }",
        ),
    ]);
    let mut client = project.client();
    let mut call = async |it| client.call("convert_message", it).await;
    assert_eq!(
        call(json!({"name": "A", "hex": "0801"})).await["clean"],
        true
    );
    let result = call(json!({"name": "A", "hex": "08011200"})).await;
    assert_eq!(
        result["unknown_fields"][0]["reason"],
        "the type of g, gone.G, was not found"
    );
    let result = call(json!({"name": "A", "json": {"g": {}}})).await;
    assert_eq!(
        result["message"],
        "Cannot encode A: g: its type, gone.G, was not found. Check the file's imports."
    );
    let result = call(json!({"name": "B", "hex": "0801"})).await;
    assert_eq!(
        result["warnings"],
        json!(["b.proto has a syntax error, so a type may lack fields or rules"])
    );
}

#[tokio::test]
async fn a_rule_that_cannot_be_evaluated_is_never_passed() {
    let source = r#"syntax = "proto3"; import "buf/validate/validate.proto";
        message M {
          string a = 1 [(buf.validate.field).string.pattern = "("];
          string b = 2 [(buf.validate.field).strng.min_len = 1];
          string c = 3 [(buf.validate.field).string.min_len = "x"];
          int32 d = 4 [(buf.validate.field).string.min_len = 1];
          int32 e = 5 [(buf.validate.field).cel_expression = "1 / this > 0"];
          string f = 6 [(buf.validate.field).string.newer = true];
          string g = 7 [(buf.validate.feild).required = true];
        }"#;
    let project = Project::new(&[
        ("a.proto", source),
        (
            "b.proto",
            "syntax = 'proto3'; message N { string a = 1 [(buf.validate.field).string.min_len = 1]; }",
        ),
    ]);
    let mut client = project.client();
    let result = client
        .call("convert_message", json!({"name": "M", "json": {}}))
        .await;
    let violations = result["violations"].as_array().unwrap().iter();
    let undecided = violations.filter(|it| it["undecided"] == true);
    let fields: String = undecided.map(|it| it["field"].as_str().unwrap()).collect();
    assert_eq!(fields, "abcdefg", "{result}");
    let result = client
        .call("convert_message", json!({"name": "N", "json": {}}))
        .await;
    assert_eq!(result["violations"][0]["field"], "a", "{result}");
}

#[test]
fn the_command_reads_any_source_and_its_status_tells_the_outcome() {
    let run = |arguments: &[&str], input: &[u8]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_protobuf-mcp"));
        command
            .args(["convert", "Item"])
            .args(arguments)
            .current_dir(types());
        let command = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let child = command.spawn().unwrap();
        child.stdin.as_ref().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        (output.status.code().unwrap(), output.stdout)
    };
    let json = "{\"name\":\"abc\",\"unitPrice\":1022}\n";
    let wide: Vec<u8> = format!("\u{feff}{json}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files = Project::new(&[("item.hex", "0a03 6162 6310 fe07\r\n")]);
    assert_eq!(run(&[], ITEM), (0, json.into()));
    assert_eq!(
        run(&[files.root.join("item.hex").to_str().unwrap()], b""),
        (0, json.into())
    );
    assert_eq!(
        run(&["--from", "base64"], b"CgNhYmMQ/gc=\n"),
        (0, json.into())
    );
    assert_eq!(run(&["-d", json], b""), (0, "CgNhYmMQ/gc=\n".into()));
    assert_eq!(run(&["--to", "binary"], &wide), (0, ITEM.into()));
    assert_eq!(
        run(&["--to", "binary", "--frame"], json.as_bytes()),
        (0, frame(0, ITEM))
    );
    assert_eq!(
        run(&["--to", "binary"], json.repeat(2).as_bytes()),
        (0, frame(0, ITEM).repeat(2))
    );
    // A name of 123 bytes begins with a line feed and a brace.
    assert_eq!(run(&[], &[&b"\n{"[..], &[b'a'; 123]].concat()).0, 0);
    assert_eq!(run(&["--hex", "7801"], b""), (1, "{}\n".into()));
    assert_eq!(run(&[], &ITEM[..7]), (2, Vec::new()));
    let (status, printed) = run(&["--json"], &ITEM[..7]);
    let result: Value = serde_json::from_slice(&printed).unwrap();
    assert_eq!(
        (status, &result["offset"], &result["partial"]),
        (2, &json!(5), &json!({"name": "abc"}))
    );
}
