//! Reading a git repository changes nothing, runs nothing, and stays where it may.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mcp_kit::Transport;
use proto_index::Environment;
use protobuf_mcp::Workspace;
use serde_json::json;

use crate::breaking::{TOOL, assert_incomplete, changes};
use crate::fixture::{Client, Project};
use crate::history::{
    AFTER, BEFORE, LOST_FIELD, against, commit, edited_repository, git, since_head,
};

/// The bytes and the time of change of all that is under a directory.
fn contents(directory: &Path) -> BTreeMap<PathBuf, (Option<Vec<u8>>, SystemTime)> {
    let modified = directory.metadata().unwrap().modified().unwrap();
    let mut all = BTreeMap::from([(directory.to_owned(), (fs::read(directory).ok(), modified))]);
    for entry in fs::read_dir(directory).into_iter().flatten() {
        all.extend(contents(&entry.unwrap().path()));
    }
    all
}

#[tokio::test]
async fn nothing_in_the_working_tree_or_under_dot_git_is_touched() {
    let project = edited_repository();
    project.write("staged.proto", "message Staged {}");
    git(&project.root, "add staged.proto");
    // The index is now out of date, which `git status` and `git diff` would put right.
    project.write("staged.proto", "message Staged {}");
    let before = contents(&project.root);
    assert_eq!(since_head(&project.root).await, LOST_FIELD);
    project
        .client()
        .failure(TOOL, json!({"against": "absent"}))
        .await;
    assert_eq!(contents(&project.root), before);
}

#[tokio::test]
async fn what_is_not_a_commit_is_an_unknown_revision_even_if_it_looks_like_an_option() {
    let project = edited_repository();
    let (before, mut client) = (contents(&project.root), project.client());
    let long = "a".repeat(100_000);
    for revision in [
        "absent",
        "HEAD~5",
        "--output=written",
        "-h",
        "--",
        "--all",
        "HEAD\nHEAD",
        "HEAD:a.proto",
        ":a.proto",
        "HEAD^{tree}",
        "HEAD..main",
        "a blob 5",
        &long,
    ] {
        let message = client.failure(TOOL, json!({"against": revision})).await;
        assert!(
            message.starts_with("The repository has no commit"),
            "{message}"
        );
    }
    assert_eq!(contents(&project.root), before);
}

/// Configures a program that leaves a mark wherever git can run one, and returns the mark's path.
fn configure_programs(project: &Project, repository: &Path) -> PathBuf {
    let (program, mark) = (
        project.root.with_file_name("program"),
        project.root.with_file_name("mark"),
    );
    fs::write(
        &program,
        format!("#!/bin/sh\ntouch {}\nexit 1\n", mark.display()),
    )
    .unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    for key in [
        "core.fsmonitor",
        "core.pager",
        "pager.cat-file",
        "core.alternateRefsCommand",
        "diff.external",
        "diff.any.textconv",
        "filter.any.smudge",
        "filter.any.clean",
        "filter.any.process",
        "remote.origin.uploadpack",
    ] {
        git(repository, &format!("config {key} {}", program.display()));
    }
    fs::create_dir_all(repository.join(".git/hooks")).unwrap();
    for hook in [
        "post-checkout",
        "post-index-change",
        "reference-transaction",
        "pre-auto-gc",
    ] {
        fs::copy(&program, repository.join(".git/hooks").join(hook)).unwrap();
    }
    fs::write(repository.join(".gitattributes"), "* filter=any diff=any").unwrap();
    mark
}

#[tokio::test]
async fn no_program_that_the_repository_configures_is_run() {
    let project = edited_repository();
    let mark = configure_programs(&project, &project.root);
    assert_eq!(since_head(&project.root).await, LOST_FIELD);
    project
        .client()
        .failure(TOOL, json!({"against": ":0:a.proto"}))
        .await;
    assert!(!mark.exists());
    git(&project.root, "status");
    assert!(mark.exists(), "git itself does run them");
}

#[tokio::test]
async fn a_partial_clone_fetches_nothing() {
    let project = edited_repository();
    commit(&project.root);
    git(&project.root, "config uploadpack.allowFilter true");
    let clone = project.root.with_file_name("clone");
    git(
        &project.root,
        &format!(
            "clone --filter=blob:none file://{} ../clone",
            project.root.display()
        ),
    );
    let mark = configure_programs(&project, &clone);
    let before = contents(&clone);
    let message = Client::of(&clone)
        .failure(TOOL, json!({"against": "HEAD~1"}))
        .await;
    assert!(message.contains("partial clone"), "{message}");
    assert!(!mark.exists());
    assert_eq!(contents(&clone), before);
}

fn confined(directory: &Path) -> Client {
    let workspace = Workspace::confined(Environment::default(), Some(directory.to_owned()));
    Client::connect(workspace.unwrap(), Transport::Sse)
}

#[tokio::test]
async fn over_http_neither_against_dir_nor_a_committed_link_leads_outside() {
    let project = Project::new(&[
        ("a.proto", BEFORE),
        ("../outside/s.proto", "message Secret {}"),
    ]);
    project.link("door", "../outside");
    commit(&project.root);
    let mut client = confined(&project.root);
    let absolute = project.root.with_file_name("outside");
    for directory in [
        "..",
        "../outside",
        "../absent",
        "door",
        absolute.to_str().unwrap(),
    ] {
        let message = client
            .failure(TOOL, json!({"against_dir": directory}))
            .await;
        assert!(message.contains("it is outside"), "{message}");
    }
    fs::remove_file(project.root.join("door")).unwrap();
    project.write("a.proto", AFTER);
    let result = against(&mut client, "HEAD").await;
    assert_eq!(changes(&result), LOST_FIELD);
    assert_incomplete(&result, "it is outside");
}

#[tokio::test]
async fn over_http_a_repository_that_lies_partly_outside_is_not_read() {
    let project = edited_repository();
    project.write("sub/a.proto", AFTER);
    git(&project.root, "worktree add --detach ../linked");
    git(&project.root, "clone --shared . ../shared");
    project.link("../door/.git", "../project/.git");
    for directory in ["sub", "../linked", "../shared", "../door"] {
        let message = confined(&project.root.join(directory))
            .failure(TOOL, json!({}))
            .await;
        assert!(message.contains("lies wholly under"), "{message}");
    }
}
