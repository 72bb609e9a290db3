use net_mib::{Mibs, Object};
use net_model::Charset;

use crate::Home;

fn decoded(mibs: &Mibs, instance: &str) -> Option<String> {
    let oid = mibs.resolve(instance).unwrap();
    let (column, arcs) = mibs.locate(&oid).unwrap();
    let parts = column
        .decode_index(arcs)?
        .into_iter()
        .map(|(object, value)| {
            let text = mibs.render(&object.oid(), &value, Charset::default());
            format!("{}={text}", object.name())
        });
    Some(parts.collect::<Vec<_>>().join(" "))
}

#[test]
fn each_kind_of_index_is_decoded() {
    for (instance, expected) in [
        ("ifName.7", "ifIndex=7"),
        (
            "ipNetToMediaType.2.10.0.0.1",
            "ipNetToMediaIfIndex=2 ipNetToMediaNetAddress=10.0.0.1",
        ),
        (
            "atPhysAddress.2.1.10.0.0.1",
            "atIfIndex=2 atNetAddress=10.0.0.1",
        ),
        (
            "dot1qTpFdbPort.5.0.27.33.60.77.94",
            "dot1qFdbId=5 dot1qTpFdbAddress=00:1B:21:3C:4D:5E",
        ),
        (
            "ipAddressIfIndex.1.4.10.0.0.1",
            "ipAddressAddrType=1(ipv4) ipAddressAddr=10.0.0.1",
        ),
        ("nsExtendResult.2.111.107", "nsExtendToken=ok"),
        ("snmpTargetAddrTDomain.111.107", "snmpTargetAddrName=ok"),
        (
            "nsModuleName.0.2.1.3.127",
            "nsmContextName= nsmRegistrationPoint=org nsmRegistrationPriority=127",
        ),
        ("ifName.4294967295", "ifIndex=4294967295"),
    ] {
        assert_eq!(
            decoded(&Mibs::built_in(), instance).as_deref(),
            Some(expected)
        );
    }
}

#[test]
fn arcs_of_another_shape_are_not_decoded() {
    for instance in [
        "ifName",
        "ifName.1.2",
        "ipAdEntAddr.10.0.0",
        "ipAdEntAddr.10.0.0.256",
        "nsExtendResult.4294967295.1",
        "sysName.0",
    ] {
        assert_eq!(decoded(&Mibs::built_in(), instance), None, "{instance}");
    }
}

#[test]
fn a_table_its_row_and_its_column_list_the_same_columns() {
    let mibs = Mibs::built_in();
    for name in ["hrProcessorTable", "hrProcessorEntry", "hrProcessorLoad"] {
        let columns = mibs.find(name).unwrap().columns();
        let names: Vec<_> = columns.into_iter().map(Object::name).collect();
        assert_eq!(names, ["hrProcessorFrwID", "hrProcessorLoad"]);
    }
    assert!(mibs.find("system").unwrap().columns().is_empty());
}

#[test]
fn a_vendors_table_is_indexed_by_built_in_objects_and_types() {
    let mibs = Home::with_acme().open();
    assert_eq!(decoded(&mibs, "acmePortType.3").unwrap(), "ifIndex=3");
    assert_eq!(
        decoded(&mibs, "acmeGuestMac.3.10.0.0.1.'bo'").unwrap(),
        "ifIndex=3 acmeGuestAddress=10.0.0.1 acmeGuestName=bo"
    );
}
