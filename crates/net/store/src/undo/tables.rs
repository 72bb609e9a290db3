//! The tables that an edit can change. A new kind of thing needs an entry here, and a new column needs none.

use net_text::{Text, catalogue};

use super::rows::{Cell, Image};
use crate::groups::{SCHEDULES, TAG_POLLINGS};
use crate::shared::Touched;

pub(super) struct Table {
    pub(super) name: &'static str,
    /// The primary key. Without one, a row is known by all of its values.
    pub(super) key: &'static [&'static str],
    /// The condition on the rows that count.
    pub(super) filter: &'static str,
    /// Each column that has the ID of a row which this one goes with, and the table of that row.
    pub(super) parents: &'static [(&'static str, &'static str)],
    pub(super) reload: Reload,
    /// The groups of columns that are undone on their own. All other columns are one more group,
    /// and an edit of a group stands in the way of undoing an earlier one.
    pub(super) apart: &'static [&'static [&'static str]],
    /// The monitor writes these rows by itself. An edit only puts them away, and none stands in the way.
    pub(super) is_measured: bool,
    /// What an event calls a row that has no name.
    pub(super) title: Option<fn() -> Text>,
    /// The columns whose old values an event shows, each under the name of its argument. A path
    /// after a column leads into its JSON.
    pub(super) shown: &'static [(&'static str, &'static str)],
}

/// What a monitor must read again after a row has changed.
pub(super) enum Reload {
    Nothing,
    /// The thing whose ID is in that column.
    By(&'static str, fn(u64) -> Touched),
    Links,
    /// The table is small, and is compared whole at every edit.
    Whole(Touched),
}

impl Table {
    const PLAIN: Table = Table {
        name: "",
        key: &["id"],
        filter: "TRUE",
        parents: &[],
        reload: Reload::Nothing,
        apart: &[],
        is_measured: false,
        title: None,
        shown: &[],
    };

    pub(super) fn named(name: &str) -> Option<&'static Table> {
        TABLES.iter().find(|it| it.name == name)
    }

    pub(super) fn key_of(&self, row: &Image) -> Vec<Cell> {
        self.key_cells(row).map(|(_, it)| it.clone()).collect()
    }

    pub(super) fn key_columns_of(&self, row: &Image) -> Image {
        let cells = self.key_cells(row);
        Image(cells.map(|(name, it)| (name.clone(), it.clone())).collect())
    }

    fn key_cells<'a>(&self, row: &'a Image) -> impl Iterator<Item = (&'a String, &'a Cell)> {
        (row.0.iter()).filter(|(name, _)| self.key.is_empty() || self.key.contains(&name.as_str()))
    }

    /// `None` is the group of all the columns that are not listed.
    pub(super) fn group_of(&self, column: &str) -> Option<usize> {
        self.apart.iter().position(|it| it.contains(&column))
    }

    /// The table and the ID of each row that this one goes with.
    pub(super) fn parents_of(&self, row: &Image) -> impl Iterator<Item = (&'static str, u64)> {
        let parents = self.parents.iter();
        parents.filter_map(|(column, table)| Some((*table, row.integer(column)?.cast_unsigned())))
    }
}

pub(super) const DEVICES: &str = "devices";
pub(super) const POLLINGS: &str = "pollings";
pub(super) const MAINTENANCE: &str = "maintenance";
pub(super) const LINKS: &str = "links";
pub(super) const SERIES: &str = "series";
pub(super) const SURVEYS: &str = "surveys";
const OF_DEVICE: &[(&str, &str)] = &[("device", DEVICES)];

