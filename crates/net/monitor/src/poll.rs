//! One poll: its tries, its verdict, and the change of state that follows.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use jiff::Timestamp;
use net_mib::Mibs;
use net_model::{
    DeviceId, Event, EventKind, Invalid, Level, Log, Measurement, Node, Polling, PollingId,
    PollingStatus, State, Values, Verdict,
};
use net_probe::{Check, Poll, PollingType, Watch};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::Monitor;
use crate::expect::{Expect, Functions};
use crate::reach::Turn;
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
    /// Only for a watch.
    counting: Option<Box<Counting>>,
}

struct Counting {
    /// When its watch began to count, until a poll has made up for what came before.
    began: Mutex<Option<Timestamp>>,
    /// Otherwise its `expect` asks for messages, and their absence is a fault that lasts.
    passes_when_quiet: bool,
}

impl Job {
    pub(crate) fn polling_type(&self) -> &'static PollingType {
        PollingType::of(self.polling.kind)
    }

    fn check(&self) -> Option<&Check> {
        Some(&self.plan.as_ref().ok()?.check)
    }

    pub(crate) fn watch(&self) -> Option<&Arc<Watch>> {
        self.check()?.watch()
    }

    /// What a status keeps of the `previous` values when nothing was measured.
    fn memory(&self, previous: &Values) -> Values {
        (self.check().map(|check| check.memory(previous))).unwrap_or_default()
    }

    /// Whether some of the values come from the latest poll, and are not only remembered.
    pub(crate) fn has_measured(&self, values: &Values) -> bool {
        let memory = self.memory(values);
        (values.iter()).any(|(key, _)| key != "error" && memory.get(key).is_none())
    }

    /// A status that starts again, but still knows the polling's port and which objects it had.
    pub(crate) fn blank_status(&self, previous: &PollingStatus) -> PollingStatus {
        let identity = self.check().map(|check| check.identity(&previous.values));
        PollingStatus {
            values: identity.unwrap_or_default(),
            ..PollingStatus::default()
        }
    }

    /// Its own interval, or less if a counter could go round unseen in that time.
    fn interval_after(&self, result: &Values) -> Duration {
        let longest = self
            .check()
            .and_then(|check| check.longest_interval(result));
        self.polling.interval.min(longest.unwrap_or(Duration::MAX))
    }

    fn counting(&self) -> Option<&Counting> {
        self.plan.as_ref().ok()?.counting.as_deref()
    }

    /// Whether it fails because syslog lines or traps came.
    pub(crate) fn fails_on_messages(&self) -> bool {
        self.counting().is_some_and(|it| it.passes_when_quiet)
    }

    /// Whether it failed for a message or a change, and so passes next time though nothing was repaired.
    pub(crate) fn is_one_off(&self, status: &PollingStatus) -> bool {
        let is_change = |plan: &Plan| {
            let next = plan.check.without_change(&status.values);
            next.is_some_and(|next| {
                (plan.expect.iter()).all(|it| it.judge(&next) == Verdict::Passed)
            })
        };
        status.state.is_failure()
            && (self.fails_on_messages() || self.plan.as_ref().is_ok_and(is_change))
    }

    /// Whether something was measured, but not all that `expect` needs.
    fn lacks_key(&self, values: &Values) -> bool {
        let expect = self
            .plan
            .as_ref()
            .ok()
            .and_then(|plan| plan.expect.as_ref());
        values.iter().len() > 0 && expect.is_some_and(|expect| expect.lacks(values))
    }

    pub(crate) fn new(polling: Polling, mibs: &Mibs, functions: &Functions) -> Job {
        let plan = || {
            let check = Check::parse(polling.kind, &polling.mode, &polling.params, mibs)
                .map_err(|invalid| Invalid::new(invalid.argument, invalid.problem))?;
            let compile =
                || Expect::compile(&polling.expect, &check.keys(), functions).map(Box::new);
            let expect = (!polling.expect.is_empty()).then(compile).transpose()?;
            let counting = check.watch().map(|_| {
                let quiet = Values::default().with("count", 0);
                Box::new(Counting {
                    began: Mutex::new(Some(Timestamp::now())),
                    passes_when_quiet: (expect.iter())
                        .all(|it| it.judge(&quiet) == Verdict::Passed),
                })
            });
            Ok(Plan {
                check,
                expect,
                counting,
            })
        };
        Job {
            plan: plan(),
            polling: Arc::new(polling),
        }
    }
}

impl Monitor {
    /// The polling's [`Job::blank_status`].
    pub(crate) fn blank_status(&self, id: PollingId) -> PollingStatus {
        let inventory = self.inventory.lock();
        let entry = inventory.pollings.get(&id);
        (entry.map(|it| it.job.blank_status(&it.status))).unwrap_or_default()
    }

