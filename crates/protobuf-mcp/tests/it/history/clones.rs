//! Clones that have only a part of the files or of the history.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::breaking::{TOOL, changes};
use crate::fixture::{Client, Project};
use crate::history::{AFTER, BEFORE, LOST_FIELD, against, commit, edited_repository, git};

pub(crate) fn clone(project: &Project, options: &str) -> PathBuf {
    git(&project.root, "config uploadpack.allowFilter true");
    git(
        &project.root,
        &format!("clone {options} file://{} ../clone", project.root.display()),
    );
    project.root.with_file_name("clone")
}

#[tokio::test]
async fn what_a_sparse_checkout_lacks_is_not_deleted_but_what_was_deleted_is() {
    for options in ["--sparse", "--sparse --filter=blob:none"] {
        let project = Project::new(&[
            ("in/a.proto", BEFORE),
            (
                "in/b.proto",
                "import 'far/o.proto'; message B { optional O o = 1; }",
            ),
            ("far/o.proto", "message O {}"),
        ]);
        commit(&project.root);
        let clone = clone(&project, options);
        git(&clone, "sparse-checkout set --sparse-index in");
        let mut client = Client::of(&clone);
        let result = against(&mut client, "HEAD").await;
        assert_eq!(
            (&result["total"], result.get("incomplete")),
            (&json!(0), None),
            "{result}"
        );
        assert!(
            result["warnings"]
                .to_string()
                .contains("sparse checkout, so not compared: far/o.proto")
        );
        let whole = json!({"against_dir": project.root, "level": "source"});
        assert_eq!(client.call(TOOL, whole).await["total"], 0);

        fs::remove_file(clone.join("in/a.proto")).unwrap();
        assert_eq!(
            changes(&against(&mut client, "HEAD").await),
            ["FILE_NO_DELETE in/a.proto"]
        );

        git(&clone, "checkout .");
        git(&clone, "sparse-checkout add far");
        fs::write(clone.join("in/a.proto"), AFTER).unwrap();
        fs::remove_file(clone.join("far/o.proto")).unwrap();
        assert_eq!(
            changes(&against(&mut client, "HEAD").await),
            ["FILE_NO_DELETE far/o.proto", LOST_FIELD[0]]
        );
    }
}

#[tokio::test]
async fn an_import_outside_a_sparse_checkout_comes_with_the_command_that_gets_it() {
    let project = Project::new(&[
        (
            "proto/in/a.proto",
            "import 'on/a.proto'; message A { optional O o = 1; }",
        ),
        ("proto/on/a.proto", "message O {}"),
    ]);
    commit(&project.root);
    let clone = clone(&project, "--sparse");
    git(&clone, "sparse-checkout set proto/in");
    let mut client = Client::of(&clone.join("proto"));
    let advice = "; the checkout is sparse, so run `git sparse-checkout add on`";
    assert!(client.schema().await.warnings()[0].ends_with(advice));
    let result = client.call("check_project", json!({})).await;
    let message = result["diagnostics"][0]["message"].as_str().unwrap();
    assert!(
        message.ends_with(advice) && result["errors"] == 1,
        "{result}"
    );

    git(&clone.join("proto"), "sparse-checkout add on");
    assert_eq!(client.call("check_project", json!({})).await["errors"], 0);
}

#[tokio::test]
async fn a_commit_beyond_the_history_is_refused_with_the_depth_and_is_not_advised_again() {
    let project = edited_repository();
    let before_first = project
        .client()
        .failure(TOOL, json!({"against": "HEAD~1"}))
        .await;
    assert!(before_first.contains("depth of 1"), "{before_first}");
    commit(&project.root);
    let clone = clone(&project, "--depth=1");
    let mut client = Client::of(&clone);
    let shallow = client.failure(TOOL, json!({"against": "HEAD~1"})).await;
    assert!(
        shallow.contains("shallow clone of depth 1") && shallow.contains("--deepen"),
        "{shallow}"
    );
    for message in [before_first, shallow] {
        assert_eq!(message.matches("HEAD~1").count(), 1);
    }
    git(&clone, "fetch --deepen=1");
    assert_eq!(changes(&against(&mut client, "HEAD~1").await), LOST_FIELD);
}
