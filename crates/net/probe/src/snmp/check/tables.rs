//! The tables whose rows can be renumbered, and what names a row in each.

use net_mib::Mibs;

/// A key, and the OID of its column.
pub(super) type Column = (&'static str, &'static [u32]);

#[derive(Debug, PartialEq)]
pub(super) struct Table {
    /// The name of its index.
    pub(super) index: &'static str,
    /// The best name comes first.
    pub(super) names: &'static [Column],
    /// What a row keeps when it is renamed.
    pub(super) address: Option<Column>,
}

pub(super) static INTERFACES: Table = Table {
    index: "ifIndex",
    names: &[
        ("ifName", &[1, 3, 6, 1, 2, 1, 31, 1, 1, 1, 1]),
        ("ifDescr", &[1, 3, 6, 1, 2, 1, 2, 2, 1, 2]),
    ],
    address: Some(("ifPhysAddress", &[1, 3, 6, 1, 2, 1, 2, 2, 1, 6])),
};

static OTHERS: [Table; 5] = [
    named(
        "hrStorageIndex",
        &[("hrStorageDescr", &[1, 3, 6, 1, 2, 1, 25, 2, 3, 1, 3])],
    ),
    named(
        "hrFSIndex",
        &[("hrFSMountPoint", &[1, 3, 6, 1, 2, 1, 25, 3, 8, 1, 2])],
    ),
    named(
        "prIndex",
        &[("prNames", &[1, 3, 6, 1, 4, 1, 2021, 2, 1, 2])],
    ),
    named(
        "dskIndex",
        &[("dskPath", &[1, 3, 6, 1, 4, 1, 2021, 9, 1, 2])],
    ),
    named(
        "diskIOIndex",
        &[("diskIODevice", &[1, 3, 6, 1, 4, 1, 2021, 13, 15, 1, 1, 2])],
    ),
];

const fn named(index: &'static str, names: &'static [Column]) -> Table {
    Table {
        index,
        names,
        address: None,
    }
}

impl Table {
    /// The table that names the row of the cell `oid`, whose last arc is then its index.
    pub(super) fn of(oid: &[u32], mibs: &Mibs) -> Option<&'static Table> {
        let (entry, [_, _]) = oid.split_last_chunk()?;
        let is_in = |table: &&Table| matches!(table.names[0].1, [own @ .., _] if own == entry);
        OTHERS.iter().find(is_in).or_else(|| {
            let column = mibs.object(&oid[..oid.len() - 1])?;
            let [index] = column.index()[..] else {
                return None;
            };
            let is_port = index.name() == INTERFACES.index || index.type_name() == "InterfaceIndex";
            is_port.then_some(&INTERFACES)
        })
    }
}
