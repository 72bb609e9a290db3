//! Entries for a client's `mcpServers` file, for the ways in that are open now.

use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use maud::{Markup, html};
use serde_json::{Value, json};

use crate::components::snippet;
use crate::page::Page;
use crate::{McpState, McpTransport};

const TOKEN: &str = "YOUR_TOKEN";

pub(super) fn configurations(page: &Page, state: &McpState, headers: &HeaderMap) -> Markup {
    html! {
        section.card {
            header { h2 { (page.t("Client configurations", "クライアントの設定")) } }
            div.stack.clients {
                @if state.has_token && state.url.is_some() {
                    p.muted { (page.t(format!("Put the token in place of {TOKEN}."), format!("{TOKEN} をトークンに置き換えてください。"))) }
                }
                @for (index, (name, entry)) in entries(state, headers).into_iter().enumerate() {
                    details open[index == 0] {
                        summary { (name) }
                        (snippet(page.language, &format!("{:#}", json!({ "mcpServers": { "network": entry } }))))
                    }
                }
            }
        }
    }
}

fn entries(state: &McpState, headers: &HeaderMap) -> Vec<(&'static str, Value)> {
    let mut entries = Vec::new();
    for (transport, name, kind, path) in [
        (McpTransport::Stream, "Streamable HTTP", "http", "/mcp"),
        (McpTransport::Sse, "SSE", "sse", "/sse"),
    ] {
        let is_served = [transport, McpTransport::All].contains(&state.transport);
        if let Some(url) = reachable_url(state, headers).filter(|_| is_served) {
            let mut entry = json!({ "type": kind, "url": url + path });
            if state.has_token {
                entry["headers"] = json!({ "Authorization": format!("Bearer {TOKEN}") });
            }
            entries.push((name, entry));
        }
    }
    let mut arguments = vec!["stdio".to_owned()];
    if let Some(directory) = &state.data_dir {
        arguments.extend(["--data-dir".to_owned(), directory.display().to_string()]);
    }
    entries.push((
        "stdio",
        json!({ "command": "network-mcp", "args": arguments }),
    ));
    entries
}

/// No client can connect to `0.0.0.0`, but it can to the name by which the browser came.
fn reachable_url(state: &McpState, headers: &HeaderMap) -> Option<String> {
    let url = state.url.as_deref()?;
    let by_host = || {
        let host: Authority = headers.get(header::HOST)?.to_str().ok()?.parse().ok()?;
        let (scheme, port) = (url.split_once("://")?.0, url.rsplit_once(':')?.1);
        Some(format!("{scheme}://{}:{port}", host.host()))
    };
    let replaced = state.address.ip().is_unspecified().then(by_host);
    Some(replaced.flatten().unwrap_or_else(|| url.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_bind_is_given_by_the_browsers_name_for_it_and_only_open_ways_are_listed() {
        let state = McpState {
            transport: McpTransport::Sse,
            address: "[::]:9000".parse().unwrap(),
            url: Some("https://[::]:9000".to_owned()),
            transport_is_fixed: false,
            address_is_fixed: false,
            has_token: true,
            data_dir: Some("/srv/net".into()),
            is_kept: true,
        };
        let headers = HeaderMap::from_iter([(header::HOST, "noc.test:8088".parse().unwrap())]);
        let sse = json!({
            "type": "sse",
            "url": "https://noc.test:9000/sse",
            "headers": { "Authorization": "Bearer YOUR_TOKEN" },
        });
        let stdio =
            json!({ "command": "network-mcp", "args": ["stdio", "--data-dir", "/srv/net"] });
        assert_eq!(entries(&state, &headers), [("SSE", sse), ("stdio", stdio)]);
    }
}
