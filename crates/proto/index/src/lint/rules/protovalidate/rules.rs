//! A message within one of protovalidate's options, which knows its path there.

use std::cell::RefCell;
use std::ops::Deref;

use crate::schema::options::{Constant, Entries};

/// Older copies of `validate.proto` have these, and buf no longer reads them.
const REMOVED: [&str; 2] = ["skipped", "ignore_empty"];

/// Each is a path from the option, such as `.string.in.0`, and what is wrong there.
pub(super) type Faults = RefCell<Vec<(String, String)>>;

#[derive(Clone)]
pub(super) struct Rules<'r, 'a> {
    entries: &'r Entries<'a>,
    path: String,
    faults: &'r Faults,
}

impl<'a> Deref for Rules<'_, 'a> {
    type Target = Entries<'a>;

    fn deref(&self) -> &Entries<'a> {
        self.entries
    }
}

impl<'r, 'a> Rules<'r, 'a> {
    pub(super) fn new(entries: &'r Entries<'a>, faults: &'r Faults) -> Rules<'r, 'a> {
        Rules {
            entries,
            path: String::new(),
            faults,
        }
    }

    pub(super) fn child(&self, name: &str) -> Option<Rules<'r, 'a>> {
        Some(Rules {
            entries: self.entries.message(name)?,
            path: format!("{}.{name}", self.path),
            faults: self.faults,
        })
    }

    /// A rule's path from the option, between backticks.
    pub(super) fn quoted(&self, name: &str) -> String {
        format!("`{}`", &format!("{}.{name}", self.path)[1..])
    }

    pub(super) fn integer(&self, name: &str) -> Option<i128> {
        self.get(name)?.as_integer()
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(Constant::is_true)
    }

    /// Whether any rule of protovalidate's own is set, other than `name`.
    pub(super) fn has_more_than(&self, name: &str) -> bool {
        self.iter().any(|it| {
            let is_read = !it.is_extension && !REMOVED.contains(&&*it.name);
            is_read && it.name != name && !it.value.elements().is_empty()
        })
    }

    /// `place` is the name of a rule, which an index or a further name may follow after a dot.
    pub(super) fn report(&self, place: &str, fault: String) {
        let path = format!("{}.{place}", self.path);
        self.faults.borrow_mut().push((path, fault));
    }

    /// Reports one fault at both of two rules.
    pub(super) fn report_both(&self, names: [&str; 2], fault: &str) {
        let [first, second] = names.map(|name| self.quoted(name));
        for name in names {
            self.report(name, format!("{first} and {second} {fault}"));
        }
    }

    /// Reports that the rule `low` asks for more than `high` allows. buf words it anew for each.
    pub(super) fn report_conflict(&self, low: &str, high: &str) {
        for (name, other, relation) in [(low, high, "asks for more"), (high, low, "allows less")] {
            let [this, that] = [name, other]
                .map(|it| format!("{} = {}", self.quoted(it), self.integer(it).unwrap_or(0)));
            self.report(
                name,
                format!("{this} {relation} than {that}, so no value is valid"),
            );
        }
    }

    pub(super) fn check_order(&self, low: &str, high: &str) {
        if (self.integer(low).zip(self.integer(high))).is_some_and(|(low, high)| low > high) {
            self.report_conflict(low, high);
        }
    }

    pub(super) fn check_const(&self) {
        if self.get("const").is_some() && self.has_more_than("const") {
            let name = self.quoted("const");
            self.report(
                "const",
                format!("{name} allows one value, so remove the rules beside it"),
            );
        }
    }
}
