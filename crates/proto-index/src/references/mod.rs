//! Who uses a type, an option or a file.

mod graph;
mod option_uses;
mod reach;

pub(crate) use graph::{Graph, written_types};
pub use reach::{Reach, Reached};

use crate::resolver::Scope;
use crate::schema::{Item, SchemaFile, Type};
use crate::{Index, Target};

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
    Option,
    Import,
}

#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub user: Item<'a>,
    pub role: Role,
    offset: u32,
}

impl<'a> Reference<'a> {
    fn new(user: Item<'a>, role: Role) -> Reference<'a> {
        Reference {
            user,
            role,
            offset: user.offset(),
        }
    }

    pub fn line(self) -> u32 {
        self.user.file().syntax().line(self.offset)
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
                    found.extend(edges.map(|edge| Reference::new(edge.user(self), edge.role)));
                }
                Item::File(file) => found.extend(imports_of(file)),
                Item::Field(_) | Item::Value(_) => found.extend(option_uses::uses(self, item)),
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
            let imports = file
                .imports()
                .filter(|import| import.target.is_none() && import.name == name);
            let imports = imports.map(move |import| Reference {
                user: Item::File(file),
                role: Role::Import,
                offset: import.offset,
            });
            let types = file.items().flat_map(move |user| {
                let written = graph::written_types(user).into_iter().flatten();
                written.filter_map(move |(role, written)| {
                    let written = file.syntax().name(written);
                    let is_absent = (written == name || written.ends_with(suffix))
                        && matches!(
                            Type::named(file, Scope::around(user), written),
                            Type::Unresolved(_)
                        );
                    is_absent.then(|| Reference::new(user, role))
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

fn imports_of(target: SchemaFile<'_>) -> impl Iterator<Item = Reference<'_>> {
    target.importers().iter().filter_map(move |&(id, _)| {
        let importer = SchemaFile { id, ..target };
        let import = importer
            .imports()
            .find(|import| import.target.is_some_and(|it| it.id == target.id))?;
        Some(Reference {
            user: Item::File(importer),
            role: Role::Import,
            offset: import.offset,
        })
    })
}

/// An RPC that takes and returns the type is listed once.
fn tidy(mut found: Vec<Reference<'_>>) -> Vec<Reference<'_>> {
    found.retain(|reference| reference.user.file().is_listed());
    found.sort_by_key(|reference| (reference.user.file().id, reference.offset));
    found.dedup_by(|later, earlier| {
        let is_pair = later.user.id() == earlier.user.id()
            && matches!(later.user, Item::Method(_))
            && later.role != earlier.role;
        if is_pair {
            earlier.role = Role::RequestAndResponse;
        }
        is_pair
    });
    found
}
