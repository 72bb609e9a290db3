//! MIB text to facts, by mib-rs. Nothing outside this module knows its model.

mod extract;
mod problems;
mod stub;
pub(crate) mod text;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{io, mem};

use mib_rs::{
    DiagnosticConfig, LoadError, Loader, ResolverStrictness, Severity, Source, SourceCandidate,
    SourceOrigin,
};

use crate::facts::{Facts, ModuleFacts};
pub(crate) use stub::add_stubs;

/// The modules that define the language. mib-rs has its own, and vendors ship edited ones.
pub(crate) const FOUNDATION: [&str; 7] = [
    "SNMPv2-SMI",
    "SNMPv2-TC",
    "SNMPv2-CONF",
    "RFC1155-SMI",
    "RFC1065-SMI",
    "RFC-1212",
    "RFC-1215",
];

/// mib-rs needs about 14 times the size of its input, so it gets this much at a time, plus imports.
const BATCH_BYTES: usize = 6 << 20;

/// Each module's text, by its name.
pub(crate) type Texts = BTreeMap<String, Arc<[u8]>>;

/// The facts of the modules in `wanted`, whose text and imports are in `texts`. A module that
/// cannot be compiled has a problem instead. `progress` is told how many are done.
pub(crate) fn compile(texts: Texts, wanted: &[String], progress: &mut dyn FnMut(usize)) -> Facts {
    let texts = Arc::new(texts);
    let mut facts = Facts::default();
    let (mut start, mut bytes) = (0, 0);
    for (end, module) in (1..).zip(wanted) {
        bytes += texts.get(module).map_or(0, |text| text.len());
        if bytes >= BATCH_BYTES || end == wanted.len() {
            compile_batch(
                &texts,
                &wanted[mem::replace(&mut start, end)..end],
                &mut facts,
            );
            bytes = 0;
            progress(end);
        }
    }
    facts
}

/// Halves a batch that fails, until the module at fault is alone.
fn compile_batch(texts: &Arc<Texts>, batch: &[String], facts: &mut Facts) {
    let attempt = catch_unwind(AssertUnwindSafe(|| {
        let mib = Loader::new()
            .source(Box::new(InMemory(Arc::clone(texts))))
            .modules(batch)
            .resolver_strictness(ResolverStrictness::Permissive)
            .diagnostic_config(diagnostics())
            .load()?;
        Ok(extract::facts(&mib, batch))
    }));
    let problem = match attempt {
        Ok(Ok(compiled)) => return facts.append(compiled),
        Ok(Err(LoadError::MissingModules(_))) => {
            "its header is not `NAME DEFINITIONS ::= BEGIN`".to_owned()
        }
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the compiler failed on it".to_owned(),
    };
    if let [module] = batch {
        let name = module.clone();
        facts.modules.push(ModuleFacts { name, problem });
    } else {
        let (first, second) = batch.split_at(batch.len() / 2);
        compile_batch(texts, first, facts);
        compile_batch(texts, second, facts);
    }
}

/// By default, one bad module fails a whole load.
fn diagnostics() -> DiagnosticConfig {
    DiagnosticConfig {
        fail_at: Severity::Fatal,
        ..DiagnosticConfig::quiet()
    }
}

struct InMemory(Arc<Texts>);

impl Source for InMemory {
    fn find(&self, name: &str) -> io::Result<Option<SourceCandidate>> {
        let candidate = |text| SourceCandidate::new(name, SourceOrigin::memory(name), name, text);
        Ok(self.0.get(name).cloned().map(candidate))
    }

    fn list_modules(&self) -> io::Result<Vec<String>> {
        Ok(self.0.keys().cloned().collect())
    }
}
