//! Positions in the OID tree.

use std::ops::Range;

use crate::object::Object;
use crate::table::layout::NodeRecord;
use crate::table::{Table, partition_point};

/// An OID that has a name, or that leads to one.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    table: &'a Table,
    pub(crate) id: u32,
}

impl<'a> Branch<'a> {
    pub(crate) fn new(table: &'a Table, id: u32) -> Self {
        Branch { table, id }
    }

    pub(crate) fn root(table: &'a Table) -> Self {
        Branch::new(table, 0)
    }

    fn record(self) -> NodeRecord {
        self.table.get(self.id)
    }

    pub fn oid(self) -> Vec<u32> {
        let ancestors = std::iter::successors(Some(self), |branch| branch.parent());
        let mut oid: Vec<u32> = ancestors.map(Branch::arc).collect();
        oid.pop();
        oid.reverse();
        oid
    }

    pub(crate) fn arc(self) -> u32 {
        self.record().arc
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| Branch::new(self.table, self.record().parent))
    }

    fn child_ids(self) -> Range<u32> {
        let run = self
            .table
            .run(self.id, |node: NodeRecord| node.children_end);
        // The root is nobody's child.
        run.start.max(1)..run.end
    }

    /// The children, in the order of their OIDs.
    pub fn children(self) -> impl ExactSizeIterator<Item = Branch<'a>> {
        self.child_ids().map(move |id| Branch::new(self.table, id))
    }

    pub(crate) fn child(self, arc: u32) -> Option<Self> {
        let ids = self.child_ids();
        let arc_of = |id| Branch::new(self.table, id).arc();
        let id = partition_point(ids.clone(), |id| arc_of(id) < arc);
        (ids.contains(&id) && arc_of(id) == arc).then(|| Branch::new(self.table, id))
    }

    /// Every definition of this OID, the one in use first.
    pub(crate) fn objects(self) -> impl Iterator<Item = Object<'a>> {
        let ids = self.table.run(self.id, |node: NodeRecord| node.objects_end);
        ids.map(move |id| Object::new(self.table, id))
    }

    pub fn object(self) -> Option<Object<'a>> {
        self.objects().next()
    }
}
