//! Running devices, and the handles by which a test changes them.

use std::collections::HashSet;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use async_snmp::{Oid, Value};
use parking_lot::Mutex;
use tokio::net::UdpSocket;
use tokio::task::JoinSet;

use crate::scenario::{self, DeviceSpec, NumericOid, Quirks, Scenario};
use crate::service::{Protocol, Service};
use crate::snmp::{self, Agent};
use crate::{Error, Requests};

/// The devices of one scenario. They answer until it is dropped.
pub struct Simulation {
    devices: Vec<Device>,
}

impl Simulation {
    /// `scenario` is TOML, with a `[[device]]` table for each device.
    pub async fn start(scenario: &str) -> Result<Simulation, Error> {
        let scenario: Scenario = scenario::parse(scenario)?;
        let mut simulation = Simulation {
            devices: Vec::new(),
        };
        for spec in scenario.devices {
            if simulation.device(&spec.name).is_some() {
                let problem = "two devices have this name; rename one";
                return Err(Error::device(&spec.name, problem));
            }
            simulation.devices.push(Device::from_spec(spec).await?);
        }
        Ok(simulation)
    }

    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    pub fn device(&self, name: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.name == name)
    }
}

/// A device answers until it is dropped. Each change is in effect when its method returns.
pub struct Device {
    name: String,
    address: IpAddr,
    snmp_address: Option<SocketAddr>,
    agent: Arc<Mutex<Agent>>,
    services: Vec<Arc<Service>>,
    /// The services that stay down when the device is up.
    stopped: Mutex<HashSet<String>>,
    _tasks: JoinSet<()>,
}

impl Device {
    /// `device` is TOML: the keys of one `[[device]]` table, at the top level.
    pub async fn start(device: &str) -> Result<Device, Error> {
        Device::from_spec(scenario::parse(device)?).await
    }

