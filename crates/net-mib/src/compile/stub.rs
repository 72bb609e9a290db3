//! The built-in modules as SMI text again, so that a user's modules can import from them.
//!
//! An importer needs each name's OID and each type in full. It needs no more of an object, since
//! indexes are linked by name when the table is written.

use std::collections::HashMap;

use super::{FOUNDATION, Texts};
use crate::mibs::Mibs;
use crate::object::{Object, Syntax};
use crate::table::layout::TypeRecord;
use crate::words::Kind;

const IMPORTS: &str = "IMPORTS OBJECT-TYPE, Unsigned32, Counter32, Counter64, Gauge32, TimeTicks, \
    IpAddress, Opaque FROM SNMPv2-SMI TEXTUAL-CONVENTION FROM SNMPv2-TC;";

pub(crate) fn stubs(built_in: &Mibs) -> Texts {
    let table = &built_in.table;
    let mut bodies: HashMap<&str, String> = HashMap::new();
    for ty in table.all::<TypeRecord>() {
        *bodies.entry(table.string(ty.module)).or_default() +=
            &convention(Syntax::new(table, ty.syntax));
    }
    for object in built_in.objects() {
        *bodies.entry(object.module()).or_default() += &assignment(object);
    }
    (bodies.into_iter())
        .filter(|(module, _)| !FOUNDATION.contains(module))
        .map(|(module, body)| {
            let text = format!("{module} DEFINITIONS ::= BEGIN\n{IMPORTS}\n{body}END\n");
            (module.to_owned(), text.into_bytes().into())
        })
        .collect()
}

fn convention(syntax: Syntax) -> String {
    let hint = match syntax.hint() {
        "" => String::new(),
        hint => format!("DISPLAY-HINT \"{hint}\""),
    };
    let labels: Vec<String> = (syntax.labels())
        .map(|(number, label)| format!("{label}({number})"))
        .collect();
    let refinement = match syntax.fixed_size() {
        _ if !labels.is_empty() => format!("{{ {} }}", labels.join(", ")),
        Some(size) => format!("(SIZE ({size}))"),
        None => String::new(),
    };
    format!(
        "{} ::= TEXTUAL-CONVENTION {hint} STATUS current DESCRIPTION \"\" SYNTAX {} {refinement}\n",
        syntax.name(),
        syntax.base().as_str()
    )
}

fn assignment(object: Object) -> String {
    let form = match object.kind() {
        Kind::Scalar | Kind::Column | Kind::Row => {
            "OBJECT-TYPE SYNTAX INTEGER MAX-ACCESS read-only STATUS current DESCRIPTION \"\""
        }
        _ => "OBJECT IDENTIFIER",
    };
    let arcs: Vec<String> = object.oid().iter().map(u32::to_string).collect();
    format!("{} {form} ::= {{ {} }}\n", object.name(), arcs.join(" "))
}
