//! Answers are never stale.

use std::fs;
use std::time::Duration;

use mcp_kit::Transport;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::json;

use crate::fixture::{CONFIG, Client, Project};
use crate::history::{commit, git};

/// Long enough for a server to trust a file's stamp, and stop comparing its content.
pub(crate) const SETTLING: Duration = Duration::from_millis(60);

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

/// A client whose server watches all that it has read, which it does from its second call, and
/// has begun to repeat its reply.
async fn watching(mut client: Client, names: &[&str]) -> Client {
    tokio::time::sleep(SETTLING).await;
    for _ in 0..3 {
        client.schema().await.assert_clean(names);
    }
    client
}

#[tokio::test]
async fn each_way_in_which_editors_save_is_seen_and_so_is_the_next_write() {
    let project = Project::new(&[("a.proto", "message A {}")]);
    let at = |path| project.root.join(path);
    let mut client = watching(project.client(), &["A"]).await;
    for (draft, backup) in [
        (Some(".a.proto.tmp"), None),
        (Some("../draft"), None),
        (Some("a.proto___jb_tmp___"), Some("a.proto___jb_old___")),
        (None, Some("a.proto~")),
    ] {
        if let Some(backup) = backup {
            fs::rename(at("a.proto"), at(backup)).unwrap();
        }
        project.write(draft.unwrap_or("a.proto"), "message B {}");
        if let Some(draft) = draft {
            fs::rename(at(draft), at("a.proto")).unwrap();
        }
        client = watching(client, &["B"]).await;
        project.write("a.proto", "message A {}");
        client = watching(client, &["A"]).await;
    }
}

#[tokio::test]
async fn an_edit_is_seen_under_the_new_name_of_its_directory() {
    let project = Project::new(&[("x/y/a.proto", "message A {}")]);
    let client = watching(project.client(), &["A"]).await;
    fs::rename(project.root.join("x"), project.root.join("z")).unwrap();
    let client = watching(client, &["A"]).await;
    project.write("z/y/a.proto", "message B {}");
    let mut client = watching(client, &["B"]).await;
    assert_eq!(client.schema().await, project.schema().await);
}

