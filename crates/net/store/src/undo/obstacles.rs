//! Decides whether an edit can be undone.
//!
//! It goes by the later edits and not by the values, so that what the monitor changes by itself is no obstacle.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};

use net_text::{Text, catalogue};

use super::log::Entry;
use super::record::{Effect, Record, RowChange};
use super::rows::{Cell, Image};
use super::tables::{DEVICES, LINKS, POLLINGS};
use crate::Fault;
use crate::load::select;
use crate::sql::{Row, Transaction};

const NAMING: [&str; 4] = ["site", "name", "is_node", "network_name"];

/// An edit that can be undone.
pub(super) struct Undoable<'a> {
    /// The last edit of its chain, whose record says what is to be changed back.
    pub(super) last: &'a Entry,
    pub(super) record: &'a Record,
    /// The last edit of each chain that has gone on since, oldest first.
    pub(super) heads: Vec<&'a Entry>,
}

/// What the store holds now, as far as it can stand in the way.
pub(super) struct Present {
    /// The columns that name each device, by its ID. They are read only if an undo could take a name.
    names: BTreeMap<u64, Image>,
    /// Those of the pollings that the undos need.
    pollings: HashSet<i64>,
}

impl Present {
    pub(super) async fn load(
        transaction: &mut Transaction,
        edits: &[Entry],
    ) -> Result<Present, Fault> {
        let records = edits.iter().filter_map(|it| it.record.as_ref());
        let needed = Vec::from_iter(records.clone().flat_map(Record::needed_pollings));
        let mut rows = Vec::new();
        if records.flat_map(|it| &it.rows).any(takes_name) {
            let sql = format!("SELECT id, {} FROM devices", NAMING.join(", "));
            rows = transaction.query(&sql, &[], Image::read).await?;
        }
        let pollings = select(
            transaction,
            "SELECT id FROM pollings",
            "id",
            Some(&needed),
            Row::get,
        );
        Ok(Present {
            pollings: HashSet::from_iter(pollings.await?),
            names: rows.into_iter().map(|it| (it.id("id"), it)).collect(),
        })
    }

    pub(super) fn has_device(&self, id: u64) -> bool {
        self.names.contains_key(&id)
    }

    /// A name that two devices would have after the undo, and the device that has it now.
    fn collision(&self, record: &Record) -> Option<(String, u64)> {
        let (mut undone, mut wanted) = (HashSet::new(), Vec::new());
        for change in record.rows_of(DEVICES) {
            let id = change.row.id("id");
            if change.effect == Effect::Added || takes_name(change) {
                undone.insert(id);
            }
            match &change.effect {
                Effect::Removed => wanted.push(change.row.clone()),
                _ if takes_name(change) => {
                    wanted.extend(self.names.get(&id).map(|it| change.undone_in(it.clone())));
                }
                _ => {}
            }
        }
        let wanted = HashSet::<_>::from_iter(wanted.iter().flat_map(listings));
        let mut others =
            (self.names.iter()).filter(|(id, _)| !wanted.is_empty() && !undone.contains(id));
        others.find_map(|(id, row)| {
            let (.., name) = listings(row).find(|it| wanted.contains(it))?;
            Some((name.to_owned(), *id))
        })
    }
}

/// Whether undoing the change gives a device a name.
pub(super) fn takes_name(change: &RowChange) -> bool {
    change.table == DEVICES && (change.effect == Effect::Removed || change.changes_any(&NAMING))
}

/// The column, the site and the name of a device in each list that has it.
fn listings(row: &Image) -> impl Iterator<Item = (&str, Option<&str>, &str)> {
    let as_node = (row.integer("is_node") == Some(1)).then_some("name");
    let columns = as_node.into_iter().chain(["network_name"]);
    columns.filter_map(|column| Some((column, row.text("site"), row.text(column)?)))
}

/// Returns the edit that undid the first of `edits`, unless that is in force.
pub(super) fn undone_by(edits: &[Entry]) -> Option<&Entry> {
    let last = last_of_chain(edits);
    ((last.edit.depth - edits[0].edit.depth) % 2 == 1).then_some(last)
}

fn last_of_chain(edits: &[Entry]) -> &Entry {
    let is_of_chain = |it: &&Entry| it.edit.origin == edits[0].edit.origin;
    edits.iter().rfind(is_of_chain).expect("the first one is")
}

