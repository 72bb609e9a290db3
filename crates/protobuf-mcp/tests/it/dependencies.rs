//! Dependencies that are built in, undeclared or absent, and import names that clash.

use mcp_kit::Transport;
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::json;

use crate::fixture::{CONFIG, Client, Project};

const GOOGLEAPIS: &str = "version: v2\ndeps: [buf.build/googleapis/googleapis]";

/// The text of each `.proto` file follows a `syntax` line.
fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    for (path, text) in files {
        match path.ends_with(".proto") {
            true => project.write(path, format!("syntax = \"proto3\";\n{text}")),
            false => project.write(path, text),
        }
    }
    project
}

fn lock(modules: &[&str]) -> String {
    let entry = |name| format!("  - name: buf.build/{name}\n    commit: c0\n");
    format!(
        "version: v2\ndeps:\n{}",
        String::from_iter(modules.iter().map(entry))
    )
}

/// With buf's cache beside the project.
fn client(project: &Project) -> Client {
    let environment = Environment {
        buf_cache: Some(project.root.with_file_name("cache")),
        git_excludes: None,
    };
    let workspace = Workspace::new(environment, Some(project.root.clone()));
    Client::connect(workspace, Transport::Stdio)
}

async fn findings(project: &Project) -> Vec<String> {
    let result = client(project)
        .call("check_project", json!({"lint": false}))
        .await;
    assert_eq!(result["warnings"], json!(null));
    let rows = result["diagnostics"].as_array().unwrap().iter();
    rows.map(|it| {
        let [file, severity, message] =
            ["file", "severity", "message"].map(|key| it[key].as_str().unwrap());
        format!("{file}:{}: {severity}: {message}", it["line"])
    })
    .collect()
}

/// Checks that there is a finding for each text, in order, and that it holds that text.
async fn assert_finds(project: &Project, texts: &[&str]) {
    let found = findings(project).await;
    let holds = found
        .iter()
        .zip(texts)
        .all(|(finding, text)| finding.contains(text));
    assert!(found.len() == texts.len() && holds, "{found:#?}");
}

#[tokio::test]
async fn every_built_in_file_is_valid_as_a_projects_own() {
    let table = include_str!("../../../proto/index/data/dependencies.table");
    let files = table[2..]
        .split("\n# ")
        .map(|it| it.split_once('\n').unwrap());
    assert_finds(&Project::new(&Vec::from_iter(files)), &[]).await;
}

#[tokio::test]
async fn a_built_in_dependency_resolves_and_is_named_but_not_listed_or_warned_of() {
    let text = "import 'google/type/money.proto'; message A { google.type.Money m = 1; }";
    let locked = lock(&["googleapis/googleapis"]);
    let project = project(&[
        ("buf.yaml", GOOGLEAPIS),
        ("buf.lock", &locked),
        ("a.proto", text),
    ]);
    let mut client = client(&project);
    client.schema().await.assert_clean(&["A"]);
    assert_eq!(
        client.call("check_project", json!({"lint": false})).await["message"],
        "Checked 1 file: 0 errors, 0 warnings. Used built-in copies of googleapis"
    );
    let described = client.describe(json!({"name": "google.type.Money"})).await;
    assert!(described.contains("a built-in copy") && described.contains("int32 nanos = 3;"));
}

#[tokio::test]
async fn an_own_or_cached_copy_wins_and_what_the_cached_one_lacks_is_missing() {
    let text = "import 'google/type/money.proto'; message A { google.type.Yen y = 1; }";
    let copy = "package google.type; message Yen {}";
    let own = project(&[("a.proto", text), ("third/google/type/money.proto", copy)]);
    assert_finds(&own, &[]).await;

    let cached = project(&[
        ("buf.yaml", GOOGLEAPIS),
        ("buf.lock", &lock(&["googleapis/googleapis"])),
        ("a.proto", text),
        ("b.proto", "import 'google/type/date.proto';"),
        (
            "../cache/v3/modules/b5/buf.build/googleapis/googleapis/c0/files/google/type/money.proto",
            copy,
        ),
    ]);
    assert_finds(
        &cached,
        &["b.proto:2: error: import \"google/type/date.proto\" was not found"],
    )
    .await;
}

