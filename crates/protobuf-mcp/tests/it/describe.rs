use serde_json::json;

use crate::fixture::Project;

#[tokio::test]
async fn every_form_of_the_language_is_shown_as_source() {
    let project = Project::new(&[
        (
            "a.proto",
            r#"syntax = "proto2"; package p; import "gone.proto";
            /** Leads.
             * Goes on. */
            message M { // Trails.
              option (gone) = { a: [1, -2.5] b { [p.x]: "日本\x00語" "\"" } };
              required group Part = 1 { optional Kind kind = 1 [default = B]; }
              // One of them.
              oneof choice { option (o) = -inf; bytes raw = 2 [default = "\377"]; Gone gone = 3; }
              map<string, M> children = 4;
              enum Kind { option allow_alias = true; A = -1; B = -1; reserved 0, 5 to max; }
              message Unused {}
              extend M { optional int32 x = 100; }
              extensions 100 to 199, 300 [verification = UNVERIFIED];
            }"#,
        ),
        (
            "b.proto",
            r#"edition = "2024"; package q; option features.field_presence = IMPLICIT;
            local message E { reserved old; E next = 1 [features.message_encoding = DELIMITED]; }"#,
        ),
    ]);
    let mut client = project.client();
    let mut texts = Vec::new();
    for name in ["M", "M.raw", "M.B", "E", "b.proto", "q"] {
        texts.push(format!(
            "# {name}\n{}",
            client.describe(json!({"name": name})).await
        ));
    }
    insta::assert_snapshot!("forms", texts.join("\n"));
}

#[tokio::test]
async fn the_next_free_number_is_above_all_in_use_if_possible_and_in_no_kept_range() {
    for (body, expected) in [
        ("", "1"),
        ("optional int32 a = 1; optional int32 b = 5;", "6"),
        (
            "optional int32 a = 1; reserved 4, 2 to 3; extensions 5 to 9;",
            "10",
        ),
        ("optional int32 a = 18999;", "20000"),
        ("optional int32 a = 536870911;", "1"),
        ("optional int32 a = 1; extensions 2 to max;", "none"),
    ] {
        let project = Project::new(&[("a.proto", &format!("message M {{ {body} }}"))]);
        let text = project.client().describe(json!({"name": "M"})).await;
        assert!(
            text.contains(&format!("// next free number: {expected}\n")),
            "{text}"
        );
    }
}

#[tokio::test]
async fn depth_counts_levels_and_an_rpcs_own_messages_are_free() {
    let project = Project::new(&[(
        "a.proto",
        "syntax = 'proto3'; service S { rpc R(A) returns (A); } message A { B b = 1; } message B { C c = 1; } message C { A a = 1; }",
    )]);
    let mut client = project.client();
    for (name, depth, expected) in [
        ("A", 0, "A"),
        ("A", 1, "AB"),
        ("A", 100, "ABC"),
        ("R", 0, ""),
        ("R", 1, "AB"),
        ("S", 1, "A"),
    ] {
        let text = client.describe(json!({"name": name, "depth": depth})).await;
        let shown: String = text
            .lines()
            .filter_map(|line| line.strip_prefix("message ")?.get(..1))
            .collect();
        assert_eq!(shown, expected, "{name} {depth}");
    }
}

#[tokio::test]
async fn a_name_is_taken_as_people_write_it() {
    let project = Project::new(&[
        (
            "proto/a/v1/a.proto",
            "package a.v1; message User {} message Only { oneof pick { bool a = 1; } } service Users { rpc Get(User) returns (User); }",
        ),
        ("proto/b/v1/b.proto", "package b.v1; message User {}"),
    ]);
    let mut client = project.client();
    for (name, start) in [
        (".a.v1.User", "// a.v1.User,"),
        ("Only.pick", "// a.v1.Only,"),
        ("only", "// a.v1.Only,"),
        ("type.googleapis.com/b.v1.User", "// b.v1.User,"),
        ("/a.v1.Users/Get", "// a.v1.Users.Get,"),
        ("Users.Get", "// a.v1.Users.Get,"),
        ("b.proto", "// file proto/b/v1/b.proto"),
        ("a", "// 1 package;"),
        (
            "Duration",
            "// google.protobuf.Duration, google/protobuf/duration.proto",
        ),
    ] {
        let text = client.describe(json!({"name": name})).await;
        assert!(text.starts_with(start), "{name}: {text}");
    }
    for (name, expected) in [
        (
            "User",
            "`User` is ambiguous. Use one of: a.v1.User, b.v1.User.",
        ),
        ("Onyl", "Nothing is named `Onyl`. Did you mean a.v1.Only?"),
        (
            "利用者",
            "Nothing is named `利用者`. Search for it by word.",
        ),
    ] {
        assert_eq!(
            client
                .failure("describe_symbol", json!({"name": name}))
                .await,
            expected
        );
    }
}

#[tokio::test]
async fn comments_and_then_reached_types_give_way_to_the_size_limit() {
    let comment = format!("// It is one of many. {}\n", "More words. ".repeat(20));
    let fields: String = (1..=900)
        .map(|n| format!("{comment}T{n} f{n} = {n};\n"))
        .collect();
    let types: String = (1..=900).map(|n| format!("message T{n} {{}}\n")).collect();
    let project = Project::new(&[(
        "a.proto",
        &format!("syntax = 'proto3'; message M {{\n{fields}}}\n{types}"),
    )]);
    let text = project.client().describe(json!({"name": "M"})).await;
    assert!(
        text.contains("// It is one of many.\n  T900 f900 = 900;")
            && text.contains("message T1 {}")
    );
    assert!(text.ends_with("did not fit. Describe them by name.\n") && text.len() <= 50_000);
}

#[tokio::test]
async fn the_overview_of_many_packages_rolls_them_up() {
    let project = Project::new(&[]);
    for number in 0..400 {
        project.write(
            &format!("{number}.proto"),
            format!(
                "package corp.team{}.api{number}; message M {{}}",
                number % 2
            ),
        );
    }
    assert_eq!(
        project.client().describe(json!({})).await,
        "// 400 packages; 400 files, 400 messages\npackage corp.team0.*: 200 files, 200 messages\n\
         package corp.team1.*: 200 files, 200 messages\n// Describe a package to see what is in it.\n"
    );
}

#[tokio::test]
async fn a_file_saved_on_windows_is_described_as_a_clean_one() {
    let clean = "syntax = 'proto3';\n// One.\n// Two.\nmessage M {\n  int32 a = 1; // 説明\n}\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let describe = async |text: &str| {
        Project::new(&[("a.proto", text)])
            .client()
            .describe(json!({"name": "M"}))
            .await
    };
    assert_eq!(describe(&windows).await, describe(clean).await);
}

#[tokio::test]
async fn a_large_service_keeps_every_rpc_and_an_rpc_its_services_options() {
    let rpc = |n| {
        format!(
            "// Does {n}. More.\nrpc R{n}(M) returns (M) {{ option (route) = '{}'; }}\n",
            "x".repeat(300)
        )
    };
    let rpcs: String = (1..=200).map(rpc).collect();
    let project = Project::new(&[(
        "a.proto",
        &format!("message M {{}} service S {{ option deprecated = true;\n{rpcs}}}"),
    )]);
    let mut client = project.client();
    let service = client.describe(json!({"name": "S"})).await;
    assert!(
        service.contains("  rpc R200(M) returns (M) {…}\n}\n") && service.contains("// Does 200.")
    );
    let one = client.describe(json!({"name": "R1"})).await;
    assert!(
        one.contains("// its service has: deprecated = true\n") && one.contains("option (route)")
    );
}
