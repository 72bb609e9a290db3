//! The parts of the suites that take long.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Part {
    /// protobuf: Loading, queries and checks of googleapis
    Queries,
    /// protobuf: Descriptors, beside protoc
    Build,
    /// protobuf: A rename, beside buf lsp
    Rename,
    /// protobuf: A payload, beside buf convert
    Convert,
    /// protobuf: An RPC, beside buf curl
    Call,
    /// protobuf: Usages in source files, beside ripgrep
    Usages,
    /// scale: Reading ifTable and ifXTable, beside snmp_exporter
    Interfaces,
    /// scale: Pinging six tenths of the nodes, beside blackbox_exporter
    Ping,
    /// scale: Ping, TCP and SNMP pollings of all nodes
    Load,
    /// scale: The load, and then the read tools during it
    Tools,
    /// protobuf and scale: A large job, and then a tenth of it
    Growth,
    /// scale: A day of history for a hundredth of the nodes
    Day,
    /// scale: Each web page with a tenth of the nodes, in Chromium
    Pages,
    /// switches: The CPU and memory of each stack, and of the monitor with a tenth of the switches
    Stack,
    /// switches: The disk that a day takes, and queries of a day and of a year
    History,
}

impl Part {
    /// With no `parts`, all are wanted.
    pub(super) fn is_among(self, parts: &[Part]) -> bool {
        parts.is_empty() || parts.contains(&self)
    }
}
