//! What the store holds that this process does not.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use net_model::{
    Device, DeviceId, Link, Maintenance, Polling, PollingId, PollingStatus, SeenAddress, Survey,
};

use super::Sharing;
use super::edits::{self, Edits, Touched};
use crate::journal::{self, KEPT_FOR_OTHERS, Stamp};
use crate::sql::{Row, Transaction, args};
use crate::{Fault, Store, StoreError, addresses, links, load, maintenance, surveys};

#[derive(Debug, Default)]
pub struct News {
    pub scope: Scope,
    pub devices: Vec<Device>,
    /// The windows of the devices in the scope.
    pub maintenance: Vec<Maintenance>,

    pub pollings: Vec<Polling>,
    /// Oldest first. But for acknowledgements, none is older than the last that this process wrote or was given.
    pub statuses: Vec<(PollingId, PollingStatus)>,
    /// The pollings whose status is the very one that this process last wrote or was given.
    pub repeated: HashSet<PollingId>,
    /// Some parts may be older than those that this process has.
    pub surveys: HashMap<DeviceId, Survey>,
    /// All that each of these sites has.
    pub addresses: Vec<(String, Vec<SeenAddress>)>,
}

/// What was looked for. Whatever of that is not in the news has been removed.
#[derive(Debug)]
pub enum Scope {
    Everything {
        links: Vec<Link>,
    },
    Only {
        devices: Vec<DeviceId>,
        pollings: Vec<PollingId>,
    },
}

