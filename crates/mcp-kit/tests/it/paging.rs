use serde_json::{Value, json};

use crate::support::lists::{Lists, joined, named};
use crate::support::{assert_fails, assert_mentions, size};

#[tokio::test]
async fn a_list_that_fits_is_whole_and_has_no_cursor() {
    let page = Lists::new(&named(1), 50_000)
        .call("object", json!({}))
        .await;
    assert_eq!(
        page.texts,
        [r#"{"count":1,"total":1,"items":[{"name":"item-0"}]}"#]
    );
    let page = Lists::new(&[], 50_000).call("object", json!({})).await;
    assert_eq!(page.texts, [r#"{"count":0,"total":0,"items":[]}"#]);
}

#[tokio::test]
async fn limit_cuts_pages_and_a_full_last_page_has_no_cursor() {
    let pages = Lists::new(&named(6), 50_000)
        .pages("object", json!({ "limit": 3 }))
        .await;
    assert_eq!(pages.len(), 2);
    assert_eq!(joined(&pages, "items"), named(6));
}

#[tokio::test]
async fn limit_starts_at_one() {
    let outcome = Lists::new(&named(6), 50_000)
        .call("object", json!({ "limit": 0 }))
        .await;
    assert_fails(&outcome, &["`limit`", "at least 1"]);
}

#[tokio::test]
async fn a_result_of_exactly_the_budget_is_whole_and_one_byte_more_is_cut() {
    let whole = size(&Lists::new(&named(40), 0).call("object", json!({})).await);
    assert_eq!(
        Lists::new(&named(40), whole)
            .pages("object", json!({}))
            .await
            .len(),
        1
    );
    assert_eq!(
        Lists::new(&named(40), whole - 1)
            .pages("object", json!({}))
            .await
            .len(),
        2
    );
}

#[tokio::test]
async fn a_budget_of_zero_lifts_the_limit() {
    let page = Lists::new(&named(5_000), 0).call("object", json!({})).await;
    assert!(size(&page) > 50_000);
    assert_eq!(page.json()["count"], 5_000);
}

#[tokio::test]
async fn a_page_is_full_and_little_more_than_it_is_built() {
    let mut lists = Lists::new(&named(50_000), 2_000);
    let far = lists.call("object", json!({ "limit": 50 })).await.json();
    assert_eq!(lists.take_built(), 50);

    let page = lists
        .call("object", json!({ "cursor": far["next_cursor"] }))
        .await;
    let count = page.json()["count"].as_u64().unwrap() as usize;
    assert!(size(&page) > 1_950, "{page:?}");
    assert!(lists.take_built() <= count + 6);
    assert_eq!(page.json()["items"][0]["name"], "item-50");
    assert_eq!(page.json()["total"], 50_000);
}

#[tokio::test]
async fn one_sequence_can_be_shown_as_several_arrays() {
    let page = Lists::new(&named(9), 50_000)
        .call("grouped", json!({ "limit": 3 }))
        .await
        .json();
    let items = named(3);
    assert_eq!(
        page["groups"],
        json!({ "even": [items[0], items[2]], "odd": [items[1]] })
    );
    assert!(page["next_cursor"].is_string());
}

#[tokio::test]
async fn a_cursor_serves_only_its_own_query() {
    let mut lists = Lists::new(&named(30), 50_000);
    let first = lists
        .call("object", json!({ "name_filter": "1", "limit": 2 }))
        .await
        .json();
    let cursor = &first["next_cursor"];
    for (tool, arguments) in [
        ("object", json!({ "cursor": cursor })),
        ("object", json!({ "cursor": cursor, "name_filter": "2" })),
        (
            "object",
            json!({ "cursor": cursor, "name_filter": "1", "scope": "elsewhere" }),
        ),
        ("grouped", json!({ "cursor": cursor, "name_filter": "1" })),
        ("object", json!({ "cursor": "2", "name_filter": "1" })),
    ] {
        assert_fails(
            &lists.call(tool, arguments).await,
            &["`cursor`", "another query", "leave it out"],
        );
    }
}

#[tokio::test]
async fn a_cursor_survives_a_restart_another_limit_and_absent_arguments() {
    let first = Lists::new(&named(9), 50_000)
        .call("object", json!({ "limit": 2 }))
        .await
        .json();
    let arguments = json!({ "name_filter": "", "limit": "1", "cursor": first["next_cursor"] });
    let second = Lists::new(&named(9), 50_000)
        .call("object", arguments)
        .await
        .json();
    assert_eq!(second["items"], json!([{ "name": "item-2" }]));
}

#[tokio::test]
async fn an_oversized_item_comes_in_parts_that_say_so_and_lose_nothing() {
    let big =
        json!({ "name": "big", "fields": named(300), "reserved": named(200), "options": [1] });
    let items = [json!({ "name": "before" }), big, json!({ "name": "after" })];
    let parts = joined(
        &Lists::new(&items, 2_000).pages("object", json!({})).await,
        "items",
    );

    let [before, parts @ .., after] = &parts[..] else {
        panic!("{parts:?}")
    };
    assert_eq!([before, after], [&items[0], &items[2]]);
    assert_eq!(joined(parts, "fields"), named(300));
    assert_eq!(joined(parts, "reserved"), named(200));
    let held = parts[0]["fields"].as_array().unwrap().len();
    assert_eq!(
        parts[0]["truncated"],
        format!("fields 1-{held} of 300; reserved 0 of 200")
    );
    for part in parts {
        assert_eq!(
            (&part["name"], &part["options"]),
            (&json!("big"), &json!([1]))
        );
        assert!(part["truncated"].is_string());
    }
}

#[tokio::test]
async fn a_huge_comment_is_cut_and_its_fields_still_take_few_pages() {
    let items =
        [json!({ "name": "big", "description": "長い\"".repeat(9_000), "fields": named(300) })];
    let parts = joined(
        &Lists::new(&items, 4_000).pages("object", json!({})).await,
        "items",
    );
    assert_eq!(joined(&parts, "fields"), named(300));
    assert!(parts.len() <= 4, "{}", parts.len());
    assert_mentions(
        parts[0]["truncated"].as_str().unwrap(),
        &["long values cut"],
    );
    assert_mentions(
        parts[0]["description"].as_str().unwrap(),
        &["長い\"長い", "…[cut]"],
    );
}

#[tokio::test]
async fn a_long_comment_that_fits_a_page_is_shown_whole_once() {
    let description = "x".repeat(3_000);
    let items = [json!({ "description": description, "fields": named(300) })];
    let parts = joined(
        &Lists::new(&items, 4_000).pages("object", json!({})).await,
        "items",
    );
    assert_eq!(parts[0]["description"], description);
    assert_eq!(joined(&parts, "fields"), named(300));
}

#[tokio::test]
async fn a_huge_comment_on_one_field_spares_the_others() {
    let mut fields = named(5);
    fields[2]["description"] = "x".repeat(9_000).into();
    let items = [json!({ "name": "big", "fields": fields })];
    let parts = joined(
        &Lists::new(&items, 1_000).pages("object", json!({})).await,
        "items",
    );
    let mut seen = joined(&parts, "fields");
    let cut = seen[2]
        .as_object_mut()
        .unwrap()
        .remove("description")
        .unwrap();
    assert_mentions(cut.as_str().unwrap(), &["xxx…[cut]"]);
    assert_eq!(seen, named(5));
}

#[tokio::test]
async fn an_oversized_item_that_is_no_object_ends_in_a_mark() {
    let items = [json!("x".repeat(5_000)), (0..5_000).collect::<Value>()];
    let seen = joined(
        &Lists::new(&items, 500).pages("object", json!({})).await,
        "items",
    );
    assert!(seen[0].as_str().unwrap().ends_with("x…[cut]"));
    assert_eq!(seen[1].as_array().unwrap().last().unwrap(), "…[cut]");
}

#[tokio::test]
async fn an_item_of_which_no_part_fits_is_an_error_that_names_the_flag() {
    let item: Value = (0..30)
        .map(|index| (format!("member_{index}"), index))
        .collect();
    let outcome = Lists::new(&[item], 256).call("object", json!({})).await;
    assert_fails(&outcome, &["--max-result-bytes", "256"]);
}

#[tokio::test(start_paused = true)]
async fn a_page_built_past_the_deadline_is_partial_and_goes_on() {
    let pages = Lists::new(&named(3), 50_000)
        .pages("object", json!({ "late": true }))
        .await;
    assert_eq!(joined(&pages, "items"), named(3));
    let partial: Vec<_> = pages.iter().map(|page| page.get("partial")).collect();
    assert_eq!(partial, [Some(&json!(true)), Some(&json!(true)), None]);
}

#[tokio::test(start_paused = true)]
async fn a_scan_that_runs_out_of_time_goes_on_from_what_it_examined() {
    let items = named(60);
    let pages = Lists::new(&items, 50_000)
        .pages("scan", json!({ "name_filter": "-5" }))
        .await;
    assert_eq!(pages.len(), 3);
    assert_eq!(pages[0]["items"], json!([items[5]]));
    assert_eq!(
        (&pages[1]["items"], &pages[1]["partial"]),
        (&json!([]), &json!(true))
    );
    assert_eq!(pages[2], json!({ "items": items[50..] }));
}
