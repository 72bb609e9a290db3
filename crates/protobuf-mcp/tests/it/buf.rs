//! Projects laid out by buf's files.

use mcp_kit::Transport;
use proto_index::Environment;
use protobuf_mcp::Workspace;

use crate::fixture::{Client, Project};

#[tokio::test]
async fn each_version_of_bufs_files_gives_the_modules_without_their_excludes() {
    for settings in [
        &[(
            "buf.yaml",
            "version: v2\nmodules:\n  - path: api\n    excludes: [api/old]\n  - path: lib\nlint: {use: [STANDARD]}",
        )][..],
        &[(
            "buf.yaml",
            "version: v2\nmodules:\n  - path: api\n    includes: [api/acme]\n  - path: ./lib/",
        )],
        &[(
            "buf.yaml",
            "version: v1beta1\nbuild:\n  roots: [api, lib]\n  excludes: [api/old]",
        )],
        &[
            ("buf.work.yaml", "version: v1\ndirectories: [api, lib]"),
            ("api/buf.yaml", "version: v1\nbuild:\n  excludes: [old]"),
        ],
    ] {
        let project = Project::new(settings);
        project.write(
            "api/acme/a.proto",
            "import 'b.proto'; message A { optional B b = 1; }",
        );
        project.write("api/old/a.proto", "message Old {}");
        project.write("lib/b.proto", "message B {}");
        project.write("stray.proto", "message Stray {}");
        let schema = project.schema().await;
        schema.assert_clean(&["A", "B"]);
        assert_eq!(schema.item("A")["file"], "acme/a.proto");
    }
}

#[tokio::test]
async fn a_locked_dependency_is_missing_until_buf_has_cached_it() {
    let v1 = "version: v1\ndeps:\n  - remote: registry.example\n    owner: acme\n    repository: money\n    commit: 0123";
    let v2 = "version: v2\ndeps:\n  - name: registry.example/acme/money\n    commit: 0123";
    for (module, lock, store) in [(".", v1, "shake256"), (".", v2, "b5"), ("nested", v2, "b5")] {
        let project = Project::new(&[]);
        project.write(&format!("{module}/buf.yaml"), lock.lines().next().unwrap());
        project.write(&format!("{module}/buf.lock"), lock);
        project.write(
            &format!("{module}/a.proto"),
            "import 'acme/money.proto'; message A { optional acme.Currency c = 1; }",
        );
        let environment = Environment {
            buf_cache: Some(project.root.with_file_name("cache")),
            git_excludes: None,
        };
        let mut client = Client::connect(
            Workspace::new(environment, Some(project.root.clone())),
            Transport::Stdio,
        );
        client
            .schema()
            .await
            .assert_warns("import not found: acme/money.proto");

        let cached = format!(
            "../cache/v3/modules/{store}/registry.example/acme/money/0123/files/acme/money.proto"
        );
        project.write(&cached, "package acme; enum Currency { JPY = 0; }");
        let schema = client.schema().await;
        schema.assert_clean(&["A"]);
        assert_eq!(
            (&schema.field("A.c")["type"], &schema.item("A")["file"]),
            (&"enum".into(), &"a.proto".into())
        );
    }
}

#[tokio::test]
async fn keys_with_no_value_are_as_good_as_absent() {
    let project = Project::new(&[
        (
            "buf.yaml",
            "version: v1\nbuild:\n  excludes:\nmodules:\ndeps:\n",
        ),
        ("buf.lock", "version: v1\ndeps:\n"),
        ("a.proto", "message A {}"),
    ]);
    project.schema().await.assert_clean(&["A"]);
}
