//! Gives a polling a past, for trying out what reads history. Stop the monitor first.
//!
//!     backfill DATABASE_FILE POLLING_ID
//!
//! Each line of input is a stretch of time with a sample at every interval of the polling, oldest
//! first: `2026-11-01T00:00:00Z 2026-11-02T00:00:00Z normal`.

use std::error::Error;
use std::{env, io};

use jiff::Timestamp;
use net_model::{PollingStatus, State};
use net_store::{Database, Retention, Store};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, id] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("give the database file and a polling's ID".into());
    };
    let store = Store::open(&Database::sqlite(file)).await?;
    let mut pollings = store.load().await?.pollings.into_iter();
    let (polling, _) = pollings
        .find(|(polling, _)| polling.id.to_string() == *id)
        .ok_or("no polling has that ID")?;

    for line in io::stdin().lines() {
        let line = line?;
        let [from, until, state] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(format!("`{line}` is not two times and a state").into());
        };
        let (from, until, state): (Timestamp, Timestamp, State) =
            (from.parse()?, until.parse()?, state.parse()?);
        let mut time = from;
        while time < until {
            let status = PollingStatus {
                state,
                since: Some(from),
                polled: Some(time),
                ..PollingStatus::default()
            };
            store.record(polling.id, status);
            time += polling.interval;
        }
        store
            .maintain(Timestamp::now(), &Retention::default())
            .await?;
    }
    store.close().await;
    match store.health().dropped {
        0 => Ok(()),
        dropped => Err(format!("{dropped} samples were dropped; give shorter stretches").into()),
    }
}
