//! Answers are never stale.

use std::fs;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::fixture::{CONFIG, Project};

/// Long enough for a server to trust a file's stamp, and stop comparing its content.
const SETTLING: Duration = Duration::from_millis(60);

#[tokio::test]
async fn an_edit_that_keeps_the_size_and_the_modification_time_is_seen() {
    let project = Project::new(&[("a.proto", "message M0 {}")]);
    let path = project.root.join("a.proto");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    let mut client = project.client();
    for n in 1..10 {
        project.write("a.proto", format!("message M{n} {{}}"));
        fs::File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(modified)
            .unwrap();
        if n % 3 == 0 {
            tokio::time::sleep(SETTLING).await;
        }
        client.schema().await.assert_clean(&[&format!("M{n}")]);
    }
}

#[tokio::test]
async fn deleting_the_last_file_gives_an_empty_answer_that_says_why() {
    let project = Project::new(&[("a.proto", "message A {}")]);
    let mut client = project.client();
    client.schema().await.assert_clean(&["A"]);
    fs::remove_file(project.root.join("a.proto")).unwrap();
    client.schema().await.assert_warns("No .proto files found");
}

#[derive(Clone, Debug)]
enum Edit {
    Write(&'static str, &'static str),
    Remove(&'static str),
    Rename(&'static str, &'static str),
    Link(&'static str, &'static str),
    Settle,
}

const FILES: &[&str] = &[
    "a.proto",
    "b.proto",
    "x/a.proto",
    "x/b.proto",
    "x/y/b.proto",
    "vendor/b.proto",
    "../lib/b.proto",
];
const DIRECTORIES: &[&str] = &["x", "x/y", "z", "../lib"];
const SOURCES: &[&str] = &[
    "import 'b.proto'; message A { optional B b = 1; }",
    "import 'y/b.proto'; message A { optional B b = 2; }",
    "import public 'z/b.proto'; service S { rpc M(B) returns (B); }",
    "message B {         }",
    "enum B { VALUE = 0; }",
    "// 本\nmessage B {",
];
const SETTINGS: &[(&str, &str)] = &[
    (
        CONFIG,
        "proto_files: ['*.proto']\nimport_paths: [x, ../lib, z]",
    ),
    (
        CONFIG,
        "proto_files: ['**/*.proto', '!x/y']\nencoding: Shift_JIS",
    ),
    (CONFIG, "proto_files: ["),
    ("buf.yaml", "version: v2\nmodules: [{path: x}]"),
    ("x/buf.yaml", "version: v1"),
    (".gitignore", "y/"),
    (".gitignore", "a.*"),
    ("x/CACHEDIR.TAG", ""),
];

fn edit() -> impl Strategy<Value = Edit> {
    let settings_file = select(SETTINGS).prop_map(|(path, _)| path);
    prop_oneof![
        16 => (select(FILES), select(SOURCES)).prop_map(|(path, text)| Edit::Write(path, text)),
        4 => select(SETTINGS).prop_map(|(path, text)| Edit::Write(path, text)),
        8 => prop_oneof![select(FILES), select(DIRECTORIES), settings_file].prop_map(Edit::Remove),
        3 => (select(FILES), select(FILES)).prop_map(|(from, to)| Edit::Rename(from, to)),
        3 => (select(DIRECTORIES), select(DIRECTORIES)).prop_map(|(from, to)| Edit::Rename(from, to)),
        4 => prop_oneof![(select(FILES), select(FILES)), (select(DIRECTORIES), select(DIRECTORIES))].prop_map(|(path, to)| Edit::Link(path, to)),
        1 => Just(Edit::Settle),
    ]
}

/// An edit that cannot be made, such as moving an absent file, is as good a step as any.
fn apply(project: &Project, edit: &Edit) -> std::io::Result<()> {
    let at = |path: &str| project.root.join(path);
    let remove = |path: &str| fs::remove_file(at(path)).or_else(|_| fs::remove_dir_all(at(path)));
    match *edit {
        Edit::Write(path, text) => {
            fs::create_dir_all(at(path).parent().unwrap()).and_then(|()| fs::write(at(path), text))
        }
        Edit::Remove(path) => remove(path),
        Edit::Rename(from, to) => fs::rename(at(from), at(to)),
        Edit::Link(path, target) => {
            let _ = remove(path);
            std::os::unix::fs::symlink(at(target), at(path))
        }
        Edit::Settle => {
            std::thread::sleep(SETTLING);
            Ok(())
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Default::default() })]

    #[test]
    fn after_any_series_of_edits_the_answers_equal_those_of_a_fresh_load(steps in prop::collection::vec(prop::collection::vec(edit(), 1..3), 1..25)) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let project = Project::new(&[]);
            let mut client = project.client();
            for edits in &steps {
                for edit in edits {
                    let _ = apply(&project, edit);
                }
                assert_eq!(client.call("get_schema", json!({})).await, project.client().call("get_schema", json!({})).await);
            }
        });
    }
}