    async fn from_spec(spec: DeviceSpec) -> Result<Device, Error> {
        let (name, address) = (spec.name.clone(), spec.address.0);
        let (services, stopped) = bind_services(&spec)?;
        let wanted = spec
            .snmp
            .admits_anyone()
            .then_some(SocketAddr::new(address, spec.snmp.port));
        let agent = Arc::new(Mutex::new(
            Agent::new(spec).map_err(|problem| Error::device(&name, problem))?,
        ));

        let mut tasks = JoinSet::new();
        let mut snmp_address = None;
        if let Some(address) = wanted {
            let failed = |cause| Error::Listen { address, cause };
            let socket = UdpSocket::bind(address).await.map_err(failed)?;
            snmp_address = Some(socket.local_addr().map_err(failed)?);
            tasks.spawn(snmp::serve(socket, agent.clone()));
        }
        for service in &services {
            tasks.spawn(service.clone().serve());
        }
        let device = Device {
            name,
            address,
            snmp_address,
            agent,
            services,
            stopped: Mutex::new(stopped),
            _tasks: tasks,
        };
        device.update_services()?;
        Ok(device)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn address(&self) -> IpAddr {
        self.address
    }

    /// Returns `None` if the device has neither a community nor a user.
    pub fn snmp_address(&self) -> Option<SocketAddr> {
        self.snmp_address
    }

    /// The name and address of each TCP and HTTP service.
    pub fn services(&self) -> impl Iterator<Item = (&str, SocketAddr)> {
        self.services
            .iter()
            .map(|service| (service.name.as_str(), service.address))
    }

    pub fn service_address(&self, name: &str) -> Option<SocketAddr> {
        self.services()
            .find(|(known, _)| *known == name)
            .map(|(_, address)| address)
    }

    /// While it is down, its agent is silent and its services refuse connections.
    pub fn set_up(&self, up: bool) -> Result<(), Error> {
        self.agent.lock().up = up;
        self.update_services()
    }

    pub fn set_service_up(&self, name: &str, up: bool) -> Result<(), Error> {
        self.service_address(name)
            .ok_or_else(|| self.error(format!("it has no service `{name}`")))?;
        if up {
            self.stopped.lock().remove(name);
        } else {
            self.stopped.lock().insert(name.to_owned());
        }
        self.update_services()
    }

    fn update_services(&self) -> Result<(), Error> {
        let stopped = self.stopped.lock();
        let up = self.agent.lock().up;
        self.services
            .iter()
            .try_for_each(|service| service.set_up(up && !stopped.contains(&service.name)))
    }

    /// Plugs or unplugs the interface with this `ifIndex`. Its counters stand still while it is down.
    pub fn set_interface_up(&self, index: u32, up: bool) -> Result<(), Error> {
        let known = self.agent.lock().objects.set_linked(index, up);
        known
            .then_some(())
            .ok_or_else(|| self.error(format!("it has no interface {index}")))
    }

    /// Uptime and moving counters begin again at zero, and the v3 engine counts one more boot.
    pub fn reboot(&self) {
        self.agent.lock().reboot();
    }

    /// Acts as when a device is replaced by another with the same users.
    pub fn change_engine_id(&self) {
        self.agent.lock().change_engine_id();
    }

    /// Moves its clock, and so its uptime, counters and v3 engine time.
    pub fn advance(&self, time: Duration) {
        self.agent.lock().objects.advance(time);
    }

    /// Replaces all quirks. `quirks` is TOML: the keys of a `quirks` table, at the top level.
    pub fn set_quirks(&self, quirks: &str) -> Result<(), Error> {
        let quirks = scenario::parse(quirks)?;
        self.agent.lock().set_quirks(quirks);
        Ok(())
    }

    /// Adds the object, or puts this fixed value in the place of any other.
    pub fn set_value(&self, oid: &str, value: impl Into<Value>) -> Result<(), Error> {
        let oid = self.oid(oid)?;
        self.agent.lock().objects.replace(oid, value.into());
        Ok(())
    }

    pub fn remove_value(&self, oid: &str) -> Result<(), Error> {
        let was_there = self.agent.lock().objects.remove(&self.oid(oid)?);
        was_there
            .then_some(())
            .ok_or_else(|| self.error(format!("it has no value at {oid}")))
    }

    /// Renumbers the interfaces as its agent shows them. Either index may be a free one.
    pub fn swap_interfaces(&self, one: u32, other: u32) {
        self.agent.lock().objects.swap_interfaces(one, other);
    }

    /// The value now, as no quirk alters it.
    pub fn value(&self, oid: &str) -> Result<Value, Error> {
        let parsed = self.oid(oid)?;
        let value = self.agent.lock().objects.get(&parsed, &Quirks::default());
        value.ok_or_else(|| self.error(format!("it has no value at {oid}")))
    }

    /// The SNMP requests since the last call.
    pub fn take_requests(&self) -> Requests {
        std::mem::take(&mut self.agent.lock().requests)
    }

    fn error(&self, problem: String) -> Error {
        Error::device(&self.name, problem)
    }

    fn oid(&self, text: &str) -> Result<Oid, Error> {
        let oid = text.parse::<NumericOid>();
        Ok(oid.map_err(|problem| self.error(problem))?.0)
    }
}

/// Binds the services, and gives the names of those that begin down.
fn bind_services(device: &DeviceSpec) -> Result<(Vec<Arc<Service>>, HashSet<String>), Error> {
    let (mut services, mut stopped) = (Vec::<Arc<Service>>::new(), HashSet::new());
    let refuse = |problem: String| Err(Error::device(&device.name, problem));
    let mut bind = |name: &String, port, down: bool, protocol| {
        if services.iter().any(|service| service.name == *name) {
            return refuse(format!("two services are named `{name}`; rename one"));
        }
        if matches!(protocol, Protocol::Http { status: ..200 | 600.., .. }) {
            return refuse(format!("the `status` of `{name}` must be from 200 to 599"));
        }
        let address = SocketAddr::new(device.address.0, port);
        services.push(Arc::new(Service::new(name.clone(), address, protocol)?));
        stopped.extend(down.then(|| name.clone()));
        Ok(())
    };
    for tcp in &device.tcp {
        let banner = tcp.banner.clone();
        bind(&tcp.name, tcp.port, tcp.down, Protocol::Tcp { banner })?;
    }
    for http in &device.http {
        let (status, body) = (http.status.unwrap_or(200), http.body.clone());
        bind(
            &http.name,
            http.port,
            http.down,
            Protocol::Http { status, body },
        )?;
    }
    Ok((services, stopped))
}
