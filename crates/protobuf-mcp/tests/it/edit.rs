//! `edit_symbol`: each case is a project and a call, and the snapshot has the result.

mod actions;
mod files;
mod frame;

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use crate::fixture::Project;

const TOOL: &str = "edit_symbol";

fn arguments(action: &str, name: &str, value: &str) -> Value {
    let key = match action {
        "rename" => "new_name",
        "move" => "to_file",
        _ => "text",
    };
    json!({"action": action, "name": name, key: Some(value).filter(|it| !it.is_empty())})
}

impl Project {
    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    async fn edit(&self, action: &str, name: &str, value: &str) -> Value {
        let result = self
            .client()
            .call(TOOL, arguments(action, name, value))
            .await;
        assert_eq!(result["success"], true, "{result}");
        result
    }

    async fn refusal(&self, action: &str, name: &str, value: &str) -> String {
        self.client()
            .failure(TOOL, arguments(action, name, value))
            .await
    }
}

/// Makes each call on a fresh copy of `files`. A refusal must leave them as they were.
async fn transcript(files: &[(&str, &str)], calls: &[(&str, &str, &str)]) -> String {
    let mut out = String::new();
    for (action, name, value) in calls {
        let project = Project::new(files);
        let result = project
            .client()
            .call(TOOL, arguments(action, name, value))
            .await;
        let text = |key: &str| result[key].as_str().unwrap_or_default();
        writeln!(out, "> {action} {name} {value:?}\n{}", text("message")).unwrap();
        for key in ["notes", "diagnostics", "changes", "cautions"] {
            for row in result[key].as_array().into_iter().flatten() {
                writeln!(
                    out,
                    "{key}: {}",
                    row.get("rule").unwrap_or(row).as_str().unwrap()
                )
                .unwrap();
            }
        }
        writeln!(out, "{}", text("diff")).unwrap();
        let is_same = files.iter().all(|(path, text)| project.read(path) == *text);
        assert_eq!(
            is_same,
            text("diff").is_empty() || text("diff").starts_with("--- /dev"),
            "{result}"
        );
    }
    out
}
