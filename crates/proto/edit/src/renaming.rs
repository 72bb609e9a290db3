//! A change of full names, and what it makes of each mention. A rename, a move and a change of
//! package are all one.

use std::borrow::Cow;

use proto_index::{Edit, Form, Index, Item, Mention, Mentions, SchemaFile, Use, is_keyword};

use crate::error::{Result, refuse};

/// What each of some files names.
pub(crate) type Survey<'a> = [(SchemaFile<'a>, Mentions<'a>)];

#[derive(Default)]
pub(crate) struct Renaming<'a> {
    /// Those that declare what is renamed.
    pub(crate) files: Vec<SchemaFile<'a>>,
    /// Old and new full names. What is inside each goes with it.
    pub(crate) names: Vec<(String, String)>,
    /// The path of the file that it goes to, if it moves.
    pub(crate) destination: Option<&'a str>,
}

impl<'a> Renaming<'a> {
    /// `None` if `item` is not affected.
    pub(crate) fn new_name(&self, item: Item) -> Option<String> {
        if !self.files.iter().any(|file| *file == item.file()) {
            return None;
        }
        let name = match item {
            Item::File(file) => file.package().into(),
            _ => item.full_name(),
        };
        self.names.iter().find_map(|(old, new)| {
            let rest = name.strip_prefix(old)?;
            (rest.is_empty() || rest.starts_with('.')).then(|| format!("{new}{rest}"))
        })
    }

