use std::sync::Arc;

use net_model::{DeviceId, Network, SnmpSettings};
use net_store::Change;

use super::{DEFAULT_POSITION, DeviceEdit, Edited, Editor, Fields, new_id};
use crate::Error;
use crate::schedule::Work;

impl Editor {
    /// Returns once its ports have been read, or could not be.
    pub async fn add_network(
        &self,
        caller: &str,
        edit: DeviceEdit,
    ) -> Result<Edited<Arc<Network>>, Error> {
        self.put_network(caller, None, edit).await
    }

    pub async fn update_network(
        &self,
        caller: &str,
        given: &str,
        edit: DeviceEdit,
    ) -> Result<Edited<Arc<Network>>, Error> {
        self.put_network(caller, Some(given), edit).await
    }

    async fn put_network(
        &self,
        caller: &str,
        given: Option<&str>,
        edit: DeviceEdit,
    ) -> Result<Edited<Arc<Network>>, Error> {
        let editing = self.replication.begin_edit().await?;
        let mut network = match given {
            Some(given) => Arc::unwrap_or_clone(self.inventory.network(given)?),
            None => Network {
                id: DeviceId(new_id()),
                site: self.site.clone(),
                name: String::new(),
                host: String::new(),
                description: String::new(),
                x: DEFAULT_POSITION,
                y: DEFAULT_POSITION,
                snmp: SnmpSettings::default(),
                ports: Vec::new(),
                error: String::new(),
            },
        };
        let (old_name, old_host) = (network.name.clone(), network.host.clone());
        let old_port = network.snmp.port;
        let Network {
            name,
            host,
            site,
            description,
            x,
            y,
            snmp,
            ..
        } = &mut network;
        let applied = self.apply(
            edit,
            Fields {
                name,
                host,
                site,
                description,
                position: [x, y],
                snmp,
            },
        )?;
        self.inventory
            .lock()
            .networks
            .check_name_is_free(&network)?;
        if applied.moved {
            network.ports.clear();
            network.error.clear();
        }
        let text = match given {
            Some(_) => format!("updated the network: {}", applied.summary()),
            None => format!("added the network at {}", network.host),
        };
        let mut changes = vec![
            Change::PutNetwork(network.clone()),
            self.update_event(
                caller,
                None,
                [&old_name, &old_host],
                [&network.name, &network.host],
                &text,
            ),
        ];
        let outdated = (applied.moved || network.snmp.port != old_port).then_some(network.id);
        changes.extend(outdated.map(Change::ForgetSurvey));
        self.commit(changes).await?;

        let network = Arc::new(network);
        self.inventory.lock().put_network(Arc::clone(&network));
        if let Some(id) = outdated {
            self.surveys.lock().forget(id);
        }
        drop(editing);
        self.collector.read_ports_at_once(network.id).await;
        let read = self.inventory.lock().networks.get(network.id).cloned();
        let network = read.unwrap_or(network);
        self.collector.collect_at_once(&network).await;
        Ok(Edited {
            item: network,
            notes: applied.notes,
        })
    }

    pub async fn remove_network(&self, caller: &str, given: &str) -> Result<Arc<Network>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let network = self.inventory.network(given)?;
        let event = self.write_event(
            caller,
            None,
            &network.name,
            &format!("removed the network at {}", network.host),
        );
        self.commit(vec![Change::RemoveNetwork(network.id), event])
            .await?;
        self.inventory.lock().remove_network(network.id);
        self.surveys.lock().forget(network.id);
        self.schedule.cancel(Work::ReadPorts(network.id));
        Ok(network)
    }
}
