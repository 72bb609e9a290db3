//! Small applications, in which each expected usage is marked with a comment such as `<- caller`.

mod csharp;
mod go;
mod java;
mod kotlin;
mod python;
mod rust;
mod search;
mod typescript;

use std::fs;
use std::path::Path;

use proto_index::{Environment, Projects};
use proto_usages::Found;

/// The schema of every application that brings none.
const SCHEMA: &str = r#"syntax = "proto3";
package memo.v1;
option go_package = "example.com/app/gen/memo/v1;memov1";
option java_package = "com.example.memo.v1";
option java_multiple_files = true;

service MemoService {
  rpc GetMemo(GetMemoRequest) returns (Memo);
  rpc Watch(GetMemoRequest) returns (stream Memo);
}
service ArchiveService {
  rpc GetMemo(ArchiveRequest) returns (Memo);
}
message GetMemoRequest { string name = 1; }
message ArchiveRequest { string name = 1; }
message Memo {
  message Tag { string name = 1; }
  string name = 1;
  string display_title = 2;
  repeated Tag tags = 3;
  State state = 4;
  oneof body {
    string text = 5;
    Tag link = 6;
  }
}
enum State {
  STATE_UNSPECIFIED = 0;
  STATE_ACTIVE = 1;
}
"#;

fn write(folder: &Path, path: &str, content: impl AsRef<[u8]>) {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn search_in(projects: &Projects, folder: &Path, name: &str) -> Found {
    let project = projects.open(folder).unwrap();
    let index = project.index().unwrap();
    let items = index.items_of(&index.lookup(name).unwrap());
    proto_usages::search(&project, &index, &items, &|| false)
}

fn search(folder: &Path, name: &str) -> Found {
    search_in(&Projects::new(Environment::default()), folder, name)
}

/// A mark may name its symbol, as in `<- use Memo.name`, so that one application serves many.
#[track_caller]
fn check(name: &str, files: &[(&str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    if !files.iter().any(|it| it.0.ends_with(".proto")) {
        write(folder.path(), "memo/v1/memo.proto", SCHEMA);
    }
    let mut expected = Vec::new();
    for (path, text) in files {
        write(folder.path(), path, text);
        for (line, text) in (1..).zip(text.lines()) {
            for mark in text.split(" <- ").skip(1) {
                let (role, symbol) = mark.split_once(' ').unwrap_or((mark, name));
                if symbol == name {
                    expected.push(format!("{path}:{line} {role}"));
                }
            }
        }
    }
    let usages = search(folder.path(), name).usages;
    let mut found: Vec<_> = usages
        .iter()
        .map(|it| format!("{}:{} {}", it.file, it.line, it.role.word()))
        .collect();
    found.sort();
    expected.sort();
    assert!(!expected.is_empty(), "nothing is marked for {name}");
    assert_eq!(found, expected, "{name}: {usages:#?}");
}
