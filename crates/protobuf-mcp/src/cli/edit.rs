//! The commands `rename` and `move`. Unlike the tool, they print the whole diff.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Subcommand};
use proto_edit::Action;
use proto_index::{Environment, Projects};

use super::queries::{Common, unless_closed};
use super::report;
use crate::tools::{Bounds, Outcome};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Rename a symbol, and every use of it
    Rename {
        /// A full name, or its last parts
        name: String,
        /// The new name
        new: String,
        #[command(flatten)]
        flags: Flags,
    },
    /// Move a declaration to another file, and mend the imports
    Move {
        /// A full name, or its last parts
        name: String,
        /// A path or an import name; the file may be new
        file: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
}

#[derive(Args)]
pub(super) struct Flags {
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
}

impl Command {
    pub(super) fn run(&self) -> ExitCode {
        let (Command::Rename { flags, .. } | Command::Move { flags, .. }) = self;
        let outcome = match self {
            Command::Rename { name, new, .. } => {
                edit(name, Action::Rename { new_name: new }, flags)
            }
            Command::Move { name, file, .. } => {
                let file = from_here(file, &flags.common.project).unwrap_or_else(|| file.clone());
                let to_file = &file.to_string_lossy();
                edit(name, Action::Move { to_file }, flags)
            }
        };
        outcome.map_or_else(|error| flags.common.fail(&error), |()| ExitCode::SUCCESS)
    }
}

/// A path into a directory of the project is meant from the working directory, as in any command.
fn from_here(file: &Path, project: &Path) -> Option<PathBuf> {
    let directory = Path::new(".").join(file).parent()?.canonicalize().ok()?;
    let root = project.canonicalize().ok()?;
    let is_elsewhere = std::env::current_dir().ok()?.canonicalize().ok()? != root;
    let whole = directory.join(file.file_name()?);
    ((is_elsewhere || file.is_absolute()) && whole.starts_with(root)).then_some(whole)
}

fn edit(name: &str, action: Action, flags: &Flags) -> anyhow::Result<()> {
    let project = Projects::new(Environment::of_user()).open(&flags.common.project)?;
    let result = proto_edit::edit(&project, name, action, flags.dry_run, |edited| {
        // The process is about to end, and freeing its indexes only takes time.
        std::mem::forget((Arc::clone(&project), edited.preview.clone()));
        let baseline = edited.preview.baseline();
        let comparison = edited.preview.index().compare_edit(&baseline);
        let bounds = Bounds {
            diff_bytes: usize::MAX,
            rows: usize::MAX,
        };
        serde_json::to_value(Outcome::new(edited, &comparison, flags.dry_run, bounds))
    })??;
    let printed = match flags.common.json {
        true => io::stdout().write_all(format!("{result}\n").as_bytes()),
        false => {
            let [diff, remarks] = report::edit(&result);
            (io::stdout().write_all(diff.as_bytes()))
                .and_then(|()| io::stderr().write_all(remarks.as_bytes()))
        }
    };
    Ok(unless_closed(printed)?)
}
