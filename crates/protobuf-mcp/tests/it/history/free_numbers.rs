//! The next free number is one that git's history never used.

use std::fs;

use serde_json::json;

use super::clones::clone;
use crate::fixture::{Client, Project};
use crate::freshness::SETTLING;
use crate::history::{AFTER, BEFORE, commit, edited_repository, git};

async fn free(client: &mut Client, name: &str) -> String {
    let text = client.describe(json!({"name": name, "depth": 0})).await;
    let (_, rest) = text.split_once("next free number: ").unwrap();
    rest.lines().next().unwrap().to_owned()
}

#[tokio::test]
async fn a_deleted_number_is_not_offered_before_or_after_the_commit() {
    let project = Project::new(&[(
        "a.proto",
        "enum E { A = 0; B = 1; } message M { optional E a = 1; optional E b = 2; }",
    )]);
    commit(&project.root);
    project.write(
        "a.proto",
        "enum E { A = 0; } message M { optional E a = 1; } message N { optional E a = 1; }",
    );
    let mut client = project.client();
    for _ in 0..2 {
        for (name, number) in [("M", "3"), ("E", "2"), ("N", "2")] {
            assert_eq!(free(&mut client, name).await, number);
        }
        git(&project.root, "commit --allow-empty -am step");
    }
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    assert_eq!(free(&mut client, "M").await, "2");
}

#[tokio::test]
async fn a_message_keeps_its_past_through_moves_and_new_names_committed_or_not() {
    let project = edited_repository();
    commit(&project.root);
    let mut client = project.client();
    let message = |name| format!("message {name} {{ int32 a = 1; }}");
    for (emptied, path, package, name) in [
        ("a.proto", "v1/b [1].proto", "", "M"),
        ("", "v1/b [1].proto", "package p;", "M"),
        ("v1/b [1].proto", "日本語.proto", "package q;", "M"),
        ("", "日本語.proto", "package q;", "Renamed"),
        ("日本語.proto", "c.proto", "package q;", "Renamed"),
    ] {
        match emptied {
            "" => {}
            "日本語.proto" => project.write(emptied, "package q; message Stays {}"),
            _ => fs::remove_file(project.root.join(emptied)).unwrap(),
        }
        project.write(
            path,
            format!("syntax = 'proto3'; {package} {}", message(name)),
        );
        assert_eq!(free(&mut client, name).await, "3", "{path} {package}");
        commit(&project.root);
        assert_eq!(
            free(&mut client, name).await,
            "3",
            "{path} {package}, committed"
        );
    }
}

#[tokio::test]
async fn a_number_that_lived_only_on_a_merged_branch_counts_from_the_merge() {
    let project = Project::new(&[("a.proto", AFTER)]);
    commit(&project.root);
    git(&project.root, "checkout -b side");
    for text in [BEFORE, AFTER] {
        project.write("a.proto", text);
        commit(&project.root);
    }
    git(&project.root, "checkout main");
    git(&project.root, "pack-refs --all");
    let mut client = project.client();
    assert_eq!(free(&mut client, "M").await, "2");
    git(&project.root, "merge --no-ff side -m merge");
    git(&project.root, "pack-refs --all");
    assert_eq!(free(&mut client, "M").await, "3");
}

#[tokio::test]
async fn a_repeated_question_reads_no_history() {
    let project = edited_repository();
    let mut client = project.client();
    assert_eq!(free(&mut client, "M").await, "3");
    fs::remove_dir_all(project.root.join(".git/objects")).unwrap();
    assert_eq!(free(&mut client, "M").await, "3");
}

#[tokio::test]
async fn a_submodule_has_its_own_history() {
    let library = edited_repository();
    commit(&library.root);
    let project = Project::new(&[("buf.yaml", "version: v2")]);
    commit(&project.root);
    git(
        &project.root,
        &format!("submodule add {} lib", library.root.display()),
    );
    assert_eq!(free(&mut project.client(), "M").await, "3");
}

#[tokio::test]
async fn a_history_that_is_partly_absent_is_named_until_it_is_fetched() {
    for (options, limit) in [
        ("--filter=blob:none", "cannot read all"),
        ("--depth=1", "shallow"),
    ] {
        let project = edited_repository();
        commit(&project.root);
        let clone = clone(&project, options);
        let mut client = Client::of(&clone);
        let number = free(&mut client, "M").await;
        assert!(
            number.starts_with("2 (") && number.contains(limit),
            "{number}"
        );
        if limit == "shallow" {
            fs::write(clone.join("a.proto"), BEFORE.replace("= 2", "= 1")).unwrap();
            let advice = async |client: &mut Client| {
                client.call("check_project", json!({})).await.to_string()
            };
            assert!(
                advice(&mut client)
                    .await
                    .contains("next free number is 2 (unless")
            );
            git(&clone, "fetch --unshallow");
            assert!(
                advice(&mut client)
                    .await
                    .contains("next free number is 3\"")
            );
        }
    }
}

#[tokio::test]
async fn a_reply_that_offers_a_number_is_not_repeated_after_history_alone_has_changed() {
    // Detection would watch `.git`, where each look at `HEAD` is then an event.
    let project = Project::new(&[("buf.yaml", "version: v2")]);
    let branch = project.root.join(".git/refs/heads/main");
    let commits = [(AFTER, 2), (BEFORE, 3)].map(|(text, free)| {
        project.write("a.proto", text);
        commit(&project.root);
        (fs::read(&branch).unwrap(), free)
    });
    project.write("a.proto", BEFORE.replace("= 2", "= 1"));
    tokio::time::sleep(SETTLING).await;
    let mut client = project.client();
    // Another test may cause a file event in a directory above, so one round proves little.
    for (id, free) in commits.iter().cycle().take(10) {
        // git itself would open a watched directory, which is an event.
        fs::write(&branch, id).unwrap();
        // By the third call, no event waits and the reply is kept.
        for _ in 0..3 {
            let reply = client.call("check_project", json!({})).await.to_string();
            assert!(
                reply.contains(&format!("next free number is {free}")),
                "{reply}"
            );
        }
    }
}
