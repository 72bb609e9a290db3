//! Benchmarks. Each time is a ratio to a peer, or to a smaller job, measured in the same run.

mod exporter;
mod fping;
mod logs;
mod measure;
mod mibs;
mod monitor;
mod namespace;
mod network;
mod part;
mod process;
mod protobuf;
mod report;
mod scale;
mod sweep;
mod switches;
mod workspace;

use std::path::PathBuf;

use anyhow::ensure;
use clap::ValueEnum;

use self::workspace::Workspace;

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// protobuf-mcp beside protoc and buf; needs WIRELORE_CORPORA
    Protobuf,
    /// network-mcp pinging many nodes, beside fping; needs `unshare -rn`
    Network,
    /// network-mcp starting with many MIBs added, beside snmptranslate; needs WIRELORE_CORPORA
    Mibs,
    /// network-mcp receiving syslog and traps on loopback, beside rsyslog and snmptrapd
    Logs,
    /// network-mcp scanning 10,000 loopback addresses, beside fping; needs `unshare -rn`
    Sweep,
    /// network-mcp with 100,000 pollings, and beside Prometheus's exporters; needs `unshare -rn`, snmpd and curl
    Scale,
    /// network-mcp reading 1,000 switches, beside snmp_exporter with Prometheus and with VictoriaMetrics; needs `unshare -rn` and curl
    Switches,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// All of them by default
    suites: Vec<Suite>,
    /// How many nodes the network suite pings [default: 10000], the scale suite polls [default: 100000], or the switches suite reads [default: 1000]
    #[arg(long, value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    nodes: Option<u32>,
    /// Run only these parts of the protobuf, scale and switches suites
    #[arg(long, value_delimiter = ',')]
    parts: Vec<part::Part>,
    /// Measure this executable in place of a release build
    #[arg(long, value_name = "FILE")]
    network_mcp: Option<PathBuf>,
    /// Measure this executable in place of a release build
    #[arg(long, value_name = "FILE")]
    protobuf_mcp: Option<PathBuf>,
    /// Take the examples `simulate`, `day` and `campus` from this folder in place of a release build
    #[arg(long, value_name = "FOLDER")]
    examples: Option<PathBuf>,
}

pub(crate) fn run(options: Options) -> anyhow::Result<()> {
    let workspace = Workspace::new(options.network_mcp, options.protobuf_mcp, options.examples)?;
    let suites = if options.suites.is_empty() {
        Suite::value_variants()
    } else {
        &options.suites
    };
    let mut misses = 0;
    for suite in suites {
        let report = match suite {
            Suite::Protobuf => protobuf::measure(&workspace, &options.parts)?,
            Suite::Network => network::measure(&workspace, options.nodes.unwrap_or(10_000))?,
            Suite::Scale => {
                scale::measure(&workspace, options.nodes.unwrap_or(100_000), &options.parts)?
            }
            Suite::Switches => {
                switches::measure(&workspace, options.nodes.unwrap_or(1000), &options.parts)?
            }
            Suite::Logs => logs::measure(&workspace)?,
            Suite::Mibs => mibs::measure(&workspace)?,
            Suite::Sweep => sweep::measure(&workspace)?,
        };
        println!("{report}");
        misses += report.misses();
    }
    ensure!(misses == 0, "{misses} targets were missed");
    Ok(())
}
