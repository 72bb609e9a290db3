//! Acknowledges recoveries, which turns `repair` into `normal`, and incidents, which stops their reminders.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use jiff::Timestamp;
use net_model::{
    Device, DeviceId, EditNumber, EventKind, Invalid, PollingId, PollingStatus, State, Subject,
    some_of, valid_text,
};
use net_store::{Acknowledgement, Change};
use net_text::{Text, catalogue};

use super::Editor;
use crate::alerts::coming_stage;
use crate::tasks::compute;
use crate::{Error, Problem};

/// Each incident of one call keeps a copy of the note.
const NOTE_CHARACTERS: usize = 500;

#[derive(Clone, Copy, Debug, Default)]
pub struct Acknowledging<'a> {
    /// A device, or the name under which a site or the monitor has an incident. The default is all.
    pub node: Option<&'a str>,
    pub note: Option<&'a str>,
    /// With this, only those recoveries and stages of incidents are acknowledged.
    pub seen: Option<&'a HashSet<u64>>,
}

#[derive(Clone, Debug)]
pub struct Acknowledged {
    /// It cannot be undone.
    pub edit: EditNumber,
    pub pollings: usize,
    pub incidents: usize,
    pub notes: Vec<Text>,
}

/// An incident that is open, or that will be once its failure has outlasted the delay.
struct Candidate {
    stage: i64,
    device: DeviceId,
    name: String,
    site: String,
    since: Timestamp,
}

/// A number for this one recovery of a polling. Its next recovery has another.
fn recovery(polling: PollingId, status: &PollingStatus) -> Option<u64> {
    (status.state == State::Repair).then(|| {
        let mut hasher = DefaultHasher::new();
        (polling, status.since).hash(&mut hasher);
        hasher.finish()
    })
}

fn valid_note(note: Option<&str>) -> Result<String, Invalid> {
    match note.map(str::trim) {
        None | Some("") => Ok(String::new()),
        Some(note) if note.chars().count() > NOTE_CHARACTERS => Err(Invalid::new(
            "note",
            catalogue::note_too_long(NOTE_CHARACTERS),
        )),
        Some(note) => valid_text("note", note.to_owned()),
    }
}

impl Editor {
    /// Returns the recoveries of these nodes that await acknowledgement.
    pub fn recoveries(&self, nodes: impl IntoIterator<Item = DeviceId>) -> Vec<u64> {
        let inventory = self.inventory.lock();
        let pollings = nodes.into_iter().flat_map(|id| inventory.pollings_of(id));
        pollings
            .filter_map(|it| recovery(it.job.polling.id, &it.status))
            .collect()
    }

    /// Turns `repair` into `normal`, for one node or for all, and says for how many pollings.
    /// With `seen`, it leaves alone all but those [`recoveries`](Self::recoveries).
    pub async fn acknowledge(
        &self,
        caller: &Text,
        node: Option<&str>,
        seen: Option<&HashSet<u64>>,
    ) -> Result<usize, Error> {
        let _editing = self.replication.begin_edit().await?;
        let only = node.map(|given| self.inventory.node(given)).transpose()?;
        let committing =
            self.commit_acknowledgements(caller, only.as_deref(), seen, Vec::new(), "");
        Ok(committing.await?.0)
    }

    /// Acknowledges the recoveries of all nodes, and says how many incidents that leaves unacknowledged.
    pub async fn acknowledge_recoveries(
        &self,
        caller: &Text,
        note: Option<&str>,
    ) -> Result<Acknowledged, Error> {
        let note = valid_note(note)?;
        let _editing = self.replication.begin_edit().await?;
        let stored = self.store.incident_stages().await;
        let stages = Vec::from_iter(stored.map_err(Error::NotSaved)?.into_values());
        let left = stages.len()
            - self
                .store
                .acknowledgements(&stages)
                .await
                .map_err(Error::NotSaved)?
                .len();
        let committing = self.commit_acknowledgements(caller, None, None, Vec::new(), &note);
        let (pollings, edit) = committing.await?;
        Ok(Acknowledged {
            edit,
            pollings,
            incidents: 0,
            notes: Vec::from_iter((left > 0).then(|| catalogue::incidents_left_open(left))),
        })
    }

