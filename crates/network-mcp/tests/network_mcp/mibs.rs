//! `get_MIB_tree`, `search_mib` and `mib add`.

use std::fs;

use serde_json::{Value, json};

use crate::executable::Machine;
use crate::json::{assert_holds, column};

const KETTLE: &str = "KETTLE-MIB DEFINITIONS ::= BEGIN
    IMPORTS OBJECT-TYPE, Integer32, enterprises FROM SNMPv2-SMI;
    kettleHeat OBJECT-TYPE SYNTAX Integer32 UNITS \"degrees\" MAX-ACCESS read-only STATUS current
        DESCRIPTION \"How warm the water is. Limescale lowers it.\" ::= { enterprises 32473 1 }
    END";

#[test]
fn the_default_tree_is_two_levels_of_mib_2_within_the_budget_under_either_name() {
    let machine = Machine::new();
    let mut server = machine.stdio(&[]);
    let outcome = server.call("get_MIB_tree", json!({}));
    assert_eq!(outcome, server.call("get_mib_tree", json!({})));
    assert!(outcome.texts.len() == 1 && outcome.text().len() <= 50_000);
    let root = &outcome.json()[0];
    assert_eq!(
        (&root["name"], &root["oid"]),
        (&json!("mib-2"), &json!(".1.3.6.1.2.1"))
    );
    assert_eq!(root["child_count"], Value::Null);
    let interfaces = &root["children"][1];
    assert_eq!(interfaces["MIBInfo"], Value::Null);
    assert_eq!(
        column(&interfaces["children"], "name"),
        ["ifNumber", "ifTable"]
    );
    let table = &interfaces["children"][1];
    assert_eq!(
        (&table["children"], &table["child_count"]),
        (&json!([]), &json!(1))
    );
}

#[test]
fn an_object_has_twsnmps_fields() {
    let machine = Machine::new();
    let mut server = machine.stdio(&[]);
    let oid = ".1.3.6.1.2.1.2.2.1.7";
    let expected = json!([{"oid": oid, "name": "ifAdminStatus", "children": [], "MIBInfo": {
        "OID": oid, "Status": "current", "Type": "INTEGER", "Enum": "1:up,2:down,3:testing",
        "Defval": "", "Units": "", "Index": "",
        "Description": "Whether an interface (port) is enabled or shut down by configuration",
        "EnumMap": {"1": "up", "2": "down", "3": "testing"}, "Hint": "",
    }}]);
    for root in ["ifAdminStatus", "IF-MIB::ifAdminStatus.3", oid] {
        assert_eq!(
            server.success("get_MIB_tree", json!({"root": root})),
            expected
        );
    }
    let row = server.success("get_MIB_tree", json!({"root": "ifXEntry"}));
    assert_eq!(row[0]["MIBInfo"]["Index"], "ifIndex");
}

#[test]
fn a_deep_tree_is_cut_to_the_budget_and_every_cut_says_so() {
    fn check(cut: &Value, whole: &Value) {
        let [shown, all] = [cut, whole].map(|node| node["children"].as_array().unwrap());
        let count = (shown.len() < all.len()).then_some(all.len());
        assert_eq!(cut["child_count"], json!(count), "{}", cut["name"]);
        (shown.iter().zip(all)).for_each(|(cut, whole)| check(cut, whole));
    }
    let [cut, whole] = ["9000", "0"].map(|budget| {
        let machine = Machine::new();
        let mut server = machine.stdio(&["--max-result-bytes", budget]);
        server.success("get_MIB_tree", json!({"root": "host", "depth": 128}))
    });
    assert!((8000..=9000).contains(&cut.to_string().len()));
    assert!(!whole.to_string().contains("child_count"));
    check(&cut[0], &whole[0]);
}

#[test]
fn the_children_of_the_root_are_paged_by_limit_or_by_size() {
    for (budget, limit) in [("50000", json!(5)), ("2500", Value::Null)] {
        let machine = Machine::new();
        let mut server = machine.stdio(&["--max-result-bytes", budget]);
        let (mut arguments, mut seen) = (json!({"root": "ifXEntry", "limit": limit}), Vec::new());
        loop {
            let page = server.call("get_MIB_tree", arguments.clone());
            let root = &page.json()[0];
            assert_eq!(root["child_count"], 19);
            let children = root["children"].as_array().unwrap();
            seen.extend(children.iter().map(|child| child["oid"].clone()));
            let Some(more) = page.texts.get(1) else { break };
            arguments["cursor"] =
                serde_json::from_str::<Value>(more).unwrap()["next_cursor"].take();
        }
        let all: Vec<_> = (1..=19)
            .map(|arc| format!(".1.3.6.1.2.1.31.1.1.1.{arc}"))
            .collect();
        assert_eq!(seen, all);
    }
}

