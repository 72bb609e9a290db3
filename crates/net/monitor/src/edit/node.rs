use std::sync::Arc;

use net_model::{DeviceId, Node, PollingKind, PollingStatus, SnmpSettings, valid_name};
use net_store::Change;

use super::{Applied, DEFAULT_POSITION, DeviceEdit, Edited, Editor, Fields, new_id, polling};
use crate::inventory::Inventory;
use crate::schedule::Work;
use crate::{Error, NodeView};

pub const DEFAULT_ICON: &str = "desktop";

impl Editor {
    fn node_view(&self, inventory: &Inventory, node: &Arc<Node>) -> NodeView {
        let agent = self.collector.agent_status(&inventory.node_as_device(node));
        NodeView {
            node: Arc::clone(node),
            state: inventory.node_state(node.id, agent.map(|it| it.state)),
        }
    }

    fn apply_to_node(&self, mut edit: DeviceEdit, node: &mut Node) -> Result<Applied, Error> {
        let icon = edit
            .icon
            .take()
            .map(|icon| valid_name("icon", &icon))
            .transpose()?;
        let Node {
            name,
            host,
            site,
            description,
            x,
            y,
            snmp,
            ..
        } = node;
        let mut applied = self.apply(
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
        applied.set("icon", &mut node.icon, icon);
        self.inventory.lock().nodes.check_name_is_free(node)?;
        Ok(applied)
    }

    /// Adds a node with a ping polling, which runs at once.
    pub async fn add_node(
        &self,
        caller: &str,
        edit: DeviceEdit,
    ) -> Result<Edited<NodeView>, Error> {
        self.add_node_with(caller, edit, Some(PollingKind::Ping))
            .await
    }

    /// For a device that cannot be pinged.
    pub async fn add_node_without_ping(
        &self,
        caller: &str,
        edit: DeviceEdit,
    ) -> Result<Edited<NodeView>, Error> {
        self.add_node_with(caller, edit, None).await
    }

    async fn add_node_with(
        &self,
        caller: &str,
        edit: DeviceEdit,
        first_polling: Option<PollingKind>,
    ) -> Result<Edited<NodeView>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let mut node = Node {
            id: DeviceId(new_id()),
            site: self.site.clone(),
            name: String::new(),
            host: String::new(),
            mac: String::new(),
            icon: DEFAULT_ICON.to_owned(),
            description: String::new(),
            x: DEFAULT_POSITION,
            y: DEFAULT_POSITION,
            snmp: SnmpSettings::default(),
        };
        let Applied { notes, .. } = self.apply_to_node(edit, &mut node)?;
        let polling = first_polling.map(|kind| polling::with_defaults(node.id, kind));

        let mut changes = vec![Change::PutNode(node.clone())];
        changes.extend(polling.clone().map(Change::PutPolling));
        changes.push(self.write_event(
            caller,
            Some(node.id),
            &node.name,
            &format!("added the node at {}", node.host),
        ));
        self.commit(changes).await?;

        let node = Arc::new(node);
        let mut inventory = self.inventory.lock();
        inventory.put_node(Arc::clone(&node));
        self.collector
            .collect_soon(node.snmp.login.as_ref().map(|_| node.id));
        if let Some(polling) = polling {
            self.restart_polling(&mut inventory, polling, PollingStatus::default());
        }
        Ok(Edited {
            item: self.node_view(&inventory, &node),
            notes,
        })
    }

    pub async fn update_node(
        &self,
        caller: &str,
        given: &str,
        edit: DeviceEdit,
    ) -> Result<Edited<NodeView>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let old = self.inventory.node(given)?;
        let mut node = Node::clone(&old);
        let applied = self.apply_to_node(edit, &mut node)?;
        if applied.moved {
            node.mac.clear();
        }
        let affected: Vec<_> = {
            let inventory = self.inventory.lock();
            let jobs = inventory.pollings_of(node.id).map(|entry| &entry.job);
            jobs.filter(|job| {
                applied.moved || node.snmp != old.snmp && job.polling_type().uses_snmp
            })
            .map(|job| Arc::clone(&job.polling))
            .collect()
        };

        let statuses = Vec::from_iter(affected.iter().map(|it| self.blank_status(it.id)));

        let mut changes = vec![Change::PutNode(node.clone())];
        let outdated = (applied.moved || node.snmp.port != old.snmp.port).then_some(node.id);
        changes.extend(outdated.map(Change::ForgetSurvey));
        changes.extend(
            affected
                .iter()
                .zip(&statuses)
                .map(|(polling, status)| Change::PutStatus(polling.id, status.clone())),
        );
        changes.push(self.update_event(
            caller,
            Some(node.id),
            [&old.name, &old.host],
            [&node.name, &node.host],
            &format!("updated the node: {}", applied.summary()),
        ));
        self.commit(changes).await?;

        let node = Arc::new(node);
        let mut inventory = self.inventory.lock();
        inventory.put_node(Arc::clone(&node));
        if let Some(id) = outdated {
            self.surveys.lock().forget(id);
        }
        if applied.moved || node.snmp != old.snmp {
            self.collector.collect_soon([node.id]);
        }
        for (polling, status) in affected.into_iter().zip(statuses) {
            self.restart_polling(&mut inventory, Arc::unwrap_or_clone(polling), status);
        }
        Ok(Edited {
            item: self.node_view(&inventory, &node),
            notes: applied.notes,
        })
    }

    /// Removes its pollings and their history too. Its events stay.
    pub async fn remove_node(&self, caller: &str, given: &str) -> Result<Arc<Node>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let node = self.inventory.node(given)?;
        let event = self.write_event(
            caller,
            Some(node.id),
            &node.name,
            &format!("removed the node at {}", node.host),
        );
        self.commit(vec![Change::RemoveNode(node.id), event])
            .await?;
        let pollings = self.inventory.lock().remove_node(node.id);
        self.surveys.lock().forget(node.id);
        for id in pollings {
            self.schedule.cancel(Work::Poll(id));
        }
        Ok(node)
    }
}
