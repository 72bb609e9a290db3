//! Puts other text in the place of a declaration.

use foldhash::HashSet;
use proto_index::{Edit, Item, Preview, Reserved, SchemaFile};

use crate::error::{Result, examples, refuse};
use crate::extent::{Extent, indent_at, indent_unit, line_after};
use crate::numbering::{Earlier, number};
use crate::plan::{Plan, Planned};
use crate::snippet::{Holds, Snippet};
use crate::subject::Subject;
use crate::{damage, fix, insert, remove};

pub(crate) fn plan<'p>(start: &Preview<'p>, subject: &Subject, text: &str) -> Result<Planned<'p>> {
    let (Some(file), Some(extent)) = (subject.file(), Extent::of_subject(subject)) else {
        refuse!("Only a declaration can be replaced, not a file or a package.");
    };
    let holds = match *subject {
        Subject::Item(Item::Value(_)) => Holds::Values,
        Subject::Item(Item::Method(_)) => Holds::Other,
        Subject::Item(item) if item.parent().is_none() && number(item).is_none() => Holds::Other,
        _ => Holds::Fields,
    };
    let snippet = Snippet::read(text, holds)?;
    if snippet.is_empty() {
        refuse!("text has only imports. Give the whole new declaration.");
    }
    match *subject {
        Subject::Item(item) => damage::check_bounded(item, extent.code)?,
        _ => damage::check_intact(file, Some(extent.code))?,
    }

    let source = file.syntax().source();
    let mut span = match snippet.has_comments() {
        true => extent.commented,
        false => extent.code,
    };
    let indent = indent_at(source, span.start);
    let mut text = snippet.laid_out(indent, indent_unit(file));
    // A comment at the end of the text must not swallow what shares the line.
    let rest = line_after(source, span.end);
    if snippet.has_comments() && !rest.trim().is_empty() {
        span.end += (rest.len() - rest.trim_start().len()) as u32;
        text = format!("{text}\n{indent}");
    }
    let mut plan = Plan::default();
    plan.edit(file, Edit::replace(span, text));

    let old_name = subject.name();
    let new_name = match &snippet.names[..] {
        [word] if word != subject.word() => {
            let scope = &old_name[..old_name.len() - subject.word().len()];
            Some(format!("{scope}{word}"))
        }
        _ => None,
    };
    let earlier = Earlier::of(file, new_name.as_deref().map(|new| (&*old_name, new)));
    let planned = Planned::of(start).then(plan)?;
    let mut planned = insert::complete(planned, file.path(), &snippet, &earlier)?;
    if let Some(after) =
        (planned.preview.index().file_at(file.path())).filter(|it| !it.has_syntax_error())
    {
        let names: HashSet<_> = after.items().map(Item::full_name).collect();
        let is_inside = |it: &Item| extent.holds(it.name_span().start);
        let old: Vec<_> = file.items().filter(is_inside).collect();
        let mut gone = old.clone();
        gone.retain(|it| !names.contains(&it.full_name()));
        let remedy = "To change a name everywhere, use rename.";
        remove::check_unused(start.index(), &gone, file, extent, remedy)?;
        planned.notes.extend(unreserved(&old, after));
    }
    fix::drop_unused_imports(planned)
}

/// A note on those of the `old` fields and values whose numbers are now free.
fn unreserved(old: &[Item], after: SchemaFile) -> Option<String> {
    let freed = old.iter().filter_map(|&member| {
        if matches!(member, Item::Field(field) if field.is_extension()) {
            return None;
        }
        let (freed, owner) = (number(member)?, member.parent()?.full_name());
        let owner = after.symbols().find(|it| it.full_name() == owner)?;
        let is_reserved = |it: &Reserved| remove::covers(it, freed);
        let is_taken = remove::reserved(owner).iter().any(is_reserved)
            || owner.members().any(|it| number(it) == Some(freed));
        (!is_taken).then(|| format!("{} = {freed}", member.name()))
    });
    let freed = examples(freed, ", ");
    (!freed.is_empty())
        .then(|| format!("the text drops {freed}; insert `reserved` for each, as remove would"))
}
