//! What a comparison finds, at all levels at once.

use std::fmt::Display;

use super::{BreakingChange, Level, settings};
use crate::schema::{Item, SchemaFile};

/// The rules of level source after which some values are sent or read in another way.
const READ_OTHERWISE: [&str; 4] = [
    "ENUM_SAME_TYPE",
    "FIELD_SAME_CARDINALITY",
    "FIELD_SAME_TYPE",
    "FIELD_SAME_UTF8_VALIDATION",
];

/// The least strict level at which a change breaks, and what buf calls it at each.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub(super) level: Level,
    ids: [Option<&'static str>; 3],
    outside_levels: Option<Extra>,
}

#[derive(Clone, Copy)]
enum Extra {
    /// It is only in buf's category `PACKAGE`.
    Package(&'static str),
    /// It is no rule of buf's.
    Caution(&'static str),
    /// It changes what peers exchange, though buf lets it pass at level json. Only an edit's
    /// comparison counts it.
    Data(&'static str),
}

impl Rule {
    pub(super) fn wire(id: &'static str) -> Rule {
        Rule::graded(Level::Wire, [id; 3])
    }

    pub(super) fn json(id: &'static str) -> Rule {
        Rule::graded(Level::Json, [id; 3])
    }

    pub(super) fn source(id: &'static str) -> Rule {
        Rule::graded(Level::Source, [id; 3])
    }

    /// For a change that has another id at each level.
    pub(super) fn graded(level: Level, ids: [&'static str; 3]) -> Rule {
        Rule {
            level,
            ids: ids.map(Some),
            outside_levels: None,
        }
    }

    pub(super) fn package(id: &'static str) -> Rule {
        Rule::extra(Extra::Package(id))
    }

    pub(super) fn caution(id: &'static str) -> Rule {
        Rule::extra(Extra::Caution(id))
    }

    pub(super) fn data(id: &'static str) -> Rule {
        Rule {
            level: Level::Wire,
            ..Rule::extra(Extra::Data(id))
        }
    }

    fn extra(extra: Extra) -> Rule {
        Rule {
            level: Level::Source,
            ids: [None; 3],
            outside_levels: Some(extra),
        }
    }

    /// For a change that another rule reports at `level`.
    pub(super) fn except_at(mut self, level: Level) -> Rule {
        self.ids[level as usize] = None;
        self
    }

    pub(super) fn id(self, asked: Level) -> Option<&'static str> {
        self.ids[asked as usize].filter(|_| self.level <= asked)
    }

    /// Every rule of buf's that the change breaks.
    pub(super) fn ids(self) -> Vec<&'static str> {
        if let Some(Extra::Package(id)) = self.outside_levels {
            return vec![id];
        }
        let mut ids: Vec<_> = self.ids[self.level as usize..]
            .iter()
            .flatten()
            .copied()
            .collect();
        ids.dedup();
        ids
    }

    pub(super) fn as_caution(self) -> Option<&'static str> {
        match self.outside_levels? {
            Extra::Caution(id) => Some(id),
            Extra::Package(_) | Extra::Data(_) => None,
        }
    }

    /// Its id, if it changes what peers exchange on the wire or in JSON.
    pub(super) fn as_change_of_data(self) -> Option<&'static str> {
        match self.outside_levels {
            Some(Extra::Data(id)) => Some(id),
            _ => (self.id(Level::Json)).or_else(|| {
                self.id(Level::Source)
                    .filter(|id| READ_OTHERWISE.contains(id))
            }),
        }
    }
}

/// What a finding is about, and where it is shown.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    earlier: Item<'a>,
    named: Item<'a>,
    /// It is shown where this begins, unless there is an offset.
    shown: Item<'a>,
    offset: Option<u32>,
    /// The earlier version did not state it, so buf applies no exemption of the earlier file.
    is_added: bool,
}

