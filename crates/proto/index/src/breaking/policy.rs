//! Which findings count: those of a level, or those that a module's `buf.yaml` selects.

use super::report::Rule;
use super::{Level, catalog};
use crate::buf::stability::{Stability, stability};
use crate::buf::{Module, Selection, is_within};
use crate::schema::SchemaFile;

/// It applies to the files that no `buf.yaml` governs, unless a level is asked for.
pub(super) const DEFAULT_LEVEL: Level = Level::Json;

const DEFAULT_CATEGORY: &str = "FILE";
const NO_BUILT_IN: &str = "disable_builtin";
const UNSTABLE: &str = "ignore_unstable_packages";

/// How many of the names in `use` a description spells out.
const NAMED_RULES: usize = 4;

pub(super) enum Policy<'a> {
    Level(Level),
    Buf(&'a Module, Selection<'a>),
}

impl<'a> Policy<'a> {
    pub(super) fn of(module: &'a Module) -> Policy<'a> {
        let expand = |name: &str| catalog::expand(module.version, name);
        Policy::Buf(
            module,
            Selection::new(&module.breaking, DEFAULT_CATEGORY, expand),
        )
    }

    /// The names under which a finding is reported. buf drops one if any of its `files` is exempt.
    pub(super) fn ids(&self, rule: Rule, files: [SchemaFile; 2]) -> Vec<&'static str> {
        match self {
            Policy::Level(level) => rule.id(*level).into_iter().collect(),
            Policy::Buf(module, _) if module.breaking.is_set(NO_BUILT_IN) => Vec::new(),
            Policy::Buf(_, _) if files.iter().any(|file| self.exempts(*file)) => Vec::new(),
            Policy::Buf(module, selection) => {
                let paths = files.map(|file| path_in(module, file));
                let mut ids = rule.ids();
                ids.retain(|id| paths.iter().all(|path| selection.applies(id, path)));
                ids
            }
        }
    }

    /// Whether the project promises nothing about the file.
    pub(super) fn exempts(&self, file: SchemaFile) -> bool {
        let Policy::Buf(module, _) = self else {
            return false;
        };
        let (section, path) = (&module.breaking, path_in(module, file));
        section.ignore.iter().any(|it| is_within(&path, it))
            || section.is_set(UNSTABLE) && stability(file.package()) == Some(Stability::Unstable)
    }

    /// The rules that need a plugin, and the plugins and policies themselves.
    pub(super) fn not_run(&self) -> Vec<String> {
        let Policy::Buf(module, selection) = self else {
            return Vec::new();
        };
        let rules = (module.breaking.used.iter())
            .filter(|name| !module.plugins.is_empty() && selection.unknown.contains(name.as_str()));
        let names = rules.chain(&module.plugins).chain(&module.policies);
        names.map(|name| format!("{name:.80}")).collect()
    }

    /// What buf would refuse in the section. The rest of it is followed.
    pub(super) fn faults(&self) -> Vec<String> {
        let Policy::Buf(module, selection) = self else {
            return Vec::new();
        };
        let rules = (selection.unknown.iter().filter(|_| module.plugins.is_empty()))
            .map(|name| format!("`{name:.80}` was not run, since it is no built-in rule or category of this `version`, and no plugin is listed"));
        let keys = (module.breaking.settings.iter())
            .filter(|(key, value)| {
                ![UNSTABLE, NO_BUILT_IN].contains(&key.as_str())
                    || !value.is_boolean() && !value.is_null()
            })
            .map(|(key, value)| {
                format!(
                    "`breaking` does not take `{key:.80}: {:.80}`",
                    value.to_string()
                )
            });
        let faults = module
            .breaking
            .errors
            .iter()
            .cloned()
            .chain(rules)
            .chain(keys);
        faults
            .map(|fault| format!("{}: {fault}", module.config))
            .collect()
    }
}

/// Such as `WIRE_JSON, with except and ignore`.
pub(super) fn describe(module: &Module) -> String {
    let section = &module.breaking;
    let used = match section.used.len() {
        _ if section.is_set(NO_BUILT_IN) => return NO_BUILT_IN.to_owned(),
        0 => DEFAULT_CATEGORY.to_owned(),
        1..=NAMED_RULES => format!("{:.150}", section.used.join(", ")),
        count => format!("{count} rules and categories"),
    };
    let exemptions = [
        ("except", !section.except.is_empty()),
        ("ignore", !section.ignore.is_empty()),
        ("ignore_only", !section.ignore_only.is_empty()),
        (UNSTABLE, section.is_set(UNSTABLE)),
    ];
    let keys: Vec<_> = (exemptions.into_iter())
        .filter_map(|(key, is_set)| is_set.then_some(key))
        .collect();
    match keys.is_empty() {
        true => used,
        false => format!("{used}, with {}", keys.join(" and ")),
    }
}

/// buf matches a section's paths with import names, so a file from elsewhere is judged as if it lay
/// in the module.
fn path_in(module: &Module, file: SchemaFile) -> String {
    match file.buf_module() {
        Some(own) if own.directory == module.directory => file.path().to_owned(),
        _ => module.path_of(file.name()),
    }
}
