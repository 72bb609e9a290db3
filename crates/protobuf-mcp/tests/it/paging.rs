//! Lists whose files change between two pages.

use serde_json::{Value, json};

use crate::fixture::Project;

fn file(body: &str) -> String {
    format!("syntax = \"proto3\";\n{body}")
}

/// The page after a first one of two rows, when the file changes between them.
async fn second_page(tool: &str, mut arguments: Value, before: &str, after: &str) -> Value {
    let project = Project::new(&[("a.proto", &file(before))]);
    let mut client = project.client();
    arguments["limit"] = json!(2);
    let first = client.call(tool, arguments.clone()).await;
    project.write("a.proto", file(after));
    arguments["cursor"] = first["next_cursor"].clone();
    client.call(tool, arguments).await
}

#[tokio::test]
async fn the_remaining_errors_come_after_the_first_page_is_mended() {
    let uses = "message A {\nW w = 1;\nX x = 2;\nY y = 3;\nZ z = 4;\n}";
    let mended = format!("message W {{}}\nmessage X {{}}\n{uses}");
    let page = second_page("check_project", json!({}), uses, &mended).await;
    let rows = page["diagnostics"].as_array().unwrap();
    let lines: Vec<_> = rows.iter().map(|row| &row["line"]).collect();
    assert_eq!(lines, [7, 8]);
    assert!(page["restarted"].is_string(), "{page}");
}

#[tokio::test]
async fn a_list_starts_again_only_if_its_earlier_pages_changed() {
    let service = |name| format!("service Shop{name} {{ rpc Get(M) returns (M); }}\n");
    let body =
        |names: &str| "message M {}\n".to_owned() + &names.chars().map(service).collect::<String>();
    let lists = [
        ("list_services", json!({})),
        ("get_schema", json!({"name": "Shop"})),
        (
            "search_symbols",
            json!({"query": "shop", "kind": "service"}),
        ),
        ("find_references", json!({"name": "M"})),
    ];
    for (tool, arguments) in lists {
        for (after, is_restarted) in [("CD", true), ("ABCDE", false)] {
            let page = second_page(tool, arguments.clone(), &body("ABCD"), &body(after)).await;
            let text = page.to_string();
            assert!(
                text.contains("ShopC") && text.contains("ShopD"),
                "{tool}: {page}"
            );
            assert_eq!(
                page.get("restarted").is_some(),
                is_restarted,
                "{tool}: {page}"
            );
        }
    }
}
