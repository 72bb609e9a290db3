//! What the change from an earlier version breaks, by the rules of `buf breaking`.
//!
//! `pairing` picks the files that can differ, and `image` divides them among buf's modules.
//! `outline` lists what each declares, `walk` matches the declarations of the two versions, `rules`
//! and `cautions` judge each match, and `policy` says which findings count.
//!
//! <https://buf.build/docs/breaking/rules/>

mod additions;
mod catalog;
mod cautions;
mod damage;
mod data;
mod image;
mod member;
mod outline;
mod pairing;
mod policy;
mod report;
mod rules;
mod settings;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use proto_syntax::Severity;

use self::image::Image;
use self::pairing::Pair;
use self::policy::Policy;
use self::report::{Report, Rule};
use crate::schema::{Item, ItemId, Message, Method, SchemaFile};
use crate::{Baseline, Index};

/// How many names a warning spells out.
const EXAMPLES: usize = 3;

/// The errors by which a name or a number has two meanings, of which only one is compared.
const AMBIGUITIES: [&str; 4] = [
    "NAME_DUPLICATE",
    "NAME_RESERVED",
    "NUMBER_DUPLICATE",
    "NUMBER_RESERVED",
];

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
    /// The least strict at which it breaks. A caution has none.
    pub level: Option<Level>,
    /// buf's id for it, among the rules that were followed, or a caution's own.
    pub rule: &'static str,
    pub full_name: String,
    /// Of the current version, unless the file was deleted.
    pub file: SchemaFile<'a>,
    pub line: u32,
    pub message: String,
    /// What was changed, as it was.
    earlier: Item<'a>,
}

#[derive(Default)]
pub struct Comparison<'a> {
    /// In order of path and line.
    pub changes: Vec<BreakingChange<'a>>,
    /// What buf allows, but a server may refuse old requests for. They are in the same order.
    pub cautions: Vec<BreakingChange<'a>>,
    /// The new declarations, in the same order.
    pub additions: Vec<Item<'a>>,
    /// The level that was followed, for all files or for those that no `buf.yaml` governs.
    pub level: Option<Level>,
    /// What the sections of `buf.yaml` that were followed select, in a few words.
    pub sections: Option<String>,
    /// How many more break only at a stricter level.
    pub stricter: usize,
    /// Why there may be more changes than were found.
    pub gaps: Vec<String>,
    /// What was not judged by design, and so leaves the comparison complete.
    pub notes: Vec<String>,
    /// Whether a missing import may hide a change: a type that was compared is not defined, or a
    /// submodule was not read.
    pub needs_imports: bool,
    affected: RefCell<HashMap<ItemId, Rc<[Method<'a>]>>>,
}

impl Index {
    /// With no `level`, each file is judged as its `buf.yaml` says.
    pub fn compare<'a>(&'a self, baseline: &'a Baseline, level: Option<Level>) -> Comparison<'a> {
        self.compare_for(baseline, level, false)
    }

    /// What `buf.yaml` counts, and whatever else changes what peers exchange. That file says what
    /// a project promises, but whoever edits must know what the edit does.
    pub fn compare_edit<'a>(&'a self, baseline: &'a Baseline) -> Comparison<'a> {
        self.compare_for(baseline, None, true)
    }

    fn compare_for<'a>(
        &'a self,
        baseline: &'a Baseline,
        level: Option<Level>,
        is_edit: bool,
    ) -> Comparison<'a> {
        let pairs = pairing::differing(baseline, self);
        let (mut comparison, mut whole) = (Comparison::default(), Report::default());
        let (mut sections, mut not_run, mut lost_methods) = (Vec::new(), Vec::new(), Vec::new());
        let mut faults = Vec::new();
        for image in Image::all(baseline, self, &pairs, level) {
            match &image.policy {
                Policy::Level(level) => comparison.level = Some(*level),
                Policy::Buf(module, _) => sections.push(policy::describe(module)),
            }
            not_run.extend(image.policy.not_run());
            let is_edited = pairs
                .iter()
                .flatten()
                .flatten()
                .any(|file| image.has(*file));
            if !is_edited {
                continue;
            }
            faults.extend(image.policy.faults());
            let report = walk::compare(baseline, &image, &pairs);
            comparison.take_findings(&image, &report);
            if is_edit {
                comparison.take_changes_of_data(&image, &report);
            }
            let uncounted = report
                .lost_methods
                .iter()
                .filter(|it| !is_edit && is_uncounted(&image, it.file()));
            lost_methods.extend(uncounted.map(|it| it.full_name().into_owned()));
            whole = whole.merge(report);
        }
        for list in [&mut comparison.changes, &mut comparison.cautions] {
            list.sort_by_key(|it| (it.file.path(), it.line, it.level));
        }
        whole
            .additions
            .sort_by_key(|item| (item.file().path(), item.offset()));
        let added = pairs
            .iter()
            .filter_map(|[old, new]| new.filter(|it| old.is_none() && it.is_listed()));
        let notes = [
            (
                &mut lost_methods,
                "calls to deleted or renamed RPCs will fail, though only level source counts them",
            ),
            (
                &mut not_run,
                "not run, since only buf can run plugins and policies",
            ),
            (
                &mut baseline.not_checked_out(),
                "outside the sparse checkout, so not compared",
            ),
            (
                &mut baseline.separate_repositories(added.map(SchemaFile::path)),
                "a git repository of its own, so compared only if it is passed as project_path",
            ),
        ];
        let has_findings = !(comparison.changes.is_empty() && comparison.cautions.is_empty());
        let fork = baseline.fork_point.as_ref().filter(|_| has_findings).map(|id| {
            format!("that revision has commits which HEAD lacks, and they count as undone here; to judge only this branch's edits, pass against={id:.12}")
        });
        let needs_imports = !whole.unresolved.is_empty() || baseline.has_unread_submodule;
        let mut gaps = gaps(baseline, self, &mut whole, needs_imports);
        let mut ambiguous = ambiguities(self, &pairs);
        gaps.extend(examples(&mut ambiguous, ", ").map(|it| {
            format!(
                "a name or number is used twice or is reserved, which check_project explains: {it}"
            )
        }));
        gaps.extend(examples(&mut faults, "; ").map(|it| format!("buf would refuse {it}")));
        Comparison {
            notes: listed(notes).chain(fork).collect(),
            needs_imports,
            sections: examples(&mut sections, "; "),
            gaps,
            additions: whole.additions,
            ..comparison
        }
    }
}

