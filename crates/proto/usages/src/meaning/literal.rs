//! What the keys within brackets belong to, as in `Memo{Name: …}` or `client.get({name: …})`.

use std::rc::Rc;

use proto_index::Item;

use super::{Meaning, Resolver};
use crate::file::File;
use crate::languages::Form;
use crate::schema::declaration;

impl<'a> Resolver<'_, 'a> {
    /// The message that the brackets at `open` construct, or the service that they implement.
    pub(crate) fn constructed(&self, file: &Rc<File>, open: usize) -> Meaning<'a> {
        let (tokens, previous) = (&file.tokens, open.wrapping_sub(1));
        let outer = || Some(self.constructed(file, tokens.parent(open)?));
        let meaning = self.step(|| match tokens.text(previous) {
            "return" => {
                let result = file.function_around(open)?.result.clone();
                Some(self.type_in(file, result))
            }
            ":" | "=" => {
                let key = open.wrapping_sub(2);
                if let Some(variable) = (open.saturating_sub(24)..open).rev().find_map(|it| {
                    file.variable_at(it).filter(|it| matches!(&it.value, crate::outline::Value::Typed(span) if span.end == previous))
                }) {
                    return Some(self.value_of(file, variable));
                }
                let owner = outer()?;
                // A key of Go's map is no field.
                Some(match self.member(file, owner.clone(), tokens.unquoted(key)) {
                    field @ Meaning::Generated(Item::Field(_), _) => self.value(field),
                    _ if file.language.is_structural => owner,
                    _ => Meaning::Unknown,
                })
            }
            "(" | "," | "[" | "{" => {
                let parent = tokens.parent(open)?;
                let first = (tokens.text(parent) == "(" && previous != parent).then(|| self.expression(file, parent + 1..open));
                match first {
                    Some(described @ Meaning::Generated(Item::Message(_) | Item::Service(_), Form::Plain)) if self.is_type_name(file, parent + 1) => Some(described),
                    _ => outer(),
                }
            }
            _ => Some(match self.ending_at(file, previous) {
                Meaning::Generated(Item::Method(method), _) => {
                    Meaning::Generated(declaration(&method.input().message)?, Form::Plain)
                }
                // A function's named arguments are its own.
                Meaning::Function(..) => Meaning::Foreign,
                other => self.value(other),
            }),
        });
        meaning.unwrap_or(Meaning::Unknown)
    }

    /// Whether the word names a schema or a descriptor, and not a variable that holds a message.
    fn is_type_name(&self, file: &File, at: usize) -> bool {
        file.variables_at(file.tokens.text(at), at).next().is_none()
    }
}
