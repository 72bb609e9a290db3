//! The mode `get`.

use net_mib::{Kind, Mibs};
use net_model::{MISSING_KEYS, Measurement, Values, Verdict};
use net_text::{Text, ToText, catalogue};

use super::{Object, RTT, Table};

const MAX_OBJECTS: usize = 64;

/// `params` lists instances, between commas or spaces. A scalar's `.0` may be left out.
pub(super) fn objects(params: &str, mibs: &Mibs) -> Result<Vec<Object>, Text> {
    let names: Vec<&str> = params
        .split(|it: char| it == ',' || it.is_whitespace())
        .filter(|name| !name.is_empty())
        .collect();
    if !(1..=MAX_OBJECTS).contains(&names.len()) {
        return Err(catalogue::give_objects(MAX_OBJECTS));
    }
    let mut objects: Vec<Object> = Vec::new();
    for name in names {
        let mut oid = mibs.resolve(name).map_err(|error| error.to_text())?;
        match mibs.object(&oid).map(|object| object.kind()) {
            Some(Kind::Scalar) => oid.push(0),
            Some(Kind::Column) => return Err(catalogue::object_is_column(name)),
            Some(Kind::Table | Kind::Row) => return Err(catalogue::object_is_table(name)),
            // Agents without a MIB often hold values at OIDs that name a mere branch.
            _ => {}
        }
        let key = key(name);
        if [RTT, "error", MISSING_KEYS].contains(&key.as_str())
            || objects.iter().any(|object| object.key == key)
        {
            return Err(catalogue::key_twice(key, name));
        }
        objects.push(Object {
            key: key.into(),
            table: Table::of(&oid, mibs),
            oid,
        });
    }
    Ok(objects)
}

/// A CEL identifier. It comes from the name as written, so that adding a MIB changes no key.
fn key(name: &str) -> String {
    let name = name
        .rsplit_once("::")
        .map_or(name, |(_, bare)| bare)
        .trim_start_matches('.');
    let name = match name.split_once('.') {
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => format!("oid.{name}"),
        Some((scalar, "0")) => scalar.to_owned(),
        _ => name.replace(['"', '\''], ""),
    };
    name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

pub(super) fn judge(values: Values, objects: &[Object], mibs: &Mibs) -> Measurement {
    let absent = objects
        .iter()
        .filter(|object| values.get(&object.key).is_none());
    let absent: Vec<String> = absent.map(|object| mibs.name(&object.oid)).collect();
    let verdict = match absent[..] {
        [] => Verdict::Passed,
        _ => Verdict::Unknown(catalogue::objects_absent(absent.join(", "))),
    };
    Measurement { values, verdict }
}
