//! A field is used where it is read, set, or given as a key.

use proto_index::Item;

use super::Site;
use crate::languages::Form;
use crate::meaning::Meaning;
use crate::schema::is_same;
use proto_index::fold;

impl<'a> Site<'_, '_, 'a> {
    pub(super) fn uses_field(&self, field: Item<'a>) -> bool {
        let is_field =
            |it: &Meaning| matches!(it, Meaning::Generated(found, _) if is_same(*found, field));
        // In Kotlin, a property is not called, but an extension of its name may be.
        let is_called = self.after(1) == "(" && fold(self.after(0)) == fold(&field.name());
        if is_called && self.file.language.is_kotlin() {
            return false;
        }
        if let Some(found) = self.compared(self.after(0)) {
            return is_same(found, field);
        }
        if self.file.language.is_typescript() && self.redeclared().is_some_and(|it| is_field(&it)) {
            return true;
        }
        if let Some(owner) = self.keyed() {
            return is_field(&self.resolver.member(self.file, owner, self.after(0)));
        }
        if !self.is_member()
            && (self.is_declaration()
                || self
                    .file
                    .variables_at(self.after(0), self.at)
                    .any(|it| it.owner.is_none()))
        {
            return false;
        }
        let meaning = self.meaning();
        if !self.is_member() {
            return is_field(&meaning);
        }
        let receiver = || {
            self.resolver
                .value(self.resolver.ending_at(self.file, self.at.wrapping_sub(2)))
        };
        // What TypeScript does not declare is a global, such as `document`.
        let is_global =
            self.file.language.is_typescript() && matches!(meaning, Meaning::Undeclared(_));
        // Its shape may tell what a field holds, and not whose it is.
        let is_open = meaning.is_unknown()
            || self.file.language.is_typescript()
                && matches!(meaning, Meaning::Generated(_, Form::Plain));
        is_field(&meaning)
            || is_open && !is_global && receiver().is_unknown() && self.suggests(field)
    }

    /// What a base type has under the name of this member, as when a class implements a message.
    fn redeclared(&self) -> Option<Meaning<'a>> {
        let (home, owner) = match self.is_member() {
            true => match self
                .resolver
                .value(self.resolver.ending_at(self.file, self.at.wrapping_sub(2)))
            {
                Meaning::Own(home, owner) => (home, owner),
                _ => return None,
            },
            false => (self.file.clone(), self.file.variable_at(self.at)?.owner?),
        };
        self.resolver.inherited(&home, owner, self.after(0))
    }

    /// Whether names alone make it likely that a receiver of unknown type has the field.
    fn suggests(&self, field: Item<'a>) -> bool {
        let Some(message) = field.parent().map(Item::name) else {
            return false;
        };
        let is_known_here = self.mentions(&message) || self.imports(field);
        let is_compound = field.name().contains('_');
        let is_rare = is_compound && self.receiver_name().contains('_');
        if (is_known_here || is_rare) && fold(self.receiver_name()) == fold(&message) {
            return true;
        } else if self
            .file
            .variables(self.after(0))
            .any(|it| it.owner.is_some())
        {
            // One of the file's own types has such a field.
            return false;
        }
        let rivals = self.resolver.schema(self.file).namesakes(field);
        let rivals: Vec<_> = rivals
            .take(64)
            .filter_map(|it| it.parent().map(Item::name))
            .collect();
        let tokens = &self.file.tokens;
        let function = self
            .file
            .function_around(self.at)
            .map_or(0..0, |it| it.name..it.body.end);
        // `Memo.STATE_ACTIVE` shows no memo.
        let is_constant = |at| {
            let word = tokens.text(at);
            tokens.before(at, 1) == "." && word == word.to_uppercase()
        };
        let is_near = |name: &str| {
            function
                .clone()
                .take(4000)
                .any(|at| tokens.text(at) == name && !is_constant(at + 2))
        };
        is_compound
            && (rivals.is_empty() && is_known_here
                || is_near(&message) && !rivals.iter().any(|it| is_near(it)))
    }
}