/// Whether an RPC can leave the file without a finding, though the file is not exempt.
fn is_uncounted(image: &Image, file: SchemaFile) -> bool {
    let ids = image.policy.ids(Rule::source("RPC_NO_DELETE"), [file; 2]);
    ids.is_empty() && image.owns(file) && !image.policy.exempts(file)
}

impl<'a> Comparison<'a> {
    fn take_findings(&mut self, image: &Image<'a>, report: &Report<'a>) {
        // Several modules may find the same change in a file that they import.
        let key = |it: &BreakingChange<'a>| {
            (
                it.earlier.id(),
                it.rule,
                it.file.path(),
                it.line,
                it.full_name.clone(),
            )
        };
        let known: HashSet<_> = self.changes.iter().map(key).collect();
        for finding in &report.findings {
            let (rule, files) = (finding.rule, finding.files());
            if let Some(id) = rule.as_caution() {
                let is_promised = files
                    .iter()
                    .all(|it| image.owns(*it) && !image.policy.exempts(*it));
                self.cautions.extend(is_promised.then(|| finding.named(id)));
                continue;
            }
            let changes = image
                .policy
                .ids(rule, files)
                .into_iter()
                .map(|id| finding.named(id));
            self.changes
                .extend(changes.filter(|it| !known.contains(&key(it))));
            if let Policy::Level(level) = image.policy {
                self.stricter +=
                    usize::from(rule.level > level && rule.id(Level::Source).is_some());
            }
        }
    }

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

/// Where a file that differs has one of the [`AMBIGUITIES`].
fn ambiguities(current: &Index, pairs: &[Pair]) -> Vec<String> {
    let files: Vec<_> = (pairs.iter().filter_map(|[old, new]| old.and(*new)))
        .filter(|it| it.is_listed() && !it.has_syntax_error())
        .collect();
    if files.is_empty() {
        return Vec::new();
    }
    (current.check_files(&files).iter())
        .filter(|it| it.severity == Severity::Error && AMBIGUITIES.contains(&it.rule))
        .map(|it| format!("{}:{}", it.file(current).path(), it.range(current)[0].line))
        .collect()
}

fn gaps(
    baseline: &Baseline,
    current: &Index,
    report: &mut Report,
    needs_imports: bool,
) -> Vec<String> {
    let earlier = &baseline.index;
    let is_empty = earlier.files().len() == 0;
    let irrelevant = (earlier.missing_imports_warning()).filter(|_| !needs_imports);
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
        .filter(|warning| !current.warnings().contains(warning) && Some(*warning) != irrelevant)
        .map(|warning| format!("in the earlier version: {warning}"));
    listed(lists)
        .chain(is_empty.then(|| "the earlier version has no .proto file here".to_owned()))
        .chain(of_earlier)
        .collect()
}

/// A line for each problem that has any names.
fn listed<const N: usize>(lists: [(&mut Vec<String>, &str); N]) -> impl Iterator<Item = String> {
    (lists.into_iter())
        .filter_map(|(names, problem)| Some(format!("{problem}: {}", examples(names, ", ")?)))
}

fn examples(names: &mut Vec<String>, separator: &str) -> Option<String> {
    names.sort_unstable();
    names.dedup();
    let (shown, rest) = names.split_at(names.len().min(EXAMPLES));
    match (shown.join(separator), rest.len()) {
        _ if names.is_empty() => None,
        (shown, 0) => Some(shown),
        (shown, more) => Some(format!("{shown} and {more} more")),
    }
}
