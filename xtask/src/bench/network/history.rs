//! What reached the store, read after the monitor has ended.

use std::path::Path;

use jiff::Timestamp;
use net_store::{Database, Store};

/// Far more than a run gives one polling.
const MOST_SAMPLES: usize = 10_000;

/// The time of every sample of every polling.
#[tokio::main(flavor = "current_thread")]
pub(super) async fn sample_times(
    data_directory: &Path,
    since: Timestamp,
) -> anyhow::Result<Vec<Timestamp>> {
    let store = Store::open(&Database::sqlite(data_directory.join("network-mcp.db"))).await?;
    let mut times = Vec::new();
    for (polling, _) in store.load().await?.pollings {
        let samples = store
            .samples(polling.id, since..=Timestamp::now(), MOST_SAMPLES)
            .await?;
        times.extend(samples.iter().map(|sample| sample.time));
    }
    store.close().await;
    Ok(times)
}
