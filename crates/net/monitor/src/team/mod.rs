//! Working beside other monitors on one PostgreSQL store. With SQLite, this monitor is the whole team.
//!
//! `roster` says whose turn a piece of work is, from the leases. `news` takes in what the others did,
//! and `silence` deals with a site that has no monitor.

mod news;
mod roster;
mod silence;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use net_model::Log;
use net_store::{Fault, Lease, Member, Retention, StoreError};
use net_system::OwnAddresses;
use parking_lot::Mutex;
use tokio::sync::MutexGuard;
use tokio::time::{Instant, sleep, timeout};

use self::roster::Roster;
pub(crate) use self::silence::Silences;
use crate::{Error, Monitor};

const TERM: Duration = Duration::from_secs(15);
const RENEWAL: Duration = Duration::from_secs(2);
const RENEWAL_TIME: Duration = Duration::from_secs(3);
/// Results come without a notification.
const LOOK_FOR_NEWS: Duration = Duration::from_millis(500);
/// Between looks, however many notifications come.
const BREATH: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(crate) struct Team {
    /// `None` until it joins, and in a store that is not shared.
    roster: Mutex<Option<Roster>>,
    /// Held through a renewal, so that an old list of members cannot follow a newer one.
    renewing: tokio::sync::Mutex<()>,
    /// When the last news that was taken in was asked for.
    informed: Mutex<Option<Instant>>,
    pub(crate) has_channels: AtomicBool,
    /// Why the last renewal failed.
    outage: Mutex<Option<StoreError>>,
    /// Taken after `inventory`, if both are.
    pub(crate) silences: Mutex<Silences>,
}

impl Monitor {
    /// Takes a lease, if the store is shared. Call it after [`receive`](Self::receive), and before [`start`](Self::start).
    pub async fn join(self: &Arc<Self>) -> Result<(), Error> {
        if !self.store.is_shared() {
            return Ok(());
        }
        *self.team.roster.lock() = Some(Roster::new(self.store.member_id(), self.site()));
        self.renew().await?;
        self.note_silences();
        let store = self.store.clone();
        self.spawn(async move { store.listen().await });
        self.spawn(Arc::clone(self).keep_lease());
        self.spawn(Arc::clone(self).keep_up());
        Ok(())
    }

    /// So that the others take over at once. If that fails, the lease runs out.
    pub(crate) async fn leave(&self) {
        if self.team.roster.lock().is_some() {
            // They are to go on from this one's last results.
            let leaving = async {
                self.store.commit(Vec::new()).await?;
                self.store.renew(&self.lease(), Duration::ZERO).await
            };
            timeout(RENEWAL_TIME, leaving).await.ok();
        }
    }

    /// Whether the work on the node or network with this ID, which is at this site, is this monitor's.
    pub(crate) fn has_turn(&self, id: u64) -> bool {
        self.team
            .roster
            .lock()
            .as_ref()
            .is_none_or(|roster| roster.has_turn(id, Instant::now()))
    }

    /// Whether this monitor does what one monitor does for the whole site. Those that are `able` come first.
    pub(crate) fn leads(&self, able: impl Fn(&Lease) -> bool) -> bool {
        self.team
            .roster
            .lock()
            .as_ref()
            .is_none_or(|roster| roster.leads(able, Instant::now()))
    }

    /// Whether this monitor decides what to announce. It must not do that by states that are old.
    pub(crate) fn judges(&self) -> bool {
        let is_informed = self
            .team
            .informed
            .lock()
            .is_some_and(|time| time.elapsed() < TERM);
        self.leads(|lease| lease.alerts) && (is_informed || !self.store.is_shared())
    }

    /// The live monitors of all sites. Empty if the store is not shared.
    pub fn members(&self) -> Vec<Member> {
        self.team
            .roster
            .lock()
            .iter()
            .flat_map(Roster::alive)
            .cloned()
            .collect()
    }