    /// Acknowledges both recoveries and incidents.
    pub async fn acknowledge_incidents(
        &self,
        caller: &Text,
        Acknowledging { node, note, seen }: Acknowledging<'_>,
    ) -> Result<Acknowledged, Error> {
        let (note, time) = (valid_note(note)?, self.clock.now());
        let _editing = self.replication.begin_edit().await?;
        let problems = compute(&self.problems, move |it| it.problems(time)).await;
        let problems = problems.unwrap_or_default();
        let mut candidates = self.candidates(&problems, time).await?;
        let (mut only, mut notes) = (None, Vec::new());
        if let Some(given) = node {
            let found = self.inventory.node(given);
            match found.or_else(|error| self.inventory.device(given).map_err(|_| error)) {
                Ok(device) => {
                    candidates.retain(|it| it.device == device.id);
                    let cause = problems.iter().find(|it| it.cuts_off(device.id));
                    let cause = cause.filter(|it| it.subject == Subject::Device);
                    notes.extend(
                        cause.map(|it| {
                            catalogue::cut_off_by_incident(&device.name, &it.device.name)
                        }),
                    );
                    only = Some(device);
                }
                // A site and the monitor have incidents, and are in no inventory.
                Err(error) => {
                    let is_meant =
                        |it: &Candidate| it.name == given || given.parse() == Ok(it.device);
                    candidates.retain(|it| {
                        is_meant(it) && self.inventory.lock().device(it.device).is_none()
                    });
                    let stand_in = candidates.first().ok_or(error)?;
                    only = Some(Arc::new(Device::stand_in(
                        stand_in.device,
                        &stand_in.site,
                        &stand_in.name,
                    )));
                }
            }
        }
        candidates.retain(|it| seen.is_none_or(|seen| seen.contains(&it.stage.cast_unsigned())));
        let stages = Vec::from_iter(candidates.iter().map(|it| it.stage));
        let earlier = self
            .store
            .acknowledgements(&stages)
            .await
            .map_err(Error::NotSaved)?;
        let earlier =
            HashMap::<_, _>::from_iter(earlier.into_iter().map(|it| (it.stage, it.caller)));
        let already = candidates.iter().filter_map(|it| {
            let title = Subject::title(it.device, &it.name, &it.site);
            Some(catalogue::acknowledged_already(
                title,
                earlier.get(&it.stage)?,
            ))
        });
        notes.extend(some_of(already, catalogue::more));
        candidates.retain(|it| !earlier.contains_key(&it.stage));
        let incidents = candidates.len();
        let committing =
            self.commit_acknowledgements(caller, only.as_deref(), seen, candidates, &note);
        let (pollings, edit) = committing.await?;
        Ok(Acknowledged {
            edit,
            pollings,
            incidents,
            notes,
        })
    }

    async fn candidates(
        &self,
        problems: &[Problem],
        now: Timestamp,
    ) -> Result<Vec<Candidate>, Error> {
        let coming = problems.iter().filter_map(|problem| {
            let (stage, since) = coming_stage(problem, now)?;
            Some(Candidate {
                stage,
                device: problem.device.id,
                name: problem.device.name.clone(),
                site: problem.device.site.clone(),
                since,
            })
        });
        let mut all = BTreeMap::from_iter(coming.map(|it| (it.device, it)));
        for incident in self
            .store
            .incidents_of_all_sites()
            .await
            .map_err(Error::NotSaved)?
        {
            let site = all.remove(&incident.device).map(|it| it.site);
            let candidate = Candidate {
                stage: incident.stage,
                device: incident.device,
                name: incident.name,
                site: site.unwrap_or_else(|| self.site.clone()),
                since: incident.since,
            };
            all.insert(incident.device, candidate);
        }
        Ok(all.into_values().collect())
    }

    /// Returns the number of pollings. The caller holds the lock on edits.
    async fn commit_acknowledgements(
        &self,
        caller: &Text,
        only: Option<&Device>,
        seen: Option<&HashSet<u64>>,
        incidents: Vec<Candidate>,
        note: &str,
    ) -> Result<(usize, EditNumber), Error> {
        let acknowledgement = |it: &Candidate| Acknowledgement {
            stage: it.stage,
            device: it.device,
            since: it.since,
            time: self.clock.now(),
            caller: caller.clone(),
            note: note.to_owned(),
        };
        let mut changes = vec![Change::Acknowledge(
            incidents.iter().map(acknowledgement).collect(),
        )];
        let mut cleared = Vec::new();
        // Here memory goes first: a poll that ended during the commit would store `repair` again.
        {
            let inventory = &mut *self.inventory.lock();
            let now = self.clock.now();
            for (id, entry) in &mut inventory.pollings {
                let polling = &entry.job.polling;
                let is_seen = |recovery| seen.is_none_or(|seen| seen.contains(&recovery));
                if !recovery(*id, &entry.status).is_some_and(is_seen)
                    || only.is_some_and(|node| node.id != polling.node)
                {
                    continue;
                }
                cleared.push((*id, entry.status.since));
                let status = Arc::make_mut(&mut entry.status);
                (status.state, status.since) = (State::Normal, Some(now));
                changes.push(Change::PutStatus(*id, PollingStatus::clone(status)));
                let node = inventory.devices.get(polling.node).map(Arc::as_ref);
                let change = catalogue::state_changed(State::Repair, State::Normal);
                let text = catalogue::labelled(
                    catalogue::polling_event(&polling.name, polling.kind, change),
                    catalogue::acknowledged(),
                );
                let event =
                    (self.events).event(EventKind::Polling, State::Normal.into(), node, text);
                changes.push(Change::AddEvent(event));
            }
        }
        let texts = [
            (!incidents.is_empty()).then(|| catalogue::incidents_acknowledged(incidents.len())),
            (incidents.is_empty() || !cleared.is_empty())
                .then(|| catalogue::pollings_acknowledged(cleared.len())),
        ];
        let mut text = Text::list(texts.into_iter().flatten());
        if !note.is_empty() {
            text = catalogue::detailed(text, Text::verbatim(note));
        }
        let audit = self.audit(caller, only, text);
        let (count, committed) = (
            cleared.len(),
            self.commit_irreversible(changes, audit).await,
        );
        if committed.is_err() {
            let mut inventory = self.inventory.lock();
            for (id, since) in cleared {
                if let Some(entry) = inventory.pollings.get_mut(&id)
                    && entry.status.state == State::Normal
                {
                    let status = Arc::make_mut(&mut entry.status);
                    (status.state, status.since) = (State::Repair, since);
                }
            }
        }
        Ok((count, committed?))
    }
}
