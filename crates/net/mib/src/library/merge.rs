//! Compiles the user's modules and lays them over the built-in ones.

use std::collections::HashMap;

use crate::compile::{FOUNDATION, Texts, add_stubs, compile};
use crate::facts::{Definition, Facts, ModuleFacts};
use crate::mibs::Mibs;

/// `progress` is told how many modules are done, and of how many.
pub(super) fn with_built_in(mut own: Texts, progress: &mut dyn FnMut(usize, usize)) -> Facts {
    own.retain(|module, _| !FOUNDATION.contains(&module.as_str()));
    let built_in = Mibs::built_in();
    let wanted: Vec<String> = own.keys().cloned().collect();
    add_stubs(&mut own, &built_in);
    progress(0, wanted.len());
    let mut facts = compile(own, &wanted, &mut |done| progress(done, wanted.len()));
    // Types serve only to write stubs, which come from the built-in table.
    facts.types.clear();

    let mut standard: HashMap<_, Definition> = (built_in.objects())
        .map(|object| object.to_definition())
        .map(|definition| (definition.symbol.clone(), definition))
        .collect();
    for definition in &mut facts.definitions {
        if let Some(original) = standard.remove(&definition.symbol) {
            if original.oid == definition.oid {
                *definition = combine(original, definition);
            } else {
                standard.insert(original.symbol.clone(), original);
            }
        }
    }
    facts.definitions.extend(standard.into_values());
    let others = built_in.modules().map(|(name, _)| name.to_owned());
    let others = others.filter(|name| wanted.binary_search(name).is_err());
    facts.modules.extend(others.map(|name| ModuleFacts {
        name,
        problem: String::new(),
    }));
    facts
}

/// Vendors bundle old revisions of the standard modules. So a copy brings its description and
/// any new labels, and takes nothing away.
fn combine(mut built_in: Definition, copy: &mut Definition) -> Definition {
    built_in.description = std::mem::take(&mut copy.description);
    if let (Some(known), Some(other)) = (&mut built_in.syntax, copy.syntax.take())
        && known.base == other.base
    {
        for label in other.labels {
            if known.labels.iter().all(|(number, _)| *number != label.0) {
                known.labels.push(label);
            }
        }
    }
    built_in
}
