//! Look-ups in one table.

use std::fmt::{self, Write};

use crate::object::Object;
use crate::table::layout::{ModuleRecord, NameRecord, ObjectRecord};
use crate::table::{Table, partition_point};
use crate::tree::Branch;
use crate::words::Kind;

/// An immutable set of compiled modules.
pub struct Mibs {
    pub(crate) table: Table,
}

impl Mibs {
    /// The standard modules. It costs nothing: the table is part of the executable.
    pub fn built_in() -> Mibs {
        Mibs {
            table: Table::built_in(),
        }
    }

    /// The longest named prefix and the remaining arcs, as in `ifDescr.1`. It resolves to `oid`.
    pub fn name(&self, oid: &[u32]) -> String {
        match self.locate(oid) {
            Some((object, rest)) => with_arcs(object.unambiguous_name(), rest),
            None => numeric(oid),
        }
    }

    /// The object with exactly this OID.
    pub fn object(&self, oid: &[u32]) -> Option<Object<'_>> {
        self.branch(oid)?.object()
    }

    /// The object that names the longest prefix of `oid`, and the arcs after it.
    pub fn locate<'o>(&self, oid: &'o [u32]) -> Option<(Object<'_>, &'o [u32])> {
        let (mut branch, mut rest) = (Branch::root(&self.table), oid);
        let mut found = None;
        while let Some(child) = rest.split_off_first().and_then(|&arc| branch.child(arc)) {
            branch = child;
            found = child.object().map(|object| (object, rest)).or(found);
            // One module names a scalar's instance, which is better known as `sysUpTime.0`.
            if rest == [0] && child.object().is_some_and(|it| it.kind() == Kind::Scalar) {
                break;
            }
        }
        found
    }

    /// This position in the tree, if it or anything below it has a name.
    pub fn branch(&self, oid: &[u32]) -> Option<Branch<'_>> {
        (oid.iter()).try_fold(Branch::root(&self.table), |branch, &arc| branch.child(arc))
    }

    /// Every definition of every module.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = Object<'_>> {
        (0..self.table.count::<ObjectRecord>()).map(|id| Object::new(&self.table, id))
    }

    /// Every definition of `name`, the one in use first.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = Object<'_>> {
        let at = |id| Object::new(&self.table, self.table.get::<NameRecord>(id).object);
        let count = self.table.count::<NameRecord>();
        let first = partition_point(0..count, |id| at(id).name() < name);
        (first..count)
            .map(at)
            .take_while(move |object| object.name() == name)
    }

    /// Each module's name, and what is wrong with it, if anything.
    pub(crate) fn modules(&self) -> impl Iterator<Item = (&str, &str)> {
        let table = &self.table;
        (table.all::<ModuleRecord>()).map(|it| (table.string(it.name), table.string(it.problem)))
    }
}

impl fmt::Debug for Mibs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Mibs({} names)", self.objects().len())
    }
}

/// `.1.3.6.1`
pub fn numeric(oid: &[u32]) -> String {
    with_arcs(String::new(), oid)
}

fn with_arcs(mut text: String, arcs: &[u32]) -> String {
    for arc in arcs {
        let _ = write!(text, ".{arc}");
    }
    text
}