/// Each table comes after its parents.
pub(super) static TABLES: &[Table] = &[
    Table {
        name: DEVICES,
        reload: Reload::By("id", Touched::Device),
        // The address and the credentials stay together, so that no undo sends a secret to another address.
        apart: &[
            &["name", "network_name"],
            &["description", "network_description"],
            &["x", "y", "network_x", "network_y"],
            &["icon"],
            &["tags"],
            &["location"],
        ],
        shown: &[
            ("name", "name"),
            ("network_name", "name"),
            ("host", "ip"),
            ("site", "site"),
            ("description", "description"),
            ("network_description", "description"),
            ("tags", "tags"),
            ("location", "location"),
            ("icon", "icon"),
            ("x", "x"),
            ("y", "y"),
            ("network_x", "x"),
            ("network_y", "y"),
            ("snmp_mode", "snmp_mode"),
            ("network_snmp_mode", "snmp_mode"),
            ("snmp_user", "user"),
            ("network_snmp_user", "user"),
            ("snmp_secret", "secret"),
            ("network_snmp_secret", "secret"),
            ("snmp_profile", "credential"),
            ("network_snmp_profile", "credential"),
            ("snmp_port", "snmp_port"),
            ("network_snmp_port", "snmp_port"),
            ("charset", "charset"),
            ("network_charset", "charset"),
        ],
        ..Table::PLAIN
    },
    Table {
        name: "ports",
        key: &["device", "if_index"],
        parents: OF_DEVICE,
        reload: Reload::By("device", Touched::Device),
        ..Table::PLAIN
    },
    Table {
        name: POLLINGS,
        parents: &[("node", DEVICES)],
        reload: Reload::By("id", Touched::Polling),
        apart: &[
            &["name"],
            &["level"],
            &["interval_ms", "timeout_ms", "retries"],
        ],
        shown: &[
            ("name", "name"),
            ("kind", "type"),
            ("mode", "mode"),
            ("params", "params"),
            ("level", "level"),
            ("interval_ms", "interval"),
            ("timeout_ms", "timeout"),
            ("retries", "retry"),
            ("expect", "expect"),
        ],
        ..Table::PLAIN
    },
    Table {
        name: MAINTENANCE,
        key: &[],
        parents: &[("device", DEVICES), ("polling", POLLINGS)],
        reload: Reload::By("device", Touched::Device),
        title: Some(catalogue::a_window),
        shown: &[("starts", "from"), ("ends", "until")],
        ..Table::PLAIN
    },
    Table {
        name: LINKS,
        parents: &[("device_a", DEVICES), ("device_b", DEVICES)],
        reload: Reload::Links,
        ..Table::PLAIN
    },
    Table {
        name: "services",
        key: &["device", "name"],
        parents: OF_DEVICE,
        ..Table::PLAIN
    },
    Table {
        name: "rules",
        parents: OF_DEVICE,
        reload: Reload::Whole(Touched::Rules),
        title: Some(catalogue::a_rule),
        shown: &[
            ("value/warning", "warning"),
            ("value/critical", "critical"),
            ("value/minutes", "minutes"),
            ("value/is_enabled", "enabled"),
        ],
        ..Table::PLAIN
    },
    Table {
        name: TAG_POLLINGS,
        reload: Reload::Whole(Touched::Groups),
        shown: &[
            ("value/tag", "tag"),
            ("value/polling/name", "name"),
            ("value/polling/kind", "type"),
            ("value/polling/mode", "mode"),
            ("value/polling/params", "params"),
            ("value/polling/level", "level"),
            ("value/polling/interval/secs", "interval"),
            ("value/polling/timeout/secs", "timeout"),
            ("value/polling/retries", "retry"),
            ("value/polling/expect", "expect"),
        ],
        ..Table::PLAIN
    },
    Table {
        name: SCHEDULES,
        reload: Reload::Whole(Touched::Groups),
        title: Some(catalogue::a_window),
        shown: &[
            ("value/target/tag", "tag"),
            ("value/recurrence/first/start", "from"),
            ("value/recurrence/first/end", "until"),
            ("value/recurrence/repeat", "repeat"),
        ],
        ..Table::PLAIN
    },
    Table {
        name: SURVEYS,
        key: &["device", "part"],
        parents: OF_DEVICE,
        reload: Reload::By("device", Touched::Collected),
        is_measured: true,
        ..Table::PLAIN
    },
    Table {
        name: SERIES,
        filter: "device IS NOT NULL",
        parents: OF_DEVICE,
        is_measured: true,
        ..Table::PLAIN
    },
];
