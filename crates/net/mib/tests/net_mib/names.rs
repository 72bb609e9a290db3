use net_mib::{Mibs, numeric};
use proptest::prelude::*;

use crate::{oid_of, seeded};

fn refusal(text: &str) -> String {
    Mibs::built_in().resolve(text).unwrap_err().to_string()
}

#[test]
fn every_way_to_write_an_oid_gives_the_same_one() {
    for text in [
        "sysName.0",
        " sysName.0\n",
        "SNMPv2-MIB::sysName.0",
        "RFC1213-MIB::sysName.0",
        ".1.3.6.1.2.1.1.5.0",
        "1.3.6.1.2.1.1.5.0",
        "iso.3.6.1.2.1.1.5.0",
        ".iso.org.dod.internet.mgmt.mib-2.system.sysName.0",
    ] {
        assert_eq!(
            oid_of(&Mibs::built_in(), text),
            ".1.3.6.1.2.1.1.5.0",
            "{text}"
        );
    }
}

#[test]
fn a_quoted_index_is_spelled_out_with_or_without_its_length() {
    let mibs = Mibs::built_in();
    let name = |text| mibs.name(&mibs.resolve(text).unwrap());
    assert_eq!(
        name(r#"nsExtendResult."a.b".7"#),
        "nsExtendResult.3.97.46.98.7"
    );
    assert_eq!(
        name("snmpTargetAddrTDomain.'ab'"),
        "snmpTargetAddrTDomain.97.98"
    );
}

#[test]
fn each_family_of_modules_is_built_in() {
    for (name, oid) in [
        ("ifHCInOctets", ".1.3.6.1.2.1.31.1.1.1.6"),
        ("hrProcessorLoad", ".1.3.6.1.2.1.25.3.3.1.2"),
        ("entPhysicalSerialNum", ".1.3.6.1.2.1.47.1.1.1.1.11"),
        ("dot1qTpFdbPort", ".1.3.6.1.2.1.17.7.1.2.2.1.2"),
        ("lldpRemSysName", ".1.0.8802.1.1.2.1.4.1.1.9"),
        ("pethMainPsePower", ".1.3.6.1.2.1.105.1.3.1.1.2"),
        ("bgpPeerState", ".1.3.6.1.2.1.15.3.1.2"),
        ("prtMarkerSuppliesLevel", ".1.3.6.1.2.1.43.11.1.1.9"),
        ("upsBatteryStatus", ".1.3.6.1.2.1.33.1.2.1"),
        ("laLoad", ".1.3.6.1.4.1.2021.10.1.3"),
        ("cdpCacheDeviceId", ".1.3.6.1.4.1.9.9.23.1.2.1.1.6"),
    ] {
        assert_eq!(oid_of(&Mibs::built_in(), name), oid);
    }
}

#[test]
fn an_oid_is_named_by_its_longest_named_prefix() {
    let mibs = Mibs::built_in();
    assert_eq!(mibs.name(&[1, 3, 6, 1, 2, 1, 2, 2, 1, 2, 7]), "ifDescr.7");
    assert_eq!(mibs.name(&[1, 3, 6, 1, 2, 1, 1, 3, 0]), "sysUpTime.0");
    assert_eq!(
        mibs.name(&[1, 3, 6, 1, 4, 1, 32473, 1]),
        "enterprises.32473.1"
    );
    assert_eq!(mibs.name(&[2, 999]), ".2.999");
}

#[test]
fn the_name_of_every_built_in_oid_resolves_back_to_it() {
    let mibs = Mibs::built_in();
    for object in mibs.objects() {
        assert_eq!(mibs.resolve(&mibs.name(&object.oid())), Ok(object.oid()));
    }
}

#[test]
fn the_built_in_table_holds_no_descriptions() {
    let mibs = Mibs::built_in();
    assert!(
        mibs.objects()
            .all(|it| it.description().unwrap().is_empty())
    );
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    for (given, nearest) in [
        ("ifDesrc.1", "ifDescr"),
        ("SYSNAME", "sysName"),
        ("ifDescription", "ifDescr"),
        ("IF-MIB::ifDescx", "IF-MIB::ifDescr"),
        ("IF-MIB::sysName", "SNMPv2-MIB::sysName"),
        ("IFMIB::ifDescr", "IF-MIB"),
    ] {
        let refusal = refusal(given);
        assert!(
            refusal.ends_with(&format!("did you mean `{nearest}`?")),
            "{refusal}"
        );
    }
    assert!(refusal("cpmCPUTotal5minRev").contains("mib add"));
}

#[test]
fn a_malformed_oid_is_refused_with_the_reason() {
    for (text, reason) in [
        ("", "empty"),
        ("1..3", "empty"),
        ("ifDescr.", "empty"),
        ("ifDescr.-1", "neither a number"),
        ("1.3.4294967296", "above 4294967295"),
        ("10.0.0.1", "first number"),
        ("1.40", "second number"),
        ("ifDescr.\"a", "not closed"),
        ("ifDescr.\"a\"1", "dot must follow"),
        (&".1".repeat(129), "more than 128"),
    ] {
        assert!(refusal(text).contains(reason), "{}", refusal(text));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_name_and_a_numeric_form_both_lead_back(tail in prop::collection::vec(0..12_u32, 0..10)) {
        let (mibs, oid) = (Mibs::built_in(), [&[1, 3, 6, 1, 2, 1], &tail[..]].concat());
        prop_assert_eq!(&mibs.resolve(&mibs.name(&oid))?, &oid);
        prop_assert_eq!(&mibs.resolve(&numeric(&oid))?, &oid);
    }

    #[test]
    fn a_refusal_is_short_whatever_was_typed(text in "(ifDescr|[1.:'\"é]|x{70}){0,8}") {
        if let Err(error) = Mibs::built_in().resolve(&text) {
            prop_assert!(error.to_string().len() < 250);
        }
    }
}
