use net_model::{State, Values};
use net_store::{Change, Database, Store};
use serde_json::json;

use crate::executable::{Machine, eventually};
use crate::json::assert_holds;

#[test]
fn status_names_the_problem_with_or_without_a_monitor() {
    let machine = Machine::new();
    let mut stdio = machine.stdio(&[]);
    stdio.add_node("web");
    stdio.success("add_polling", json!({ "node": "web", "name": "port", "type": "tcp", "params": "1", "level": "high", "retry": 0 }));
    let live = eventually(|| Some(machine.status()).filter(|status| status["counts"]["high"] == 1));
    assert_eq!(
        (&live["version"], &live["monitor"]["command"]),
        (&json!(1), &json!("stdio"))
    );
    assert_eq!(live["problems"][0]["node"], "web");
    let text = machine.output(&["status"]);
    assert!(
        text.starts_with(&format!("`network-mcp stdio` (process {})", stdio.id())),
        "{text}"
    );
    assert_holds(&text, "\nNodes: 1 high\nhigh  web  since 20");

    assert!(stdio.close_input().success());
    let stored = machine.status();
    assert_eq!(
        (&stored["monitor"], &stored["problems"]),
        (&json!(null), &live["problems"])
    );
    let text = machine.output(&["status"]);
    assert!(
        text.starts_with("No monitor is running.") && text.contains("high  web"),
        "{text}"
    );
}

#[test]
fn status_works_whatever_tools_the_holder_offers() {
    let machine = Machine::new();
    let serve = machine.serve(&["--toolsets", "core", "--max-result-bytes", "256"]);
    assert_eq!(machine.status()["monitor"]["pid"], serve.id());
}

#[test]
fn status_makes_no_store_where_there_is_none() {
    let machine = Machine::new();
    assert_holds(machine.refusal(&["status"]), "has no store");
    assert!(!machine.data_dir().exists());
}

#[test]
fn stored_text_cannot_steer_the_terminal() {
    let machine = Machine::new();
    let mut stdio = machine.stdio(&[]);
    stdio.add_node("web");
    assert!(stdio.close_input().success());
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store = Store::open(&Database::sqlite(machine.data_dir().join("network-mcp.db")))
            .await
            .unwrap();
        let (polling, mut status) = store.load().await.unwrap().pollings.remove(0);
        status.state = State::Low;
        status.values = Values::default().with(
            "error",
            "\x1b[2Jred\x1b]0;title\x07\u{9b}1m\u{202e}\r\nalert",
        );
        store
            .commit(vec![Change::PutStatus(polling.id, status)])
            .await
            .unwrap();
        store.close().await;
    });
    let text = machine.output(&["status"]);
    assert!(text.contains("PING: red alert\n"), "{text:?}");
    assert!(
        !machine
            .output(&["status", "--json"])
            .trim_end()
            .contains(char::is_control)
    );
}
