//! Writes down a layout as a config that finds the same files.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashSet;

use super::config::INFERRED;
use super::detect::has_manifest;
use super::patterns::{Pattern, add_matches};
use super::{Environment, ImportRoot, Layout, Survey, relative};
use crate::Error;
use crate::disk::Disk;

const NODE_MODULES: &str = "**/node_modules";

/// `listed` holds the paths of the files that the project lists. `roots` is `None` if no order of
/// them gives every file the imports that it means.
pub(crate) fn starter_config(
    disk: &mut Disk,
    root: &Path,
    layout: &Layout,
    listed: &[&Path],
    roots: Option<&[ImportRoot]>,
) -> Result<String, Error> {
    let kept: HashSet<&Path> = listed.iter().flat_map(|path| path.ancestors()).collect();
    let tops: BTreeSet<&Path> = kept
        .iter()
        .copied()
        .filter(|path| path.parent() == Some(root))
        .collect();
    let base = match tops.first() {
        Some(top) if tops.len() == 1 && !listed.contains(top) => top,
        _ => root,
    };

    // What is skipped at the top is often large, and is excluded without a look inside.
    let at_top = layout
        .skipped
        .iter()
        .filter(|path| path.parent() == Some(base) && !kept.contains(path.as_path()));
    let mut excluded: BTreeSet<_> = at_top
        .filter(|path| !path.ends_with("node_modules"))
        .cloned()
        .collect();
    if disk
        .listing(base)
        .is_ok_and(|listing| base == root && has_manifest(&listing))
    {
        // These may not be there until the first build.
        excluded.extend(
            ["build", "target"]
                .map(|name| root.join(name))
                .into_iter()
                .filter(|path| !kept.contains(path.as_path())),
        );
    }
    let mut exclude: Vec<_> = excluded.iter().cloned().map(Pattern::path).collect();
    exclude.extend(Pattern::parse(NODE_MODULES, root));
    let environment = Environment::default();
    let mut survey = Survey::new(disk, root, &environment);
    add_matches(&mut survey, &Pattern::path(base.to_owned()), &exclude)?;
    for found in survey.layout.files {
        let unwanted = found
            .path
            .ancestors()
            .take_while(|path| *path != base && !kept.contains(path))
            .last();
        excluded.extend(unwanted.map(Path::to_owned));
    }

    let glob = |path: &Path| globset::escape(&relative(path, root));
    let include = if base == root {
        "**/*.proto".to_owned()
    } else {
        format!("{}/**/*.proto", glob(base))
    };
    let exclusions = excluded
        .iter()
        .map(|path| glob(path))
        .chain([NODE_MODULES.to_owned()]);
    let proto_files = yaml_list(
        [include]
            .into_iter()
            .chain(exclusions.map(|text| format!("!{text}"))),
    );
    let import_paths = match roots {
        Some(roots) => format!(
            "\n{}",
            yaml_list(
                roots
                    .iter()
                    .map(|import_root| import_path(import_root, root))
            )
        ),
        None => format!(
            " {INFERRED} # several files have one name, so each importer gets its nearest\n"
        ),
    };
    Ok(format!(
        "\
# Settings for protobuf-mcp. Paths are relative to this file, or absolute.
# A change takes effect with the next call.

# The files to list. `**` matches any depth, and a leading `!` excludes.
proto_files:
{proto_files}
# Where imports are looked for, as with protoc's -I. `prefix=directory` is for
# imports that begin with a prefix that is not on disk.
# The google/protobuf files are built in.
import_paths:{import_paths}
# For files that are not in UTF-8:
# encoding: Shift_JIS
"
    ))
}

fn import_path(import_root: &ImportRoot, root: &Path) -> String {
    let directory = if import_root.directory == root {
        ".".to_owned()
    } else {
        relative(&import_root.directory, root)
    };
    if import_root.prefix.is_empty() && !directory.contains('=') {
        directory
    } else {
        format!("{}={directory}", import_root.prefix.trim_end_matches('/'))
    }
}

/// A JSON string is a YAML string too, whatever a directory is called.
fn yaml_list(items: impl Iterator<Item = String>) -> String {
    items
        .map(|item| format!("  - {}\n", serde_json::Value::from(item)))
        .collect()
}