    /// Each monitor trims the whole store, so it keeps what any other does. That includes one that is
    /// down, while its site has devices.
    pub(crate) fn retention(&self) -> Retention {
        let sites = self.sites();
        let roster = self.team.roster.lock();
        let members = roster.iter().flat_map(Roster::all);
        members
            .filter(|it| it.expired.is_none() || sites.contains(&it.lease.site))
            .filter_map(|it| it.lease.retention)
            .fold(self.settings.retention, Retention::or)
    }

    /// Why the shared store cannot be reached.
    pub(crate) fn outage(&self) -> Option<StoreError> {
        self.team.outage.lock().clone()
    }

    /// Waits for other edits, and takes in those of other monitors, so that this one starts from what is stored.
    pub(crate) async fn begin_edit(&self) -> Result<MutexGuard<'_, ()>, Error> {
        if self.outage().is_some() {
            self.renew().await.map_err(Error::NotSaved)?;
        }
        let editing = self.editing.lock().await;
        if self.store.is_shared() {
            self.take_in(self.store.news().await.map_err(Error::NotSaved)?);
        }
        Ok(editing)
    }

    /// Takes in what other monitors have done until now.
    pub async fn catch_up(&self) -> Result<(), Error> {
        self.begin_edit().await.map(drop)
    }

    fn lease(&self) -> Lease {
        let OwnAddresses { macs, ips } = OwnAddresses::read();
        Lease {
            site: self.site().to_owned(),
            name: self.settings.name.clone(),
            macs,
            addresses: ips,
            alerts: self.team.has_channels.load(Ordering::Relaxed),
            retention: Some(self.settings.retention),
            receives: Log::ALL
                .iter()
                .copied()
                .filter(|log| self.reception.is_on(*log))
                .collect(),
        }
    }

    async fn renew(&self) -> Result<(), StoreError> {
        let _renewing = self.team.renewing.lock().await;
        let (lease, asked) = (self.lease(), Instant::now());
        let renewed = timeout(RENEWAL_TIME, self.store.renew(&lease, TERM)).await;
        let renewed = renewed.unwrap_or_else(|_| Err(self.store.error(Fault::no_answer())));
        *self.team.outage.lock() = renewed.as_ref().err().cloned();
        match renewed {
            Ok(members) => self.reckon(|roster| roster.renew(members, asked, Instant::now())),
            Err(error) => {
                self.team
                    .roster
                    .lock()
                    .iter_mut()
                    .for_each(|roster| roster.carry_on(Instant::now()));
                return Err(error);
            }
        }
        Ok(())
    }

    /// `change` says whether this monitor may have gained work.
    fn reckon(&self, change: impl FnOnce(&mut Roster) -> bool) {
        let has_gained = self.team.roster.lock().as_mut().is_some_and(change);
        if has_gained && self.is_started() {
            self.schedule_overdue();
        }
    }

    async fn keep_lease(self: Arc<Self>) {
        loop {
            sleep(RENEWAL).await;
            self.renew().await.ok();
        }
    }

    async fn keep_up(self: Arc<Self>) {
        let Some(mut notifications) = self.store.notifications() else {
            return;
        };
        loop {
            let is_notified = timeout(LOOK_FOR_NEWS, notifications.changed())
                .await
                .is_ok();
            if self.outage().is_none() {
                let _editing = self.editing.lock().await;
                let asked = Instant::now();
                match timeout(TERM * 2, self.store.news()).await {
                    Ok(Ok(news)) => {
                        self.take_in(news);
                        *self.team.informed.lock() = Some(asked);
                        self.reckon(|roster| roster.informed(asked, Instant::now()));
                    }
                    Ok(Err(error)) => {
                        tracing::debug!("what other monitors did cannot be read: {error}")
                    }
                    Err(_) => {}
                }
                self.note_silences();
            }
            if is_notified
                && let Ok(_renewing) = self.team.renewing.try_lock()
                && let Ok(Ok(members)) = timeout(RENEWAL_TIME, self.store.members()).await
            {
                self.reckon(|roster| roster.update(members, Instant::now()));
            }
            sleep(BREATH).await;
        }
    }
}
