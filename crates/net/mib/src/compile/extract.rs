//! Copies what we keep out of mib-rs's model.

use std::collections::{HashMap, HashSet};

use mib_rs::mib::{NamedValue, Range};
use mib_rs::{Language, Mib, Module, Node};

use super::problems;
use crate::facts::{Definition, Facts, Indexing, ModuleFacts, Symbol, SyntaxFacts};
use crate::resolve::MAX_ARCS;
use crate::words::{Access, BaseType, Kind, Status};

pub(super) fn facts(mib: &Mib, wanted: &[String]) -> Facts {
    let mut problems = problems::by_module(mib);
    let mut nodes: HashMap<&str, Vec<Node>> = HashMap::new();
    for node in mib.nodes() {
        if let Some(module) = node.module() {
            nodes.entry(module.name()).or_default().push(node);
        }
    }
    let mut facts = Facts::default();
    for module in wanted.iter().filter_map(|name| mib.module(name)) {
        facts.modules.push(ModuleFacts {
            name: module.name().to_owned(),
            problem: problems.remove(module.name()).unwrap_or_default(),
        });
        let own_nodes = nodes.remove(module.name()).unwrap_or_default();
        facts
            .definitions
            .extend(definitions(mib, module, own_nodes));
        facts.types.extend(module.types().filter_map(|ty| {
            let labels = [ty.effective_enums(), ty.effective_bits()];
            let (hint, sizes) = (ty.effective_display_hint(), ty.effective_sizes());
            Some((module.name().to_owned(), syntax(ty, hint, sizes, labels)?))
        }));
    }
    facts
}

fn definitions<'a>(mib: &'a Mib, module: Module<'a>, own_nodes: Vec<Node>) -> Vec<Definition> {
    let named = |name: &str, oid: &[u32], kind, status, description: &str| Definition {
        symbol: Symbol {
            module: module.name().to_owned(),
            name: name.to_owned(),
        },
        oid: oid.to_vec(),
        kind,
        access: Access::NotAccessible,
        status: self::status(status),
        is_built_in: false,
        is_smi_v1: module.language() == Language::SMIv1,
        syntax: None,
        units: String::new(),
        default: String::new(),
        summary: String::new(),
        description: one_line(description),
        index: Indexing::NONE,
    };
    let mut all = Vec::new();
    for object in module.objects() {
        let Some(node) = object.node() else { continue };
        let kind = match object.declared_kind() {
            mib_rs::Kind::Table => Kind::Table,
            mib_rs::Kind::Row => Kind::Row,
            mib_rs::Kind::Column => Kind::Column,
            _ => Kind::Scalar,
        };
        let labels = [object.effective_enums(), object.effective_bits()];
        let (hint, sizes) = (object.effective_display_hint(), object.effective_sizes());
        let value_type = object
            .ty()
            .filter(|_| matches!(kind, Kind::Scalar | Kind::Column));
        all.push(Definition {
            access: access(object.access()),
            syntax: value_type.and_then(|ty| syntax(ty, hint, sizes, labels)),
            units: one_line(object.units()),
            default: (object.default_value().map(ToString::to_string)).unwrap_or_default(),
            index: indexing(object).unwrap_or(Indexing::NONE),
            ..named(
                object.name(),
                node.oid(),
                kind,
                object.status(),
                object.description(),
            )
        });
    }
    let mut add = |name: &str, oid: &[u32], kind, status, description: &str| {
        all.push(named(name, oid, kind, status, description));
    };
    for it in module.identities() {
        let status = it.status().unwrap_or_default();
        add(it.name(), it.oid(), Kind::Node, status, it.description());
    }
    // These four kinds of handle have the same methods, and no trait in common.
    macro_rules! add_own {
        ($handles:expr, $kind:expr) => {
            for it in $handles.filter(|it| it.module() == Some(module)) {
                if let Some(node) = it.node() {
                    add(it.name(), node.oid(), $kind, it.status(), it.description());
                }
            }
        };
    }
    add_own!(mib.notifications(), Kind::Notification);
    add_own!(mib.groups(), Kind::Conformance);
    add_own!(mib.compliances(), Kind::Conformance);
    add_own!(mib.capabilities(), Kind::Conformance);
    // A module may give names on the way to an OID, as in `{ iso std(0) iso8802(8802) 1 }`.
    for it in own_nodes {
        add(it.name(), it.oid(), Kind::Node, mib_rs::Status::Current, "");
    }

    let mut seen = HashSet::new();
    all.retain(|it| {
        !it.symbol.name.is_empty()
            && (1..=MAX_ARCS).contains(&it.oid.len())
            && seen.insert(it.symbol.name.clone())
    });
    all
}

