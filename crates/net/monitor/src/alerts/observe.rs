//! What the rule needs to know of the problems, and of the devices that have an incident.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use net_model::{Condition, ConditionId, DeviceId, State, Subject};
use net_notify::AlertChannel;
use net_store::Incident;

use super::rule::{Failure, OpenIncident, Seen, Standing};
use super::{Alerts, stage};
use crate::Problem;

pub(super) const MOST_AFFECTED: usize = 100;

impl Alerts {
    /// Gathers the failures and checks the open incidents. It may take long, so call it where blocking is allowed.
    pub(super) fn observe(
        &self,
        channels: &[AlertChannel],
        incidents: Vec<Arc<Incident>>,
        now: Timestamp,
    ) -> Seen {
        let problems = self.problems.problems(now);
        let affected = problems.iter().flat_map(|it| &it.affected);
        let cut_off = affected.map(|it| it.id).collect();
        let failure = |problem| self.failure(channels, problem, now);
        let failures = Vec::from_iter(problems.into_iter().filter_map(failure));
        let by_device = HashMap::<_, _>::from_iter(failures.iter().map(|it| (it.device, it)));
        let open = |it: Arc<Incident>| {
            let failure = by_device.get(&it.device).copied();
            self.open_incident(it, failure, now)
        };
        Seen {
            incidents: incidents.into_iter().map(open).collect(),
            failures,
            cut_off,
        }
    }

    /// Returns `None` if the problem is another site's, or in maintenance. That hides the nodes behind it too.
    fn failure(
        &self,
        channels: &[AlertChannel],
        mut problem: Problem,
        now: Timestamp,
    ) -> Option<Failure> {
        let device = &problem.device;
        if device.site != self.site && problem.subject != Subject::Site {
            return None;
        }
        problem.conditions.retain(|it| it.is_alerting());
        let worst = problem.conditions.first()?.state;
        let affected = problem.affected.iter().take(MOST_AFFECTED);
        Some(Failure {
            device: device.id,
            name: device.name.clone(),
            host: device.host.clone(),
            level: problem
                .behind
                .iter()
                .map(|it| it.state)
                .fold(worst, Ord::max),
            since: stage::start(&problem.conditions, now)?,
            affected: affected.map(|it| it.name.clone()).collect(),
            cut_off: problem.affected.iter().map(|it| it.id).collect(),
            shares: self.shares(channels, &problem, MOST_AFFECTED),
            conditions: problem.conditions,
        })
    }

    /// `failure` is the one that its device has now.
    fn open_incident(
        &self,
        incident: Arc<Incident>,
        failure: Option<&Failure>,
        now: Timestamp,
    ) -> OpenIncident {
        let all = |standing| vec![standing; incident.conditions.len()];
        let silence = (self.problems).is_still_silent(incident.device, &incident.name);
        let (standings, is_failing) = match silence {
            Some(true) => (all(Standing::Unresolved), true),
            Some(false) => (all(Standing::Passes), false),
            // The faults that the monitor still has are among the failures.
            None if incident.device == self.own_id() => {
                // An older store's IDs match none of them, which is no recovery.
                match failure.is_some() && incident.conditions.contains(&ConditionId::UNTYPED) {
                    true => (all(Standing::Gone), false),
                    false => (all(Standing::Passes), false),
                }
            }
            // Most go on as they were, which needs no second look at the device.
            None if failure.is_some_and(|it| incident.conditions.iter().all(|id| it.has(*id))) => {
                (all(Standing::Unresolved), true)
            }
            None => {
                // The lock is taken for one at a time, so that a storm holds up no poll.
                let inventory = self.inventory.lock();
                match (inventory.device(incident.device)).filter(|it| it.site == self.site) {
                    None => (all(Standing::Gone), false),
                    Some(device) => {
                        let conditions = self.problems.conditions(&inventory, &device, now);
                        let is_silent = self.problems.is_silent(&inventory, &device);
                        let standing = |id: &_| standing(*id, &conditions, is_silent);
                        let standings = incident.conditions.iter().map(standing).collect();
                        (standings, conditions.iter().any(|it| it.is_alerting()))
                    }
                }
            }
        };
        OpenIncident {
            incident,
            standings,
            is_failing,
        }
    }

    /// The incidents of this site's monitors are filed under this ID.
    pub(super) fn own_id(&self) -> DeviceId {
        Subject::Monitor.id_at(&self.site)
    }
}

/// How something that an incident lists stands among the device's present conditions.
fn standing(id: ConditionId, conditions: &[Condition], is_silent: bool) -> Standing {
    // A shared cause has no recovery of its own: the conditions that had it do.
    if id == ConditionId::DEVICE_SILENT && is_silent {
        return Standing::Unresolved;
    }
    match conditions.iter().find_map(|it| it.state_of(id)) {
        None => Standing::Gone,
        Some(State::Normal | State::Repair) => Standing::Passes,
        Some(_) => Standing::Unresolved,
    }
}
