//! The values that are packed into the end of a column's OID (RFC 2578, 7.7).

use std::net::Ipv4Addr;

use crate::object::{Object, Syntax};
use crate::table::layout::flag;
use crate::value::Value;
use crate::words::BaseType;

impl<'a> Object<'a> {
    /// Each object of [`Object::index`] with its value in `instance`, the arcs after a column's OID.
    ///
    /// None if the index is unknown or the arcs do not have its shape. Ranges are not enforced,
    /// since real agents exceed them.
    pub fn decode_index(self, mut instance: &[u32]) -> Option<Vec<(Object<'a>, Value)>> {
        let is_last_implied = self.row()?.has(flag::LAST_INDEX_IMPLIED);
        let index = self.index();
        let mut values = Vec::with_capacity(index.len());
        for &object in &index {
            let is_implied = is_last_implied && values.len() + 1 == index.len();
            values.push((object, take(&mut instance, object.syntax()?, is_implied)?));
        }
        (instance.is_empty() && !values.is_empty()).then_some(values)
    }
}

fn take(arcs: &mut &[u32], syntax: Syntax, is_implied: bool) -> Option<Value> {
    Some(match syntax.base() {
        BaseType::Integer => {
            let arc = *arcs.split_off_first()?;
            i32::try_from(arc).map_or(Value::Gauge32(arc), Value::Integer)
        }
        BaseType::Unsigned32 | BaseType::Gauge32 => Value::Gauge32(*arcs.split_off_first()?),
        BaseType::Counter32 | BaseType::Counter64 => Value::Counter32(*arcs.split_off_first()?),
        BaseType::TimeTicks => Value::TimeTicks(*arcs.split_off_first()?),
        BaseType::IpAddress => {
            // RFC 1212, 4.1.6: the kind of address comes first.
            if syntax.name() == "NetworkAddress" {
                arcs.split_off_first()?;
            }
            let octets: [u8; 4] = octets(arcs.split_off(..4)?)?.try_into().ok()?;
            Value::IpAddress(Ipv4Addr::from(octets))
        }
        BaseType::OctetString | BaseType::Bits | BaseType::Opaque => {
            let run = match syntax.fixed_size() {
                Some(size) => arcs.split_off(..size as usize)?,
                None => take_variable(arcs, is_implied)?,
            };
            Value::OctetString(octets(run)?)
        }
        BaseType::ObjectIdentifier => {
            Value::ObjectIdentifier(take_variable(arcs, is_implied)?.to_vec())
        }
    })
}

fn take_variable<'a>(arcs: &mut &'a [u32], is_implied: bool) -> Option<&'a [u32]> {
    let length = if is_implied {
        arcs.len()
    } else {
        *arcs.split_off_first()? as usize
    };
    arcs.split_off(..length)
}

fn octets(arcs: &[u32]) -> Option<Vec<u8>> {
    arcs.iter().map(|&arc| u8::try_from(arc).ok()).collect()
}
