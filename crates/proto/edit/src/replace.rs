//! Puts other text in the place of a declaration.

use foldhash::HashSet;
use proto_index::{Edit, Item, Preview};

use crate::error::{Result, refuse};
use crate::extent::{Extent, indent_at, indent_unit, line_after};
use crate::numbering::{Earlier, number};
use crate::plan::{Plan, Planned};
use crate::snippet::{Holds, Snippet};
use crate::subject::Subject;
use crate::{damage, fix, insert, quoted, remove, reserving};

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
    if let Subject::Item(item @ Item::Field(_)) = *subject
        && let Some(holder) = item.parent()
    {
        snippet.check_is_part_of(holder)?;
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
    let renamed = new_name.as_deref().map(|new| (&*old_name, new));
    // The old reservations come back first, so that no new member is numbered into them.
    let planned = Planned::of(start).then(plan)?;
    let planned = reserving::add(planned, file, renamed, reserving::for_dropped_reservations)?;
    let earlier = Earlier::of(file, renamed);
    let mut planned = insert::complete(planned, file.path(), &snippet, &earlier)?;
    if let Some(after) =
        (planned.preview.index().file_at(file.path())).filter(|it| !it.has_syntax_error())
    {
        let names: HashSet<_> = after.items().map(Item::full_name).collect();
        let is_inside = |it: &Item| extent.holds(it.name_span().start);
        let mut gone: Vec<_> = file.items().filter(is_inside).collect();
        gone.retain(|it| !names.contains(&it.full_name()));
        let remedy = "To change a name everywhere, use rename.";
        remove::check_unused(start.index(), &gone, file, extent, remedy)?;
        planned.dropped = reserving::dropped(file, after, renamed);
    }
    quoted::check(&mut planned, file.path())?;
    let planned = reserving::add(planned, file, renamed, reserving::for_dropped_members)?;
    fix::drop_unused_imports(planned)
}
