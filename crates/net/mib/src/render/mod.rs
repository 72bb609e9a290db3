//! Values as text, in the forms that TWSNMP FK uses.

mod octets;

use std::time::Duration;

use mib_rs::mib::display_hint::{HexCase, format_integer};
use net_model::{Charset, GoDuration};

use crate::mibs::Mibs;
use crate::object::{Object, Syntax};
use crate::value::Value;

const TICKS_PER_DAY: u32 = 24 * 3600 * 100;

impl Mibs {
    /// The value of the instance `oid`, as its object's type says to show it.
    pub fn render(&self, oid: &[u32], value: &Value, charset: Charset) -> String {
        let object = self.locate(oid).map(|(object, _)| object);
        let syntax = object.and_then(Object::syntax);
        if let Some(unsigned) = self.overflowed(oid, value) {
            return number(unsigned.into(), object);
        }
        match value {
            Value::Integer(integer) => match syntax.and_then(|syntax| syntax.label(*integer)) {
                Some(label) => format!("{integer}({label})"),
                None => number((*integer).into(), object),
            },
            Value::Counter32(unsigned) | Value::Gauge32(unsigned) => {
                number((*unsigned).into(), object)
            }
            Value::Counter64(counter) => number((*counter).into(), object),
            Value::TimeTicks(ticks) => time_ticks(*ticks),
            Value::OctetString(bytes) => octets::render(bytes, object, charset),
            Value::Opaque(bytes) => octets::opaque(bytes),
            Value::ObjectIdentifier(oid) => self.name(oid),
            Value::IpAddress(address) => address.to_string(),
            Value::Null => String::new(),
            Value::NoSuchObject => "noSuchObject".to_owned(),
            Value::NoSuchInstance => "noSuchInstance".to_owned(),
            Value::EndOfMibView => "endOfMibView".to_owned(),
            Value::GenErr => "genErr".to_owned(),
        }
    }
}

fn number(number: i128, object: Option<Object>) -> String {
    let hint = object.and_then(Object::syntax).map_or("", Syntax::hint);
    let text = (i64::try_from(number).ok())
        .and_then(|number| format_integer(hint, number, HexCase::Upper))
        .unwrap_or_else(|| number.to_string());
    match object.map_or("", Object::units) {
        "" => text,
        units => format!("{text} {units}"),
    }
}

fn time_ticks(ticks: u32) -> String {
    let length = |ticks: u32| GoDuration(Duration::from_millis(10) * ticks);
    if ticks > TICKS_PER_DAY {
        let (days, rest) = (ticks / TICKS_PER_DAY, ticks % TICKS_PER_DAY);
        format!("{ticks}({days} days, {})", length(rest))
    } else {
        format!("{ticks}({})", length(ticks))
    }
}
