//! The questions that an agent has about a schema, each answered by one call.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Client, Project, example_project};

async fn pin(client: &mut Client, question: &str, tool: &str, arguments: Value) {
    let outcome = client.0.call(tool, arguments.clone()).await;
    assert!(!outcome.is_error, "{outcome:?}");
    let answer = serde_json::from_str::<Value>(outcome.text())
        .map_or(outcome.text().to_owned(), |it| format!("{it:#}"));
    insta::assert_snapshot!(question, format!("{tool} {arguments}\n\n{answer}"));
}

#[tokio::test]
async fn each_question_about_the_example_project_takes_one_call() {
    let mut client = Client::of(&example_project());
    for (question, tool, arguments) in [
        ("what_is_here", "describe_symbol", json!({})),
        (
            "where_is_the_thing_about_x",
            "search_symbols",
            json!({"query": "本の返却"}),
        ),
        (
            "how_is_this_rpc_called",
            "describe_symbol",
            json!({"name": "LoanService.BorrowBook"}),
        ),
        (
            "which_values_does_this_enum_take",
            "describe_symbol",
            json!({"name": "LoanState"}),
        ),
        (
            "which_fields_are_required_validated_or_output_only",
            "describe_symbol",
            json!({"name": "Book", "depth": 0}),
        ),
        (
            "which_rpc_serves_this_url",
            "search_symbols",
            json!({"query": "POST /v1/books/9784101010014:borrow"}),
        ),
        (
            "who_uses_this_type",
            "find_references",
            json!({"name": "Book"}),
        ),
        (
            "which_rpcs_does_changing_it_affect",
            "find_references",
            json!({"name": "Book.Format", "transitive": true}),
        ),
        (
            "which_field_number_is_free",
            "describe_symbol",
            json!({"name": "Loan", "depth": 0}),
        ),
        (
            "what_must_i_import",
            "describe_symbol",
            json!({"name": "rules"}),
        ),
        (
            "give_me_a_valid_request",
            "example_request",
            json!({"name": "ImportBooks"}),
        ),
        (
            "what_is_deprecated",
            "search_symbols",
            json!({"option": "deprecated"}),
        ),
    ] {
        pin(&mut client, question, tool, arguments).await;
    }
}

#[tokio::test]
async fn each_question_about_an_edit_takes_one_call() {
    let original = example_project();
    let edited = Project::new(&[]);
    let copied = std::process::Command::new("cp")
        .arg("-R")
        .arg(original.join("."))
        .arg(&edited.root)
        .status();
    assert!(copied.unwrap().success());
    let edit = |old: &str, new: &str| {
        let path = "proto/library/v1/catalog.proto";
        edited.write(
            path,
            fs::read_to_string(original.join(path))
                .unwrap()
                .replace(old, new),
        );
    };
    let mut client = edited.client();

    edit(
        "repeated string authors = 3;",
        "repeated string authors = 4;\n  google.protobuf.Duration length = 9;",
    );
    pin(&mut client, "is_my_edit_valid", "check_project", json!({})).await;

    edit("int32 published_year", "string published_year");
    let mut result = client
        .call("find_breaking_changes", json!({"against_dir": original}))
        .await;
    result["message"] = result["message"]
        .as_str()
        .unwrap()
        .replace(original.to_str().unwrap(), "OLD")
        .into();
    insta::assert_snapshot!("does_it_break_clients", format!("{result:#}"));
}
