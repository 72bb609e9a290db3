//! The executable, as a shell runs it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use mcp_kit::testing::Outcome;
use serde_json::{Value, json};

use crate::fixture::{CONFIG, Project, Schema, example_project};

const EXECUTABLE: &str = env!("CARGO_BIN_EXE_protobuf-mcp");

fn command(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(EXECUTABLE);
    command.current_dir(directory).args(arguments);
    command
}

fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Pipes in the calls with no `initialize`, and returns their results.
fn pipe(command: &mut Command, calls: &[(&str, Value)]) -> Vec<Value> {
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    for (id, (name, arguments)) in calls.iter().enumerate() {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}});
        writeln!(child.stdin.as_ref().unwrap(), "{request}").unwrap();
    }
    let output = stdout(child.wait_with_output().unwrap());
    let mut responses: Vec<Value> = output
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(responses.len(), calls.len());
    responses.sort_by_key(|response| response["id"].as_u64());
    responses
        .iter()
        .map(|response| Outcome::of(response).json())
        .collect()
}

#[test]
fn every_help_is_pinned() {
    for (name, arguments) in [
        ("help", &["--help"][..]),
        ("help_server", &["server", "--help"]),
        ("help_init", &["init", "--help"]),
        ("help_search", &["search", "--help"]),
        ("help_describe", &["describe", "--help"]),
        ("help_refs", &["refs", "--help"]),
        ("help_check", &["check", "--help"]),
        ("help_lint", &["lint", "--help"]),
        ("help_build", &["build", "--help"]),
        ("help_rename", &["rename", "--help"]),
        ("help_move", &["move", "--help"]),
        ("help_call", &["call", "--help"]),
        ("help_compare", &["compare", "--help"]),
        ("help_breaking", &["breaking", "--help"]),
        ("help_example", &["example", "--help"]),
        ("help_convert", &["convert", "--help"]),
        ("help_version", &["version", "--help"]),
    ] {
        insta::assert_snapshot!(
            name,
            stdout(Command::new(EXECUTABLE).args(arguments).output().unwrap())
        );
    }
}

#[test]
fn both_names_answer_every_spelling_of_help_and_version() {
    for executable in [EXECUTABLE, env!("CARGO_BIN_EXE_protobuf-mcp-server")] {
        let run = |argument| stdout(Command::new(executable).arg(argument).output().unwrap());
        assert_eq!(
            ["version", "-v", "--version"].map(run),
            [concat!("protobuf-mcp ", env!("CARGO_PKG_VERSION"), "\n"); 3]
        );
        assert_eq!(["help", "-h"].map(run), [run("--help"), run("--help")]);
    }
}

#[test]
fn one_piped_line_is_answered_with_the_projects_counts() {
    let mut server = command(&example_project(), &["server"]);
    let results = pipe(
        server.env("PROTOBUF_MCP_MAX_PARALLELISM", "1"),
        &[("activate_project", json!({"project_path": "."}))],
    );
    assert_eq!(
        ["proto_files", "services", "messages", "enums"].map(|key| &results[0][key]),
        [3, 2, 9, 3]
    );
}

#[test]
fn piped_calls_take_effect_in_the_order_sent() {
    let project = Project::new(&[
        ("one/a.proto", "service One {}"),
        ("two/a.proto", "service Two {}"),
    ]);
    let (list, activate) = (
        || ("list_services", json!({})),
        |path| ("activate_project", json!({"project_path": path})),
    );
    let results = pipe(
        &mut command(&project.root, &["server"]),
        &[list(), activate("one"), list(), activate("two"), list()],
    );
    assert_eq!(
        results[0]["message"],
        "No project activated. Use activate_project first."
    );
    assert_eq!(
        [2, 4].map(|id| &results[id]["services"][0]["full_name"]),
        [".One", ".Two"]
    );
}

#[test]
fn the_working_directory_is_the_project_if_it_looks_like_one() {
    for marker in [CONFIG, "buf.yaml", ".git/HEAD"] {
        let project = Project::new(&[(marker, ""), ("a.proto", "service S {}")]);
        assert_eq!(
            pipe(
                &mut command(&project.root, &["server"]),
                &[("list_services", json!({}))]
            )[0]["count"],
            1
        );
    }
}

#[test]
fn read_only_refuses_onboarding_and_still_activates() {
    let project = Project::new(&[("a.proto", "")]);
    let calls = ["onboarding", "activate_project"].map(|tool| (tool, json!({"project_path": "."})));
    let results = pipe(
        &mut command(&project.root, &["server", "--read-only"]),
        &calls,
    );
    assert_eq!(
        [&results[0]["success"], &results[1]["success"]],
        [false, true]
    );
    assert!(!project.root.join(CONFIG).exists());
}

