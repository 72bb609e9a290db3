//! An OID with its value, to and from async-snmp's types.

use std::borrow::Cow;

use async_snmp::{Oid, Value as Wire, VarBind};
use net_mib::Value;
use net_model::{CONCEALED, Secret};

/// Elsewhere a match is a coincidence, such as an interface called `public`.
const MAY_HOLD_SECRETS: [&[u32]; 4] = [
    &[1, 3, 6, 1, 4],                       // private
    &[1, 3, 6, 1, 6],                       // snmpV2, the agent's own configuration
    &[1, 3, 6, 1, 2, 1, 25, 4, 2, 1, 5],    // hrSWRunParameters
    &[1, 3, 6, 1, 2, 1, 47, 1, 2, 1, 1, 4], // entLogicalCommunity
];

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub oid: Vec<u32>,
    pub value: Value,
}

impl Binding {
    /// Agents list their communities, so reading a value could disclose one of `secrets`.
    pub fn concealing<'a>(mut self, secrets: impl IntoIterator<Item = &'a Secret>) -> Binding {
        let may_be_secret = MAY_HOLD_SECRETS
            .iter()
            .any(|subtree| self.oid.starts_with(subtree));
        if may_be_secret && secrets.into_iter().any(|secret| self.holds(secret)) {
            self.value = Value::OctetString(CONCEALED.into());
        }
        self
    }

    /// Whether the value is `secret`, alone or as in `community@vlan`, or has it inside.
    pub fn holds(&self, secret: &Secret) -> bool {
        // A malformed value is an `Opaque`, whatever it was meant to be.
        let (Value::OctetString(text) | Value::Opaque(text)) = &self.value else {
            return false;
        };
        let bytes = secret.expose().as_bytes();
        matches!(text.strip_prefix(bytes), Some([] | [0] | [b'@', ..]))
            || secret.is_distinctive() && text.windows(bytes.len()).any(|part| part == bytes)
    }

    pub(super) fn from_wire(binding: VarBind) -> Binding {
        Binding {
            oid: binding.oid.arcs().to_vec(),
            value: from_wire(binding.value),
        }
    }
}

pub(super) fn from_wire(value: Wire) -> Value {
    match value {
        Wire::Integer(number) => Value::Integer(number),
        Wire::OctetString(bytes) | Wire::Nsap(bytes) => Value::OctetString(bytes.to_vec()),
        Wire::ObjectIdentifier(oid) => Value::ObjectIdentifier(oid.arcs().to_vec()),
        Wire::IpAddress(octets) => Value::IpAddress(octets.into()),
        Wire::Counter32(number) => Value::Counter32(number),
        Wire::Gauge32(number) | Wire::UInteger32(number) => Value::Gauge32(number),
        Wire::TimeTicks(number) => Value::TimeTicks(number),
        Wire::Opaque(bytes) | Wire::Unknown { data: bytes, .. } => Value::Opaque(bytes.to_vec()),
        Wire::Counter64(number) => Value::Counter64(number),
        Wire::NoSuchObject => Value::NoSuchObject,
        Wire::NoSuchInstance => Value::NoSuchInstance,
        Wire::EndOfMibView => Value::EndOfMibView,
        _ => Value::Null,
    }
}

/// Administrators write communities into descriptions.
pub fn conceal_in(text: &mut Cow<'_, str>, secrets: &[Secret]) {
    for secret in secrets {
        if secret.is_distinctive() && text.contains(secret.expose()) {
            *text = text.replace(secret.expose(), CONCEALED).into();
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
        Value::Null | Value::GenErr => Wire::Null,
        Value::NoSuchObject => Wire::NoSuchObject,
        Value::NoSuchInstance => Wire::NoSuchInstance,
        Value::EndOfMibView => Wire::EndOfMibView,
    }
}