/// None if a part of the index is not a known object.
fn indexing(row: mib_rs::Object<'_>) -> Option<Indexing> {
    let symbol = |object: mib_rs::Object<'_>| {
        Some(Symbol {
            module: object.module()?.name().to_owned(),
            name: object.name().to_owned(),
        })
    };
    if let Some(base) = row.augments() {
        return symbol(base).map(Indexing::Augments);
    }
    Some(Indexing::Own {
        objects: (row.index().map(|part| symbol(part.object()?))).collect::<Option<_>>()?,
        is_last_implied: row.index().last().is_some_and(|part| part.implied()),
    })
}

fn syntax(
    ty: mib_rs::Type<'_>,
    hint: &str,
    sizes: &[Range],
    [enumeration, bits]: [&[NamedValue]; 2],
) -> Option<SyntaxFacts> {
    let base = match ty.effective_base() {
        _ if !bits.is_empty() => BaseType::Bits,
        mib_rs::BaseType::Integer32 => BaseType::Integer,
        mib_rs::BaseType::Unsigned32 => BaseType::Unsigned32,
        mib_rs::BaseType::Counter32 => BaseType::Counter32,
        mib_rs::BaseType::Counter64 => BaseType::Counter64,
        mib_rs::BaseType::Gauge32 => BaseType::Gauge32,
        mib_rs::BaseType::TimeTicks => BaseType::TimeTicks,
        mib_rs::BaseType::IpAddress => BaseType::IpAddress,
        mib_rs::BaseType::OctetString => BaseType::OctetString,
        mib_rs::BaseType::ObjectIdentifier => BaseType::ObjectIdentifier,
        mib_rs::BaseType::Bits => BaseType::Bits,
        mib_rs::BaseType::Opaque => BaseType::Opaque,
        _ => return None,
    };
    let fixed_size = match sizes {
        [only] if only.min.as_u64() == only.max.as_u64() => only.min.as_u64(),
        _ => None,
    };
    let labels = if bits.is_empty() { enumeration } else { bits };
    Some(SyntaxFacts {
        name: match ty.name() {
            "" => base.as_str().to_owned(),
            name => name.to_owned(),
        },
        base,
        hint: hint.to_owned(),
        fixed_size: fixed_size.and_then(|size| size.try_into().ok()),
        labels: (labels.iter())
            .filter_map(|it| Some((it.value.try_into().ok()?, it.label.clone())))
            .collect(),
    })
}

fn access(access: mib_rs::Access) -> Access {
    match access {
        mib_rs::Access::NotAccessible | mib_rs::Access::NotImplemented => Access::NotAccessible,
        mib_rs::Access::AccessibleForNotify => Access::AccessibleForNotify,
        mib_rs::Access::ReadOnly => Access::ReadOnly,
        mib_rs::Access::ReadWrite => Access::ReadWrite,
        mib_rs::Access::ReadCreate => Access::ReadCreate,
        mib_rs::Access::WriteOnly => Access::WriteOnly,
    }
}

fn status(status: mib_rs::Status) -> Status {
    match status {
        mib_rs::Status::Current => Status::Current,
        mib_rs::Status::Mandatory => Status::Mandatory,
        mib_rs::Status::Optional => Status::Optional,
        mib_rs::Status::Deprecated => Status::Deprecated,
        mib_rs::Status::Obsolete => Status::Obsolete,
    }
}

/// A third of a description is the indentation of its source.
fn one_line(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
