//! Which of several files an import means, when no order of roots was stated.

use std::path::Path;

use proto_syntax::{FieldType, TypeName};

use super::Candidate;
use crate::scope::enclosing_scopes;
use crate::source::{Source, hash_name};

/// How many of the nearest are checked for the names that the importer uses.
const CONSIDERED: usize = 16;

/// The candidates that go by one name, each with the root that gives it that name.
#[derive(Default)]
pub(super) struct Namesakes<'a> {
    all: Vec<(&'a Path, usize)>,
    /// They are versions of one file, so what an importer uses cannot tell them apart.
    are_copies: bool,
}

impl<'a> Namesakes<'a> {
    pub(super) fn push(&mut self, root: &'a Path, candidate: usize) {
        self.all.push((root, candidate));
    }

    /// To be called before [`Namesakes::choose`].
    pub(super) fn finish(&mut self, candidates: &[Candidate]) {
        self.all.sort_unstable();
        let mut declarations = self
            .all
            .iter()
            .map(|(_, candidate)| &candidates[*candidate].source.symbols);
        let first = declarations.next().and_then(|symbols| symbols.first());
        self.are_copies = first.is_some_and(|first| {
            declarations.all(|symbols| symbols.iter().any(|symbol| symbol.hash == first.hash))
        });
    }

    pub(super) fn are_several(&self) -> bool {
        self.all
            .iter()
            .any(|(_, candidate)| *candidate != self.all[0].1)
    }

    /// The nearest that declares something the importer uses, else just the nearest. In a
    /// repository of several services, each means its own `common.proto`.
    pub(super) fn choose(
        &self,
        name: &str,
        importer: usize,
        candidates: &[Candidate],
    ) -> Option<(&'a Path, usize)> {
        if let [only] = self.all[..] {
            return Some(only).filter(|(_, candidate)| *candidate != importer);
        }
        let Candidate { paths, source, .. } = &candidates[importer];
        // No file imports itself, or another file under two names.
        let is_free = |&(_, candidate): &(&Path, usize)| {
            let is_other_import = |other: &String| {
                other.len() > name.len()
                    && other.ends_with(name)
                    && candidates[candidate].paths[0].ends_with(other)
            };
            candidate != importer && !source.imports.iter().any(is_other_import)
        };
        let mut free = self.by_distance(paths[0]).filter(is_free);
        if self.are_copies {
            return free.next();
        }
        let mut nearest: Vec<_> = free.take(CONSIDERED).collect();
        nearest.dedup();
        let is_used =
            |(_, candidate): &&(&Path, usize)| uses(source, &candidates[*candidate].source);
        nearest.iter().find(is_used).or(nearest.first()).copied()
    }

    /// Those whose root holds `path`, deepest first; then those under each directory above it.
    /// One may come more than once.
    fn by_distance(&self, path: &Path) -> impl Iterator<Item = (&'a Path, usize)> {
        let under = |directory| {
            let rest = &self.all[self.all.partition_point(|(root, _)| *root < directory)..];
            rest.iter()
                .copied()
                .take_while(move |(root, _)| root.starts_with(directory))
        };
        let own = path.ancestors().flat_map(move |directory| {
            under(directory).take_while(move |(root, _)| *root == directory)
        });
        own.chain(path.ancestors().flat_map(under))
    }
}

/// Whether `importer` names a type of `provider`, as far as spelling can tell.
fn uses(importer: &Source, provider: &Source) -> bool {
    let tree = importer.syntax.tree();
    let fields = tree.messages.iter().flat_map(|message| &message.fields);
    let in_fields = fields.filter_map(|field| match field.field_type {
        FieldType::Single(TypeName::Named(name))
        | FieldType::Map {
            value: TypeName::Named(name),
            ..
        } => Some(name),
        _ => None,
    });
    let methods = tree.services.iter().flat_map(|service| &service.methods);
    let in_methods = methods.flat_map(|method| [method.input.message, method.output.message]);
    let declared: foldhash::HashSet<_> =
        provider.symbols.iter().map(|symbol| symbol.hash).collect();
    in_fields.chain(in_methods).any(|name| {
        let name = importer.syntax.name(name);
        let name = name.trim_start_matches('.');
        let in_scope = |scope| declared.contains(&hash_name(&format!("{scope}.{name}")));
        declared.contains(&hash_name(name)) || enclosing_scopes(&importer.package).any(in_scope)
    })
}
