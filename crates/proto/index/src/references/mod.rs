//! Who uses a type, an option or a file.

mod graph;
mod reach;

pub(crate) use graph::{Graph, written_types};
pub use reach::{Reach, Reached};

use proto_syntax::{DottedName, Span};
use rayon::prelude::*;

use crate::resolver::Scope;
use crate::schema::{Import, Item, SchemaFile, Type};
use crate::source::hash_name;
use crate::{Index, Target};

/// Fewer files are searched sooner than another thread wakes.
const FILES_FOR_A_THREAD: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Field,
    MapValue,
    Request,
    Response,
    RequestAndResponse,
    /// An extension of this type.
    Extension,
    /// An extension that adds to this message.
    Extends,
    /// A type inside it is named through it, as in `Outer.Inner`.
    Qualifier,
    Option,
    Import,
}

#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub user: Item<'a>,
    pub role: Role,
    /// The name as it is written, with its qualifiers. Of several in one declaration, the first.
    span: Span,
}

impl<'a> Reference<'a> {
    fn to_type(user: Item<'a>, role: Role) -> Reference<'a> {
        let written = written_types(user)
            .into_iter()
            .flatten()
            .find(|it| it.0 == role);
        Reference {
            user,
            role,
            // A group's type has the field's name.
            span: written.map_or(user.name_span(), |(_, name)| name.0),
        }
    }

    pub fn line(self) -> u32 {
        self.user.file().syntax().line(self.span.start)
    }
}

impl Index {
    /// Those in the project's own files, in the order of the source.
    pub fn references<'a>(&'a self, target: &Target<'a>) -> Vec<Reference<'a>> {
        let mut found = Vec::new();
        for item in self.items_of(target) {
            match item {
                Item::Message(_) | Item::Enum(_) => {
                    let edges = graph::edges_to(item).iter();
                    found.extend(edges.map(|edge| Reference::to_type(edge.user(self), edge.role)));
                    found.extend(qualifiers(item));
                    found.extend(in_options(item.file().viewers(), item));
                }
                Item::File(file) => found.extend(imports_of(file)),
                Item::Field(_) | Item::Value(_) => {
                    found.extend(in_options(self.files().collect(), item))
                }
                Item::Service(_) | Item::Method(_) => {}
            }
        }
        if let Target::Package(package) = target {
            found.retain(|reference| !reference.user.file().is_in(package));
        }
        tidy(found)
    }

    /// The uses of a type or a file that the project lacks, by its name as written.
    pub fn references_to_absent(&self, name: &str) -> Vec<Reference<'_>> {
        let name = name.trim().trim_start_matches('.');
        let suffix = &format!(".{name}");
        tidy(self.in_every_file(|file| {
            let imports = imports_in(file, move |it| it.target.is_none() && it.name == name);
            let types = file.items().flat_map(move |user| {
                let written = graph::written_types(user).into_iter().flatten();
                written.filter_map(move |(role, written)| {
                    let written = file.syntax().name(written);
                    let is_absent = (written == name || written.ends_with(suffix))
                        && matches!(
                            Type::named(file, Scope::around(user), written),
                            Type::Unresolved(_)
                        );
                    is_absent.then(|| Reference::to_type(user, role))
                })
            });
            imports.chain(types)
        }))
    }

    /// A thing's copies, or a package's files.
    pub fn items_of<'a>(&'a self, target: &Target<'a>) -> Vec<Item<'a>> {
        match target {
            Target::Item(copies) => copies.clone(),
            Target::Package(package) => self
                .all_files()
                .filter(|file| file.is_in(package))
                .map(Item::File)
                .collect(),
        }
    }
}