#[tokio::test]
async fn a_copy_of_one_validator_is_not_taken_for_the_other() {
    for (copy, package, import, name) in [
        ("validate", "validate", "buf/validate", "buf.validate.Rule"),
        (
            "buf/validate",
            "buf.validate",
            "validate",
            "validate.FieldRules",
        ),
    ] {
        let project = project(&[
            (
                &format!("{copy}/validate.proto"),
                &format!("package {package};"),
            ),
            (
                "a.proto",
                &format!("import '{import}/validate.proto'; message A {{ {name} r = 1; }}"),
            ),
        ]);
        assert_finds(&project, &["its real build will need it"]).await;
    }
}

#[tokio::test]
async fn a_near_miss_is_an_error_and_what_another_version_may_have_is_a_warning() {
    let text = r#"import "google/api/annotations.proto"; import "google/api/field_behavior.proto";
import "buf/validate/validate.proto";
service S { rpc Get(A) returns (A) { option (google.api.http) = { pots: "/a" }; } }
message A {
  string a = 1 [(google.api.field_behavior) = REQIRED];
  string b = 2 [(buf.validate.field).string.min_ln = 1];
  string c = 3 [(google.api.field_behaviour) = REQUIRED];
  string d = 4 [(google.api.resource_reference).type = "x"];
  string e = 5 [(buf.validate.field).string.min_len = "x"];
  string f = 6 [(google.api.field_behavior) = WRITE_TWICE];
  string g = 7 [(buf.validate.field).string.palindrome = true];
  string h = 8 [(buf.validate.field) = { string: { palindrome: true } }];
  string i = 9 [(buf.validate.field).ignore = IGNORE_IF_DEFAULT_VALUE];
  string j = 10 [(google.api.sensitivity) = 1];
}"#;
    let project = project(&[
        (
            "go.mod",
            "google.golang.org/genproto/googleapis/api\nbuf.build/go/protovalidate",
        ),
        ("a.proto", text),
        ("b.proto", "import 'google/api/anotations.proto';"),
        ("c.proto", "import 'google/api/telemetry.proto';"),
    ]);
    insta::assert_snapshot!(findings(&project).await.join("\n"));

    let projects = proto_index::Projects::new(Environment::default());
    let index = projects.open(&project.root).unwrap().index().unwrap();
    let fixes = index.check(None).iter().flat_map(|it| {
        it.fix.iter().map(|edit| {
            let [start, end] = edit.range(it.file(&index));
            (start.line, end.column - start.column, edit.text.as_str())
        })
    });
    let fixes: Vec<_> = fixes.collect();
    for fix in [
        (4, 4, "post"),
        (6, 7, "REQUIRED"),
        (7, 6, "min_len"),
        (8, 15, "field_behavior"),
        (2, 29, "\"google/api/annotations.proto\""),
    ] {
        assert!(fixes.contains(&fix), "{fix:?} is not in {fixes:?}");
    }
}

#[tokio::test]
async fn a_known_name_that_is_cut_short_or_a_level_too_high_is_an_error() {
    let text = "import 'buf/validate/validate.proto'; message A {
  string a = 1 [(buf.validate.field).min_len = 1];
  string b = 2 [(buf.validate.field).str.min_len = 1];
  string c = 3 [(buf.validate.field).ignore = ALWAYS];
  int32 d = 4 [(buf.validate.field).int32.tg = 1];
}";
    let project = project(&[("go.mod", "protovalidate"), ("a.proto", text)]);
    let hints = [
        "it is a field of `string`, `bytes`",
        "the nearest: `string`",
        "the nearest: `IGNORE_ALWAYS`",
        "the nearest: `gt`",
    ];
    assert_finds(&project, &hints).await;
    assert_finds(&project, &[": error: "; 4]).await;
}