#[test]
fn init_writes_once_and_then_fails_without_overwriting() {
    let project = Project::new(&[("api/a.proto", "")]);
    assert!(
        stdout(command(&project.root, &["init"]).output().unwrap())
            .contains("finds 1 .proto files")
    );
    project.write(CONFIG, "# mine");
    let again = command(&project.root.join("api"), &["init", ".."])
        .output()
        .unwrap();
    assert_eq!(
        (
            again.status.code(),
            String::from_utf8_lossy(&again.stderr).contains("already exists")
        ),
        (Some(1), true)
    );
    assert_eq!(
        fs::read_to_string(project.root.join(CONFIG)).unwrap(),
        "# mine"
    );
}

#[test]
fn a_file_without_read_permission_is_named_and_hides_no_other() {
    let project = Project::new(&[
        ("good.proto", "message Good {}"),
        ("locked.proto", "message Locked {}"),
    ]);
    let permit =
        |path: &Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    permit(&project.root.join("locked.proto"), 0o000);
    // Root may read anything, so the server then runs as nobody, from a copy that nobody can reach.
    let copy = project.root.with_file_name("server");
    assert!(
        Command::new("cp")
            .arg(EXECUTABLE)
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    let mut server = Command::new(&copy);
    if fs::metadata(&copy).unwrap().uid() == 0 {
        permit(copy.parent().unwrap(), 0o755);
        server.uid(65534);
    }
    let schema = Schema(
        pipe(
            server.arg("server"),
            &[("get_schema", json!({"project_path": project.root}))],
        )
        .remove(0),
    );
    assert_eq!(schema.names(), ["Good"]);
    schema.assert_warns("locked.proto is left out: Permission denied");
}

#[test]
fn the_query_commands_print_lines_that_an_editor_can_follow() {
    let mut transcript = String::new();
    for arguments in [
        &["search", "GET", "/v1/books/9784101010014"][..],
        &["search", "book", "--kind", "method", "--limit", "2"],
        &["describe", "LoanState"],
        &["refs", "LoanState", "--transitive"],
        &["example", "GetBook"],
        &["check"],
    ] {
        let output = command(&example_project(), arguments).output().unwrap();
        let remarks = String::from_utf8(output.stderr.clone()).unwrap();
        transcript += &format!(
            "$ {}\n{}(stderr) {remarks}\n",
            arguments.join(" "),
            stdout(output)
        );
    }
    insta::assert_snapshot!("query_commands", transcript);
}

#[test]
fn findings_exit_1_and_a_query_that_could_not_run_exits_2() {
    let project = Project::new(&[
        (
            "old/a.proto",
            "syntax = 'proto3'; message A { int32 a = 1; }",
        ),
        (
            "new/a.proto",
            "syntax = 'proto3'; message A { string a = 1; }",
        ),
        ("bad/a.proto", "syntax = 'proto3'; message A { B a = 1; }"),
        (
            "same/a.proto",
            "syntax = 'proto3'; message A { int32 a = 1; }",
        ),
        (
            "unfinished/a.proto",
            "syntax = 'proto3'; message A { int32 a = ",
        ),
        ("dubious/a.proto", "message A {}"),
    ]);
    for (arguments, status) in [
        ("check --project old", 0),
        ("check --project dubious", 0),
        ("check --project bad", 1),
        ("check --project bad bad/a.proto", 1),
        ("check --project absent", 2),
        ("breaking --project same --against-dir old", 0),
        ("breaking --project new --against-dir old", 1),
        ("breaking --project new --against-dir absent", 2),
        ("breaking --project unfinished --against-dir old", 2),
        ("describe Nothing --project old", 2),
    ] {
        let arguments: Vec<_> = arguments.split(' ').collect();
        let plain = command(&project.root, &arguments).output().unwrap();
        assert_eq!(plain.status.code(), Some(status), "{arguments:?} {plain:?}");
        assert_eq!(
            plain.stdout.starts_with(b"a.proto:1:") && arguments[2] != "dubious",
            status == 1,
            "{plain:?}"
        );
        let json = command(&project.root, &arguments)
            .arg("--json")
            .output()
            .unwrap();
        assert_eq!(json.status.code(), Some(status));
        assert_eq!(
            serde_json::from_slice::<Value>(&json.stdout).unwrap()["success"],
            status != 2 || arguments[2] == "unfinished"
        );
    }
}

#[test]
fn a_comment_cannot_steer_the_terminal() {
    let project = Project::new(&[("a.proto", "// red \x1b[31m\rtext\nmessage A {}")]);
    for arguments in [["describe", "A"], ["search", "red"]] {
        let printed = stdout(command(&project.root, &arguments).output().unwrap());
        assert!(printed.contains("red  [31m text"), "{printed:?}");
    }
}
