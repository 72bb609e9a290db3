//! A message as validation rules see it.

use proto_index::RuleValue;

use crate::json::{duration, timestamp};
use crate::record::{Datum, Record};
use crate::schema::{Field, Form, Kind, Label, Types};

/// A time that is outside its type's range stays a message, which no rule on times can judge.
pub(crate) fn message(record: &Record, types: &Types) -> RuleValue {
    let layout = &record.layout;
    let special = match layout.form {
        Form::Timestamp => {
            timestamp(record.integer(1), record.integer(2)).map(RuleValue::Timestamp)
        }
        Form::Duration => duration(record.integer(1), record.integer(2)).map(RuleValue::Duration),
        Form::Transparent => {
            let zero = Datum::zero(&layout.fields[0], types);
            Some(field(
                &layout.fields[0],
                record.get(1).unwrap_or(&zero),
                types,
            ))
        }
        Form::Value => Some(match record.fields().next() {
            Some((held, datum)) if !matches!(held.kind, Kind::Enum(_)) => field(held, datum, types),
            _ => RuleValue::Null,
        }),
        _ => None,
    };
    special.unwrap_or_else(|| {
        let own = record.fields().filter(|(it, _)| !it.is_extension());
        let fields = own.map(|(it, datum)| (it.name.clone(), field(it, datum, types)));
        RuleValue::Message(fields.collect())
    })
}

fn field(field: &Field, datum: &Datum, types: &Types) -> RuleValue {
    if field.label != Label::Map {
        return value(datum, types);
    }
    let pairs = datum.pairs().into_iter();
    let pairs = pairs.map(|(key, _, datum)| (value(key, types), value(datum, types)));
    RuleValue::Map(pairs.collect())
}

fn value(datum: &Datum, types: &Types) -> RuleValue {
    match datum {
        Datum::Bool(flag) => RuleValue::Bool(*flag),
        Datum::Int(number) => RuleValue::Int(*number),
        Datum::Uint(number) => RuleValue::Uint(*number),
        Datum::Float(number) => RuleValue::Float(*number),
        Datum::String(text) => RuleValue::String(text.clone()),
        Datum::Bytes(bytes) => RuleValue::Bytes(bytes.clone()),
        Datum::Message(record) => message(record, types),
        Datum::List(items) => RuleValue::List(items.iter().map(|it| value(it, types)).collect()),
    }
}
