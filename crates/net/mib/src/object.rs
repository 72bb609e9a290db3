//! What a module says about one name.

use std::ops::Range;
use std::{fmt, io};

use crate::facts::{Definition, Indexing, Symbol, SyntaxFacts};
use crate::table::Table;
use crate::table::layout::{IndexRecord, LabelRecord, NONE, ObjectRecord, SyntaxRecord, flag};
use crate::tree::Branch;
use crate::words::{Access, BaseType, Kind, Status};

const MAX_SUMMARY_BYTES: usize = 160;

/// A named OID. Text that the module does not give is empty.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    table: &'a Table,
    id: u32,
}

impl<'a> Object<'a> {
    pub(crate) fn new(table: &'a Table, id: u32) -> Self {
        Object { table, id }
    }

    fn record(self) -> ObjectRecord {
        self.table.get(self.id)
    }

    fn flag_byte(self, position: usize) -> u8 {
        self.record().flags.to_le_bytes()[position]
    }

    pub(crate) fn has(self, flag: u8) -> bool {
        self.flag_byte(3) & flag != 0
    }

    pub fn name(self) -> &'a str {
        self.table.string(self.record().name)
    }

    /// The name, after `MODULE::` if alone it would resolve to another OID.
    pub fn unambiguous_name(self) -> String {
        if self.has(flag::SHADOWED) {
            format!("{}::{}", self.module(), self.name())
        } else {
            self.name().to_owned()
        }
    }

    pub fn module(self) -> &'a str {
        self.table.string(self.record().module)
    }

    pub(crate) fn branch(self) -> Branch<'a> {
        Branch::new(self.table, self.record().node)
    }

    pub fn oid(self) -> Vec<u32> {
        self.branch().oid()
    }

    pub fn kind(self) -> Kind {
        Kind::ALL[usize::from(self.flag_byte(0))]
    }

    pub fn access(self) -> Access {
        Access::ALL[usize::from(self.flag_byte(1))]
    }

    pub fn status(self) -> Status {
        Status::ALL[usize::from(self.flag_byte(2))]
    }

    /// The type of a scalar or a column.
    pub fn syntax(self) -> Option<Syntax<'a>> {
        let id = self.record().syntax;
        (id != NONE).then(|| Syntax::new(self.table, id))
    }

    /// The name of its type or, if it holds no value, of its kind.
    pub fn type_name(self) -> &'a str {
        self.syntax().map_or(self.kind().as_str(), Syntax::name)
    }

    pub fn units(self) -> &'a str {
        self.table.string(self.record().units)
    }

    pub fn default_value(self) -> &'a str {
        self.table.string(self.record().default)
    }

    /// The line that we wrote about a built-in object.
    pub(crate) fn own_summary(self) -> &'a str {
        self.table.string(self.record().summary)
    }

    /// One line: our own, or the start of the description.
    pub fn summary(self) -> io::Result<String> {
        match self.own_summary() {
            "" => Ok(first_sentence(&self.description()?)),
            summary => Ok(summary.to_owned()),
        }
    }

    pub(crate) fn description_run(self) -> Range<u32> {
        self.table
            .run(self.id, |object: ObjectRecord| object.description_end)
    }

    /// The text of a module that the user added, read from the disk.
    pub fn description(self) -> io::Result<String> {
        let text = self.table.descriptions(self.description_run())?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// The row of a table, of a column, or itself.
    pub fn row(self) -> Option<Object<'a>> {
        let row_at = |branch: Branch<'a>| self.relative(branch, Kind::Row);
        match self.kind() {
            Kind::Table => self.branch().children().find_map(row_at),
            Kind::Row => Some(self),
            Kind::Column => self.branch().parent().and_then(row_at),
            _ => None,
        }
    }

    /// The definition at `branch`; that of this object's module, where several define it.
    fn relative(self, branch: Branch<'a>, kind: Kind) -> Option<Object<'a>> {
        let candidates = branch.objects().filter(|object| object.kind() == kind);
        candidates.min_by_key(|object| object.module() != self.module())
    }

    /// The columns of the table that this table, row or column is part of, in order.
    pub fn columns(self) -> Vec<Object<'a>> {
        let branches = (self.row().into_iter()).flat_map(|row| row.branch().children());
        branches
            .filter_map(|branch| self.relative(branch, Kind::Column))
            .collect()
    }

    /// The objects that index that table, through any `AUGMENTS`. Empty if they are unknown.
    pub fn index(self) -> Vec<Object<'a>> {
        let run = |row: Object| (self.table).run(row.id, |row: ObjectRecord| row.index_end);
        (self.row().into_iter().flat_map(run))
            .map(|id| Object::new(self.table, self.table.get::<IndexRecord>(id).object))
            .collect()
    }

    fn symbol(self) -> Symbol {
        Symbol {
            module: self.module().to_owned(),
            name: self.name().to_owned(),
        }
    }

    /// Everything but the description, which a built-in object does not have.
    pub(crate) fn to_definition(self) -> Definition {
        Definition {
            symbol: self.symbol(),
            oid: self.oid(),
            kind: self.kind(),
            access: self.access(),
            status: self.status(),
            is_built_in: self.has(flag::BUILT_IN),
            is_smi_v1: self.has(flag::SMI_V1),
            syntax: self.syntax().map(Syntax::to_facts),
            units: self.units().to_owned(),
            default: self.default_value().to_owned(),
            summary: self.own_summary().to_owned(),
            description: String::new(),
            index: match self.kind() {
                Kind::Row => Indexing::Own {
                    objects: self.index().into_iter().map(Object::symbol).collect(),
                    is_last_implied: self.has(flag::LAST_INDEX_IMPLIED),
                },
                _ => Indexing::NONE,
            },
        }
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}::{}", self.module(), self.name())
    }
}

