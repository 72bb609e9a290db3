//! Which addresses a probe may be sent to. Pure: names are resolved before they come here.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use net_text::{Text, ToText, catalogue};
use serde::{Deserialize, Serialize};

/// Link-local addresses include the metadata services of clouds, and the others are not one host.
const REFUSED_BY_DEFAULT: [(IpNet, fn() -> Text); 7] = [
    (ipv4([0, 0, 0, 0], 8), catalogue::unspecified),
    (ipv4([169, 254, 0, 0], 16), catalogue::link_local),
    (ipv4([224, 0, 0, 0], 4), catalogue::multicast),
    (ipv4([255, 255, 255, 255], 32), catalogue::broadcast),
    (ipv6(0, 128), catalogue::unspecified),
    (ipv6(0xfe80, 10), catalogue::link_local),
    (ipv6(0xff00, 8), catalogue::multicast),
];

const fn ipv4(octets: [u8; 4], prefix: u8) -> IpNet {
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::from_octets(octets), prefix))
}

const fn ipv6(first_group: u16, prefix: u8) -> IpNet {
    let address = Ipv6Addr::new(first_group, 0, 0, 0, 0, 0, 0, 0);
    IpNet::V6(Ipv6Net::new_assert(address, prefix))
}

/// An address that the policy has permitted. It is never IPv4-mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(IpAddr);

impl Target {
    pub fn address(self) -> IpAddr {
        self.0
    }
}

/// A CIDR block or a single address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddressRange(IpNet);

#[derive(Debug, thiserror::Error)]
#[error("expected an address or a CIDR block, such as 10.0.0.0/8 or 2001:db8::/32")]
pub struct InvalidRange;

impl FromStr for AddressRange {
    type Err = InvalidRange;

    fn from_str(text: &str) -> Result<Self, InvalidRange> {
        let block = text
            .parse::<IpNet>()
            .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
            .map_err(|_| InvalidRange)?
            .trunc();
        // Targets are unmapped before they are compared, so a mapped rule would never match.
        Ok(Self(match (block, block.addr().to_canonical()) {
            (IpNet::V6(_), IpAddr::V4(unmapped)) => {
                ipv4(unmapped.octets(), block.prefix_len() - 96)
            }
            _ => block,
        }))
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.to_text())]
pub enum Refusal {
    Denied {
        address: IpAddr,
        rule: AddressRange,
    },
    NotAllowed {
        address: IpAddr,
    },
    Special {
        address: IpAddr,
        kind: Text,
        range: AddressRange,
    },
}

impl ToText for Refusal {
    fn to_text(&self) -> Text {
        match self {
            Self::Denied { address, rule } => catalogue::target_denied(address, rule),
            Self::NotAllowed { address } => catalogue::target_not_allowed(address),
            Self::Special {
                address,
                kind,
                range,
            } => catalogue::target_special(address, kind, range),
        }
    }
}

/// Deny beats allow, and any allow rule refuses all else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetPolicy {
    pub allow: Vec<AddressRange>,
    pub deny: Vec<AddressRange>,
}

