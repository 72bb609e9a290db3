//! Moves a declaration to the top level of another file.

mod features;
mod header;
mod imports;
mod text;

use proto_index::{Edit, Item, Mention, Preview, SchemaFile, statement};

use self::header::Header;
use self::imports::Imports;
use self::text::Cutting;
use crate::destination::Destination;
use crate::doubts::Doubts;
use crate::error::{Result, refuse};
use crate::plan::Plan;
use crate::rename::declared_with;
use crate::renaming::{Renaming, Survey, check_free, qualified};
use crate::subject::Subject;

/// Where the declaration goes.
enum Home<'a> {
    Existing(SchemaFile<'a>),
    New(Header<'a>),
}

struct Move<'a, 's> {
    item: Item<'a>,
    cutting: Cutting<'a>,
    home: Home<'a>,
    path: &'a str,
    survey: &'s Survey<'a>,
    imports: Imports<'a, 's>,
}

pub(crate) fn plan(preview: &Preview, subject: &Subject, to: &Destination) -> Result<Plan> {
    let (index, item) = (preview.index(), movable(subject)?);
    let source = item.file();
    let (home, path, name) = match to {
        Destination::Existing(file) => (Home::Existing(*file), file.path(), file.name()),
        Destination::New { path, name } => (
            Home::New(Header::new(index, source, path, name)),
            &**path,
            &**name,
        ),
    };
    let (existing, package) = match &home {
        Home::Existing(file) => (Some(*file), file.package()),
        Home::New(header) => (None, &*header.package),
    };
    if existing == Some(source) && item.protoc_scope() == package {
        refuse!("`{}` is in {path} already.", item.full_name());
    }
    features::check_alike(item, existing)?;
    if item.protoc_scope() != package {
        let values = item.members().filter(|it| matches!(it, Item::Value(_)));
        for declared in [item].into_iter().chain(values) {
            check_free(
                index,
                &qualified(package, &declared.name()),
                existing.unwrap_or(source),
            )?;
        }
    }
    let (old_name, new_name) = (
        item.full_name().into_owned(),
        qualified(package, &item.name()),
    );
    let renaming = Renaming {
        files: vec![source],
        names: vec![(old_name.clone(), new_name.clone())],
        destination: Some(path),
    };
    let files = Vec::from_iter([source].into_iter().chain(existing));
    let survey = index.mentions_near(&files, &item.spellings());
    check_resolved(&survey, &renaming)?;

    let copied = match &home {
        Home::New(header) => Vec::from_iter(header.features()),
        Home::Existing(_) => Vec::new(),
    };
    let is_copied = |it: &Mention| {
        it.user.file() == source
            && copied
                .iter()
                .any(|span| statement::holds(*span, it.span.start))
    };
    let imports = Imports::new(&survey, &renaming, (path, name), is_copied);
    let change = Move {
        item,
        cutting: Cutting::of(item),
        home,
        path,
        survey: &survey,
        imports,
    };
    let after = change.plan(Vec::new())?.applied_to(preview)?;
    change.imports.check_acyclic(after.index())?;
    let mut plan = change.plan(renaming.requalify(&survey, after.index())?)?;

    if old_name != new_name {
        plan.renamed(&old_name, &new_name);
        // A comment that has the name alone is still right.
        let doubts = Doubts {
            words: &[item.name().into_owned()],
            words_in_comments: &[old_name],
            holder: None,
        };
        // The lines are to be those of the moved text.
        if !doubts.notes(&survey).is_empty() {
            let after = plan.applied_to(preview)?;
            doubts.report(&after.index().mentions_near(&[], doubts.words), &mut plan);
        }
    }
    if existing != Some(source) && source.symbols().all(|it| renaming.new_name(it).is_some()) {
        plan.note(format!(
            "{} declares nothing now, and was left in place.",
            source.path()
        ));
    }
    Ok(plan)
}

fn movable<'a>(subject: &Subject<'a>) -> Result<Item<'a>> {
    let name = subject.name();
    match *subject {
        Subject::Item(item) if declared_with(item).len() > 1 => {
            refuse!("`{name}` is a group, whose message and field cannot be parted.")
        }
        Subject::Item(item @ (Item::Message(_) | Item::Enum(_) | Item::Service(_))) => Ok(item),
        Subject::Item(item @ Item::Field(field)) if field.is_extension() => Ok(item),
        _ => refuse!(
            "`{name}` cannot be moved alone. Move a message, an enum, a service or an extension."
        ),
    }
}

/// Without a name's declaration, neither its import nor its spelling in another scope is known.
fn check_resolved<'a>(survey: &Survey<'a>, renaming: &Renaming<'a>) -> Result<()> {
    let mut unresolved = survey.iter().flat_map(|(_, mentions)| &mentions.unresolved);
    match unresolved.find(|it| !it.is_quoted && renaming.new_name(it.user).is_some()) {
        Some(it) => refuse!(
            "`{}` at {}:{} is not found, so the import that it needs is not known. Mend that first.",
            it.written,
            it.user.file().path(),
            it.user.file().syntax().line(it.span.start)
        ),
        None => Ok(()),
    }
}

impl<'a> Move<'a, '_> {
    /// `respelled` has the edits of names, each with the declaration that it is in.
    fn plan(&self, respelled: Vec<(Item<'a>, Edit)>) -> Result<Plan> {
        let (source, mut plan) = (self.item.file(), Plan::default());
        let mut inside = Vec::new();
        for (user, edit) in respelled {
            let is_item = user.file() == source && user.name_span() == self.item.name_span();
            match is_item || user.is_inside(self.item) {
                true => inside.push(edit),
                false => plan.edit(user.file(), edit),
            }
        }
        let mut removal = self.cutting.removal;
        for &(file, _) in self.survey {
            let change = self.imports.change(file.path(), Some(file));
            if !file.is_own() && !change.added.is_empty() {
                refuse!(
                    "{} uses `{}`, and belongs to a dependency, so its imports cannot be changed.",
                    file.path(),
                    self.item.full_name()
                );
            }
            for edit in file.import_edits(&change.added, &change.dropped) {
                // The last import and the first declaration may both take the blank line between them.
                if file == source && edit.span.start <= removal.start {
                    removal.start = removal.start.max(edit.span.end);
                }
                plan.edit(file, edit);
            }
        }
        plan.edit(source, Edit::replace(removal, ""));
        let text = self.cutting.text(inside);
        match &self.home {
            Home::Existing(file) => plan.edit(*file, text::appended(*file, &text)),
            Home::New(header) => {
                let imports = self.imports.change(self.path, None).added;
                plan.create(
                    self.path,
                    (header.text(&imports) + &text).replace("\r\n", "\n"),
                );
                header.note().into_iter().for_each(|note| plan.note(note));
            }
        }
        Ok(plan)
    }
}