    pub(crate) async fn poll(self: Arc<Self>, id: PollingId, due: Instant) {
        let Some((job, node, baseline)) = self.prepare(id) else {
            return;
        };
        if self.pass_on(&job) {
            return;
        }
        let started = Instant::now();
        if let Some((watch, counting)) = job.watch().zip(job.counting()) {
            let began = counting.began.lock().take();
            if let Some(since) = baseline.polled.or(began)
                && Box::pin(self.recount_for_site(watch, &node, since)).await
            {
                // What came meanwhile is left to the next poll.
                *counting.began.lock() = Some(Timestamp::now());
            } else if let Some((polled, began)) = baseline.polled.zip(began) {
                Box::pin(self.recount(watch, &node, polled..=began)).await;
            }
        }
        self.polls.fetch_add(1, Ordering::Relaxed);
        self.late_polls
            .fetch_add(u64::from(started > due + LATE), Ordering::Relaxed);
        self.lateness_microseconds
            .fetch_add((started - due).as_micros() as u64, Ordering::Relaxed);

        // A panic in one probe must not take its polling off the schedule unnoticed.
        let measured = AssertUnwindSafe(self.measure(&job, &node, &baseline.values))
            .catch_unwind()
            .await;
        let measurement = measured.unwrap_or_else(|_| {
            Verdict::Unknown("the probe failed inside the monitor; see its log".to_owned()).into()
        });
        // If this process was frozen meanwhile, another has taken over, and this result is old.
        if !self.pass_on(&job) {
            // It is dated back from its end, since the clock may have been set meanwhile.
            let taken = started.elapsed();
            self.conclude(&job, &node, Timestamp::now() - taken, measurement, taken);
        }
    }

    /// If the polling is another monitor's now, it only waits for its next turn.
    fn pass_on(&self, job: &Job) -> bool {
        let is_ours = match job.watch() {
            Some(watch) => self.leads(|lease| lease.receives.contains(&watch.log())),
            None => self.has_turn(job.polling.node.0),
        };
        if !is_ours {
            // If this monitor takes over, it reads what came since the other's last poll from the store.
            if let (Some(watch), Some(counting)) = (job.watch(), job.counting()) {
                watch.reset();
                *counting.began.lock() = Some(Timestamp::now());
            }
            self.skip_turn(Work::Poll(job.polling.id), job.polling.interval);
        }
        !is_ours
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
        if let Some(log) = job.watch().map(|watch| watch.log()) {
            if !self.reception.is_on(log) {
                let flag = if log == Log::Syslog { "syslog" } else { "trap" };
                return Verdict::Unknown(format!(
                    "the monitor receives no {log}; start it with --{flag} ADDR"
                ))
                .into();
            }
            // A second try would count from the first, and find nothing.
            retries = 0;
        }
        loop {
            let poll = Poll {
                host: &node.host,
                snmp: &node.snmp,
                timeout: job.polling.timeout,
                previous,
                has_expect: plan.expect.is_some(),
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

        // Another monitor polled it meanwhile. A time that is yet to come means that the clock was set back.
        if entry.status.polled.is_some_and(|polled| {
            time < polled && self.store.is_shared() && polled <= Timestamp::now()
        }) {
            return self.skip_turn(Work::Poll(polling.id), polling.interval);
        }
        let answers_again = entry.earlier_values.is_some() && matches!(verdict, Verdict::Unmet(_));
        entry.remember(values.iter().len() > 0);
        // A rate needs two polls. Going through `unknown` for one would turn a recovery into `normal`.
        let lacks_key = matches!(verdict, Verdict::Unknown(_)) && job.lacks_key(&values);
        let is_undecided = !std::mem::replace(&mut entry.lacked_key, lacks_key) && lacks_key;
        if let Some(earlier) = &entry.earlier_values {
            values = job.memory(&earlier.values);
        }
        let interval = job.interval_after(&values);
        let before = entry.status.state;
        let state = if is_undecided {
            before
        } else {
            match before.after(&verdict, polling.level) {
                // A quiet interval after a message is no repair that someone should look at.
                State::Repair if job.watch().is_some() => State::Normal,
                state => state,
            }
        };
        if let Some(reason) = verdict
            .reason()
            .filter(|_| !is_undecided || before.is_failure())
        {
            values.set("error", reason);
        }
        let since = entry
            .status
            .since
            .filter(|_| state == before)
            // Another monitor, whose clock was ahead, may have set it.
            .filter(|since| {
                *since <= time
                    || !self.store.is_shared()
                    || *since <= self.store.latest_time(Timestamp::now())
            })
            .unwrap_or(time);
        let status = PollingStatus {
            state,
            since: Some(since),
            polled: Some(time),
            values,
        };
        self.store.record(polling.id, status.clone());
        let earlier = entry.replace_status(status);
        let entry = &inventory.pollings[&polling.id];
        self.note_match(&inventory, &entry.job, node, [&earlier, &entry.status]);
        // A device that comes back and says that it restarted fails twice in a row, and the second is news.
        if state != before || answers_again {
            let reason = verdict
                .reason()
                .map(|reason| format!(": {reason}"))
                .unwrap_or_default();
            let change = if state == before {
                format!("answers again, and is still {state}")
            } else {
                format!("changed from {before} to {state}")
            };
            let text = format!("{} ({}) {change}{reason}", polling.name, polling.kind);
            self.store.log(Event {
                subject: polling.name.clone(),
                ..self.event(
                    EventKind::Polling,
                    state.into(),
                    Some(node.id),
                    &node.name,
                    text,
                )
            });
        }
        let has_failed = state.is_failure();
        if job.watch().is_none() {
            self.ripples
                .note(node.id, Turn::between(before, &entry.status));
        }
        let work = Work::Poll(polling.id);
        let is_outdated = before.is_failure() && self.ripples.take_outdated(work) && has_failed;
        let wait = work.wait(interval, Timestamp::now(), taken);
        self.run_after(work, if is_outdated { Duration::ZERO } else { wait });
    }
}
