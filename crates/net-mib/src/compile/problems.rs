//! The faults that cost a module some of its names or types. Lapses of style are not reported.

use std::collections::{BTreeSet, HashMap};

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

/// One line for each module that has a fault, naming the likeliest cause.
pub(super) fn by_module(mib: &Mib) -> HashMap<&str, String> {
    let mut faults: HashMap<&str, Vec<(bool, u32, &str)>> = HashMap::new();
    let report = mib.diagnostic_report();
    for entry in report.iter() {
        let diagnostic = entry.diagnostic();
        let module = diagnostic
            .module
            .as_deref()
            .and_then(|name| mib.module(name));
        if let Some(module) = module
            && (is_syntax_error(diagnostic) || is_unresolved(diagnostic))
        {
            let positions = entry.byte_positions().ok().flatten();
            let line = positions.map_or(0, |(start, _)| start.line()) + 1;
            let fault = (!is_syntax_error(diagnostic), line, &*diagnostic.message);
            faults.entry(module.name()).or_default().push(fault);
        }
    }
    let describe = |module: &str, faults: &[(bool, u32, &str)]| {
        let &(is_unresolved, line, message) = faults.iter().min()?;
        let missing = missing_imports(mib, module);
        if is_unresolved && !missing.is_empty() {
            return Some(format!(
                "needs {}, which it imports; add that too",
                missing.join(", ")
            ));
        }
        let message = &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)];
        Some(match faults.len() - 1 {
            0 => format!("line {line}: {message}"),
            more => format!("line {line}: {message} (and {more} more)"),
        })
    };
    (faults.iter())
        .filter_map(|(&module, faults)| Some((module, describe(module, faults)?)))
        .collect()
}

/// The absent modules that `module` imports from, itself or through others.
fn missing_imports<'a>(mib: &'a Mib, module: &'a str) -> Vec<&'a str> {
    let mut seen = BTreeSet::from([module]);
    let mut pending = vec![module];
    while let Some(name) = pending.pop() {
        let Some(importer) = mib.module(name) else {
            continue;
        };
        for import in importer.imports() {
            let is_aliased = mib.module(&import.module).is_none()
                && (import.symbols.iter()).any(|it| importer.import_source(&it.name).is_some());
            if !is_aliased && seen.insert(&import.module) {
                pending.push(&import.module);
            }
        }
    }
    seen.retain(|name| mib.module(name).is_none());
    seen.into_iter().collect()
}