#[tokio::test]
async fn settings_are_seen_when_they_are_added_edited_and_removed() {
    let project = Project::new(&[("x/a.proto", "message A {}"), ("y/b.proto", "message B {}")]);
    let mut client = watching(project.client(), &["A", "B"]).await;
    for (path, text) in [
        (CONFIG, "proto_files: ['DIR/*.proto']"),
        ("buf.yaml", "version: v2\nmodules: [{path: DIR}]"),
    ] {
        for (directory, name) in [("x", "A"), ("y", "B")] {
            project.write(path, text.replace("DIR", directory));
            client = watching(client, &[name]).await;
        }
        fs::remove_file(project.root.join(path)).unwrap();
        client = watching(client, &["A", "B"]).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn changes_whose_events_were_lost_to_a_full_queue_are_seen() {
    let project = Project::new(&[("a.proto", "message A {}"), ("b.proto", "message B {}")]);
    let client = watching(project.client(), &["A", "B"]).await;
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    for _ in 0..limit.trim().parse().unwrap() {
        fs::File::open(project.root.join("a.proto")).unwrap();
    }
    project.write("b.proto", "message C {}");
    project.write("new/d.proto", "message D {}");
    let mut client = watching(client, &["A", "C", "D"]).await;
    project.write("new/d.proto", "message E {}");
    client.schema().await.assert_clean(&["A", "C", "E"]);
}

#[tokio::test]
async fn a_reply_is_repeated_only_for_the_same_tool_arguments_and_project() {
    let project = Project::new(&[
        ("a.proto", "message A {} message B {}"),
        ("../other/c.proto", "message C {}"),
    ]);
    let mut client = watching(project.client(), &["A", "B"]).await;
    for _ in 0..3 {
        for (tool, arguments, count) in [
            ("get_schema", json!({}), 2),
            ("get_schema", json!({"limit": 1}), 1),
            ("list_services", json!({}), 0),
        ] {
            assert_eq!(client.call(tool, arguments).await["count"], count);
        }
    }
    let other = json!({"project_path": project.root.join("../other")});
    client.call("activate_project", other).await;
    watching(client, &["C"]).await;
}

#[tokio::test]
async fn a_write_through_a_new_hard_link_outside_the_project_is_seen() {
    let project = Project::new(&[("a.proto", "message A {}")]);
    let mut client = watching(project.client(), &["A"]).await;
    fs::hard_link(project.root.join("a.proto"), project.root.join("../link")).unwrap();
    client.schema().await.assert_clean(&["A"]);
    project.write("../link", "message B {}");
    client.schema().await.assert_clean(&["B"]);
}

#[tokio::test]
async fn another_directory_in_the_place_of_one_above_the_root_is_seen() {
    let project = Project::new(&[
        ("one/up/root/a.proto", "message A {}"),
        ("two/up/root/a.proto", "message B {}"),
    ]);
    let at = |path| project.root.join(path);
    let client = watching(Client::of(&at("one/up/root")), &["A"]).await;
    fs::rename(at("one"), at("old")).unwrap();
    fs::rename(at("two"), at("one")).unwrap();
    let mut client = watching(client, &["B"]).await;
    project.write("one/up/root/a.proto", "message C {}");
    client.schema().await.assert_clean(&["C"]);
}

#[tokio::test]
async fn a_warning_comes_and_goes_with_an_edit_that_leaves_the_imports_alone() {
    let project = Project::new(&[("a.proto", "message A {}")]);
    let mut client = watching(project.client(), &["A"]).await;
    project.write("a.proto", "message A {");
    client.schema().await.assert_warns("syntax error");
    project.write("a.proto", "message B {}");
    client.schema().await.assert_clean(&["B"]);
}

#[tokio::test]
async fn a_link_in_the_place_of_the_root_is_followed() {
    let project = Project::new(&[
        ("one/a.proto", "message A {}"),
        ("two/a.proto", "message B {}"),
    ]);
    let client = watching(Client::of(&project.root.join("one")), &["A"]).await;
    fs::rename(project.root.join("one"), project.root.join("old")).unwrap();
    project.link("one", "two");
    watching(client, &["B"]).await;
}

#[tokio::test]
async fn a_change_to_the_middle_of_a_chain_of_links_is_seen() {
    let project = Project::new(&[
        ("../one/a.proto", "message A {}"),
        ("../two/a.proto", "message B {}"),
    ]);
    project.link("../links/current", "../one");
    project.link("a.proto", "../links/current/a.proto");
    let mut client = watching(project.client(), &["A"]).await;
    fs::remove_file(project.root.join("../links/current")).unwrap();
    project.link("../links/current", "../two");
    client.schema().await.assert_clean(&["B"]);
}

#[tokio::test]
async fn an_ignore_file_is_seen_when_it_appears_in_new_directories_outside_the_project() {
    let project = Project::new(&[
        (".git/HEAD", ""),
        ("a.proto", "message A {}"),
        ("b.proto", "message B {}"),
    ]);
    let environment = Environment {
        git_excludes: Some(project.root.join("../home/git/ignore")),
        ..Environment::default()
    };
    let workspace = Workspace::new(environment, Some(project.root.clone()));
    let client = Client::connect(workspace, Transport::Stdio);
    let client = watching(client, &["A", "B"]).await;
    fs::create_dir(project.root.join("../home")).unwrap();
    let mut client = watching(client, &["A", "B"]).await;
    project.write("../home/git/ignore", "b.proto");
    client.schema().await.assert_clean(&["A"]);
}

#[tokio::test]
async fn each_checkout_of_another_branch_is_seen() {
    let project = Project::new(&[("a.proto", "message A {}"), ("x/b.proto", "message B {}")]);
    commit(&project.root);
    git(&project.root, "checkout -b other");
    git(&project.root, "mv x y");
    project.write("a.proto", "message C {}");
    project.write("y/b.proto", "message D {}");
    commit(&project.root);
    let mut client = watching(project.client(), &["C", "D"]).await;
    for (branch, names) in [("main", ["A", "B"]), ("other", ["C", "D"])].repeat(2) {
        git(&project.root, &format!("checkout {branch}"));
        client = watching(client, &names).await;
    }
}

#[tokio::test]
async fn a_number_that_a_check_offers_follows_a_move_of_the_branch_that_makes_no_file_event() {
    let project = Project::new(&[("api/a.proto", "message A { optional bool a = 1; }")]);
    commit(&project.root);
    let branch = project.root.join(".git/refs/heads/main");
    let first = fs::read(&branch).unwrap();
    project.write("api/a.proto", "message A { optional bool a = 5; }");
    commit(&project.root);
    project.write(
        "api/a.proto",
        "message A { optional bool a = 1; optional bool b = 1; }",
    );
    let mut client = Client::of(&project.root.join("api"));
    for free in [6, 2] {
        for _ in 0..4 {
            let result = client.call("check_project", json!({})).await.to_string();
            assert!(
                result.contains(&format!("free number is {free}")),
                "{result}"
            );
        }
        // git itself would open directories that are watched.
        fs::write(&branch, &first).unwrap();
    }
}

#[tokio::test]
async fn a_module_is_seen_when_it_enters_and_leaves_the_cache_of_buf() {
    let project = Project::new(&[
        ("buf.yaml", "version: v2\ndeps: [buf.build/acme/money]"),
        (
            "buf.lock",
            "version: v2\ndeps: [{name: buf.build/acme/money, commit: c0}]",
        ),
        ("a.proto", "import 'acme/money.proto'; message A {}"),
        ("../download/files/acme/money.proto", "package acme;"),
    ]);
    let at = |path| project.root.join(path);
    let environment = Environment {
        buf_cache: Some(project.root.with_file_name("cache")),
        ..Environment::default()
    };
    let workspace = Workspace::new(environment, Some(project.root.clone()));
    let mut client = Client::connect(workspace, Transport::Stdio);
    let module = at("../cache/v3/modules/b5/buf.build/acme/money/c0");
    for _ in 0..2 {
        client.schema().await.assert_warns("import not found");
        fs::create_dir_all(module.parent().unwrap()).unwrap();
    }
    client.schema().await.assert_warns("import not found");
    fs::rename(at("../download"), module).unwrap();
    let mut client = watching(client, &["A"]).await;
    fs::remove_dir_all(at("../cache")).unwrap();
    client.schema().await.assert_warns("import not found");
}

#[derive(Clone, Debug)]
enum Edit {
    Write(&'static str, &'static str),
    Remove(&'static str),
    Rename(&'static str, &'static str),
    Link(&'static str, &'static str),
    HardLink(&'static str, &'static str),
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
    "../elsewhere/b.proto",
];
const DIRECTORIES: &[&str] = &["x", "x/y", "z", "../lib", "../elsewhere"];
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
        2 => (select(FILES), select(FILES)).prop_map(|(path, to)| Edit::HardLink(path, to)),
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
        Edit::HardLink(path, target) => fs::create_dir_all(at(path).parent().unwrap())
            .and_then(|()| fs::hard_link(at(target), at(path))),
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
                // What the first call reads is watched from the second on.
                let mut fresh = project.client();
                for tool in ["get_schema", "check_project"] {
                    assert_eq!(client.call(tool, json!({})).await, fresh.call(tool, json!({})).await);
                }
            }
        });
    }
}