    /// The path of the file that has `item` afterwards.
    pub(crate) fn home(&self, item: Item<'a>) -> &'a str {
        (self.destination.filter(|_| self.new_name(item).is_some())).unwrap_or(item.file().path())
    }

    fn new_scope(&self, item: Item<'a>) -> Cow<'a, str> {
        match (item, self.new_name(item)) {
            (_, None) => item.protoc_scope().into(),
            (Item::File(_), Some(package)) => package.into(),
            (Item::Value(_), Some(name)) => outer(outer(&name)).to_owned().into(),
            (_, Some(name)) => outer(&name).to_owned().into(),
        }
    }

    /// The edits that keep each qualified name's meaning, with the declaration that each is in.
    /// `after` has the declarations changed and the imports that they need.
    pub(crate) fn requalify(
        &self,
        survey: &Survey<'a>,
        after: &Index,
    ) -> Result<Vec<(Item<'a>, Edit)>> {
        let mut edits = Vec::new();
        for mention in survey.iter().flat_map(|(_, mentions)| &mentions.found) {
            let home = self.home(mention.user);
            let file =
                (after.file_at(home)).or_else(|| after.all_files().find(|it| it.path() == home));
            // A file that nothing imports any more has no say.
            let Some(file) = file else { continue };
            if let Some(name) = self.respell(mention, file)? {
                edits.extend(
                    rewrite(mention, &name)?
                        .into_iter()
                        .map(|it| (mention.user, it)),
                );
            }
        }
        Ok(edits)
    }

    /// `file` is the one that has the mention afterwards.
    fn respell(&self, mention: &Mention<'a>, file: SchemaFile) -> Result<Option<String>> {
        let (old, written) = (mention.target.full_name(), &*mention.written);
        let new = self.new_name(mention.target).map_or(old.clone(), Cow::from);
        let dot = if written.starts_with('.') { "." } else { "" };
        let name = match mention.form {
            Form::Member | Form::Selection | Form::Json => return Ok(None),
            Form::InPackage if written.len() < old.len() => {
                let relative = new
                    .strip_prefix(file.package())
                    .and_then(|it| it.strip_prefix('.'));
                relative.unwrap_or(&new).to_owned()
            }
            Form::InPackage | Form::Full { .. } => format!("{dot}{new}"),
            Form::Scoped { beside, usage } => {
                self.respell_scoped(mention, &new, file, beside, usage)?
            }
        };
        Ok(Some(name).filter(|name| name != written))
    }

    fn respell_scoped(
        &self,
        mention: &Mention<'a>,
        new: &str,
        file: SchemaFile,
        beside: Item<'a>,
        usage: Use,
    ) -> Result<String> {
        let (old, written) = (mention.target.full_name(), &*mention.written);
        let (scope, home) = (self.new_scope(beside), self.home(mention.target));
        let is_target = |it: &Item| it.full_name() == new && it.file().path() == home;
        let means_it = |name: &str| {
            file.meaning(&scope, name, usage)
                .is_some_and(|it| is_target(&it))
        };
        if old == new && means_it(written) {
            return Ok(written.to_owned());
        }
        // A name keeps its style: as many qualifiers as it had are left out, so a rename can be undone.
        let left_out = old.strip_suffix(written).unwrap_or_default();
        let alike = match written.strip_prefix('.') {
            Some(_) => Some(format!(".{new}")),
            None if self.destination.is_some() => None,
            None => new.strip_prefix(left_out).map(str::to_owned),
        };
        let unchanged = (!left_out.is_empty()).then(|| written.to_owned());
        let is_readable = |name: &str| !name.split('.').next().is_some_and(is_keyword);
        let mut candidates = unchanged
            .into_iter()
            .chain(alike.filter(|it| is_readable(it)));
        if let Some(name) = candidates.find(|name| means_it(name)) {
            return Ok(name);
        }
        // A name that protoc does not find now, and that this does not concern, is left to the check.
        let before = mention
            .user
            .file()
            .meaning(beside.protoc_scope(), written, usage);
        if before.is_none() && old == new && self.new_name(mention.user).is_none() {
            return Ok(written.to_owned());
        }
        match file
            .meaning("", &format!(".{new}"), usage)
            .filter(is_target)
        {
            Some(target) => Ok(file.spelling(&scope, target, usage)),
            None => refuse!(
                "{} could no longer name `{new}` of {home}, which `{}` uses.",
                file.path(),
                mention.user.full_name()
            ),
        }
    }
}

/// The scope that a full name is in.
pub(crate) fn outer(full_name: &str) -> &str {
    full_name.rsplit_once('.').map_or("", |(scope, _)| scope)
}

pub(crate) fn qualified(scope: &str, name: &str) -> String {
    match scope {
        "" => name.to_owned(),
        _ => format!("{scope}.{name}"),
    }
}

/// Writes `name` for the mention. Blanks and comments between its parts stay if the parts pair up.
pub(crate) fn rewrite(mention: &Mention, name: &str) -> Result<Vec<Edit>> {
    let (file, span) = (mention.user.file(), mention.span);
    let syntax = file.syntax();
    if !file.is_own() {
        refuse!(
            "{}:{} names `{}`, and is not one of the project's own files, so it cannot be changed.",
            file.path(),
            syntax.line(span.start),
            mention.target.full_name()
        );
    }
    let text = syntax.text(span);
    let parts = || mention.written.split('.').zip(name.split('.'));
    let is_paired = mention.written.split('.').count() == name.split('.').count()
        && parts().all(|(old, new)| old.is_empty() == new.is_empty());
    // A quote is in a name that goes on in the next string.
    if text == mention.written || !is_paired || text.contains(['"', '\'']) {
        return Ok(vec![Edit::replace(span, name)]);
    }
    let words = syntax
        .spans_from(span.start)
        .filter(|it| syntax.text(*it) != ".");
    let edits = (parts().filter(|(old, _)| !old.is_empty()).zip(words))
        .filter(|((old, new), _)| old != new)
        .map(|((_, new), word)| Edit::replace(word, new));
    Ok(edits.collect())
}

/// Refuses a full name that is taken in `file`, or in a file that is compiled with it.
pub(crate) fn check_free(index: &Index, full_name: &str, file: SchemaFile) -> Result<()> {
    // Files under other import roots are compiled apart, and may well have namesakes.
    let is_rival = |other: SchemaFile| !other.is_listed() || root_of(other) == root_of(file);
    match index.holders_of(full_name).find(|it| is_rival(it.file)) {
        Some(it) => refuse!(
            "`{full_name}` is already {}, at {}:{}.",
            it.kind,
            it.file.path(),
            it.line
        ),
        None => Ok(()),
    }
}

fn root_of(file: SchemaFile<'_>) -> Option<&str> {
    file.path().strip_suffix(file.name())
}
