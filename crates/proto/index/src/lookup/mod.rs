//! What a name means, given as people write it: whole, by its last parts, as a path, or as
//! generated code spells it.

mod generated;
mod parts;
mod suggest;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

pub(crate) use self::parts::FilesByPart;
pub use generated::fold;

use crate::Index;
use crate::schema::{Item, Message, SchemaFile};

const MOST_CANDIDATES: usize = 10;

#[derive(Clone)]
pub enum Target<'a> {
    /// One thing, with any copies of it that other files declare. The first is the one to show.
    Item(Vec<Item<'a>>),
    /// It may have only packages below it.
    Package(&'a str),
}

impl<'a> Target<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        match self {
            Target::Item(copies) => copies[0].full_name(),
            Target::Package(package) => (*package).into(),
        }
    }
}

#[derive(Debug)]
pub enum LookupError {
    Ambiguous {
        name: String,
        candidates: Vec<String>,
        total: usize,
    },
    Unknown {
        name: String,
        nearest: Vec<String>,
    },
    NoFile(String),
}

impl fmt::Display for LookupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LookupError::Ambiguous {
                name,
                candidates,
                total,
            } => {
                write!(
                    formatter,
                    "`{name:.200}` is ambiguous. Use one of: {}",
                    candidates.join(", ")
                )?;
                match total - candidates.len() {
                    0 => write!(formatter, "."),
                    more => write!(formatter, ", and {more} more."),
                }
            }
            LookupError::NoFile(name) => write!(
                formatter,
                "`{name:.200}` is no .proto file of the project. Name one, or none to check them all."
            ),
            LookupError::Unknown { name, nearest } if nearest.is_empty() => {
                write!(
                    formatter,
                    "Nothing is named `{name:.200}`. Search for it by word."
                )
            }
            LookupError::Unknown { name, nearest } => {
                write!(
                    formatter,
                    "Nothing is named `{name:.200}`. Did you mean {}?",
                    nearest.join(", ")
                )
            }
        }
    }
}

impl std::error::Error for LookupError {}

/// How well something answers to a name, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    in_other_case: bool,
    is_suffix: bool,
    is_only_imported: bool,
}

impl Fit {
    fn of(full_name: &str, name: &str, separator: char, file: SchemaFile<'_>) -> Option<Fit> {
        let (scope, last) = full_name.split_at_checked(full_name.len().checked_sub(name.len())?)?;
        let fits =
            last.eq_ignore_ascii_case(name) && (scope.is_empty() || scope.ends_with(separator));
        fits.then(|| Fit {
            in_other_case: last != name,
            is_suffix: !scope.is_empty(),
            is_only_imported: !file.is_listed(),
        })
    }
}

