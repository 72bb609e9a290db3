use serde_json::{Value, json};

use crate::support::assert_fails;
use crate::support::lists::{Lists, named, rows};

#[tokio::test]
async fn without_a_limit_an_array_is_whole_or_an_error_with_its_size_and_remedies() {
    let whole = json!(named(40)).to_string();
    let fitting = Lists::new(&named(40), whole.len())
        .call("array", json!({}))
        .await;
    assert_eq!(fitting.texts, [whole.as_str()]);

    let refused = Lists::new(&named(40), whole.len() - 1)
        .call("array", json!({}))
        .await;
    assert_fails(
        &refused,
        &[
            &format!("{} bytes", whole.len()),
            "`limit`",
            "`name_filter`",
        ],
    );
    assert_eq!(refused.texts.len(), 1);
}

#[tokio::test]
async fn an_empty_array_is_two_brackets() {
    for arguments in [json!({}), json!({ "limit": 5 })] {
        assert_eq!(
            Lists::new(&[], 500).call("array", arguments).await.texts,
            ["[]"]
        );
    }
}

#[tokio::test]
async fn with_a_limit_a_second_text_item_holds_the_cursor_while_there_is_more() {
    let mut lists = Lists::new(&named(4), 500);
    let first = lists.call("array", json!({ "limit": 2 })).await;
    let more: Value = serde_json::from_str(&first.texts[1]).unwrap();
    assert_eq!(first.json(), json!(named(2)));
    assert_eq!(more.as_object().unwrap().len(), 1);

    let last = lists
        .call(
            "array",
            json!({ "limit": 2, "cursor": more["next_cursor"] }),
        )
        .await;
    assert_eq!(last.texts, [json!(named(4)[2..]).to_string()]);
}

#[tokio::test]
async fn the_budget_cuts_an_array_before_its_limit() {
    let pages = Lists::new(&named(100), 500)
        .pages("array", json!({ "limit": 1_000 }))
        .await;
    assert!(pages.len() > 1);
    assert_eq!(rows(&pages), named(100));
}

#[tokio::test]
async fn a_log_gives_its_newest_rows_oldest_first_and_its_cursor_ignores_new_rows() {
    let first = Lists::new(&named(5), 500)
        .call("log", json!({ "limit": 2 }))
        .await;
    assert_eq!(first.json(), json!(named(5)[3..]));

    let more: Value = serde_json::from_str(&first.texts[1]).unwrap();
    let arguments = json!({ "limit": 2, "cursor": more["next_cursor"] });
    let second = Lists::new(&named(9), 500).call("log", arguments).await;
    assert_eq!(second.json(), json!(named(3)[1..]));
}

#[tokio::test]
async fn an_array_that_ends_early_is_an_error_with_the_cause_and_then_the_rows() {
    let outcome = Lists::new(&named(3), 500)
        .call("broken_walk", json!({}))
        .await;
    assert!(outcome.is_error);
    assert_eq!(
        outcome.texts,
        ["the device stopped answering", &json!(named(3)).to_string()]
    );
}

#[tokio::test]
async fn rows_before_a_failure_that_do_not_fit_are_counted() {
    let outcome = Lists::new(&named(100), 500)
        .call("broken_walk", json!({}))
        .await;
    let kept: Vec<Value> = serde_json::from_str(&outcome.texts[1]).unwrap();
    assert!(kept.len() > 10);
    assert_eq!(kept, named(kept.len()));
    assert_fails(
        &outcome,
        &[
            "stopped answering",
            &format!("{} of the 100 rows", kept.len()),
        ],
    );
}