#[tokio::test]
async fn a_built_in_file_under_another_path_is_an_absent_dependency_and_has_no_fix() {
    let text = "import 'example.com/fork/protobuf/gogoproto/gogo.proto';";
    let project = project(&[("a.proto", text), ("b.proto", text)]);
    assert_finds(
        &project,
        &["(in 2 files) was not found; add the missing root"],
    )
    .await;
    let result = client(&project).call("check_project", json!({})).await;
    assert_eq!(result["diagnostics"][0].get("fix"), None);
}

#[tokio::test]
async fn an_undeclared_dependency_is_one_warning() {
    let uses = |name| {
        format!("import 'google/type/date.proto'; message {name} {{ google.type.Date d = 1; }}")
    };
    let locked = lock(&["googleapis/googleapis"]);
    for (settings, expected) in [
        (
            &[("buf.yaml", GOOGLEAPIS)][..],
            &["run `buf dep update`"][..],
        ),
        (&[("buf.yaml", "version: v2"), ("buf.lock", &locked)], &[]),
        (&[("pom.xml", "proto-google-common-protos")], &[]),
        (
            &[],
            &["a.proto:2: warning: \"google/type/date.proto\" is built in here"],
        ),
        (
            &[("buf.yaml", "version: v2"), ("go.mod", "googleapis")],
            &["add buf.build/googleapis/googleapis to `deps`"],
        ),
    ] {
        let project = project(
            &[
                settings,
                &[("a.proto", &uses("A")), ("b.proto", &uses("B"))],
            ]
            .concat(),
        );
        assert_finds(&project, expected).await;
    }
}

#[tokio::test]
async fn each_absent_module_is_one_error_that_says_how_to_fetch_it() {
    let project = project(&[
        (
            "api/buf.yaml",
            "version: v2\ndeps: [buf.build/acme/money:v1, buf.build/acme/auth]",
        ),
        (
            "api/buf.lock",
            &lock(&["acme/money", "acme/unused", "googleapis/googleapis"]),
        ),
        (
            "api/acme/shop/v1/a.proto",
            "import 'acme/money/v1/a.proto';\nimport 'acme/auth/v1/key.proto';",
        ),
        (
            "api/acme/shop/v1/b.proto",
            "import 'acme/money/v1/a.proto';\nimport 'acme/money/v1/rate.proto';",
        ),
        (
            "api/acme/shop/v1/c.proto",
            "import 'acme/shop/v1/deleted.proto';\nimport 'acme/shp/v1/a.proto';",
        ),
    ]);
    insta::assert_snapshot!(findings(&project).await.join("\n"));
    let arguments = json!({"file": "b.proto", "lint": false});
    assert_eq!(
        client(&project).call("check_project", arguments).await["errors"],
        1
    );
}

#[tokio::test]
async fn a_missing_import_is_warned_of_only_where_it_bears_on_the_answer() {
    let text = "import 'coins/coin.proto'; message Price { coins.Coin c = 1; } message Tag {}";
    let project = project(&[("a.proto", text)]);
    let mut client = client(&project);
    for (tool, arguments, is_warned) in [
        ("describe_symbol", json!({}), true),
        ("describe_symbol", json!({"name": "Price"}), true),
        ("describe_symbol", json!({"name": "a.proto"}), true),
        ("describe_symbol", json!({"name": "Coin"}), true),
        ("describe_symbol", json!({"name": "Tag"}), false),
        ("get_schema", json!({}), true),
        ("get_schema", json!({"name": "Price"}), true),
        ("get_schema", json!({"name": "Coin"}), true),
        ("get_schema", json!({"name": "Tag"}), false),
        ("search_symbols", json!({"query": "wallet"}), true),
        ("search_symbols", json!({"query": "price"}), false),
        ("find_references", json!({"name": "Tag"}), false),
    ] {
        let outcome = client.0.call(tool, arguments.clone()).await;
        let has_warning = outcome.text().contains("import not found");
        assert_eq!(has_warning, is_warned, "{tool} {arguments}");
    }
}

