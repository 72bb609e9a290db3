use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::assert_fails;
use crate::support::lists::{Lists, joined, named, rows};

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build();
    runtime.unwrap().block_on(future)
}

/// Mostly short, sometimes longer than a page, with characters that grow when encoded.
fn comment() -> impl Strategy<Value = String> {
    let repeats = prop_oneof![12 => 0..4usize, 1 => 0..600usize];
    ("[a語\"\\\\\n\u{1}😀]{0,6}", repeats).prop_map(|(text, repeats)| text.repeat(repeats))
}

fn items() -> impl Strategy<Value = Vec<Value>> {
    let fields = prop_oneof![3 => 0..4usize, 1 => 0..60usize]
        .prop_flat_map(|count| prop::collection::vec(comment(), count));
    prop::collection::vec((comment(), fields), 0..12).prop_map(|items| {
        let item = |(index, (comment, fields)): (usize, (String, Vec<String>))| {
            let field = |(number, comment)| json!({ "number": number, "comment": comment });
            let fields: Vec<_> = fields.into_iter().enumerate().map(field).collect();
            json!({ "name": format!("item-{index}"), "comment": comment, "fields": fields })
        };
        items.into_iter().enumerate().map(item).collect()
    })
}

/// Checks that `parts` hold every item and field once, in order, and are altered only if marked.
fn check_nothing_is_lost(items: &[Value], parts: &[Value]) {
    let groups: Vec<_> = parts.chunk_by(|a, b| a["name"] == b["name"]).collect();
    assert_eq!(groups.len(), items.len());
    for (item, parts) in items.iter().zip(groups) {
        let numbers = |objects: &[Value]| -> Vec<Value> {
            joined(objects, "fields")
                .iter()
                .map(|field| field["number"].clone())
                .collect()
        };
        assert_eq!(parts[0]["name"], item["name"]);
        assert_eq!(numbers(parts), numbers(std::slice::from_ref(item)));
        for part in parts {
            assert_eq!(part == item, part.get("truncated").is_none(), "{part}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn object_pages_keep_the_budget_and_the_limit_and_lose_nothing(
        items in items(),
        budget in 900..6_000usize,
        limit in prop::option::of(1..8usize),
    ) {
        let pages = block_on(async { Lists::new(&items, budget).pages("object", json!({ "limit": limit })).await });
        for page in &pages {
            let count = page["items"].as_array().unwrap().len();
            prop_assert_eq!(&page["count"], count);
            prop_assert!(count <= limit.unwrap_or(usize::MAX));
        }
        check_nothing_is_lost(&items, &joined(&pages, "items"));
    }

    #[test]
    fn keyed_array_pages_keep_the_budget_and_lose_nothing(
        mut items in items(),
        budget in 900..6_000usize,
        limit in 1..8usize,
    ) {
        let mut pages = block_on(async { Lists::new(&items, budget).pages("log", json!({ "limit": limit })).await });
        for page in &mut pages {
            page.as_array_mut().unwrap().reverse();
        }
        items.reverse();
        check_nothing_is_lost(&items, &rows(&pages));
    }

    #[test]
    fn even_the_smallest_budgets_are_kept(items in items(), budget in 256..900usize) {
        block_on(async {
            let mut lists = Lists::new(&items, budget);
            for tool in ["object", "array", "broken_walk"] {
                let outcome = lists.client.call(tool, json!({ "limit": 5 })).await;
                assert!(crate::support::size(&outcome) <= budget, "{outcome:?}");
            }
        });
    }

    #[test]
    fn a_cursor_with_any_character_changed_or_dropped_is_refused(
        limit in 1..200usize,
        place in any::<prop::sample::Index>(),
        replacement in "[A-Za-z0-9_=é-]?",
    ) {
        block_on(async {
            let mut lists = Lists::new(&named(200), 50_000);
            let page = lists.call("object", json!({ "limit": limit })).await.json();
            let cursor = page["next_cursor"].as_str().unwrap();
            let place = place.index(cursor.len());
            let garbled = format!("{}{replacement}{}", &cursor[..place], &cursor[place + 1..]);
            if garbled != cursor {
                assert_fails(&lists.call("object", json!({ "cursor": garbled })).await, &["`cursor`", "garbled"]);
            }
        });
    }
}
