//! Reads a table row by row, by walking its columns side by side.

use net_mib::Value;

use super::{Session, SnmpError, Walk};

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The arcs that follow a column's OID.
    pub index: Vec<u32>,
    /// A row has one cell for each column that was asked for.
    pub cells: Vec<Option<Value>>,
}

/// No column is read more than one request ahead of the rows taken.
pub struct TableWalk<'a> {
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    walk: Walk<'a>,
    oid_length: usize,
    /// The next cell, with its index.
    head: Option<(Vec<u32>, Value)>,
}

impl Session<'_> {
    /// The rows that follow the index `after`; all of them if that is empty.
    pub fn walk_table(&self, columns: &[impl AsRef<[u32]>], after: &[u32]) -> TableWalk<'_> {
        let column = |oid: &[u32]| Column {
            walk: self.walk_after(oid, &[oid, after].concat()),
            oid_length: oid.len(),
            head: None,
        };
        TableWalk {
            columns: columns.iter().map(|oid| column(oid.as_ref())).collect(),
        }
    }
}

impl TableWalk<'_> {
    /// If an agent's rows are out of order and also have gaps, one may come in several parts.
    pub async fn next(&mut self) -> Result<Option<Row>, SnmpError> {
        for column in &mut self.columns {
            if column.head.is_none() {
                let cell = column.walk.next().await?;
                column.head = cell.map(|cell| (cell.oid[column.oid_length..].to_vec(), cell.value));
            }
        }
        let heads = self
            .columns
            .iter()
            .filter_map(|column| column.head.as_ref());
        let Some(index) = heads.map(|(index, _)| index).min().cloned() else {
            return Ok(None);
        };
        let cells = self.columns.iter_mut().map(|column| {
            column
                .head
                .take_if(|(head, _)| *head == index)
                .map(|(_, value)| value)
        });
        Ok(Some(Row {
            cells: cells.collect(),
            index,
        }))
    }
}
