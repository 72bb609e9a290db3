//! Projects with no config.

use serde_json::json;

use crate::fixture::Project;

#[tokio::test]
async fn activation_works_by_detection_and_hints_at_onboarding() {
    let project = Project::new(&[("deep/a.proto", "message A {}")]);
    let result = project
        .client()
        .call("activate_project", json!({"project_path": project.root}))
        .await;
    assert_eq!(result["proto_files"], 1);
    assert!(result["hint"].as_str().unwrap().contains("onboarding"));
}

#[tokio::test]
async fn what_git_ignores_is_left_out() {
    let project = Project::new(&[
        ("../.git/info/exclude", "private.proto"),
        ("../.gitignore", "*.tmp.proto"),
        (".gitignore", "/generated/\n*.gen.proto\r\n"),
        ("api/.gitignore", "!kept.gen.proto"),
        ("api/kept.gen.proto", "message Kept {}"),
        ("api/generated/a.proto", "message Nested {}"),
        ("api/other.gen.proto", "message No {}"),
        ("generated/a.proto", "message No {}"),
        ("a.tmp.proto", "message No {}"),
        ("private.proto", "message No {}"),
    ]);
    project.schema().await.assert_clean(&["Nested", "Kept"]);
}

#[tokio::test]
async fn a_project_inside_an_ignored_directory_is_still_read() {
    let project = Project::new(&[
        ("../.git/HEAD", ""),
        ("../.gitignore", "*"),
        ("a.proto", "message A {}"),
    ]);
    project.schema().await.assert_clean(&["A"]);
}

#[tokio::test]
async fn build_output_is_left_out_but_a_package_named_build_is_not() {
    let project = Project::new(&[
        ("build/copy.proto", "package app; message No {}"),
        (
            "build/bazel/remote.proto",
            "package build.bazel; message Remote {}",
        ),
        ("java/pom.xml", ""),
        ("java/target/classes/a.proto", "message No {}"),
        ("env/pyvenv.cfg", ""),
        ("env/lib/a.proto", "message No {}"),
        ("bazel-out/a.proto", "message No {}"),
        ("tools/build/v1/event.proto", "package ci; message Event {}"),
    ]);
    project
        .schema()
        .await
        .assert_clean(&["build.bazel.Remote", "ci.Event"]);
}

#[tokio::test]
async fn import_roots_are_inferred_from_the_imports() {
    let project = Project::new(&[
        (
            "src/main/proto/acme/a.proto",
            "import 'acme/b.proto'; import 'money/m.proto'; message A { optional B b = 1; optional M m = 2; }",
        ),
        ("src/main/proto/acme/b.proto", "message B {}"),
        ("third_party/money/m.proto", "enum M { ZERO = 0; }"),
    ]);
    let schema = project.schema().await;
    schema.assert_clean(&["A", "B", "M"]);
    assert_eq!(
        ["A", "B", "M"].map(|name| &schema.item(name)["file"]),
        ["acme/a.proto", "acme/b.proto", "money/m.proto"]
    );
    assert_eq!(schema.field("A.m")["type"], "enum");
}

#[tokio::test]
async fn copies_of_a_symbol_coexist_and_each_file_resolves_through_its_own_imports() {
    let project = Project::new(&[
        (
            "one/api/a.proto",
            "import 'common.proto'; message One { optional Id id = 1; }",
        ),
        ("one/shared/common.proto", "message Id {}"),
        (
            "two/a.proto",
            "import 'common.proto'; message Two { optional Id id = 1; }",
        ),
        ("two/common.proto", "enum Id { NONE = 0; }"),
    ]);
    let schema = project.schema().await;
    schema.assert_clean(&["One", "Id", "Two", "Id"]);
    assert_eq!(
        ["One.id", "Two.id"].map(|name| &schema.field(name)["type"]),
        ["message", "enum"]
    );
}

#[tokio::test]
async fn imports_may_begin_with_the_repositorys_name_or_go_module() {
    for prefix in ["project", "example.com/team/repository"] {
        let importer = format!("import '{prefix}/b.proto'; message A {{ optional B b = 1; }}");
        let schema = Project::new(&[("api/a.proto", &importer), ("b.proto", "message B {}")])
            .schema()
            .await;
        schema.assert_clean(&["A", "B"]);
        assert_eq!(schema.item("B")["file"], format!("{prefix}/b.proto"));
    }
}

#[tokio::test]
async fn an_absent_dependency_is_not_mistaken_for_a_file_that_ends_alike() {
    let project = Project::new(&[
        (
            "a.proto",
            "import 'google/cloud/job.proto'; import 'rules/rules.proto';",
        ),
        ("cloud/job.proto", ""),
        ("rules.proto", ""),
    ]);
    project
        .schema()
        .await
        .assert_warns("google/cloud/job.proto (in a.proto), rules/rules.proto (in a.proto)");
}

#[tokio::test]
async fn well_known_types_are_built_in_and_not_listed() {
    let source =
        "import 'google/protobuf/struct.proto'; import 'google/protobuf/compiler/plugin.proto';
        message A { optional google.protobuf.NullValue null = 1; }";
    let schema = Project::new(&[("a.proto", source)]).schema().await;
    schema.assert_clean(&["A"]);
    assert_eq!(schema.field("A.null")["type"], "enum");
}

#[tokio::test]
async fn of_two_files_with_one_name_the_import_means_the_one_that_is_used() {
    for imports in [
        "import 'types.proto';",
        "import 'types.proto'; import 'svc/types.proto';",
    ] {
        let importer = format!("{imports} message A {{ optional top.T t = 1; }}");
        let project = Project::new(&[
            ("types.proto", "package top; message T {}"),
            ("svc/types.proto", "package svc; message T {}"),
            ("svc/a.proto", &importer),
        ]);
        let schema = project.schema().await;
        schema.assert_clean(&["A", "svc.T", "top.T"]);
        assert_eq!(schema.item("svc.T")["file"], "svc/types.proto");
    }
}

#[tokio::test]
async fn a_dependency_that_git_ignores_is_imported_and_not_listed() {
    let project = Project::new(&[
        (".gitignore", "build/"),
        (
            "build/extracted-include-protos/main/lib/day.proto",
            "enum Day { MONDAY = 0; }",
        ),
        (
            "src/a.proto",
            "import 'lib/day.proto'; message A { optional Day day = 1; }",
        ),
    ]);
    let schema = project.schema().await;
    schema.assert_clean(&["A"]);
    assert_eq!(schema.field("A.day")["type"], "enum");
}

#[tokio::test]
async fn a_service_about_vendors_is_no_copy_for_sharing_one_name() {
    let project = Project::new(&[
        ("user/u.proto", "message Empty {}"),
        ("vendor/v.proto", "message Empty {} service Vendors {}"),
        ("vendor/old/u.proto", "message Empty {} message Gone {}"),
    ]);
    project
        .schema()
        .await
        .assert_clean(&["Empty", "Empty", "Vendors"]);
}

#[tokio::test]
async fn worktrees_dotnet_output_and_editors_files_are_left_out_but_submodules_are_not() {
    let project = Project::new(&[
        ("Api/Api.csproj", ""),
        ("Api/bin/a.proto", "message No {}"),
        ("Api/._a.proto", "\0\u{5}"),
        ("branch/.git", "gitdir: /repo/.git/worktrees/branch\n"),
        ("branch/a.proto", "message No {}"),
        ("sub/.git", "gitdir: ../.git/modules/sub\n"),
        ("sub/a.proto", "message Sub {}"),
    ]);
    project.link(".#a.proto", "someone@host.123");
    project.schema().await.assert_clean(&["Sub"]);
}
