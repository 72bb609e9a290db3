//! An OID with its value, to and from async-snmp's types.

use async_snmp::{Oid, Value as Wire, VarBind};
use net_mib::Value;
use net_model::{Credentials, Secret};

/// What is shown in the place of a secret.
pub const CONCEALED: &str = "<secret>";

const MIB_2: [u32; 6] = [1, 3, 6, 1, 2, 1];
const ENT_LOGICAL_COMMUNITY: [u32; 12] = [1, 3, 6, 1, 2, 1, 47, 1, 2, 1, 1, 4];

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub oid: Vec<u32>,
    pub value: Value,
}

impl Binding {
    /// Agents list their communities, so reading one could disclose the credentials it was read with.
    pub fn concealing(mut self, credentials: &Credentials) -> Binding {
        // In mib-2 a match is a coincidence, such as an interface called `public`.
        let may_be_secret =
            !self.oid.starts_with(&MIB_2) || self.oid.starts_with(&ENT_LOGICAL_COMMUNITY);
        if may_be_secret && self.holds_secret_of(credentials) {
            self.value = Value::OctetString(CONCEALED.into());
        }
        self
    }

    /// Whether the value is a community or a password of these, alone or as in `community@vlan`.
    pub fn holds_secret_of(&self, credentials: &Credentials) -> bool {
        let Value::OctetString(text) = &self.value else {
            return false;
        };
        let is = |secret: &Secret| {
            matches!(
                text.strip_prefix(secret.expose().as_bytes()),
                Some([] | [0] | [b'@', ..])
            )
        };
        match credentials {
            Credentials::V1(community) | Credentials::V2c(community) => is(community),
            Credentials::V3 { auth, privacy, .. } => {
                auth.as_ref().is_some_and(|(_, password)| is(password))
                    || privacy.as_ref().is_some_and(|(_, password)| is(password))
            }
        }
    }

    pub(super) fn from_wire(binding: VarBind) -> Binding {
        let value = match binding.value {
            Wire::Integer(number) => Value::Integer(number),
            Wire::OctetString(bytes) | Wire::Nsap(bytes) => Value::OctetString(bytes.to_vec()),
            Wire::ObjectIdentifier(oid) => Value::ObjectIdentifier(oid.arcs().to_vec()),
            Wire::IpAddress(octets) => Value::IpAddress(octets.into()),
            Wire::Counter32(number) => Value::Counter32(number),
            Wire::Gauge32(number) | Wire::UInteger32(number) => Value::Gauge32(number),
            Wire::TimeTicks(number) => Value::TimeTicks(number),
            Wire::Opaque(bytes) | Wire::Unknown { data: bytes, .. } => {
                Value::Opaque(bytes.to_vec())
            }
            Wire::Counter64(number) => Value::Counter64(number),
            Wire::NoSuchObject => Value::NoSuchObject,
            Wire::NoSuchInstance => Value::NoSuchInstance,
            Wire::EndOfMibView => Value::EndOfMibView,
            _ => Value::Null,
        };
        Binding {
            oid: binding.oid.arcs().to_vec(),
            value,
        }
    }
}

pub(super) fn to_wire(value: &Value) -> Wire {
    match value.clone() {
        Value::Integer(number) => Wire::Integer(number),
        Value::OctetString(bytes) => Wire::OctetString(bytes.into()),
        Value::ObjectIdentifier(arcs) => Wire::ObjectIdentifier(Oid::new(arcs)),
        Value::IpAddress(address) => Wire::IpAddress(address.octets()),
        Value::Counter32(number) => Wire::Counter32(number),
        Value::Gauge32(number) => Wire::Gauge32(number),
        Value::TimeTicks(number) => Wire::TimeTicks(number),
        Value::Opaque(bytes) => Wire::Opaque(bytes.into()),
        Value::Counter64(number) => Wire::Counter64(number),
        Value::Null => Wire::Null,
        Value::NoSuchObject => Wire::NoSuchObject,
        Value::NoSuchInstance => Wire::NoSuchInstance,
        Value::EndOfMibView => Wire::EndOfMibView,
    }
}
