//! Takes a declaration away, and reserves the number and the name of a field or a value.

use foldhash::HashSet;
use proto_index::{Edit, Index, Item, Preview, Reserved, SchemaFile, Target};
use proto_syntax::Edition;

use crate::body::{Body, Kind};
use crate::error::{Result, examples, refuse};
use crate::extent::{Extent, indent_at, line_after, starts_line};
use crate::fix;
use crate::numbering::number;
use crate::plan::{Plan, Planned};
use crate::subject::Subject;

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
    let statements = owner.map_or_else(Vec::new, |it| reservations(it, &members));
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
    for &item in items {
        let mut uses = index.references(&Target::Item(vec![item]));
        uses.retain(|it| {
            it.user.file().path() != file.path()
                || matches!(it.user, Item::File(_))
                || !extent.holds(it.user.name_span().start)
        });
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
    Ok(())
}

/// The statements that reserve what `gone` had, but for what another member has or is reserved.
fn reservations(owner: Item, gone: &[Item]) -> Vec<String> {
    let is_kept = |member: &Item| gone.iter().all(|it| it.name_span() != member.name_span());
    let (kept, reserved): (Vec<_>, _) =
        (owner.members().filter(is_kept).collect(), reserved(owner));
    let is_free = |freed: &i32| {
        (*freed > 0 || matches!(owner, Item::Enum(_)))
            && kept.iter().all(|it| number(*it) != Some(*freed))
            && !reserved.iter().any(|it| covers(it, *freed))
    };
    let numbers = gone.iter().filter_map(|it| number(*it)).filter(is_free);
    let is_quoted = owner.file().syntax().tree().edition < Edition::Edition2023;
    let names = (gone.iter().filter(|it| number(**it).is_some()))
        .map(|it| it.name().into_owned())
        .filter(|name| kept.iter().all(|it| it.name() != *name))
        .filter(|name| !reserved.contains(&Reserved::Name(name.clone())))
        .map(|name| {
            if is_quoted {
                format!("\"{name}\"")
            } else {
                name
            }
        });
    let lists: [Vec<_>; 2] = [numbers.map(|it| it.to_string()).collect(), names.collect()];
    (lists.iter().filter(|it| !it.is_empty()))
        .map(|it| format!("reserved {};", it.join(", ")))
        .collect()
}

pub(crate) fn reserved(owner: Item) -> Vec<Reserved> {
    match owner {
        Item::Message(message) => message.reserved().collect(),
        Item::Enum(enumeration) => enumeration.reserved().collect(),
        _ => Vec::new(),
    }
}

pub(crate) fn covers(reserved: &Reserved, number: i32) -> bool {
    matches!(reserved, Reserved::Numbers { first, last } if (*first..=last.unwrap_or(i32::MAX)).contains(&number))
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
