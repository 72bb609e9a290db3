//! Takes a declaration away, and reserves the number and the name of a field or a value.

use foldhash::HashSet;
use proto_index::{Edit, Index, Item, Preview, SchemaFile, Target};

use crate::body::{Body, Kind};
use crate::error::{Result, examples, refuse};
use crate::extent::{Extent, indent_at, line_after, starts_line};
use crate::numbering::number;
use crate::plan::{Plan, Planned};
use crate::subject::Subject;
use crate::{fix, quoted, reserving};

pub(crate) fn plan<'p>(start: &Preview<'p>, subject: &Subject) -> Result<Planned<'p>> {
    let (Some(file), Some(extent)) = (subject.file(), Extent::of_subject(subject)) else {
        refuse!("Only a declaration can be removed, not a file or a package.");
    };
    let owner = match *subject {
        Subject::Item(item) => item.parent(),
        Subject::Oneof(message, _) => Some(Item::Message(message)),
        Subject::Package(_) => None,
    };
    let is_inside = |item: &Item| extent.holds(item.name_span().start);
    let members: Vec<_> = owner
        .iter()
        .flat_map(|it| it.members())
        .filter(is_inside)
        .collect();
    // The members of a nested type can be named only by way of that type.
    let gone: Vec<_> = file
        .symbols()
        .filter(is_inside)
        .chain(members.clone())
        .collect();
    check_unused(
        start.index(),
        &gone,
        file,
        extent,
        "Remove or change those first.",
    )?;

    let (source, mut plan) = (file.syntax().source(), Plan::default());
    let body = Body::of(file, owner.map(Extent::of));
    let outer = body.statement_at(extent.code.start).unwrap_or(extent);
    // Neither a oneof nor an `extend` may be left empty.
    let has_other_members = outer.code != extent.code && {
        let inner = Body::of(file, Some(outer));
        let is_other = |it: &&Extent| it.code != extent.code && it.code.end - it.code.start > 1;
        (inner.statements.iter().filter(is_other)).any(|it| inner.kind(*it) == Kind::Member)
    };
    let statements = owner.map_or_else(Vec::new, |owner| {
        let kept: Vec<_> = owner.members().filter(|it| !is_inside(it)).collect();
        reserving::for_members(owner, &kept, &members)
    });
    let separator = match starts_line(source, outer.code.start) {
        true => format!("\n{}", indent_at(source, outer.code.start)),
        false => " ".to_owned(),
    };
    let reserved = statements.join(&separator);
    match (has_other_members, statements.is_empty()) {
        (false, true) => plan.edit(file, Edit::replace(outer.removal(file), "")),
        (false, false) => plan.edit(file, Edit::replace(outer.commented, reserved)),
        (true, _) => plan.edit(file, Edit::replace(extent.removal(file), "")),
    }
    if has_other_members && !statements.is_empty() {
        let reserved = statements.join(&separator);
        let is_last = line_after(source, outer.commented.end).trim().is_empty();
        let edit = match is_last && separator != " " {
            true => Edit::insert(outer.commented.end, separator + &reserved),
            false => Edit::insert(outer.code.end, format!(" {}", statements.join(" "))),
        };
        plan.edit(file, edit);
    }
    if let Some(owner @ Item::Enum(_)) = owner {
        drop_idle_allow_alias(&mut plan, owner, &body, extent);
    }
    fix::drop_unused_imports(Planned::of(start).then(plan)?)
}

/// Refuses if anything outside `extent` of `file` uses one of `items`.
pub(crate) fn check_unused(
    index: &Index,
    items: &[Item],
    file: SchemaFile,
    extent: Extent,
    remedy: &str,
) -> Result<()> {
    let is_kept = |user: Item| {
        user.file().path() != file.path()
            || matches!(user, Item::File(_))
            || !extent.holds(user.name_span().start)
    };
    for &item in items {
        let mut uses = index.references(&Target::Item(vec![item]));
        uses.retain(|it| is_kept(it.user));
        if !uses.is_empty() {
            let users = uses.iter().map(|it| {
                format!(
                    "{} ({}:{})",
                    it.user.full_name(),
                    it.user.file().path(),
                    it.line()
                )
            });
            refuse!(
                "`{}` is used by {}. {remedy}",
                item.full_name(),
                examples(users, ", ")
            );
        }
    }
    quoted::check_not_selected(file, items, is_kept)
}

/// protoc refuses the option in an enum that has no alias.
fn drop_idle_allow_alias(plan: &mut Plan, enumeration: Item, body: &Body, gone: Extent) {
    let (file, mut seen) = (enumeration.file(), HashSet::default());
    let mut kept = (enumeration.members()).filter(|it| !gone.holds(it.name_span().start));
    if kept.any(|it| !seen.insert(number(it))) {
        return;
    }
    for statement in &body.statements {
        let tokens = file.syntax().spans_from(statement.code.start).take(2);
        if tokens
            .map(|it| file.syntax().text(it))
            .eq(["option", "allow_alias"])
        {
            let mut span = statement.removal(file);
            if statement.code.start < gone.code.start {
                span.end = span.end.min(gone.commented.start);
            }
            plan.edit(file, Edit::replace(span, ""));
        }
    }
}
