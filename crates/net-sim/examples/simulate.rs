//! Runs a scenario file until it is interrupted, and prints where each device listens.

use std::process::ExitCode;
use std::{env, fs};

use net_sim::Simulation;

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run() -> Result<(), Box<dyn std::error::Error>> {
    let path = env::args().nth(1).ok_or("give a scenario file")?;
    let scenario =
        fs::read_to_string(&path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let simulation = Simulation::start(&scenario).await?;
    for device in simulation.devices() {
        let agent = device.snmp_address().map(|address| ("snmp", address));
        for (service, address) in agent.into_iter().chain(device.services()) {
            println!("{} {service} {address}", device.name());
        }
    }
    Ok(tokio::signal::ctrl_c().await?)
}