impl Index {
    pub fn lookup(&self, given: &str) -> Result<Target<'_>, LookupError> {
        let given = given.trim().trim_matches(['`', '"']);
        // Go writes a type as `[]*pkg.Name` or `&pkg.Name{}`.
        let given = given
            .trim_start_matches("[]")
            .trim_start_matches(['*', '&'])
            .trim_end_matches("{}");
        if given.ends_with(".proto")
            && let Some(file) = self.file_named(given)
        {
            return file.map(|file| Target::Item(vec![Item::File(file)]));
        }
        let name = dotted(given);
        let is_whole = given.starts_with('.');
        let mut items = self.items_named(&name);
        items.retain(|(fit, _)| !(is_whole && fit.is_suffix));
        let packages: BTreeSet<(Fit, &str)> = (self.files_with_name(&name))
            .flat_map(|file| {
                // `v1` would name half of all packages, so only a file's own counts by its end.
                let package = file.package();
                let above = package
                    .get(..name.len())
                    .filter(|_| package[name.len()..].starts_with('.'));
                [Some(package), above.filter(|above| *above == name)]
                    .into_iter()
                    .flatten()
                    .filter_map(|package| Some((Fit::of(package, &name, '.', file)?, package)))
                    .min()
            })
            .collect();
        let fits = items
            .iter()
            .map(|(fit, _)| fit)
            .chain(packages.iter().map(|(fit, _)| fit));
        let Some(best) = fits.min().copied().filter(|_| !name.is_empty()) else {
            if let Some(message) = self.holder_of_oneof(&name) {
                return Ok(message);
            }
            let generated = self.generated_from(given);
            if generated.is_empty() {
                return Err(LookupError::Unknown {
                    name: given.to_owned(),
                    nearest: self.nearest(given, &name),
                });
            }
            return sole_target(given, &[], generated.clone(), generated);
        };
        let best_items = items.iter().filter(|(fit, _)| *fit == best);
        let packages = packages.iter().filter(|(fit, _)| *fit == best);
        sole_target(
            given,
            &packages.map(|(_, it)| *it).collect::<Vec<_>>(),
            best_items.map(|(_, it)| *it).collect(),
            items.iter().map(|(_, it)| *it),
        )
    }

    /// The message of exactly this full name.
    pub fn message(&self, full_name: &str) -> Option<Message<'_>> {
        let named = self.items_named(full_name).into_iter().map(|(_, it)| it);
        let exact =
            named.filter(|it| matches!(it, Item::Message(_)) && it.full_name() == full_name);
        let exact: Vec<_> = exact.collect();
        match copies_of(*exact.first()?, exact)[0] {
            Item::Message(message) => Some(message),
            _ => None,
        }
    }

    /// A file by its import name or its path, or the end of either. `None` if there is no such.
    pub(crate) fn file_named(&self, given: &str) -> Option<Result<SchemaFile<'_>, LookupError>> {
        let path = given.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let fits: Vec<_> = (self.files_with_base_name(path))
            .filter_map(|file| {
                let by_end = [file.path(), file.name()].map(|name| Fit::of(name, path, '/', file));
                // An absolute path ends in the file's, and the longest such is the one meant.
                let absolute = path
                    .starts_with('/')
                    .then(|| Fit::of(path, file.path(), '/', file))
                    .flatten();
                let shortfall = absolute.map_or(0, |_| path.len() - file.path().len());
                Some((
                    (by_end.into_iter().flatten().min().or(absolute)?, shortfall),
                    file,
                ))
            })
            .collect();
        let best = fits.iter().map(|(fit, _)| *fit).min()?;
        let files: Vec<_> = fits
            .iter()
            .filter(|(fit, _)| *fit == best)
            .map(|(_, file)| *file)
            .collect();
        Some(
            match files
                .iter()
                .find(|file| files.len() == 1 || file.path() == path)
            {
                Some(file) => Ok(*file),
                None => Err(ambiguous(
                    given,
                    &files.iter().map(|file| file.path()).collect::<Vec<_>>(),
                )),
            },
        )
    }

    /// `Message.oneof` stands for its message.
    fn holder_of_oneof(&self, name: &str) -> Option<Target<'_>> {
        let (message, oneof) = name.rsplit_once('.')?;
        let has_it = |item: &Item| {
            item.members()
                .any(|member| matches!(member, Item::Field(field) if field.oneof() == Some(oneof)))
        };
        let named = self.items_named(message);
        let mut holders = named.iter().map(|(_, item)| *item).filter(has_it);
        let holder = holders.next()?;
        holders
            .all(|other| other.full_name() == holder.full_name())
            .then(|| Target::Item(copies_of(holder, named.iter().map(|(_, it)| *it))))
    }

    fn items_named(&self, name: &str) -> Vec<(Fit, Item<'_>)> {
        let last = name.rsplit('.').next().unwrap_or_default();
        let found = self.files_with_name(name).flat_map(|file| {
            file.items_called(last).filter_map(move |item| {
                let beside_its_enum = matches!(item, Item::Value(_))
                    .then(|| format!("{}.{}", item.protoc_scope(), item.name()));
                let fit = |full_name: &str| Fit::of(full_name, name, '.', file);
                Some((
                    fit(&item.full_name()).or_else(|| fit(&beside_its_enum?))?,
                    item,
                ))
            })
        });
        found.collect()
    }
}

/// The one thing that `packages` and `items` name. Its copies are among `named`.
fn sole_target<'a>(
    given: &str,
    packages: &[&'a str],
    mut items: Vec<Item<'a>>,
    named: impl IntoIterator<Item = Item<'a>>,
) -> Result<Target<'a>, LookupError> {
    items.sort_by_key(|item| item.kind());
    let mut seen = foldhash::HashSet::default();
    let mut candidates: Vec<_> = (packages.iter().map(|&package| package.into()))
        .chain(items.iter().map(|item| item.full_name()))
        .collect();
    candidates.retain(|name| seen.insert(name.clone()));
    match packages.first() {
        _ if candidates.len() > 1 => Err(ambiguous(given, &candidates)),
        Some(package) if items.is_empty() => Ok(Target::Package(package)),
        _ => Ok(Target::Item(copies_of(items[0], named))),
    }
}

/// Those of `named` with its full name. The copy that most files import comes first.
fn copies_of<'a>(item: Item<'a>, named: impl IntoIterator<Item = Item<'a>>) -> Vec<Item<'a>> {
    let full_name = item.full_name();
    let mut copies: Vec<Item> = (named.into_iter())
        .filter(|other| other.full_name() == full_name)
        .collect();
    if copies.len() > 1 {
        copies.sort_by_key(|copy| {
            (
                !copy.file().is_listed(),
                std::cmp::Reverse(copy.file().importers().len()),
            )
        });
    }
    copies
}

/// Also takes a gRPC path, a type URL and an option's parentheses.
fn dotted(name: &str) -> String {
    let name = name.strip_prefix("type.googleapis.com/").unwrap_or(name);
    name.replace(['(', ')'], "")
        .replace('/', ".")
        .replace("::", ".")
        .trim_start_matches('.')
        .to_owned()
}

fn ambiguous(name: &str, candidates: &[impl AsRef<str>]) -> LookupError {
    LookupError::Ambiguous {
        name: name.to_owned(),
        candidates: candidates
            .iter()
            .take(MOST_CANDIDATES)
            .map(|it| it.as_ref().to_owned())
            .collect(),
        total: candidates.len(),
    }
}
