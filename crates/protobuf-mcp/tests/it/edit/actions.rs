//! `insert`, `replace`, `remove` and `fix`.

use insta::assert_snapshot;

use super::transcript;
use crate::fixture::Project;
use crate::history::commit;

const SHOP: &[(&str, &str)] = &[
    (
        "shop/order.proto",
        r#"syntax = "proto3";

package shop;

import "google/api/annotations.proto";
import "google/protobuf/duration.proto";
import "shop/money.proto";

// An order.
message Order {
    // Its name.
    string name = 1; // Never empty,
                     // and never changed.
    // What it costs.
    Money total = 2;
    reserved 3 to 5;

    oneof payment {
        string card = 6; // 番号
        string cash = 7;
    }
    oneof delay {
        google.protobuf.Duration wait = 8;
    }

    message Line { int32 count = 1; }
}

enum State {
    option allow_alias = true;
    STATE_UNSPECIFIED = 0;
    OPEN = 1;
    NEW = 1;
    DONE = 2;
}

message Empty {}

// Takes orders.
service Orders {
    rpc Get(Order) returns (Order) {
        option (google.api.http) = {get: "/v1/{name}"};
    }

    // Drops one.
    rpc Drop(Order) returns (Order);
}
"#,
    ),
    (
        "shop/money.proto",
        "syntax = \"proto3\";\npackage shop;\nmessage Money {}\n",
    ),
    (
        "shop/tax.proto",
        "syntax = \"proto3\";\npackage shop;\nmessage Tax {}",
    ),
];

#[tokio::test]
async fn inserted_text_is_set_out_numbered_and_imported() {
    let calls = [
        ("insert", "Order", "// 備考\nstring note"),
        (
            "insert",
            "Order",
            "Tax tax; Timestamp time [deprecated = true];\nint32 fixed = 20;",
        ),
        (
            "insert",
            "Order",
            "message Part {\n\t\tenum Kind {\n KIND_A;\n KIND_B\n}\n/* Two\n * lines. */\nKind kind;\n}",
        ),
        ("insert", "Order", "option deprecated = true"),
        ("insert", "Order", "reserved 30"),
        ("insert", "Order.payment", "string wire;"),
        ("insert", "Line", "string sku"),
        ("insert", "Line", "string sku; // The code."),
        (
            "insert",
            "Empty",
            "```proto\nmap<string, Order> orders;\n```",
        ),
        ("insert", "State", "LOST"),
        (
            "insert",
            "Orders",
            "rpc Put(Order)\nreturns (google.protobuf.Empty) {\noption (google.api.http) = {\nput: \"/v1\"\nbody: \"*\"\n};\n}",
        ),
        (
            "insert",
            "tax.proto",
            "import 'shop/money.proto';\nmessage Rate { Money per; }",
        ),
        ("insert", "money.proto", "option go_package = \"shop\";"),
        (
            "insert",
            "shop/new/rate.proto",
            "syntax = \"proto3\";\n\npackage shop;\n\nmessage Rate { Tax tax; }",
        ),
        ("insert", "shop/taxes.proto", "message Rate {}"),
        ("insert", "Money", "Order order;"),
        ("insert", "Order", "Mony price;"),
        ("insert", "Order", "string name;"),
        ("insert", "Order", "string old = 4;"),
        ("insert", "Order", "} message Other {"),
        ("insert", "Order", "string a; /* open"),
        ("insert", "Order", "// Only this."),
        ("insert", "Order.name", "string a;"),
        ("insert", "tax.proto", "message Money {}"),
    ];
    assert_snapshot!(transcript(SHOP, &calls).await);
}

#[tokio::test]
async fn a_replacement_keeps_the_numbers_and_comments_that_it_does_not_give() {
    let calls = [
        ("replace", "Order.name", "optional string name"),
        ("replace", "Order.total", "// With tax.\nTax gross;"),
        ("replace", "Order.card", "bytes card = 9;"),
        ("replace", "DONE", "CLOSED [deprecated = true]"),
        (
            "replace",
            "Line",
            "message Line {\n  string sku;\n  int32 count;\n}",
        ),
        ("replace", "Line", "message Line { string sku; }"),
        ("replace", "Line.count", "int64 count; // Wider."),
        ("replace", "Order.delay", "oneof delay { int32 days; }"),
        ("replace", "Drop", "rpc Drop(Order) returns (Empty)"),
        ("replace", "Order.name", "string id;"),
        ("replace", "Money", "message Cash {}"),
        ("replace", "money.proto", "message Cash {}"),
    ];
    assert_snapshot!(transcript(SHOP, &calls).await);
}

