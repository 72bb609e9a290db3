//! What the compiler learns and a table is written from.

use crate::words::{Access, BaseType, Kind, Status};

#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) modules: Vec<ModuleFacts>,
    pub(crate) definitions: Vec<Definition>,
    /// Named types, each with its module.
    pub(crate) types: Vec<(String, SyntaxFacts)>,
}

impl Facts {
    pub(crate) fn append(&mut self, other: Facts) {
        self.modules.extend(other.modules);
        self.definitions.extend(other.definitions);
        self.types.extend(other.types);
    }
}

pub(crate) struct ModuleFacts {
    pub(crate) name: String,
    /// The reason why some or all of the module is missing. It is empty if nothing is.
    pub(crate) problem: String,
}

/// One name that one module gives to an OID.
pub(crate) struct Definition {
    pub(crate) symbol: Symbol,
    pub(crate) oid: Vec<u32>,
    pub(crate) kind: Kind,
    pub(crate) access: Access,
    pub(crate) status: Status,
    pub(crate) is_built_in: bool,
    pub(crate) is_smi_v1: bool,
    pub(crate) syntax: Option<SyntaxFacts>,
    pub(crate) units: String,
    pub(crate) default: String,
    pub(crate) summary: String,
    pub(crate) description: String,
    pub(crate) index: Indexing,
}

impl Definition {
    /// Of the definitions that share a name or an OID, the least is the one that is used.
    pub(crate) fn precedence(&self) -> impl Ord {
        (
            !self.is_built_in,
            self.is_smi_v1,
            self.kind == Kind::Node,
            self.status,
            &self.symbol,
            &self.oid,
        )
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol {
    pub(crate) module: String,
    pub(crate) name: String,
}

pub(crate) enum Indexing {
    /// Empty unless it is a row.
    Own {
        objects: Vec<Symbol>,
        is_last_implied: bool,
    },
    Augments(Symbol),
}

impl Indexing {
    pub(crate) const NONE: Indexing = Indexing::Own {
        objects: Vec::new(),
        is_last_implied: false,
    };
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct SyntaxFacts {
    pub(crate) name: String,
    pub(crate) base: BaseType,
    pub(crate) hint: String,
    pub(crate) fixed_size: Option<u32>,
    /// Enumerated values, or named bits.
    pub(crate) labels: Vec<(i32, String)>,
}