impl<'a> Site<'a> {
    pub(super) fn changed(earlier: Item<'a>, current: Item<'a>) -> Site<'a> {
        Site {
            earlier,
            named: current,
            shown: current,
            offset: None,
            is_added: false,
        }
    }

    /// `holder` is what is left around it.
    pub(super) fn deleted(earlier: Item<'a>, holder: Item<'a>) -> Site<'a> {
        Site {
            named: earlier,
            ..Site::changed(earlier, holder)
        }
    }

    pub(super) fn added_if(self, is_added: bool) -> Site<'a> {
        Site { is_added, ..self }
    }

    /// It is shown at an option of the current version, or at the top of the file if that has none.
    pub(super) fn at_option(self, path: &[&str]) -> Site<'a> {
        let [old, new] = [self.earlier, self.shown].map(|it| settings::offset(it, path));
        self.at(new.unwrap_or(0)).added_if(old.is_none())
    }

    pub(super) fn at(self, offset: impl Into<Option<u32>>) -> Site<'a> {
        Site {
            offset: offset.into(),
            ..self
        }
    }
}

/// Where the first token of a declaration is. Its name may be on a later line.
pub(super) fn start(item: Item) -> u32 {
    item.file().syntax().declaration_start(match item {
        Item::File(_) => return 0,
        Item::Message(message) => message.syntax().comments,
        Item::Enum(enumeration) => enumeration.syntax.comments,
        Item::Service(service) => service.syntax.comments,
        Item::Field(field) => field.syntax.comments,
        Item::Value(value) => value.syntax.comments,
        Item::Method(method) => method.syntax.comments,
    })
}

pub(super) struct Finding<'a> {
    pub(super) rule: Rule,
    site: Site<'a>,
    message: String,
}

impl<'a> Finding<'a> {
    /// The file that had it, and the file that it is shown in.
    pub(super) fn files(&self) -> [SchemaFile<'a>; 2] {
        let Site {
            earlier,
            shown,
            is_added,
            ..
        } = self.site;
        [if is_added { shown } else { earlier }, shown].map(Item::file)
    }

    pub(super) fn named(&self, rule: &'static str) -> BreakingChange<'a> {
        let (site, file) = (self.site, self.site.shown.file());
        BreakingChange {
            level: self.rule.as_caution().is_none().then_some(self.rule.level),
            rule,
            full_name: site.named.full_name().into_owned(),
            file,
            line: (file.syntax()).line(site.offset.unwrap_or_else(|| start(site.shown))),
            message: self.message.clone(),
            earlier: site.earlier,
        }
    }
}

#[derive(Default)]
pub(super) struct Report<'a> {
    pub(super) findings: Vec<Finding<'a>>,
    pub(super) additions: Vec<Item<'a>>,
    /// The RPCs that can no longer be called.
    pub(super) lost_methods: Vec<Item<'a>>,
    /// The paths of files with syntax errors.
    pub(super) damaged: Vec<String>,
    /// The paths of files that are on disk, but no longer in the index.
    pub(super) left_out: Vec<String>,
    /// Names of types, as written.
    pub(super) unresolved: Vec<String>,
}

impl<'a> Report<'a> {
    pub(super) fn add(&mut self, rule: Rule, site: Site<'a>, message: String) {
        self.findings.push(Finding {
            rule,
            site,
            message,
        });
    }

    pub(super) fn changed(
        &mut self,
        rule: Rule,
        site: Site<'a>,
        what: impl Display,
        [old, new]: [impl Display; 2],
    ) {
        let shown = |value: String| match value.is_empty() {
            true => "none".to_owned(),
            false => format!("{value:.200}"),
        };
        let (old, new) = (shown(old.to_string()), shown(new.to_string()));
        self.add(
            rule,
            site,
            format!("The {what} changed from {old} to {new}."),
        );
    }

    /// Reports a change if the two values differ.
    pub(super) fn same(
        &mut self,
        rule: Rule,
        site: Site<'a>,
        what: impl Display,
        values: [impl Display + PartialEq; 2],
    ) {
        if values[0] != values[1] {
            self.changed(rule, site, what, values);
        }
    }

    pub(super) fn merge(mut self, other: Report<'a>) -> Report<'a> {
        self.findings.extend(other.findings);
        self.additions.extend(other.additions);
        self.lost_methods.extend(other.lost_methods);
        self.damaged.extend(other.damaged);
        self.left_out.extend(other.left_out);
        self.unresolved.extend(other.unresolved);
        self
    }
}
