//! One poll: its tries, its verdict, and the change of state that follows.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use jiff::Timestamp;
use net_mib::Mibs;
use net_model::{
    EventKind, Invalid, Level, Measurement, Node, Polling, PollingId, PollingStatus, Values,
    Verdict,
};
use net_probe::{Check, Poll};
use tokio::time::Instant;

use crate::Monitor;
use crate::expect::{Expect, Functions};
use crate::schedule::Work;

/// A poll that starts later than this after its time counts as late.
const LATE: Duration = Duration::from_secs(1);

pub(crate) struct Job {
    pub(crate) polling: Arc<Polling>,
    /// A stored polling can stop making sense, as when the MIB that it needs is gone.
    pub(crate) plan: Result<Plan, Invalid>,
}

pub(crate) struct Plan {
    pub(crate) check: Check,
    expect: Option<Box<Expect>>,
}

impl Job {
    pub(crate) fn new(polling: Polling, mibs: &Mibs, functions: &Functions) -> Job {
        let plan = || {
            let check = Check::parse(polling.kind, &polling.mode, &polling.params, mibs)
                .map_err(|invalid| Invalid::new(invalid.argument, invalid.problem))?;
            let compile =
                || Expect::compile(&polling.expect, &check.keys(), functions).map(Box::new);
            let expect = (!polling.expect.is_empty()).then(compile).transpose()?;
            Ok(Plan { check, expect })
        };
        Job {
            plan: plan(),
            polling: Arc::new(polling),
        }
    }
}

impl Monitor {
    pub(crate) async fn poll(self: Arc<Self>, id: PollingId, due: Instant) {
        let Some((job, node, baseline)) = self.prepare(id) else {
            return;
        };
        let (started, time) = (Instant::now(), Timestamp::now());
        self.polls.fetch_add(1, Ordering::Relaxed);
        self.late_polls
            .fetch_add(u64::from(started > due + LATE), Ordering::Relaxed);

        // A panic in one probe must not take its polling off the schedule unnoticed.
        let measured = AssertUnwindSafe(self.measure(&job, &node, &baseline.values))
            .catch_unwind()
            .await;
        let measurement = measured.unwrap_or_else(|_| {
            Verdict::Unknown("the probe failed inside the monitor; see its log".to_owned()).into()
        });
        self.conclude(&job, &node, time, measurement, started.elapsed());
    }

    /// `None` if the polling is gone, off, or another site's.
    fn prepare(&self, id: PollingId) -> Option<(Arc<Job>, Arc<Node>, Arc<PollingStatus>)> {
        let inventory = self.inventory.lock();
        let entry = inventory
            .pollings
            .get(&id)
            .filter(|entry| entry.job.polling.level != Level::Off)?;
        let node = inventory
            .nodes
            .get(entry.job.polling.node)
            .filter(|node| node.site == self.settings.site)?;
        Some((Arc::clone(&entry.job), Arc::clone(node), entry.baseline()))
    }

    async fn measure(&self, job: &Job, node: &Node, previous: &Values) -> Measurement {
        let plan = match &job.plan {
            Ok(plan) => plan,
            Err(invalid) => {
                return Verdict::Unknown(format!("{invalid}; update the polling")).into();
            }
        };
        let mut retries = job.polling.retries;
        loop {
            let poll = Poll {
                host: &node.host,
                snmp: &node.snmp,
                timeout: job.polling.timeout,
                previous,
            };
            let mut measurement = self.prober().run(&plan.check, poll).await;
            if let (Some(expect), Verdict::Passed | Verdict::Unmet(_)) =
                (&plan.expect, &measurement.verdict)
            {
                measurement.verdict = expect.judge(&measurement.values);
            }
            if retries == 0 || matches!(measurement.verdict, Verdict::Passed | Verdict::Unknown(_))
            {
                return measurement;
            }
            retries -= 1;
        }
    }

    fn conclude(
        &self,
        job: &Arc<Job>,
        node: &Node,
        time: Timestamp,
        measurement: Measurement,
        taken: Duration,
    ) {
        let Measurement {
            mut values,
            verdict,
        } = measurement;
        let polling = &job.polling;
        // Held until the store has the status, so that it gets changes in the order in which they happened.
        let mut inventory = self.inventory.lock();
        let Some(entry) = inventory
            .pollings
            .get_mut(&polling.id)
            .filter(|entry| Arc::ptr_eq(&entry.job, job))
        else {
            return;
        };

        entry.remember(&values);
        if let Some(reason) = verdict.reason() {
            values.set("error", reason);
        }
        let (before, state) = (
            entry.status.state,
            entry.status.state.after(&verdict, polling.level),
        );
        let since = entry
            .status
            .since
            .filter(|_| state == before)
            .unwrap_or(time);
        let status = PollingStatus {
            state,
            since: Some(since),
            polled: Some(time),
            values,
        };
        self.store.record(polling.id, status.clone());
        entry.status = Arc::new(status);
        if state != before {
            let reason = verdict
                .reason()
                .map(|reason| format!(": {reason}"))
                .unwrap_or_default();
            let text = format!(
                "{} ({}) changed from {before} to {state}{reason}",
                polling.name, polling.kind
            );
            self.store.log(self.event(
                EventKind::Polling,
                state.into(),
                Some(node.id),
                &node.name,
                text,
            ));
        }
        let work = Work::Poll(polling.id);
        self.run_after(work, work.wait(polling.interval, Timestamp::now(), taken));
    }
}
