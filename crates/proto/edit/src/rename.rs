//! Renames a declaration or a package, with every mention of it.

use proto_index::{
    Edit, Form, Item, Mention, Message, Preview, SchemaFile, Shape, camel_case, is_keyword,
};
use proto_syntax::FieldType;

use crate::doubts::Doubts;
use crate::error::{Result, refuse};
use crate::plan::Plan;
use crate::renaming::{Renaming, Survey, check_free, outer, qualified, rewrite};
use crate::subject::Subject;

pub(crate) fn plan(preview: &Preview, subject: &Subject, new_name: &str) -> Result<Plan> {
    let new_name = new_name.trim_start_matches('.');
    match *subject {
        Subject::Item(Item::File(file)) => refuse!(
            "{} is a file, which cannot be renamed here; move its declarations to the new file.",
            file.path()
        ),
        Subject::Item(item) => rename_item(preview, item, simple(new_name, item.scope())?),
        Subject::Oneof(message, position) => rename_oneof(
            preview,
            message,
            position,
            simple(new_name, message.full_name())?,
        ),
        Subject::Package(ref package) => rename_package(preview, package, new_name),
    }
}

/// The new name may be given with the scope that it stays in.
fn simple<'n>(new_name: &'n str, scope: &str) -> Result<&'n str> {
    let (given_scope, name) = new_name.rsplit_once('.').unwrap_or((scope, new_name));
    if !format!(".{scope}").ends_with(&format!(".{given_scope}")) {
        refuse!(
            "A rename stays within `{scope}`: give the name alone, or move it to a file of the other package."
        );
    }
    check_identifier(name)?;
    Ok(name)
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_ascii_digit())
        && name
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_')
}

fn check_identifier(name: &str) -> Result<()> {
    if !is_identifier(name) {
        refuse!(
            "`{name:.100}` is not a name: use ASCII letters, digits and `_`, and no digit first."
        );
    }
    Ok(())
}

fn check_differs(old: &str, new: &str) -> Result<()> {
    if old == new {
        refuse!("It is named `{new}` already.");
    }
    Ok(())
}

/// All that the name of `item` declares: for a group, a message and a field.
pub(crate) fn declared_with(item: Item<'_>) -> Vec<Item<'_>> {
    let items = item.file().items();
    items
        .filter(|it| it.name_span() == item.name_span())
        .collect()
}

fn rename_item(preview: &Preview, item: Item, new_name: &str) -> Result<Plan> {
    let (index, file) = (preview.index(), item.file());
    let old_name = file.syntax().text(item.name_span());
    check_differs(old_name, new_name)?;
    let renamed = declared_with(item);
    let is_group = renamed.len() > 1;
    if is_group && !new_name.starts_with(|it: char| it.is_ascii_uppercase()) {
        refuse!(
            "`{old_name}` is a group, whose name must begin with a capital; its field takes that name in lower case."
        );
    }
    if matches!(item, Item::Message(_) | Item::Enum(_)) && is_keyword(new_name) {
        refuse!("`{new_name}` is a keyword where a type is written; choose another name.");
    }
    let mut plan = Plan::default();
    let mut names = Vec::new();
    for part in &renamed {
        let name = match part {
            Item::Field(_) if is_group => new_name.to_ascii_lowercase(),
            _ => new_name.to_owned(),
        };
        if name != part.name() {
            check_free(index, &qualified(part.protoc_scope(), &name), file)?;
        }
        plan.renamed(&part.name(), &name);
        names.push((
            part.full_name().into_owned(),
            qualified(part.scope(), &name),
        ));
    }
    let renaming = Renaming {
        files: vec![file],
        names,
        destination: None,
    };
    let words = Vec::from_iter(renamed.iter().flat_map(|it| it.spellings()));
    let survey = index.mentions_near(&[file], &words);

    plan.edit(file, Edit::replace(item.name_span(), new_name));
    requalify(&mut plan, preview, &renaming, &survey)?;
    for mention in survey.iter().flat_map(|(_, mentions)| &mentions.found) {
        if let Some(name) = member_name(mention, &renamed, new_name) {
            check_selectable(mention, &name)?;
            for edit in rewrite(mention, &name)? {
                plan.edit(mention.user.file(), edit);
            }
        }
    }
    let holder = match (item, item.parent()) {
        (Item::Field(field), Some(Item::Message(holder))) if !field.is_extension() => Some(holder),
        _ => None,
    };
    Doubts::new(&words, holder).report(&survey, &mut plan);
    Ok(plan)
}

/// protoc allows these names for a field, but CEL cannot select them.
fn check_selectable(mention: &Mention, name: &str) -> Result<()> {
    if matches!(mention.form, Form::Selection) && matches!(name, "in" | "true" | "false" | "null") {
        refuse!(
            "`{name}` is a keyword of CEL, and a rule of `{}` selects this field; choose another name.",
            mention.user.full_name()
        );
    }
    Ok(())
}

/// Adds the edits of qualified names to a plan that has those of the declarations.
fn requalify<'a>(
    plan: &mut Plan,
    preview: &Preview,
    renaming: &Renaming<'a>,
    survey: &Survey<'a>,
) -> Result<()> {
    let after = plan.applied_to(preview)?;
    for (user, edit) in renaming.requalify(survey, after.index())? {
        plan.edit(user.file(), edit);
    }
    Ok(())
}