impl TargetPolicy {
    pub fn permit(&self, address: IpAddr) -> Result<Target, Refusal> {
        let address = address.to_canonical();
        let covers_address = |rule: &&AddressRange| rule.0.contains(&address);
        if let Some(&rule) = self.deny.iter().find(covers_address) {
            return Err(Refusal::Denied { address, rule });
        }
        let mut allowing = self.allow.iter().filter(covers_address);
        let special = REFUSED_BY_DEFAULT
            .into_iter()
            .find(|(range, _)| range.contains(&address));
        match special {
            // A broad rule such as 0.0.0.0/0 must not open these ranges by accident.
            Some((range, kind)) if !allowing.any(|rule| range.contains(&rule.0)) => {
                let range = AddressRange(range);
                Err(Refusal::Special {
                    address,
                    kind: kind(),
                    range,
                })
            }
            None if !self.allow.is_empty() && allowing.next().is_none() => {
                Err(Refusal::NotAllowed { address })
            }
            _ => Ok(Target(address)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(allow: &[&str], deny: &[&str], address: &str) -> String {
        let ranges = |rules: &[&str]| rules.iter().map(|rule| rule.parse().unwrap()).collect();
        let policy = TargetPolicy {
            allow: ranges(allow),
            deny: ranges(deny),
        };
        match policy.permit(address.parse().unwrap()) {
            Ok(target) => format!("probe {}", target.address()),
            Err(Refusal::Denied { rule, .. }) => format!("denied by {rule}"),
            Err(Refusal::NotAllowed { .. }) => "not allowed".to_owned(),
            Err(Refusal::Special { kind, .. }) => kind.to_string(),
        }
    }

    #[test]
    fn special_addresses_are_refused_by_default() {
        for (address, kind) in [
            ("0.0.0.0", "unspecified"),
            ("::", "unspecified"),
            ("169.254.0.0", "link-local"),
            ("169.254.255.255", "link-local"),
            ("::ffff:169.254.1.1", "link-local"),
            ("fe80::1", "link-local"),
            ("febf::1", "link-local"),
            ("224.0.0.1", "multicast"),
            ("239.255.255.255", "multicast"),
            ("ff02::1", "multicast"),
            ("255.255.255.255", "broadcast"),
        ] {
            assert_eq!(verdict(&[], &[], address), kind, "{address}");
        }
    }

    #[test]
    fn loopback_private_and_public_addresses_are_permitted_by_default() {
        for address in [
            "127.0.0.1",
            "::1",
            "10.0.0.1",
            "169.255.0.1",
            "223.255.255.255",
            "2001:db8::1",
        ] {
            assert_eq!(verdict(&[], &[], address), format!("probe {address}"));
        }
    }

    #[test]
    fn deny_beats_a_narrower_allow() {
        assert_eq!(
            verdict(&["10.1.1.1"], &["10.0.0.0/8"], "10.1.1.1"),
            "denied by 10.0.0.0/8"
        );
    }

    #[test]
    fn any_allow_rule_refuses_all_else_in_both_families() {
        let allow = ["10.0.0.0/8"];
        assert_eq!(verdict(&allow, &[], "10.255.0.1"), "probe 10.255.0.1");
        assert_eq!(verdict(&allow, &[], "11.0.0.1"), "not allowed");
        assert_eq!(verdict(&allow, &[], "::1"), "not allowed");
    }

    #[test]
    fn only_a_rule_within_a_special_range_opens_it() {
        assert_eq!(verdict(&["0.0.0.0/0"], &[], "169.254.1.1"), "link-local");
        assert_eq!(
            verdict(&["169.254.1.0/24"], &[], "169.254.1.1"),
            "probe 169.254.1.1"
        );
        assert_eq!(
            verdict(&["169.254.1.0/24"], &[], "169.254.2.1"),
            "link-local"
        );
    }

    #[test]
    fn mapped_targets_and_mapped_rules_count_as_ipv4() {
        assert_eq!(verdict(&[], &[], "::ffff:10.0.0.1"), "probe 10.0.0.1");
        assert_eq!(
            verdict(&[], &["10.0.0.0/8"], "::ffff:10.0.0.1"),
            "denied by 10.0.0.0/8"
        );
        assert_eq!(
            verdict(&[], &["::ffff:10.0.0.0/104"], "10.0.0.1"),
            "denied by 10.0.0.0/8"
        );
        assert_eq!(
            verdict(&[], &["::ffff:10.0.0.0/64"], "10.0.0.1"),
            "probe 10.0.0.1"
        );
    }

    #[test]
    fn a_range_is_an_address_or_a_block_and_nothing_else() {
        for text in [
            "",
            "localhost",
            "10.0.0.0/33",
            "10.0.0/8",
            "10.0.0.1-10.0.0.9",
        ] {
            assert!(text.parse::<AddressRange>().is_err(), "{text}");
        }
    }
}
