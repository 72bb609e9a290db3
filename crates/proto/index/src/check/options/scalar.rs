//! Whether a literal is a value of a scalar type or an enum. A problem is the rest of a sentence
//! about what was given the value.

use std::ops::RangeInclusive;

use proto_syntax::{File, Scalar, Value};

use crate::check::checker::Checker;
use crate::check::damage::is_intact;
use crate::schema::options::settings::{integer, word};
use crate::schema::{Enum, EnumValue, Item};

/// protoc reads literals in three places, and each has its own spellings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum Notation {
    Default,
    Option,
    /// Inside `{ … }`.
    Text,
}

fn bounds(scalar: Scalar) -> Option<RangeInclusive<i128>> {
    Some(match scalar {
        Scalar::Int32 | Scalar::Sint32 | Scalar::Sfixed32 => i32::MIN.into()..=i32::MAX.into(),
        Scalar::Int64 | Scalar::Sint64 | Scalar::Sfixed64 => i64::MIN.into()..=i64::MAX.into(),
        Scalar::Uint32 | Scalar::Fixed32 => 0..=u32::MAX.into(),
        Scalar::Uint64 | Scalar::Fixed64 => 0..=u64::MAX.into(),
        Scalar::String | Scalar::Bytes | Scalar::Bool | Scalar::Float | Scalar::Double => {
            return None;
        }
    })
}

pub(in crate::check) fn scalar_problem(
    file: &File,
    scalar: Scalar,
    value: &Value,
    notation: Notation,
) -> Option<String> {
    let is_text = notation == Notation::Text;
    // Not even `-0` is unsigned.
    let is_within = |bounds: RangeInclusive<i128>| {
        let is_signed = matches!(value, Value::Integer { negative: true, .. });
        integer(value).is_some_and(|number| bounds.contains(&number))
            && !(is_signed && *bounds.start() == 0)
    };
    if let Some(bounds) = bounds(scalar) {
        return (!is_within(bounds.clone())).then(|| {
            format!(
                "must be an integer from {} to {}",
                bounds.start(),
                bounds.end()
            )
        });
    }
    let (fits, wanted) = match (scalar, value) {
        (Scalar::Bool, _) => {
            let fits = match word(file, value) {
                Some("true" | "false") => true,
                Some("True" | "False" | "t" | "f") => is_text,
                _ => is_text && is_within(0..=1),
            };
            (fits, "`true` or `false`")
        }
        (Scalar::Float | Scalar::Double, Value::Word { word, .. }) => {
            let word = file.text(*word);
            let is_loose = ["inf", "infinity", "nan"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word));
            (
                matches!(word, "inf" | "nan") || is_text && is_loose,
                "a number",
            )
        }
        (Scalar::Float | Scalar::Double, _) => (
            matches!(value, Value::Integer { .. } | Value::Float(_)),
            "a number",
        ),
        _ => (matches!(value, Value::String(_)), "a quoted string"),
    };
    (!fits).then(|| format!("must be {wanted}"))
}

impl<'a> Checker<'a, '_> {
    /// The value that is named; `None` for an open enum's unknown number, or if it cannot be known.
    pub(in crate::check) fn enum_value(
        &mut self,
        enumeration: Enum<'a>,
        value: &Value,
        notation: Notation,
    ) -> Result<Option<EnumValue<'a>>, String> {
        const VALUES_SHOWN: usize = 8;
        let name = word(self.syntax, value);
        if let Some(known) = name.and_then(|name| enumeration.value_named(name)) {
            return Ok(Some(known));
        }
        let number = integer(value)
            .and_then(|number| i32::try_from(number).ok())
            .filter(|_| notation == Notation::Text);
        if let Some(known) = number.and_then(|number| self.numbered(enumeration, number)) {
            return Ok(Some(known));
        }
        if !is_intact(enumeration.file) || number.is_some() && !enumeration.is_closed() {
            return Ok(None);
        }
        let names = || enumeration.values().map(EnumValue::name);
        let mut remedy = name.map_or_else(String::new, |name| self.did_you_mean(name, names()));
        if remedy.is_empty() {
            let more = if names().len() > VALUES_SHOWN {
                ", …"
            } else {
                ""
            };
            remedy = format!(
                ", without quotes: {}{more}",
                names().take(VALUES_SHOWN).collect::<Vec<_>>().join(", ")
            );
        }
        Err(format!(
            "must be a value of `{}`{remedy}",
            enumeration.full_name()
        ))
    }

    fn numbered(&mut self, enumeration: Enum<'a>, number: i32) -> Option<EnumValue<'a>> {
        let values = self.enum_values.entry(Item::Enum(enumeration).id());
        let values =
            values.or_insert_with(|| enumeration.values().map(|it| (it.number(), it)).collect());
        values.get(&number).copied()
    }
}
