//! A tool's result as lines for a terminal, in the `path:line:` form that editors can follow.

use serde_json::Value;

use super::queries::Query;

/// For standard output.
pub(super) fn body(query: &Query, result: &Value) -> String {
    let rows = |key, row| rows(&result[key], row);
    match query {
        _ if result["success"] == false => String::new(),
        Query::Search { .. } => rows("results", |it| {
            let extras = [&it["route"], &it["summary"]]
                .map(text)
                .into_iter()
                .filter(|extra| !extra.is_empty());
            extras.fold(
                format!(": {} {}", text(&it["kind"]), text(&it["full_name"])),
                |line, extra| line + "  " + extra,
            )
        }),
        Query::Refs { .. } => {
            rows("references", |it| {
                let side = it
                    .get("side")
                    .map(|side| format!(" ({})", text(side)))
                    .unwrap_or_default();
                format!(
                    ": {} {}{side}{}",
                    text(&it["kind"]),
                    text(&it["full_name"]),
                    listed(" via ", &it["via"], " > ")
                )
            }) + &rows("usages", |it| {
                format!(": {}: {}", text(&it["role"]), text(&it["text"]))
            })
        }
        Query::Check { .. } => rows("diagnostics", diagnostic),
        Query::Breaking { .. } => {
            let addition =
                |it: &Value| format!(": added: {} {}", text(&it["kind"]), text(&it["full_name"]));
            [
                rows("changes", change),
                rows("cautions", change),
                rows("additions", addition),
            ]
            .concat()
        }
        Query::Describe { .. } => text(&result["text"]).lines().map(one_line).collect(),
        Query::Example { .. } => {
            let commands = ["curl", "grpcurl"]
                .into_iter()
                .filter_map(|key| result.get(key));
            commands.fold(format!("{:#}\n", result["json"]), |body, command| {
                body + "\n" + &one_line(text(command))
            })
        }
    }
}

/// An edit's diff, for standard output, and the rest, for standard error.
pub(super) fn edit(result: &Value) -> [String; 2] {
    let notes = items(&result["notes"]).map(|it| one_line(&format!("note: {}", text(it))));
    let rest = [
        rows(&result["diagnostics"], diagnostic),
        rows(&result["changes"], change),
        rows(&result["cautions"], change),
        notes.collect(),
        remarks(result),
    ];
    [
        text(&result["diff"]).lines().map(one_line).collect(),
        rest.concat(),
    ]
}

fn rows(list: &Value, row: fn(&Value) -> String) -> String {
    let place = |item: &Value| {
        let path = text(item.get("path").unwrap_or(&item["file"]));
        format!("{path}:{}", item["line"])
    };
    items(list)
        .map(|item| one_line(&(place(item) + &row(item))))
        .collect()
}

fn diagnostic(it: &Value) -> String {
    format!(
        ":{}: {}: {} [{}]",
        it["column"],
        text(&it["severity"]),
        text(&it["message"]),
        text(&it["rule"])
    )
}

fn change(it: &Value) -> String {
    format!(
        ": {}: {} [{}]{}",
        it["level"].as_str().unwrap_or("caution"),
        text(&it["message"]),
        text(&it["rule"]),
        listed(" Affects ", &it["affects"], ", ")
    )
}

/// For standard error: the warnings, and the summary or the failure.
pub(super) fn remarks(result: &Value) -> String {
    let warnings = items(&result["warnings"]).map(|warning| format!("warning: {}", text(warning)));
    let violations = items(&result["violations"]).map(|it| {
        let parts = [&it["field"], &it["message"]].map(text);
        let parts: Vec<_> = parts.into_iter().filter(|it| !it.is_empty()).collect();
        format!("warning: {} [{}]", parts.join(": "), text(&it["rule"]))
    });
    let message = result
        .get("message")
        .map(|message| match result.get("next_cursor") {
            _ if result["success"] == false => format!("error: {}", text(message)),
            Some(_) => format!("{}; these are the first {}", text(message), result["count"]),
            None => text(message).to_owned(),
        });
    warnings
        .chain(violations)
        .chain(message)
        .map(|line| one_line(&line))
        .collect()
}

/// Comments and file names must not steer the terminal.
pub(super) fn one_line(line: &str) -> String {
    line.replace(|letter: char| letter.is_control() && letter != '\t', " ") + "\n"
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn listed(label: &str, list: &Value, separator: &str) -> String {
    let names: Vec<_> = items(list).map(text).collect();
    if names.is_empty() {
        String::new()
    } else {
        label.to_owned() + &names.join(separator)
    }
}
