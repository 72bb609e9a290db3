//! How `find_breaking_changes` reads a git repository.

mod clones;
mod free_numbers;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::breaking::{TOOL, assert_incomplete, changes};
use crate::fixture::{CONFIG, Client, Project};

pub(crate) const BEFORE: &str = "syntax = 'proto3'; message M { int32 a = 1; int32 b = 2; }";
pub(crate) const AFTER: &str = "syntax = 'proto3'; message M { int32 a = 1; }";
pub(crate) const LOST_FIELD: [&str; 1] = ["FIELD_NO_DELETE M.b"];

pub(crate) fn git(directory: &Path, arguments: &str) {
    let output = Command::new("git")
        .current_dir(directory)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args([
            "-c",
            "protocol.file.allow=always",
            "-c",
            "maintenance.auto=false",
        ])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

pub(crate) fn commit(directory: &Path) {
    for arguments in ["init -b main", "add -A", "commit -m step"] {
        git(directory, arguments);
    }
}

/// A repository in which a field was deleted since the last commit.
pub(crate) fn edited_repository() -> Project {
    let project = Project::new(&[("a.proto", BEFORE)]);
    commit(&project.root);
    project.write("a.proto", AFTER);
    project
}

pub(crate) async fn against(client: &mut Client, revision: &str) -> Value {
    client
        .call(TOOL, json!({"against": revision, "level": "source"}))
        .await
}

/// The changes since `HEAD`, which must come without a warning.
pub(crate) async fn since_head(directory: &Path) -> Vec<String> {
    let result = against(&mut Client::of(directory), "HEAD").await;
    assert_eq!(result["warnings"], Value::Null, "{result}");
    changes(&result)
}

/// From the executable, with these variables set.
fn call_with(project: &Project, variables: &[(&str, &Path)]) -> Value {
    let mut server = Command::new(env!("CARGO_BIN_EXE_protobuf-mcp"))
        .arg("server")
        .current_dir(&project.root)
        .envs(variables.iter().copied())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let params = json!({"name": TOOL, "arguments": {"level": "source"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    writeln!(server.stdin.take().unwrap(), "{call}").unwrap();
    let reply: Value = serde_json::from_slice(&server.wait_with_output().unwrap().stdout).unwrap();
    serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn a_revision_is_named_as_in_git_and_every_edit_and_commit_is_seen_at_once() {
    let project = edited_repository();
    let mut client = project.client();
    git(&project.root, "tag -a v1 -m release");
    assert_eq!(
        changes(&client.call(TOOL, json!({"level": "source"})).await),
        LOST_FIELD
    );
    commit(&project.root);
    git(&project.root, "gc");
    for revision in ["HEAD", "main", "@"] {
        assert_eq!(against(&mut client, revision).await["total"], 0);
    }
    for revision in ["v1", "HEAD~1", "main^", "main@{1}"] {
        assert_eq!(changes(&against(&mut client, revision).await), LOST_FIELD);
    }
    project.write("a.proto", BEFORE);
    assert_eq!(against(&mut client, "v1").await["total"], 0);
    fs::remove_file(project.root.join("a.proto")).unwrap();
    assert_eq!(
        changes(&against(&mut client, "v1").await),
        ["FILE_NO_DELETE a.proto"]
    );
}

#[tokio::test]
async fn no_repository_no_commit_and_no_git_each_have_their_own_error() {
    let project = Project::new(&[("a.proto", BEFORE)]);
    let mut client = project.client();
    assert!(
        client
            .failure(TOOL, json!({}))
            .await
            .contains("is not in a git repository")
    );
    git(&project.root, "init");
    assert!(
        client
            .failure(TOOL, json!({}))
            .await
            .contains("no commits yet")
    );
    commit(&project.root);
    let result = call_with(&project, &[("PATH", &project.root)]);
    assert!(
        result["message"]
            .as_str()
            .unwrap()
            .starts_with("Cannot run git"),
        "{result}"
    );
}

#[test]
fn the_variables_that_a_hook_inherits_do_not_lead_to_another_repository() {
    let (project, other) = (edited_repository(), Project::new(&[("a.proto", AFTER)]));
    commit(&other.root);
    let result = call_with(&project, &[("GIT_DIR", &other.root.join(".git"))]);
    assert_eq!(changes(&result), LOST_FIELD);
}

#[tokio::test]
async fn a_project_may_be_a_subdirectory_that_imports_from_beside_it() {
    let user = |name| format!("syntax = 'proto3'; import 'a.proto'; message U {{ {name} m = 1; }}");
    let project = Project::new(&[
        (
            "api/.protobuf-mcp.yml",
            "proto_files: ['*.proto']\nimport_paths: [., ../shared]",
        ),
        ("api/user.proto", &user("M")),
        ("shared/a.proto", BEFORE),
        ("other/o.proto", "message Other {}"),
    ]);
    commit(&project.root);
    project.write("shared/a.proto", AFTER);
    project.write("other/o.proto", "");
    assert_eq!(since_head(&project.root.join("api")).await, LOST_FIELD);

    project.write("new/n.proto", BEFORE);
    let result = against(&mut Client::of(&project.root.join("new")), "HEAD").await;
    assert_incomplete(&result, "no .proto file");
}

#[tokio::test]
async fn a_linked_worktree_is_compared_with_its_own_head() {
    let project = edited_repository();
    commit(&project.root);
    git(&project.root, "worktree add ../linked HEAD~1");
    project.write("../linked/a.proto", AFTER);
    assert_eq!(
        since_head(&project.root.with_file_name("linked")).await,
        LOST_FIELD
    );
}

#[tokio::test]
async fn a_repository_may_name_its_objects_by_sha256() {
    let project = Project::new(&[("api/a.proto", BEFORE)]);
    git(&project.root, "init --object-format=sha256");
    commit(&project.root);
    project.write("api/a.proto", AFTER);
    assert_eq!(since_head(&project.root).await, LOST_FIELD);
}

#[tokio::test]
async fn links_are_followed_as_they_were_in_the_commit() {
    let project = Project::new(&[
        ("buf.yaml", "version: v2\nmodules: [{path: api}]"),
        ("v1/a.proto", BEFORE),
        ("v2/a.proto", AFTER),
    ]);
    project.link("api/current", "../v1");
    project.link("api/circle", "circle");
    project.link("../door", "project");
    commit(&project.root);
    fs::remove_file(project.root.join("api/current")).unwrap();
    project.link("api/current", "../v2");
    assert_eq!(
        since_head(&project.root.with_file_name("door")).await,
        LOST_FIELD
    );
}

#[tokio::test]
async fn each_version_is_read_with_its_own_config() {
    for (file, config) in [
        ("buf.yaml", "version: v2\nmodules: [{path: DIR}]"),
        (CONFIG, "proto_files: [DIR/*.proto]\nimport_paths: [DIR]"),
    ] {
        let project = Project::new(&[
            (file, &config.replace("DIR", "proto")),
            ("proto/a.proto", BEFORE),
            ("junk/j.proto", "{"),
        ]);
        commit(&project.root);
        fs::remove_dir_all(project.root.join("proto")).unwrap();
        project.write(file, config.replace("DIR", "api"));
        project.write("api/a.proto", AFTER);
        assert_eq!(since_head(&project.root).await, LOST_FIELD);
    }
}

#[tokio::test]
async fn a_file_that_a_new_config_leaves_out_is_not_taken_for_deleted() {
    let project = Project::new(&[("a.proto", BEFORE), ("third_party/t.proto", "message T {}")]);
    commit(&project.root);
    project.write(CONFIG, "proto_files: [a.proto]");
    let result = against(&mut project.client(), "HEAD").await;
    assert_eq!(result["total"], 0);
    assert_incomplete(&result, "not compared: third_party/t.proto");
}

const DEPENDENCY: &str = "syntax = 'proto3'; package dep; enum Kind { A = 0; B = 1; }";
const USER: &str = "syntax = 'proto3'; import 'dep.proto'; message U { dep.Kind kind = 1; }";
const USER_CONFIG: &str = "proto_files: [user.proto]\nimport_paths: [., deps]";

#[tokio::test]
async fn a_dependency_that_git_ignores_serves_both_versions() {
    for config in [CONFIG, "unused"] {
        let project = Project::new(&[
            (config, USER_CONFIG),
            (".gitignore", "deps"),
            ("deps/dep.proto", DEPENDENCY),
            ("user.proto", USER),
        ]);
        commit(&project.root);
        project.write("user.proto", USER.replace("dep.Kind", "optional dep.Kind"));
        assert_eq!(
            since_head(&project.root).await,
            ["FIELD_SAME_CARDINALITY U.kind"]
        );
    }
}

#[tokio::test]
async fn an_update_of_an_ignored_dependency_reaches_the_version_that_is_kept_in_memory() {
    let project = Project::new(&[
        (CONFIG, USER_CONFIG),
        (".gitignore", "deps"),
        ("user.proto", USER),
    ]);
    commit(&project.root);
    let mut client = project.client();
    assert_eq!(against(&mut client, "HEAD").await["total"], 0);
    for dependency in [DEPENDENCY, &DEPENDENCY.replace("B = 1;", "")] {
        project.write("deps/dep.proto", dependency);
        let result = against(&mut client, "HEAD").await;
        assert_eq!(
            (&result["total"], &result["warnings"]),
            (&json!(0), &Value::Null)
        );
    }
}

#[tokio::test]
async fn a_submodule_is_read_at_the_commit_that_was_recorded() {
    let project = Project::new(&[
        (CONFIG, USER_CONFIG),
        ("user.proto", USER),
        ("../library/dep.proto", DEPENDENCY),
    ]);
    commit(&project.root.with_file_name("library"));
    git(&project.root, "init");
    git(&project.root, "submodule add ../library deps");
    commit(&project.root);
    assert_eq!(since_head(&project.root).await, [""; 0]);
    project.write("deps/dep.proto", DEPENDENCY.replace("B = 1;", ""));
    commit(&project.root.join("deps"));
    assert_eq!(
        since_head(&project.root).await,
        ["ENUM_VALUE_NO_DELETE dep.Kind.B"]
    );

    git(&project.root, "submodule deinit --force deps");
    let result = against(&mut project.client(), "HEAD").await;
    assert_eq!(result["total"], 0);
    assert!(
        result["warnings"]
            .to_string()
            .contains("import not found: dep.proto")
    );
}

#[tokio::test]
async fn a_branch_that_has_gone_on_is_named_with_the_commit_to_compare_with() {
    let project = Project::new(&[("a.proto", AFTER)]);
    commit(&project.root);
    project.write("a.proto", BEFORE);
    commit(&project.root);
    git(&project.root, "checkout -b topic HEAD~1");
    let mut client = project.client();
    let result = against(&mut client, "main").await;
    assert_eq!(changes(&result), LOST_FIELD);
    let (_, fork_point) = (result["warnings"][0]
        .as_str()
        .unwrap()
        .split_once("against="))
    .unwrap();
    assert_eq!(against(&mut client, fork_point).await["total"], 0);

    git(&project.root, "merge main");
    project.write("a.proto", AFTER);
    let result = against(&mut client, "main").await;
    assert_eq!(
        (&result["total"], &result["warnings"]),
        (&json!(1), &Value::Null)
    );
}

#[tokio::test]
async fn a_clone_within_the_project_is_named_as_not_compared() {
    let project = Project::new(&[("own.proto", "")]);
    commit(&project.root);
    project.write("api/v1/a.proto", BEFORE);
    commit(&project.root.join("api"));
    project.write("api/v1/a.proto", AFTER);
    let result = against(&mut project.client(), "HEAD").await;
    let warning = result["warnings"][0].as_str().unwrap();
    assert!(warning.ends_with("project_path: api"), "{result}");
    assert_eq!(since_head(&project.root.join("api")).await, LOST_FIELD);
}

#[tokio::test]
async fn three_dots_mean_the_commit_at_which_two_branches_part() {
    let project = Project::new(&[("a.proto", BEFORE)]);
    commit(&project.root);
    project.write("a.proto", BEFORE.replace('}', "int32 c = 3; }"));
    commit(&project.root);
    git(&project.root, "checkout -b side HEAD~");
    project.write("a.proto", AFTER);
    commit(&project.root);
    let mut client = project.client();
    for (against, total) in [
        ("main", 2),
        ("main...HEAD", 1),
        ("main...", 1),
        ("side...main", 1),
    ] {
        let result = client
            .call(TOOL, json!({"against": against, "level": "wire"}))
            .await;
        assert_eq!(result["total"], total, "{against}: {result}");
    }
    let message = client
        .failure(TOOL, json!({"against": "gone...HEAD"}))
        .await;
    assert!(message.contains("has no commit"), "{message}");
}
