//! Results that are kept from before an edit are those that a new server would give.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::Project;

/// In an order in which imports make no cycle, unless a file is renamed.
const FILES: &[&str] = &[
    "p/v1/a.proto",
    "q/v1/b.proto",
    "p/v1/c.proto",
    "q/v1/d.proto",
    "p/v2/e.proto",
    "r/p/v1/a.proto",
    "r/f.proto",
    "vendor/q/v1/b.proto",
];

/// Few enough that files often declare, use and disagree about the same things.
const STATEMENTS: &[&str] = &[
    "message A {}",
    "message B { int32 BadName = 1; }",
    "enum B { ZERO = 0; }",
    "option go_package = 'one';",
    "option java_package = 'two';",
    "message UsesA { p.v1.A a = 1; }",
    "message UsesB { B b = 1; }",
    "import 'google/protobuf/empty.proto'; service S { rpc M(google.protobuf.Empty) returns (Reply); } message Reply {}",
    "message Slip { Uses slip = 1; }",
    "import 'p/v1/aa.proto';",
    "import 'absent/x.proto'; message Absent { r.Thing thing = 1; }",
    "message Broken {",
    "service T { rpc M(p.v1.A) returns (p.v1.A); }",
];

const CONFIGS: &[&str] = &[
    "version: v2",
    "version: v2\nlint: {use: [BASIC], ignore: [q]}",
    "version: v2\nmodules: [{path: ., excludes: [r]}, {path: r}]",
];

#[derive(Clone, Debug)]
enum Edit {
    Write(&'static str, String),
    /// It leaves the file's package and imports as they are, unless the statement has an import.
    Append(&'static str, &'static str),
    Remove(&'static str),
    Rename(&'static str, &'static str),
}

fn write(position: usize) -> impl Strategy<Value = Edit> {
    let imports = subsequence(&FILES[..position], 0..=position.min(2));
    let kind = select(&["", "", "public"][..]);
    let package = select(&["p.v1", "p.v1", "q.v1", "p.v2", "r"][..]);
    let statements = subsequence(STATEMENTS, 0..3);
    (imports, kind, package, statements).prop_map(move |(imports, kind, package, statements)| {
        let imports = imports.iter().map(|it| format!("import {kind} '{it}';\n"));
        let (imports, body) = (imports.collect::<String>(), statements.join("\n"));
        let text = format!("syntax = 'proto3';\npackage {package};\n{imports}{body}\n");
        Edit::Write(FILES[position], text)
    })
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        16 => (0..FILES.len()).prop_flat_map(write),
        10 => (select(FILES), select(STATEMENTS)).prop_map(|(path, text)| Edit::Append(path, text)),
        2 => select(FILES).prop_map(Edit::Remove),
        2 => (select(FILES), select(FILES)).prop_map(|(from, to)| Edit::Rename(from, to)),
        2 => select(CONFIGS).prop_map(|text| Edit::Write("buf.yaml", text.to_owned())),
        1 => Just(Edit::Remove("buf.yaml")),
    ]
}

/// An edit that cannot be made, such as moving an absent file, is as good a step as any.
fn apply(project: &Project, edit: &Edit) {
    match edit {
        Edit::Write(path, text) => project.write(path, text),
        Edit::Append(path, text) => {
            let old = fs::read_to_string(project.root.join(path)).unwrap_or_default();
            project.write(path, old + text + "\n");
        }
        Edit::Remove(path) => drop(fs::remove_file(project.root.join(path))),
        Edit::Rename(from, to) => drop(fs::rename(project.root.join(from), project.root.join(to))),
    }
}

/// What the lint rules that compare files say of the file at `path`.
fn comparisons<'a>(result: &'a Value, path: &str) -> Vec<&'a Value> {
    assert!(result["next_cursor"].is_null());
    let compares = |rule: &str| {
        ["_SAME_", "_UNIQUE", "NO_IMPORT"]
            .iter()
            .any(|it| rule.contains(it))
    };
    (result["diagnostics"].as_array().into_iter().flatten())
        .filter(|row| row.get("path").unwrap_or(&row["file"]) == path)
        .filter(|row| compares(row["rule"].as_str().unwrap()))
        .collect()
}

/// Each step is an edit, and perhaps a file to check alone, with or without the whole project.
type Step = (Edit, Option<&'static str>, bool);

async fn compare(start: &[Edit], steps: &[Step]) {
    let project = Project::new(&[]);
    start.iter().for_each(|edit| apply(&project, edit));
    let mut client = project.client();
    let everything = json!({"lint": true, "limit": 1000});
    for (edit, file, is_whole) in steps {
        apply(&project, edit);
        let mut fresh = project.client();
        let whole = fresh.call("check_project", everything.clone()).await;
        if let Some(file) = file {
            let arguments = json!({"file": project.root.join(file), "lint": true, "limit": 1000});
            let alone = client.call("check_project", arguments.clone()).await;
            assert_eq!(alone, fresh.call("check_project", arguments).await);
            assert_eq!(comparisons(&alone, file), comparisons(&whole, file));
        }
        if *is_whole {
            assert_eq!(
                client.call("check_project", everything.clone()).await,
                whole
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Default::default() })]

    #[test]
    fn after_any_series_of_edits_a_check_equals_that_of_a_new_server(
        start in (0..FILES.len() - 1).map(write).collect::<Vec<_>>(),
        steps in prop::collection::vec((edit(), prop::option::of(select(FILES)), prop::bool::weighted(0.8)), 20),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(compare(&start, &steps));
    }
}
