//! How a traced path joins those that are known.

use std::net::IpAddr;

use jiff::{SignedDuration, Timestamp};
use net_model::Path;

const MAX_PATHS: usize = 4;
pub(super) const KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Spares the store and the topology a rewrite at each trace.
const RESTAMP: SignedDuration = SignedDuration::from_hours(24);

/// Returns the paths, newest first, or `None` if `known` may stay as it is. Another path that was last
/// seen by `expired` is dropped.
pub(super) fn with_path(
    known: &[Path],
    mut hops: Vec<Option<IpAddr>>,
    now: Timestamp,
    expired: Timestamp,
) -> Option<Vec<Path>> {
    let age = |path: &Path| now.duration_since(path.last_seen).abs();
    if let Some(same) = known.iter().find(|path| may_be_same(&path.hops, &hops)) {
        for (hop, earlier) in hops.iter_mut().zip(&same.hops) {
            *hop = hop.or(*earlier);
        }
    }
    if known
        .first()
        .is_some_and(|newest| newest.hops == hops && age(newest) < RESTAMP)
    {
        return None;
    }
    let others = known
        .iter()
        .filter(|path| !may_be_same(&path.hops, &hops) && path.last_seen > expired);
    // A path that was traced while the clock was ahead would otherwise never expire.
    let others = others
        .take(MAX_PATHS - 1)
        .map(|path| (path.hops.clone(), path.last_seen.min(now)));
    let all = [(hops.clone(), now)].into_iter().chain(others);
    Some(
        all.map(|(hops, last_seen)| Path { hops, last_seen })
            .collect(),
    )
}

fn may_be_same(a: &[Option<IpAddr>], b: &[Option<IpAddr>]) -> bool {
    a.len() == b.len()
        && a.iter()
            .zip(b)
            .all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A hop is the last octet of its address, or 0 if it was silent.
    fn hops(octets: &[u8]) -> Vec<Option<IpAddr>> {
        let hop = |&octet: &u8| (octet > 0).then(|| IpAddr::from([10, 0, 0, octet]));
        octets.iter().map(hop).collect()
    }

    /// Traces and paths come with their hour.
    fn check(traces: &[(i64, &[u8])], expected: &[(i64, &[u8])]) {
        let at = |hour| Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hour);
        let mut known = Vec::new();
        for &(hour, octets) in traces {
            known = with_path(&known, hops(octets), at(hour), at(hour) - KEPT).unwrap_or(known);
        }
        let path = |&(hour, octets)| Path {
            hops: hops(octets),
            last_seen: at(hour),
        };
        assert_eq!(known, expected.iter().map(path).collect::<Vec<_>>());
    }

    #[test]
    fn a_gap_is_filled_from_a_path_that_agrees() {
        check(&[(0, &[1, 0]), (1, &[0, 2])], &[(1, &[1, 2])]);
        check(&[(0, &[1, 2]), (1, &[0, 3])], &[(1, &[0, 3]), (0, &[1, 2])]);
    }

    #[test]
    fn an_unchanged_path_is_rewritten_once_a_day() {
        check(&[(0, &[1, 2]), (23, &[1, 0])], &[(0, &[1, 2])]);
        check(&[(0, &[]), (24, &[])], &[(24, &[])]);
    }

    #[test]
    fn the_four_newest_paths_are_kept_for_a_week() {
        check(
            &[
                (0, &[1]),
                (1, &[2]),
                (2, &[3]),
                (3, &[4]),
                (4, &[2]),
                (5, &[5]),
            ],
            &[(5, &[5]), (4, &[2]), (3, &[4]), (2, &[3])],
        );
        check(&[(0, &[1]), (1, &[2]), (168, &[2])], &[(168, &[2])]);
    }
}
