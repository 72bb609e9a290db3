use net_mib::{Mibs, Value};
use net_model::Charset;
use proptest::prelude::*;

use crate::{Home, octets, seeded, shown};

#[track_caller]
fn check(name: &str, value: Value, expected: &str) {
    assert_eq!(shown(&Mibs::built_in(), name, value), expected);
}

#[test]
fn an_enumeration_shows_its_number_and_label() {
    check("ifOperStatus.1", Value::Integer(1), "1(up)");
    check("ifType.1", Value::Integer(161), "161(ieee8023adLag)");
    check("ifOperStatus.1", Value::Integer(99), "99");
}

#[test]
fn a_number_has_its_hint_applied_and_then_its_units() {
    check("hrMemorySize.0", Value::Integer(1024), "1024 KBytes");
    check(
        "ifHCInOctets.1",
        Value::Counter64(u64::MAX),
        "18446744073709551615",
    );
    let mibs = Home::with_acme().open();
    assert_eq!(
        shown(&mibs, "acmeHeat.0", Value::Integer(9950)),
        "99.50 degrees"
    );
    assert_eq!(
        shown(&mibs, "acmeHeat.0", Value::Integer(-5)),
        "-0.05 degrees"
    );
}

#[test]
fn time_ticks_show_a_go_duration_and_days() {
    for (ticks, text) in [
        (0, "0(0s)"),
        (7, "7(70ms)"),
        (110, "110(1.1s)"),
        (12345, "12345(2m3.45s)"),
        (8_640_000, "8640000(24h0m0s)"),
        (9_000_000, "9000000(1 days, 1h0m0s)"),
        (u32::MAX, "4294967295(497 days, 2h27m52.95s)"),
    ] {
        check("sysUpTime.0", Value::TimeTicks(ticks), text);
    }
}

#[test]
fn a_physical_address_is_hex_even_when_it_is_printable() {
    check(
        "ifPhysAddress.1",
        octets([0, 0x1B, 0x21, 0x3C, 0x4D, 0x5E]),
        "00:1B:21:3C:4D:5E",
    );
    check("atPhysAddress.1", octets("ABCDEF"), "41:42:43:44:45:46");
    check("ifPhysAddress.1", octets([]), "");
}

#[test]
fn an_internet_address_is_shown_in_its_own_notation() {
    let v6 = std::net::Ipv6Addr::new(0xFE80, 0, 0, 0, 0, 0, 0, 1).octets();
    let name = "inetCidrRouteNextHop";
    check(name, octets([65, 66, 67, 68]), "65.66.67.68");
    check(name, octets(v6), "fe80::1");
    check(name, octets([&v6[..], &[0, 0, 0, 2]].concat()), "fe80::1%2");
    check(name, octets([0; 16]), "::");
    check(name, octets("host.example.org"), "host.example.org");
    check("cdpCacheAddress", octets([10, 0, 0, 1]), "10.0.0.1");
}

#[test]
fn an_lldp_identifier_is_text_or_a_mac_address() {
    check("lldpRemPortId", octets("Gi0/12"), "Gi0/12");
    check(
        "lldpRemChassisId",
        octets([0, 0x1B, 0x21, 0x3C, 0x4D, 0x5E]),
        "00:1B:21:3C:4D:5E",
    );
}

#[test]
fn an_oid_value_is_shown_by_name() {
    let oid = vec![1, 3, 6, 1, 2, 1, 25, 2, 1, 4];
    check(
        "hrStorageType.1",
        Value::ObjectIdentifier(oid),
        "hrStorageFixedDisk",
    );
}

#[test]
fn bits_show_their_bytes_and_then_those_that_are_set() {
    check(
        "lldpLocSysCapEnabled.0",
        octets([0x28, 0]),
        "28 00 bridge(2) router(4)",
    );
    check("lldpLocSysCapEnabled.0", octets([]), "");
}

#[test]
fn a_date_follows_its_hint_unless_it_is_malformed() {
    let date = [7, 0xEA, 12, 25, 9, 5, 3, 0, b'+', 9, 0];
    check("hrSystemDate.0", octets(date), "2026-12-25,9:5:3.0,+9:0");
    check("hrSystemDate.0", octets(&date[..8]), "2026-12-25,9:5:3.0");
    check("hrSystemDate.0", octets(&date[..3]), "07 EA 0C");
    check(
        "hrSystemDate.0",
        octets([0; 11]),
        "00 00 00 00 00 00 00 00 00 00 00",
    );
}

#[test]
fn text_loses_its_trailing_nuls_and_keeps_its_utf8() {
    for name in ["sysLocation.0", "entPhysicalName.1", "enterprises.32473.1"] {
        check(name, octets("eth0\0"), "eth0");
        check(name, octets("東京 3F\r\nrack\0\0"), "東京 3F\r\nrack");
    }
    check("sysLocation.0", octets("\0"), "");
}

#[test]
fn text_is_decoded_in_the_nodes_charset() {
    let mibs = Mibs::built_in();
    let tokyo = octets([0x93, 0x8C, 0x8B, 0x9E, 0]);
    for name in ["sysLocation.0", "enterprises.32473.1"] {
        let oid = mibs.resolve(name).unwrap();
        assert_eq!(
            mibs.render(&oid, &tokyo, "Shift_JIS".parse().unwrap()),
            "東京"
        );
    }
    check("sysLocation.0", octets(b"B\xFCro"), "B\u{FFFD}ro");
}

#[test]
fn binary_is_shown_as_hex() {
    check("dot1qVlanStaticEgressPorts.1", octets("@@"), "40 40");
    check("hrPrinterDetectedErrorState.1", octets([0x20]), "20");
    check("enterprises.32473.1", octets([0xFF, 0x41]), "FF 41");
    check("enterprises.32473.1", octets([0x40, 0]), "40 00");
    check("enterprises.32473.1", octets([0, 0]), "00 00");
    check("sysDescr.0", octets([0, 0x1B, 0xFF]), "00 1B FF");
}

#[test]
fn net_snmps_opaque_float_is_a_number() {
    check(
        "laLoadFloat.1",
        Value::Opaque(vec![0x9F, 0x78, 4, 0x3E, 0x80, 0, 0]),
        "0.25",
    );
    check(
        "laLoadFloat.1",
        Value::Opaque(vec![0x9F, 0x78, 4]),
        "9F 78 04",
    );
}

#[test]
fn a_value_of_the_wrong_type_is_shown_as_what_it_is() {
    check("ifOperStatus.1", octets("up"), "up");
    check("ifDescr.1", Value::Integer(3), "3");
    check("ifDescr.1", Value::NoSuchInstance, "noSuchInstance");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_bytes_put_a_nul_into_the_text(
        object: prop::sample::Index,
        bytes in prop::collection::vec(prop_oneof![Just(0), 32..127_u8, any::<u8>()], 0..22),
    ) {
        let mibs = Mibs::built_in();
        let is_string = |it: &net_mib::Object| it.syntax().is_some_and(|it| it.base() == net_mib::BaseType::OctetString);
        let strings: Vec<_> = mibs.objects().filter(is_string).collect();
        let text = mibs.render(&object.get(&strings).oid(), &octets(bytes), Charset::default());
        prop_assert!(!text.contains('\0'));
    }
}
