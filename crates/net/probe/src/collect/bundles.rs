//! Which interfaces are one link: IEEE8023-LAG-MIB, CISCO-PAGP-MIB and `ifStackTable`.
//!
//! A switch learns addresses on a bundle or a logical unit, but hears neighbours on the ports below.

use std::collections::{BTreeMap, HashSet};

use net_model::{BridgePort, InterfaceReading, Learned, MAX_INTERFACES_COUNTED};

use super::reader::Reader;

/// Each gives a port's bundle, or else 0 or the port itself.
const BUNDLE_OF_PORT: [&[u32]; 2] = [
    &[1, 2, 840, 10006, 300, 43, 1, 2, 1, 1, 13], // dot3adAggPortAttachedAggID
    &[1, 3, 6, 1, 4, 1, 9, 9, 98, 1, 1, 1, 1, 8], // pagpGroupIfIndex
];
const IF_STACK_STATUS: [u32; 11] = [1, 3, 6, 1, 2, 1, 31, 1, 2, 1, 3];

/// The `ifType` values propMultiplexor and ieee8023adLag.
const BUNDLE_TYPES: [u32; 2] = [54, 161];
/// The `ifType` values ethernetCsmacd, and the three that RFC 3635 deprecates in its favour.
const ETHERNET_TYPES: [u32; 4] = [6, 62, 69, 117];

/// Reads `Tables::bundles`. A table that fails is the reader's shortfall.
pub(super) async fn read(
    reader: &Reader<'_>,
    interfaces: &InterfaceReading,
    forwarding: &[Learned],
) -> BTreeMap<u32, u32> {
    let mut links = Links::default();
    let is_of = |types: &[u32], index: u32| {
        let kind = interfaces.interface(index).and_then(|it| it.kind);
        kind.is_some_and(|kind| types.contains(&kind))
    };
    for column in BUNDLE_OF_PORT {
        let rows = reader.column_or_part(column, MAX_INTERFACES_COUNTED).await;
        let bundles =
            BTreeMap::from_iter(rows.iter().filter_map(|(index, bundle)| match index[..] {
                [port] => Some((port, u32::try_from(bundle.number()?).ok()?)),
                _ => None,
            }));
        for (&member, &bundle) in &bundles {
            // Some agents give the 1 of Po1, which as an `ifIndex` is a port outside that bundle.
            let is_other_port = is_of(&ETHERNET_TYPES, bundle)
                && bundles
                    .get(&bundle)
                    .is_some_and(|its_own| *its_own != bundle);
            if !is_other_port && interfaces.interface(bundle).is_some() {
                links.join(member, bundle);
            }
        }
    }
    let mut layers = BTreeMap::<_, Vec<_>>::new();
    for (index, _) in reader
        .column_or_part(&IF_STACK_STATUS, MAX_INTERFACES_COUNTED)
        .await
    {
        if let [higher @ 1..=u32::MAX, lower @ 1..=u32::MAX] = index[..] {
            layers.entry(higher).or_default().push(lower);
        }
    }
    let ports: HashSet<_> = forwarding.iter().map(|row| row.port).collect();
    let learns = |index: &u32| ports.contains(&BridgePort::Interface(*index));
    for (higher, lower) in layers {
        // Cisco gives a port channel the type that others give a VLAN, which lies above its ports
        // too. Only a bundle learns addresses in the place of its ports.
        if is_of(&BUNDLE_TYPES, higher) || learns(&higher) && !lower.iter().any(learns) {
            lower.iter().for_each(|member| links.join(*member, higher));
        } else if let [port] = lower[..]
            && (is_of(&ETHERNET_TYPES, port) || is_of(&BUNDLE_TYPES, port))
        {
            links.join(higher, port);
        }
    }
    let parts = links.0.keys();
    parts.map(|part| (*part, links.whole(*part))).collect()
}

/// A forest, in which each interface points to one that it is a part of.
#[derive(Default)]
struct Links(BTreeMap<u32, u32>);

impl Links {
    fn whole(&self, part: u32) -> u32 {
        let ancestors = std::iter::successors(Some(part), |it| self.0.get(it).copied());
        ancestors.last().unwrap_or(part)
    }

    fn join(&mut self, part: u32, whole: u32) {
        let (part, whole) = (self.whole(part), self.whole(whole));
        if part != whole {
            self.0.insert(part, whole);
        }
    }
}