fn first_sentence(text: &str) -> String {
    let sentence = text.find(". ").map_or(text, |stop| &text[..=stop]);
    if sentence.len() <= MAX_SUMMARY_BYTES {
        return sentence.to_owned();
    }
    let start = &sentence[..sentence.floor_char_boundary(MAX_SUMMARY_BYTES)];
    let words = start.rsplit_once(' ').map_or(start, |(words, _)| words);
    format!("{words}…")
}

/// A type, with what it inherits from textual conventions.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    table: &'a Table,
    id: u32,
}

impl<'a> Syntax<'a> {
    pub(crate) fn new(table: &'a Table, id: u32) -> Self {
        Syntax { table, id }
    }

    fn record(self) -> SyntaxRecord {
        self.table.get(self.id)
    }

    /// The type's name, as the module writes it: `DisplayString`, `Counter32`.
    pub fn name(self) -> &'a str {
        self.table.string(self.record().name)
    }

    pub fn base(self) -> BaseType {
        BaseType::ALL[self.record().base as usize]
    }

    /// The `DISPLAY-HINT` of RFC 2579.
    pub fn hint(self) -> &'a str {
        self.table.string(self.record().hint)
    }

    pub(crate) fn fixed_size(self) -> Option<u32> {
        Some(self.record().fixed_size).filter(|&size| size != NONE)
    }

    /// The enumerated values, or the named bits.
    pub fn labels(self) -> impl ExactSizeIterator<Item = (i32, &'a str)> {
        let ids = (self.table).run(self.id, |syntax: SyntaxRecord| syntax.labels_end);
        ids.map(move |id| {
            let label: LabelRecord = self.table.get(id);
            (label.number.cast_signed(), self.table.string(label.name))
        })
    }

    pub fn label(self, number: i32) -> Option<&'a str> {
        let found = self.labels().find(|&(it, _)| it == number);
        found.map(|(_, label)| label)
    }

    fn to_facts(self) -> SyntaxFacts {
        SyntaxFacts {
            name: self.name().to_owned(),
            base: self.base(),
            hint: self.hint().to_owned(),
            fixed_size: self.fixed_size(),
            labels: (self
                .labels()
                .map(|(number, label)| (number, label.to_owned())))
            .collect(),
        }
    }
}
