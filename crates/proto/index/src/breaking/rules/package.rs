//! What has left a package, in whichever of its files it stood.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::breaking::image::Image;
use crate::breaking::outline::{Definition, Outline, Outlines, definitions};
use crate::breaking::report::{Report, Rule, Site};
use crate::schema::{Item, ItemKind, SchemaFile};
use crate::scope::enclosing_scopes;

/// `unsettled` has the packages of the files that could not be read whole.
pub(in crate::breaking) fn compare<'a>(
    report: &mut Report<'a>,
    image: &Image<'a>,
    outlines: &[Outlines<'a>],
    unsettled: &HashSet<&str>,
) {
    let mut by_package = BTreeMap::<_, Vec<_>>::new();
    for [old, new] in outlines {
        if let Some(old) = old {
            by_package
                .entry(old.file.package())
                .or_default()
                .push((old, new.as_ref()));
        }
    }
    by_package.retain(|package, _| !unsettled.contains(package));
    let mut remaining = HashMap::<_, Vec<_>>::default();
    for file in image.current.all_files().filter(|file| image.has(*file)) {
        if by_package.contains_key(file.package()) {
            remaining.entry(file.package()).or_default().push(file);
        }
    }
    for (package, pairs) in by_package {
        if let Some(files) = remaining.get(package) {
            compare_definitions(report, &pairs, files);
        } else if let Some(first) = pairs.iter().map(|it| it.0.file).min_by_key(|it| it.name()) {
            report.add(
                Rule::package("PACKAGE_NO_DELETE"),
                Site::deleted(Item::File(first), Item::File(first)),
                format!("The package {package:?} was deleted or renamed."),
            );
        }
    }
}

fn compare_definitions<'a>(
    report: &mut Report<'a>,
    pairs: &[(&Outline<'a>, Option<&Outline<'a>>)],
    remaining: &[SchemaFile<'a>],
) {
    let names: HashMap<_, _> = (remaining.iter().flat_map(|file| definitions(*file)))
        .map(|it| ((it.kind().word(), it.full_name()), it.item()))
        .collect();
    // buf says nothing when a package loses the last of its messages, enums or extensions.
    let kinds: HashSet<_> = (names.keys().map(|(kind, _)| *kind))
        .chain([ItemKind::Service.word()])
        .collect();
    for &(old, new) in pairs {
        for &(_, earlier) in &old.definitions {
            let (kind, name) = (earlier.kind().word(), earlier.full_name());
            if !kinds.contains(kind) || names.contains_key(&(kind, name.clone())) {
                continue;
            }
            let id = match earlier {
                Definition::Message(_) => "PACKAGE_MESSAGE_NO_DELETE",
                Definition::Enum(_) => "PACKAGE_ENUM_NO_DELETE",
                Definition::Service(_) => "PACKAGE_SERVICE_NO_DELETE",
                Definition::Extension(_) => "PACKAGE_EXTENSION_NO_DELETE",
            };
            let holder = new.and_then(|new| match earlier {
                // Only for a message does buf look for the one around it in the whole package.
                Definition::Message(_) => enclosing_scopes(&name)
                    .find_map(|scope| names.get(&(kind, scope.to_owned().into())).copied())
                    .or(Some(Item::File(new.file))),
                _ => new.holder_of(&earlier.local_name()),
            });
            report.add(
                Rule::package(id),
                Site::deleted(earlier.item(), holder.unwrap_or(Item::File(old.file))),
                format!(
                    "The {} was deleted from its package, or renamed.",
                    earlier.noun()
                ),
            );
        }
    }
}
