//! `.protobuf-mcp.yml`.

use serde_json::json;

use crate::fixture::{CONFIG, Project};

fn project() -> Project {
    Project::new(&[
        ("top.proto", "message Top {}"),
        ("proto/a.proto", "message A {}"),
        ("proto/x/v1/b.proto", "message B {}"),
        ("proto/x/internal/c.proto", "message C {}"),
        ("../outside/d.proto", "message D {}"),
    ])
}

#[tokio::test]
async fn proto_files_takes_globs_directories_and_exclusions() {
    let project = project();
    let absolute = format!("'{}/proto/*.proto'", project.root.display());
    for (patterns, names) in [
        ("'*.proto'", "Top"),
        ("'proto/**/*.proto'", "A C B"),
        ("'**/v1/*.proto'", "B"),
        ("'./proto/*/*/*.proto', top.proto", "C B Top"),
        ("'proto/**.proto', '!**/internal/**'", "A B"),
        ("'!proto/x', 'proto/', '*.proto'", "A Top"),
        ("'proto/**', '!**/{a,b}.proto'", "C"),
        (r"'proto\x\**\*.proto'", "C B"),
        ("'!proto/x/**'", "A Top"),
        ("'proto/*/'", "C B"),
        ("'**/v1/**'", "B"),
        ("'../outside/*.proto'", "D"),
        (&absolute, "A"),
    ] {
        project.write(CONFIG, format!("proto_files: [{patterns}]"));
        project
            .schema()
            .await
            .assert_clean(&names.split(' ').collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn unquoted_globs_work_however_the_file_was_saved() {
    let project = project();
    for text in [
        "proto_files:\n  - **/*.proto\n  - !proto/x/**\n",
        "\u{feff}# 設定\r\nproto_files:\r\n- *.proto  # the top\r\n-\tproto/*.proto \r\n-\r\nimport_paths:\r\n",
        "---\nproto_files:\n  - \"**/*.proto\"\n  - '!proto/x'\nimport_paths: .\n",
    ] {
        project.write(CONFIG, text);
        project.schema().await.assert_clean(&["A", "Top"]);
    }
}

#[tokio::test]
async fn a_config_that_names_no_files_takes_all() {
    let project = project();
    for text in ["", "# nothing yet\n", "import_paths: [proto]"] {
        project.write(CONFIG, text);
        project.schema().await.assert_clean(&["A", "C", "B", "Top"]);
    }
}

#[tokio::test]
async fn a_setting_that_does_nothing_is_a_warning_that_names_it() {
    let project = project();
    for (setting, warning) in [
        (
            "]\nimport_path: [proto]",
            "unknown key `import_path` is ignored; did you mean `import_paths`?",
        ),
        ("]\nprotoFiles: []", "did you mean `proto_files`?"),
        (
            "]\nimport_paths: [absent]",
            "the import path `absent` is ignored: it does not exist",
        ),
        (
            ", 'protos/*.proto']",
            "`protos/*.proto` in proto_files matches no .proto file",
        ),
    ] {
        project.write(CONFIG, format!("proto_files: [top.proto{setting}"));
        let schema = project.schema().await;
        assert_eq!(schema.names(), ["Top"]);
        schema.assert_warns(warning);
    }
}

#[tokio::test]
async fn a_broken_config_fails_with_its_cause_until_it_is_mended() {
    let project = project();
    let mut client = project.client();
    for (text, cause) in [
        ("proto_files:\n  - a\n b: [", "line 3"),
        ("proto_files: {a: b}", "`proto_files` takes text"),
        ("proto_files: ['a[.proto']", "the pattern `a[.proto`"),
        ("encoding: klingon", "the encoding `klingon` is unknown"),
    ] {
        project.write(CONFIG, text);
        let message = client.failure("list_services", json!({})).await;
        assert!(
            message.contains(CONFIG) && message.contains(cause),
            "{message}"
        );
    }
    project.write(CONFIG, "proto_files: top.proto");
    client.schema().await.assert_clean(&["Top"]);
}

#[tokio::test]
async fn the_first_import_path_with_a_file_wins_and_the_file_is_not_listed() {
    let project = Project::new(&[
        (
            CONFIG,
            "proto_files: [a.proto]\nimport_paths: [., ../first, second, example.com/lib=third]",
        ),
        (
            "a.proto",
            "import 'id.proto'; import 'example.com/lib/t.schema'; message A { optional Id id = 1; optional T t = 2; }",
        ),
        ("../first/id.proto", "enum Id { NONE = 0; }"),
        ("second/id.proto", "message Id {}"),
        ("third/t.schema", "message T {}"),
    ]);
    let schema = project.schema().await;
    schema.assert_clean(&["A"]);
    assert_eq!(schema.field("A.id")["type"], "enum");
}

#[tokio::test]
async fn an_earlier_import_path_wins_over_the_importers_own_as_in_protoc() {
    let project = Project::new(&[
        (
            CONFIG,
            "proto_files: **/*.proto\t# all\nimport_paths: [override, base]",
        ),
        (
            "base/a.proto",
            "import 'c.proto'; message A { optional C c = 1; }",
        ),
        ("base/c.proto", "message C {}"),
        ("override/c.proto", "enum C { NONE = 0; }"),
    ]);
    assert_eq!(project.schema().await.field("A.c")["type"], "enum");
}

#[tokio::test]
async fn a_config_with_only_an_encoding_leaves_the_layout_to_detection() {
    let project = Project::new(&[
        (CONFIG, "encoding: Shift_JIS"),
        (
            "proto/a.proto",
            "import 'b.proto'; message A { optional B b = 1; }",
        ),
        ("proto/b.proto", "message B {}"),
    ]);
    project.schema().await.assert_clean(&["A", "B"]);
}
