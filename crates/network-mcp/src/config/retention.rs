//! The `[retention]` table.

use std::time::Duration;

use net_store::Retention;

use super::section::{Read, Section};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MEGABYTE: u64 = 1 << 20;

/// An age and a size for each quota.
const KEYS: [&str; 10] = [
    "sample_days",
    "sample_megabytes",
    "rollup_days",
    "rollup_megabytes",
    "event_days",
    "event_megabytes",
    "syslog_days",
    "syslog_megabytes",
    "trap_days",
    "trap_megabytes",
];

pub(super) fn read(section: &Section) -> Read<Retention> {
    section.allow_only(&KEYS)?;
    let positive = |key| match section.number::<u32>(key)? {
        // It could be taken for "no limit", and would delete everything.
        Some(0) => Err(section.mistake(key, "give at least 1")),
        number => Ok(number),
    };
    let mut retention = Retention::default();
    let quotas = [
        &mut retention.samples,
        &mut retention.rollups,
        &mut retention.events,
        &mut retention.syslog,
        &mut retention.traps,
    ];
    for (quota, keys) in quotas.into_iter().zip(KEYS.chunks(2)) {
        quota.age = positive(keys[0])?.map_or(quota.age, |days| DAY * days);
        quota.bytes =
            positive(keys[1])?.map_or(quota.bytes, |megabytes| u64::from(megabytes) * MEGABYTE);
    }
    Ok(retention)
}
