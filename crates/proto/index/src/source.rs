//! One parsed file with the full names that it declares: all that does not depend on other files,
//! and so outlives their edits.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use proto_syntax::{File, MessageId, Span};

use crate::ReadError;
use crate::resolver::Names;
use crate::search::SearchText;

/// A long name is repeated in the full name of everything under it, so these need their own limit.
const MAX_NAME_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Declared {
    Message(MessageId),
    Enum(u32),
    Service(u32),
    Extension { extend: u32, field: u32 },
}

pub(crate) struct Symbol {
    pub(crate) declared: Declared,
    pub(crate) hash: u64,
    /// That of the last part of its name.
    pub(crate) short_hash: u32,
    name: Range<u32>,
}

pub(crate) struct Source {
    pub(crate) syntax: File,
    /// Some bytes were not valid in the project's encoding.
    pub(crate) garbled: bool,
    pub(crate) has_utf8_mark: bool,
    pub(crate) package: String,
    /// In the order of the tree's imports.
    pub(crate) imports: Vec<String>,
    /// Messages, then enums, services and extensions, each in the order of the tree.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) declared: OnceLock<Names>,
    pub(crate) search_text: OnceLock<SearchText>,
    /// The positions of the symbols, by the hashes of their own and their members' names.
    pub(crate) symbols_by_part: OnceLock<Box<[(u32, u32)]>>,
    /// The hashes of the words in its options, in order.
    pub(crate) option_words: OnceLock<Box<[u32]>>,
    /// The symbols' full names, one to a line.
    names: String,
    lowercase_names: OnceLock<String>,
}

pub(crate) fn hash_name(full_name: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(full_name)
}

impl Source {
    pub(crate) fn parse(text: String, garbled: bool) -> Result<Source, ReadError> {
        let syntax = proto_syntax::parse(text);
        let tree = syntax.tree();
        let package = tree
            .package
            .map(|name| syntax.name(name).into_owned())
            .unwrap_or_default();
        let imports = tree
            .imports
            .iter()
            .map(|import| syntax.string(import.path))
            .collect();

        let mut symbols: Vec<Symbol> = Vec::new();
        let mut names = String::new();
        for (declared, parent, name) in declarations(&syntax) {
            let start = names.len();
            match parent {
                Some(parent) => names.extend_from_within(symbols[parent as usize].range()),
                None => names.push_str(&package),
            }
            if names.len() > start {
                names.push('.');
            }
            names.push_str(syntax.text(name));
            if let Declared::Extension { extend, field } = declared
                && let proto_syntax::FieldType::Group(_) =
                    tree.extends[extend as usize].fields[field as usize].field_type
            {
                let field_name = names.len() - syntax.text(name).len();
                names[field_name..].make_ascii_lowercase();
            }
            if names.len() > MAX_NAME_BYTES {
                return Err(ReadError::NamesTooLong);
            }
            symbols.push(Symbol {
                declared,
                hash: hash_name(&names[start..]),
                short_hash: hash_name(&names[names.len() - syntax.text(name).len()..]) as u32,
                name: start as u32..names.len() as u32,
            });
            names.push('\n');
        }
        symbols.shrink_to_fit();
        names.shrink_to_fit();
        Ok(Source {
            syntax,
            garbled,
            has_utf8_mark: false,
            package,
            imports,
            symbols,
            declared: OnceLock::new(),
            search_text: OnceLock::new(),
            symbols_by_part: OnceLock::new(),
            option_words: OnceLock::new(),
            names,
            lowercase_names: OnceLock::new(),
        })
    }

    pub(crate) fn full_name(&self, symbol: &Symbol) -> &str {
        &self.names[symbol.range()]
    }

    pub(crate) fn lowercase_name(&self, symbol: &Symbol) -> &str {
        &self.lowercase_names()[symbol.range()]
    }

    /// Every full name in lower case, so that one search can rule out the whole file.
    pub(crate) fn lowercase_names(&self) -> &str {
        (self.lowercase_names).get_or_init(|| self.names.to_ascii_lowercase())
    }

    /// The full name of a message, or the package for the top of the file.
    pub(crate) fn scope(&self, message: Option<MessageId>) -> &str {
        message.map_or(&self.package, |id| {
            self.full_name(&self.symbols[id as usize])
        })
    }
}

impl Symbol {
    fn range(&self) -> Range<usize> {
        self.name.start as usize..self.name.end as usize
    }
}

fn declarations(syntax: &File) -> impl Iterator<Item = (Declared, Option<MessageId>, Span)> {
    let tree = syntax.tree();
    let messages = (0..)
        .zip(&tree.messages)
        .map(|(id, it)| (Declared::Message(id), it.parent, it.name));
    let enums = (0..)
        .zip(&tree.enums)
        .map(|(id, it)| (Declared::Enum(id), it.parent, it.name));
    let services = (0..)
        .zip(&tree.services)
        .map(|(id, it)| (Declared::Service(id), None, it.name));
    let extensions = (0..).zip(&tree.extends).flat_map(|(extend, block)| {
        (0..)
            .zip(&block.fields)
            .map(move |(field, it)| (Declared::Extension { extend, field }, block.parent, it.name))
    });
    messages.chain(enums).chain(services).chain(extensions)
}
