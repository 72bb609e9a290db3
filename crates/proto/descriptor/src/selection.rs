//! Which files a set holds, in what order and under what names.

#![expect(
    clippy::mutable_key_type,
    reason = "a file is hashed by its id, and not by the caches of its index"
)]

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use proto_index::{Import, Item, SchemaFile};
use proto_syntax::ImportKind;

use crate::BuildError;

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) file: SchemaFile<'a>,
    pub(crate) name: &'a str,
}

/// The files and all that they import, each after its imports.
pub(crate) fn with_imports<'a>(files: &[SchemaFile<'a>]) -> Vec<SchemaFile<'a>> {
    in_order(files, |_| true)
}

/// The files alone, each after those of them that it imports directly.
pub(crate) fn without_imports<'a>(files: &[SchemaFile<'a>]) -> Vec<SchemaFile<'a>> {
    let given: HashSet<_> = files.iter().copied().collect();
    in_order(files, |file| given.contains(file))
}

fn in_order<'a>(
    files: &[SchemaFile<'a>],
    is_wanted: impl Fn(&SchemaFile<'a>) -> bool,
) -> Vec<SchemaFile<'a>> {
    enum Step<'a> {
        Enter(SchemaFile<'a>),
        Leave(SchemaFile<'a>),
    }
    let (mut ordered, mut seen) = (Vec::new(), HashSet::default());
    let mut steps: Vec<_> = files.iter().rev().copied().map(Step::Enter).collect();
    while let Some(step) = steps.pop() {
        match step {
            Step::Enter(file) if seen.insert(file) => {
                steps.push(Step::Leave(file));
                let mut imports: Vec<_> = file.imports().collect();
                imports.sort_by_key(|it| it.kind == ImportKind::Option);
                let targets = imports.iter().rev().filter_map(|it| it.target);
                steps.extend(targets.filter(&is_wanted).map(Step::Enter));
            }
            Step::Enter(_) => {}
            Step::Leave(file) => ordered.push(file),
        }
    }
    ordered
}

/// The name of each file of one compilation.
pub(crate) struct Names<'a>(HashMap<SchemaFile<'a>, &'a str>);

/// A file goes by the name that these import it by, which may not be what the rest of the project uses.
pub(crate) fn names<'a>(files: &[SchemaFile<'a>]) -> Result<Names<'a>, BuildError> {
    let mut names = HashMap::default();
    for Import { name, target, .. } in files.iter().flat_map(|file| file.imports()) {
        let Some(target) = target else { continue };
        let first = *names.entry(target).or_insert(name);
        if first != name {
            return Err(BuildError::TwoNames {
                path: target.path().to_owned(),
                names: [first, name].map(str::to_owned),
            });
        }
    }
    let mut owners = HashMap::default();
    for &file in files {
        let name = *names.entry(file).or_insert(file.name());
        if let Some(other) = owners.insert(name, file) {
            return Err(BuildError::TwoFiles {
                name: name.to_owned(),
                paths: paths([other, file]),
            });
        }
    }
    Ok(Names(names))
}

impl<'a> Names<'a> {
    pub(crate) fn members(&self, files: Vec<SchemaFile<'a>>) -> Vec<Member<'a>> {
        let member = |file| Member {
            file,
            name: self.0[&file],
        };
        files.into_iter().map(member).collect()
    }
}

/// The check judges each file with its imports alone, but protoc puts all of a set in one pool.
/// Whatever is nested clashes only if its outermost name does.
pub(crate) fn refuse_redefinition<'a>(files: &[SchemaFile<'a>]) -> Result<(), BuildError> {
    let mut owners: HashMap<(&str, Cow<str>), SchemaFile> = HashMap::default();
    for &file in files {
        let mut package = file.package();
        while !package.is_empty() {
            let (outer, last) = package.rsplit_once('.').unwrap_or(("", package));
            owners.insert((outer, last.into()), file);
            package = outer;
        }
    }
    for &file in files {
        let values = |item: Item<'a>| item.members().take_while(|it| matches!(it, Item::Value(_)));
        let outermost = file.symbols().filter(|it| it.scope() == file.package());
        for item in outermost.flat_map(|item| [item].into_iter().chain(values(item))) {
            if let Some(other) = owners.insert((file.package(), item.name()), file) {
                return Err(BuildError::TwoDefinitions {
                    name: [file.package(), &item.name()]
                        .join(".")
                        .trim_start_matches('.')
                        .to_owned(),
                    paths: paths([other, file]),
                });
            }
        }
    }
    Ok(())
}

fn paths(files: [SchemaFile; 2]) -> [String; 2] {
    files.map(|file| file.path().to_owned())
}