impl Default for Scope {
    fn default() -> Scope {
        Scope::Only {
            devices: Vec::new(),
            pollings: Vec::new(),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Cursor {
    /// `None` in a process that keeps no inventory.
    pub(super) edition: Option<i64>,
    /// The last journal row of each writer.
    numbers: HashMap<i64, i64>,
    /// When the news was last read, by the clock that also runs while the machine sleeps.
    read: Option<Timestamp>,
}

impl Sharing {
    pub(crate) fn lose_track(&self) {
        self.cursor.lock().read = None;
    }
}

impl Store {
    /// Makes the next news hold everything.
    pub fn lose_track(&self) {
        self.writer().sharing.iter().for_each(Sharing::lose_track);
    }

    /// Everything at first, and then what has changed. The caller takes it in before it
    /// asks again or commits an edit. In a store that is not shared, it is always everything.
    pub async fn news(&self) -> Result<News, StoreError> {
        let writer = self.writer();
        let mut transaction = Box::pin(writer.pools.read())
            .await
            .map_err(|fault| writer.error(fault))?;
        let Some(sharing) = &writer.sharing else {
            let outcome = Box::pin(self.everything(&mut transaction)).await;
            return Ok(self.end_read(transaction, outcome).await?.0);
        };
        let outcome = Box::pin(self.after_cursor(&mut transaction, sharing)).await;
        let (mut news, stamps, cursor) = self.end_read(transaction, outcome).await?;
        writer
            .journal
            .saw(stamps.iter().copied().max().unwrap_or_default());
        if matches!(news.scope, Scope::Everything { .. }) {
            let known = sharing.stamps.lock();
            let stored = news.statuses.iter().map(|(id, _)| *id).zip(&stamps);
            let repeated = stored.filter(|(id, stamp)| known.get(id) == Some(stamp));
            news.repeated = repeated.map(|(id, _)| id).collect();
        }
        let mut stamps = stamps.into_iter();
        news.statuses.retain(|(id, status)| {
            stamps
                .next()
                .is_some_and(|stamp| sharing.is_newest(*id, stamp))
                || status.is_acknowledgement()
        });
        match &news.scope {
            Scope::Everything { .. } => writer.journal.forget_series(None),
            Scope::Only { pollings, .. } => pollings
                .iter()
                .for_each(|id| writer.journal.forget_series(Some(*id))),
        }
        *sharing.cursor.lock() = cursor;
        Ok(news)
    }

    async fn after_cursor(
        &self,
        transaction: &mut Transaction,
        sharing: &Sharing,
    ) -> Result<(News, Vec<Stamp>, Cursor), Fault> {
        let (old, now, own) = (
            sharing.cursor.lock().clone(),
            Timestamp::now(),
            self.writer().journal.writer,
        );
        let sql = "SELECT writer, MAX(number) FROM journal WHERE writer <> $1 GROUP BY writer";
        let numbers = transaction
            .query(sql, &args![own], |row| {
                Ok((row.get::<i64>()?, row.get::<i64>()?))
            })
            .await?;
        let edition = edits::latest(transaction).await?;
        let is_recent = old
            .read
            .is_some_and(|read| now.duration_since(read).abs() < KEPT_FOR_OTHERS / 2);
        let touched = match old.edition.filter(|_| is_recent) {
            Some(seen) if seen == edition => Some(BTreeSet::new()),
            Some(seen) if seen < edition => edits::since(transaction, seen, own)
                .await?
                .map(Edits::into_reading),
            _ => None,
        };
        let (news, stamps) = match touched.filter(|touched| !touched.contains(&Touched::Everything))
        {
            None => self.everything(transaction).await?,
            Some(touched) => {
                let (mut news, mut stamps) = (only(transaction, touched).await?, Vec::new());
                for &(writer, last) in &numbers {
                    let seen = old.numbers.get(&writer).copied().unwrap_or_default();
                    if seen < last {
                        add_statuses(transaction, [writer, seen], &mut news, &mut stamps).await?;
                    }
                }
                (news, stamps)
            }
        };
        Ok((
            news,
            stamps,
            Cursor {
                edition: Some(edition),
                numbers: numbers.into_iter().collect(),
                read: Some(now),
            },
        ))
    }

    async fn everything(&self, transaction: &mut Transaction) -> Result<(News, Vec<Stamp>), Fault> {
        let (inventory, stamps) = self.load_all(transaction).await?;
        let pollings = inventory.pollings.into_iter();
        let (statuses, pollings) = pollings
            .map(|(polling, status)| ((polling.id, status), polling))
            .unzip();
        let mut news = News {
            scope: Scope::Everything {
                links: links::load(transaction).await?,
            },
            devices: inventory.devices,
            maintenance: maintenance::load(transaction, None).await?,

            pollings,
            statuses,
            repeated: HashSet::new(),
            surveys: surveys::load(transaction, None).await?,
            addresses: Vec::new(),
        };
        for site in transaction
            .query(
                "SELECT DISTINCT site FROM addresses",
                &[],
                Row::get::<String>,
            )
            .await?
        {
            let seen = addresses::load(transaction, &site).await?;
            news.addresses.push((site, seen));
        }
        Ok((news, stamps))
    }
}

async fn only(transaction: &mut Transaction, touched: BTreeSet<Touched>) -> Result<News, Fault> {
    let [mut devices, mut pollings, mut surveyed] = [const { Vec::new() }; 3];
    let mut seen = Vec::new();
    for it in touched {
        match it {
            Touched::Device(id) => devices.push(id),
            Touched::Polling(id) => pollings.push(id),
            Touched::Survey(id) => surveyed.push(id),
            Touched::Addresses(site) => {
                let addresses = addresses::load(transaction, &site).await?;
                seen.push((site, addresses));
            }
            Touched::Everything => {}
        }
    }
    Ok(News {
        devices: crate::devices::load(transaction, Some(&devices)).await?,
        maintenance: maintenance::load(transaction, Some(&devices)).await?,
        pollings: load::pollings(transaction, &pollings).await?,
        statuses: Vec::new(),
        repeated: HashSet::new(),
        surveys: surveys::load(transaction, Some(&surveyed)).await?,
        addresses: seen,
        scope: Scope::Only {
            devices: devices.into_iter().map(DeviceId).collect(),
            pollings: pollings.into_iter().map(PollingId).collect(),
        },
    })
}

async fn add_statuses(
    transaction: &mut Transaction,
    after: [i64; 2],
    news: &mut News,
    stamps: &mut Vec<Stamp>,
) -> Result<(), Fault> {
    let sql = "SELECT data FROM journal WHERE writer = $1 AND number > $2 ORDER BY number";
    for blob in transaction
        .query(sql, &after.map(Into::into), Row::get::<Vec<u8>>)
        .await?
    {
        for entry in journal::entries(&blob)? {
            let stored = entry.read()?.stored;
            news.statuses.push((stored.polling, stored.status()?));
            stamps.push(stored.stamp);
        }
    }
    Ok(())
}
