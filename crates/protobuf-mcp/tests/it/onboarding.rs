//! The config that `onboarding` and `init` write.

use std::fs;

use serde_json::json;

use crate::fixture::{CONFIG, Project};

#[tokio::test]
async fn the_written_config_gives_the_answers_that_detection_gave() {
    let layouts: [&[(&str, &str)]; 4] = [
        &[
            (
                "proto/acme/a.proto",
                "import 'acme/b.proto'; message A { optional B b = 1; }",
            ),
            ("proto/acme/b.proto", "message B {}"),
        ],
        &[
            (
                "a.proto",
                "import 'example.com/repo/日本語 [x]: #y/b.proto'; message A { optional B b = 1; }",
            ),
            ("日本語 [x]: #y/b.proto", "message B {}"),
            ("日本語 [x]: #y/gen/no.proto", "message No {}"),
            ("no.proto", "message No {}"),
            (".gitignore", "gen/\n/no.proto"),
            ("build/no.proto", "message No {}"),
            ("web/node_modules/no.proto", "message No {}"),
        ],
        &[
            (
                "one/a.proto",
                "import 'id.proto'; message A { optional Id id = 1; }",
            ),
            ("one/id.proto", "message Id {}"),
            (
                "two/b.proto",
                "import 'id.proto'; message B { optional Id id = 1; }",
            ),
            ("two/id.proto", "enum Id { NONE = 0; }"),
        ],
        &[
            (
                "buf.yaml",
                "version: v2\nmodules:\n  - path: api\n    excludes: [api/dep]",
            ),
            (
                "api/a.proto",
                "import 'dep/d.proto'; message A { optional D d = 1; }",
            ),
            ("api/dep/d.proto", "message D {}"),
            ("stray.proto", "message No {}"),
        ],
    ];
    for files in layouts {
        let project = Project::new(files);
        let mut client = project.client();
        let detected = client.schema().await;
        assert!(
            detected.warnings().is_empty() && !detected.names().contains(&"No"),
            "{detected:?}"
        );

        let result = client
            .call("onboarding", json!({"project_path": project.root}))
            .await;
        assert_eq!(
            (&result["project_root"], &result["config_file"]),
            (&json!(project.root), &json!(CONFIG))
        );
        assert_eq!(client.schema().await, detected);
        assert_eq!(
            client
                .call("activate_project", json!({"project_path": project.root}))
                .await
                .get("hint"),
            None
        );
    }
}

#[tokio::test]
async fn the_config_of_an_empty_project_finds_files_added_later() {
    let project = Project::new(&[]);
    project
        .client()
        .call("onboarding", json!({"project_path": project.root}))
        .await;
    insta::assert_snapshot!(
        "config",
        fs::read_to_string(project.root.join(CONFIG)).unwrap()
    );
    project.write("api/a.proto", "message A {}");
    project.schema().await.assert_clean(&["A"]);
}

#[tokio::test]
async fn an_existing_config_is_kept_and_the_guide_is_still_given() {
    let project = Project::new(&[(CONFIG, "not: [valid")]);
    let result = project
        .client()
        .call("onboarding", json!({"project_path": project.root}))
        .await;
    assert_eq!(result["success"], false);
    assert_eq!(
        result["message"],
        "Project already initialized. Configuration file already exists."
    );
    assert!(result["hint"].as_str().unwrap().contains("get_schema"));
    assert_eq!(
        fs::read_to_string(project.root.join(CONFIG)).unwrap(),
        "not: [valid"
    );
}

#[tokio::test]
async fn nothing_is_written_through_a_link() {
    let project = Project::new(&[("a.proto", "")]);
    project.link(CONFIG, "../elsewhere");
    project
        .client()
        .failure("onboarding", json!({"project_path": project.root}))
        .await;
    assert!(!project.root.with_file_name("elsewhere").exists());
}