/// What a field or an enum value that is named alone is to be called, if that changes.
fn member_name(mention: &Mention, renamed: &[Item], new_name: &str) -> Option<String> {
    let is_renamed = |item: Item| {
        (renamed.iter()).any(|it| it.file() == item.file() && it.name_span() == item.name_span())
    };
    let (target, written) = (mention.target, &*mention.written);
    let name = match (mention.form, target) {
        (Form::Member, Item::Value(_)) if is_renamed(target) && !written.is_empty() => {
            new_name.to_owned()
        }
        (Form::Member | Form::Selection | Form::Json, Item::Field(field)) if is_renamed(target) => {
            let is_group = matches!(field.syntax().field_type, FieldType::Group(_));
            let name = match is_group && written == field.name() {
                true => new_name.to_ascii_lowercase(),
                false => new_name.to_owned(),
            };
            match mention.form {
                Form::Json if target.options().iter().any(|it| it.name == "json_name") => {
                    return None;
                }
                Form::Json => camel_case(&name, false),
                _ => name,
            }
        }
        // A delimited field goes by its message's name only while that is its own in other case.
        (Form::Member, Item::Field(field)) => match field.shape() {
            Shape::Group(message) if is_renamed(Item::Message(message)) => {
                field.name().into_owned()
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(name).filter(|name| name != written)
}

/// Nothing that protoc reads can name a oneof, but its new name may hide what others name.
fn rename_oneof(
    preview: &Preview,
    message: Message,
    position: usize,
    new_name: &str,
) -> Result<Plan> {
    let (index, file) = (preview.index(), Item::Message(message).file());
    let span = message.syntax().oneofs[position].name;
    let words = [file.syntax().text(span).to_owned()];
    check_differs(&words[0], new_name)?;
    check_free(index, &qualified(message.full_name(), new_name), file)?;
    let survey = index.mentions_near(&[file], &[]);
    let mut plan = Plan::default();
    plan.renamed(&words[0], new_name);
    plan.edit(file, Edit::replace(span, new_name));
    requalify(&mut plan, preview, &Renaming::default(), &survey)?;
    Doubts::new(&words, Some(message)).report(&survey, &mut plan);
    Ok(plan)
}

fn rename_package(preview: &Preview, package: &str, new_name: &str) -> Result<Plan> {
    new_name.split('.').try_for_each(check_identifier)?;
    check_differs(package, new_name)?;
    let index = preview.index();
    let files = Vec::from_iter(index.all_files().filter(|it| it.package() == package));
    if files.is_empty() {
        refuse!("No file has exactly the package `{package}`; rename each package below it.");
    }
    let mut plan = Plan::default();
    plan.renamed(package, new_name);
    for &file in &files {
        let (true, Some(span)) = (file.is_own(), file.package_span()) else {
            refuse!(
                "{} is in `{package}` too, and is not one of the project's own files.",
                file.path()
            );
        };
        for name in top_level_names(file) {
            check_free(index, &qualified(new_name, &name), file)?;
        }
        plan.edit(file, Edit::replace(span, new_name));
    }
    let words = [package.to_owned()];
    let survey = index.mentions_near(&files, &words);
    let renaming = Renaming {
        files,
        names: vec![(package.to_owned(), new_name.to_owned())],
        destination: None,
    };
    requalify(&mut plan, preview, &renaming, &survey)?;
    Doubts::new(&words, None).report(&survey, &mut plan);
    plan.note(
        "The files' directories and their language options, such as go_package, are as they were.",
    );
    if let Some(below) = index.files().find(|it| outer(it.package()) == package) {
        plan.note(format!(
            "Packages below it, such as `{}`, keep their names.",
            below.package()
        ));
    }
    Ok(plan)
}

fn top_level_names(file: SchemaFile<'_>) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let items = file
        .items()
        .filter(move |it| it.protoc_scope() == file.package());
    items.map(Item::name)
}
