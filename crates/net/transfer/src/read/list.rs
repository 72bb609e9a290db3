//! The rows of a node list, from CSV or a workbook.

use std::collections::BTreeSet;
use std::str::FromStr;

use net_model::{Secret, Tags, narrowed, valid_host, valid_name};
use unicode_normalization::UnicodeNormalization;

use super::columns::{Column, Header};
use super::{Unreadable, check_count};
use crate::document::{DeviceEntry, Document, Id, SnmpEntry, coordinate};
use crate::formula::unguard;
use crate::report::Findings;

const MAX_LISTED_MISTAKES: usize = 20;

/// A row that is not empty. Its cells have no space around them.
pub(super) struct Row {
    /// The number that its author's editor shows.
    pub(super) number: u64,
    pub(super) cells: Vec<String>,
}

pub(super) struct List<'a> {
    pub(super) header: &'a Header,
    /// What comes before a row's number in a message, such as `line`.
    pub(super) place: &'a str,
}

/// People write a dash or a question mark where there is nothing.
fn stands_for_none(cell: &str) -> bool {
    cell.nfkc()
        .all(|it| matches!(it, '-' | '‐'..='―' | '−' | 'ー' | '?'))
}

impl List<'_> {
    /// A mistake in any row fails them all, since it is easily mended and the import repeated.
    pub(super) fn read(
        &self,
        rows: impl Iterator<Item = Result<Row, Unreadable>>,
        document: &mut Document,
        findings: &mut Findings,
    ) -> Result<(), Unreadable> {
        if let Some(heading) = self.header.ambiguity() {
            return Err(Unreadable(format!(
                "two columns are called `{heading:.80}`; rename the one that is not to be read"
            )));
        }
        let mut mistakes = Vec::new();
        let mut unread = BTreeSet::new();
        for row in rows {
            let row = row?;
            // Lists that were joined, or printed in pages, repeat their header.
            if row.cells == self.header.cells {
                continue;
            }
            let subject = format!("{} {}", self.place, row.number);
            let is_network = self.cell(&row, Column::Kind) == "network";
            match self.entry(&row) {
                Ok(entry) if entry.ip.is_empty() && (!is_network || entry.name.is_empty()) => {
                    let name = format!("`{:.80}`", entry.name);
                    let what = if entry.name.is_empty() { "it" } else { &name };
                    findings.leave_out(&subject, format!("{what} has no address"));
                }
                Ok(entry) => {
                    if entry.name.is_empty() && self.header.position(Column::Name).is_some() {
                        findings.note(&subject, "it has no name, so its address is that");
                    }
                    unread.extend(self.unread_cells(&row));
                    match is_network {
                        true => document.networks.push(entry),
                        false => document.nodes.push(entry),
                    }
                }
                Err(mistake) => mistakes.push(format!("{subject}: {mistake}")),
            }
            if mistakes.len() > MAX_LISTED_MISTAKES {
                mistakes[MAX_LISTED_MISTAKES] = "and more".to_owned();
                break;
            }
            check_count(document.nodes.len() + document.networks.len() + findings.left_out.len())?;
        }
        if !mistakes.is_empty() {
            return Err(Unreadable(mistakes.join("\n  ")));
        }
        for position in unread {
            let subject = match self.header.cells.get(position).map(String::as_str) {
                None | Some("") => format!("column {}", position + 1),
                // TWSNMP FK's lists have it, and the first poll tells it.
                Some(heading) if heading.eq_ignore_ascii_case("state") => continue,
                Some(heading) => format!("column `{heading:.80}`"),
            };
            findings.leave_out(&subject, "there is no field for it");
        }
        Ok(())
    }

    fn cell<'r>(&self, row: &'r Row, column: Column) -> &'r str {
        let cell = self
            .header
            .position(column)
            .and_then(|at| row.cells.get(at));
        cell.map_or("", |cell| unguard(cell))
    }

    /// A person's `ID` and `Type` columns hold other things than ours.
    fn unread_cells(&self, row: &Row) -> impl Iterator<Item = usize> {
        let is_ours = |column| match column {
            Column::Id => self.cell(row, column).parse::<Id>().is_ok(),
            _ => matches!(self.cell(row, column), "node" | "network"),
        };
        let foreign = [Column::Id, Column::Kind]
            .map(|column| self.header.position(column).filter(|_| !is_ours(column)));
        (0..row.cells.len()).filter(move |&at| {
            !row.cells[at].is_empty() && (!self.header.reads(at) || foreign.contains(&Some(at)))
        })
    }

    fn entry(&self, row: &Row) -> Result<DeviceEntry, String> {
        let text = |column| self.cell(row, column).to_owned();
        let given = |column| Some(text(column)).filter(|text| !text.is_empty());
        let mut ip = narrowed(self.cell(row, Column::Address)).into_owned();
        if !ip.contains(char::is_alphanumeric) || stands_for_none(&ip) {
            ip.clear();
        } else if let Err(invalid) = valid_host("ip", &ip) {
            return Err(format!("`{ip:.80}` is no address; {}", invalid.problem));
        }
        let name = text(Column::Name).replace(char::is_control, " ");
        if !name.trim().is_empty() {
            valid_name("name", &name).map_err(|it| format!("for the name, {}", it.problem))?;
        }
        let id: Option<Id> = self.cell(row, Column::Id).parse().ok();
        // In an export every cell was filled from the store, so one that is empty has been cleared.
        let clearable = |column| {
            let text = Some(text(column)).filter(|it| !it.is_empty() || id.is_some());
            text.filter(|_| self.header.position(column).is_some())
        };
        let label = |column| {
            clearable(column).map(|it| {
                if stands_for_none(&it) {
                    String::new()
                } else {
                    it
                }
            })
        };
        let tags = label(Column::Tags).map(|cell| Tags::parse("tags", [cell]));
        let coordinate = |column| {
            let number = self.parsed(row, column, "a number")?;
            match number.map(|it: f64| it.is_finite().then(|| coordinate(it))) {
                Some(None) => Err(format!("{} is not a number", column.heading())),
                known => Ok(known.flatten()),
            }
        };
        Ok(DeviceEntry {
            id,
            site: text(Column::Site),
            name,
            ip,
            mac: narrowed(self.cell(row, Column::Mac)).into_owned(),
            icon: text(Column::Icon),
            description: clearable(Column::Description),
            tags: tags
                .transpose()
                .map_err(|it| format!("for the tags, {}", it.problem))?,
            location: label(Column::Location).map(|it| it.replace(char::is_control, " ")),
            x: coordinate(Column::X)?,
            y: coordinate(Column::Y)?,
            snmp: SnmpEntry {
                mode: self.parsed(row, Column::SnmpMode, "a mode such as v2c or v3authpriv")?,
                community: given(Column::Community).map(Secret::new),
                user: given(Column::User),
                password: given(Column::Password).map(Secret::new),
                credential: given(Column::Credential),
                port: self.parsed(row, Column::SnmpPort, "a port number")?,
                charset: given(Column::Charset),
            },
            ..DeviceEntry::default()
        })
    }

    fn parsed<T: FromStr>(
        &self,
        row: &Row,
        column: Column,
        what: &str,
    ) -> Result<Option<T>, String> {
        let text = narrowed(self.cell(row, column));
        // The cell is not quoted: after a slip, it may hold its neighbour's secret.
        let mistake = |_| format!("{} is not {what}", column.heading());
        // A table with a gap in a column of numbers writes them all with a fraction.
        let number = text.strip_suffix(".0").unwrap_or(&text);
        let parsed = (!text.is_empty()).then(|| number.parse().map_err(mistake));
        parsed.transpose()
    }
}
