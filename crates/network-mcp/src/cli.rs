//! The command line.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use clap::{Args, Parser, Subcommand};
use mcp_kit::{ServerFlags, Settings, ToolFlags, ToolSettings};
use net_probe::{AddressRange, TargetPolicy};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8089);

#[derive(Parser)]
#[command(version, about)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP over HTTP, on 127.0.0.1:8089 unless --listen is given
    Serve {
        #[command(flatten)]
        server: ServerFlags,
        #[command(flatten)]
        targets: TargetFlags,
    },
    /// Serve MCP on standard input and output, and open no port
    Stdio {
        #[command(flatten)]
        tools: ToolFlags,
        #[command(flatten)]
        targets: TargetFlags,
    },
}

#[derive(Args)]
struct TargetFlags {
    /// Probe only addresses in this network (may be repeated)
    #[arg(long, value_name = "CIDR", value_delimiter = ',')]
    allow_target: Vec<AddressRange>,
    /// Never probe addresses in this network, even if allowed (may be repeated)
    #[arg(long, value_name = "CIDR", value_delimiter = ',')]
    deny_target: Vec<AddressRange>,
}

impl Cli {
    pub(crate) fn into_settings(self) -> (Settings, TargetPolicy) {
        let (settings, targets) = match self.command {
            Command::Serve { server, targets } => {
                let listen = Some(DEFAULT_ADDRESS);
                (
                    server.over(Settings {
                        listen,
                        ..Settings::default()
                    }),
                    targets,
                )
            }
            Command::Stdio { tools, targets } => {
                let tools = tools.over(ToolSettings::default());
                (
                    Settings {
                        tools,
                        ..Settings::default()
                    },
                    targets,
                )
            }
        };
        (
            settings,
            TargetPolicy {
                allow: targets.allow_target,
                deny: targets.deny_target,
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serve_listens_on_twsnmps_address_and_stdio_on_none() {
        let listen = |command| {
            Cli::parse_from(["network-mcp", command])
                .into_settings()
                .0
                .listen
        };
        assert_eq!(listen("serve"), Some("127.0.0.1:8089".parse().unwrap()));
        assert_eq!(listen("stdio"), None);
    }
}
