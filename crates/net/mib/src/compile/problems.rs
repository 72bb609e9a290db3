//! The faults that cost a module some of its names or types. Lapses of style are not reported.

use std::collections::{BTreeSet, HashMap, HashSet};

use mib_rs::{DiagCode, Diagnostic, Mib};

const MAX_MESSAGE_BYTES: usize = 160;

pub(super) fn is_syntax_error(diagnostic: &Diagnostic) -> bool {
    matches!(
        diagnostic.code,
        DiagCode::ParseError | DiagCode::UnterminatedString
    )
}

fn is_unresolved(diagnostic: &Diagnostic) -> bool {
    matches!(
        diagnostic.code,
        DiagCode::OidOrphan
            | DiagCode::OidRecursive
            | DiagCode::TypeUnknown
            | DiagCode::TypeCycle
            | DiagCode::IndexUnresolved
    )
}

/// Sorts the likeliest cause first: grammar before references, then by line.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fault<'a> {
    is_unresolved: bool,
    line: u32,
    message: &'a str,
}

type Faults<'a> = HashMap<&'a str, Vec<Fault<'a>>>;

/// One line for each module that has a fault.
pub(super) fn by_module(mib: &Mib) -> HashMap<String, String> {
    let report = mib.diagnostic_report();
    let mut faults = Faults::new();
    for entry in report.iter() {
        let diagnostic = entry.diagnostic();
        if let Some(module) = &diagnostic.module
            && (is_syntax_error(diagnostic) || is_unresolved(diagnostic))
        {
            let positions = entry.byte_positions().ok().flatten();
            faults.entry(module).or_default().push(Fault {
                is_unresolved: is_unresolved(diagnostic),
                line: positions.map_or(0, |(start, _)| start.line()) + 1,
                message: &diagnostic.message,
            });
        }
    }
    (faults.keys())
        .filter_map(|&module| Some((module.to_owned(), describe(mib, &faults, module)?)))
        .collect()
}

fn describe(mib: &Mib, faults: &Faults, module: &str) -> Option<String> {
    let Fault {
        is_unresolved,
        line,
        message,
    } = *faults[module].iter().min()?;
    let missing = missing_imports(mib, faults, module).join(", ");
    if is_unresolved && !missing.is_empty() {
        return Some(format!("needs {missing}; add that too"));
    }
    let message = &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)];
    Some(match faults[module].len() - 1 {
        0 => format!("line {line}: {message}"),
        more => format!("line {line}: {message} (and {more} more)"),
    })
}

/// The absent modules that the names in a module's faults come from, directly or through others.
fn missing_imports<'a>(mib: &'a Mib, faults: &Faults, module: &'a str) -> Vec<&'a str> {
    let mut seen = BTreeSet::from([module]);
    let mut pending = vec![module];
    while let Some(name) = pending.pop() {
        let Some((importer, faults)) = mib.module(name).zip(faults.get(name)) else {
            continue;
        };
        let quoted: HashSet<&str> = faults.iter().flat_map(|it| it.message.split('"')).collect();
        for import in importer.imports() {
            let is_at_fault = import.symbols.iter().any(|it| quoted.contains(&*it.name));
            if is_at_fault && seen.insert(&import.module) {
                pending.push(&import.module);
            }
        }
    }
    seen.retain(|name| mib.module(name).is_none());
    seen.into_iter().collect()
}
