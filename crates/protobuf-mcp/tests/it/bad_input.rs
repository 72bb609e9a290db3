//! One bad file names its cause and hides no other.

use std::fs;
use std::os::unix::net::UnixListener;

use crate::fixture::Project;

async fn check(spoil: impl FnOnce(&Project), warning: &str) {
    let project = Project::new(&[("good.proto", "message Good {}")]);
    spoil(&project);
    let schema = project.schema().await;
    assert!(schema.names().contains(&"Good"));
    schema.assert_warns(warning);
}

#[tokio::test]
async fn a_file_one_byte_over_the_limit_is_left_out() {
    let grow = |project: &Project| {
        fs::File::create(project.root.join("big.proto"))
            .unwrap()
            .set_len((64 << 20) + 1)
            .unwrap()
    };
    check(
        grow,
        "big.proto is left out: it is larger than the limit of 64 MiB",
    )
    .await;
}

#[tokio::test]
async fn ten_thousand_nested_braces_name_the_limit() {
    for text in [
        "message M {".repeat(10_000),
        "message M {".repeat(10_000) + &"}".repeat(10_000),
        "{".repeat(10_000),
    ] {
        let cause = if text.starts_with('{') {
            "deep.proto:1:1: syntax error"
        } else {
            "nesting is deeper than the limit of 100"
        };
        check(|project| project.write("deep.proto", &text), cause).await;
    }
}

#[tokio::test]
async fn a_dangling_link_is_left_out() {
    check(
        |project| project.link("gone.proto", "absent.proto"),
        "gone.proto is left out: it does not exist",
    )
    .await;
}

#[tokio::test]
async fn what_is_not_a_regular_file_is_not_opened() {
    let bind =
        |project: &Project| drop(UnixListener::bind(project.root.join("socket.proto")).unwrap());
    check(bind, "socket.proto is left out: it is not a regular file").await;
}

#[tokio::test]
async fn many_broken_files_give_a_few_warnings() {
    let project = Project::new(&[]);
    for n in 0..50 {
        project.write(
            &format!("{n:02}.proto"),
            format!("import 'absent{n}.proto'; message M{n} {{ ? }}"),
        );
    }
    let schema = project.schema().await;
    assert_eq!((schema.names().len(), schema.warnings().len()), (50, 5));
    assert_eq!(schema.warnings()[3], "47 more files have syntax errors");
    assert!(schema.warnings()[4].contains("and 45 more"));
}
