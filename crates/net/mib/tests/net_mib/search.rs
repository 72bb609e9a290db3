use net_mib::{Mibs, Object};

use crate::Home;

fn found<'a>(mibs: &'a Mibs, query: &str) -> Vec<&'a str> {
    mibs.search(query)
        .unwrap()
        .into_iter()
        .map(Object::name)
        .collect()
}

#[test]
fn everyday_words_find_the_object_first() {
    let mibs = Mibs::built_in();
    for (query, name) in [
        ("toner level", "prtMarkerSuppliesLevel"),
        ("How much toner is remaining?", "prtMarkerSuppliesLevel"),
        ("CPU usage", "hrProcessorLoad"),
        ("chassis serial numbers", "entPhysicalSerialNum"),
        ("mac address table", "dot1dTpFdbTable"),
        ("uptime", "sysUpTime"),
        ("crc errors", "dot3StatsFCSErrors"),
        ("ups battery charge", "upsEstimatedChargeRemaining"),
        ("bgp neighbor state", "bgpPeerState"),
    ] {
        assert_eq!(found(&mibs, query)[0], name, "{query}");
    }
}

#[test]
fn a_name_is_found_whole_in_part_or_misspelled() {
    let mibs = Mibs::built_in();
    for query in [
        "ifDescr",
        "IFDESCR",
        "ifDescr.3",
        "IF-MIB::ifDescr",
        "ifDesrc",
    ] {
        assert_eq!(found(&mibs, query)[0], "ifDescr", "{query}");
    }
    assert_eq!(found(&mibs, "ifHCIn")[0], "ifHCInOctets");
}

#[test]
fn an_oid_gives_its_object_and_then_the_children() {
    let mibs = Mibs::built_in();
    assert_eq!(
        found(&mibs, "1.3.6.1.2.1.1")[..3],
        ["system", "sysDescr", "sysObjectID"]
    );
    assert_eq!(found(&mibs, ".1.3.6.1.2.1.1.5.0"), ["sysName"]);
}

#[test]
fn a_modules_name_lists_it_in_order() {
    assert_eq!(
        found(&Mibs::built_in(), "if-mib")[..3],
        ["interfaces", "ifNumber", "ifTable"]
    );
}

#[test]
fn an_object_that_two_modules_define_is_listed_once() {
    assert_eq!(found(&Mibs::built_in(), "sysContact"), ["sysContact"]);
}

#[test]
fn a_word_does_not_match_the_middle_of_another() {
    let mibs = Mibs::built_in();
    assert!(!found(&mibs, "ink").contains(&"linkDown"));
    assert!(found(&mibs, "zzzzqq").is_empty());
}

#[test]
fn an_added_module_is_found_by_its_descriptions() {
    let mibs = Home::with_acme().open();
    let found = mibs.search("limescale boiler").unwrap();
    assert_eq!(found.len(), 1);
    assert_eq!(
        found[0].summary().unwrap(),
        "How warm the water in the boiler is."
    );
}
