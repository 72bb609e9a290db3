//! The built-in modules as SMI text again, so that a user's modules can import from them.
//!
//! An importer needs each name's OID and each type in full. It needs no more of an object, since
//! indexes are linked by name when the table is written.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mib_rs::SyntaxKind;

use super::text::tokens;
use super::{FOUNDATION, Texts};
use crate::mibs::Mibs;
use crate::object::{Object, Syntax};
use crate::table::layout::TypeRecord;
use crate::words::Kind;

const IMPORTS: &str = "IMPORTS OBJECT-TYPE, Unsigned32, Counter32, Counter64, Gauge32, TimeTicks, \
    IpAddress, Opaque FROM SNMPv2-SMI TEXTUAL-CONVENTION FROM SNMPv2-TC;";

/// Each name of a module, with the text that defines it.
type Lines<'a> = Vec<(&'a str, String)>;

/// Adds each built-in module to `texts`; where the user has a copy, only what that lacks.
pub(crate) fn add_stubs(texts: &mut Texts, built_in: &Mibs) {
    let table = &built_in.table;
    let mut modules: HashMap<&str, Lines> = HashMap::new();
    for ty in table.all::<TypeRecord>() {
        let syntax = Syntax::new(table, ty.syntax);
        let lines = modules.entry(table.string(ty.module)).or_default();
        lines.push((syntax.name(), convention(syntax)));
    }
    for object in built_in.objects() {
        let lines = modules.entry(object.module()).or_default();
        lines.push((object.name(), assignment(object)));
    }
    modules.retain(|module, _| !FOUNDATION.contains(module));
    for (module, lines) in modules {
        let empty = || {
            format!("{module} DEFINITIONS ::= BEGIN\n{IMPORTS}\nEND\n")
                .into_bytes()
                .into()
        };
        let text = texts.entry(module.to_owned()).or_insert_with(empty);
        *text = completed(text, &lines);
    }
}

/// `text`, with the lines for the names that it never mentions before its `END`.
fn completed(text: &Arc<[u8]>, lines: &Lines) -> Arc<[u8]> {
    let tokens = tokens(Arc::clone(text));
    let mentioned: HashSet<&[u8]> = tokens
        .iter()
        .map(|it| &text[it.span.byte_range()])
        .collect();
    let end = tokens.iter().rfind(|token| token.kind == SyntaxKind::KwEnd);
    let (body, end) = text.split_at(end.map_or(text.len(), |it| it.span.byte_range().start));
    let lacking = (lines.iter()).filter(|(name, _)| !mentioned.contains(name.as_bytes()));
    let added: String = lacking.map(|(_, line)| line.as_str()).collect();
    [body, added.as_bytes(), end].concat().into()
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