#[tokio::test]
async fn modules_that_cannot_be_told_apart_share_one_error() {
    let project = project(&[
        ("buf.yaml", "version: v2"),
        (
            "buf.lock",
            &lock(&["acme/auth", "acme/money", "googleapis/googleapis"]),
        ),
        (
            "a.proto",
            "import 'coins/coin.proto'; import 'money/rate.proto';",
        ),
    ]);
    assert_finds(
        &project,
        &["to fetch buf.build/acme/auth, buf.build/acme/money into"],
    )
    .await;
}

#[tokio::test]
async fn names_in_the_projects_own_packages_are_judged_while_a_dependency_is_absent() {
    let text = "package acme.shop; import 'acme/money/coin.proto'; import 'acme/user/user.proto';
message A {
  Gone a = 1;
  Gone.Inner b = 2;
  acme.user.Gone c = 3;
  user.Gone d = 4;
  .acme.shop.Gone e = 5 [(gone) = 1];
  acme.money.Coin f = 6 [(acme.money.precise) = true];
  money.Coin g = 7;
  Money.Coin h = 8;
}";
    let project = project(&[
        ("acme/shop/a.proto", text),
        ("acme/user/user.proto", "package acme.user; message User {}"),
    ]);
    let lines = [
        ":4: error",
        ":5: error",
        ":6: error",
        ":7: error",
        ":8: error: type",
        ":8: error: option",
    ];
    assert_finds(
        &project,
        &[&lines[..], &["\"acme/money/coin.proto\" was not found"]].concat(),
    )
    .await;
}

#[tokio::test]
async fn adding_the_missing_root_to_import_paths_loses_no_other() {
    for settings in [
        &[("buf.yaml", "version: v2\nmodules: [{path: api/proto}]")][..],
        &[("api/buf.yaml", "version: v2\nmodules: [{path: proto}]")],
        &[],
    ] {
        let files = [
            (
                "api/proto/shop/a.proto",
                "import 'shop/b.proto'; import 'coins/c.proto'; message A { B b = 1; coins.C c = 2; }",
            ),
            ("api/proto/shop/b.proto", "message B {}"),
            ("../third/coins/c.proto", "package coins; message C {}"),
        ];
        let project = project(&[settings, &files].concat());
        assert_finds(&project, &["add the missing root to import_paths"]).await;
        project.write(CONFIG, "import_paths: [../third]");
        assert_finds(&project, &[]).await;
    }
}

#[tokio::test]
async fn a_stated_root_wins_over_an_inferred_one() {
    let project = project(&[
        (CONFIG, "import_paths: [../third]"),
        ("a.proto", "import 'c.proto'; message A { Stated s = 1; }"),
        ("c.proto", "message Inferred {}"),
        ("../third/c.proto", "message Stated {}"),
    ]);
    assert_finds(&project, &[]).await;
}

#[tokio::test]
async fn two_files_of_one_import_name_are_named_as_the_clash() {
    let files = [
        ("x/one/common.proto", "message One {}"),
        ("x/two/common.proto", "message Two {}"),
        (
            "x/two/user.proto",
            "import 'common.proto'; message User { Two two = 1; }",
        ),
    ];
    let clash = "x/one/common.proto and x/two/common.proto are both imported as \"common.proto\"";
    let (error, warning) = (format!("error: {clash}"), format!("warning: {clash}"));
    let hidden = "it is in x/two/common.proto, but \"common.proto\" imports x/one/common.proto";
    for (settings, expected) in [
        (
            &[(
                "buf.yaml",
                "version: v2\nmodules: [{path: x/one}, {path: x/two}]",
            )][..],
            &[&error, hidden][..],
        ),
        (
            &[
                ("x/buf.work.yaml", "version: v1\ndirectories: [one, two]"),
                ("x/one/buf.yaml", "version: v1"),
            ],
            &[&error],
        ),
        (
            &[(CONFIG, "proto_files: [x]\nimport_paths: [x/one, x/two]")],
            &[hidden, &warning],
        ),
        (
            &[
                ("x/one/buf.yaml", "version: v2"),
                ("x/two/buf.yaml", "version: v2"),
            ],
            &[],
        ),
    ] {
        assert_finds(&project(&[settings, &files].concat()), expected).await;
    }
}