/// Judges the first of `edits`, which go on to the latest. The error says why it cannot be undone.
pub(super) fn judge<'a>(edits: &'a [Entry], present: &Present) -> Result<Undoable<'a>, Text> {
    let (edit, last) = (&edits[0].edit, last_of_chain(edits));
    if let Some(undo) = undone_by(edits) {
        return Err(catalogue::edit_already_undone(
            edit.number,
            undo.edit.number,
        ));
    }
    let Some(record) = &last.record else {
        return Err(catalogue::edit_is_irreversible(edit.in_brief()));
    };
    // Two steps of a chain cancel out.
    let mut chains = HashMap::new();
    for it in edits.iter().filter(|it| it.edit.number > last.edit.number) {
        let (has_effect, head) = chains.entry(it.edit.origin).or_insert((false, it));
        (*has_effect, *head) = (!*has_effect, it);
    }
    let mut chains = Vec::from_iter(chains.into_values());
    chains.sort_by_key(|(_, head)| head.edit.number);
    let newest_that = |test: &dyn Fn(&Record, &[u64]) -> bool| {
        let mut edits = chains
            .iter()
            .rev()
            .filter_map(|(has_effect, it)| has_effect.then_some(it));
        let found = edits.find(|it| it.record.iter().any(|record| test(record, &it.ids)));
        found.map(|it| it.edit.in_brief())
    };

    let own = LazyCell::new(|| Footprint::of(record));
    let is_in_the_way = |later: &Record, ids: &[u64]| {
        loses_component(record, later) || intersect(&last.ids, ids) && own.meets(later)
    };
    if let Some(later) = newest_that(&is_in_the_way) {
        return Err(catalogue::edit_overtaken(edit.number, later));
    }
    // Only a tag's copy goes with no edit of its own.
    let is_gone = |id: &u64| !present.pollings.contains(&id.cast_signed());
    if record.needed_pollings().iter().any(is_gone) {
        return Err(catalogue::edit_of_lost_copy(edit.number));
    }
    if let Some((name, holder)) = present.collision(record) {
        let names_holder = |it: &RowChange| {
            it.row.id("id") == holder && (it.effect == Effect::Added || takes_name(it))
        };
        let naming = newest_that(&|it, _| it.rows_of(DEVICES).any(names_holder));
        let problem = catalogue::edit_name_taken(edit.number, name);
        return Err(problem.then(naming.map(catalogue::name_taken_by_edit)));
    }
    Ok(Undoable {
        last,
        record,
        heads: chains.into_iter().map(|(_, head)| head).collect(),
    })
}

/// What an undo would write, indexed.
struct Footprint<'a> {
    by_key: HashMap<(&'static str, Vec<Cell>), &'a RowChange>,
    by_id: HashMap<(&'static str, u64), &'a RowChange>,
    by_parent: HashMap<(&'static str, u64), Vec<&'a RowChange>>,
}

fn edited_rows(record: &Record) -> impl Iterator<Item = &RowChange> {
    record.rows.iter().filter(|it| !it.table().is_measured)
}

impl<'a> Footprint<'a> {
    fn of(record: &'a Record) -> Footprint<'a> {
        let mut by_parent = HashMap::<_, Vec<_>>::new();
        for row in edited_rows(record) {
            // A link to a device that has been removed since waits for that device.
            if row.table != LINKS || row.effect != Effect::Removed {
                (row.parents()).for_each(|it| by_parent.entry(it).or_default().push(row));
            }
        }
        Footprint {
            by_key: edited_rows(record).map(|it| (it.key(), it)).collect(),
            by_id: edited_rows(record).map(|it| (it.as_parent(), it)).collect(),
            by_parent,
        }
    }

    fn meets(&self, later: &Record) -> bool {
        edited_rows(later).any(|row| {
            let mut parents = row.parents().filter_map(|it| self.by_id.get(&it));
            let mut children = self.by_parent.get(&row.as_parent()).into_iter().flatten();
            (self.by_key.get(&row.key())).is_some_and(|own| overlap(own, row))
                || row.effect != Effect::Removed && parents.any(|own| decides(own, row))
                || children.any(|own| decides(row, own))
        })
    }
}

fn loses_component(record: &Record, later: &Record) -> bool {
    let Some(own) = &record.component else {
        return false;
    };
    let takes_it_away = |it: &RowChange| {
        it.row.id("id") == own.device.0 && (it.effect == Effect::Removed || it.is_move())
    };
    let mut others = later.component.iter();
    others.any(|it| it.device == own.device && it.lost.is(own.lost.component()))
        || later.rows_of(DEVICES).any(takes_it_away)
}

/// Whether two ordered lists have an ID in common.
fn intersect(mut one: &[u64], mut other: &[u64]) -> bool {
    while let ([a, after_a @ ..], [b, after_b @ ..]) = (one, other) {
        match a.cmp(b) {
            Ordering::Less => one = after_a,
            Ordering::Greater => other = after_b,
            Ordering::Equal => return true,
        }
    }
    false
}

/// Whether two changes of one row are of the same group of columns.
fn overlap(own: &RowChange, later: &RowChange) -> bool {
    let group = |column: &String| own.table().group_of(column);
    let is_shared = |column| later.changed().iter().any(|it| group(it) == group(column));
    own.changed().is_empty() || later.changed().is_empty() || own.changed().iter().any(is_shared)
}

/// Whether the change of a row decides if the child can exist. Only a node has pollings.
fn decides(parent: &RowChange, child: &RowChange) -> bool {
    parent.changed().is_empty() || child.table == POLLINGS && parent.changes_any(&["is_node"])
}
