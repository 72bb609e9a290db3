//! What an install with no devices shows.

use maud::{Markup, html};

use crate::components::snippet;
use crate::page::Page;

pub(super) fn welcome(page: &Page) -> Markup {
    let directory = page.web.mcp.state().data_dir.map(|path| {
        let quoted = path.to_string_lossy().replace('\'', r"'\''");
        format!(" --data-dir '{quoted}'")
    });
    let command = |words| format!("network-mcp {words}{}", directory.as_deref().unwrap_or(""));
    html! {
        section #welcome .card.stack data-live {
            h1 { (page.t("Add your first nodes", "最初のノードを追加しましょう")) }
            p.muted {
                (page.t(
                    "Nothing is monitored yet. Use any of these, and the map appears here by itself.",
                    "監視対象はまだありません。次のいずれかで追加すると、ここにマップが自動で表示されます。",
                ))
            }
            @if !page.may_write() {
                p.notice.warn {
                    (page.t(
                        "This monitor is read-only. Start it without --read-only to let a model or a scan add nodes.",
                        "このモニターは読み取り専用です。モデルやスキャンで追加するには、--read-only なしで起動してください。",
                    ))
                }
            }
            h2 { (page.t("Scan a subnet", "サブネットをスキャンする")) }
            (snippet(page.language, &command("discover 192.168.1.0/24")))
            h2 { (page.t("Import a node list, or TWSNMP FK's database", "ノード一覧や TWSNMP FK のデータベースを取り込む")) }
            (snippet(page.language, &command("import nodes.csv")))
            h2 { (page.t("Ask a model", "モデルに頼む")) }
            p {
                a href="/settings" { (page.t("Connect an MCP client", "MCP クライアントを接続")) }
                (page.t(", and say:", "して、次のように伝えます。"))
            }
            (snippet(page.language, page.t("Monitor everything in 192.168.1.0/24.", "192.168.1.0/24 の機器をすべて監視して。")))
            small {
                (page.t("To look around a simulated office first: ", "まずシミュレーションで試すには: "))
                code { "network-mcp serve --demo" }
            }
        }
    }
}
