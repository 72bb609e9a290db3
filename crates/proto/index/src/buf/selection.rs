//! The rules that a section turns on, and the paths that each passes over.

use std::collections::{BTreeMap, BTreeSet};

use super::{Section, is_within};

pub(crate) struct Selection<'a> {
    ignored_by_rule: BTreeMap<&'static str, Vec<&'a str>>,
    /// The names that are neither a built-in rule nor a category, such as a plugin's.
    pub(crate) unknown: BTreeSet<&'a str>,
}

impl<'a> Selection<'a> {
    /// `expand` gives the rules that a rule's or a category's name stands for, or `None` if it is
    /// unknown. The category `default` applies where the section has no `use`.
    pub(crate) fn new(
        section: &'a Section,
        default: &'static str,
        expand: impl Fn(&str) -> Option<Vec<&'static str>>,
    ) -> Selection<'a> {
        let mut unknown = BTreeSet::new();
        let mut rules = |name: &'a str| {
            let rules = expand(name);
            unknown.extend(rules.is_none().then_some(name));
            rules.unwrap_or_default()
        };
        let used = section.used.iter().map(String::as_str);
        let ignored: Vec<_> = section.ignore.iter().map(String::as_str).collect();
        let mut ignored_by_rule: BTreeMap<_, _> = used
            .chain(section.used.is_empty().then_some(default))
            .flat_map(&mut rules)
            .map(|rule| (rule, ignored.clone()))
            .collect();
        for rule in section.except.iter().flat_map(|name| rules(name)) {
            ignored_by_rule.remove(rule);
        }
        for (name, paths) in &section.ignore_only {
            for rule in rules(name) {
                if let Some(ignored) = ignored_by_rule.get_mut(rule) {
                    ignored.extend(paths.iter().map(String::as_str));
                }
            }
        }
        Selection {
            ignored_by_rule,
            unknown,
        }
    }

    /// Whether `rule` is on for any file.
    pub(crate) fn uses(&self, rule: &str) -> bool {
        self.ignored_by_rule.contains_key(rule)
    }

    /// Whether `rule` is on for the file at `path`, which is from the project root.
    pub(crate) fn applies(&self, rule: &str, path: &str) -> bool {
        (self.ignored_by_rule.get(rule))
            .is_some_and(|ignored| !ignored.iter().any(|it| is_within(path, it)))
    }
}
