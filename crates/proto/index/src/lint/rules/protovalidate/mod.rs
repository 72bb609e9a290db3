//! `PROTOVALIDATE`: validation rules that do not compile, do not fit their field, or contradict
//! one another.

mod bounds;
mod examples;
mod expressions;
mod field;
mod lengths;
mod message;
mod places;
mod rules;

use std::cell::LazyCell;

use foldhash::HashSet;

use self::places::Places;
use self::rules::{Faults, Rules};
use super::fields_of;
use crate::cel::check::Names;
use crate::lint::linter::Linter;
use crate::schema::Item;
use crate::scope::Wanted;
use crate::validation::Validator;

const FIELD: &str = "buf.validate.field";
const MESSAGE: &str = "buf.validate.message";
const PREDEFINED: &str = "buf.validate.predefined";

pub(in crate::lint) fn check(linter: &mut Linter) {
    let file = linter.file;
    if !file.sees_package("buf.validate", Wanted::Option) {
        return;
    }
    let names = Names::new(file);
    let validator: LazyCell<_> = LazyCell::new(Validator::new);
    for item in file.symbols() {
        if let Item::Message(it) = item {
            judge(linter, item, MESSAGE, |rules| {
                message::check(it, rules, &names)
            });
        }
    }
    for it in fields_of(file) {
        let item = Item::Field(it);
        judge(linter, item, FIELD, |rules| {
            field::check(it, rules, &names, &validator)
        });
        if it.is_extension() {
            judge(linter, item, PREDEFINED, |rules| {
                expressions::check_predefined(it, rules, &names);
            });
        }
    }
}

/// Runs `check` on the value of one option of `item`, and reports each fault once at each place.
fn judge<'a>(
    linter: &mut Linter,
    item: Item<'a>,
    option: &str,
    check: impl FnOnce(&Rules<'_, 'a>),
) {
    let (options, faults) = (item.typed_options(), Faults::default());
    let Some(entries) = options.message(option) else {
        return;
    };
    check(&Rules::new(entries, &faults));
    let faults = faults.into_inner();
    if faults.is_empty() {
        return;
    }
    let (places, mut seen) = (Places::of(item, option), HashSet::default());
    for (path, fault) in &faults {
        let span = places.find(path);
        if seen.insert((span.start, fault)) {
            let (kind, name) = (item.kind().word(), item.name());
            linter.report(span, format!("{kind} `{name}`: {fault}"));
        }
    }
}