/// The first mention in the options of each declaration.
fn in_options<'a>(files: Vec<SchemaFile<'a>>, target: Item<'a>) -> Vec<Reference<'a>> {
    let spellings = target.spellings();
    let hashes = Vec::from_iter(spellings.iter().map(|word| hash_name(word) as u32));
    let files = files.into_par_iter().with_min_len(FILES_FOR_A_THREAD);
    let references = files.flat_map_iter(|file| {
        let mut mentions = file.option_mentions(target, &hashes);
        mentions.dedup_by_key(|mention| mention.user.id());
        mentions.into_iter().map(|mention| Reference {
            user: mention.user,
            role: Role::Option,
            span: mention.span,
        })
    });
    references.collect()
}

fn qualifiers(outer: Item<'_>) -> impl Iterator<Item = Reference<'_>> {
    let file = outer.file();
    let nested = file.symbols().filter(move |inner| inner.is_inside(outer));
    nested.flat_map(move |inner| {
        graph::edges_to(inner).iter().filter_map(move |edge| {
            let reference = Reference::to_type(edge.user(file.index), edge.role);
            let written = (reference.user.file().syntax()).name(DottedName(reference.span));
            inner
                .is_named_through(outer, &written)
                .then_some(Reference {
                    role: Role::Qualifier,
                    ..reference
                })
        })
    })
}

fn imports_of(target: SchemaFile<'_>) -> impl Iterator<Item = Reference<'_>> {
    target.importers().iter().filter_map(move |&(id, _)| {
        let importer = SchemaFile { id, ..target };
        imports_in(importer, |import| {
            import.target.is_some_and(|it| it.id == target.id)
        })
        .next()
    })
}

fn imports_in<'a>(
    file: SchemaFile<'a>,
    is_wanted: impl Fn(&Import) -> bool,
) -> impl Iterator<Item = Reference<'a>> {
    let imports = file.imports().zip(&file.syntax().tree().imports);
    imports
        .filter(move |(import, _)| is_wanted(import))
        .map(move |(_, syntax)| Reference {
            user: Item::File(file),
            role: Role::Import,
            span: syntax.path.0,
        })
}

/// An RPC that takes and returns the type is listed once.
fn tidy(mut found: Vec<Reference<'_>>) -> Vec<Reference<'_>> {
    found.retain(|reference| reference.user.file().is_listed());
    found.sort_by_key(|reference| (reference.user.file().id, reference.span.start));
    found.dedup_by(|later, earlier| {
        let is_pair = later.user.id() == earlier.user.id()
            && (earlier.role, later.role) == (Role::Request, Role::Response);
        if is_pair {
            earlier.role = Role::RequestAndResponse;
        }
        is_pair
    });
    found
}

#[cfg(test)]
mod tests {
    use crate::{Environment, Projects};

    const TEXT: &str = r#"package p; import "google/protobuf/descriptor.proto";
        enum E { A = 0; B = 1; }
        message T { repeated E all = 1; optional E one = 2 [default = B]; extensions 9; }
        extend google.protobuf.MessageOptions { optional .p.T note = 5000; }
        extend T { optional group G = 9 {} }
        message U { option (p.note) = { all: [A, B] }; map<string, p . T> keyed = 1; }
        message V { option (note).one = A; }
        service S { rpc Get(U) returns (p.T); }"#;

    #[test]
    fn a_reference_spans_the_name_as_it_is_written() {
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join("a.proto"), TEXT).unwrap();
        let project = Projects::new(Environment::default()).open(directory.path());
        let index = project.unwrap().index().unwrap();
        for (name, expected) in [
            ("p.T", &[".p.T", "T", "p . T", "p.T"][..]),
            ("p.G", &["G"]),
            ("p.note", &["p.note", "note"]),
            ("p.T.one", &["one"]),
            ("p.E.A", &["A", "A"]),
            ("p.E.B", &["B", "B"]),
            (
                "descriptor.proto",
                &["\"google/protobuf/descriptor.proto\""],
            ),
        ] {
            let references = index.references(&index.lookup(name).unwrap());
            let written = references
                .iter()
                .map(|it| it.user.file().syntax().text(it.span));
            assert_eq!(Vec::from_iter(written), expected, "{name}");
        }
    }
}
