//! Traps into the log, and the polls that they set off.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use net_model::{CONCEALED, Device, DeviceId, Log, LogLine, Priority};
use tokio::time::{Instant, sleep};

use super::senders::Senders;
use super::trap_socket::TrapReceiver;
use super::{AFTER_FAILURE, Receivers, Source};
use crate::schedule::{Part, Work};

/// A flapping link or a forged trap must not make the monitor flood a node.
const BETWEEN_TRIGGERED_POLLS: Duration = Duration::from_secs(5);
/// Looking for added MIBs costs a system call.
const MIBS_STAY_FRESH: Duration = Duration::from_millis(100);

impl Receivers {
    pub(super) fn start_traps(self: &Arc<Self>, receiver: TrapReceiver) {
        let receiver = Arc::new(receiver);
        self.switch_on(Source::Traps(Arc::clone(&receiver)));
        self.tasks.spawn(Arc::clone(self).read_traps(receiver));
    }

    async fn read_traps(self: Arc<Self>, receiver: Arc<TrapReceiver>) {
        let mut senders = Senders::default();
        let mut triggered: HashMap<DeviceId, Instant> = HashMap::new();
        let (mut mibs, mut mibs_read) = (self.prober.mibs(), Instant::now());
        loop {
            let Ok((address, trap)) = receiver.receive().await else {
                sleep(AFTER_FAILURE).await;
                continue;
            };
            let (now, sender) = (Instant::now(), senders.at(&self, address));
            let trap = match trap {
                Ok(trap) => trap,
                Err(refusal) => {
                    self.note_refusal(address, sender.nodes.first(), refusal);
                    continue;
                }
            };
            let sender = match trap.origin().filter(|it| *it != address) {
                Some(origin) => Arc::new(senders.at(&self, origin).through(&sender)),
                None => sender,
            };
            if now > mibs_read + MIBS_STAY_FRESH {
                (mibs, mibs_read) = (self.prober.mibs(), now);
            }
            let charset = sender.charset().unwrap_or_default();
            let text = trap.variables(&mibs, charset, Some(&sender.secrets));
            let whole = (text.contains(CONCEALED)).then(|| trap.variables(&mibs, charset, None));
            let line = LogLine {
                time: self.clock.now(),
                sender: address,
                priority: Priority::default(),
                host: sender.nodes.first().map_or("", |node| &node.name),
                tag: &trap.name(&mibs),
                text: whole.as_ref().unwrap_or(&text),
            };
            self.keep(Log::Traps, &line, &text, &sender);
            for node in sender.nodes.iter().filter(|_| trap.calls_for_a_poll()) {
                if triggered
                    .get(&node.id)
                    .is_none_or(|last| now >= *last + BETWEEN_TRIGGERED_POLLS)
                {
                    triggered.insert(node.id, now);
                    self.poll_now(node);
                }
            }
        }
    }

    /// Also reads the ports of the network at its address.
    fn poll_now(&self, node: &Device) {
        let inventory = self.inventory.lock();
        let pollings = inventory
            .pollings_of(node.id)
            .map(|entry| Work::Poll(entry.job.polling.id));
        let networks = inventory
            .devices
            .at(&node.host)
            .filter(|it| it.network.is_some())
            .map(|it| Work::Collect(it.id, Part::Interfaces));
        pollings
            .chain(networks)
            .for_each(|work| self.schedule.hasten(work));
    }
}