#[tokio::test]
async fn a_removal_reserves_what_it_frees_and_names_who_stops_it() {
    let names = [
        "Order.total",
        "Order.card",
        "Order.wait",
        "Order.payment",
        "Line.count",
        "Line",
        "NEW",
        "shop.DONE",
        "Empty",
        "Drop",
        "Orders",
        "Order.name",
        "Money",
        "STATE_UNSPECIFIED",
        "shop",
    ];
    assert_snapshot!(transcript(SHOP, &names.map(|name| ("remove", name, ""))).await);
}

#[tokio::test]
async fn groups_extensions_and_editions_are_edited_in_their_own_forms() {
    let old = "syntax = \"proto2\";
package old;
message Base {
\toptional int32 a = 18999;
\toptional group Part = 1 {
\t\toptional Level level = 1 [default = HIGH];
\t}
\textensions 20000 to 20010;
}
enum Level { LOW = -1; HIGH = 5; }
extend Base {
\toptional int32 more = 20000;
}
";
    let new = "edition = \"2023\";
package new;
import \"buf/validate/validate.proto\";
message Range {
  option (buf.validate.message).cel = {id: \"a\", expression: \"this.low < 5\"};
  int32 low = 1;
  int32 high = 2;
  enum Kind { A = 0; }
  oneof kind { int32 x = 3; }
}
";
    let calls = [
        ("insert", "Base", "optional int32 b"),
        ("insert", "Base.Part", "optional int32 b"),
        ("insert", "Level", "TOP"),
        (
            "insert",
            "old.proto",
            "extend Base { optional int32 most; }",
        ),
        ("replace", "more", "optional int64 more"),
        ("remove", "more", ""),
        ("remove", "Base.part", ""),
        ("remove", "HIGH", ""),
        ("remove", "Range.high", ""),
        ("remove", "Range.kind", ""),
        ("remove", "Range.low", ""),
    ];
    assert_snapshot!(transcript(&[("old.proto", old), ("new.proto", new)], &calls).await);
}

#[tokio::test]
async fn fix_mends_a_file_or_a_package_in_as_many_passes_as_it_takes() {
    let files = [
        (
            "p/a.proto",
            "syntax = \"proto3\";\npackage p;\nimport \"google/protobuf/any.proto\";\nmessage A {\n  strng a = 1\n  B b = 2;\n}\n",
        ),
        (
            "p/b.proto",
            "syntax = \"proto3\";\npackage p;\nmessage B {\n  Timestamp t = 1;\n}\n",
        ),
        (
            "q.proto",
            "syntax = \"proto3\";\npackage q;\nmessage Q {\n  Nowhere n = 1;\n}\n",
        ),
    ];
    let calls = ["p", "b.proto", "q", "p.B"].map(|name| ("fix", name, ""));
    assert_snapshot!(transcript(&files, &calls).await);
}

#[tokio::test]
async fn a_number_from_history_is_neither_given_out_nor_taken_for_another_name() {
    let text = |fields| format!("syntax = 'proto3';\nmessage M {{ int32 a = 1;{fields} }}\n");
    let project = Project::new(&[("a.proto", &text(" int32 b = 2; reserved 3;"))]);
    commit(&project.root);
    project.write("a.proto", text(""));
    commit(&project.root);

    for (action, name, field) in [
        ("insert", "M", "int32 c = 2"),
        ("insert", "M", "int32 c = 3"),
        ("replace", "M.a", "int32 a = 2"),
    ] {
        let refusal = project.refusal(action, name, field).await;
        assert!(refusal.starts_with("By git's history"), "{refusal}");
    }
    project.edit("insert", "M", "int32 c").await;
    let restored = project.edit("insert", "M", "int32 b = 2").await;

    assert!(
        restored["notes"][0]
            .as_str()
            .unwrap()
            .contains("`b` had the number 2")
    );
    assert_eq!(project.read("a.proto"), text(" int32 c = 4; int32 b = 2;"));
}
