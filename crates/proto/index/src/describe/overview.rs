//! What a project or a package holds, in the most detail that is still brief.

use std::collections::BTreeMap;

use crate::schema::{Item, ItemKind, SchemaFile};
use crate::{Counts, Index};

/// An overview is read before anything else, often by a model with a small context.
const BRIEF_BYTES: usize = 8_000;

/// The most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Listed {
    /// The types of the package that was asked for, besides the RPCs.
    Types,
    Methods,
    Services,
    Packages,
}

pub(super) fn of(index: &Index, package: &str, budget: usize) -> String {
    let is_inside = |file: &SchemaFile| package.is_empty() || file.is_in(package);
    let mut files: Vec<_> = index.files().filter(is_inside).collect();
    if files.is_empty() && !package.is_empty() {
        files = index.all_files().filter(is_inside).collect();
    }
    let packages = grouped(&files, usize::MAX);
    let head = format!(
        "// {} {}; {}\n",
        packages.len(),
        plural(packages.len(), "package"),
        tally(&files)
    );
    let has_own_files = !package.is_empty() && packages.contains_key(package);
    // Whoever names a package with files wants its types, so that may run longer.
    let room = |listed| {
        if listed == Listed::Types {
            budget
        } else {
            budget.min(BRIEF_BYTES)
        }
    };
    let listing = |groups: &BTreeMap<&str, Vec<SchemaFile>>,
                   listed,
                   suffix: &dyn Fn(&str, &[SchemaFile]) -> &'static str| {
        let mut text = head.clone();
        for (name, files) in groups {
            let shown = if name.is_empty() {
                "(no package)"
            } else {
                name
            };
            text += &format!("package {shown}{}: {}\n", suffix(name, files), tally(files));
            for file in files {
                text += &contents(*file, listed, has_own_files && *name == package);
            }
            if text.len() > room(listed) {
                return None;
            }
        }
        Some(text)
    };
    let whole = [
        Listed::Types,
        Listed::Methods,
        Listed::Services,
        Listed::Packages,
    ]
    .into_iter()
    .filter(|listed| has_own_files || *listed != Listed::Types)
    .find_map(|listed| listing(&packages, listed, &|_, _| ""));
    let rolled_up = || {
        let deepest = packages
            .keys()
            .map(|name| name.split('.').count())
            .max()
            .unwrap_or(0);
        let star = |name: &str, files: &[SchemaFile]| {
            if files.iter().all(|file| file.package() == name) {
                ""
            } else {
                ".*"
            }
        };
        let text = (1..deepest.min(MOST_PARTS))
            .rev()
            .find_map(|parts| listing(&grouped(&files, parts), Listed::Packages, &star))?;
        Some(text + "// Describe a package to see what is in it.\n")
    };
    whole.or_else(rolled_up).unwrap_or_else(|| {
        let names: Vec<_> = packages.keys().copied().collect();
        format!("{head}{}\n", names.join("\n"))
    })
}

/// Each try costs a pass over the files.
const MOST_PARTS: usize = 8;

/// By the first `parts` parts of their packages.
fn grouped<'a>(files: &[SchemaFile<'a>], parts: usize) -> BTreeMap<&'a str, Vec<SchemaFile<'a>>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files {
        let package = file.package();
        let end = package
            .match_indices('.')
            .nth(parts - 1)
            .map_or(package.len(), |(dot, _)| dot);
        groups.entry(&package[..end]).or_default().push(*file);
    }
    groups
}

fn plural(count: usize, noun: &str) -> String {
    format!("{noun}{}", if count == 1 { "" } else { "s" })
}

fn tally(files: &[SchemaFile<'_>]) -> String {
    let Counts {
        services,
        messages,
        enums,
    } = Counts::of(files.iter().copied());
    let counts = [
        (files.len(), "file"),
        (services, "service"),
        (messages, "message"),
        (enums, "enum"),
    ];
    let counts = counts
        .iter()
        .filter(|(count, noun)| *count > 0 || *noun == "file");
    counts
        .map(|(count, noun)| format!("{count} {}", plural(*count, noun)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn contents(file: SchemaFile<'_>, listed: Listed, is_asked_for: bool) -> String {
    let mut text = String::new();
    if listed == Listed::Packages {
        return text;
    }
    let shows_types = listed == Listed::Types && is_asked_for;
    if shows_types {
        text += &format!("  // {}\n", file.path());
    }
    let names = |items: &mut dyn Iterator<Item = Item<'_>>| {
        items
            .map(|item| item.name().into_owned())
            .collect::<Vec<_>>()
            .join(", ")
    };
    for service in file
        .symbols()
        .filter(|item| item.kind() == ItemKind::Service)
    {
        let count = service.members().count();
        text += &format!(
            "  service {}, {count} {}",
            service.name(),
            plural(count, "RPC")
        );
        let summary = service.summary();
        text += &if summary.is_empty() {
            "\n".to_owned()
        } else {
            format!(" // {summary}\n")
        };
        if listed <= Listed::Methods && count > 0 {
            text += &format!("    {}\n", names(&mut service.members()));
        }
    }
    if shows_types {
        for kind in [ItemKind::Message, ItemKind::Enum, ItemKind::Extension] {
            let names = names(
                &mut file
                    .symbols()
                    .filter(|item| item.kind() == kind && item.scope() == file.package()),
            );
            if !names.is_empty() {
                text += &format!("  {}s: {names}\n", kind.word());
            }
        }
    }
    text
}
