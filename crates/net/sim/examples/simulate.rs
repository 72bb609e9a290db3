//! Runs a scenario file until it is interrupted, and prints where each device listens.
//!
//! Each line of its input changes a device, and is answered by `ok` or an error.

use std::process::ExitCode;
use std::{env, fs};

use net_sim::{Simulation, Value};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const COMMANDS: &str = "give a device's name, and then `up`, `down`, `reboot`, `plug INDEX`, `unplug INDEX` or `set OID INTEGER`";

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

async fn run() -> Outcome {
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
    let mut lines = BufReader::new(stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        match obey(&simulation, &line) {
            Ok(()) => println!("ok"),
            Err(error) => println!("error: {error}"),
        }
    }
    Ok(tokio::signal::ctrl_c().await?)
}

fn obey(simulation: &Simulation, line: &str) -> Outcome {
    let words: Vec<&str> = line.split_whitespace().collect();
    let (name, command) = words.split_first().ok_or(COMMANDS)?;
    let device = simulation
        .device(name)
        .ok_or_else(|| format!("the scenario has no device `{name}`"))?;
    match *command {
        ["up"] => device.set_up(true)?,
        ["down"] => device.set_up(false)?,
        ["reboot"] => device.reboot(),
        ["plug", index] => device.set_interface_up(index.parse()?, true)?,
        ["unplug", index] => device.set_interface_up(index.parse()?, false)?,
        ["set", oid, number] => device.set_value(oid, Value::Integer(number.parse()?))?,
        _ => return Err(COMMANDS.into()),
    }
    Ok(())
}
