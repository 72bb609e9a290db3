//! Constants that only what they are compared with explains, such as Java's `case ACTIVE:`.

use proto_index::Item;

use super::Site;
use crate::lexer::Kind;
use crate::meaning::Meaning;

impl<'a> Site<'_, '_, 'a> {
    /// What the `switch` around it tests, if it is one of the labels.
    pub(super) fn subject(&self) -> Option<Meaning<'a>> {
        let tokens = &self.file.tokens;
        let mut distances = (1..64).step_by(2);
        let lead = distances.find(|it| self.before(*it) != ",")?;
        if self.before(lead) != "case" || !matches!(self.after(1), ":" | "->" | ",") {
            return None;
        }
        let close = tokens.parent(self.at)?.wrapping_sub(1);
        Some(
            self.resolver
                .value(self.resolver.ending_at(self.file, close)),
        )
    }

    /// The member called `name` of the enum or the oneof that it is compared with. A string may
    /// also be given to a key.
    pub(super) fn compared(&self, name: &str) -> Option<Item<'a>> {
        let (tokens, resolver) = (&self.file.tokens, self.resolver);
        let other = match (self.before(2), self.before(1)) {
            _ if tokens.kind(self.at) == Kind::Word => self.subject()?,
            ("==" | "!=", "=") => resolver.ending_at(self.file, self.at.wrapping_sub(3)),
            (_, "==" | "!=") => resolver.ending_at(self.file, self.at.wrapping_sub(2)),
            (key, ":") => {
                let owner = resolver.constructed(self.file, tokens.parent(self.at)?);
                resolver.member(self.file, owner, key)
            }
            _ => self.subject()?,
        };
        match resolver.value(other) {
            Meaning::Generated(owner, _) => Some(resolver.schema(self.file).member(owner, name)?.0),
            // An alias such as `keyof typeof State`.
            alias @ Meaning::Own(..) if self.file.language.is_typescript() => {
                match resolver.member(self.file, alias, name) {
                    Meaning::Generated(value @ Item::Value(_), _) => Some(value),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
