//! Guards the names in routes and CEL rules, which no compiler reads.

use proto_index::{Field, Index, Item, SchemaFile, Shape, Target, Type};

use crate::error::{Result, examples, refuse};
use crate::plan::Planned;
use crate::verdict::with_importers;

/// Refuses if a string in the file at `path`, or one that leads through a field of it that has
/// another type now, has come to name what is not there.
pub(crate) fn check(planned: &mut Planned, path: &str) -> Result<()> {
    let (before, after) = (planned.preview.on_disk(), planned.preview.index());
    let Some(file) = after.file_at(path) else {
        return Ok(());
    };
    let retyped = (before.file_at(path)).map_or_else(Vec::new, |old| retyped(old, file));
    let files = match retyped.is_empty() {
        true => vec![file],
        false => with_importers([file]).into_values().collect(),
    };
    let faults = files.into_iter().flat_map(|it| new_faults(before, it));
    let faults = examples(faults, " | ");
    if !faults.is_empty() {
        refuse!("Nothing was changed, since the edit would break a route or a rule: {faults}.");
    }
    // The types in a CEL expression are not checked.
    for field in retyped {
        let uses = after.references(&Target::Item(vec![field]));
        let places = (uses.iter()).map(|it| format!("{}:{}", it.user.file().path(), it.line()));
        let places = examples(places, ", ");
        if !places.is_empty() {
            let name = field.name();
            (planned.notes).push(format!(
                "`{name}` has another type now, which may break the rules and routes at {places}"
            ));
        }
    }
    Ok(())
}

fn new_faults(before: &Index, file: SchemaFile) -> Vec<String> {
    let mut faults = file.mentions().faults;
    if let Some(old) = before.file_at(file.path()).filter(|_| !faults.is_empty()) {
        for (_, known) in old.mentions().faults {
            if let Some(position) = faults.iter().position(|it| it.1 == known) {
                faults.remove(position);
            }
        }
    }
    let line = |offset| file.syntax().line(offset);
    (faults.iter())
        .map(|(span, fault)| format!("{}:{}: {fault}", file.path(), line(span.start)))
        .collect()
}

/// The fields of `new` that `old` has with another type.
fn retyped<'a>(old: SchemaFile, new: SchemaFile<'a>) -> Vec<Item<'a>> {
    let typed = |item: Item| match item {
        Item::Field(field) => Some((item.full_name().into_owned(), type_of(field))),
        _ => None,
    };
    let earlier: foldhash::HashMap<_, _> = old.items().filter_map(typed).collect();
    let differs = |(name, held)| earlier.get(&name).is_some_and(|it| *it != held);
    (new.items().filter(|it| typed(*it).is_some_and(differs))).collect()
}

fn type_of(field: Field) -> (bool, Vec<String>) {
    let types = match field.shape() {
        Shape::Plain(held) => vec![held],
        Shape::Group(message) => vec![Type::Message(message)],
        Shape::Map { key, value } => vec![key, value],
    };
    let names = types.iter().map(|it| it.name().to_owned());
    (field.is_repeated(), names.collect())
}

/// Refuses if a CEL rule selects the name of one of the fields in `gone` from a value of unknown
/// type, where that value could be theirs. `is_kept` says whether a rule outlasts the edit.
pub(crate) fn check_not_selected(
    file: SchemaFile,
    gone: &[Item],
    is_kept: impl Fn(Item) -> bool,
) -> Result<()> {
    let fields = gone.iter().filter(|it| matches!(it, Item::Field(_)));
    let selections: Vec<_> = fields.map(|it| format!(".{}", it.name())).collect();
    for user in with_importers([file]).into_values() {
        let source = user.syntax().source();
        if !selections.iter().any(|it| source.contains(it)) {
            continue;
        }
        for name in user.mentions().unresolved {
            let start = name.span.start;
            if name.is_quoted
                && is_kept(name.user)
                && source[..start as usize].ends_with('.')
                && selections.iter().any(|it| it[1..] == name.written)
            {
                refuse!(
                    "`{}` may be used by the rule at {}:{}, which selects that name from a value of unknown type. Change that rule first, or edit by hand.",
                    name.written,
                    user.path(),
                    user.syntax().line(start)
                );
            }
        }
    }
    Ok(())
}