#[test]
fn an_unknown_root_is_an_error_with_a_remedy() {
    let machine = Machine::new();
    let mut server = machine.stdio(&[]);
    for (root, remedy) in [("ifTabel", "`ifTable`"), ("enterprises.32473", "mib add")] {
        let error = server.failure("get_MIB_tree", json!({"root": root}));
        assert!(error.contains("root") && error.contains(remedy), "{error}");
    }
}

#[test]
fn a_search_gives_the_best_first_in_pages() {
    let machine = Machine::new();
    let mut server = machine.stdio(&[]);
    let toner = server.success("search_mib", json!({"query": "toner level"}));
    let best = &toner["results"][0];
    assert_eq!(
        ["name", "module", "oid", "type"].map(|key| &best[key]),
        [
            "prtMarkerSuppliesLevel",
            "Printer-MIB",
            ".1.3.6.1.2.1.43.11.1.1.9",
            "Integer32"
        ]
    );
    assert_holds(&best["summary"], "toner");

    let first = server.success("search_mib", json!({"query": "IF-MIB"}));
    let second = server.success(
        "search_mib",
        json!({"query": "IF-MIB", "cursor": first["next_cursor"]}),
    );
    let both = server.success("search_mib", json!({"query": "IF-MIB", "limit": 40}));
    assert_eq!(
        [
            column(&first["results"], "name"),
            column(&second["results"], "name")
        ]
        .concat(),
        column(&both["results"], "name")
    );

    let nothing = server.success("search_mib", json!({"query": "zzzzqq"}));
    assert!(nothing["total"] == 0 && nothing["hint"].is_string());
}

#[test]
fn a_running_monitor_sees_an_added_module_at_once() {
    let machine = Machine::new();
    let mut server = machine.stdio(&[]);
    server.failure("get_MIB_tree", json!({"root": "kettleHeat"}));
    fs::write(machine.path("kettle.my"), KETTLE).unwrap();
    assert!(
        machine
            .output(&["mib", "add", "kettle.my"])
            .starts_with("Modules: 1 added, 0 replaced")
    );
    let tree = server.success("get_MIB_tree", json!({"root": "kettleHeat"}));
    assert_eq!(
        tree[0]["MIBInfo"]["Description"],
        "How warm the water is. Limescale lowers it."
    );
    let found = server.success("search_mib", json!({"query": "limescale"}));
    assert_eq!(found["results"][0]["summary"], "How warm the water is.");
}

#[test]
fn mib_add_reports_bad_modules_and_fails_only_if_none_is_usable() {
    let machine = Machine::new();
    let folder = machine.path("in");
    fs::create_dir(&folder).unwrap();
    let needy = "NEEDY-MIB DEFINITIONS ::= BEGIN IMPORTS other FROM OTHER-SMI;
        needy OBJECT IDENTIFIER ::= { other 1 } END";
    for (name, text) in [("kettle", KETTLE), ("needy", needy), ("notes\x1B[2J", "")] {
        fs::write(folder.join(name), text).unwrap();
    }
    let mut report: Value =
        serde_json::from_str(&machine.output(&["mib", "add", "in", "--json"])).unwrap();
    assert!(report["names"].take().as_u64() > Some(5000));
    let problem = json!({"file": "in/needy", "module": "NEEDY-MIB", "problem": "needs OTHER-SMI; add that too"});
    assert_eq!(
        report,
        json!({"version": 1, "added": 2, "replaced": 0, "unchanged": 0, "names": null, "problems": [problem], "skipped": ["in/notes\x1B[2J"]})
    );
    let text = machine.output(&["mib", "add", "in"]);
    assert!(
        text.starts_with("in/needy: NEEDY-MIB: needs OTHER-SMI") && !text.contains('\x1B'),
        "{text}"
    );
    assert_holds(
        machine.refusal(&["mib", "add", "in/needy"]),
        "no module in in/needy",
    );
    assert_holds(machine.refusal(&["mib", "add", "absent"]), "absent");
}
