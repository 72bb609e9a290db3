//! What the change from an earlier version breaks, by the rules of `buf breaking`.
//!
//! `pairing` picks the files that can differ, `outline` lists what each declares, `walk` matches the
//! declarations of the two versions, and `rules` judges each match.
//!
//! <https://buf.build/docs/breaking/rules/>

mod damage;
mod member;
mod outline;
mod pairing;
mod report;
mod rules;
mod settings;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::report::{Finding, Report};
use crate::schema::{Item, ItemId, Message, Method, SchemaFile};
use crate::{Baseline, Index};

/// How many names a warning spells out.
const EXAMPLES: usize = 3;

/// What must keep working. Each is stricter than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The binary encoding: buf's `WIRE`.
    Wire,
    /// The JSON encoding too: `WIRE_JSON`.
    Json,
    /// Generated code too: `FILE`.
    Source,
}

pub struct BreakingChange<'a> {
    /// The least strict at which it breaks.
    pub level: Level,
    /// buf's id for it, at the level that was asked for.
    pub rule: &'static str,
    pub full_name: String,
    /// Of the current version, unless the file was deleted.
    pub file: SchemaFile<'a>,
    pub line: u32,
    pub message: String,
    /// What was changed, as it was.
    earlier: Item<'a>,
}

pub struct Comparison<'a> {
    /// In order of path and line.
    pub changes: Vec<BreakingChange<'a>>,
    /// How many more break only at a stricter level.
    pub stricter: usize,
    /// Why there may be more changes than were found.
    pub gaps: Vec<String>,
    /// The RPCs that are gone, unless they are among the changes.
    pub lost_methods: Option<String>,
    affected: RefCell<HashMap<ItemId, Rc<[Method<'a>]>>>,
}

impl Index {
    pub fn compare<'a>(&'a self, baseline: &'a Baseline, level: Level) -> Comparison<'a> {
        let mut report = walk::compare(baseline, self);
        let gaps = gaps(baseline, self, &mut report);
        let is_stricter =
            |it: &&Finding| it.rule.level > level && it.rule.id(Level::Source).is_some();
        let stricter = report.findings.iter().filter(is_stricter).count();
        let mut changes: Vec<_> = (report.findings.into_iter())
            .filter_map(|finding| finding.at(level))
            .collect();
        changes.sort_by_key(|change| (change.file.path(), change.line, change.level));
        Comparison {
            changes,
            stricter,
            gaps,
            lost_methods: examples(&mut report.lost_methods).filter(|_| level < Level::Source),
            affected: RefCell::default(),
        }
    }
}

impl<'a> Comparison<'a> {
    /// The RPCs that a change reaches, the nearest first. They are those of the earlier version,
    /// since only these have callers to break.
    pub fn affected(&self, change: &BreakingChange<'a>) -> Rc<[Method<'a>]> {
        let subject = match change.earlier {
            Item::Value(value) => Item::Enum(value.parent),
            Item::Field(field) if !field.is_extension() => {
                let holder = |id| {
                    Item::Message(Message {
                        file: field.file,
                        id,
                    })
                };
                field.parent.map_or(change.earlier, holder)
            }
            other => other,
        };
        let mut known = self.affected.borrow_mut();
        Rc::clone(
            known
                .entry(subject.id())
                .or_insert_with(|| affected(subject)),
        )
    }
}

fn affected(subject: Item<'_>) -> Rc<[Method<'_>]> {
    let own: Vec<_> = match subject {
        Item::File(file) => file.items().collect(),
        _ => subject.members().chain([subject]).collect(),
    };
    let own = own.into_iter().filter_map(|item| match item {
        Item::Method(method) => Some(method),
        _ => None,
    });
    let reach = subject.file().index.reach([subject]);
    let mut seen = HashSet::default();
    own.chain(reach.methods.iter().map(|reached| reached.method))
        .filter(|method| seen.insert(Item::Method(*method).id()))
        .collect()
}

fn gaps(baseline: &Baseline, current: &Index, report: &mut Report) -> Vec<String> {
    let earlier = &baseline.index;
    let is_empty = earlier.files().len() == 0;
    let lists = [
        (
            &mut report.damaged,
            "only partly compared, because of a syntax error",
        ),
        (
            &mut report.left_out,
            "still on disk but not read as part of the project, so not compared",
        ),
        (
            &mut report.unresolved,
            "not defined in the file or its imports, so compared by name only",
        ),
    ];
    let of_earlier = (earlier.warnings().iter())
        .filter(|warning| !current.warnings().contains(warning))
        .map(|warning| format!("in the earlier version: {warning}"));
    (lists.into_iter())
        .filter_map(|(names, problem)| Some(format!("{problem}: {}", examples(names)?)))
        .chain(is_empty.then(|| "the earlier version has no .proto file here".to_owned()))
        .chain(of_earlier)
        .collect()
}

fn examples(names: &mut Vec<String>) -> Option<String> {
    names.sort_unstable();
    names.dedup();
    let (shown, rest) = names.split_at(names.len().min(EXAMPLES));
    match (shown.join(", "), rest.len()) {
        _ if names.is_empty() => None,
        (shown, 0) => Some(shown),
        (shown, more) => Some(format!("{shown} and {more} more")),
    }
}
