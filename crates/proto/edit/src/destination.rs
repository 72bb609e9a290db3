//! The file that a declaration is moved to.

use std::path::Path;

use proto_index::{Index, Preview, SchemaFile};

use crate::error::{Result, examples, refuse};
use crate::plan::Plan;

pub(crate) enum Destination<'a> {
    Existing(SchemaFile<'a>),
    New {
        /// From the project root.
        path: String,
        /// What importers call it.
        name: String,
    },
}

impl<'a> Destination<'a> {
    /// `given` is a path from the project root, or an import name under the root that `from` has.
    pub(crate) fn find(
        preview: &'a Preview,
        from: Option<SchemaFile>,
        given: &str,
    ) -> Result<Destination<'a>> {
        let (index, root) = (preview.index(), preview.project().root());
        let given = given.trim().replace('\\', "/");
        let inside = Path::new(&given).strip_prefix(root).ok();
        let inside = inside.and_then(Path::to_str).or(given.strip_prefix("./"));
        let (path, is_path) = (inside.unwrap_or(&given), inside.is_some());
        let import_root = from.and_then(|it| it.path().strip_suffix(it.name()));
        let as_name = import_root
            .filter(|_| !is_path)
            .unwrap_or_default()
            .to_owned()
            + path;

        let named = || index.all_files().filter(|it| !is_path && it.name() == path);
        let existing = (index.file_at(path).or_else(|| index.file_at(&as_name)))
            .or_else(|| named().next().filter(|_| named().count() == 1));
        match existing {
            Some(file) if file.is_own() => return Ok(Destination::Existing(file)),
            Some(file) => refuse!(
                "{} belongs to a dependency. Only the project's own files are edited.",
                file.path()
            ),
            None => {}
        }
        let suffix = format!("/{path}");
        let paths = index.files().map(SchemaFile::path);
        let namesakes = examples(paths.filter(|it| it.ends_with(&suffix)), ", ");
        if !is_path && !namesakes.is_empty() {
            refuse!("No file is at {path:.200}. Name {namesakes}, or ./{path:.200} for a new one.");
        }

        let depth = |path: &str| {
            let above = Path::new(path).ancestors().skip(1);
            above.take_while(|it| !root.join(it).is_dir()).count()
        };
        // The reading that needs fewer new directories is the one meant.
        let mut readings = [path, &as_name];
        readings.sort_by_key(|it| depth(it));
        Destination::new(preview, readings[0]).or_else(|error| {
            let is_meant =
                Path::new(path).is_relative() && depth(readings[0]) == depth(readings[1]);
            let other = is_meant.then(|| Destination::new(preview, readings[1]).ok());
            other.flatten().ok_or(error)
        })
    }

    /// A trial file shows whether the project would find it, and by what name.
    fn new(preview: &Preview, path: &str) -> Result<Destination<'a>> {
        let (path, mut plan) = (preview.path_of_new_file(path)?, Plan::default());
        let directories = path.rsplit_once('/').map_or("", |(it, _)| it);
        // A directory such as `build` counts as the project's own if the package has its name.
        let is_in_package = |word: &&str| {
            (preview.index().files()).any(|it| it.package().split('.').any(|part| part == *word))
        };
        let package: Vec<_> = directories.split('/').filter(is_in_package).collect();
        plan.create(
            &path,
            format!("package trial.{};", package.join(".")).replace(".;", ";"),
        );
        let trial = plan.applied_to(preview)?;
        let name = (trial.index().file_at(&path)).map(|it| import_name(it, trial.index()));
        Ok(Destination::New {
            name: name.unwrap_or_default(),
            path,
        })
    }
}

/// Nothing imports a new file yet. It takes the prefix by which the nearest imported file is known,
/// as where `api/a.proto` is imported as `etcd/api/a.proto`.
fn import_name(file: SchemaFile, index: &Index) -> String {
    let shared = |other: &SchemaFile| {
        let parts = other.path().split('/').zip(file.path().split('/'));
        parts.take_while(|(a, b)| a == b).count()
    };
    let imported = (index.files()).filter(|it| it.importing_files().next().is_some());
    let prefix = (imported.max_by_key(shared))
        .and_then(|nearest| nearest.name().strip_suffix(nearest.path()))
        .filter(|it| it.ends_with('/'));
    prefix.map_or_else(|| file.name().to_owned(), |it| it.to_owned() + file.path())
}
