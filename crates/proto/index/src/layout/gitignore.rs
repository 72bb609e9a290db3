//! What git ignores. The files are read through the survey, so that a change to them is seen.

use std::path::Path;
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Survey;

pub(super) const FILE: &str = ".gitignore";

/// The ignore files that apply in one directory, the strongest last.
#[derive(Clone, Default)]
pub(super) struct Ignores(Vec<Rc<Gitignore>>);

impl Ignores {
    /// Those that the repository around the project brings.
    pub(super) fn above_root(survey: &mut Survey) -> Ignores {
        let root = survey.root;
        let mut ignores = Ignores::default();
        let Some(height) = root
            .ancestors()
            .position(|directory| survey.disk.resolve(&directory.join(".git")).is_ok())
        else {
            return ignores;
        };
        let directories: Vec<_> = root.ancestors().take(height + 1).collect();
        let top = directories[height];
        if let Some(user_file) = &survey.environment.git_excludes {
            ignores.add(survey, top, user_file);
        }
        ignores.add(survey, top, &top.join(".git/info/exclude"));
        for pair in directories.windows(2).rev() {
            let (child, parent) = (pair[0], pair[1]);
            ignores.add(survey, parent, &parent.join(FILE));
            // Whoever names an ignored directory as the project wants to see what is in it.
            if ignores.hides(child, true) {
                return Ignores::default();
            }
        }
        ignores
    }

    /// Like git, passes over a file that it cannot read and a line that it cannot parse.
    pub(super) fn add(&mut self, survey: &mut Survey, directory: &Path, file: &Path) {
        let Ok(Some(text)) = survey.disk.text(file) else {
            return;
        };
        let mut builder = GitignoreBuilder::new(directory);
        for line in text.lines() {
            let _ = builder.add_line(None, line);
        }
        self.0.extend(builder.build().map(Rc::new));
    }

    pub(super) fn hides(&self, path: &Path, is_directory: bool) -> bool {
        let mut verdicts = self
            .0
            .iter()
            .rev()
            .map(|file| file.matched(path, is_directory));
        verdicts
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
